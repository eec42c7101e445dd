//! Elo, ratings and sequential tests, as pure functions.

mod bound;
mod elo;
mod rating;
#[cfg(test)]
pub(crate) mod simulation;
mod sprt;

pub(crate) use elo::{Counts, Estimate, elo_of};
pub(crate) use rating::{Anchor, Encounter, Group, RatingList, rate};
pub use sprt::Verdict;
pub(crate) use sprt::{Model, Sprt};
