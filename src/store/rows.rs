//! One pair from its rows, checked before it is believed.

use std::sync::Arc;

use joust_core::text::quoted;
use joust_core::{GameRecord, Options, Seed, Termination};
use rusqlite::types::Type;
use rusqlite::{Connection, Row};
use serde::de::DeserializeOwned;

use super::seats::SeatColumns;
use super::{Store, StoredGame, details, figures, traces, upgrade};
use crate::error::Source;
use crate::job::{
    Cause, Entrant, GameResult, Matchup, PairResult, PlayedGame, PlayedSeat, Seat, fills_seats,
    meeting_seed, share_beaten,
};
use crate::plan::Lineup;

const GAME_SCORES: [f64; 3] = [0.0, 0.5, 1.0];

pub(super) fn json<T: DeserializeOwned>(row: &Row, column: usize) -> rusqlite::Result<T> {
    let text = row.get_ref(column)?.as_str_or_null()?.unwrap_or("null");
    serde_json::from_str(text).map_err(|error| {
        rusqlite::Error::FromSqlConversionFailure(column, Type::Text, error.into())
    })
}

pub(super) fn only_row<T>(
    connection: &Connection,
    query: &str,
    key: u64,
    read: impl FnOnce(&Row) -> Result<T, Source>,
) -> Result<T, Source> {
    let mut statement = connection.prepare_cached(query)?;
    read(statement.query([key])?.next()?.ok_or("it is missing, in whole or in part")?)
}

/// A pair's own row, and the results of its games once they are read.
pub(super) struct StoredPair {
    pub(super) result: PairResult,
    pub(super) lineups: Vec<Lineup>,
    /// For each entrant, the id of its engine's version.
    pub(super) versions: Vec<usize>,
}

/// Reads the columns that every format has in this order, from `score` to `worker`.
pub(super) fn common_columns(row: &Row, number: u64) -> rusqlite::Result<PairResult> {
    Ok(PairResult {
        number,
        score: row.get(0)?,
        margin: row.get(1)?,
        duplicate: row.get(2)?,
        opening_hash: row.get::<_, i64>(3)? as u64,
        play_hash: row.get::<_, Option<i64>>(4)?.map(|hash| hash as u64),
        seed: Seed(row.get::<_, i64>(5)? as u64),
        worker: row.get(6)?,
        ..PairResult::default()
    })
}

/// A pair without its games.
fn heading(connection: &Connection, store: &Store, number: u64) -> Result<StoredPair, Source> {
    let query = "SELECT score, margin, duplicate, opening_hash, play_hash, seed, worker,
        scale, stage, round, entrants, versions, options, lineups FROM pairs WHERE pair = ?";
    let read = |row: &Row| {
        let names: Vec<String> = json(row, 10)?;
        let versions: Vec<usize> = json(row, 11)?;
        let mut options = json::<Option<Vec<Options>>>(row, 12)?.unwrap_or_default().into_iter();
        let mut entrants = Vec::with_capacity(names.len());
        for (name, &id) in names.into_iter().zip(&versions) {
            let version = store.versions.get(id);
            let version = version.ok_or("it names a version of an engine that is not stored")?;
            let engine = version.engine.name.clone();
            entrants.push(Entrant { name, engine, options: options.next().unwrap_or_default() });
        }
        let result = PairResult {
            scale: row.get(7)?,
            stage: json(row, 8)?,
            round: row.get(9)?,
            entrants,
            players: store.definition.players,
            ..common_columns(row, number)?
        };
        Ok(StoredPair { result, lineups: json(row, 13)?, versions })
    };
    let pair = match &store.old {
        Some(old) => old.heading(connection, store, number)?,
        None => only_row(connection, query, number, read)?,
    };
    check_heading(&pair, store)?;
    Ok(pair)
}

fn check_heading(
    StoredPair { result, lineups, versions }: &StoredPair,
    store: &Store,
) -> Result<(), String> {
    let entrants = &result.entrants;
    let players = store.definition.players;
    if versions.len() != entrants.len() || !fills_seats(lineups, entrants.len(), players) {
        return Err("its entrants do not fill the game's seats".to_owned());
    }
    for (index, Entrant { name, .. }) in entrants.iter().enumerate() {
        if entrants[..index].iter().any(|earlier| earlier.name == *name) {
            return Err(format!("{} plays itself", quoted(name)));
        }
    }
    // Only values from a tuner give an engine another name.
    let is_stranger = |it: &&Entrant| it.options.is_empty() && it.name != it.engine;
    if let Some(stranger) = result.entrants.iter().find(is_stranger) {
        return Err(format!("{} is not the engine that played", quoted(&stranger.name)));
    }
    if result.seed
        != meeting_seed(
            store.definition.seed,
            store.definition.players,
            &result.entrants,
            result.round,
        )
    {
        return Err("its seed is not that of its engines and its round".to_owned());
    }
    Ok(())
}

