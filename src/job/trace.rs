//! What is kept of a game that a rules program or a referee ran, beyond its record.

use joust_core::Seed;
use serde::{Deserialize, Serialize};

/// With it, the game can be shown again without the program.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Trace {
    /// The seat that made each move.
    pub(crate) seats: Vec<usize>,
    /// The picture after so many moves, or `None` where the last one stands.
    pub(crate) pictures: Vec<Option<String>>,
    /// Of every view, every list of moves and the result. So two games with the same moves differ
    /// in it if chance had a hand in them. A referee's game has it of its result.
    #[serde(default)]
    pub(crate) digest: Seed,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) replay: Option<Replay>,
}

/// The file that a referee wrote of a game.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Replay {
    Text(String),
    Bytes(Vec<u8>),
}

impl From<Vec<u8>> for Replay {
    fn from(bytes: Vec<u8>) -> Self {
        String::from_utf8(bytes).map_or_else(|error| Self::Bytes(error.into_bytes()), Self::Text)
    }
}

impl Replay {
    pub(crate) fn into_bytes(self) -> Vec<u8> {
        match self {
            Self::Text(text) => text.into_bytes(),
            Self::Bytes(bytes) => bytes,
        }
    }
}
