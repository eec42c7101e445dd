//! The binary game files of the WTHOR base. Names are in other files, so players are numbers here.

use joust_core::archive::{Entry, EntrySink, Reading};
use joust_core::{Detail, GameRecord, Invalid, Place};

use super::{Replay, score_of};
use crate::{Move, Othello, Position};

const HEADER: usize = 16;
const RECORD: usize = 68;

pub(super) fn read(
    _: &Othello,
    bytes: &[u8],
    reading: Reading,
    sink: &mut EntrySink,
) -> Result<(), Invalid> {
    let Some((header, body)) = bytes.split_first_chunk::<HEADER>() else {
        return Err(Invalid::new("the file is too short for a WTHOR header"));
    };
    if !matches!(header[12], 0 | 8) {
        let size = header[12];
        return Err(Invalid::new(format!(
            "not a WTHOR file of 8x8 games: its board size is {size}"
        )));
    }
    let count = u32::from_le_bytes([header[4], header[5], header[6], header[7]]);
    let (records, rest) = body.as_chunks::<RECORD>();
    if records.len() as u64 != u64::from(count) || !rest.is_empty() {
        return Err(Invalid::new(format!(
            "the WTHOR header promises {count} games of {RECORD} bytes, but {} bytes follow",
            body.len()
        )));
    }
    for (place, record) in (1..).map(Place::Record).zip(records) {
        let game = game(record, reading).map_err(|error| error.at(place));
        sink(game.map(|game| Entry::new(place, game)))?;
    }
    Ok(())
}

fn game(record: &[u8; RECORD], reading: Reading) -> Result<GameRecord, Invalid> {
    let number = |at: usize| u16::from_le_bytes([record[at], record[at + 1]]);
    let black_discs = record[6];
    if black_discs > 64 {
        return Err(Invalid::new(format!("Black's score is {black_discs}, over 64 discs")));
    }
    let mut replay = Replay::new(Position::START, reading.plies);
    if reading.detail == Detail::Moves {
        for &code in record[8..].iter().take_while(|&&code| code != 0) {
            if replay.is_cut() {
                break;
            }
            let (row @ 1..=8, column @ 1..=8) = (code / 10, code % 10) else {
                return Err(Invalid::new(format!("the move byte {code} is no square")));
            };
            replay.play(Move::at(8 * (row - 1) + column - 1))?;
        }
    }
    let margin = 2.0 * f64::from(black_discs) - 64.0;
    Ok(GameRecord {
        event: format!("tournament {}", number(0)),
        players: [2, 4].map(|at| format!("player {}", number(at))),
        score: Some(score_of(margin)),
        margin: Some(margin),
        ..replay.record()
    })
}
