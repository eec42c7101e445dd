use joust_core::{Generator, Seed};
use proptest::prelude::*;

use super::*;
use crate::stats::bound::TAIL;
use crate::stats::simulation::{pair_score, seeded};
use crate::stats::{Counts, Unsolved, score_of};

fn encounter(first: usize, second: usize, cells: [u64; 5]) -> Encounter {
    Encounter::fair([first, second], Counts(cells).into())
}

#[test]
fn engines_that_never_meet_are_rated_through_the_one_they_both_played() {
    // 75% is 190.85 Elo, and in a tree every gap is fitted exactly.
    let encounters = [encounter(1, 0, [10, 0, 0, 0, 30]), encounter(1, 2, [30, 0, 0, 0, 10])];
    let list = list_of(3, &encounters, None);
    assert_eq!(list.groups[0].anchor, Some(1));
    for (estimate, truth) in list.ratings.iter().zip([-190.85, 0.0, 190.85]) {
        assert!((estimate.value.unwrap() - truth).abs() < 0.01, "{:?}", list.ratings);
    }
    let moved = list_of(3, &encounters, Some(0));
    assert!((moved.ratings[2].value.unwrap() - 381.70).abs() < 0.01, "{:?}", moved.ratings);
}

#[test]
fn islands_and_unbeaten_engines_form_groups_of_their_own() {
    let even = [1, 2, 3, 2, 1];
    let encounters =
        [encounter(0, 1, even), encounter(2, 0, [0, 0, 0, 0, 9]), encounter(3, 4, even)];
    let list = list_of(5, &encounters, None);
    let group = |engine| list.groups.iter().find(|group| group.members.contains(&engine)).unwrap();
    assert_eq!(group(0).members, [0, 1]);
    assert!(group(2).swept && !group(2).was_swept && group(0).was_swept);
    assert_eq!(group(2).island, group(0).island);
    assert_ne!(group(3).island, group(0).island);
    assert!(list.ratings[2].value.is_none() && winner(&field(5, &encounters)).is_none());
    assert!(list.ratings[4].high.unwrap() > 0.0);
}

#[test]
fn true_differences_are_recovered_and_covered() {
    let truth = [0.0, 40.0, -60.0, 150.0, 90.0];
    let mut generator = Seed(3).generator();
    let (mut covered, mut sums) = (0, [0.0; 5]);
    for _ in 0..500 {
        let pairings = [[0, 1], [0, 2], [1, 2], [1, 3], [3, 4], [2, 4]];
        let encounters = pairings.map(|engines: [usize; 2]| {
            let mut counts = Counts::default();
            let gap = truth[engines[0]] - truth[engines[1]];
            (0..150).for_each(|_| counts.add(pair_score(gap, &mut generator)));
            Encounter::fair(engines, counts.into())
        });
        let list = list_of(5, &encounters, Some(0));
        for (engine, elo) in list.ratings.iter().enumerate().skip(1) {
            sums[engine] += elo.value.unwrap();
            covered += u32::from((elo.low.unwrap()..elo.high.unwrap()).contains(&truth[engine]));
        }
    }
    let coverage = f64::from(covered) / 2000.0;
    println!("coverage {coverage}, means {:?}", sums.map(|sum| sum / 500.0));
    assert!((0.93..=0.97).contains(&coverage), "{coverage}");
    assert!(sums.iter().zip(truth).all(|(sum, truth)| (sum / 500.0 - truth).abs() < 3.0));
}

fn field(engines: usize, encounters: &[Encounter]) -> Field {
    Field::fair(engines, Scale::Score, encounters.to_vec())
}

fn list_of(engines: usize, encounters: &[Encounter], anchor: Option<usize>) -> RatingList {
    let anchor = anchor.map(|engine| Anchor { engine, rating: 0.0 });
    field(engines, encounters).rate(anchor.as_slice(), &mut |_| {}).unwrap()
}

fn winner(field: &Field) -> Option<usize> {
    field.rate(&[], &mut |_| {}).unwrap().winner(field, VerdictRule::Fixed).unwrap()
}

