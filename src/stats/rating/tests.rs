use joust_core::{Generator, Seed};

use super::*;
use crate::stats::simulation::pair_score;

fn encounter(first: usize, second: usize, cells: [u64; 5]) -> Encounter {
    Encounter { engines: [first, second], counts: Counts(cells) }
}

#[test]
fn engines_that_never_meet_are_rated_through_the_one_they_both_played() {
    // 75% is 190.85 Elo, and in a tree every gap is fitted exactly.
    let encounters = [encounter(1, 0, [10, 0, 0, 0, 30]), encounter(1, 2, [30, 0, 0, 0, 10])];
    let list = list_of(3, &encounters, None);
    assert_eq!(list.groups[0].anchor, Some(1));
    for (estimate, truth) in list.elo.iter().zip([-190.85, 0.0, 190.85]) {
        assert!((estimate.value.unwrap() - truth).abs() < 0.01, "{:?}", list.elo);
    }
    let moved = list_of(3, &encounters, Some(0));
    assert!((moved.elo[2].value.unwrap() - 381.70).abs() < 0.01, "{:?}", moved.elo);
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
    assert!(list.elo[2].value.is_none() && list.winner.is_none());
    assert!(list.elo[4].high.unwrap() > 0.0);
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
            Encounter { engines, counts }
        });
        let list = list_of(5, &encounters, Some(0));
        for (engine, elo) in list.elo.iter().enumerate().skip(1) {
            sums[engine] += elo.value.unwrap();
            covered += u32::from((elo.low.unwrap()..elo.high.unwrap()).contains(&truth[engine]));
        }
    }
    let coverage = f64::from(covered) / 2000.0;
    println!("coverage {coverage}, means {:?}", sums.map(|sum| sum / 500.0));
    assert!((0.93..=0.97).contains(&coverage), "{coverage}");
    assert!(sums.iter().zip(truth).all(|(sum, truth)| (sum / 500.0 - truth).abs() < 3.0));
}

fn list_of(engines: usize, encounters: &[Encounter], anchor: Option<usize>) -> RatingList {
    rate(
        engines,
        encounters,
        anchor.map(|engine| Anchor { engine, elo: 0.0 }).as_slice(),
        &mut |_| {},
    )
    .unwrap()
}

/// Each of the first `challengers` plays everyone after it.
fn play(truth: &[f64], challengers: usize, pairs: u64, generator: &mut Generator) -> RatingList {
    let pairings =
        (0..challengers).flat_map(|one| (one + 1..truth.len()).map(move |other| [one, other]));
    let encounters = pairings.map(|engines| {
        let mut counts = Counts::default();
        (0..pairs)
            .for_each(|_| counts.add(pair_score(truth[engines[0]] - truth[engines[1]], generator)));
        Encounter { engines, counts }
    });
    list_of(truth.len(), &encounters.collect::<Vec<_>>(), Some(0))
}

#[test]
fn a_winner_is_named_when_there_is_one_and_seldom_otherwise() {
    let mut generator = Seed(6).generator();
    let mut named = |truth: &[f64], pairs, trials: u32| {
        let winners: Vec<usize> = (0..trials)
            .filter_map(|_| play(truth, truth.len(), pairs, &mut generator).winner)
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
            let list = play(&truth, challengers, pairs, &mut generator);
            let main = list.groups.iter().find(|group| group.anchor == Some(0));
            for (engine, elo) in list.elo.iter().enumerate() {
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
    let anchors = [(0, 2000.0), (2, 2200.0)].map(|(engine, elo)| Anchor { engine, elo });
    let elo = rate(4, &encounters, &anchors, &mut |_| {}).unwrap().elo;
    assert!(
        (elo[1].value.unwrap() - 2100.0).abs() < 1e-6 && elo[2] == Estimate::around(2200.0, 0.0)
    );
    let direct = encounters[2].counts.elo().unwrap().low.unwrap();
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
        (direct - 100.0..direct).contains(&list.elo[1].low.unwrap()),
        "{:?}, {direct}",
        list.elo
    );
    assert_eq!(list.winner, Some(1));
}
