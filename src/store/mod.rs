//! A run's SQLite file, which is its only truth. This part reads; [`Recorder`] writes.

mod connection;
mod details;
mod figures;
mod growth;
mod lock;
mod outcomes;
mod recorder;
mod repair;
mod replay;
mod rows;
mod traces;
mod upgrade;
mod whole;

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use joust_core::{GameRecord, Memory};
use rusqlite::{Connection, Row};
use serde::Serialize;

pub(crate) use self::lock::FolderLock;
pub(crate) use self::recorder::Recorder;
use self::rows::json;
use crate::error::{Error, Result, Source};
use crate::job::{Cause, Entrant, GameDetails, PairResult};
use crate::plan::Definition;

const FILE_NAME: &str = "games.sqlite";
const FORMAT: i64 = 1;
/// Of a run whose first pairs follow no schedule, which an earlier joust would take for damage.
const GROWN_FORMAT: i64 = 2;
/// A turn of reading is short, so that a writer seldom spoils one.
const TURN: Duration = Duration::from_millis(25);

/// The run as it was when it was opened, whatever is added meanwhile. It holds no file open.
pub(crate) struct Store {
    path: PathBuf,
    pub(crate) definition: Definition,
    /// The names of its engines.
    engines: HashSet<String>,
    /// Tells this run from others of the same file.
    pub(crate) id: u64,
    /// The pairs that the competition has taken, which are numbered from 0.
    pub(crate) counted: u64,
}

/// The source of an error that a repair would mend.
#[derive(Debug, thiserror::Error)]
#[error("{part} is damaged: {source}")]
pub(crate) struct Damage {
    part: String,
    source: Source,
}

/// Reads a pair's rows.
type ReadPair<T> = fn(&Connection, &Store, u64) -> Result<T, Source>;

#[derive(Debug)]
pub(crate) struct StoredGame {
    pub(crate) pair: u64,
    pub(crate) game: u64,
    pub(crate) seed: u64,
    pub(crate) worker: Option<String>,
    pub(crate) scale: Option<f64>,
    /// By side.
    pub(crate) entrants: [Entrant; 2],
    pub(crate) record: GameRecord,
    pub(crate) cause: Cause,
    pub(crate) details: Option<GameDetails>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Launch {
    pub(crate) started: String,
    pub(crate) version: String,
    pub(crate) command: String,
}

/// Whether the file holds a run yet. One from a later version is refused before it is touched.
fn is_set_up(connection: &Connection, path: &Path) -> Result<bool> {
    let version = connection.pragma_query_value(None, "user_version", |row| row.get(0));
    match version.map_err(|cause| Error::reading(path, cause))? {
        0 => Ok(false),
        FORMAT | GROWN_FORMAT => Ok(true),
        other => Err(Error::reading(
            path,
            format!(
                "it has format {other}, from a newer joust; this one reads up to format {GROWN_FORMAT}"
            ),
        )),
    }
}

fn all_rows<T>(
    connection: &Connection,
    query: &str,
    read: impl FnMut(&Row) -> rusqlite::Result<T>,
) -> rusqlite::Result<Vec<T>> {
    connection.prepare(query)?.query_map([], read)?.collect()
}

impl Store {
    pub(crate) fn open(folder: &Path) -> Result<Self> {
        Self::find(folder)?.ok_or_else(|| {
            Error::input(format!(
                "{} holds no run: there is no {FILE_NAME} with one in it",
                folder.display()
            ))
        })
    }

    /// The run in a folder, if it holds one.
    pub(crate) fn find(folder: &Path) -> Result<Option<Self>> {
        let path = if folder.is_file() { folder.to_owned() } else { folder.join(FILE_NAME) };
        if !path.is_file() {
            return Ok(None);
        }
        let load = |connection: &Connection| {
            is_set_up(connection, &path)?.then(|| Self::load(connection, path.clone())).transpose()
        };
        connection::read(&path, load).map_err(|cause| Error::reading(&path, cause))?
    }

    fn load(connection: &Connection, path: PathBuf) -> Result<Self> {
        let read = |row: &Row| Ok((row.get::<_, i64>(0)? as u64, json(row, 1)?, row.get(2)?));
        let run = connection.query_row("SELECT id, definition, counted FROM run", [], read);
        let (id, definition, counted): (_, Definition, _) =
            run.map_err(|cause| Error::reading(&path, cause))?;
        let engines = definition.all_engines().map(|engine| engine.name.clone()).collect();
        Ok(Self { path, definition, engines, id, counted })
    }

    /// When the file or its log was last written.
    pub(crate) fn modified(&self) -> Option<std::time::SystemTime> {
        let files = [self.path.clone(), connection::companion(&self.path, "-wal")];
        files.iter().filter_map(|file| file.metadata().ok()?.modified().ok()).max()
    }

    pub(crate) fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    /// The pairs stored, those that finished early included.
    pub(crate) fn stored_pairs(&self) -> Result<u64> {
        // Damage must not stand in the way of its repair, and is named when the pairs are read.
        Ok(self.counted + self.early_pairs().map_or(0, |early| early.len() as u64))
    }

