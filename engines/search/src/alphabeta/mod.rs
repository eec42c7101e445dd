//! Alpha-beta with Buro's selective cuts: ProbCut, Multi-ProbCut and EndCut.
//!
//! A game of bounded length implements [`Domain`], and one like chess [`OpenEnded`].
//! [`calibrate`] or [`calibrate_open`] measures how well shallow searches predict deep ones,
//! [`Cuts`] turn that [`Calibration`] into tests, and a [`Search`] applies them. With
//! [`Cuts::none`] the same search is full-width. [`players`] makes bots of it.

mod bounded;
mod budget;
mod calibrate;
mod calibration;
mod cuts;
mod domain;
mod endgame;
mod findings;
mod midgame;
mod open;
mod ordering;
pub mod players;
mod root;
mod sigma;
mod table;
mod team;
mod tree;

pub(crate) use budget::allot;
pub use calibrate::{Sampling, Scatter, calibrate, calibrate_open};
pub use calibration::Calibration;
pub use cuts::{CutCounts, Cuts};
pub use domain::{Domain, Scratch};
pub use findings::Units;
pub use open::{Open, OpenEnded};
pub use root::{Finding, Goal, Search};
pub use table::Table;
