//! King and rook against king, after Sadikov, Bratko and Kononenko, "Bias and pathology in
//! minimax search".

mod bots;
mod game;
mod solve;
mod study;
mod table;

use joust_core::Package;

use crate::endgame;

pub use game::{Ending, Krk};

/// The moves within which the laws of chess demand the mate.
const FIFTY: u32 = 50;

/// The moves after which the paper's games are given up.
const MAX_MOVES: i64 = 200;

pub(crate) fn equip(package: Package<Krk>) -> Package<Krk> {
    package
        .bot(bots::optimal())
        .bot(bots::corrupted())
        .tool(solve::tool())
        .tool(study::error::tool())
        .tool(study::play::tool())
        .tool(endgame::probe::tool())
        .tool(endgame::study::tool())
}