    /// The stored pairs that are not counted yet.
    fn early_pairs(&self) -> Result<Vec<u64>> {
        let query = format!("SELECT pair FROM pairs WHERE pair >= {} ORDER BY pair", self.counted);
        self.read(|connection| all_rows(connection, &query, |row| row.get(0)))?
            .map_err(|cause| self.damaged_part("the list of pairs".to_owned(), cause))
    }

    pub(crate) fn require_pair(&self, pair: u64) -> Result<()> {
        if pair < self.counted {
            return Ok(());
        }
        Err(Error::input(format!(
            "there is no pair {pair}: the run has {}, numbered from 0",
            self.counted
        )))
    }

    pub(crate) fn damaged(&self, cause: impl Into<Source>) -> Error {
        Error::reading(&self.path, cause)
    }

    pub(crate) fn damaged_pair(&self, pair: u64, cause: impl Into<Source>) -> Error {
        self.damaged_part(format!("pair {pair}"), cause)
    }

    pub(crate) fn damaged_memory(&self, cause: impl Into<Source>) -> Error {
        self.damaged_part("a bot's memory".to_owned(), cause)
    }

    fn damaged_part(&self, part: String, cause: impl Into<Source>) -> Error {
        self.damaged(Damage { part, source: cause.into() })
    }

    fn read<T>(&self, query: impl Fn(&Connection) -> T) -> Result<T> {
        let turn = |connection: &Connection| -> Result<T, Source> {
            let id: i64 = connection.query_row("SELECT id FROM run", [], |row| row.get(0))?;
            if id as u64 != self.id {
                return Err("another run has taken its place".into());
            }
            Ok(query(connection))
        };
        connection::read(&self.path, turn).flatten().map_err(|cause| self.damaged(cause))
    }

    fn all_rows<T>(&self, query: &str, read: fn(&Row) -> rusqlite::Result<T>) -> Result<Vec<T>> {
        self.read(|connection| all_rows(connection, query, read))?
            .map_err(|cause| self.damaged(cause))
    }

    /// Visits each pair, sound or not. `visit` is called between turns, so it may wait for long.
    fn each_pair<T>(
        &self,
        mut numbers: impl Iterator<Item = u64> + Clone,
        read: ReadPair<T>,
        mut visit: impl FnMut(u64, Result<T>) -> Result<()>,
    ) -> Result<()> {
        while numbers.clone().next().is_some() {
            let turn = self.read(|connection| {
                let (started, mut pairs) = (Instant::now(), Vec::new());
                for number in numbers.clone() {
                    pairs.push(read(connection, self, number));
                    if started.elapsed() > TURN {
                        break;
                    }
                }
                pairs
            })?;
            for (pair, number) in turn.into_iter().zip(&mut numbers) {
                visit(number, pair.map_err(|cause| self.damaged_pair(number, cause)))?;
            }
        }
        Ok(())
    }

    /// Visits the pairs with these numbers, in order. All of them must be there.
    pub(crate) fn each_result(
        &self,
        numbers: Range<u64>,
        mut visit: impl FnMut(PairResult) -> Result<()>,
    ) -> Result<()> {
        self.each_pair(numbers, rows::result, |_, result| visit(result?))
    }

    /// The results that wait for an earlier one, by their numbers.
    pub(crate) fn early_results(&self) -> Result<BTreeMap<u64, PairResult>> {
        let mut results = BTreeMap::new();
        self.each_pair(self.early_pairs()?.iter().copied(), rows::result, |number, result| {
            results.insert(number, result?);
            Ok(())
        })?;
        Ok(results)
    }

    /// Visits the games of the counted pairs with these numbers, in order.
    pub(crate) fn each_game(
        &self,
        numbers: Range<u64>,
        mut visit: impl FnMut(StoredGame) -> Result<()>,
    ) -> Result<()> {
        let counted = numbers.start..numbers.end.min(self.counted);
        self.each_pair(counted, rows::games, |_, games| games?.into_iter().try_for_each(&mut visit))
    }

    /// Every memory, with its learner and opponent.
    pub(crate) fn memories(&self) -> Result<Vec<([String; 2], Memory)>> {
        let mut memories = BTreeMap::new();
        // A memory that was brought along stands until the run learns something newer.
        for engine in self.definition.all_engines() {
            for (opponent, memory) in &engine.memories {
                memories.insert([engine.name.clone(), opponent.clone()], memory.clone());
            }
        }
        let query = "SELECT learner, opponent, memory FROM memories";
        let read = |row: &Row| Ok(([row.get(0)?, row.get(1)?], json(row, 2)?));
        let learnt = self.read(|connection| all_rows(connection, query, read))?;
        memories.extend(learnt.map_err(|cause| self.damaged_memory(cause))?);
        Ok(memories.into_iter().collect())
    }

    pub(crate) fn launches(&self) -> Result<Vec<Launch>> {
        let read = |row: &Row| {
            Ok(Launch { started: row.get(0)?, version: row.get(1)?, command: row.get(2)? })
        };
        self.all_rows("SELECT started, version, command FROM launches ORDER BY rowid", read)
    }

    /// The text of the tournament file.
    pub(crate) fn file(&self) -> Result<String> {
        Ok(self.all_rows("SELECT file FROM run", |row| row.get::<_, String>(0))?.concat())
    }
}
