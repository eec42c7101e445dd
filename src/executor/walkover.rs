//! The result of a job whose entrant has been withdrawn from a contest.

use joust_core::{GameRecord, RecordedMove};

use crate::error::{Error, Result};
use crate::job::{Cause, Conclusion, Job, Payout, PlayedGame, PlayedPair, PlayedSeat, Trace};
use crate::plan::{Lineup, Plan};

/// The job's games, each of which the withdrawn entrant with this index loses before its first move.
pub(super) fn walkover(job: &Job, absent: usize, plan: &Plan) -> Result<PlayedPair> {
    let opening = plan.opening(job.opening);
    let opening = opening.map_err(|error| Error::Stopped { reason: error.to_string() })?;
    let game = |lineup: &Lineup| {
        let record = GameRecord {
            start: opening.start.clone(),
            moves: opening.moves.iter().cloned().map(RecordedMove::bare).collect(),
            opening_length: opening.moves.len(),
            ..GameRecord::default()
        };
        let mut seats = PlayedSeat::of_lineup(&job.matchup, lineup);
        for (seat, &entrant) in seats.iter_mut().zip(lineup) {
            seat.exit = (entrant == absent).then_some(Cause::Walkover);
        }
        // Where the entrant has no seat, the game is given up as a tie.
        let reason = format!("{} was withdrawn", job.matchup.entrants[absent].name);
        let tie = Conclusion { payout: Payout::TIE, cause: Cause::Walkover, reason };
        let tie = (!lineup.contains(&absent)).then_some(tie);
        let trace = plan.definition.rules_program.as_ref().map(|_| Trace::default());
        PlayedGame { trace, ..PlayedGame::concluded(plan.definition.players, record, seats, tie) }
    };
    let games = job.matchup.lineups.iter().map(game).collect();
    Ok(PlayedPair { job: job.clone(), games, warnings: Vec::new(), worker: None, scale: None })
}
