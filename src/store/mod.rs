//! A run's SQLite file, which is its only truth. This part reads; [`Recorder`] writes.

mod details;
mod figures;
mod lock;
mod recorder;
mod replay;
mod traces;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use joust_core::{GameRecord, Memory, Termination};
use rusqlite::types::{FromSqlError, Type};
use rusqlite::{Connection, OpenFlags, Row};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use self::lock::FolderLock;
pub(crate) use self::recorder::Recorder;
use crate::error::{Error, Result, Source};
use crate::job::{Entrant, GameResult, PairResult, Usage};
use crate::plan::Definition;

const FILE_NAME: &str = "games.sqlite";
const FORMAT: i64 = 1;

/// The run as it was when it was opened, whatever is added meanwhile.
pub(crate) struct Store {
    connection: Connection,
    path: PathBuf,
    pub(crate) definition: Definition,
    /// Tells this run from others of the same file.
    pub(crate) id: u64,
    /// The pairs that the competition has taken, which are numbered from 0.
    pub(crate) counted: u64,
}

pub(crate) struct StoredGame {
    pub(crate) pair: u64,
    pub(crate) game: u64,
    pub(crate) seed: u64,
    pub(crate) worker: Option<String>,
    /// By side.
    pub(crate) entrants: [Entrant; 2],
    pub(crate) record: GameRecord,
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
        FORMAT => Ok(true),
        other => Err(Error::reading(
            path,
            format!("it has format {other}, from a newer joust; this one reads format {FORMAT}"),
        )),
    }
}

fn json<T: DeserializeOwned>(row: &Row, column: usize) -> rusqlite::Result<T> {
    let text = row.get_ref(column)?.as_str_or_null()?.unwrap_or("null");
    serde_json::from_str(text).map_err(|error| {
        rusqlite::Error::FromSqlConversionFailure(column, Type::Text, error.into())
    })
}

