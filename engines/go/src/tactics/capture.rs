//! Saving and capturing a string: ladders, nets, snapbacks and short races.

use joust_core::Side;
use joust_search::proof::Assessment;

use super::{Line, MoveList};
use crate::bits::Bits;

/// A string with more liberties is out of tactical danger.
pub(crate) const MOST_LIBERTIES: usize = 3;
/// For so many plies the attacker may chase a string of three liberties; then only of two.
const LOOSE_PLIES: usize = 4;
/// For so many plies the attacker may cast a net; then every move must be atari.
const NET_PLIES: usize = 6;
/// Longer than any ladder, so that only kos come to this.
const LONGEST: usize = 120;

pub(super) fn assess<const W: usize>(line: &Line<W>, owner: Side, first: Bits<W>) -> Assessment {
    let string = line.board.stones(owner).joined_to(first);
    let liberties = line.board.liberties(string).len();
    let prover_moves = line.mover == owner;
    let most = if line.plies < LOOSE_PLIES { MOST_LIBERTIES } else { 2 };
    match liberties {
        0 => Assessment::Decided(false),
        _ if liberties > most || line.plies > LONGEST => Assessment::Decided(true),
        1 if !prover_moves && line.plies > 0 && line.board.ko.is_none() => {
            Assessment::Decided(false)
        }
        _ => Assessment::Open { prover_moves, breadth: (liberties * liberties) as u32 },
    }
}

pub(super) fn moves<const W: usize>(
    line: &Line<W>,
    owner: Side,
    first: Bits<W>,
    list: &mut MoveList<W>,
) {
    let (board, attacker) = (&line.board, owner.opponent());
    let string = board.stones(owner).joined_to(first);
    let liberties = board.liberties(string);
    let count = liberties.len();
    if line.mover == owner {
        list.add(liberties);
        list.add(board.last_liberties(attacker, string, 1));
        if count > 1 {
            list.add(board.last_liberties(attacker, string, count));
            list.add(board.liberties(liberties));
            // In a seki every move loses.
            list.add_pass();
        }
    } else {
        list.add(liberties);
        if count > 1 {
            list.add(board.rescues(attacker, string));
        }
        if count == 2 && line.plies < NET_PLIES {
            list.add(board.liberties(liberties));
        }
    }
}