/// What was played, which may be known even though the games are lost.
pub(super) fn matchup(
    connection: &Connection,
    store: &Store,
    number: u64,
) -> Result<Matchup, Source> {
    let StoredPair { result, lineups, .. } = heading(connection, store, number)?;
    Ok(Matchup { entrants: result.entrants, lineups, stage: result.stage, round: result.round })
}

pub(super) fn result(
    connection: &Connection,
    store: &Store,
    number: u64,
) -> Result<PairResult, Source> {
    Ok(pair(connection, store, number)?.result)
}

/// A pair with the results of its games.
fn pair(connection: &Connection, store: &Store, number: u64) -> Result<StoredPair, Source> {
    let mut pair = heading(connection, store, number)?;
    let query = match store.old {
        Some(_) => upgrade::GAMES,
        None => {
            "SELECT game, margin, termination, measures, seats FROM games WHERE pair = ? ORDER BY game"
        }
    };
    let mut statement = connection.prepare_cached(query)?;
    let mut rows = statement.query([number])?;
    pair.result.games.reserve_exact(pair.lineups.len());
    for (index, lineup) in pair.lineups.iter().enumerate() {
        let row = rows.next()?.filter(|row| row.get(0) == Ok(index)).ok_or("it lacks a game")?;
        let ending = row.get_ref(2)?.as_str()?;
        let termination = Termination::ALL.into_iter().find(|kind| kind.name() == ending);
        let termination =
            termination.ok_or_else(|| format!("a game ends by {}", quoted(ending)))?;
        let seats = match store.old {
            Some(_) => upgrade::seats(row, lineup, termination)?,
            None => seats(row, lineup)?,
        };
        pair.result.games.push(GameResult {
            seats,
            margin: row.get(1)?,
            termination,
            measures: json::<Option<_>>(row, 3)?.unwrap_or_default(),
        });
    }
    check_results(&pair.result)?;
    Ok(pair)
}

fn seats(row: &Row, lineup: &Lineup) -> Result<Vec<Seat>, Source> {
    let columns: Vec<SeatColumns> =
        json(row, 4).map_err(|cause| format!("a game's seats cannot be read: {cause}"))?;
    if columns.len() != lineup.len() {
        return Err(format!("a game has {} seats", columns.len()).into());
    }
    Ok(columns.into_iter().zip(lineup).map(|(seat, &entrant)| seat.of_entrant(entrant)).collect())
}

/// Checks that a game's scores are those of an order of its seats, which agrees with their points.
fn check_scores(game: &GameResult) -> Result<(), String> {
    let order = |seat: &Seat| (seat.points, seat.score);
    let standings: Vec<_> = game.seats.iter().map(order).collect();
    let is_tie = |own: &Seat, other: &Seat| own.points.is_some() && own.points == other.points;
    for (index, seat) in game.seats.iter().enumerate() {
        if seat.score != share_beaten(&standings, index)
            || game.seats.iter().any(|other| is_tie(seat, other) && seat.score != other.score)
        {
            return Err(format!(
                "a game has the score {}, which its seats do not bear out",
                seat.score
            ));
        }
    }
    if game.seats.iter().any(|seat| seat.has_forfeited) && !game.termination.is_forfeit() {
        return Err("a game has a forfeit, though it ended without one".to_owned());
    }
    Ok(())
}

fn check_results(pair: &PairResult) -> Result<(), String> {
    for game in &pair.games {
        check_scores(game)?;
        let usages = game.seats.iter().map(|seat| seat.usage);
        let mut spent = usages.flat_map(|usage| [usage.seconds, usage.nodes.unwrap_or(0.0)]);
        if let Some(wrong) = spent.find(|amount| !(0.0..f64::INFINITY).contains(amount)) {
            return Err(format!("a game took {wrong} seconds or nodes"));
        }
    }
    let mut margins = pair.games.iter().map(|game| game.margin).chain([pair.margin]).flatten();
    if let Some(wrong) = margins.find(|margin| !margin.is_finite()) {
        return Err(format!("it has the margin {wrong}"));
    }
    if let Some(wrong) = pair.scale.filter(|factor| !factor.is_normal() || *factor < 0.0) {
        return Err(format!("its times were scaled by {wrong}"));
    }
    let follows = if pair.duplicate {
        let agrees = |margin: f64| margin.partial_cmp(&0.0) == pair.score.partial_cmp(&0.5);
        GAME_SCORES.contains(&pair.score) && pair.margin.is_none_or(agrees)
    } else {
        (pair.score, pair.margin) == PairResult::mean_of(&pair.games)
    };
    if !follows {
        return Err(format!(
            "its score, {}, or its margin does not follow from its games",
            pair.score
        ));
    }
    Ok(())
}

