//! Chess, Chess960 and the ending of king and rook against king (KRK) for joust, with PGN and EPD files.
//!
//! ```
//! use joust_core::erased::GameKind;
//! use joust_core::{Effort, Options, Turn};
//!
//! let rules = GameKind::from(joust_chess::package()).configure(&Options::default())?;
//! let mut board = rules.board(None)?;
//! for text in ["f2f3", "e7e5", "g2g4", "d8h4"] {
//!     board.play(text, Effort::Unknown)?;
//! }
//! assert!(matches!(board.turn(), Turn::Over(outcome) if outcome.reason == "checkmate"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod chess;
mod endgame;
mod engine;
mod epd;
mod fen;
mod generator;
mod krk;
mod moves;
mod pgn;
mod polyglot;
mod position;
mod replay;
mod san;
#[cfg(any(target_arch = "x86_64", target_vendor = "apple"))]
mod syzygy;
mod variant;

use joust_core::Package;
use joust_search::uct;

pub use chess::Chess;
pub use krk::{Ending, Krk};
pub use moves::Move;
pub use position::Position;

impl uct::Domain for Chess {
    const PLAYOUT_CEILING: Option<u64> = Some(1000);
}

impl uct::Domain for Krk {
    const PLAYOUT_CEILING: Option<u64> = Some(1000);
}

/// Chess with its bots, file formats and tools.
pub fn package() -> Package<Chess> {
    let records = Package::new().archive(epd::format()).archive(pgn::format());
    engine::equip(records.archive(epd::table()).archive(polyglot::format())).bot(uct::spec())
}

/// KRK with its bots, file formats, solver and studies.
pub fn krk_package() -> Package<Krk> {
    let records = Package::new().archive(epd::format()).archive(pgn::format());
    krk::equip(records.archive(epd::table())).bot(uct::spec())
}
