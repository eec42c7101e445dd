use joust_core::{Generator, Seed};
use proptest::prelude::*;
use rayon::prelude::*;

use super::*;
use crate::stats::elo::CELL_SCORES;
use crate::stats::simulation::{pair_score, seeded};

fn test(model: Model, elo0: f64, elo1: f64) -> Sprt {
    Sprt { elo0, elo1, model, alpha: 0.05, beta: 0.1 }
}

#[test]
fn wins_and_losses_alone_give_walds_binomial_ratio() {
    let (p0, p1) = (score_of(0.0), score_of(20.0));
    let wald = 600.0 * (p1 / p0).ln() + 400.0 * ((1.0 - p1) / (1.0 - p0)).ln();
    let llr = test(Model::Logistic, 0.0, 20.0).llr(&Counts([400, 0, 0, 0, 600]).into(), 1).unwrap();
    assert!((llr - wald).abs() < 1e-3, "{llr} against {wald}");
}

fn run(sprt: &Sprt, truth: f64, generator: &mut Generator) -> Verdict {
    let mut counts = Counts::default();
    loop {
        counts.add(pair_score(truth, generator));
        if let Some(verdict) = sprt.verdict(sprt.llr(&counts.into(), 2).unwrap()) {
            return verdict;
        }
    }
}

#[test]
fn error_rates_agree_with_alpha_and_beta() {
    let mut generator = Seed(2).generator();
    let mut large = Counts::default();
    (0..400_000).for_each(|_| large.add(pair_score(30.0, &mut generator)));
    let normalized = Samples::from(large).normalized(large.score().unwrap(), 2).value.unwrap();
    for sprt in [test(Model::Logistic, 0.0, 30.0), test(Model::Normalized, 0.0, normalized)] {
        let mut rate = |truth, wrong| {
            let errors = (0..1000).filter(|_| run(&sprt, truth, &mut generator) == wrong);
            errors.count() as f64 / 1000.0
        };
        let (alpha, beta) = (rate(0.0, Verdict::H1), rate(30.0, Verdict::H0));
        println!("{:?}: alpha {alpha}, beta {beta}", sprt.model);
        // Three standard errors of 1,000 trials either way.
        assert!((0.029..=0.071).contains(&alpha), "{alpha} for {sprt:?}");
        assert!((0.071..=0.129).contains(&beta), "{beta} for {sprt:?}");
    }
}

#[test]
fn the_expected_length_is_that_of_simulated_tests() {
    let (sprt, mut generator) = (test(Model::Logistic, 0.0, 30.0), Seed(3).generator());
    for truth in [-20.0, 15.0, 60.0] {
        let mut large = Counts::default();
        (0..60_000).for_each(|_| large.add(pair_score(truth, &mut generator)));
        let start = Counts(large.0.map(|count| (count + 500) / 1000));
        let mut taken = 0;
        for _ in 0..300 {
            let mut counts = start;
            while sprt.verdict(sprt.llr(&counts.into(), 2).unwrap()).is_none() {
                counts.add(pair_score(truth, &mut generator));
                taken += 1;
            }
        }
        let (expected, taken) =
            (sprt.expected_samples(&start.into(), 2).unwrap(), f64::from(taken) / 300.0);
        assert!((0.7..1.4).contains(&(expected / taken)), "{expected} for {taken} at {truth}");
    }
}

#[test]
fn the_exit_time_is_that_of_a_gamblers_ruin() {
    assert_eq!(exit_time(0.0, 1.0, [3.0, 7.0]), 21.0);
    // Small steps of this size, up with this chance, are nearly a Brownian motion.
    let (step, up) = (0.001_f64, 0.5001_f64);
    let odds = (1.0 - up) / up;
    let wins = (1.0 - odds.powi(3000)) / (1.0 - odds.powi(10_000));
    let steps = (10_000.0 * wins - 3000.0) / (2.0 * up - 1.0);
    let drift = step * (2.0 * up - 1.0);
    for time in
        [exit_time(drift, step * step, [3.0, 7.0]), exit_time(-drift, step * step, [7.0, 3.0])]
    {
        assert!((time / steps - 1.0).abs() < 1e-6, "{time} against {steps}");
    }
    assert_eq!(exit_time(-1.0, 1.0, [6.0, -0.1]), 0.0);
    assert_eq!(exit_time(0.0, 0.0, [3.0, 3.0]), f64::INFINITY);
}

/// The values are those of tests/reference/llr.py.
#[test]
fn counts_that_once_gave_a_wrong_ratio_give_the_right_one() {
    let cases = [
        // Newton's first step for the multiplier lands on a pole, except in the first of these.
        ([2, 2, 24, 22, 81], [0.0, 5.0], 2.124_494),
        ([2, 2, 24, 22, 82], [0.0, 5.0], 2.145_080),
        ([2, 6, 3, 34, 15], [0.0, 5.0], 0.749_397),
        ([2, 14, 3, 2, 1], [-5.0, 0.0], -0.218_540),
        // The fit to H1 has a second, worse optimum.
        ([0, 0, 20, 1, 0], [0.0, 200.0], -6.674_997),
        ([0, 1, 40, 1, 0], [100.0, 200.0], -13.640_517),
    ];
    for (cells, [elo0, elo1], right) in cases {
        let llr = test(Model::Normalized, elo0, elo1).llr(&Counts(cells).into(), 2).unwrap();
        assert!((llr - right).abs() < 1e-6, "{cells:?}: {llr}");
    }
}

