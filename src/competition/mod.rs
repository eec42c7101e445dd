//! What to play next. A competition is a state machine that runs nothing.

mod batch;
mod contest;
mod evidence;
mod grown;
mod knockout;
mod league;
mod running_score;
mod sequential;
#[cfg(test)]
mod simulation;
mod swiss;
mod tune;

use self::batch::Batch;
pub(crate) use self::contest::Withdrawal;
pub(crate) use self::evidence::Evidence;
pub use self::knockout::{Bracket, KnockoutMatch};
pub use self::league::LeagueState;
pub use self::sequential::SprtState;
pub use self::swiss::SwissPlace;
pub use self::tune::Candidate;
pub(crate) use self::tune::TunerState;
use crate::job::{Entrant, Matchup, PairResult};
use crate::plan::{Definition, Format};
use crate::stats::{Solved, Unsolved};

#[derive(Debug)]
pub(crate) enum Next {
    Play(Box<Matchup>),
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

    /// Takes the next stored result, unless it is not of the job that was due.
    fn resume(&mut self, pair: &PairResult) -> bool {
        let is_due = matches!(self.next(), Next::Play(matchup) if pair.is_of(&matchup));
        is_due.then(|| self.record(pair)).is_some()
    }

    /// Hears that a contest has withdrawn an engine, which will lose every job that it still gets.
    fn withdraw(&mut self, _engine: &str) {}

    fn withdrawals(&self) -> &[Withdrawal] {
        &[]
    }

    /// The statistic that the last result called for and that could not be computed. After one, the
    /// competition must not be used.
    fn failure(&self) -> Option<Unsolved> {
        None
    }

    /// Whether it wants no further result.
    fn is_over(&self) -> bool;

    /// The jobs that it expects in all, at most.
    fn planned(&self) -> u64;

    /// The jobs that it will probably take in all.
    fn expected(&self) -> u64 {
        self.planned()
    }

    fn state(&self) -> Solved<State> {
        Ok(State::Ratings)
    }

    /// A few words for the progress line.
    fn status(&self) -> Option<String> {
        None
    }
}

/// Where a competition stands, beyond what the ratings say.
#[derive(Debug)]
pub(crate) enum State {
    Ratings,
    Sprt(SprtState),
    Swiss(Vec<SwissPlace>),
    Knockout(Bracket),
    League(LeagueState),
    Tuning(Box<TunerState>),
}

pub(crate) fn of(definition: &Definition) -> Box<dyn Competition> {
    if let Some(contest) = &definition.contest {
        return Box::new(contest::WithWithdrawals::new(
            between_engines(definition),
            contest.max_failures,
        ));
    }
    match &definition.tune {
        Some(tune) => Box::new(tune::Tuner::new(definition, tune)),
        None if definition.is_league() => between_engines(definition),
        None => {
            Box::new(running_score::WithRunningScore::new(between_engines(definition), definition))
        }
    }
}

fn between_engines(definition: &Definition) -> Box<dyn Competition> {
    let schedule = &definition.schedule;
    let entrants: Vec<Entrant> =
        definition.engines.iter().map(|engine| Entrant::plain(&engine.name)).collect();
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
        &Format::League { precision } => {
            return Box::new(league::League::new(definition, precision));
        }
        &Format::Swiss { rounds } => {
            return Box::new(swiss::Swiss::new(entrants, schedule, rounds));
        }
        &Format::Knockout { tie_break_pairs } => {
            return Box::new(knockout::Knockout::new(entrants, schedule, tie_break_pairs));
        }
    };
    if definition.inherited_pairs > 0 {
        return Box::new(grown::Grown::new(definition, entrants, pairings));
    }
    let batch = Batch::new(entrants, pairings, 0..schedule.pairs, schedule.seats);
    match definition.sprt {
        Some(test) => Box::new(sequential::Sequential::new(batch, test, definition)),
        None => Box::new(batch),
    }
}

fn all_pairings(entrants: usize) -> Vec<[usize; 2]> {
    (0..entrants).flat_map(|one| (one + 1..entrants).map(move |other| [one, other])).collect()
}

#[cfg(test)]
mod tests;
