//! The end of a game: the points still to be filled, and the dead stones still to be taken.

use joust_core::Side;

use crate::bits::Bits;
use crate::state::State;
use crate::vertex::Move;

/// With more points than this between the sides there is surely something to gain.
pub(super) const FEW_CONTESTED: usize = 16;

/// What must be played before the count, even if the evaluation has already taken it for granted.
pub(super) struct Chores<const W: usize> {
    /// The points in spaces that living stones of both colours touch.
    pub(super) contested: Bits<W>,
    /// The points that only the opponent's living stones reach.
    pub(super) foreign: Bits<W>,
    /// While the opponent plays on: the moves towards capturing the dead stones.
    pub(super) captures: Bits<W>,
    pub(super) prisoners: usize,
}

impl<const W: usize> Chores<W> {
    pub(super) fn new(state: &State, dying: Bits<W>) -> Self {
        let cleanup = state.now.cleanup;
        let (board, mover) = (state.now.board.resized().after_pass(), state.now.mover);
        let open = board.empty() | dying;
        let [black, white] =
            Side::BOTH.map(|side| open.joined_to((board.stones(side) - dying).beside()));
        let theirs = dying & board.stones(mover.opponent());
        // Dead stones that the opponent keeps adding to can come to life, and taking them is free.
        let has_passed = state.moves.iter().rev().skip(1).step_by(2).any(|&mv| mv == Move::Pass);
        let pressed =
            state.recent()[0].is_some_and(|it| has_passed || theirs.has(Bits::<W>::point(it)));
        let prisoners = if cleanup || pressed { theirs } else { Bits::EMPTY };
        let liberties = board.liberties(prisoners);
        // A liberty where a stone would be in atari needs a move of approach first.
        let is_tight = |&point: &_| {
            let after = board.after(mover, point);
            after.is_none_or(|it| it.liberties(it.string(mover, point)).len() < 2)
        };
        let tight: Bits<W> = liberties.points().filter(is_tight).collect();
        let walls: Bits<W> = board.strings_beside(mover, tight).collect();
        let approaches =
            if tight == liberties { board.liberties(tight | walls) } else { Bits::EMPTY };
        // A board with one colour is all contested, so that the other side does not pass it away.
        let barren = open.len() > board.area.len() - FEW_CONTESTED / 2 && !cleanup;
        let contested = board.empty() & if barren { open } else { black & white };
        let foreign = [white - black, black - white][mover.index()];
        Self { contested, foreign, captures: liberties | approaches, prisoners: prisoners.len() }
    }
}
