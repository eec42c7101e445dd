//! Elo, ratings and sequential tests, as pure functions.

mod betting;
mod bound;
mod clusters;
mod elo;
mod rating;
mod response;
mod samples;
#[cfg(test)]
pub(crate) mod simulation;
mod solve;
mod sprt;
mod tilt;

pub(crate) use clusters::Clusters;
pub(crate) use elo::{Counts, Estimate, elo_of, score_of};
pub(crate) use rating::{
    Anchor, Design, Encounter, Field, FirstMove, Fit, Group, Misfit, RatingList, Shared,
    StartResult,
};
pub(crate) use response::{
    Axis, Criterion, Observation, Opponent, Purpose, Response, Space, Trial,
};
pub use samples::VerdictRule;
pub(crate) use samples::{FEWEST_UNBOUNDED, Samples, Scale};
pub(crate) use solve::{Solved, Unsolved};
pub use sprt::Verdict;
pub(crate) use sprt::{Model, Sprt};

/// The largest rating that may be given.
pub(crate) const MOST_ELO: f64 = 1e4;
