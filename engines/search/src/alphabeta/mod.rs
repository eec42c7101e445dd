//! Alpha-beta with Buro's selective cuts: ProbCut, Multi-ProbCut and EndCut.
//!
//! A game implements [`Domain`]. [`calibrate`] measures how well shallow searches predict deep
//! ones, [`Cuts`] turn that [`Calibration`] into tests, and a [`Search`] applies them. With
//! [`Cuts::none`] the same search is full-width.

mod budget;
mod calibrate;
mod calibration;
mod cuts;
mod domain;
mod endgame;
mod midgame;
mod ordering;
mod root;
mod table;

pub(crate) use budget::allot;
pub use calibrate::{Sampling, Scatter, calibrate};
pub use calibration::{Calibration, Fit};
pub use cuts::Cuts;
pub use domain::Domain;
pub use root::{Finding, Goal, Search};
pub use table::Table;
