//! What a run tells while it goes on.

use std::path::Path;

/// Something that a [`Run`](crate::Run) has to tell.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// How far it is. This comes once before the first game, and then many times a second.
    Progress(&'a Progress),
    /// Something to know that is no mistake.
    Note(&'a str),
    /// A forfeit or another fault. It is also in the run's log.
    Warning(&'a str),
    /// The folder's run was already complete.
    NothingToPlay(&'a Path),
}

/// How far a run is.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The games stored.
    pub games: u64,
    /// The most games that it expects in all.
    pub planned_games: u64,
    /// The games that it will probably take in all: for an SPRT, until its verdict.
    pub expected_games: u64,
    /// The first engine's score so far, where the competition stands, and a word on any workers.
    pub status: String,
}

pub(crate) type Observer<'a> = dyn FnMut(Event) + 'a;
