//! Elo, ratings and sequential tests, as pure functions.

mod bound;
mod elo;
mod rating;
mod response;
#[cfg(test)]
pub(crate) mod simulation;
mod solve;
mod sprt;
mod tilt;

pub(crate) use elo::{Counts, Estimate, elo_of};
pub(crate) use rating::{Anchor, Design, Encounter, Fit, Group, RatingList, rate, rate_in_groups};
pub(crate) use response::{
    Axis, Criterion, Observation, Opponent, Purpose, Response, Space, Trial,
};
pub(crate) use solve::{Solved, Unsolved};
pub use sprt::Verdict;
pub(crate) use sprt::{Model, Sprt};

/// The largest rating that may be given.
pub(crate) const MOST_ELO: f64 = 1e4;