/// Each of the first `challengers` plays everyone after it.
fn play(truth: &[f64], challengers: usize, pairs: u64, generator: &mut Generator) -> Field {
    let pairings =
        (0..challengers).flat_map(|one| (one + 1..truth.len()).map(move |other| [one, other]));
    let encounters = pairings.map(|engines| {
        let mut counts = Counts::default();
        (0..pairs)
            .for_each(|_| counts.add(pair_score(truth[engines[0]] - truth[engines[1]], generator)));
        Encounter::fair(engines, counts.into())
    });
    Field::fair(truth.len(), Scale::Score, encounters.collect())
}

#[test]
fn a_winner_is_named_when_there_is_one_and_seldom_otherwise() {
    let mut generator = Seed(6).generator();
    let mut named = |truth: &[f64], pairs, trials: u32| {
        let winners: Vec<usize> = (0..trials)
            .filter_map(|_| winner(&play(truth, truth.len(), pairs, &mut generator)))
            .collect();
        println!("{truth:?}, {pairs} pairs: {} of {trials}", winners.len());
        winners
    };
    for pairs in [1, 3, 10, 50] {
        assert!(named(&[0.0; 10], pairs, 100).len() <= 5);
        assert!(named(&[0.0, 0.0, -400.0], pairs, 400).len() <= 20);
    }
    let mut truth = [0.0; 10];
    truth[4] = 200.0;
    let winners = named(&truth, 50, 100);
    assert!(winners.len() >= 90 && winners.iter().all(|&winner| winner == 4));
    // Engines that win or lose everything are in groups of their own.
    assert_eq!(named(&[0.0, 9000.0, 0.0, -9000.0], 10, 5), [1; 5]);
    assert_eq!(named(&[0.0, 9000.0, 0.0, -9000.0], 1, 5), [0; 0]);
}

#[test]
fn the_intervals_of_a_list_hold_with_few_pairs() {
    let (truth, mut generator) = ([0.0, 0.0, 100.0, -300.0], Seed(7).generator());
    for (challengers, pairs) in [1, 4]
        .into_iter()
        .flat_map(|challengers| [1, 2, 3, 5, 10, 30].map(|pairs| (challengers, pairs)))
    {
        let mut missed = [0; 4];
        for _ in 0..400 {
            let list =
                list_of(4, &play(&truth, challengers, pairs, &mut generator).pairings, Some(0));
            let main = list.groups.iter().find(|group| group.anchor == Some(0));
            for (engine, elo) in list.ratings.iter().enumerate() {
                let on_scale =
                    main.is_some_and(|main| main.members.contains(&engine) || elo.value.is_none());
                let is_outside = elo.low > Some(truth[engine])
                    || elo.high.is_some_and(|high| high < truth[engine]);
                missed[engine] += u32::from(on_scale && is_outside);
            }
        }
        println!("{challengers} challengers, {pairs} pairs: {missed:?} of 400");
        assert!(missed.iter().all(|&missed| missed <= 28), "{missed:?} of 400 with {pairs} pairs");
    }
}

#[test]
fn several_given_ratings_pin_the_list_and_a_sweep_is_bounded() {
    let encounters = [
        encounter(0, 1, [5, 0, 0, 0, 5]),
        encounter(2, 1, [5, 0, 0, 0, 5]),
        encounter(3, 0, [0, 0, 0, 0, 36]),
    ];
    let anchors = [(0, 2000.0), (2, 2200.0)].map(|(engine, rating)| Anchor { engine, rating });
    let elo = field(4, &encounters).rate(&anchors, &mut |_| {}).unwrap().ratings;
    assert!(
        (elo[1].value.unwrap() - 2100.0).abs() < 1e-6 && elo[2] == Estimate::around(2200.0, 0.0)
    );
    let direct = Counts([0, 0, 0, 0, 36]).elo().unwrap().low.unwrap();
    assert!((elo[3].low.unwrap() - 2000.0 - direct).abs() < 1e-6 && elo[3].high.is_none());
}

#[test]
fn one_lost_game_leaves_a_lead_clear() {
    let encounters = [
        encounter(0, 1, [20, 0, 0, 0, 0]),
        encounter(0, 2, [3, 0, 11, 0, 6]),
        encounter(1, 2, [0, 0, 1, 0, 19]),
    ];
    let list = list_of(3, &encounters, Some(0));
    // The same 79 of 80 against one opponent.
    let direct = Counts([0, 0, 1, 0, 39]).elo().unwrap().low.unwrap();
    assert!(
        (direct - 100.0..direct).contains(&list.ratings[1].low.unwrap()),
        "{:?}, {direct}",
        list.ratings
    );
    assert_eq!(winner(&field(3, &encounters)), Some(1));
}

