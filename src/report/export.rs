//! Stored games and tables in formats for other programs.

use std::borrow::Cow;
use std::io::{self, Write};
use std::ops::Range;

use joust_core::erased::Rules;
use joust_core::{GameRecord, Options, RecordedMove, Table, Termination};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::store::{Store, StoredGame};

/// One game of `--format jsonl`. Without `figures`, it is the same wherever it was played.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Line {
    pub(crate) pair: Option<u64>,
    game: u64,
    pub(crate) players: [String; 2],
    pub(crate) start: Option<String>,
    pub(crate) opening: Vec<String>,
    pub(crate) moves: Vec<String>,
    pub(crate) score: Option<f64>,
    pub(crate) margin: Option<f64>,
    pub(crate) termination: Termination,
    reason: String,
    pub(crate) kind: Option<String>,
    seed: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    oracles: Option<[bool; 2]>,
    /// Each side's options, in a tuning run.
    #[serde(skip_serializing_if = "Option::is_none")]
    options: Option<[Options; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    figures: Option<Vec<Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    worker: Option<String>,
}

fn figures(RecordedMove { time, thought, .. }: &RecordedMove) -> Value {
    let (score, mate) = thought.score_or_mate();
    json!({
        "seconds": time.map(|time| time.as_secs_f64()), "nodes": thought.nodes, "depth": thought.depth,
        "score": score, "mate": mate, "confidence": thought.confidence,
    })
}

impl Line {
    fn of(store: &Store, stored: StoredGame, with_figures: bool) -> Self {
        let StoredGame { pair, game, seed, worker, entrants, record } = stored;
        let GameRecord { players, start, score, margin, termination, reason, .. } = record;
        let definition = &store.definition;
        let figures = with_figures
            .then(|| record.moves.iter().skip(record.opening_length).map(figures).collect());
        let mut texts = record.moves.into_iter().map(|mv| mv.text);
        let options = || {
            entrants.each_ref().map(|it| definition.engine(&it.engine).options_with(&it.options))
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
            seed,
            oracles: Some(entrants.each_ref().map(|it| definition.is_oracle(&it.engine)))
                .filter(|it| it.contains(&true)),
            options: definition.tune.is_some().then(options),
            figures,
            worker: worker.filter(|_| with_figures),
        }
    }
}

pub(crate) fn jsonl(
    store: &Store,
    pairs: Range<u64>,
    with_figures: bool,
    out: &mut impl Write,
) -> Result<()> {
    store.each_game(pairs, |game| {
        let written = serde_json::to_writer(&mut *out, &Line::of(store, game, with_figures));
        written.map_err(io::Error::from).and_then(|()| out.write_all(b"\n")).map_err(Error::output)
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
    game.entrants.each_ref().map(|it| {
        if store.definition.is_oracle(&it.engine) {
            format!("{} (oracle)", it.name)
        } else {
            it.name.clone()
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
    out.write_all(&csv_line(&headings.map(Value::from))).map_err(Error::output)?;
    store.each_game(pairs, |game| {
        let [first, second] = marked_players(store, &game);
        let it = Line::of(store, game, false);
        let cells = [
            json!(it.pair),
            json!(it.game),
            json!(first),
            json!(second),
            json!(it.score),
            json!(it.margin),
            json!(it.termination),
            json!(it.reason),
            json!(it.start),
            json!(it.opening.join(" ")),
            json!(it.moves.join(" ")),
        ];
        out.write_all(&csv_line(&cells)).map_err(Error::output)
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
        out.write_all(text.as_bytes()).map_err(Error::output)
    })
}
