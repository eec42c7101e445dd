//! The result of a job that withdrawals from a contest have left without two entrants.

use joust_core::{GameRecord, RecordedMove};

use crate::error::{Error, Result};
use crate::job::{Cause, Conclusion, Job, Payout, PlayedGame, PlayedPair, PlayedSeat, Trace};
use crate::plan::{Lineup, Plan};

/// The job's games, which the withdrawn entrants with these indices lose before the first move.
pub(super) fn walkover(job: &Job, absent: &[usize], plan: &Plan) -> Result<PlayedPair> {
    let opening = plan.opening(job.opening);
    let opening = opening.map_err(|error| Error::Stopped { reason: error.to_string() })?;
    // Head to head a game must have a winner, so only the first to go loses it.
    let absent = if plan.definition.players.is_head_to_head() { &absent[..1] } else { absent };
    let game = |lineup: &Lineup| {
        let record = GameRecord {
            start: opening.start.clone(),
            moves: opening.moves.iter().cloned().map(RecordedMove::bare).collect(),
            opening_length: opening.moves.len(),
            ..GameRecord::default()
        };
        let mut seats = PlayedSeat::of_lineup(&job.matchup, lineup);
        for (seat, &entrant) in seats.iter_mut().zip(lineup) {
            seat.exit = absent.contains(&entrant).then_some(Cause::Walkover);
        }
        // A game without any of them has nothing to be compared with.
        let reason = "not played, as the other entrants were withdrawn".to_owned();
        let tie = Conclusion { payout: Payout::TIE, cause: Cause::Walkover, reason };
        let tie = seats.iter().all(|seat| seat.exit.is_none()).then_some(tie);
        let trace = plan.definition.rules_program.as_ref().map(|_| Trace::default());
        PlayedGame { trace, ..PlayedGame::concluded(plan.definition.players, record, seats, tie) }
    };
    let games = job.matchup.lineups.iter().map(game).collect();
    Ok(PlayedPair { job: job.clone(), games, warnings: Vec::new(), worker: None, scale: None })
}
