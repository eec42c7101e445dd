//! Go for joust: the rules, SGF, and the players `gogol` and `gogol-search`.
//!
//! ```
//! use joust_core::erased::GameKind;
//! use joust_core::{Effort, Options};
//!
//! let rules = GameKind::from(joust_go::package()).configure(&Options::default())?;
//! let mut board = rules.board(None)?;
//! assert_eq!(board.play("e5", Effort::Unknown).as_deref(), Ok("E5"));
//! assert!(board.play("E5", Effort::Unknown).is_err());
//! # Ok::<(), joust_core::Invalid>(())
//! ```

mod bits;
mod board;
mod gogol;
mod gtp;
mod playout;
mod rollout;
mod rule_sets;
mod rules;
mod scoring;
mod sgf;
mod state;
mod tactics;
mod vertex;

use joust_core::Package;

pub use rules::Go;
pub use state::State;
pub use vertex::{Move, Vertex};

/// Go with its bots, SGF and tools.
pub fn package() -> Package<Go> {
    Package::new()
        .bot(joust_search::uct::spec())
        .bot(gogol::spec())
        .bot(gogol::search::spec())
        .archive(sgf::format())
        .conditions(&["komi", "handicap", "compensation", "random_moves"])
        .tool(gogol::explain::tool())
        .tool(gogol::openings::tool())
        .tool(gogol::train::tool())
}
