//! What to play next. A competition is a state machine that runs nothing.

mod batch;
mod evidence;
mod forfeits;
pub(crate) mod formats;
mod gauge;
mod league;
mod meetings;
mod played;
mod running_score;
mod scheduler;
mod sequential;
#[cfg(test)]
pub(crate) mod simulation;
#[cfg(test)]
mod tests;
mod tune;

use std::rc::Rc;

use self::batch::Batch;
pub(crate) use self::evidence::{Evidence, Ground, Objection, Stakes, field, first_side};
pub(crate) use self::forfeits::Breach;
use self::played::Played;
pub(crate) use self::running_score::Score;
pub(crate) use self::scheduler::Scheduler;
pub use self::sequential::SprtState;
pub(crate) use self::tune::tuning_stage;
use crate::history::{History, Outcome};
use crate::job::{Matchup, PairResult};
use crate::plan::{Definition, Goal};
use crate::stats::Solved;

/// Hands out matchups and takes their results.
///
/// The order of the matchups must depend only on the results, and never on how far ahead of them a
/// matchup was asked for. That makes a run the same at any concurrency.
pub(crate) trait Competition {
    /// Takes a pair from before the schedule last changed. They all come before [`Self::begin`],
    /// and only where the goal [can inherit](Goal::can_inherit).
    fn inherit(&mut self, _pair: &PairResult) {}

    /// Plans the first matchups. Those that are `played` must not be handed out again.
    fn begin(&mut self, _played: &Rc<Played>) -> Solved<()> {
        Ok(())
    }

    /// The next matchup, unless there is none or it depends on results that are still out. It is
    /// not played if the competition is over first.
    fn next(&mut self) -> Option<Matchup>;

    /// Takes the result of the oldest matchup that has none.
    fn record(&mut self, pair: &PairResult) -> Solved<()>;

    /// The most results that it may still want. At 0 the competition is over.
    fn remaining(&self) -> u64;

    /// The results that it will probably still take.
    fn expected(&self) -> u64 {
        self.remaining()
    }

    /// The position in the book of a matchup's opening.
    fn opening(&self, matchup: &Matchup) -> u64 {
        matchup.round
    }

    /// Hears that an engine is withdrawn, and will lose every matchup that it still gets.
    fn withdraw(&mut self, _engine: &str) {}

    fn outcome(&self) -> Solved<Outcome> {
        Ok(Outcome::Ratings)
    }

    fn phase(&self) -> Option<Phase> {
        None
    }
}

/// Where a competition stands while it is played.
#[derive(Clone, Debug)]
pub(crate) enum Phase {
    /// A sequential test has this log-likelihood ratio, between these bounds.
    Testing { llr: f64, bounds: [f64; 2] },
    /// This round is being played, out of so many if that is known.
    Round { number: u64, of: Option<u64> },
    /// A league's widest interval is this many Elo either way.
    Narrowing { widest: f64, wanted: f64 },
    /// A tuner would now pick the candidate of this name.
    Searching { pick: String },
    /// A race has so many values left.
    Racing { runners: usize },
    /// A tuner is checking its pick.
    Confirming,
}

/// The competition that pursues a definition's goal.
fn of(definition: &Definition, history: &History) -> Box<dyn Competition> {
    match &definition.goal {
        Goal::Schedule(format) => formats::start(definition, format),
        Goal::Test { format, question } => {
            let pairs = formats::start(definition, format);
            Box::new(sequential::Sequential::new(pairs, *question, definition))
        }
        Goal::League { precision } => {
            Box::new(league::League::new(definition, history, *precision))
        }
        Goal::Tuning(tune) => Box::new(tune::Tuner::new(definition, history, tune)),
    }
}

/// The most games that a run from the start may take.
pub(crate) fn planned_games(definition: &Definition) -> Solved<u64> {
    let mut competition = of(definition, &History::default());
    competition.begin(&Rc::default())?;
    Ok(competition.remaining().saturating_mul(definition.games_per_job()))
}
