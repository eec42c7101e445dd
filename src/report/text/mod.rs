//! Sentences and tables, which the terminal and the page both show.

mod events;
pub(super) mod notes;
pub(super) mod prose;
mod status;
pub(super) mod tables;
pub(crate) mod terminal;
pub(super) mod verdict;
