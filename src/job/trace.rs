//! What is kept of a game that a rules program refereed, beyond its record.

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
    /// in it if chance had a hand in them.
    #[serde(skip)]
    pub(crate) digest: Seed,
}
