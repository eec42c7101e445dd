//! Why a player gave no answer.

use std::fmt;

use joust_core::Termination;

#[derive(Debug)]
pub(crate) enum Fault {
    /// The player's own, which costs it the game. The reason reads on from its name.
    Forfeit(Termination, String),
    /// This machine's, such as running out of processes. No player is to blame.
    Machine(String),
    /// A rules program's. The reason reads on from "the rules".
    Rules(String),
    /// The run is being stopped.
    Stopped,
}

impl Fault {
    pub(crate) fn protocol(reason: impl Into<String>) -> Self {
        Self::Forfeit(Termination::Protocol, reason.into())
    }
}

impl std::error::Error for Fault {}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Forfeit(_, reason) | Self::Machine(reason) | Self::Rules(reason) => {
                f.write_str(reason)
            }
            Self::Stopped => f.write_str("was stopped"),
        }
    }
}
