//! The card play of duplicate bridge: rules and scoring, PBN, a double-dummy solver, and players
//! that sample the unseen cards.
//!
//! ```
//! use joust_bridge::{Deal, Seat, Solver};
//!
//! // South takes both tricks by leading towards the ace and queen, whichever spade it leads.
//! let deal: Deal = "N:AQ... 54... 32... K6...".parse()?;
//! let leads = Solver::new().leads(&deal, None, Seat::South);
//! assert!(leads.iter().all(|&(_, tricks)| tricks == 2));
//! # Ok::<(), joust_core::Invalid>(())
//! ```

mod auction;
mod bidding;
mod bots;
mod cards;
mod contract;
mod deal;
mod dealer;
mod game;
mod lin;
pub mod pbn;
mod play;
mod records;
mod solver;
mod state;
mod tools;
mod view;

// For the benchmark that hands the same deals to DDS.
#[doc(hidden)]
pub use bots::Samples;
pub use cards::{Card, STRAINS, Seat, Strain, Suit};
pub use contract::{Contract, Vulnerability, imps};
pub use deal::Deal;
pub use game::Bridge;
use joust_core::Package;
pub use solver::Solver;
pub use state::State;
pub use view::View;

/// The game with its bots, PBN, LIN and tools.
pub fn package() -> Package<Bridge> {
    let package = records::formats().into_iter().fold(Package::new(), Package::archive);
    let package = bots::all().into_iter().fold(package, Package::bot);
    tools::all().into_iter().fold(package, Package::tool)
}
