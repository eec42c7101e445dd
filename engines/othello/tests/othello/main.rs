//! Othello through the interface that the harness uses.

mod archives;
mod bots;
mod formats;
mod public_data;
mod rules;
mod tools;

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use joust_core::erased::{Board, GameKind, Rules};
use joust_core::{
    Detail, Effort, Findings, GameRecord, Invalid, Observer, Options, ToolCall, ToolKind, Value,
};

fn rules() -> Arc<dyn Rules> {
    GameKind::from(joust_othello::package()).configure(&Options::default()).unwrap()
}

/// Options written as `name=value`, with commas between them.
fn options(text: &str) -> Options {
    let pairs = text
        .split(',')
        .filter(|pair| !pair.is_empty())
        .map(|pair| pair.split_once('=').expect("NAME=VALUE"));
    pairs.map(|(name, value)| (name, Value::Text(value.to_owned()))).collect()
}

fn after<'a>(rules: &'a dyn Rules, moves: &str) -> Box<dyn Board + 'a> {
    let mut board = rules.board(None).unwrap();
    for mv in moves.split_whitespace() {
        board.play(mv, Effort::Unknown).unwrap();
    }
    board
}

fn read(format: &str, bytes: impl AsRef<[u8]>) -> Result<Vec<GameRecord>, String> {
    let mut records = Vec::new();
    let read = rules().read(format, bytes.as_ref(), Detail::Moves, &mut |_, record| {
        records.push(record);
        Ok(())
    });
    read.map(|()| records).map_err(|error| error.to_string())
}

fn moves(record: &GameRecord) -> String {
    record.moves.iter().map(|mv| mv.text.as_str()).collect::<Vec<_>>().join(" ")
}

#[derive(Default)]
struct Rows(Mutex<Vec<serde_json::Value>>);

impl Observer for Rows {
    fn row(&self, row: serde_json::Value) {
        self.0.lock().unwrap().push(row);
    }
}

/// A tool's findings and rows.
fn run(
    kind: ToolKind,
    given: &str,
    inputs: &[PathBuf],
    threads: usize,
) -> Result<(Findings, Vec<serde_json::Value>), Invalid> {
    let rules = rules();
    let tool = rules.info().tools.iter().find(|tool| tool.kind == kind).unwrap();
    let call = ToolCall::new(options(given).resolve(&tool.options)?, inputs.to_vec(), threads);
    let rows = Rows::default();
    Ok(((tool.run)(&call, &rows)?, rows.0.into_inner().unwrap()))
}
