//! Stored games and tables in formats for other programs.

use std::borrow::Cow;
use std::io::{self, Write};
use std::ops::Range;

use joust_core::erased::Rules;
use joust_core::{GameRecord, RecordedMove, Seed, Table};
use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::job::ExportedGame;
use crate::plan::RulesProgram;
use crate::store::{Store, StoredGame};

/// Whether an export has what differs from one playing of a game to the next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Contents {
    Moves,
    MovesAndFigures,
}

fn figures(RecordedMove { time, thought, .. }: &RecordedMove) -> Value {
    let (score, mate) = thought.score_or_mate();
    json!({
        "seconds": time.map(|time| time.as_secs_f64()), "nodes": thought.nodes, "depth": thought.depth,
        "score": score, "mate": mate, "confidence": thought.confidence,
    })
}

impl ExportedGame {
    fn of(store: &Store, stored: StoredGame, contents: Contents) -> Self {
        let with_figures = contents == Contents::MovesAndFigures;
        let StoredGame { pair, game, seed, worker, entrants, record } = stored;
        let GameRecord { players, start, score, margin, termination, reason, .. } = record;
        let definition = &store.definition;
        let figures = with_figures
            .then(|| record.moves.iter().skip(record.opening_length).map(figures).collect());
        let mut texts = record.moves.into_iter().map(|mv| mv.text);
        let options = || {
            entrants
                .each_ref()
                .map(|entrant| definition.engine(&entrant.engine).options_with(&entrant.options))
        };
        Self {
            pair: Some(pair),
            game,
            players,
            start,
            opening: texts.by_ref().take(record.opening_length).collect(),
            moves: texts.collect(),
            score,
            margin,
            termination,
            reason,
            kind: Some(definition.game.clone()),
            seed: match definition.rules_program {
                Some(_) => RulesProgram::chance_seed(Seed(seed)).0,
                None => seed,
            },
            oracles: Some(entrants.each_ref().map(|entrant| definition.is_oracle(&entrant.engine)))
                .filter(|oracles| oracles.contains(&true)),
            options: definition.tune.is_some().then(options),
            figures,
            worker: worker.filter(|_| with_figures),
        }
    }
}

pub(crate) fn jsonl(
    store: &Store,
    pairs: Range<u64>,
    contents: Contents,
    out: &mut impl Write,
) -> Result<()> {
    store.each_game(pairs, |game| {
        let written = serde_json::to_writer(&mut *out, &ExportedGame::of(store, game, contents));
        written.map_err(io::Error::from).and_then(|()| out.write_all(b"\n")).map_err(Error::Output)
    })
}

/// Text that a spreadsheet will not run as a formula.
fn inert(text: &str) -> Cow<'_, str> {
    if text.trim_start().starts_with(['=', '+', '-', '@']) {
        format!("'{text}").into()
    } else {
        text.into()
    }
}

fn csv_line<'a>(cells: impl IntoIterator<Item = &'a Value>) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new().buffer_capacity(256).from_writer(Vec::new());
    let texts = cells.into_iter().map(|cell| match cell {
        Value::Null => String::new(),
        Value::String(text) => inert(text).into_owned(),
        other => other.to_string(),
    });
    writer
        .write_record(texts)
        .ok()
        .and_then(|()| writer.into_inner().ok())
        .expect("memory takes every write")
}

pub(crate) fn table_csv(table: &Table) -> Vec<u8> {
    let headings: Vec<Value> = table.columns.iter().map(|heading| json!(heading)).collect();
    std::iter::once(&headings).chain(&table.rows).flat_map(csv_line).collect()
}

/// The players' names, with any oracle marked, for formats that have no other place for that.
pub(super) fn marked_players(store: &Store, game: &StoredGame) -> [String; 2] {
    game.entrants.each_ref().map(|entrant| {
        if store.definition.is_oracle(&entrant.engine) {
            format!("{} (oracle)", entrant.name)
        } else {
            entrant.name.clone()
        }
    })
}

pub(crate) fn csv(store: &Store, pairs: Range<u64>, out: &mut impl Write) -> Result<()> {
    let headings = [
        "pair",
        "game",
        "first",
        "second",
        "score",
        "margin",
        "termination",
        "reason",
        "start",
        "opening",
        "moves",
    ];
    out.write_all(&csv_line(&headings.map(Value::from))).map_err(Error::Output)?;
    store.each_game(pairs, |game| {
        let [first, second] = marked_players(store, &game);
        let line = ExportedGame::of(store, game, Contents::Moves);
        let cells = [
            json!(line.pair),
            json!(line.game),
            json!(first),
            json!(second),
            json!(line.score),
            json!(line.margin),
            json!(line.termination),
            json!(line.reason),
            json!(line.start),
            json!(line.opening.join(" ")),
            json!(line.moves.join(" ")),
        ];
        out.write_all(&csv_line(&cells)).map_err(Error::Output)
    })
}

pub(crate) fn records(
    store: &Store,
    pairs: Range<u64>,
    rules: &dyn Rules,
    format: &str,
    out: &mut impl Write,
) -> Result<()> {
    store.each_game(pairs, |game| {
        let record = GameRecord { players: marked_players(store, &game), ..game.record };
        let text = rules
            .write(format, &record)
            .map_err(|error| store.damaged(format!("game {}: {error}", record.round)))?;
        out.write_all(text.as_bytes()).map_err(Error::Output)
    })
}
