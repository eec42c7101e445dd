//! What is known of a game of chess or Go beyond its record.

use joust_core::Score;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct GameDetails {
    /// In seconds since 1970.
    pub(crate) started: u32,
    pub(crate) ended: u32,
    /// For each move, the figures that were asked for, as its comment has them.
    pub(crate) remarks: Vec<String>,
    pub(crate) collapse: Option<Collapse>,
    /// Warnings that nobody asked to be checked for, and that therefore stop no strict run.
    pub(crate) doubts: Vec<String>,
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

/// The value of `name=value` or `name="some words"` in a move's remark.
pub(crate) fn remarked<'a>(remark: &'a str, name: &str) -> Option<&'a str> {
    let value = remark.split(", ").find_map(|figure| figure.strip_prefix(name)?.strip_prefix('='));
    value.map(|value| value.trim_matches('"'))
}
