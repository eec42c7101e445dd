//! Players of known strength, for tests.

use joust_core::Seed;

use crate::Registry;
use crate::competition::Scheduler;
use crate::history::{Bracket, History, Outcome, SwissPlace, TunerState};
use crate::job::{Entrant, GameResult, Job, PairResult};
use crate::plan::{Definition, Plan};
use crate::stats::simulation::pair_score;

/// A pair in which the first entrant scored this much.
pub(crate) fn pair(names: [&str; 2], score: f64) -> PairResult {
    let first = (2.0 * score).min(1.0);
    let second = 2.0 * score - first;
    let games = vec![GameResult::of_two([0, 1], first), GameResult::of_two([1, 0], 1.0 - second)];
    PairResult::of_games(names.map(Entrant::plain).into(), games)
}

/// The result of a job between entrants of known Elo, with the luck that follows from a seed.
pub(crate) fn result_of(job: &Job, elo: impl Fn(&Entrant) -> f64, luck: Seed) -> PairResult {
    let entrants = job.matchup.entrants.clone();
    let score = pair_score(elo(&entrants[0]) - elo(&entrants[1]), &mut luck.generator());
    PairResult {
        number: job.number,
        entrants,
        stage: job.matchup.stage,
        round: job.matchup.round,
        seed: job.seed,
        opening_hash: job.opening,
        ..pair(["", ""], score)
    }
}

pub(crate) fn scheduler(definition: &Definition, history: History) -> Scheduler {
    Scheduler::new(definition, history, 0).unwrap()
}

/// An Othello tournament with these further keys.
pub(crate) fn definition(keys: &str) -> Definition {
    Plan::from_text(&Registry::builtin(), format!("game.kind = 'othello'\n{keys}"), &[])
        .unwrap()
        .definition
}

/// Plays a competition out between entrants of known Elo, with up to `ahead` jobs in play.
pub(crate) fn play_out(
    definition: &Definition,
    ahead: usize,
    elo: impl Fn(&Entrant) -> f64,
) -> (Outcome, Vec<Job>) {
    let mut scheduler = scheduler(definition, History::default());
    let mut jobs = Vec::new();
    while !scheduler.is_over() {
        let counted = scheduler.counted();
        while jobs.len() < counted as usize + ahead
            && let Some(job) = scheduler.next()
        {
            jobs.push(job);
        }
        let result = result_of(&jobs[counted as usize], &elo, definition.seed.numbered(counted));
        scheduler.count(&result).unwrap();
    }
    jobs.truncate(scheduler.counted() as usize);
    (scheduler.sum_up().unwrap().outcome.clone(), jobs)
}

impl Outcome {
    pub(crate) fn swiss(self) -> Vec<SwissPlace> {
        if let Self::Swiss(places) = self { places } else { panic!("{self:?}") }
    }

    pub(crate) fn knockout(self) -> Bracket {
        if let Self::Knockout(bracket) = self { bracket } else { panic!("{self:?}") }
    }

    pub(crate) fn tune(self) -> TunerState {
        if let Self::Tuning(tuner) = self { *tuner } else { panic!("{self:?}") }
    }
}
