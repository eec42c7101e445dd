use joust_core::{Generator, Seed};
use proptest::prelude::*;
use rand::RngExt;
use rand_distr::{Distribution, Gamma};
use statrs::distribution::Beta;
use statrs::function::factorial::ln_factorial;

use super::*;
use crate::stats::Counts;
use crate::stats::elo::CELL_SCORES;
use crate::stats::simulation::seeded;

const MOST_ENUMERATED: u64 = 12;

/// The chance of each cell for two independent games, given each one's chance of a draw and of a win.
fn cells(games: [[f64; 2]; 2]) -> [f64; 5] {
    let [one, other] = games.map(|[draw, win]| [1.0 - draw - win, draw, win]);
    std::array::from_fn(|cell| {
        (0..3).filter_map(|half| Some(one[half] * other.get(cell.checked_sub(half)?)?)).sum()
    })
}

/// A true score, with this share of the draws that it leaves room for.
fn pair_with(score: f64, draws: f64) -> [f64; 5] {
    let draw = draws * 2.0 * score.min(1.0 - score);
    cells([[draw, score - draw / 2.0]; 2])
}

/// Every result of so many pairs, with its chance.
fn all_results(pairs: u64, chances: [f64; 5]) -> impl Iterator<Item = (Counts, f64)> {
    let digits =
        move |code: u64| [0, 1, 2, 3].map(|place| code / (pairs + 1).pow(place) % (pairs + 1));
    (0..(pairs + 1).pow(4)).map(digits).filter_map(move |[a, b, c, d]| {
        let counts = [a, b, c, d, pairs.checked_sub(a + b + c + d)?];
        let ways = (ln_factorial(pairs) - counts.map(ln_factorial).iter().sum::<f64>()).exp();
        let each: f64 = counts
            .iter()
            .zip(chances)
            .map(|(&count, chance)| chance.max(0.0).powi(count as i32))
            .product();
        Some((Counts(counts), ways * each))
    })
}

fn draw(chances: [f64; 5], generator: &mut Generator) -> usize {
    let mut luck = generator.random::<f64>();
    (0..4)
        .find(|&cell| {
            luck -= chances[cell];
            luck < 0.0
        })
        .unwrap_or(4)
}

/// Whether the interval leaves out a score. One test below shows that this is what the bounds
/// say, and that they are never within 0.75 standard errors of the mean, which spares most of the work.
fn excludes(counts: Counts, score: f64) -> bool {
    let (mean, error) = mean_and_error(counts);
    (mean - error > score && p_value(&counts.into(), score).unwrap() < TAIL)
        || (mean + error < score && p_value(&counts.reversed().into(), 1.0 - score).unwrap() < TAIL)
}

fn mean_and_error(counts: Counts) -> (f64, f64) {
    let total = counts.total() as f64;
    let mean = counts.sum(|score| score) / total;
    (mean, 0.75 * counts.sum(|score| (score - mean) * (score - mean)).sqrt() / total)
}

/// The largest share of matches, at any size from 1 to 200 pairs, whose interval misses the truth.
fn worst_miss_rate(chances: [f64; 5], trials: u32) -> f64 {
    let truth = chances.iter().zip(CELL_SCORES).map(|(chance, score)| chance * score).sum();
    let exact = (1..=MOST_ENUMERATED).map(|pairs| {
        all_results(pairs, chances)
            .filter(|&(counts, _)| excludes(counts, truth))
            .map(|(_, chance)| chance)
            .sum()
    });
    let (mut generator, mut misses) = (Seed(1).generator(), [0.0; 201]);
    for _ in 0..trials {
        let mut counts = Counts::default();
        for pairs in 1..=200 {
            counts.0[draw(chances, &mut generator)] += 1;
            if pairs > MOST_ENUMERATED && excludes(counts, truth) {
                misses[pairs as usize] += 1.0 / f64::from(trials);
            }
        }
    }
    exact.chain(misses).fold(0.0, f64::max)
}

#[test]
fn equal_engines_are_called_different_at_most_5_times_in_100_at_every_size() {
    let first_mover_wins = cells([[0.0, 1.0], [0.0, 0.0]]);
    let first_mover_mostly_wins = cells([[0.05, 0.9], [0.05, 0.05]]);
    for chances in [0.0, 0.3, 0.6, 0.9]
        .map(|draws| pair_with(0.5, draws))
        .into_iter()
        .chain([first_mover_wins, first_mover_mostly_wins])
    {
        let rate = worst_miss_rate(chances, 3000);
        println!("{chances:.3?}: {rate:.4}");
        assert!(rate <= 0.05, "{rate} for {chances:?}");
    }
}

