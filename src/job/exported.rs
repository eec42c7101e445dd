//! A game as JSON lines hold it.

use joust_core::{Options, Termination};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// One game of `--format jsonl`. Without `figures`, it is the same wherever it was played.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ExportedGame {
    pub(crate) pair: Option<u64>,
    pub(crate) game: u64,
    pub(crate) players: [String; 2],
    pub(crate) start: Option<String>,
    pub(crate) opening: Vec<String>,
    pub(crate) moves: Vec<String>,
    pub(crate) score: Option<f64>,
    pub(crate) margin: Option<f64>,
    pub(crate) termination: Termination,
    pub(crate) reason: String,
    pub(crate) kind: Option<String>,
    pub(crate) seed: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) oracles: Option<[bool; 2]>,
    /// Each side's options, in a tuning run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) options: Option<[Options; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) figures: Option<Vec<Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) worker: Option<String>,
}
