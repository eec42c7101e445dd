//! What is checked and kept of a UCI engine's output. None of it changes a game.

use regex::Regex;
use serde::Deserialize;

#[derive(Clone, Debug, Default)]
pub(crate) struct Recording {
    pub(crate) check: VariationCheck,
    /// In the order in which they are written.
    pub(crate) figures: Vec<Figure>,
    /// For each of these, the last line of a search that it matches is kept.
    pub(crate) lines: Vec<Regex>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum VariationCheck {
    None,
    /// That the last variation of a search is legal.
    #[default]
    Last,
    /// That each is legal and stops when the game does, and that the move follows the last.
    All,
    /// Also that a mate score's variation is that mate.
    Mates,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Figure {
    Timeleft,
    Latency,
    Nodes,
    Seldepth,
    Nps,
    Hashfull,
    Tbhits,
    Pv,
}
