//! Othello for joust: rules, record formats, a trained evaluation and selective search.
//!
//! ```
//! use joust_core::erased::GameKind;
//! use joust_core::{Limit, Options};
//!
//! let rules = GameKind::from(joust_othello::package()).configure(&Options::default())?;
//! let board = rules.board(None)?;
//! let mut bot = rules.bot("full-width", &Options::default())?;
//! let decision = board.ask(&mut bot, 0, Limit::depth(4), &false.into());
//! assert!(board.legal_moves().contains(&decision.choice.unwrap()));
//! # Ok::<(), joust_core::Invalid>(())
//! ```

mod board;
mod bots;
mod domain;
mod eval;
mod finish;
mod formats;
mod game;
mod generator;
mod kernel;
mod last_move;
mod position;
mod setup;
mod stability;
mod tools;
mod train;

use joust_core::Package;
use joust_search::uct;

pub use game::Othello;
pub use position::{Move, Position};

impl uct::Domain for Othello {}

/// The game with its bots, formats and tools.
pub fn package() -> Package<Othello> {
    let package = formats::all().fold(Package::new(), Package::archive);
    let package = bots::all().into_iter().fold(package, Package::bot).bot(uct::spec());
    tools::all().into_iter().fold(package, Package::tool)
}