#[test]
fn the_interval_covers_the_truth_at_every_size() {
    for (score, draws) in
        [(0.55, 0.5), (0.65, 0.0), (0.75, 0.9), (0.85, 0.3), (0.95, 0.0), (0.95, 0.9)]
    {
        let rate = worst_miss_rate(pair_with(score, draws), 1000);
        println!("score {score}, draws {draws}: {rate:.4}");
        assert!(rate <= 0.07, "{rate} at {score} with {draws}");
    }
}

#[test]
fn wins_and_losses_alone_give_clopper_and_pearsons_bound() {
    for (wins, losses) in [(1, 0), (3, 7), (60, 4), (65, 0), (1, 99), (5000, 3), (600, 400)] {
        let bound = lower_bound(&Counts([losses, 0, 0, 0, wins]).into()).unwrap();
        let tail = Beta::new(wins as f64, losses as f64 + 1.0).unwrap().cdf(bound);
        let allowed = if wins + losses <= MOST_EXACT as u64 { 1e-9 } else { 1e-3 };
        assert!((tail - TAIL).abs() < allowed, "{wins} to {losses}: {tail}");
    }
}

#[test]
fn the_bound_is_a_quantile_of_dirichlet_means() {
    let mut generator = Seed(4).generator();
    for counts in [[0, 0, 0, 1, 2], [1, 4, 10, 6, 2], [0, 0, 90, 3, 0], [2, 30, 70, 41, 5]] {
        let bound = lower_bound(&Counts(counts).into()).unwrap();
        let below = (0..40_000).filter(|_| {
            let shape = |cell: usize| (counts[cell] + u64::from(cell == 0)) as f64;
            let mut weight = |cell| {
                Gamma::new(shape(cell), 1.0).map_or(0.0, |gamma| gamma.sample(&mut generator))
            };
            (0..5).map(|cell| weight(cell) * (CELL_SCORES[cell] - bound)).sum::<f64>() < 0.0
        });
        let share = below.count() as f64 / 40_000.0;
        assert!((share - TAIL).abs() < 0.0025, "{counts:?}: {share}");
    }
}

fn check(counts: Counts) {
    let bounds = |counts: Counts| {
        let score = counts.score().unwrap();
        [score.low.unwrap(), score.high.unwrap()]
    };
    let ([low, high], (mean, error), los) =
        (bounds(counts), mean_and_error(counts), Samples::from(counts).los().unwrap().unwrap());
    assert!(low <= (mean - error).max(0.0) && (mean + error).min(1.0) <= high, "{counts:?}");
    assert_eq!([low > 0.5, high < 0.5], [los > 1.0 - TAIL, los < TAIL], "{counts:?}");
    assert_eq!(low > 0.5 || high < 0.5, excludes(counts, 0.5), "{counts:?}");
    for cell in (0..4).filter(|&cell| counts.0[cell] > 0) {
        let mut better = counts;
        better.0[cell] -= 1;
        better.0[cell + 1] += 1;
        let [better_low, better_high] = bounds(better);
        assert!(
            better_low >= low
                && better_high >= high
                && Samples::from(better).los().unwrap().unwrap() >= los - 1e-12,
            "{counts:?} to {better:?}"
        );
    }
}

#[test]
fn a_better_result_of_few_pairs_never_has_a_lower_bound() {
    (1..=7).flat_map(|pairs| all_results(pairs, [0.2; 5])).for_each(|(counts, _)| check(counts));
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn a_better_result_never_has_a_lower_bound(
        cells in prop::array::uniform5(prop_oneof![Just(0), 0..3_u64, 0..70_u64, 0..1_000_000_u64]),
    ) {
        prop_assume!(cells != [0; 5]);
        check(Counts(cells));
    }

    #[test]
    fn discounted_counts_have_an_interval_around_their_mean(
        cells in prop::array::uniform5(prop_oneof![Just(0), 0..3_u64, 0..100_000_u64]),
        worth in prop_oneof![1.0..3.0, 1.0..1000.0],
    ) {
        prop_assume!(cells != [0; 5]);
        let samples = Samples::from(Counts(cells)).worth(worth);
        let score = samples.estimate()?;
        prop_assert!((score.low.unwrap()..=score.high.unwrap() + 1e-12).contains(&samples.mean()), "{score:?}");
        prop_assert!((0.0..=1.0).contains(&samples.los()?.unwrap()));
    }

    #[test]
    fn counts_of_any_size_have_an_interval_around_their_mean(
        cells in prop::array::uniform5(prop_oneof![Just(0), Just(0), 0..3_u64, 0..100_000_u64, 0..=1_000_000_000_000_u64]),
    ) {
        prop_assume!(cells != [0; 5]);
        let counts = Counts(cells);
        let score = counts.score()?;
        prop_assert!((score.low.unwrap()..=score.high.unwrap()).contains(&counts.mean()), "{score:?}");
        prop_assert!((0.0..=1.0).contains(&Samples::from(counts).los()?.unwrap()));
    }
}
