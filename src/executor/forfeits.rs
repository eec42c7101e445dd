//! Warns of forfeits, and stops a run that would only pile them up.

use std::collections::HashMap;

use super::{Observer, Warning};
use crate::error::{Error, Result};
use crate::job::{PairResult, PlayedPair};
use crate::plan::Plan;

#[derive(Default)]
pub(super) struct ForfeitMonitor {
    /// Each engine's forfeits since it last got through a game.
    streaks: HashMap<String, u64>,
}

impl ForfeitMonitor {
    pub(super) fn see(
        &mut self,
        played: &PlayedPair,
        result: &PairResult,
        plan: &Plan,
        observer: &mut Observer,
    ) -> Result<()> {
        let execution = &plan.execution;
        let stop = |reason| Err(Error::Stopped { reason });
        let misconduct = |remark: &String| Warning::Misconduct { remark: remark.clone() };
        let mut complaints: Vec<Warning> = played.warnings.iter().map(misconduct).collect();
        let mut hopeless = None;
        for (game, full) in result.games.iter().zip(&played.games) {
            let (record, entrants) = (&full.record, &played.job.matchup.entrants);
            let Some(culprit) = game.forfeiter().map(|entrant| &entrants[entrant].engine) else {
                self.streaks
                    .retain(|engine, _| entrants.iter().all(|entrant| entrant.engine != *engine));
                continue;
            };
            complaints.push(Warning::Forfeit {
                pair: result.number,
                termination: record.termination,
                reason: record.reason.clone(),
            });
            let streak = self.streaks.entry(culprit.clone()).or_default();
            *streak += 1;
            // A contest withdraws the engine, and goes on.
            if *streak == execution.max_failures && plan.definition.contest.is_none() {
                hopeless = Some(format!(
                    "{culprit} forfeited {streak} games in a row (`max_failures`); the last: {}",
                    record.reason
                ));
            }
        }
        let details = played.games.iter().filter_map(|game| game.details.as_ref());
        let doubts = details.flat_map(|details| &details.doubts).map(misconduct);
        for warning in complaints.iter().cloned().chain(doubts) {
            observer.warn(warning);
        }
        match complaints.first().filter(|_| execution.strict) {
            Some(first) => stop(format!("in strict mode: {first}")),
            None => hopeless.map_or(Ok(()), stop),
        }
    }
}
