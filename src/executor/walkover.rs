//! The result of a job whose entrant has been withdrawn from a contest.

use joust_core::{GameRecord, RecordedMove, Termination};

use crate::error::{Error, Result};
use crate::job::{Cause, Job, PlayedGame, PlayedPair, Trace};
use crate::plan::Plan;

/// The index of a job's entrant that has been withdrawn.
pub(super) fn absentee(job: &Job, plan: &Plan) -> Option<usize> {
    plan.withdrawn.among(job.matchup.entrants.each_ref().map(|entrant| &*entrant.engine))
}

/// If the job has an absentee, that gives up each game before its first move.
pub(super) fn walkover(job: &Job, plan: &Plan) -> Result<Option<PlayedPair>> {
    let Some(absent) = absentee(job, plan) else { return Ok(None) };
    let opening = plan.book.opening(&*plan.rules, job.matchup.opening);
    let opening = opening.map_err(|error| Error::Stopped { reason: error.to_string() })?;
    let entrants = &job.matchup.entrants;
    let game = |&swapped: &bool| {
        let by_side = [usize::from(swapped), usize::from(!swapped)];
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
    let games = job.matchup.seats.swaps().iter().map(game).collect();
    Ok(Some(PlayedPair {
        job: job.clone(),
        games,
        warnings: Vec::new(),
        worker: None,
        scale: None,
    }))
}
