//! The one writer of a run's store.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::time::Instant;

use joust_core::Memory;
use rusqlite::{Connection, ErrorCode, OptionalExtension};

use super::connection::{Writer, companion};
use super::lock::{HEARTBEAT, Tenure};
use super::{Damage, FILE_NAME, FolderLock, Store, format_of, json, write};
use crate::error::{Error, Result};
use crate::history::History;
use crate::job::{EngineVersion, PairResult, PlayedPair};
use crate::plan::{Engine, Plan};
use crate::system::files::{Disk, FileId};

pub(crate) struct Recorder {
    pub(crate) store: Store,
    writer: Writer,
    /// The id of each engine's version in this launch.
    versions: HashMap<String, usize>,
    lock: FolderLock,
    /// The files being written, by the names that they must keep.
    files: Vec<(PathBuf, FileId)>,
    next_check: Instant,
    /// The lock's state when the folder was found to be no longer this run's.
    lost: Option<Tenure>,
    keeps_moves: bool,
}

/// The error for a failed write, which is `otherwise` unless the file is damaged.
fn write_error(
    path: PathBuf,
    cause: rusqlite::Error,
    otherwise: impl FnOnce(PathBuf, rusqlite::Error) -> Error,
) -> Error {
    if cause.sqlite_error_code() == Some(ErrorCode::DatabaseCorrupt) {
        return Error::writing(&path, Damage { part: "the file".to_owned(), source: cause.into() });
    }
    otherwise(path, cause)
}

impl Recorder {
    /// Starts a run in the folder, or goes on with the one there, which must have the present
    /// format. The history must be that after the `counted` pairs.
    pub(crate) fn open(
        lock: FolderLock,
        plan: &Plan,
        command: &str,
        counted: u64,
        history: &History,
    ) -> Result<Self> {
        let folder = lock.folder();
        let path = folder.join(FILE_NAME);
        let failed =
            |cause| write_error(path.clone(), cause, |path, cause| Error::writing(&path, cause));
        let writer =
            Writer::open(&path, Disk::of(folder)).map_err(|cause| Error::writing(&path, cause))?;
        let connection = &writer.connection;
        // Whether it is damaged shows best before its format is asked for.
        connection.execute_batch("PRAGMA schema_version").map_err(failed)?;
        let is_new = format_of(connection, &path)? == 0;
        let has_tables = "SELECT EXISTS (SELECT 1 FROM sqlite_schema)";
        if is_new && connection.query_row(has_tables, [], |row| row.get(0)).map_err(failed)? {
            return Err(Error::NotOurs { path });
        }
        // A kill loses nothing that was committed; a power cut may lose the last pairs, never half of one.
        let begin = "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; BEGIN IMMEDIATE";
        connection.execute_batch(begin).map_err(failed)?;
        if is_new {
            write::create(connection, RandomState::new().hash_one(folder)).map_err(failed)?;
        }
        let versions = launch(connection, plan, command).map_err(failed)?;
        write::run(connection, &plan.definition, &plan.text, counted, history).map_err(failed)?;
        connection.execute_batch("COMMIT").map_err(failed)?;
        let files = [path.clone(), companion(&path, "-wal")].into_iter();
        let files =
            files.filter_map(|file| Some((file.clone(), FileId::at(&file).ok()?))).collect();
        let store = Store::load(connection, path.clone()).map_err(failed)?;
        let next_check = Instant::now();
        Ok(Self { store, writer, versions, lock, files, next_check, lost: None, keeps_moves: true })
    }

    /// For a store that is deleted once its figures are read: it gets only the results, and no
    /// write waits for the disk.
    pub(crate) fn keep_only_results(&mut self) -> Result<()> {
        self.keeps_moves = false;
        let set = self.writer.connection.execute_batch("PRAGMA synchronous = OFF");
        set.map_err(|cause| self.failed(cause))
    }

    fn failed(&self, cause: rusqlite::Error) -> Error {
        // Nothing half-written may be committed later.
        let _ = self.writer.connection.execute_batch("ROLLBACK");
        write_error(self.store.path.clone(), cause, |path, cause| Error::Store {
            path,
            source: cause.into(),
        })
    }

    fn begin(&self) -> rusqlite::Result<&Connection> {
        let connection = &self.writer.connection;
        if connection.is_autocommit() {
            connection.execute_batch("BEGIN IMMEDIATE")?;
        }
        Ok(connection)
    }

