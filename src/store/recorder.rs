//! The one writer of a run's store.

use std::hash::{BuildHasher, RandomState};

use joust_core::Memory;
use rusqlite::{Connection, OptionalExtension, params};
use serde::Serialize;

use super::{FILE_NAME, FORMAT, FolderLock, Store, details, figures, is_set_up, json, traces};
use crate::error::{Error, Result};
use crate::job::{Entrant, PairResult, PlayedPair};
use crate::plan::Plan;

pub(crate) struct Recorder {
    pub(crate) store: Store,
    _lock: FolderLock,
}

fn text(value: &impl Serialize) -> String {
    serde_json::json!(value).to_string()
}

impl Recorder {
    /// Starts a run in the folder, or goes on with the one there under this plan.
    pub(crate) fn open(lock: FolderLock, plan: &Plan, command: &str) -> Result<Self> {
        let folder = lock.folder();
        let path = folder.join(FILE_NAME);
        let failed = |cause| Error::writing(&path, cause);
        let connection = Connection::open(&path).map_err(failed)?;
        if !is_set_up(&connection, &path)? {
            let id = RandomState::new().hash_one(folder) as i64;
            let schema = include_str!("schema.sql");
            let create = format!(
                "BEGIN; {schema} INSERT INTO run VALUES ({id}, '', '', 0); PRAGMA user_version = {FORMAT};"
            );
            connection.execute_batch(&create).map_err(failed)?;
        }
        launch(&connection, plan, command).map_err(failed)?;
        Ok(Self { store: Store::load(connection, path)?, _lock: lock })
    }

    fn failed(&self, cause: rusqlite::Error) -> Error {
        // Nothing half-written may be committed later.
        let _ = self.store.connection.execute_batch("ROLLBACK");
        Error::Store { path: self.store.path.clone(), source: cause.into() }
    }

    fn begin(&self) -> rusqlite::Result<&Connection> {
        let connection = &self.store.connection;
        if connection.is_autocommit() {
            connection.execute_batch("BEGIN IMMEDIATE")?;
        }
        Ok(connection)
    }

    /// Adds a pair with its games and memories, all of which last from the next commit on.
    pub(crate) fn add(&self, played: &PlayedPair, result: &PairResult) -> Result<()> {
        self.begin()
            .and_then(|connection| insert(connection, played, result))
            .map_err(|cause| self.failed(cause))
    }

    pub(crate) fn commit(&mut self, counted: u64) -> Result<()> {
        if !self.store.connection.is_autocommit() || counted != self.store.counted {
            let commit = format!("UPDATE run SET counted = {counted}; COMMIT");
            self.begin()
                .and_then(|connection| connection.execute_batch(&commit))
                .map_err(|cause| self.failed(cause))?;
            self.store.counted = counted;
        }
        Ok(())
    }

    pub(crate) fn memory(&self, learner: &str, opponent: &str) -> Result<Option<Memory>> {
        let query = "SELECT memory FROM memories WHERE learner = ?1 AND opponent = ?2";
        let memory =
            self.store.connection.query_row(query, [learner, opponent], |row| json(row, 0));
        memory.optional().map_err(|cause| self.store.damaged(cause))
    }
}

impl Drop for Recorder {
    /// Leaves one plain file, which can be read on read-only media. With a reader open it stays as it is.
    fn drop(&mut self) {
        let connection = &self.store.connection;
        let _ = connection.execute_batch("ROLLBACK");
        let _ = connection.execute_batch("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE");
    }
}

fn launch(connection: &Connection, plan: &Plan, command: &str) -> rusqlite::Result<()> {
    if connection.is_autocommit() {
        connection.execute_batch("BEGIN IMMEDIATE")?;
    }
    connection.execute(
        "UPDATE run SET definition = ?1, file = ?2",
        [&text(&plan.definition), &plan.text],
    )?;
    if plan.definition.rules_program.is_some() {
        connection.execute_batch(traces::CREATE)?;
    }
    if plan.keeps_details() {
        connection.execute_batch(details::CREATE)?;
    }
    let insert = "INSERT INTO launches VALUES (strftime('%Y-%m-%dT%H:%M:%SZ'), ?1, ?2)";
    connection.execute(insert, [crate::VERSION, command])?;
    // A kill loses nothing that was committed; a power cut may lose the last pairs, never half of one.
    connection.execute_batch("COMMIT; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
}

fn insert(connection: &Connection, played: &PlayedPair, pair: &PairResult) -> rusqlite::Result<()> {
    let (job, [first, second]) = (&played.job, &pair.names);
    let entrants = &job.matchup.entrants;
    let is_tuned = |entrant: &Entrant| entrant.name != entrant.engine;
    connection
        .prepare_cached("INSERT INTO pairs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?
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
            entrants.iter().any(is_tuned).then(|| text(entrants)),
        ])?;
    for (index, (game, full)) in (0_u64..).zip(pair.games.iter().zip(&played.games)) {
        let ([one, other], record) = (game.usage, &full.record);
        connection
            .prepare_cached(
                "INSERT INTO games VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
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
        connection.prepare_cached("INSERT INTO moves VALUES (?, ?, ?, ?, ?, ?)")?.execute(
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
