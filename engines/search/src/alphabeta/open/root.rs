//! Deepening in an open-ended game.

use joust_core::Clock;

use super::node::Node;
use super::{MATE, Open, OpenEnded};
use crate::alphabeta::budget::Stopped;
use crate::alphabeta::midgame::{INFINITY, UNKNOWN};
use crate::alphabeta::root::{Finding, Root, Search};
use crate::alphabeta::tree::Tree;

/// The last pass. With a check's extension it is still a height that can have cuts.
const DEEPEST: u32 = 62;

/// The moves that a game is taken to have left, however long it has lasted.
const MOVES_AHEAD: u32 = 24;

/// The nodes that the first pass gets whatever the budget. Only the wildest positions need more.
const GRACE: u64 = 5_000;

impl<G: OpenEnded> Search<'_, Open<G>> {
    /// Finds the best move that the budget allows, as an index into [`OpenEnded::moves`].
    /// `earlier` has the keys of the positions that led here, the latest last.
    pub fn think_after(mut self, earlier: &[u64], position: &G::Position) -> Finding {
        let game = self.domain.0;
        let node = Node::new(game, position.clone(), 0, earlier.len());
        self.history.recall(earlier);
        self.history.enter(&node);
        let count = self.history.list_for_quiescence(game, &node, true);
        let found = if count == 0 {
            Finding { value: node.blocked(game), confidence: Some(1.0), ..Finding::default() }
        } else {
            let moves = (0..count).map(|turn| self.history.in_turn(&node, turn)).collect();
            let mut root = Root { node, passed: false, moves, found: Finding::default() };
            // When the budget ends a pass, the root holds what was found until then.
            let _ = self.open_passes(&mut root);
            self.finding(&root)
        };
        let moves = |plies| (plies + 1) / 2 * found.value.signum();
        Finding { mate: plies_to_mate::<G>(found.value).map(moves), ..found }
    }

    fn open_passes(&mut self, root: &mut Root<Open<G>>) -> Result<(), Stopped> {
        self.budget.limit.clock = self.budget.limit.clock.map(understated);
        self.budget.arm(u32::MAX);
        self.budget.look_next_at(GRACE);
        self.deepen(root, 1)?;
        self.budget.look_next_at(0);
        if root.moves.len() == 1 && self.budget.limit.clock.is_some() {
            return Ok(());
        }
        for depth in 2..=self.budget.limit.depth.unwrap_or(DEEPEST).min(DEEPEST) {
            if plies_to_mate::<G>(root.found.value).is_some_and(|plies| plies < depth as i32) {
                break;
            }
            self.budget.check_pass()?;
            self.deepen(root, depth)?;
        }
        Ok(())
    }

    /// The value at depth 0.
    pub(in crate::alphabeta) fn at_the_horizon(mut self, position: &G::Position) -> i32 {
        let node = Node::new(self.domain.0, position.clone(), 0, 0);
        // A budget that is not armed stops nothing.
        self.quiesce(&node, UNKNOWN, -INFINITY, INFINITY).unwrap_or_default()
    }
}

/// The clock to plan by. A pass here takes several times as long as all before it, so a move takes
/// about half as much again as its share. Most of the increment is saved, which keeps a long game
/// well clear of the flag.
fn understated(clock: Clock) -> Clock {
    let moves = clock.moves_to_go.unwrap_or(MOVES_AHEAD);
    let moves_to_go = Some(moves.saturating_add(moves / 2));
    Clock { increment: clock.increment / 3, moves_to_go, ..clock }
}

fn plies_to_mate<G: OpenEnded>(value: i32) -> Option<i32> {
    (value.abs() > Open::<G>::LARGEST).then_some(MATE - value.abs())
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::alphabeta::allot;

    #[test]
    fn a_long_game_keeps_several_increments_in_hand() {
        let increment = Duration::from_millis(100);
        let mut clock = Clock { remaining: 100 * increment, increment, moves_to_go: None };
        for _ in 0..500 {
            let (soft, hard) = allot(understated(clock), u32::MAX);
            assert!(clock.remaining - hard > 5 * increment, "{clock:?}");
            // The mean, if each pass ends five times later than the last.
            clock.remaining = clock.remaining - hard.min(soft * 5 / 2) + increment;
        }
        assert!(clock.remaining < 20 * increment, "{clock:?}");
    }
}
