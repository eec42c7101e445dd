//! The crate as the harness sees it.

mod adjudication;
mod archives;
mod bots;
mod chess960;
mod endgame;
mod files;
mod krk;
mod peers;
mod rules;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use joust_core::erased::{GameKind, Rules};
use joust_core::{Detail, Effort, GameRecord, Invalid, Options, RecordedMove, Seed, Side, Turn};
use rand::seq::IndexedRandom;

fn chess() -> Arc<dyn Rules> {
    GameKind::from(joust_chess::package()).configure(&Options::default()).unwrap()
}

fn shared(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data/chess").join(name)
}

fn read(format: &str, text: &str, detail: Detail) -> Result<Vec<GameRecord>, Invalid> {
    let mut records = Vec::new();
    chess().read(format, text.as_bytes(), detail, &mut |_, record| {
        records.push(record);
        Ok(())
    })?;
    Ok(records)
}

fn line(record: &GameRecord) -> String {
    record.moves.iter().map(|mv| mv.text.as_str()).collect::<Vec<_>>().join(" ")
}

fn random_game(rules: &dyn Rules, start: Option<&str>, seed: u64) -> GameRecord {
    let (mut board, mut generator) = (rules.board(start).unwrap(), Seed(seed).generator());
    let mut record = GameRecord { start: start.map(str::to_owned), ..GameRecord::default() };
    loop {
        if let Turn::Over(outcome) = board.turn() {
            record.score = Some(outcome.winner.map_or(0.5, |side| f64::from(side == Side::First)));
            record.reason = outcome.reason.to_owned();
            return record;
        }
        let chosen = board.legal_moves().choose(&mut generator).unwrap().clone();
        record.moves.push(RecordedMove::bare(board.play(&chosen, Effort::Unknown).unwrap()));
    }
}
