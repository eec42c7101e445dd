//! The result of a job whose entrant has been withdrawn from a contest.

use joust_core::{GameRecord, RecordedMove, Termination};

use crate::error::{Error, Result};
use crate::job::{Cause, Job, PlayedGame, PlayedPair, Trace};
use crate::plan::{Lineup, Plan};

/// The job's games, each of which the withdrawn entrant with this index loses before its first move.
pub(super) fn walkover(job: &Job, absent: usize, plan: &Plan) -> Result<PlayedPair> {
    let opening = plan.opening(job.opening);
    let opening = opening.map_err(|error| Error::Stopped { reason: error.to_string() })?;
    let entrants = &job.matchup.entrants;
    let game = |lineup: &Lineup| {
        let by_side = [lineup[0], lineup[1]];
        let record = GameRecord {
            players: by_side.map(|entrant| entrants[entrant].name.clone()),
            start: opening.start.clone(),
            moves: opening.moves.iter().cloned().map(RecordedMove::bare).collect(),
            opening_length: opening.moves.len(),
            score: Some(f64::from(by_side[1] == absent)),
            termination: Termination::Resign,
            reason: format!("{} was withdrawn", entrants[absent].name),
            ..GameRecord::default()
        };
        let trace = plan.definition.rules_program.as_ref().map(|_| Trace::default());
        PlayedGame {
            record,
            cause: Cause::Walkover,
            usage: Default::default(),
            measures: Vec::new(),
            details: None,
            trace,
        }
    };
    let games = job.matchup.lineups.iter().map(game).collect();
    Ok(PlayedPair { job: job.clone(), games, warnings: Vec::new(), worker: None, scale: None })
}
