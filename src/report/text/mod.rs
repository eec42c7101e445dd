//! Sentences and tables, which the terminal and the page both show.

pub(super) mod brief;
pub(super) mod columns;
pub(super) mod comparison;
mod events;
pub(crate) mod narrow;
pub(super) mod notes;
pub(crate) mod prose;
mod status;
pub(super) mod tables;
pub(crate) mod terminal;
pub(super) mod verdict;
