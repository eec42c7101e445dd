//! A checked tournament, as plain data.

mod book;
mod definition;
mod engine;
pub(crate) mod identity;
mod tune;

use std::sync::Arc;

use joust_core::erased::Rules;
use tempfile::TempDir;

pub(crate) use self::book::Book;
pub(crate) use self::definition::{
    Adjudication, Definition, Format, Openings, Refereeing, Schedule, Seats,
};
pub(crate) use self::engine::{Engine, EngineKind, Program, Protocol};
pub(crate) use self::tune::{Dimension, Method, Tune, grid, spelt};

/// A tournament that is ready to be played.
pub(crate) struct Plan {
    pub(crate) definition: Definition,
    pub(crate) rules: Arc<dyn Rules>,
    pub(crate) book: Book,
    pub(crate) conduct: Conduct,
    /// The tournament file's text.
    pub(crate) text: String,
    /// What the user should know, though it is no mistake.
    pub(crate) notes: Vec<String>,
    /// Keeps the files of a bundled tournament on disk.
    pub(crate) _unpacked: Option<TempDir>,
}

/// How a run is carried out. None of it changes a game, so it may change between launches.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Conduct {
    pub(crate) concurrency: usize,
    pub(crate) max_failures: u64,
    pub(crate) strict: bool,
    pub(crate) transcript: bool,
    pub(crate) pin: bool,
}
