//! Tic-tac-toe on small boards, with bots that make the most of an opponent's mistakes.
//!
//! ```
//! use joust_core::Options;
//! use joust_core::erased::GameKind;
//!
//! let rules = GameKind::from(joust_tictactoe::package()).configure(&Options::default())?;
//! assert_eq!(rules.board(None)?.perft(3), 16 * 15 * 14);
//! # Ok::<(), joust_core::Invalid>(())
//! ```

mod board;
mod bots;
mod features;
mod game;
mod model;
mod network;
mod notation;
mod response;
mod solution;
mod solve;
mod symmetry;

pub use board::{Cell, Position};
pub use game::TicTacToe;
use joust_core::Package;
use joust_search::uct;

impl uct::Domain for TicTacToe {}

/// The game with its bots and its solver.
pub fn package() -> Package<TicTacToe> {
    Package::new()
        .bot(bots::minimax::spec())
        .bot(bots::patient::spec())
        .bot(bots::bayes::spec())
        .bot(bots::fallible::spec())
        .bot(uct::spec())
        .tool(solve::tool())
}
