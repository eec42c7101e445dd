//! Why a player gave no answer.

use joust_core::text::{excerpt, quoted};
use joust_core::{MoveError, Termination};

use crate::job::{Forfeit, ForfeitCause};

/// A failure during a game, by whose fault it is. Its text follows the name of whoever failed.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Fault {
    /// The player failed, which costs it the game.
    #[error("{0}")]
    Forfeit(Forfeit),
    /// This machine failed, as when it runs out of processes. No player is to blame.
    #[error("{0}")]
    Machine(String),
    /// The rules failed, which stops the run.
    #[error("{0}")]
    Rules(String),
    /// The run is being stopped.
    #[error("was stopped")]
    Stopped,
}

impl Fault {
    /// The rules' refusal of a move that came from their own book or list of moves.
    pub(crate) fn refused_own_move(text: &str, error: &MoveError) -> Self {
        Self::Rules(format!("gave the move {}, which is {error}", quoted(text)))
    }

    /// The rules' refusal of a player's move.
    pub(crate) fn refused_move(text: &str, error: &MoveError) -> Self {
        let cause = match error {
            MoveError::Garbled => ForfeitCause::GarbledMove(excerpt(text)),
            MoveError::Illegal(_) => ForfeitCause::IllegalMove(excerpt(text)),
        };
        Self::forfeit(cause, format!("played {}, which is {error}", quoted(text)))
    }

    pub(crate) fn forfeit(cause: ForfeitCause, message: impl Into<String>) -> Self {
        Self::Forfeit(Forfeit::new(cause, message))
    }

    pub(crate) fn protocol(message: impl Into<String>) -> Self {
        Self::forfeit(ForfeitCause::Protocol, message)
    }
}

/// A line to follow an error about a forfeit, with its likely causes.
pub(crate) fn advice_on(forfeit: Termination) -> &'static str {
    match forfeit {
        Termination::Time => {
            "\nIf it does not answer at all, it may not flush its output after each line, or it may \
             speak another `protocol`."
        }
        _ => "",
    }
}