    /// Adds a pair with its games and memories, all of which last from the next commit on. It takes
    /// the place of any with its number.
    pub(crate) fn add(&self, played: &PlayedPair, result: &PairResult) -> Result<()> {
        let versions: Vec<usize> =
            result.entrants.iter().map(|entrant| self.versions[&entrant.engine]).collect();
        // Only the bots of built-in games learn, so a learner has one opponent.
        let meetings = result.entrants.iter().zip(result.entrants.iter().rev());
        let games = if self.keeps_moves { &played.games[..] } else { &[] };
        let insert = |connection| {
            write::pair(connection, result, &versions, games)?;
            for (memory, (learner, opponent)) in played.job.memories.iter().zip(meetings) {
                if let Some(memory) = memory {
                    write::memory(connection, [&learner.name, &opponent.name], memory)?;
                }
            }
            Ok(())
        };
        self.begin().and_then(insert).map_err(|cause| self.failed(cause))
    }

    /// Makes the pairs below a number the results from the next commit on, with their history.
    pub(crate) fn count(&mut self, counted: u64, history: &History) -> Result<()> {
        let update = |connection: &Connection| {
            let mut update =
                connection.prepare_cached("UPDATE run SET counted = ?, history = ?")?;
            update.execute(rusqlite::params![counted, write::text(history)?])
        };
        self.begin().and_then(update).map_err(|cause| self.failed(cause))?;
        self.store.counted = counted;
        self.store.history.clone_from(history);
        Ok(())
    }

    /// Must be called often, as it also keeps the folder.
    pub(crate) fn commit(&mut self) -> Result<()> {
        if self.lost.is_some() || Instant::now() >= self.next_check {
            self.check_folder()?;
        }
        let connection = &self.writer.connection;
        if connection.is_autocommit() {
            return Ok(());
        }
        connection.execute_batch("COMMIT").map_err(|cause| self.failed(cause))
    }

    /// Fails if the folder is no longer this run's.
    pub(crate) fn check_folder(&mut self) -> Result<()> {
        self.next_check = Instant::now() + HEARTBEAT;
        let tenure = self.lost.unwrap_or_else(|| self.lock.renew());
        let is_in_place = |(path, id): &(PathBuf, FileId)| FileId::at(path).ok() == Some(*id);
        let cause = match tenure {
            Tenure::Held if self.lost.is_none() && self.files.iter().all(is_in_place) => {
                return Ok(());
            }
            Tenure::TakenOver => "another run has taken it over",
            _ => "it, or one of the run's files, was deleted, moved or replaced during the run",
        };
        self.lost = Some(tenure);
        Err(Error::writing(self.lock.folder(), cause))
    }

    pub(crate) fn memory(&self, learner: &str, opponent: &str) -> Result<Option<Memory>> {
        let query = "SELECT memory FROM memories WHERE learner = ?1 AND opponent = ?2";
        let memory =
            self.writer.connection.query_row(query, [learner, opponent], |row| json(row, 0));
        memory.optional().map_err(|cause| self.store.damaged_memory(cause))
    }

    /// Ends the writing, and says whether the one file now holds everything. It may not, on a full
    /// disk or while another program reads it.
    pub(crate) fn finish(&mut self) -> bool {
        let is_in_place = self.check_folder().is_ok();
        let connection = &self.writer.connection;
        let _ = connection.execute_batch("ROLLBACK");
        if self.lost == Some(Tenure::TakenOver) {
            return false;
        }
        // This goes through the open files, and so is right wherever they have been moved.
        let _ = connection.busy_timeout(HEARTBEAT);
        let blocked = connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0));
        if is_in_place {
            // This removes the log by its name. Then any program can read the file on read-only media.
            let _ =
                connection.execute_batch("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE");
            self.files.truncate(1);
        }
        blocked == Ok(false)
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        self.finish();
    }
}

/// Records a launch, and gives the id of each engine's version.
fn launch(
    connection: &Connection,
    plan: &Plan,
    command: &str,
) -> rusqlite::Result<HashMap<String, usize>> {
    let insert = "INSERT INTO launches VALUES (strftime('%Y-%m-%dT%H:%M:%SZ'), ?1, ?2)";
    connection.execute(insert, [crate::VERSION, command])?;
    let version = |engine: &Engine| {
        let version = EngineVersion::of(engine).with_defaults_of(Some(plan.rules.info()));
        Ok((engine.name.clone(), write::version(connection, &version)?))
    };
    plan.definition.engines.iter().map(version).collect()
}
