//! Finding the move that an engine came to regret.

use joust_core::erased::Rules;
use joust_core::{GameRecord, Opening, Score, Side};

use crate::job::Collapse;
use crate::player::Mover;

/// In pawns, as are the rest. A mate counts as this, and so does any larger score.
const DECISIVE: f64 = 10.0;
const LEAST_FALL: f64 = 2.0;
/// A fall matters only from a game that was not yet lost to one that is no longer won.
const ADVANTAGE: f64 = 1.0;

fn pawns(score: Score) -> f64 {
    match score {
        Score::Value(pawns) => pawns.clamp(-DECISIVE, DECISIVE),
        Score::Mate(moves) => {
            if moves > 0 {
                DECISIVE
            } else {
                -DECISIVE
            }
        }
    }
}

pub(super) fn find(rules: &dyn Rules, record: &GameRecord, movers: &[Mover]) -> Option<Collapse> {
    let falls = record.moves.windows(3).enumerate().filter_map(|(index, moves)| {
        let (before, after) = (moves[0].thought.score?, moves[2].thought.score?);
        let fall = pawns(before) - pawns(after);
        let matters = fall >= LEAST_FALL && pawns(before) > -ADVANTAGE && pawns(after) < ADVANTAGE;
        matters.then_some((index, before, after, fall))
    });
    let (index, before, after, fall) =
        falls.rev().max_by(|one, other| one.3.total_cmp(&other.3))?;
    let moves = record.moves[..index].iter().map(|mv| mv.text.clone()).collect();
    let board = rules.open(&Opening { start: record.start.clone(), moves }).ok()?;
    let (side, text) = (movers[index].side, board.describe_move(&record.moves[index].text)?);
    let mv = match board.counters() {
        Some(counters) if side == Side::First => format!("{}. {text}", counters.move_number),
        Some(counters) => format!("{}... {text}", counters.move_number),
        None => text,
    };
    let engine = record.players[side.index()].clone();
    Some(Collapse { engine, ply: index as u64 + 1, mv, before, after, fall })
}