#[test]
fn an_engine_is_rated_at_any_distance_from_the_mean_of_the_given_ratings() {
    let encounters = [encounter(2, 0, [10, 0, 0, 0, 30]), encounter(3, 1, [0, 0, 0, 0, 36])];
    let anchors = [(0, -1e4), (1, 1e4)].map(|(engine, rating)| Anchor { engine, rating });
    let elo = field(4, &encounters).rate(&anchors, &mut |_| {}).unwrap().ratings;
    assert!((elo[2].value.unwrap() + 1e4 - 190.85).abs() < 0.01, "{elo:?}");
    assert!((score_of(elo[3].low.unwrap() - 1e4).powi(36) - TAIL).abs() < 1e-9, "{elo:?}");
}

#[test]
fn a_fit_without_a_maximum_is_an_error() {
    let adrift = encounter(1, 2, [1, 0, 0, 0, 1]);
    let fit = Fit::new(
        Scale::Score,
        &[0, 1, 2],
        &[&adrift],
        &[Anchor { engine: 0, rating: 0.0 }],
        &mut |_| {},
    );
    assert_eq!(fit.err(), Some(Unsolved("the ratings")));
}

#[test]
fn a_cycle_is_named_and_has_no_winner_however_unevenly_it_was_played() {
    let beats =
        |winner, loser, times: u64| encounter(winner, loser, [3, 0, 0, 0, 7].map(|n| n * times));
    let field = field(4, &[beats(0, 1, 100), beats(1, 2, 100), beats(2, 0, 8), beats(0, 3, 20)]);
    let list = field.rate(&[], &mut |_| {}).unwrap();
    assert_eq!(list.cycles(&field).unwrap(), [[0, 1, 2]]);
    assert_eq!(list.fits[0].1.misfit().unwrap().engines, [2, 0]);
    assert_eq!(winner(&field), None);
}

#[test]
fn ratings_that_explain_the_results_are_not_said_to_fail() {
    let mut generator = Seed(8).generator();
    for pairs in [1, 5, 40, 300] {
        let mut fails = || {
            let field = play(&[0.0, 0.0, 50.0, 200.0, 600.0], 5, pairs, &mut generator);
            field.rate(&[], &mut |_| {}).unwrap().fits.iter().any(|(_, fit)| fit.misfit().is_some())
        };
        assert!((0..200).filter(|_| fails()).count() <= 1, "{pairs} pairs");
    }
}

/// Single games in which the first engine of each moved first, with their expected scores.
fn first_moves(truth: &[f64], advantage: f64, games: &[([usize; 2], f64)]) -> Field {
    let played = games.iter().map(|&(engines @ [a, b], games)| {
        let expected = score_of(truth[a] - truth[b] + advantage);
        let mut samples = Samples::new(Scale::Score);
        samples.add(1.0, games * expected, 0.0);
        samples.add(0.0, games * (1.0 - expected), 0.0);
        Encounter { engines, samples, side: 1.0 }
    });
    let played = Vec::from_iter(played);
    Field { weighted: Some(played.clone()), ..field(truth.len(), &played) }
}

#[test]
fn the_first_movers_advantage_is_fitted_where_it_can_be_told_from_strength() {
    let truth = [0.0, 30.0, -80.0];
    let games = [([0, 1], 180.0), ([0, 2], 90.0), ([2, 1], 50.0), ([1, 0], 10.0)];
    let list = first_moves(&truth, 120.0, &games).rate(&[], &mut |_| {}).unwrap();
    for (rating, truth) in list.ratings.iter().zip(truth) {
        assert!((rating.value.unwrap() - truth).abs() < 1e-4, "{:?}", list.ratings);
    }
    let FirstMove::Worth(advantage) = list.fits[0].1.first_move() else { panic!() };
    assert!((advantage.value.unwrap() - 120.0).abs() < 1e-4);

    let circle = first_moves(&truth, 120.0, &games[..3]).rate(&[], &mut |_| {}).unwrap();
    assert_eq!(circle.fits[0].1.first_move(), FirstMove::Unknown);
    let star = first_moves(&truth, 300.0, &games[..2]);
    assert_eq!(star.rate(&[], &mut |_| {}).unwrap().fits[0].1.first_move(), FirstMove::Unknown);
    assert_eq!(winner(&star), None);
}

