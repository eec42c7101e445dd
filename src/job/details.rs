//! What is kept of a game beyond its record, where the game asks for that.

use joust_core::Score;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct GameDetails {
    /// In seconds since 1970.
    pub(crate) started: u32,
    pub(crate) ended: u32,
    /// One for each move, though those of the last moves may be missing.
    pub(crate) moves: Vec<MoveInfo>,
    pub(crate) collapse: Option<Collapse>,
    /// Warnings that nobody asked to be checked for, and that therefore stop no strict run.
    pub(crate) doubts: Vec<String>,
}

/// What is known of one move's search beyond its [`joust_core::Thought`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct MoveInfo {
    /// The seconds on the mover's clock after the move.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) time_left: Option<f64>,
    /// The seconds that the move took beyond the time that the engine reported.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) latency: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) nodes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) seldepth: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) nps: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) hashfull: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) tbhits: Option<u64>,
    /// The mover's chance of winning.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) winrate: Option<f64>,
    /// The principal variation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) pv: Option<Vec<String>>,
    /// The lines of the engine's output that `record_lines` matched.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) lines: Vec<String>,
    /// On the last move: each side whose engine counts the game otherwise than the referee, with
    /// the first side's margin by that count.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) own_counts: Vec<(String, f64)>,
}

/// The move after which an engine's own score fell furthest.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Collapse {
    pub(crate) engine: String,
    /// The move's place in the game, from 1.
    pub(crate) ply: u64,
    /// As people write it: `24... Qxb2`.
    #[serde(rename = "move")]
    pub(crate) mv: String,
    /// Its scores at that move and at its next.
    pub(crate) before: Score,
    pub(crate) after: Score,
    /// In pawns.
    pub(crate) fall: f64,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct StoredCollapse {
    pub(crate) pair: u64,
    pub(crate) game: u64,
    #[serde(flatten)]
    pub(crate) collapse: Collapse,
}
