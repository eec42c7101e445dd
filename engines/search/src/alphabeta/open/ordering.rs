//! The line being searched, and the order of the moves along it.

use super::node::Node;
use super::{MOST_PLIES, OpenEnded};
use crate::alphabeta::table::NO_MOVE;

/// A quiet move's record stays within this either way.
const RECORD: i32 = 1 << 14;

/// What is kept for one distance from the root.
struct Frame<M> {
    moves: Vec<M>,
    /// The moves in the order to try them: a rank, the best lowest, and a byte for the index.
    order: Vec<i32>,
    /// The quiet moves that last cut off here.
    killers: [Option<M>; 2],
}

/// How far a node is through its moves. Each step waits until it is needed.
pub(in crate::alphabeta) enum Picker {
    Fresh,
    Listed,
    /// With so many of the ranked moves given out.
    Ranked(usize),
}

pub(in crate::alphabeta) struct Line<G: OpenEnded> {
    /// The keys of the game's earlier positions, and then of the line from the root.
    keys: Vec<u64>,
    root: usize,
    frames: Vec<Frame<G::Move>>,
    /// By slot: how well quiet moves have lately done.
    records: Vec<i32>,
}

impl<G: OpenEnded> Line<G> {
    pub(super) fn new() -> Self {
        let frame = |_| Frame { moves: Vec::new(), order: Vec::new(), killers: [None; 2] };
        Self {
            keys: vec![0; MOST_PLIES],
            root: 0,
            frames: (0..MOST_PLIES).map(frame).collect(),
            records: vec![0; G::SLOTS],
        }
    }

    /// Puts the game's earlier positions before the root.
    pub(super) fn recall(&mut self, earlier: &[u64]) {
        self.keys.splice(..self.root, earlier.iter().copied());
        self.root = earlier.len();
    }

    #[inline(always)]
    pub(super) fn enter(&mut self, node: &Node<G>) {
        self.keys[self.root + node.ply] = node.key;
    }

    /// Whether the position stands for the third time, or for the second since the root: what the
    /// players chose once they can choose again.
    #[inline(always)]
    pub(super) fn repeats(&self, node: &Node<G>) -> bool {
        let (mut back, mut seen) = (2, false);
        while back <= node.reach {
            if self.keys[self.root + node.ply - back] == node.key {
                if seen || back < node.ply {
                    return true;
                }
                seen = true;
            }
            back += 2;
        }
        false
    }

    #[inline(always)]
    pub(super) fn listed(&self, node: &Node<G>, index: u8) -> G::Move {
        self.frames[node.ply].moves[usize::from(index)]
    }

    #[inline(always)]
    pub(super) fn in_turn(&self, node: &Node<G>, turn: usize) -> u8 {
        self.frames[node.ply].order[turn] as u8
    }

    /// The index of the next move: the table's, promising forcing moves, killers, other quiet
    /// moves by their record, and then the rest.
    #[inline(always)]
    pub(super) fn pick(
        &mut self,
        game: G,
        node: &Node<G>,
        picker: &mut Picker,
        first: u8,
    ) -> Option<u8> {
        if matches!(picker, Picker::Fresh) {
            *picker = Picker::Listed;
            if usize::from(first) < self.list(node, |moves| game.moves(&node.position, moves)) {
                return Some(first);
            }
        }
        let turn = match *picker {
            Picker::Ranked(turn) => turn,
            _ => {
                self.rank(game, node, first);
                0
            }
        };
        *picker = Picker::Ranked(turn + 1);
        self.frames[node.ply].order.get(turn).map(|&item| item as u8)
    }

    /// Lists and ranks what quiescence search tries, and counts it.
    #[inline(always)]
    pub(super) fn list_for_quiescence(&mut self, game: G, node: &Node<G>, all: bool) -> usize {
        if all {
            self.list(node, |moves| game.moves(&node.position, moves));
            self.rank(game, node, NO_MOVE);
        } else {
            self.list(node, |moves| game.forcing_moves(&node.position, moves));
            let Frame { moves, order, .. } = &mut self.frames[node.ply];
            order.clear();
            for (index, &mv) in (0..).zip(&*moves) {
                let urgency = i32::from(game.urgency(&node.position, mv));
                if urgency > 0 {
                    order.push(-urgency << 8 | index);
                }
            }
            order.sort_unstable();
        }
        self.frames[node.ply].order.len()
    }

    #[inline(always)]
    fn list(&mut self, node: &Node<G>, fill: impl FnOnce(&mut Vec<G::Move>)) -> usize {
        let moves = &mut self.frames[node.ply].moves;
        moves.clear();
        fill(moves);
        moves.truncate(NO_MOVE.into());
        moves.len()
    }

    fn rank(&mut self, game: G, node: &Node<G>, tried: u8) {
        let Frame { moves, order, killers } = &mut self.frames[node.ply];
        order.clear();
        for (index, &mv) in (0..).zip(&*moves).filter(|&(index, _)| index != i32::from(tried)) {
            let merit = match i32::from(game.urgency(&node.position, mv)) {
                0 if killers[0] == Some(mv) => RECORD + 2,
                0 if killers[1] == Some(mv) => RECORD + 1,
                0 => self.records[game.slot(&node.position, mv)],
                urgency => urgency + urgency.signum() * 2 * RECORD,
            };
            order.push(-merit << 8 | index);
        }
        order.sort_unstable();
    }

    /// Credits a quiet move that cut off, at the cost of the quiet moves ranked before it.
    pub(super) fn reward(&mut self, game: G, node: &Node<G>, picker: &Picker, mv: u8, depth: u32) {
        let Frame { moves, order, killers } = &mut self.frames[node.ply];
        let best = moves[usize::from(mv)];
        if game.urgency(&node.position, best) != 0 {
            return;
        }
        if killers[0] != Some(best) {
            *killers = [Some(best), killers[0]];
        }
        let size = (32 * (depth * depth) as i32).min(RECORD / 8);
        let mut adjust = |mv, change: i32| {
            let record = &mut self.records[game.slot(&node.position, mv)];
            *record += change - *record * size / RECORD;
        };
        adjust(best, size);
        if let Picker::Ranked(turns) = *picker {
            let is_quiet = |item: &&i32| (**item >> 8).abs() < 2 * RECORD;
            for &item in order[..turns - 1].iter().filter(is_quiet) {
                adjust(moves[usize::from(item as u8)], -size);
            }
        }
    }
}
