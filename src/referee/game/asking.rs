//! Asking a seat for one move, and asking again after an illegal one.

use std::time::{Duration, Instant};

use joust_core::erased::Board;
use joust_core::text::quoted;
use joust_core::{Clock, Effort, Limit, RecordedMove, Score, Thought};

use super::RefereedGame;
use crate::job::{Cause, Forfeit, ForfeitCause};
use crate::player::{Fault, MoveRequest, Mover, Player};
use crate::referee::adjudicator::Ruling;
use crate::referee::details::Search;

/// What has come of asking for a move so far.
#[derive(Default)]
struct Attempts {
    /// The last answer, which the rules refused.
    rejected: Option<String>,
    /// The time of all answers, which is that of one move.
    taken: Duration,
}

impl RefereedGame<'_> {
    /// Has a seat move, and gives the adjudication that follows, if any.
    pub(super) fn ask(
        &mut self,
        seat: usize,
        player: &mut dyn Player,
    ) -> Result<Option<Ruling>, Fault> {
        let index = self.side_of[seat];
        let mut attempts = Attempts::default();
        let retries = if player.takes_rejections() { self.refereeing.illegal_retries } else { 0 };
        for _ in 0..retries {
            let timer = self.timers[index].clone();
            match self.ask_once(seat, player, &mut attempts) {
                Err(Fault::Forfeit(Forfeit {
                    cause: ForfeitCause::IllegalMove(text) | ForfeitCause::GarbledMove(text),
                    ..
                })) => attempts.rejected = Some(text),
                outcome => return outcome,
            }
            // An answer that was refused earns no increment.
            self.timers[index] = timer;
            self.sides[index].usage.illegal_retries += 1;
        }
        self.ask_once(seat, player, &mut attempts)
    }

    fn ask_once(
        &mut self,
        seat: usize,
        player: &mut dyn Player,
        attempts: &mut Attempts,
    ) -> Result<Option<Ruling>, Fault> {
        let (index, side) = (self.side_of[seat], self.colour(seat));
        let timer = &self.timers[index];
        let opponent = match &self.timers[..] {
            both @ [_, _] => Some(&both[side.opponent().index()]),
            _ => None,
        };
        let available = timer.available();
        let allowed = available.map(|time| time + self.refereeing.time_margin);
        let request = MoveRequest {
            situation: self.situation(),
            seat,
            side,
            limit: after(timer.limit(), attempts.taken),
            opponent_clock: opponent.and_then(|timer| timer.limit().clock),
            opponent_overtime: opponent.and_then(|timer| timer.overtime),
            period: timer.period(),
            allowed: allowed.map(|time| time.saturating_sub(attempts.taken)),
            overtime: timer.overtime,
            rejected: attempts.rejected.as_deref(),
            retry_timeout: self.plan.retry_timeout(),
        };
        player.catch_up(&request)?;
        let held_up_before = player.time_held_up();
        let asked = Instant::now();
        let decision = player.choose(&request);
        attempts.taken += asked.elapsed().saturating_sub(player.time_held_up() - held_up_before);
        let taken = attempts.taken;
        let retries = &mut self.sides[index].usage.retries;
        *retries = retries.saturating_add(player.take_retries());
        let decision = decision?;
        if let Some(allowed) = allowed.filter(|&allowed| taken > allowed) {
            let message = format!("took {taken:.1?} for a move, with {allowed:.1?} allowed");
            return Err(Fault::forfeit(ForfeitCause::Time, message));
        }
        self.timers[index].charge(taken);
        let Some(text) = decision.choice else {
            self.leave(seat, &Cause::Resignation);
            return Ok(None);
        };

        let thought = finite(decision.thought);
        if let Some((details, board)) = self.details.as_mut().zip(self.position.board()) {
            let search = Search {
                side,
                chosen: &text,
                thought,
                info: player.take_move_info(),
                output: player.uci_output(),
                has_own_scores: player.has_own_scores(side),
                taken,
                time_left: self.timers[index].limit().clock.map(|clock| clock.remaining),
            };
            details.see(board, &self.record, search);
        }
        self.play_chosen(seat, &text, thought, taken)?;
        let has_overrun = available.is_some_and(|time| taken > time);
        self.sides[index].usage.overruns += u32::from(has_overrun);

        let score = if player.has_known_unit() { thought.score } else { None };
        let plies = self.movers.len() as u64;
        let counters = self.position.board().and_then(Board::counters);
        Ok(self.adjudicator.see(self.refereeing, side, score, plies, counters))
    }

    /// Plays and records a player's move, unless the rules refuse it.
    fn play_chosen(
        &mut self,
        seat: usize,
        text: &str,
        thought: Thought,
        taken: Duration,
    ) -> Result<(), Fault> {
        // They were spent, even if the move is refused.
        if let Some(nodes) = thought.nodes {
            *self.sides[self.side_of[seat]].usage.nodes.get_or_insert(0.0) += nodes as f64;
        }
        let effort = thought.nodes.map_or(Effort::Unknown, Effort::Nodes);
        let played = self.position.play(text, effort)?;
        let standard = played.map_err(|error| Fault::refused_move(text, &error))?;
        if !standard.eq_ignore_ascii_case(text) {
            self.warn(seat, &format!("wrote {} for `{standard}`", quoted(text)));
        }
        let usage = &mut self.sides[self.side_of[seat]].usage;
        usage.moves += 1;
        usage.seconds += taken.as_secs_f64();
        self.movers.push(Mover { side: self.colour(seat), forced: false });
        self.record.moves.push(RecordedMove { text: standard, time: Some(taken), thought });
        Ok(())
    }
}

/// What is left of a limit after some of the move's time has gone.
fn after(limit: Limit, gone: Duration) -> Limit {
    let clock = |clock: Clock| Clock { remaining: clock.remaining.saturating_sub(gone), ..clock };
    let move_time = limit.move_time.map(|time| time.saturating_sub(gone));
    Limit { move_time, clock: limit.clock.map(clock), ..limit }
}

/// Leaves out the numbers that JSON cannot hold.
fn finite(thought: Thought) -> Thought {
    let is_finite = |score: &Score| !matches!(score, Score::Value(value) if !value.is_finite());
    Thought {
        score: thought.score.filter(is_finite),
        confidence: thought.confidence.filter(|confidence| confidence.is_finite()),
        ..thought
    }
}