/// Checks that both fits meet their hypotheses, and that mirroring everything negates the ratio.
fn check(sprt: Sprt, counts: Counts, games_per_sample: u32) {
    let (total, seen) = Samples::from(counts).shares();
    let fits =
        sprt.fits(&seen, games_per_sample).unwrap_or_else(|_| panic!("{sprt:?}, {counts:?}"));
    let fitted = fits.map(|tilt| tilt.apply(&seen));
    for (shares, wanted) in fitted.iter().zip([sprt.elo0, sprt.elo1]) {
        let mean = dot(shares, &CELL_SCORES);
        let lead = dot(shares, &CELL_SCORES.map(|score| score - 0.5));
        let variance = dot(shares, &CELL_SCORES.map(|score| (score - mean) * (score - mean)));
        let elo = match sprt.model {
            Model::Logistic => 400.0 * (mean / (1.0 - mean)).log10(),
            Model::Normalized => {
                lead / (variance * f64::from(games_per_sample)).sqrt() * NORMALIZED_SCALE
            }
        };
        let is_distribution =
            shares.iter().all(|&share| share > 0.0) && (dot(shares, &[1.0; 5]) - 1.0).abs() < 1e-12;
        assert!(
            is_distribution && (elo - wanted).abs() < 1e-6,
            "{sprt:?}, {counts:?}: {elo}, {shares:?}"
        );
    }
    let llr = total
        * dot(
            &seen,
            &std::array::from_fn::<_, 5, _>(|cell| (fitted[1][cell] / fitted[0][cell]).ln()),
        );
    let mirrored = test(sprt.model, -sprt.elo1, -sprt.elo0)
        .llr(&counts.reversed().into(), games_per_sample)
        .unwrap();
    assert!(
        (llr + mirrored).abs() < 1e-12 * total.max(1.0),
        "{sprt:?}, {counts:?}: {llr}, {mirrored}"
    );
}

/// Checks every count of 1 to `most` pairs.
fn check_every_count(sprt: Sprt, most: u64) {
    let with_losses = |losses: u64| {
        let mut checked = 0;
        for b in 0..=most - losses {
            for c in 0..=most - losses - b {
                for d in 0..=most - losses - b - c {
                    for wins in u64::from(losses + b + c + d == 0)..=most - losses - b - c - d {
                        check(sprt, Counts([losses, b, c, d, wins]), 2);
                        checked += 1;
                    }
                }
            }
        }
        checked
    };
    let checked: u64 = (0..=most).into_par_iter().map(with_losses).sum();
    assert_eq!(checked + 1, (most + 1..=most + 5).product::<u64>() / 120);
}

#[test]
fn every_count_of_up_to_10_pairs_is_fitted_and_mirrors() {
    for model in [Model::Normalized, Model::Logistic] {
        for [elo0, elo1] in [[0.0, 5.0], [0.5, 2.5], [-100.0, 200.0]] {
            check_every_count(test(model, elo0, elo1), 10);
        }
    }
}

#[test]
#[ignore = "fits 1.2 million counts in each model"]
fn slow_every_count_of_up_to_40_pairs_is_fitted_and_mirrors() {
    for model in [Model::Normalized, Model::Logistic] {
        check_every_count(test(model, 0.0, 5.0), 40);
    }
}

#[test]
#[ignore = "simulates 4,000 tests"]
fn slow_no_patch_that_clearly_loses_passes_a_test_of_non_regression() {
    let sprt = Sprt { elo0: -5.0, elo1: 0.0, ..Sprt::DEFAULT };
    for truth in [-30.0, -83.0] {
        let passes = |&trial: &u64| {
            run(&sprt, truth, &mut Seed(4).numbered(trial).generator()) == Verdict::H1
        };
        assert_eq!((0..2000).into_par_iter().filter(passes).count(), 0, "{truth} Elo");
    }
}

proptest! {
    #![proptest_config(seeded(5000))]

    #[test]
    fn any_counts_are_fitted_to_any_hypotheses_and_mirror(
        cells in prop::array::uniform5(
            prop_oneof![Just(0), 0..5_u64, 0..300_u64, 0..1_000_000_u64, 0..=1_000_000_000_000_u64]
        ),
        shares in prop::array::uniform2(prop_oneof![Just(0.0), Just(1.0), Just(-1.0), -1e-9..1e-9, -0.03..0.03, -1.0..1.0]),
        (model, widest) in prop_oneof![Just((Model::Normalized, 200.0)), Just((Model::Logistic, 1000.0))],
        games_per_sample in 1..=2_u32,
    ) {
        let counts = Counts(cells);
        prop_assume!(counts.total() > 0);
        let sprt = test(model, shares[0] * widest, shares[1] * widest);
        check(sprt, counts, games_per_sample);
        prop_assert!(sprt.expected_samples(&counts.into(), games_per_sample)? >= 0.0);
    }
}
