//! The time that follows a clock's main time, as in Go.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Overtime {
    pub(crate) kind: OvertimeKind,
    pub(crate) count: u32,
    pub(crate) time: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum OvertimeKind {
    /// Japanese: so many periods, of which a move uses up only those that it outlasts.
    Periods,
    /// Canadian: so many moves in each period.
    Stones,
}

/// As Go servers write it.
impl fmt::Display for Overtime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (count, seconds) = (self.count, self.time.as_micros() as f64 / 1e6);
        match self.kind {
            OvertimeKind::Periods => write!(f, "{count}x{seconds} byo-yomi"),
            OvertimeKind::Stones => write!(f, "{count}/{seconds} Canadian"),
        }
    }
}
