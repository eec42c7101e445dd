//! What the playouts say about the end of the game: who gets each point, and whether to pass.

use joust_core::{Seed, Side};

use super::tree::{Edge, Tally};
use crate::bits::{Bits, Cells, WIDE};
use crate::board::Board;
use crate::gogol::chores::{Chores, FEW_CONTESTED};
use crate::gogol::seen_by;
use crate::rollout::FastBoard;
use crate::state::State;
use crate::vertex::Vertex;

/// The playouts that tell the dead stones.
const COUNTING_PLAYOUTS: usize = 400;
/// Stones are surely dead or alive if their fate is the same in about this share of playouts.
const SURE: f64 = 0.75;
/// So few open points on the border are taken to be neutral.
const FEW_NEUTRAL: usize = 6;

/// Each point, with the shares of the playouts in which Black and White got it.
pub(in crate::gogol) type Holdings = Vec<(Vertex, [f32; 2])>;

/// The ends of the playouts from one position, for Black.
pub(super) struct Ends<const W: usize> {
    /// How often each side had each point.
    held: [Cells<u64>; 2],
    pub(super) margins: Tally,
    /// One for a win and minus one for a loss.
    pub(super) results: Tally,
}

impl<const W: usize> Ends<W> {
    pub(super) fn new() -> Self {
        let (margins, results) = Default::default();
        Self { held: [Cells::new(0), Cells::new(0)], margins, results }
    }

    pub(super) fn add(&mut self, areas: [Bits<W>; 2], margin: f64) {
        for (held, area) in self.held.iter_mut().zip(areas) {
            area.points().for_each(|point| held[point] += 1);
        }
        self.margins.add(margin, 1.0);
        self.results.add(if margin == 0.0 { 0.0 } else { margin.signum() }, 1.0);
    }

    pub(super) fn holdings(&self, area: Bits<W>) -> Holdings {
        let share = |times: u64| (times as f64 / self.margins.weight.max(1.0)) as f32;
        let shares = |point| self.held.each_ref().map(|held| share(held[point]));
        area.points().map(|point| (Bits::<W>::vertex(point), shares(point))).collect()
    }

    /// The strings whose points went to the enemy in more than a share of the playouts.
    fn lost(&self, board: &Board<W>, share: f64) -> Bits<W> {
        let lost_by = |side: Side| {
            let taken = &self.held[side.opponent().index()];
            board.stones(side).parts().filter(move |string| {
                let times: u64 = string.points().map(|point| taken[point]).sum();
                times as f64 > share * self.margins.weight * string.len() as f64
            })
        };
        Side::BOTH.into_iter().flat_map(lost_by).collect()
    }
}

/// The stones that most playouts capture. The answer depends on the position alone.
pub(super) fn dead_stones(state: &State) -> Bits<WIDE> {
    let (mut start, mut ends) = (FastBoard::<WIDE>::new(state), Ends::new());
    let mut generator = Seed(start.plain.hash()).generator();
    start.moves_left = usize::MAX;
    for _ in 0..COUNTING_PLAYOUTS {
        let mut board = start.clone();
        board.play_out(&mut generator, &mut Vec::new());
        ends.add(board.plain.areas(), 0.0);
    }
    ends.lost(&start.plain, 0.5)
}

/// How many more stones Black needed than White in a playout that began with these empty points.
///
/// A playout also fills its own territory, so only the stones on the border count. While much of
/// the border is open the sides take turns, and the mover is as likely as not to have one more.
pub(super) fn cost_of_closing<const W: usize>(
    mover: Side,
    empty: Bits<W>,
    [black, white]: [Bits<W>; 2],
) -> f64 {
    let [black, white] =
        [black & white.beside(), white & black.beside()].map(|border| (border & empty).len());
    match black + white {
        ..=FEW_NEUTRAL => black as f64 - white as f64,
        _ => seen_by(mover, 0.5),
    }
}

/// The moves that bring a game to its count. Under area scoring a won game is won by almost any
/// move, so the search alone would play on aimlessly.
#[derive(Clone, Copy)]
pub(super) struct Closing<const W: usize> {
    /// The neutral points to fill and the liberties of the stones to capture.
    chores: Bits<W>,
    /// Whether a pass is safe even if the opponent passes too.
    may_pass: bool,
    /// Whether nothing is left but to pass.
    is_done: bool,
}

impl<const W: usize> Closing<W> {
    pub(super) fn new(state: &State, board: &FastBoard<W>, ends: &Ends<W>) -> Self {
        let sound = board.sound_points() & state.legal_points().resized();
        let stuck = sound.is_empty();
        let open = Self { chores: Bits::EMPTY, may_pass: stuck, is_done: stuck };
        let dead = ends.lost(&board.plain, 0.5);
        let chores = Chores::new(state, dead);
        if stuck || ends.margins.weight == 0.0 || chores.contested.len() > FEW_CONTESTED {
            return open;
        }
        let mover = state.now.mover;
        let taken_off = if state.now.cleanup { Bits::EMPTY } else { dead.resized() };
        let count = seen_by(mover, state.margin_without(taken_off));
        let may_pass = count > 0.0 || count >= seen_by(mover, ends.margins.mean()) - 1.0;
        let is_clear = ends.lost(&board.plain, SURE) == ends.lost(&board.plain, 1.0 - SURE);
        let chores = (chores.contested | chores.captures) & sound;
        Self { chores, may_pass, is_done: may_pass && is_clear && chores.is_empty() }
    }

    pub(super) fn allows(&self, edge: &Edge) -> bool {
        edge.point.is_some() || self.may_pass
    }

    pub(super) fn wants(&self, edge: &Edge) -> bool {
        edge.point.map_or(self.is_done, |point| self.chores.has(point))
    }
}
