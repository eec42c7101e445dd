//! Connecting and cutting two strings.

use joust_core::Side;
use joust_search::proof::Assessment;

use super::{Line, MoveList};
use crate::bits::Bits;
use crate::board::Board;

/// For so many plies the owner may bring the strings closer; then only cutting stones are chased.
const APPROACH_PLIES: usize = 4;
const LONGEST: usize = 100;

/// The ground between two strings.
struct Gap<const W: usize> {
    strings: [Bits<W>; 2],
    liberties: [Bits<W>; 2],
    common: Bits<W>,
}

impl<const W: usize> Gap<W> {
    fn new(board: &Board<W>, owner: Side, first: [Bits<W>; 2]) -> Self {
        let strings = first.map(|stones| board.stones(owner).joined_to(stones));
        let liberties = strings.map(|string| board.liberties(string));
        Self { strings, liberties, common: liberties[0] & liberties[1] }
    }

    /// The liberties of each string that lie beside one of the other's.
    fn links(&self) -> Bits<W> {
        let [a, b] = self.liberties;
        (a & (b - a).beside()) | (b & (a - b).beside())
    }

    /// The points diagonal to both strings, from where a third can join them.
    fn stepping_points(&self) -> Bits<W> {
        let [a, b] = self.strings;
        (a.diagonal()[0] & b.diagonal()[0]) - a - b
    }

    /// The enemy strings that have at most two liberties and part the strings from each other,
    /// or from a stepping stone.
    fn weak_cutters(&self, board: &Board<W>, cutter: Side, steps: Bits<W>) -> Bits<W> {
        let ([a, b], steps) = (self.strings.map(Bits::beside), steps.beside());
        let cutting = board.stones(cutter).parts_at(a | steps);
        let cutting =
            cutting.filter(|it| [a, b, steps].iter().filter(|&&by| it.meets(by)).count() > 1);
        cutting.filter(|&it| board.liberties(it).len() <= 2).collect()
    }
}

pub(super) fn assess<const W: usize>(
    line: &Line<W>,
    owner: Side,
    first: [Bits<W>; 2],
) -> Assessment {
    let gap = Gap::new(&line.board, owner, first);
    let [a, b] = gap.liberties;
    if a.is_empty() || b.is_empty() || line.plies > LONGEST {
        return Assessment::Decided(false);
    }
    let (prover_moves, common, total) = (line.mover == owner, gap.common.len(), (a | b).len());
    if gap.strings[0] == gap.strings[1] {
        // Joining into atari connects nothing.
        return Assessment::Decided(total > 1);
    }
    let assured = if prover_moves { common > 0 && total > 2 } else { common > 1 && total > 3 };
    if assured && line.plies > 0 && line.board.ko.is_none() {
        return Assessment::Decided(true);
    }
    Assessment::Open { prover_moves, breadth: 1 + common as u32 }
}

pub(super) fn moves<const W: usize>(
    line: &Line<W>,
    owner: Side,
    first: [Bits<W>; 2],
    list: &mut MoveList<W>,
) {
    let (board, cutter) = (&line.board, owner.opponent());
    let gap = Gap::new(board, owner, first);
    let (both, steps) =
        (gap.strings[0] | gap.strings[1], gap.stepping_points() & board.stones(owner));
    let cutters = gap.weak_cutters(board, cutter, steps);
    let shortage =
        |most| -> Bits<W> { gap.liberties.into_iter().filter(|it| it.len() <= most).collect() };
    list.add(gap.common);
    list.add(board.liberties(cutters));
    if line.plies < APPROACH_PLIES {
        list.add(gap.links());
    }
    if line.plies < 3 * APPROACH_PLIES {
        list.add(steps.beside() & (gap.liberties[0] | gap.liberties[1]));
    }
    if line.mover == owner {
        if line.plies < APPROACH_PLIES {
            list.add((gap.stepping_points() & board.empty()) - board.area.inner());
        }
        if line.plies < 2 * APPROACH_PLIES {
            list.add(board.last_liberties(cutter, both, 1));
            list.add(shortage(1));
        }
    } else {
        list.add(board.last_liberties(owner, cutters, 1));
        list.add(shortage(if line.plies < 2 * APPROACH_PLIES { 2 } else { 1 }));
        if gap.common.is_empty() && (cutters.is_empty() || list.moves.is_empty()) {
            list.add_pass();
        }
    }
}
