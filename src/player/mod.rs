//! A player as the referee sees it, whether it is built in or an outside program.

mod builtin;
mod fault;
mod position;
pub(crate) mod watch;

use std::time::Duration;

use joust_core::erased::Board;
use joust_core::{Briefing, Clock, Decision, GameRecord, Limit, Memory, Options, Question, Side};

pub(crate) use self::builtin::{Builtin, Caller, build_bot};
pub(crate) use self::fault::{Fault, advice_on};
pub(crate) use self::position::{Ending, Position, Prompt, Status, not_among_legal_moves};
use crate::job::{MoveInfo, PlayedSeat};
use crate::plan::Overtime;

/// Who made a move, and whether anyone was asked.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mover {
    pub(crate) side: Side,
    pub(crate) forced: bool,
}

/// A game as it stands.
#[derive(Clone, Copy)]
pub(crate) struct Situation<'a> {
    pub(crate) position: &'a dyn Position,
    pub(crate) record: &'a GameRecord,
    /// One for each move of the record.
    pub(crate) movers: &'a [Mover],
}

impl Situation<'_> {
    /// The board, for a player that can play only built-in games.
    pub(crate) fn board(&self) -> Result<&dyn Board, Fault> {
        self.position
            .board()
            .ok_or_else(|| Fault::Machine("cannot play without a board".to_owned()))
    }
}

/// A game in which a move is due, and the terms of that move.
pub(crate) struct MoveRequest<'a> {
    pub(crate) situation: Situation<'a>,
    pub(crate) seat: usize,
    /// In a game of more than two sides, each but the first counts as the second.
    pub(crate) side: Side,
    pub(crate) limit: Limit,
    pub(crate) opponent_clock: Option<Clock>,
    /// Under a clock of several periods, how many have ended. A protocol that announces the clock
    /// must do so again whenever this changes.
    pub(crate) period: usize,
    /// How long until the move is forfeited, under a time limit.
    pub(crate) allowed: Option<Duration>,
    /// Where the clock has overtime, which `limit` can only imitate.
    pub(crate) overtime: Option<OvertimeClock>,
    pub(crate) opponent_overtime: Option<OvertimeClock>,
    /// Its last answer, if it is asked again because the rules refused that.
    pub(crate) rejected: Option<&'a str>,
    /// How long it may put off the move, if it may at all.
    pub(crate) retry_timeout: Option<Duration>,
}

/// A clock with overtime, as it stands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OvertimeClock {
    /// What is left of the main time.
    pub(crate) main: Duration,
    pub(crate) rule: Overtime,
    /// The periods or stones that are left, and the time that is left of this period.
    pub(crate) left: Overtime,
}

pub(crate) trait Player {
    fn new_game(&mut self, briefing: &Briefing, limit: &Limit) -> Result<(), Fault>;

    /// Tells it of the moves since its last, off the clock.
    fn catch_up(&mut self, _request: &MoveRequest) -> Result<(), Fault> {
        Ok(())
    }

    fn choose(&mut self, request: &MoveRequest) -> Result<Decision<String>, Fault>;

    /// Whether it can be told that its move was refused, and be asked for another.
    fn takes_rejections(&self) -> bool {
        false
    }

    /// How often it has put off a move since it was last asked this.
    fn take_retries(&mut self) -> u32 {
        0
    }

    /// How long it has been kept waiting, by joust's checks or by a service, in all. That is not on
    /// its clock.
    fn time_held_up(&mut self) -> Duration {
        Duration::ZERO
    }

    /// Its answer to the rules' question, if it has one. It is asked off the clock.
    fn answer(
        &mut self,
        _situation: &Situation,
        _seat: usize,
        _question: &Question,
    ) -> Result<Option<Vec<String>>, Fault> {
        Ok(None)
    }

    /// What it knows of its opponent after the finished game, if it learns.
    fn learn(&mut self, _situation: &Situation) -> Result<Option<Memory>, Fault> {
        Ok(None)
    }

    /// The first side's margin in the finished game, if it has a count of its own.
    fn own_margin(&mut self, _situation: &Situation) -> Result<Option<f64>, Fault> {
        Ok(None)
    }

    /// Tells it of the result.
    fn game_over(&mut self, _situation: &Situation, _seat: &PlayedSeat) -> Result<(), Fault> {
        Ok(())
    }

    /// What it has done wrong short of a forfeit since it was last asked. Each reads on from its name.
    fn take_warnings(&mut self) -> Vec<String> {
        Vec::new()
    }

    /// Whether it still answers, after it has overstepped its time.
    fn is_responsive(&mut self) -> bool {
        true
    }

    /// Whether the scores in its [`Self::uci_output`] are those of the side to move.
    fn has_own_scores(&self, _side: Side) -> bool {
        true
    }

    /// What it has counted during the game, by name.
    fn counts(&self) -> Vec<(&'static str, u64)> {
        Vec::new()
    }

    /// Takes other option values between games, if it can.
    fn retune(&mut self, _options: &Options) -> bool {
        false
    }

    /// What it printed during its last search, if it speaks UCI.
    fn uci_output(&self) -> Option<&str> {
        None
    }

    /// Takes what it reported of its last search beyond a [`joust_core::Thought`].
    fn take_move_info(&mut self) -> Option<MoveInfo> {
        None
    }

    /// Whether its scores are known to be in the game's unit, so that games can be ended on them.
    fn has_known_unit(&self) -> bool {
        true
    }
}
