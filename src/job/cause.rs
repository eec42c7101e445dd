//! What ended a game. A record's `reason` says the same in words, which are only for people.

use std::fmt;

use joust_core::Termination;
use serde::{Deserialize, Serialize};

/// What ended a game.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Cause {
    /// The game's own rule with this name, which is its [`joust_core::Outcome::reason`].
    Rule(String),
    /// Every seat gave this answer to the rules' question, such as the list of dead stones.
    Agreement(Vec<String>),
    Resignation,
    /// An entrant had been withdrawn, and so was out from the start.
    Walkover,
    /// The engines' scores met the resign rule or the draw rule.
    Scores,
    Tablebases,
    MoveLimit,
    /// A player failed. It lost, unless it ran out of time and its opponent could not have won.
    Forfeit(Forfeit),
}

impl Cause {
    pub(crate) fn termination(&self) -> Termination {
        match self {
            Self::Rule(_) | Self::Agreement(_) => Termination::Normal,
            Self::Resignation | Self::Walkover => Termination::Resign,
            Self::Scores | Self::Tablebases => Termination::Adjudicated,
            Self::MoveLimit => Termination::MoveLimit,
            Self::Forfeit(forfeit) => forfeit.cause.termination(),
        }
    }

    /// Whether it is a way for a seat to leave a game.
    pub(crate) fn is_exit(&self) -> bool {
        matches!(self, Self::Forfeit(_) | Self::Resignation | Self::Walkover)
    }

    /// Says that the entrant with this name left a game for this cause.
    pub(crate) fn of_exit_by(&self, name: &str) -> String {
        match self {
            Self::Forfeit(forfeit) => {
                format!("{name} {}", forfeit.to_string().replace('\n', " | "))
            }
            Self::Walkover => format!("{name} was withdrawn"),
            _ => format!("{name} resigned"),
        }
    }

    pub(crate) fn forfeit_cause(&self) -> Option<&ForfeitCause> {
        match self {
            Self::Forfeit(forfeit) => Some(&forfeit.cause),
            _ => None,
        }
    }
}

/// A failure of a player's own, which costs it the game.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Forfeit {
    pub(crate) cause: ForfeitCause,
    /// What the player did, in words that follow its name.
    pub(crate) message: String,
    /// The last lines that it wrote to standard error.
    pub(crate) stderr: Vec<String>,
}

impl Forfeit {
    pub(crate) fn new(cause: ForfeitCause, message: impl Into<String>) -> Self {
        Self { cause, message: message.into(), stderr: Vec::new() }
    }
}

impl fmt::Display for Forfeit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.stderr.iter().try_for_each(|line| write!(f, "\nstderr: {line}"))
    }
}

/// The ways in which a player can fail.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ForfeitCause {
    /// It thought for longer than its clock or its `move_timeout` allows.
    Time,
    /// It did not answer a command that needs no thought within its `startup_timeout`.
    Stall,
    /// It played this move, which the rules forbid.
    IllegalMove(String),
    /// It played this text, which is no move.
    GarbledMove(String),
    /// It exited or panicked.
    Crash,
    /// It broke its protocol in another way.
    Protocol,
}

impl ForfeitCause {
    pub(crate) fn termination(&self) -> Termination {
        match self {
            Self::Time | Self::Stall => Termination::Time,
            Self::IllegalMove(_) => Termination::Illegal,
            Self::Crash => Termination::Crash,
            Self::GarbledMove(_) | Self::Protocol => Termination::Protocol,
        }
    }
}
