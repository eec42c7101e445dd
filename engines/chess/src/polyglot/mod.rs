//! Polyglot books, which give weighted moves for positions. They are read as lines from the start.

mod key;

use cozy_chess::{Board, Piece, Square};
use joust_core::archive::{ArchiveFormat, Entry, EntrySink, Reading};
use joust_core::{Detail, Game, GameRecord, Invalid, Place, RecordedMove, Seed, Turn};

use crate::replay::OnChessboard;
use crate::variant::Variant;
use crate::{Chess, Move, Position};

/// The lines that are drawn. Every number up to 12 divides it, so simple weights come out exactly.
const DRAWS: u64 = 55_440;
const MOST_PLIES: usize = 100;

/// A key of 8 bytes, a move of 2, a weight of 2, and 4 that only engines which learn use.
type Record = [u8; 16];

pub(crate) fn format() -> ArchiveFormat<Chess> {
    ArchiveFormat::new("polyglot", &["bin"], read).only_openings()
}

fn key_of(record: &Record) -> u64 {
    (u128::from_be_bytes(*record) >> 64) as u64
}

fn weight_of(record: &Record) -> u64 {
    u16::from_be_bytes([record[10], record[11]]).into()
}

/// A record's move, if it is legal. Like cozy-chess, the format castles the king onto its rook.
fn move_of(record: &Record, board: &Board, variant: Variant) -> Option<Move> {
    let bits = usize::from(u16::from_be_bytes([record[8], record[9]]));
    let promotion = match bits >> 12 & 7 {
        0 => None,
        piece => Some(Piece::try_index(piece)?),
    };
    let [from, to] = [bits >> 6, bits].map(|square| Square::index(square & 63));
    let mv = Move::standard(board, cozy_chess::Move { from, to, promotion });
    mv.apply(board).ok()?;
    Some(if variant == Variant::Chess960 { mv.onto_rook(board) } else { mv })
}

fn records(bytes: &[u8]) -> Result<&[Record], Invalid> {
    let refuse =
        |cause| Invalid::new(format!("this is not a Polyglot book, or a damaged one: {cause}"));
    let (records, []) = bytes.as_chunks() else {
        return Err(refuse("its size is not a multiple of 16 bytes"));
    };
    match records.windows(2).position(|two| key_of(&two[0]) > key_of(&two[1])) {
        Some(index) => Err(refuse("its keys are not in order").at(Place::Record(index + 2))),
        None => Ok(records),
    }
}

/// A move that a book gives for a position.
struct Choice {
    mv: Move,
    weight: u64,
    place: Place,
}

/// The moves for a position. An illegal one is for another position that has the same key.
fn choices(records: &[Record], board: &Board, variant: Variant) -> Vec<Choice> {
    let key = key::of(board);
    let first = records.partition_point(|record| key_of(record) < key);
    let mut choices: Vec<Choice> = Vec::new();
    for (number, record) in (first + 1..).zip(&records[first..]) {
        if key_of(record) != key {
            break;
        }
        let weight = weight_of(record);
        let Some(mv) = move_of(record, board, variant).filter(|_| weight > 0) else { continue };
        match choices.iter_mut().find(|known| known.mv == mv) {
            Some(known) => known.weight += weight,
            None => choices.push(Choice { mv, weight, place: Place::Record(number) }),
        }
    }
    choices
}

/// Shares out draws by the weights. Each share is rounded up or down, so that it is right on average.
fn shares(draws: u64, choices: &[Choice], seed: Seed) -> impl Iterator<Item = u64> {
    let total: u64 = choices.iter().map(|choice| choice.weight).sum();
    let mut remainder = seed.0 % total;
    choices.iter().map(move |choice| {
        let owed = remainder + draws * choice.weight;
        remainder = owed % total;
        owed / total
    })
}

/// The draws that have all taken the same moves so far.
#[derive(Clone)]
struct Line {
    position: Position,
    moves: Vec<Move>,
    draws: u64,
    seed: Seed,
    /// That of the last move.
    place: Place,
}

fn read(game: &Chess, bytes: &[u8], reading: Reading, sink: &mut EntrySink) -> Result<(), Invalid> {
    if reading.detail == Detail::Results {
        return Err(Invalid::new("a Polyglot book holds openings, and no results"));
    }
    let records = records(bytes)?;
    let position = game.start(None)?;
    if choices(records, &position.board, game.variant()).is_empty() {
        return Err(Invalid::new("this Polyglot book has no move for the standard start"));
    }
    let start =
        Line { position, moves: Vec::new(), draws: DRAWS, seed: Seed(0), place: Place::Record(1) };
    let mut pending = vec![start];
    while let Some(line) = pending.pop() {
        let goes_on = line.moves.len() < reading.plies.min(MOST_PLIES)
            && matches!(game.turn(&line.position), Turn::Seat(_));
        let choices =
            if goes_on { choices(records, &line.position.board, game.variant()) } else { vec![] };
        if choices.is_empty() {
            let moves = line.moves.iter().map(|mv| RecordedMove::bare(mv.text())).collect();
            let mut entry = Entry::new(line.place, GameRecord { moves, ..GameRecord::default() });
            entry.weight = Some(line.draws);
            sink(Ok(entry))?;
            continue;
        }
        let shares = shares(line.draws, &choices, line.seed);
        for (choice, draws) in choices.iter().zip(shares).filter(|&(_, draws)| draws > 0) {
            let seed = line.seed.labelled(&choice.mv.text());
            let mut next = Line { draws, seed, place: choice.place, ..line.clone() };
            game.play(&mut next.position, choice.mv).expect("only legal moves are choices");
            next.moves.push(choice.mv);
            pending.push(next);
        }
    }
    Ok(())
}
