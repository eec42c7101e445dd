//! Random play that comes to a sensible end: for `uct`, and to tell the dead in a finished game.

use joust_core::{Generator, Outcome, Side};
use joust_search::uct::Domain;
use rand::RngExt;

use crate::bits::{Bits, NARROW, NARROW_SIZE};
use crate::board::Board;
use crate::gogol::bonus;
use crate::rules::Go;
use crate::state::State;

impl<const W: usize> Board<W> {
    /// The board after any legal move that fills no eye of the mover's, each equally likely.
    fn after_random(&self, mover: Side, generator: &mut Generator) -> Option<Self> {
        let mut untried = self.empty() - self.eyes(mover);
        loop {
            let point = untried.nth(generator.random_range(0..untried.len().max(1) as u32))?;
            match self.after(mover, point) {
                None => untried -= Bits::single(point),
                after => return after,
            }
        }
    }

    /// The board once neither side has such a move, or after so many. Only the simple ko holds,
    /// so a long cycle is cut off.
    pub(crate) fn played_out(
        mut self,
        mut mover: Side,
        most: usize,
        generator: &mut Generator,
    ) -> Self {
        let mut passed = false;
        for _ in 0..most.min(3 * self.area.len()) {
            match self.after_random(mover, generator) {
                Some(after) => (self, passed) = (after, false),
                None if passed => break,
                None => (self, passed) = (self.after_pass(), true),
            }
            mover = mover.opponent();
        }
        self
    }
}

impl Domain for Go {
    fn play_out(&self, state: State, generator: &mut Generator) -> Option<Side> {
        let (board, mover) = (state.now.board, state.now.mover);
        let left = if state.is_over() { 0 } else { state.rules.max_moves - state.moves.len() };
        let balance = match state.rules.size {
            ..=NARROW_SIZE => {
                board.resized::<NARROW>().played_out(mover, left, generator).area_balance()
            }
            _ => board.played_out(mover, left, generator).area_balance(),
        };
        Outcome::by_margin(balance + bonus(&state, Side::First), "played out").winner
    }
}