/// A pair with the moves of its games.
pub(super) fn whole(
    connection: &Connection,
    store: &Store,
    number: u64,
) -> Result<(StoredPair, Vec<StoredGame>), Source> {
    let pair = pair(connection, store, number)?;
    let games = (0..pair.lineups.len()).map(|index| game(connection, store, &pair, index));
    let games: Vec<StoredGame> = games.collect::<Result<_, _>>()?;
    let records = || games.iter().map(|game| &game.record);
    // With a rules program, the hash of the play also covers what is not stored.
    let is_of_moves = |hash| {
        hash == PairResult::hash_of_moves(records()).0
            || hash == PairResult::hash_of_moves(records().rev()).0
    };
    let has_other_hash = !store.has_traces() && !pair.result.play_hash.is_none_or(is_of_moves);
    if has_other_hash || records().any(|record| record.opening_length > record.moves.len()) {
        return Err("its moves are not those that were played".into());
    }
    Ok((pair, games))
}

fn game(
    connection: &Connection,
    store: &Store,
    StoredPair { result: pair, versions, .. }: &StoredPair,
    index: usize,
) -> Result<StoredGame, Source> {
    let result = &pair.games[index];
    let entrants = result.seats.iter().map(|seat| &pair.entrants[seat.entrant]);
    let id = store.game_id(pair.number, index as u64);
    let query = match store.old {
        Some(_) => upgrade::MOVES,
        None => {
            "SELECT start, opening_length, reason, moves, figures, cause, exits FROM moves WHERE id = ?"
        }
    };
    let (record, cause, exits) = only_row(connection, query, id, |row| {
        let mut record = GameRecord {
            event: store.definition.name.clone(),
            round: format!("{}.{index}", pair.number),
            start: row.get(0)?,
            opening_length: row.get(1)?,
            reason: row.get(2)?,
            moves: figures::decode(row.get_ref(3)?.as_str()?, row.get_ref(4)?.as_str()?)?,
            margin: result.margin,
            termination: result.termination,
            ..GameRecord::default()
        };
        if let [first, second] = &result.seats[..] {
            record.players = [first, second].map(|seat| pair.entrants[seat.entrant].name.clone());
            record.score = Some(first.score);
        }
        if store.old.is_some() {
            let cause = upgrade::texts::cause(&record);
            let exits = upgrade::exits(result, &cause);
            return Ok((record, cause, exits));
        }
        let exits: Option<Vec<Option<Cause>>> = json(row, 6)?;
        Ok((record, json(row, 5)?, exits.unwrap_or_default()))
    })?;
    let mut exits = exits.into_iter();
    let seat = |(seat, entrant): (&Seat, &Entrant)| PlayedSeat {
        name: entrant.name.clone(),
        score: seat.score,
        points: seat.points,
        usage: seat.usage,
        exit: exits.next().flatten(),
    };
    let version = |seat: &Seat| Arc::clone(&store.versions[versions[seat.entrant]]);
    Ok(StoredGame {
        pair: pair.number,
        game: index as u64,
        seed: pair.seed.0,
        worker: pair.worker.clone(),
        scale: pair.scale,
        seats: result.seats.iter().zip(entrants.clone()).map(seat).collect(),
        entrants: entrants.cloned().collect(),
        versions: result.seats.iter().map(version).collect(),
        record,
        cause,
        details: details::read(connection, store, id)?,
    })
}

/// A pair with all that is stored of its games, so that it can be written again.
pub(super) fn played(
    connection: &Connection,
    store: &Store,
    number: u64,
) -> Result<(StoredPair, Vec<PlayedGame>), Source> {
    let (pair, games) = whole(connection, store, number)?;
    let played = |(stored, result): (StoredGame, &GameResult)| -> Result<PlayedGame, Source> {
        Ok(PlayedGame {
            record: stored.record,
            cause: stored.cause,
            seats: stored.seats,
            measures: result.measures.clone(),
            details: stored.details,
            trace: traces::read(connection, store, number, stored.game)?,
        })
    };
    let games = games.into_iter().zip(&pair.result.games).map(played).collect::<Result<_, _>>()?;
    Ok((pair, games))
}