#[test]
fn groups_that_sweep_each_other_are_listed_in_order_and_apart() {
    let [even, sweep] = [[1, 2, 3, 2, 1], [0, 0, 0, 0, 9]];
    let encounters = [encounter(0, 1, even), encounter(2, 3, even), encounter(3, 0, sweep)];
    let groups = list_of(4, &encounters, Some(0)).groups;
    assert_eq!([&groups[0].members, &groups[1].members], [&[2, 3], &[0, 1]]);
    assert_eq!([groups[0].engines_above, groups[1].engines_above], [0, 2]);
    assert!((groups[0].offset - elo_of(0.95)).abs() < 1e-6 && groups[1].offset == 0.0);
}

#[test]
fn a_bound_goes_by_every_opponent_that_was_swept() {
    let [even, once, often] = [[10, 0, 0, 0, 10], [0, 0, 0, 0, 1], [0, 0, 0, 0, 60]];
    let pairings = [(0, 1, even), (2, 3, even), (2, 0, often), (4, 2, often), (4, 0, once)];
    let below = [(0, 5, often), (5, 6, often), (0, 6, once)];
    let encounters =
        pairings.into_iter().chain(below).map(|(one, other, cells)| encounter(one, other, cells));
    let list = list_of(7, &Vec::from_iter(encounters), Some(0));
    assert!(list.listed(4).low > list.listed(2).high && list.listed(2).low > list.listed(1).high);
    assert!(list.listed(6).high.unwrap() < list.listed(5).high.unwrap() - 400.0);
}

#[test]
fn margins_are_rated_by_least_squares_in_their_own_unit() {
    let scale = Scale::Margin { worst: 10.0, is_limit: true };
    let met = |engines, mean: f64| {
        let mut samples = Samples::new(scale);
        [-1.0, 1.0].into_iter().for_each(|noise| samples.add(mean + noise, 200.0, 0.0));
        Encounter::fair(engines, samples)
    };
    let field = Field::fair(3, scale, vec![met([0, 1], 2.0), met([1, 2], 1.0), met([0, 2], 3.03)]);
    let list = field.rate(&[Anchor { engine: 2, rating: 0.0 }], &mut |_| {}).unwrap();
    for (rating, expected) in list.ratings.iter().zip([3.02, 1.01, 0.0]) {
        assert!((rating.value.unwrap() - expected).abs() < 1e-6, "{:?}", list.ratings);
    }
    assert_eq!(winner(&field), Some(0));
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn every_rated_engine_is_expected_to_take_the_points_that_it_took(
        results in prop::collection::vec(
            (0..8_usize, 1..8_usize, prop::array::uniform5(prop_oneof![4 => Just(0), 2 => 0..3_u64, 1 => 0..100_000_u64])),
            2..16,
        ),
        given in prop::collection::vec(-2000.0..2000.0, 0..3),
    ) {
        let played = results.into_iter().filter(|(.., cells)| *cells != [0; 5]);
        let encounters: Vec<_> =
            played.map(|(first, step, cells)| encounter(first, (first + step) % 8, cells)).collect();
        let anchors: Vec<_> = (0..).zip(given).map(|(engine, rating)| Anchor { engine, rating }).collect();
        let list = field(8, &encounters).rate(&anchors, &mut |_| {})?;
        for group in list.groups.iter().filter(|group| group.members.len() > 1) {
            for &engine in group.members.iter().filter(|&&engine| engine >= anchors.len()) {
                let elo = |engine: usize| list.ratings[engine].value.unwrap();
                let surplus: f64 = encounters.iter().flat_map(|it| [it.clone(), it.reversed()])
                    .filter(|it| it.engines[0] == engine && group.members.contains(&it.engines[1]))
                    .map(|it| it.samples.sum(|score| score - score_of(elo(engine) - elo(it.engines[1]))))
                    .sum();
                prop_assert!(surplus.abs() < 1e-6, "{engine}: {surplus}");
            }
        }
    }
}