fn termination(row: &Row, column: usize) -> rusqlite::Result<Termination> {
    let name = row.get_ref(column)?.as_str()?;
    Ok(Termination::ALL
        .into_iter()
        .find(|kind| kind.name() == name)
        .ok_or(FromSqlError::InvalidType)?)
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
        // Reading may have to finish what a killed run left, and falls back to read-only by itself.
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(&path, flags)
            .map_err(|cause| Error::reading(&path, cause))?;
        is_set_up(&connection, &path)?.then(|| Self::load(connection, path)).transpose()
    }

    fn load(connection: Connection, path: PathBuf) -> Result<Self> {
        let read = |row: &Row| Ok((row.get::<_, i64>(0)? as u64, json(row, 1)?, row.get(2)?));
        let run = connection.query_row("SELECT id, definition, counted FROM run", [], read);
        let (id, definition, counted) = run.map_err(|cause| Error::reading(&path, cause))?;
        Ok(Self { connection, path, definition, id, counted })
    }

    pub(crate) fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    /// The pairs stored, those that finished early included.
    pub(crate) fn stored_pairs(&self) -> Result<u64> {
        let early = self
            .all_rows("SELECT 1 FROM pairs WHERE pair >= (SELECT counted FROM run)", |_| Ok(()))?;
        Ok(self.counted + early.len() as u64)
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

    fn each_row<T>(
        &self,
        query: &str,
        parameters: impl rusqlite::Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
        mut visit: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let damaged = |cause| self.damaged(cause);
        let mut statement = self.connection.prepare_cached(query).map_err(damaged)?;
        statement
            .query_map(parameters, read)
            .map_err(damaged)?
            .try_for_each(|row| visit(row.map_err(damaged)?))
    }

    fn all_rows<T>(
        &self,
        query: &str,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let mut rows = Vec::new();
        self.each_row(query, [], read, |row| {
            rows.push(row);
            Ok(())
        })?;
        Ok(rows)
    }

    /// Visits the pairs with these numbers, in order.
    pub(crate) fn each_result(
        &self,
        numbers: Range<u64>,
        mut visit: impl FnMut(PairResult) -> Result<()>,
    ) -> Result<()> {
        let query = "SELECT g.game, g.swapped, g.score, g.margin, g.termination, g.measures,
                moves0, seconds0, nodes0, overruns0, moves1, seconds1, nodes1, overruns1,
                p.pair, first, second, p.score, p.margin, duplicate, opening_hash, play_hash, worker
            FROM games g CROSS JOIN pairs p ON p.pair = g.pair
            WHERE g.pair >= ?1 AND g.pair < ?2 ORDER BY g.pair, g.game";
        let mut open: Option<PairResult> = None;
        self.each_row(query, [numbers.start, numbers.end], read_result, |(pair, game)| {
            if let Some(pair) = pair {
                open.replace(pair).map_or(Ok(()), &mut visit)?;
            }
            open.as_mut()
                .ok_or_else(|| self.damaged("a pair lacks its first game"))?
                .games
                .push(game);
            Ok(())
        })?;
        open.map_or(Ok(()), visit)
    }

    /// Visits the games of the counted pairs with these numbers, in order.
    pub(crate) fn each_game(
        &self,
        numbers: Range<u64>,
        visit: impl FnMut(StoredGame) -> Result<()>,
    ) -> Result<()> {
        let query = "SELECT g.pair, g.game, g.swapped, g.score, g.margin, g.termination,
                first, second, entrants, seed, worker, start, opening_length, reason, moves, figures
            FROM games g CROSS JOIN pairs p ON p.pair = g.pair
                CROSS JOIN moves m ON m.id = 2 * g.pair + g.game
            WHERE g.pair >= ?1 AND g.pair < ?2 ORDER BY g.pair, g.game";
        let numbers = [numbers.start, numbers.end].map(|number| number.min(self.counted));
        self.each_row(query, numbers, |row| self.read_game(row), visit)
    }

    fn read_game(&self, row: &Row) -> rusqlite::Result<StoredGame> {
        let (pair, game): (u64, u64) = (row.get(0)?, row.get(1)?);
        let names: [String; 2] = [row.get(6)?, row.get(7)?];
        let mut entrants =
            json::<Option<_>>(row, 8)?.unwrap_or_else(|| names.map(|name| Entrant::plain(&name)));
        entrants.rotate_left(row.get::<_, bool>(2)?.into());
        let moves = figures::decode(row.get_ref(14)?.as_str()?, row.get_ref(15)?.as_str()?);
        let record = GameRecord {
            event: self.definition.name.clone(),
            round: format!("{pair}.{game}"),
            players: entrants.each_ref().map(|entrant| entrant.name.clone()),
            start: row.get(11)?,
            moves: moves.map_err(|error| FromSqlError::Other(error.into()))?,
            opening_length: row.get(12)?,
            score: Some(row.get(3)?),
            margin: row.get(4)?,
            termination: termination(row, 5)?,
            reason: row.get(13)?,
        };
        Ok(StoredGame {
            pair,
            game,
            seed: row.get::<_, i64>(9)? as u64,
            worker: row.get(10)?,
            entrants,
            record,
        })
    }

    /// Every memory, with its learner and opponent.
    pub(crate) fn memories(&self) -> Result<Vec<([String; 2], Memory)>> {
        let mut memories = BTreeMap::new();
        // A memory that was brought along stands until the run learns something newer.
        for engine in &self.definition.engines {
            for (opponent, memory) in &engine.memories {
                memories.insert([engine.name.clone(), opponent.clone()], memory.clone());
            }
        }
        let query = "SELECT learner, opponent, memory FROM memories";
        memories
            .extend(self.all_rows(query, |row| Ok(([row.get(0)?, row.get(1)?], json(row, 2)?)))?);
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

/// A game, with its pair if it is the pair's first.
fn read_result(row: &Row) -> rusqlite::Result<(Option<PairResult>, GameResult)> {
    let usage = |at: usize| -> rusqlite::Result<Usage> {
        Ok(Usage {
            moves: row.get(at)?,
            seconds: row.get(at + 1)?,
            nodes: row.get(at + 2)?,
            overruns: row.get(at + 3)?,
        })
    };
    let game = GameResult {
        swapped: row.get(1)?,
        score: row.get(2)?,
        margin: row.get(3)?,
        termination: termination(row, 4)?,
        measures: json::<Option<_>>(row, 5)?.unwrap_or_default(),
        usage: [usage(6)?, usage(10)?],
    };
    if row.get::<_, u32>(0)? > 0 {
        return Ok((None, game));
    }
    let pair = PairResult {
        number: row.get(14)?,
        names: [row.get(15)?, row.get(16)?],
        score: row.get(17)?,
        margin: row.get(18)?,
        duplicate: row.get(19)?,
        opening_hash: row.get::<_, i64>(20)? as u64,
        play_hash: row.get::<_, Option<i64>>(21)?.map(|hash| hash as u64),
        worker: row.get(22)?,
        games: Vec::with_capacity(2),
    };
    Ok((Some(pair), game))
}
