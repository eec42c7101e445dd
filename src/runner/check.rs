//! Trying the rules or an engine without storing anything.

use std::sync::Arc;

use joust_core::text::quoted;

use crate::error::{Error, Result};
use crate::executor::{self, Ending, Executor, Local};
use crate::job::{Job, PlayedPair};
use crate::plan::{Plan, Seating};
use crate::player::advice_on;
use crate::referee::{RulesTrial, open_table};

/// Tries the game's rules on random games, unless they are built in.
pub(crate) fn try_rules(plan: &Plan) -> Result<Option<RulesTrial>> {
    let trial = open_table(plan, Arc::default()).try_rules(plan);
    trial.map_err(|error| Error::input(error.to_string()))
}

/// Plays one job on this machine.
pub(super) fn play_alone(mut plan: Plan, job: Job) -> Result<PlayedPair> {
    plan.execution.concurrency = 1;
    executor::runtime()?.block_on(async {
        let mut local = Local::start(&Arc::new(plan), 1)?;
        local.submit(job);
        let played = local.finished().await;
        local.close(Ending::Complete).await;
        played
    })
}

/// Has an engine begin a game against itself, and gives its first move, if it was asked for one.
pub(crate) fn try_engine(plan: &Plan, engine: &str) -> Result<Option<String>> {
    let mut trial = plan.clone();
    // Two plies, since the first may be forced.
    trial.definition.referee.move_limit = 2;
    let mut job = Job::trial([engine; 2], Seating::First, plan.definition.seed);
    // However many seats there are, the first is one entrant's and the rest are the other's.
    job.matchup.lineups[0].resize(plan.definition.players.count, 1);
    let played = play_alone(trial, job)?;
    let record = &played.games[0].record;
    if record.termination.is_forfeit() {
        return Err(Error::input(format!(
            "the engine {} failed its trial move: {}{}",
            quoted(engine),
            record.reason,
            advice_on(record.termination),
        )));
    }
    Ok(record.moves.iter().find(|mv| mv.time.is_some()).map(|mv| mv.text.clone()))
}
