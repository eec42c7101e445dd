//! A run's SQLite file, which is its only truth. This part reads; [`Recorder`] writes.

mod connection;
mod details;
mod figures;
mod lock;
mod outcomes;
mod recorder;
mod repair;
mod results;
mod resume;
mod rewrite;
mod rows;
mod seats;
mod stamp;
mod traces;
mod upgrade;
mod whole;
mod write;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use joust_core::{GameRecord, Memory, Options};
use rusqlite::{Connection, Row};
use serde::Serialize;

pub(crate) use self::lock::{FolderLock, Notice};
pub(crate) use self::recorder::Recorder;
use self::rows::json;
pub(crate) use self::stamp::Stamp;
use self::upgrade::OldLayout;
use crate::error::{Error, Result, Source};
use crate::history::History;
use crate::job::{Cause, EngineVersion, Entrant, GameDetails, Matchup, PairResult, PlayedSeat};
use crate::plan::{Definition, Engine};
use crate::system::git::without_logins;

pub(crate) const FILE_NAME: &str = "games.sqlite";
const FORMAT: i64 = 3;
/// The ids of games that are set aside for each pair.
const IDS_PER_PAIR: u64 = Matchup::MOST_GAMES as u64;
/// A turn of reading is short, so that a writer seldom spoils one.
const TURN: Duration = Duration::from_millis(25);

/// The run as it was when it was opened, whatever is added meanwhile. It holds no file open.
pub(crate) struct Store {
    path: PathBuf,
    pub(crate) definition: Definition,
    pub(crate) history: History,
    /// Every engine that a pair may name, by its id.
    versions: Vec<Arc<EngineVersion>>,
    /// How to read the pairs, if the file has an earlier format.
    old: Option<OldLayout>,
    /// Tells this run from others of the same file.
    pub(crate) id: u64,
    /// The pairs below this number are the results.
    pub(crate) counted: u64,
    /// How often the run has been launched or repaired, unless the file has an earlier format.
    launch_count: Option<u64>,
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
    /// By seat.
    pub(crate) entrants: Vec<Entrant>,
    /// By seat, the engines as they were when the game was played.
    pub(crate) versions: Vec<Arc<EngineVersion>>,
    pub(crate) seats: Vec<PlayedSeat>,
    pub(crate) record: GameRecord,
    pub(crate) cause: Cause,
    pub(crate) details: Option<GameDetails>,
}

impl StoredGame {
    /// Why the entrant with this name left the game, if it did.
    pub(crate) fn exit_of(&self, name: &str) -> Option<&Cause> {
        self.seats.iter().find(|seat| seat.name == name)?.exit.as_ref()
    }

