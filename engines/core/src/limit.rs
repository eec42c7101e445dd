//! How long a bot may think.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// The limits on one move. A search stops at whichever it reaches first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limit {
    /// The depth to search, in plies.
    pub depth: Option<u32>,
    /// The nodes to visit.
    pub nodes: Option<u64>,
    /// The time for this move.
    pub move_time: Option<Duration>,
    /// The mover's game clock.
    pub clock: Option<Clock>,
}

/// A game clock as it stands before a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Clock {
    /// The time left.
    pub remaining: Duration,
    /// The time added after each move.
    pub increment: Duration,
    /// The moves until the next period, this one included. `None` is the rest of the game.
    pub moves_to_go: Option<u32>,
}

impl Limit {
    /// A limit on depth alone.
    pub fn depth(depth: u32) -> Self {
        Self { depth: Some(depth), ..Self::default() }
    }

    /// A limit on nodes alone.
    pub fn nodes(nodes: u64) -> Self {
        Self { nodes: Some(nodes), ..Self::default() }
    }

    /// A limit on the move's time alone.
    pub fn move_time(time: Duration) -> Self {
        Self { move_time: Some(time), ..Self::default() }
    }

    /// Whether the wall clock takes part, so that a search cannot be reproduced.
    pub fn is_timed(&self) -> bool {
        self.move_time.is_some() || self.clock.is_some()
    }
}
