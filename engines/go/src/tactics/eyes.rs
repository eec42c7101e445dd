//! Making and killing eyes within a space. Play stays inside it, but for ataris at its rim.

use joust_core::Side;
use joust_search::proof::Assessment;

use super::{Line, MoveList};
use crate::bits::Bits;
use crate::board::Board;

/// An empty, soundly walled space of this size has no killing shape.
const ROOMY: usize = 7;
const LONGEST: usize = 24;

pub(super) fn assess<const W: usize>(
    line: &Line<W>,
    owner: Side,
    string: Bits<W>,
    space: Bits<W>,
    wanted: usize,
) -> Assessment {
    let board = &line.board;
    if !board.stones(owner).meets(string) || line.plies > LONGEST {
        return Assessment::Decided(false);
    }
    if sure_eyes(board, owner, space) >= wanted {
        return Assessment::Decided(true);
    }
    let enemy = board.stones(owner.opponent());
    let outside = board.area - board.stones(owner) - space;
    let intruders = (enemy - space) | (enemy & space).joined_to(outside.beside());
    let enough = |intruders: Bits<W>| {
        let spoilt = intruders.grown() | (outside - enemy).beside() | board.falsified_by(intruders);
        let possible = space - board.stones(owner) - spoilt;
        // Two neighbouring points are one eye.
        possible.len() > wanted || (possible.len() == wanted && !possible.meets(possible.beside()))
    };
    let in_atari = || -> Bits<W> {
        let near = enemy.parts_at(space.grown());
        near.filter(|&it| board.liberties(it).len() == 1).collect()
    };
    if !enough(intruders) && !enough(intruders - in_atari()) {
        return Assessment::Decided(false);
    }
    Assessment::Open {
        prover_moves: line.mover == owner,
        breadth: (space & board.empty()).len() as u32,
    }
}

/// Counts the walled-in parts of the space that hold a point which cannot be made false.
fn sure_eyes<const W: usize>(board: &Board<W>, owner: Side, space: Bits<W>) -> usize {
    let hollow = board.area - board.stones(owner);
    let inside = hollow & space;
    let enclosed = inside - inside.joined_to((hollow - space).beside());
    if enclosed.is_empty() {
        return 0;
    }
    // A false point can take a throw-in, which falsifies its own diagonals in turn.
    let sound = enclosed - board.falsified_by(hollow - enclosed);
    let sound = sound - board.falsified_by(hollow - sound);
    if sound.is_empty() || !board.last_liberties(owner, enclosed, 1).is_empty() {
        return 0;
    }
    let roomy = |part: Bits<W>| (part & sound).len() >= ROOMY && (part - board.empty()).is_empty();
    enclosed.parts_at(sound).map(|part| 1 + usize::from(roomy(part))).sum()
}

pub(super) fn moves<const W: usize>(
    line: &Line<W>,
    owner: Side,
    space: Bits<W>,
    list: &mut MoveList<W>,
) {
    let board = &line.board;
    let inside = (space & board.empty()) - board.eyes(owner);
    // Vital points are those with most neighbours in the space.
    list.add(
        inside.points().filter(|&it| (Bits::single(it).beside() & inside).len() > 1).collect(),
    );
    list.add(inside);
    list.add(board.last_liberties(owner.opponent(), space, 1));
    if line.mover == owner {
        list.add(board.rescues(owner, space));
    } else {
        list.add(board.last_liberties(owner, space, 2));
        list.add_pass();
    }
}