    /// All the options that a seat played with.
    pub(crate) fn options(&self, seat: usize) -> Options {
        self.versions[seat].engine.options_with(&self.entrants[seat].options)
    }
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Launch {
    pub(crate) started: String,
    pub(crate) version: String,
    pub(crate) command: String,
}

/// The file's format, which is 0 until it holds a run. A later one is refused before it is touched.
fn format_of(connection: &Connection, path: &Path) -> Result<i64> {
    let format = connection.pragma_query_value(None, "user_version", |row| row.get(0));
    match format.map_err(|cause| Error::reading(path, cause))? {
        known @ 0..=FORMAT => Ok(known),
        other => Err(Error::reading(
            path,
            format!(
                "it has format {other}, from a newer joust; this one reads up to format {FORMAT}"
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

/// The store's file, given that or its folder.
fn file_in(folder: &Path) -> PathBuf {
    if folder.is_file() { folder.to_owned() } else { folder.join(FILE_NAME) }
}

impl Store {
    pub(crate) fn open(folder: &Path) -> Result<Self> {
        Self::find(folder)?.ok_or_else(|| Self::missing(folder))
    }

    pub(crate) fn missing(folder: &Path) -> Error {
        let folder = folder.display();
        Error::input(format!("{folder} holds no run: its {FILE_NAME} is missing or empty"))
    }

    /// The run in a folder, if it holds one.
    pub(crate) fn find(folder: &Path) -> Result<Option<Self>> {
        let path = file_in(folder);
        if !path.is_file() {
            return Ok(None);
        }
        let load = |connection: &Connection| {
            let loaded = match format_of(connection, &path)? {
                0 => return Ok(None),
                FORMAT => Self::load(connection, path.clone()).map_err(Source::from),
                _ => upgrade::load(connection, path.clone()),
            };
            loaded.map(Some).map_err(|cause| Error::reading(&path, cause))
        };
        let store = connection::read(&path, load).map_err(|cause| Error::reading(&path, cause))?;
        store?.map(upgrade::with_history).transpose()
    }

    fn load(connection: &Connection, path: PathBuf) -> rusqlite::Result<Self> {
        let query = "SELECT version FROM versions ORDER BY id";
        let versions = all_rows(connection, query, |row| json(row, 0).map(Arc::new))?;
        let query =
            "SELECT id, definition, counted, history, (SELECT count(*) FROM launches) FROM run";
        connection.query_row(query, [], |row| {
            Ok(Self {
                path,
                id: row.get::<_, i64>(0)? as u64,
                definition: json(row, 1)?,
                counted: row.get(2)?,
                history: json(row, 3)?,
                launch_count: row.get(4)?,
                versions,
                old: None,
            })
        })
    }

    /// The engines that play, and then the retired ones.
    pub(crate) fn engines(&self) -> impl Iterator<Item = &Engine> + Clone {
        self.history.all_engines(&self.definition)
    }

    /// The engines that are in the rating list whether or not they have played.
    pub(crate) fn rated_engines(&self) -> impl Iterator<Item = &Engine> {
        let are_rated = self.definition.goal.rates_engines();
        self.engines().filter(move |engine| are_rated && !self.history.is_withdrawn(&engine.name))
    }

    /// The ratings that the run's list holds fixed.
    pub(crate) fn given_ratings(&self) -> Vec<(String, f64)> {
        self.history.given_ratings(&self.definition)
    }

    fn ids_per_pair(&self) -> u64 {
        if self.old.is_some() { upgrade::IDS_PER_PAIR } else { IDS_PER_PAIR }
    }

    /// The key of a game's moves, details and trace.
    fn game_id(&self, pair: u64, game: u64) -> u64 {
        self.ids_per_pair() * pair + game
    }

    /// Whether this has the results of an earlier state of the store, and at most some more.
    pub(crate) fn extends(&self, earlier: &Self) -> bool {
        let era = |store: &Self| (store.id, store.launch_count, store.history.withdrawals.len());
        self.launch_count.is_some() && era(self) == era(earlier) && self.counted >= earlier.counted
    }

    /// When the file or its log was last written.
    pub(crate) fn modified(&self) -> Option<std::time::SystemTime> {
        Stamp::of(&self.path).modified()
    }

    pub(crate) fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    /// The numbers in a range that stand for a pair.
    fn without_gaps(&self, numbers: Range<u64>) -> impl Iterator<Item = u64> + Clone {
        numbers.filter(|number| !self.history.gaps.contains_key(number))
    }

    /// The stored pairs that are not counted yet.
    fn early_pairs(&self) -> Result<Vec<u64>> {
        let query = format!("SELECT pair FROM pairs WHERE pair >= {} ORDER BY pair", self.counted);
        self.read(|connection| all_rows(connection, &query, |row| row.get(0)))?
            .map_err(|cause| self.damaged_part("the list of pairs".to_owned(), cause))
    }

    pub(crate) fn require_pair(&self, pair: u64) -> Result<()> {
        let reason = if pair >= self.counted {
            format!("the run has {}, numbered from 0", self.counted)
        } else if self.history.gaps.contains_key(&pair) {
            "it was cut off or damaged, and the run went on without that number".to_owned()
        } else {
            return Ok(());
        };
        Err(Error::input(format!("there is no pair {pair}: {reason}")))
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
            if self.old.is_some() && format_of(connection, &self.path)? == FORMAT {
                return Err("its run has upgraded it meanwhile; read it again".into());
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

    /// The results that wait for an earlier one, by their numbers.
    pub(crate) fn early_results(&self) -> Result<BTreeMap<u64, PairResult>> {
        let mut results = BTreeMap::new();
        self.each_pair(self.early_pairs()?.iter().copied(), rows::result, |number, result| {
            results.insert(number, result?);
            Ok(())
        })?;
        Ok(results)
    }

    /// The games of a pair. One that is not counted has none.
    pub(crate) fn games_of(&self, pair: u64) -> Result<Vec<StoredGame>> {
        if self.require_pair(pair).is_err() {
            return Ok(Vec::new());
        }
        self.whole_pair(pair).map(|(_, games)| games)
    }

    /// Every memory, with its learner and opponent.
    pub(crate) fn memories(&self) -> Result<Vec<([String; 2], Memory)>> {
        let mut memories = BTreeMap::new();
        // A memory that was brought along stands until the run learns something newer.
        for engine in self.engines() {
            for (opponent, memory) in &engine.memories {
                memories.insert([engine.name.clone(), opponent.clone()], memory.clone());
            }
        }
        memories.extend(self.learnt_memories()?);
        Ok(memories.into_iter().collect())
    }

    fn learnt_memories(&self) -> Result<Vec<([String; 2], Memory)>> {
        let query = "SELECT learner, opponent, memory FROM memories";
        let read = |row: &Row| Ok(([row.get(0)?, row.get(1)?], json(row, 2)?));
        let learnt = self.read(|connection| all_rows(connection, query, read))?;
        learnt.map_err(|cause| self.damaged_memory(cause))
    }

    pub(crate) fn launches(&self) -> Result<Vec<Launch>> {
        let read = |row: &Row| {
            let command = without_logins(&row.get::<_, String>(2)?);
            Ok(Launch { started: row.get(0)?, version: row.get(1)?, command })
        };
        self.all_rows("SELECT started, version, command FROM launches ORDER BY rowid", read)
    }

    /// The text of the tournament file, without any login that an earlier joust stored with it.
    pub(crate) fn file(&self) -> Result<String> {
        let text = self.all_rows("SELECT file FROM run", |row| row.get::<_, String>(0))?.concat();
        Ok(without_logins(&text))
    }
}
