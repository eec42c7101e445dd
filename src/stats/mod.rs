//! Elo, ratings and sequential tests, as pure functions.

mod elo;
mod rating;
#[cfg(test)]
pub(crate) mod simulation;
mod sprt;

pub(crate) use elo::{Counts, Estimate, Z95};
pub(crate) use rating::{Encounter, Group, RatingList, rate};
pub use sprt::Verdict;
pub(crate) use sprt::{Model, Sprt};
