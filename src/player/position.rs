//! A game in progress, whoever knows its rules.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;

use joust_core::erased::{AnyBot, Board};
use joust_core::{Decision, Effort, Limit, MoveError, Outcome, Turn};
use serde_json::value::RawValue;

use super::Fault;
use crate::job::Payout;
use crate::plan::Protocol;

/// What the referee and the players need of a game in progress.
pub(crate) trait Position {
    fn status(&self) -> Status;

    /// Plays a move, and gives it back in its standard form. The inner error refuses the move,
    /// and the outer one is a failure of the rules.
    fn play(&mut self, text: &str, effort: Effort) -> Result<Result<String, MoveError>, Fault>;

    /// All that the seat whose turn it is may be told.
    fn prompt(&self, seat: usize) -> Cow<'_, Prompt>;

    /// Asks a built-in bot for the move of the seat whose turn it is.
    fn ask(
        &self,
        bot: &mut AnyBot,
        seat: usize,
        limit: Limit,
        stop: &AtomicBool,
    ) -> Result<Decision<String>, Fault>;

    /// The whole state as text, if the rules are a program that has drawn it.
    fn text_picture(&self) -> Option<&str> {
        None
    }

    /// The start as engines of a protocol are sent it, if the rules are a program that has said.
    fn start_in(&self, _notation: Protocol) -> Option<&str> {
        None
    }

    /// One of the moves played as engines of a protocol are sent it, unless that is as it was played.
    fn move_in(&self, _notation: Protocol, _index: usize) -> Option<&str> {
        None
    }

    /// The board of a built-in game, which knows more: forced moves, counters, measures and so on.
    fn board(&self) -> Option<&dyn Board> {
        None
    }
}

/// What happens next in a game.
pub(crate) enum Status {
    /// The seat with this index moves.
    ToMove(usize),
    Over(Ending),
}

/// How a game ended by its rules.
#[derive(Clone)]
pub(crate) struct Ending {
    pub(crate) payout: Payout,
    /// The name of the rule that ended the game.
    pub(crate) rule: String,
}

impl From<Outcome> for Ending {
    fn from(Outcome { winner, margin, reason }: Outcome) -> Self {
        Self { payout: Payout::Winner { winner, margin }, rule: reason.to_owned() }
    }
}

/// All that a seat may know when it is asked for a move.
#[derive(Clone)]
pub(crate) struct Prompt {
    pub(crate) seat: usize,
    /// The view as the rules wrote it, since parsing would round its large numbers.
    pub(crate) view: Box<RawValue>,
    pub(crate) legal_moves: Vec<String>,
    /// The legal moves as each protocol has them that writes them otherwise. Where a move has
    /// several spellings, spaces separate them, and the first is the one that is sent.
    pub(crate) spellings: BTreeMap<Protocol, Vec<String>>,
    /// The most moves of the game that it may be told, or `None` in a hidden game.
    pub(crate) history: Option<usize>,
}

/// Why rules that list their moves refuse one.
pub(crate) fn not_among_legal_moves() -> MoveError {
    MoveError::Illegal("it is not among the legal moves".to_owned())
}

impl Position for Box<dyn Board + '_> {
    fn status(&self) -> Status {
        match self.turn() {
            Turn::Seat(seat) => Status::ToMove(seat),
            Turn::Over(outcome) => Status::Over(outcome.into()),
        }
    }

    fn play(&mut self, text: &str, effort: Effort) -> Result<Result<String, MoveError>, Fault> {
        Ok(Board::play(&mut **self, text, effort))
    }

    fn prompt(&self, seat: usize) -> Cow<'_, Prompt> {
        let view = serde_json::value::to_raw_value(&self.view(seat)).expect("a view is JSON");
        let legal_moves = self.legal_moves();
        let spellings = BTreeMap::new();
        Cow::Owned(Prompt { seat, view, legal_moves, spellings, history: Some(usize::MAX) })
    }

    fn ask(
        &self,
        bot: &mut AnyBot,
        seat: usize,
        limit: Limit,
        stop: &AtomicBool,
    ) -> Result<Decision<String>, Fault> {
        Ok(Board::ask(&**self, bot, seat, limit, stop))
    }

    fn board(&self) -> Option<&dyn Board> {
        Some(&**self)
    }
}
