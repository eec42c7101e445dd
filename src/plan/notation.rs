//! How a game whose rules are a program is put to the engines of one protocol.

use serde::{Deserialize, Serialize};

use super::Protocol;

/// One entry of the `protocols` with which a rules program answers `hello`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Notation {
    /// The protocol under which the rules give the start and the spellings of the moves.
    pub(crate) name: Protocol,
    /// The game's name among those of an engine that plays several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) variant: Option<String>,
    /// The argument of GTP's `boardsize`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) board_size: Option<u32>,
}

impl Notation {
    /// That of rules which say nothing of protocols.
    pub(crate) fn plain(name: Protocol) -> Self {
        Self { name, variant: None, board_size: None }
    }
}
