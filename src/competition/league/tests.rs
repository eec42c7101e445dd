use std::collections::HashSet;

use super::*;
use crate::competition::simulation::{definition, play_out, result_of};
use crate::job::Job;
use crate::stats::simulation::pair_score;
use crate::stats::{Counts, Encounter, Field, RatingList};

/// Engines that are named after their true ratings.
fn league(ratings: &[i32], keys: &str) -> Definition {
    let engines: String =
        ratings.iter().map(|elo| format!("[[engine]]\nbot = 'random'\nname = '{elo}'\n")).collect();
    definition(&format!("schedule.format = 'league'\n{keys}\n{engines}"))
}

fn elo(name: &str) -> f64 {
    name.parse().unwrap()
}

/// Inherits the stored pairs, plays to the end, and gives the league.
fn play_after(
    definition: &Definition,
    history: &History,
    precision: f64,
    stored: &mut Vec<PairResult>,
) -> League {
    let mut league = League::new(definition, history, precision);
    let mut played = Played::default();
    for pair in &*stored {
        league.inherit(pair);
        played.add(pair);
    }
    league.begin(&Rc::new(played)).unwrap();
    while let Some(matchup) = league.next() {
        let job = Job::new(0, matchup.clone(), matchup.round, definition.seed, definition.players);
        stored.push(result_of(&job, |entrant| elo(&entrant.name), job.seed));
        league.record(&stored[stored.len() - 1]).unwrap();
    }
    assert_eq!(league.remaining(), 0);
    assert_eq!(stored.iter().map(|pair| pair.seed).collect::<HashSet<_>>().len(), stored.len());
    league
}

fn play(definition: &Definition, precision: f64, stored: &mut Vec<PairResult>) -> League {
    play_after(definition, &History::default(), precision, stored)
}

fn ratings(league: &League) -> RatingList {
    league.field().rate(&league.anchors, &mut |_| {}).unwrap()
}

fn widest(list: &RatingList, engines: usize) -> f64 {
    list.ratings[..engines]
        .iter()
        .map(|elo| elo.radius().unwrap_or(f64::INFINITY))
        .fold(0.0, f64::max)
}

#[test]
fn its_jobs_do_not_depend_on_how_many_are_in_play() {
    let definition = league(&[0, 100, 300, 700, 5000], "schedule.precision = 80");
    let jobs = |ahead| play_out(&definition, ahead, |entrant| elo(&entrant.name)).1;
    assert_eq!(jobs(1), jobs(500));
}

#[test]
fn it_covers_the_truth_and_beats_a_round_robin_of_twice_the_pairs() {
    let truth: Vec<i32> = (0..12).map(|engine| engine * 180).collect();
    let (mut definition, mut covered, mut narrower) = (league(&truth, ""), 0, 0);
    for seed in 0..12 {
        definition.seed = Seed(seed);
        let league = play(&definition, 100.0, &mut Vec::new());
        let (list, anchor) = (ratings(&league), truth[league.anchors[0].engine]);
        assert!((85.0..=100.0).contains(&widest(&list, 12)), "{:?}", list.ratings);
        let misses = list.ratings.iter().zip(&truth).filter(|(elo, truth)| {
            !(elo.low..=elo.high).contains(&Some(f64::from(*truth - anchor)))
        });
        covered += 11 - misses.count();

        let mut generator = Seed(seed).generator();
        let all =
            crate::competition::batch::all_pairings(12).into_iter().map(|engines @ [a, b]| {
                let mut counts = Counts::default();
                (0..2 * league.recorded / 66).for_each(|_| {
                    counts.add(pair_score(f64::from(truth[a] - truth[b]), &mut generator))
                });
                Encounter::fair(engines, counts.into())
            });
        narrower += u32::from(
            widest(
                &Field::fair(12, Scale::Score, all.collect())
                    .rate(&league.anchors, &mut |_| {})
                    .unwrap(),
                12,
            ) > 100.0,
        );
    }
    assert!(
        covered >= 120 && narrower >= 10,
        "{covered} of 132 covered, {narrower} of 12 narrower"
    );
}

#[test]
fn engines_that_win_or_lose_everything_get_few_pairs_and_a_bound() {
    let mut stored = Vec::new();
    let league = play(&league(&[9000, 0, 50, 100, -9000], ""), 60.0, &mut stored);
    let (list, pairs) = (ratings(&league), |name: &str| {
        stored.iter().filter(|pair| pair.names().contains(&name)).count()
    });
    assert!(
        pairs("9000") <= 100 && pairs("-9000") <= 100,
        "{} and {}",
        pairs("9000"),
        pairs("-9000")
    );
    assert!(
        list.ratings[0].low > Some(200.0)
            && list.ratings[0].high.is_none()
            && list.ratings[4].high.unwrap() < -200.0,
        "{:?}",
        list.ratings
    );
    assert!(list.ratings[1..4].iter().all(|elo| elo.radius().unwrap() <= 60.0));
    assert_eq!(play(&self::league(&[0, 9000], ""), 10.0, &mut Vec::new()).recorded, 60);
}

#[test]
fn two_engines_reach_the_precision_however_their_first_pair_ends() {
    let mut definition = league(&[0, 200], "");
    for seed in 0..20 {
        definition.seed = Seed(seed);
        assert!(widest(&ratings(&play(&definition, 80.0, &mut Vec::new())), 2) <= 80.0, "{seed}");
    }
}

#[test]
fn a_newcomer_plays_most_further_pairs_and_a_retired_anchor_ends_the_narrowing() {
    let (first, mut stored) = (league(&[0, 100, 200, 300], ""), Vec::new());
    let anchor = play(&first, 50.0, &mut stored).anchors[0].engine;
    let mut grown = league(&[0, 100, 200, 300, 250], "");
    let inherited_anchor = Some(first.engines[anchor].name.clone());
    let mut history = History { inherited_anchor, ..History::default() };
    let inherited = stored.len();
    assert!(widest(&ratings(&play_after(&grown, &history, 50.0, &mut stored)), 5) <= 50.0);
    let further = &stored[inherited..];
    let with_newcomer = further.iter().filter(|pair| pair.names().contains(&"250")).count();
    assert!(10 * with_newcomer >= 7 * further.len());

    history.retired.push(grown.engines.remove(anchor));
    let league = play_after(&grown, &history, 1.0, &mut stored);
    assert!(league.recorded < 9 * league.inherited && widest(&ratings(&league), 4) < 50.0);
}
