//! One pair from its rows, checked before it is believed.

use joust_core::text::quoted;
use joust_core::{GameRecord, Seed, Termination};
use rusqlite::types::Type;
use rusqlite::{Connection, Row};
use serde::de::DeserializeOwned;

use super::upgrade::texts;
use super::{Store, StoredGame, details, figures};
use crate::error::Source;
use crate::job::{Entrant, GameResult, PairResult, Usage};
use crate::plan::Seating;

const GAME_SCORES: [f64; 3] = [0.0, 0.5, 1.0];

pub(super) fn json<T: DeserializeOwned>(row: &Row, column: usize) -> rusqlite::Result<T> {
    let text = row.get_ref(column)?.as_str_or_null()?.unwrap_or("null");
    serde_json::from_str(text).map_err(|error| {
        rusqlite::Error::FromSqlConversionFailure(column, Type::Text, error.into())
    })
}

fn only_row<T>(
    connection: &Connection,
    query: &str,
    key: u64,
    read: impl FnOnce(&Row) -> Result<T, Source>,
) -> Result<T, Source> {
    let mut statement = connection.prepare_cached(query)?;
    read(statement.query([key])?.next()?.ok_or("it is missing, in whole or in part")?)
}

pub(super) fn result(
    connection: &Connection,
    store: &Store,
    number: u64,
) -> Result<PairResult, Source> {
    let query =
        "SELECT first, second, score, margin, duplicate, opening_hash, play_hash, worker, seed
        FROM pairs WHERE pair = ?";
    let mut pair = only_row(connection, query, number, |row| {
        Ok(PairResult {
            number,
            names: [row.get(0)?, row.get(1)?],
            score: row.get(2)?,
            margin: row.get(3)?,
            duplicate: row.get(4)?,
            opening_hash: row.get::<_, i64>(5)? as u64,
            play_hash: row.get::<_, Option<i64>>(6)?.map(|hash| hash as u64),
            worker: row.get(7)?,
            scale: None,
            seed: Seed(row.get::<_, i64>(8)? as u64),
            games: Vec::with_capacity(2),
        })
    })?;
    if store.definition.scale {
        let query = "SELECT factor FROM scales WHERE pair = ?";
        pair.scale = Some(only_row(connection, query, number, |row| Ok(row.get(0)?))?);
    }
    let query = "SELECT game, swapped, score, margin, termination, measures,
            moves0, seconds0, nodes0, overruns0, moves1, seconds1, nodes1, overruns1
        FROM games WHERE pair = ? ORDER BY game";
    let mut statement = connection.prepare_cached(query)?;
    let mut games = statement.query([number])?;
    while let Some(row) = games.next()? {
        if row.get::<_, usize>(0)? != pair.games.len() {
            return Err("it lacks a game".into());
        }
        pair.games.push(game_result(row)?);
    }
    check(&pair, store)?;
    Ok(pair)
}

fn game_result(row: &Row) -> Result<GameResult, Source> {
    let usage = |at: usize| -> rusqlite::Result<Usage> {
        Ok(Usage {
            moves: row.get(at)?,
            seconds: row.get(at + 1)?,
            nodes: row.get(at + 2)?,
            overruns: row.get(at + 3)?,
        })
    };
    let ending = row.get_ref(4)?.as_str()?;
    let termination = Termination::ALL.into_iter().find(|kind| kind.name() == ending);
    Ok(GameResult {
        swapped: row.get(1)?,
        score: row.get(2)?,
        margin: row.get(3)?,
        termination: termination.ok_or_else(|| format!("a game ends by {}", quoted(ending)))?,
        measures: json::<Option<_>>(row, 5)?.unwrap_or_default(),
        usage: [usage(6)?, usage(10)?],
    })
}

fn check(pair: &PairResult, store: &Store) -> Result<(), String> {
    let definition = &store.definition;
    let [first, second] = &pair.names;
    if first == second {
        return Err(format!("{} plays itself", quoted(first)));
    }
    // A tuner makes up names.
    if let Some(stranger) =
        pair.names.iter().find(|name| definition.tune.is_none() && !store.engines.contains(*name))
    {
        return Err(format!("{} is no engine of this run", quoted(stranger)));
    }
    let is_seated = |seats: Seating| pair.games.iter().map(|game| &game.swapped).eq(seats.swaps());
    // A tuner may confirm its winner from both sides.
    if !((0..2).any(|round| is_seated(definition.schedule.seats.in_round(round)))
        || definition.tune.is_some() && is_seated(Seating::Swap))
    {
        return Err("it lacks a game, or has one from the wrong side".to_owned());
    }
    for game in &pair.games {
        if !GAME_SCORES.contains(&game.score) {
            return Err(format!("a game has the score {}", game.score));
        }
        let spent = game.usage.iter().flat_map(|usage| [usage.seconds, usage.nodes.unwrap_or(0.0)]);
        if let Some(wrong) = spent.into_iter().find(|amount| !(0.0..f64::INFINITY).contains(amount))
        {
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

pub(super) fn games(
    connection: &Connection,
    store: &Store,
    number: u64,
) -> Result<Vec<StoredGame>, Source> {
    let (pair, definition) = (result(connection, store, number)?, &store.definition);
    let query = "SELECT seed, entrants FROM pairs WHERE pair = ?";
    let (seed, tuned): (i64, Option<[Entrant; 2]>) =
        only_row(connection, query, number, |row| Ok((row.get(0)?, json(row, 1)?)))?;
    let entrants = tuned.unwrap_or_else(|| pair.names.each_ref().map(|name| Entrant::plain(name)));
    for (entrant, name) in entrants.iter().zip(&pair.names) {
        if entrant.name != *name || !store.engines.contains(&entrant.engine) {
            return Err(format!("{} is no entrant of this run", quoted(name)).into());
        }
    }
    let read = |(game, result): (u64, &GameResult)| {
        let mut entrants = entrants.clone();
        entrants.rotate_left(result.swapped.into());
        let query = "SELECT start, opening_length, reason, moves, figures FROM moves WHERE id = ?";
        let record = only_row(connection, query, 2 * number + game, |row| {
            Ok(GameRecord {
                event: definition.name.clone(),
                round: format!("{number}.{game}"),
                players: entrants.each_ref().map(|entrant| entrant.name.clone()),
                start: row.get(0)?,
                opening_length: row.get(1)?,
                reason: row.get(2)?,
                moves: figures::decode(row.get_ref(3)?.as_str()?, row.get_ref(4)?.as_str()?)?,
                score: Some(result.score),
                margin: result.margin,
                termination: result.termination,
            })
        })?;
        let details = details::read(connection, 2 * number + game)?;
        let (seed, worker) = (seed as u64, pair.worker.clone());
        Ok(StoredGame {
            pair: number,
            game,
            seed,
            worker,
            scale: pair.scale,
            entrants,
            cause: texts::cause(&record),
            record,
            details,
        })
    };
    let games: Vec<StoredGame> = (0..).zip(&pair.games).map(read).collect::<Result<_, Source>>()?;
    let records = || games.iter().map(|game| &game.record);
    // With a rules program, the hash of the play also covers what is not stored.
    let is_hashed = definition.rules_program.is_none();
    if records().any(|record| record.opening_length > record.moves.len())
        || is_hashed
            && pair.play_hash.is_some_and(|hash| hash != PairResult::hash_of_moves(records()).0)
    {
        return Err("its moves are not those that were played".into());
    }
    Ok(games)
}
