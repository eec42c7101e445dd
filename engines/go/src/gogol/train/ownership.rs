//! Whose each point was at the end of a recorded game, which is what prospects are learnt from.

use joust_core::{Seed, Side};

use crate::bits::{Bits, WIDE};
use crate::state::State;

const PLAYOUTS: usize = 32;
/// A point is a side's if it gets it in so many of the playouts.
const MAJORITY: usize = 20;

/// Each side's area at the end of a game with this margin for Black, if it can be told.
///
/// Records seldom mark dead stones, so they are found by random playouts. The result is trusted
/// only if it comes near the margin, which may have been counted by territory.
pub(super) fn areas(end: &State, margin: f64) -> Option<[Bits<WIDE>; 2]> {
    let board = end.now.board;
    if end.margin_without(Bits::EMPTY) == margin && end.is_over() {
        return Some(board.areas());
    }
    let mut generator = Seed(board.hash()).generator();
    let ends: [_; PLAYOUTS] = std::array::from_fn(|_| {
        board.played_out(end.now.mover, usize::MAX, &mut generator).areas()
    });
    let areas: [Bits<WIDE>; 2] = [0, 1].map(|side| {
        let held = |&point: &_| ends.iter().filter(|it| it[side].has(point)).count() >= MAJORITY;
        board.area.points().filter(held).collect()
    });
    let counted =
        areas[0].len() as f64 - areas[1].len() as f64 + crate::gogol::bonus(end, Side::First);
    ((counted - margin).abs() <= end.rules.size as f64 / 2.0).then_some(areas)
}

#[cfg(test)]
mod tests {
    use joust_core::{Game, Options, Value};

    use super::*;
    use crate::rules::Go;

    #[test]
    fn dead_stones_go_to_their_captor_if_the_result_agrees() {
        let rules = Go::with(&Options::from_iter([("size", Value::Integer(6))])).unwrap();
        let end = rules.start(Some(".X.XO./XXXXOO/.X.XO./XXXXOO/O..XO./...XOO black")).unwrap();
        assert_eq!(areas(&end, 4.5).map(|it| it.map(Bits::len)), Some([24, 12]));
        assert_eq!(areas(&end, -20.5), None);
    }
}
