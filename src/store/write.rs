//! Writing the rows of the present format.

use joust_core::Memory;
use rusqlite::{Connection, params};
use serde::Serialize;

use super::seats::SeatColumns;
use super::{FORMAT, IDS_PER_PAIR, details, figures, traces};
use crate::history::History;
use crate::job::{EngineVersion, PairResult, PlayedGame};
use crate::plan::{Definition, Lineup};

pub(super) fn text(value: &impl Serialize) -> rusqlite::Result<String> {
    serde_json::to_string(value)
        .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
}

/// Creates the tables of a run that has this id and nothing else yet.
pub(super) fn create(connection: &Connection, id: u64) -> rusqlite::Result<()> {
    connection.execute_batch(include_str!("schema.sql"))?;
    connection.execute("INSERT INTO run VALUES (?, '', '', 0, '')", [id as i64])?;
    connection.pragma_update(None, "user_version", FORMAT)
}

pub(super) fn run(
    connection: &Connection,
    definition: &Definition,
    file: &str,
    counted: u64,
    history: &History,
) -> rusqlite::Result<()> {
    let update = "UPDATE run SET definition = ?, file = ?, counted = ?, history = ?";
    connection.execute(update, params![text(definition)?, file, counted, text(history)?]).map(drop)
}

/// Adds a version unless it is there, and gives its id. The ids count from 0.
pub(super) fn version(connection: &Connection, version: &EngineVersion) -> rusqlite::Result<usize> {
    let version = text(version)?;
    let insert = "INSERT OR IGNORE INTO versions SELECT coalesce(max(id) + 1, 0), ? FROM versions";
    connection.prepare_cached(insert)?.execute([&version])?;
    let query = "SELECT id FROM versions WHERE version = ?";
    connection.prepare_cached(query)?.query_row([&version], |row| row.get(0))
}

/// Adds a pair in place of any with its number. `versions` has the id of each entrant's version.
pub(super) fn pair(
    connection: &Connection,
    pair: &PairResult,
    versions: &[usize],
    games: &[PlayedGame],
) -> rusqlite::Result<()> {
    remove_pair(connection, pair.number)?;
    let names: Vec<&str> = pair.entrants.iter().map(|entrant| &*entrant.name).collect();
    let options: Vec<_> = pair.entrants.iter().map(|entrant| &entrant.options).collect();
    let is_tuned = options.iter().any(|options| !options.is_empty());
    let lineups: Vec<Lineup> = pair.games.iter().map(|game| game.lineup()).collect();
    let insert = "INSERT INTO pairs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
    connection.prepare_cached(insert)?.execute(params![
        pair.number,
        text(&pair.stage)?,
        pair.round,
        pair.seed.0 as i64,
        text(&names)?,
        text(&versions)?,
        is_tuned.then(|| text(&options)).transpose()?,
        text(&lineups)?,
        pair.score,
        pair.margin,
        pair.duplicate,
        pair.opening_hash as i64,
        pair.play_hash.map(|hash| hash as i64),
        pair.worker,
        pair.scale,
    ])?;
    for (index, result) in (0_u64..).zip(&pair.games) {
        let insert = "REPLACE INTO games VALUES (?, ?, ?, ?, ?, ?)";
        connection.prepare_cached(insert)?.execute(params![
            pair.number,
            index,
            text(&result.seats.iter().map(SeatColumns::from).collect::<Vec<_>>())?,
            result.margin,
            result.termination.name(),
            (!result.measures.is_empty()).then(|| text(&result.measures)).transpose()?,
        ])?;
    }
    for (index, game) in (0_u64..).zip(games) {
        moves(connection, IDS_PER_PAIR * pair.number + index, game)?;
    }
    Ok(())
}

fn moves(connection: &Connection, id: u64, game: &PlayedGame) -> rusqlite::Result<()> {
    let record = &game.record;
    let exits: Vec<_> = game.seats.iter().map(|seat| seat.exit.as_ref()).collect();
    let moves: Vec<&str> = record.moves.iter().map(|mv| mv.text.as_str()).collect();
    connection.prepare_cached("REPLACE INTO moves VALUES (?, ?, ?, ?, ?, ?, ?, ?)")?.execute(
        params![
            id,
            record.start,
            record.opening_length,
            record.reason,
            text(&game.cause)?,
            exits.iter().any(Option::is_some).then(|| text(&exits)).transpose()?,
            moves.join(" "),
            figures::encode(&record.moves),
        ],
    )?;
    if let Some(trace) = &game.trace {
        traces::insert(connection, id, trace)?;
    }
    if let Some(details) = &game.details {
        details::insert(connection, id, details)?;
    }
    Ok(())
}

fn remove_pair(connection: &Connection, pair: u64) -> rusqlite::Result<()> {
    if connection.prepare_cached("DELETE FROM pairs WHERE pair = ?")?.execute([pair])? == 0 {
        return Ok(());
    }
    connection.execute("DELETE FROM games WHERE pair = ?", [pair])?;
    for table in ["moves", "details", "traces"] {
        let delete = format!("DELETE FROM {table} WHERE id >= ? AND id < ?");
        connection.execute(&delete, [IDS_PER_PAIR * pair, IDS_PER_PAIR * (pair + 1)])?;
    }
    Ok(())
}

pub(super) fn memory(
    connection: &Connection,
    [learner, opponent]: [&str; 2],
    memory: &Memory,
) -> rusqlite::Result<()> {
    let mut replace = connection.prepare_cached("REPLACE INTO memories VALUES (?, ?, ?)")?;
    replace.execute([learner, opponent, &text(memory)?]).map(drop)
}
