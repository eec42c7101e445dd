//! What to play next. A competition is a state machine that runs nothing.

mod batch;
mod evidence;
mod knockout;
mod sequential;
#[cfg(test)]
mod simulation;
mod swiss;
mod tune;

use serde::Serialize;

use self::batch::Batch;
pub(crate) use self::evidence::Evidence;
pub(crate) use self::sequential::SprtOutcome;
pub(crate) use self::tune::{Candidate, TuneOutcome};
use crate::job::{Entrant, Fixture, PairResult};
use crate::plan::{Definition, Format};

#[derive(Debug)]
pub(crate) enum Next {
    Play(Box<Fixture>),
    /// The next job depends on results that are still out.
    Wait,
    /// No further result is wanted.
    Done,
}

/// Job number n is the n-th that `next` hands out. It must depend only on the results, never on
/// how far ahead of them it was asked for; that makes runs the same at any concurrency.
pub(crate) trait Competition {
    fn next(&mut self) -> Next;

    /// Takes the result of the oldest job that has none.
    fn record(&mut self, pair: &PairResult);

    /// Whether it wants no further result.
    fn is_over(&self) -> bool;

    /// The jobs that it expects in all, at most.
    fn planned(&self) -> u64;

    /// Where it stands, beyond what the ratings say.
    fn outcome(&self) -> Outcome {
        Outcome::default()
    }

    /// A few words for the progress line.
    fn status(&self) -> Option<String> {
        None
    }
}

#[derive(Debug, Default)]
pub(crate) struct Outcome {
    pub(crate) sprt: Option<SprtOutcome>,
    pub(crate) swiss: Option<Vec<SwissPlace>>,
    pub(crate) knockout: Option<Bracket>,
    pub(crate) tune: Option<TuneOutcome>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct SwissPlace {
    pub(crate) engine: String,
    pub(crate) points: f64,
    pub(crate) buchholz: f64,
    pub(crate) sonneborn_berger: f64,
    pub(crate) score: Option<f64>,
    pub(crate) byes: u32,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Bracket {
    pub(crate) winner: Option<String>,
    pub(crate) matches: Vec<KnockoutMatch>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct KnockoutMatch {
    pub(crate) round: u32,
    pub(crate) winner: String,
    /// `None` for a bye.
    pub(crate) loser: Option<String>,
    /// The winner's.
    pub(crate) score: Option<f64>,
    pub(crate) decided_by: &'static str,
}

pub(crate) fn of(definition: &Definition) -> Box<dyn Competition> {
    let schedule = &definition.schedule;
    if let Some(tune) = &definition.tune {
        return Box::new(tune::Tuner::new(definition, tune));
    }
    let entrants: Vec<Entrant> =
        definition.engines.iter().map(|it| Entrant::plain(&it.name)).collect();
    let pairings = match &schedule.format {
        Format::RoundRobin => all_pairings(entrants.len()),
        Format::Gauntlet { against } => {
            let (opponents, challengers): (Vec<usize>, Vec<usize>) =
                (0..entrants.len()).partition(|&engine| against.contains(&entrants[engine].name));
            challengers
                .iter()
                .flat_map(|&one| opponents.iter().map(move |&other| [one, other]))
                .collect()
        }
        &Format::Swiss { rounds } => {
            return Box::new(swiss::Swiss::new(entrants, schedule, rounds));
        }
        &Format::Knockout { tie_break_pairs } => {
            return Box::new(knockout::Knockout::new(entrants, schedule, tie_break_pairs));
        }
    };
    let batch = Batch::new(entrants, pairings, 0..schedule.pairs, schedule.seats);
    match definition.sprt {
        Some(test) => Box::new(sequential::Sequential::new(batch, test, schedule.seats)),
        None => Box::new(batch),
    }
}

fn all_pairings(entrants: usize) -> Vec<[usize; 2]> {
    (0..entrants).flat_map(|one| (one + 1..entrants).map(move |other| [one, other])).collect()
}

#[cfg(test)]
mod tests;
