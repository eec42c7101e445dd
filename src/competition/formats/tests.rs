use std::collections::HashSet;

use super::FormatKind;
use super::all_play::{ROUND_ROBIN, every_round};
use crate::competition::simulation::{definition, play_out};
use crate::history::Decider;
use crate::job::{Entrant, Job};
use crate::plan::Definition;

/// A format that only the tests have: each engine plays the next one in the file.
pub(super) const RING: FormatKind = FormatKind {
    name: "ring",
    start: |definition, _| {
        let engines = definition.engines.len();
        every_round(definition, (0..engines).map(|one| [one, (one + 1) % engines]).collect())
    },
    ..ROUND_ROBIN
};

fn names(job: &Job) -> [&String; 2] {
    [0, 1].map(|entrant| &job.matchup.entrants[entrant].name)
}

fn field(engines: usize, schedule: &str) -> Definition {
    let engines: String = (0..engines)
        .map(|number| format!("[[engine]]\nbot = 'random'\nname = '{number}'\n"))
        .collect();
    definition(&format!("{schedule}\n{engines}"))
}

/// Each engine always beats those listed before it.
fn by_number(entrant: &Entrant) -> f64 {
    entrant.name.parse::<f64>().unwrap() * 5000.0
}

#[test]
fn jobs_do_not_depend_on_how_many_are_in_play() {
    let formats = ["round-robin", "gauntlet", "swiss", "knockout"]
        .map(|format| field(7, &format!("schedule = {{ pairs = 3, format = '{format}' }}")));
    for definition in formats.into_iter().chain([field(2, "sprt.elo1 = 40")]) {
        let jobs = |ahead| play_out(&definition, ahead, |entrant| by_number(entrant) / 200.0).1;
        assert_eq!(jobs(1), jobs(64));
    }
}

#[test]
fn every_pairing_of_a_round_robin_gets_the_same_openings() {
    let (_, jobs) = play_out(&field(4, "schedule.pairs = 5"), 3, by_number);
    let distinct: HashSet<_> = jobs.iter().map(|job| (names(job), job.opening)).collect();
    assert_eq!((jobs.len(), distinct.len()), (30, 30));
    assert!(jobs.iter().all(|job| job.opening < 5));
}

#[test]
fn a_swiss_has_no_rematch_and_no_second_bye() {
    for engines in 3..=17 {
        let (outcome, jobs) =
            play_out(&field(engines, "schedule = { pairs = 1, format = 'swiss' }"), 8, by_number);
        let meetings: HashSet<_> = jobs.iter().map(names).collect();
        assert_eq!(meetings.len(), jobs.len());
        let places = outcome.swiss();
        assert!(places.iter().all(|place| place.byes <= 1));
        assert_eq!(places[0].engine, (engines - 1).to_string());
    }
}

#[test]
fn a_knockout_gives_its_byes_to_the_top_seeds_and_breaks_ties_with_more_pairs() {
    let cup = field(5, "schedule = { pairs = 1, format = 'knockout' }");
    let bracket = play_out(&cup, 8, by_number).0.knockout();
    let byes: Vec<&str> = bracket
        .matches
        .iter()
        .filter(|played| played.loser.is_none())
        .map(|played| &*played.winner)
        .collect();
    assert_eq!((byes, bracket.winner.as_deref()), (vec!["0", "1", "2"], Some("4")));

    let (outcome, jobs) =
        play_out(&field(32, "schedule = { pairs = 1, format = 'knockout' }"), 8, |_| 0.0);
    let tie_breaks = outcome
        .knockout()
        .matches
        .iter()
        .filter(|played| played.decided_by == Decider::TieBreak)
        .count();
    assert!(tie_breaks > 0 && jobs.len() >= 31 + tie_breaks);
}
