//! The one writer of a run's store.

use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::time::Instant;

use joust_core::Memory;
use rusqlite::{Connection, ErrorCode, OptionalExtension, params};
use serde::Serialize;

use super::connection::{Writer, companion};
use super::lock::{HEARTBEAT, Tenure};
use super::{
    Damage, FILE_NAME, FORMAT, FolderLock, Store, details, figures, is_set_up, json, traces,
};
use crate::error::{Error, Result};
use crate::job::{Entrant, Job, PairResult, PlayedPair};
use crate::plan::{Definition, Plan};
use crate::system::files::{Disk, FileId};

pub(crate) struct Recorder {
    pub(crate) store: Store,
    writer: Writer,
    lock: FolderLock,
    /// The files being written, by the names that they must keep.
    files: Vec<(PathBuf, FileId)>,
    next_check: Instant,
    /// The lock's state when the folder was found to be no longer this run's.
    lost: Option<Tenure>,
}

fn text(value: &impl Serialize) -> String {
    serde_json::json!(value).to_string()
}

/// The entrants as they are stored, which they are only if a tuner made one up.
fn tuned_entrants(job: &Job) -> Option<String> {
    let entrants = &job.matchup.entrants;
    entrants.iter().any(|entrant: &Entrant| entrant.name != entrant.engine).then(|| text(entrants))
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
    /// Starts a run in the folder, or goes on with the one there under this plan.
    pub(crate) fn open(lock: FolderLock, plan: &Plan, command: &str) -> Result<Self> {
        let folder = lock.folder();
        let path = folder.join(FILE_NAME);
        let failed =
            |cause| write_error(path.clone(), cause, |path, cause| Error::writing(&path, cause));
        let writer =
            Writer::open(&path, Disk::of(folder)).map_err(|cause| Error::writing(&path, cause))?;
        let connection = &writer.connection;
        // Whether it is damaged shows best before its format is asked for.
        connection.execute_batch("PRAGMA schema_version").map_err(failed)?;
        let is_new = !is_set_up(connection, &path)?;
        // A kill loses nothing that was committed; a power cut may lose the last pairs, never half of one.
        let begin = "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; BEGIN IMMEDIATE";
        connection.execute_batch(begin).map_err(failed)?;
        if is_new {
            let id = RandomState::new().hash_one(folder) as i64;
            let schema = include_str!("schema.sql");
            let create = format!(
                "{schema} INSERT INTO run VALUES ({id}, '', '', 0); PRAGMA user_version = {FORMAT};"
            );
            connection.execute_batch(&create).map_err(failed)?;
        }
        launch(connection, plan, command).map_err(failed)?;
        let files = [path.clone(), companion(&path, "-wal")].into_iter();
        let files =
            files.filter_map(|file| Some((file.clone(), FileId::at(&file).ok()?))).collect();
        let store = Store::load(connection, path)?;
        Ok(Self { store, writer, lock, files, next_check: Instant::now(), lost: None })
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
        self.begin()
            .and_then(|connection| insert(connection, &self.store.definition, played, result))
            .map_err(|cause| self.failed(cause))
    }

    /// Whether the stored pair with a job's number was played for that very job.
    pub(crate) fn holds(&self, job: &Job) -> Result<bool> {
        let query = "SELECT 1 FROM pairs
            WHERE pair = ? AND first = ? AND second = ? AND seed = ? AND entrants IS ?";
        let [first, second] = &job.matchup.entrants;
        let values =
            params![job.number, first.name, second.name, job.seed.0 as i64, tuned_entrants(job)];
        let found =
            self.writer.connection.prepare_cached(query).and_then(|mut rows| rows.exists(values));
        found.map_err(|cause| self.store.damaged_pair(job.number, cause))
    }

    /// Must be called often, as it also keeps the folder.
    pub(crate) fn commit(&mut self, counted: u64) -> Result<()> {
        if self.lost.is_some() || Instant::now() >= self.next_check {
            self.check_folder()?;
        }
        if !self.writer.connection.is_autocommit() || counted != self.store.counted {
            let commit = format!("UPDATE run SET counted = {counted}; COMMIT");
            self.begin()
                .and_then(|connection| connection.execute_batch(&commit))
                .map_err(|cause| self.failed(cause))?;
            self.store.counted = counted;
        }
        Ok(())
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

fn launch(connection: &Connection, plan: &Plan, command: &str) -> rusqlite::Result<()> {
    connection.execute(
        "UPDATE run SET definition = ?1, file = ?2",
        [&text(&plan.definition), &plan.text],
    )?;
    if plan.definition.rules_program.is_some() {
        connection.execute_batch(traces::CREATE)?;
    }
    if plan.rules.capabilities().annotated.is_some() {
        connection.execute_batch(details::CREATE)?;
    }
    if plan.definition.scale {
        connection.execute_batch(
            "CREATE TABLE IF NOT EXISTS scales (pair INTEGER PRIMARY KEY, factor REAL NOT NULL)",
        )?;
    }
    if plan.definition.inherited_pairs > 0 {
        super::growth::inherit(connection, plan.definition.inherited_pairs)?;
    }
    let insert = "INSERT INTO launches VALUES (strftime('%Y-%m-%dT%H:%M:%SZ'), ?1, ?2)";
    connection.execute(insert, [crate::VERSION, command])?;
    connection.execute_batch("COMMIT")
}

fn insert(
    connection: &Connection,
    definition: &Definition,
    played: &PlayedPair,
    pair: &PairResult,
) -> rusqlite::Result<()> {
    let (job, [first, second]) = (&played.job, &pair.names);

    connection
        .prepare_cached("REPLACE INTO pairs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?
        .execute(params![
            pair.number,
            first,
            second,
            pair.score,
            pair.margin,
            pair.duplicate,
            pair.opening_hash as i64,
            pair.play_hash.map(|hash| hash as i64),
            pair.worker,
            job.seed.0 as i64,
            tuned_entrants(job),
        ])?;
    if definition.scale {
        let values = params![pair.number, pair.scale.unwrap_or(1.0)];
        connection.prepare_cached("REPLACE INTO scales VALUES (?, ?)")?.execute(values)?;
    }
    for (index, (game, full)) in (0_u64..).zip(pair.games.iter().zip(&played.games)) {
        let ([one, other], record) = (game.usage, &full.record);
        connection
            .prepare_cached(
                "REPLACE INTO games VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            )?
            .execute(params![
                pair.number,
                index,
                game.swapped,
                game.score,
                game.margin,
                game.termination.name(),
                (!game.measures.is_empty()).then(|| text(&game.measures)),
                one.moves,
                one.seconds,
                one.nodes,
                one.overruns,
                other.moves,
                other.seconds,
                other.nodes,
                other.overruns,
            ])?;
        if let Some(trace) = &full.trace {
            traces::insert(connection, 2 * pair.number + index, trace)?;
        }
        if let Some(details) = &full.details {
            details::insert(connection, 2 * pair.number + index, details)?;
        }
        let moves: Vec<&str> = record.moves.iter().map(|mv| mv.text.as_str()).collect();
        connection.prepare_cached("REPLACE INTO moves VALUES (?, ?, ?, ?, ?, ?)")?.execute(
            params![
                2 * pair.number + index,
                record.start,
                record.opening_length,
                record.reason,
                moves.join(" "),
                figures::encode(&record.moves),
            ],
        )?;
    }
    for (memory, names) in job.memories.iter().zip([[first, second], [second, first]]) {
        if let Some(memory) = memory {
            let replace = "INSERT OR REPLACE INTO memories VALUES (?, ?, ?)";
            connection.prepare_cached(replace)?.execute([names[0], names[1], &text(memory)])?;
        }
    }
    Ok(())
}
