//! What a run tells while it goes on. `report/` puts notes and warnings into words.

use std::path::Path;
use std::time::Duration;

use joust_core::{GameRecord, Termination};

use crate::competition::{Phase, Score};
use crate::error::Result;
use crate::job::{PairResult, PlayedSeat};
use crate::store::{Store, StoredGame};

/// Something that a [`Run`](crate::Run) has to tell.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// How far the run is. This comes once before the first game, and then many times a second.
    Progress(&'a Progress),
    /// Something to know that is no mistake.
    Note(&'a Note),
    /// A forfeit or another fault. It is also in the run's log.
    Warning(&'a Warning),
    /// A pair is safely stored, and counts. Pairs come in order, and only to a run that asks for
    /// them with [`Run::telling_pairs`](crate::Run::telling_pairs).
    Counted(&'a CountedPair),
    /// A pair was counted by an earlier launch. These come before any new pair, without their games.
    CountedEarlier(&'a CountedPair),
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
    /// Where the competition stands.
    pub status: Status,
}

/// The first engine's score so far, where the competition stands, and a word on any workers. It
/// displays as a few words.
#[derive(Clone, Debug)]
pub struct Status {
    pub(crate) score: Option<Score>,
    pub(crate) phase: Option<Phase>,
    pub(crate) executor: Option<String>,
}

/// Something to know that is no mistake. It displays as a sentence.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant says what its fields are")]
pub enum Note {
    /// A remark on a setting of the tournament.
    Setting { remark: String },
    /// Times are to be scaled to each worker's speed, but the run has no workers.
    NoWorkersToScale,
    /// An engine enters a run that has games already.
    Enters { engine: String },
    /// An engine leaves a run, which keeps its games.
    Retires { engine: String },
    /// An option keeps the value that the run began with, though its default has changed.
    KeptOption { engine: String, option: String, value: String },
    /// These files and folders are taken for a program's output, and so are no part of it.
    LeftOut { owner: String, paths: Vec<String> },
    /// A program is given these folders, which are too large to compare or cannot be read.
    Unread { owner: String, paths: Vec<String> },
    /// The run has no hash of these files, as an earlier joust stored it.
    NotCompared { owner: String, paths: Vec<String> },
    /// Nothing is played, as these files of each program are the same as in the finished run.
    Unchanged { files: Vec<(String, Vec<String>)> },
    /// A repair found no damage.
    Undamaged,
    /// The store is repaired, and these pairs will be played again. The `lost` ones cannot be, as an
    /// engine of theirs has retired or it is no longer known who played.
    Repaired { pairs: Vec<u64>, lost: Vec<u64> },
    /// A pair is played again, for a cause that is no engine's fault.
    Replayed { pair: u64, cause: Disturbance },
    /// The cluster's server does not answer yet.
    WaitingForServer { url: String, cause: String },
    /// So many servers of the cluster hold the queues.
    QueuesReplicated { servers: usize },
    /// The server's list of runs could not be given more replicas.
    RunListNotReplicated { cause: String },
    /// A worker has not found its run yet.
    WaitingForRun { run: String },
    /// A worker begins to play for a run.
    WorkerJoins { worker: String, run: String, concurrency: usize },
    /// A worker multiplies all times by a factor, for the speed of its machine.
    TimesScaled { factor: f64 },
    /// A standing worker has started, and listens for tests.
    WaitingForTests,
    /// A standing worker's test is over or its coordinator is gone, and it has played so many pairs.
    TestLeft { run: String, pairs: u64 },
    /// A standing worker tells the coordinator why it does not play the run.
    WorkerRefuses { worker: String, cause: String },
    /// A worker's run is over, and it has played so many pairs.
    WorkerLeaves { is_complete: bool, pairs: u64 },
}

/// Why a pair is played again.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant says what its fields are")]
pub enum Disturbance {
    /// A bot off the clock outlasted the default timeout, which is then raised.
    SlowMove { engine: String, allowed: Duration },
    /// An engine's file or the book was written, though with the same contents.
    FileWritten,
    /// The whole process was paused for so long.
    Pause(Duration),
}

/// A forfeit or another fault. It displays as a sentence.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant says what its fields are")]
pub enum Warning {
    /// A setting will not do what it seems to.
    Setting { remark: String },
    /// An engine forfeited a game of a pair.
    Forfeit { pair: u64, termination: Termination, reason: String },
    /// An engine did something wrong short of a forfeit.
    Misconduct { remark: String },
    /// Two engines have played the same game twice in each of their first so many pairs.
    SameMoves { engines: [String; 2], pairs: u64 },
    /// A contest's entrant is withdrawn, because it could not be started.
    NotStarted { engine: String, cause: String },
    /// A contest's entrant is withdrawn after a pair, for its forfeits in a row.
    Withdrawn { engine: String, pair: u64 },
    /// A stored pair of a Swiss or a knockout is replaced, as a repaired one has changed the pairings.
    Replaced { pair: u64 },
    /// A worker could not play a pair, and leaves it to the others.
    PairFailed { pair: u64, cause: String },
    /// A standing worker must refuse a test or cannot build it, and goes on with the others.
    TestRefused { run: String, cause: String },
    /// The last games are in SQLite's write-ahead log, and not yet in the store's main file.
    GamesInLog,
}

/// A pair that counts towards a run's result.
#[derive(Debug)]
pub struct CountedPair {
    pub(crate) result: PairResult,
    pub(crate) games: Vec<StoredGame>,
}

impl CountedPair {
    /// The pair's number in the run, from 0.
    pub fn number(&self) -> u64 {
        self.result.number
    }

    /// The seats of each of the pair's games, in the order of play.
    pub fn seats(&self) -> impl Iterator<Item = &[PlayedSeat]> {
        self.games.iter().map(|game| &game.seats[..])
    }

    /// The pair's games, in the order of play. A record has players and a score only in a game of
    /// two seats, and [`Self::seats`] has them for any.
    pub fn games(&self) -> impl Iterator<Item = &GameRecord> {
        self.games.iter().map(|game| &game.record)
    }
}

/// Hands events to whoever watches a run, and copies notes and warnings to the run's log.
pub(crate) struct Observer<'a> {
    pub(crate) watcher: Box<dyn FnMut(Event) + 'a>,
    /// Pairs are read back from the store, which takes time, and so are told only on request.
    pub(crate) wants_pairs: bool,
}

impl<'a> Observer<'a> {
    pub(crate) fn new(watcher: impl FnMut(Event) + 'a) -> Self {
        Self { watcher: Box::new(watcher), wants_pairs: false }
    }

    pub(crate) fn tell(&mut self, event: Event) {
        (self.watcher)(event);
    }

    pub(crate) fn note(&mut self, note: Note) {
        tracing::warn!("{note}");
        self.tell(Event::Note(&note));
    }

    pub(crate) fn warn(&mut self, warning: Warning) {
        tracing::warn!("{warning}");
        self.tell(Event::Warning(&warning));
    }

    /// Tells the pairs that a store has counted before this launch.
    pub(crate) fn tell_earlier_pairs(&mut self, store: &Store) -> Result<()> {
        if !self.wants_pairs {
            return Ok(());
        }
        store.each_result(0..store.counted, |result| {
            self.tell(Event::CountedEarlier(&CountedPair { result, games: Vec::new() }));
            Ok(())
        })
    }

    /// Tells the pairs that a store has counted and committed, from the number `first` on.
    pub(crate) fn tell_new_pairs(&mut self, store: &Store, first: u64) -> Result<()> {
        if !self.wants_pairs {
            return Ok(());
        }
        store.each_result(first..store.counted, |result| {
            let games = store.games_of(result.number)?;
            self.tell(Event::Counted(&CountedPair { result, games }));
            Ok(())
        })
    }
}
