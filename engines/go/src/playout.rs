//! Random play that comes to a sensible end, for `uct`.

use joust_core::Generator;
use joust_search::uct::Domain;
use rand::RngExt;

use crate::bits::{Bits, WIDE};
use crate::rules::Go;
use crate::state::State;
use crate::vertex::Move;

impl Domain for Go {
    /// Any legal move that fills no eye of the mover's, and a pass only if there is none.
    fn playout_move(&self, state: &State, generator: &mut Generator) -> Move {
        let board = &state.now.board;
        let mut untried = board.empty() - board.eyes(state.now.mover);
        while let Some(point) = untried.nth(generator.random_range(0..untried.len().max(1) as u32))
        {
            if state.allows(point) {
                return Move::Stone(Bits::<WIDE>::vertex(point));
            }
            untried -= Bits::single(point);
        }
        Move::Pass
    }
}
