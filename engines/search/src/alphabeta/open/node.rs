//! The search's steps in an open-ended game: draws, mates, checks and quiescence.

use std::ops::ControlFlow;

use super::ordering::{Line, Picker};
use super::{MATE, MOST_PLIES, Open, OpenEnded};
use crate::alphabeta::budget::Stopped;
use crate::alphabeta::midgame::UNKNOWN;
use crate::alphabeta::root::Search;
use crate::alphabeta::tree::{PickContext, Tree};

pub(in crate::alphabeta) struct Node<G: OpenEnded> {
    pub(super) position: G::Position,
    pub(super) key: u64,
    /// The distance from the root.
    pub(super) ply: usize,
    /// How many plies back a repetition may lie.
    pub(super) reach: usize,
    in_check: bool,
    follows_null_move: bool,
}

impl<G: OpenEnded> Node<G> {
    #[inline(always)]
    pub(super) fn new(game: G, position: G::Position, ply: usize, reach: usize) -> Self {
        Self {
            key: game.key(&position),
            ply,
            reach: reach.min(game.reversible_plies(&position)),
            in_check: game.in_check(&position),
            follows_null_move: false,
            position,
        }
    }

    /// The value if the mover has no move.
    pub(super) fn blocked(&self, game: G) -> i32 {
        if game.is_lost(&self.position) { self.ply as i32 - MATE } else { 0 }
    }
}

/// A mate's value, seen from so many plies further on.
#[inline(always)]
fn nearer<G: OpenEnded>(value: i32, plies: i32) -> i32 {
    if value.abs() > Open::<G>::LARGEST { value + value.signum() * plies } else { value }
}

impl<G: OpenEnded> Tree for Open<G> {
    type Node = Node<G>;
    type History = Line<G>;
    type Picker = Picker;

    const UNIT: i32 = G::STEP;
    const LARGEST: i32 = 20_000;
    const WINDOW: i32 = G::STEP / 4 + 1;

    fn history() -> Line<G> {
        Line::new()
    }

    #[inline(always)]
    fn hash(self, node: &Node<G>) -> u64 {
        node.key
    }

    #[inline(always)]
    fn stage_of(self, node: &Node<G>) -> u32 {
        self.0.stage(&node.position)
    }

    #[inline(always)]
    fn evaluate(search: &mut Search<Self>, node: &Node<G>) -> i32 {
        search.domain.0.evaluate(&node.position).clamp(-Self::LARGEST, Self::LARGEST)
    }

    fn visit<const PV: bool>(
        search: &mut Search<Self>,
        node: &Node<G>,
        static_eval: i32,
        depth: u32,
        alpha: i32,
        beta: i32,
    ) -> Result<i32, Stopped> {
        if depth == 0 && !node.in_check {
            return search.quiesce(node, static_eval, alpha, beta);
        }
        match search.enter(node, alpha, beta) {
            Some(value) => Ok(value),
            None => search.interior::<PV>(
                node,
                static_eval,
                depth + u32::from(node.in_check),
                alpha,
                beta,
            ),
        }
    }

    #[inline(always)]
    fn expand<const PV: bool>(
        _: &mut Search<Self>,
        _: &Node<G>,
        _: u32,
        _: i32,
        _: i32,
    ) -> Result<ControlFlow<i32, Picker>, Stopped> {
        Ok(ControlFlow::Continue(Picker::Fresh))
    }

    #[inline(always)]
    fn pick(
        search: &mut Search<Self>,
        node: &Node<G>,
        picker: &mut Picker,
        context: PickContext,
    ) -> Result<Option<(u8, i32)>, Stopped> {
        let mv = search.history.pick(search.domain.0, node, picker, context.first);
        Ok(mv.map(|mv| (mv, UNKNOWN)))
    }

    #[inline(always)]
    fn child(search: &Search<Self>, node: &Node<G>, mv: u8, _: u32) -> Node<G> {
        let game = search.domain.0;
        let position = game.play(&node.position, search.history.listed(node, mv));
        Node::new(game, position, node.ply + 1, node.reach + 1)
    }

    #[inline(always)]
    fn reward(search: &mut Search<Self>, node: &Node<G>, picker: &Picker, mv: u8, depth: u32) {
        search.history.reward(search.domain.0, node, picker, mv, depth);
    }

    fn if_blocked(self, node: &Node<G>) -> Option<i32> {
        Some(node.blocked(self.0))
    }

    #[inline(always)]
    fn may_cut(node: &Node<G>, beta: i32) -> bool {
        !node.in_check && beta.abs() < Self::LARGEST
    }

    #[inline(always)]
    fn null_child(self, node: &Node<G>) -> Option<Node<G>> {
        let position = self.0.null_move(&node.position).filter(|_| !node.follows_null_move)?;
        Some(Node { follows_null_move: true, ..Node::new(self.0, position, node.ply + 1, 0) })
    }

    #[inline(always)]
    fn to_table(node: &Node<G>, value: i32) -> i32 {
        nearer::<G>(value, node.ply as i32)
    }

    #[inline(always)]
    fn from_table(node: &Node<G>, value: i32) -> i32 {
        nearer::<G>(value, -(node.ply as i32))
    }
}

impl<G: OpenEnded> Search<'_, Open<G>> {
    /// Puts a node on the line, and gives its value or a bound if that needs no search.
    #[inline(always)]
    fn enter(&mut self, node: &Node<G>, alpha: i32, beta: i32) -> Option<i32> {
        let (worst, best) = (node.ply as i32 - MATE, MATE - node.ply as i32 - 1);
        let value = if self.history.repeats(node) || self.domain.0.is_drawn(&node.position) {
            0
        } else if node.ply + 1 >= MOST_PLIES {
            self.evaluate(node)
        } else if best <= alpha {
            best
        } else if worst >= beta {
            worst
        } else {
            self.history.enter(node);
            return None;
        };
        self.nodes += 1;
        Some(value)
    }

    /// Follows forcing moves and the answers to checks. The mover may otherwise stand still.
    pub(super) fn quiesce(
        &mut self,
        node: &Node<G>,
        mut static_eval: i32,
        mut alpha: i32,
        beta: i32,
    ) -> Result<i32, Stopped> {
        if let Some(value) = self.enter(node, alpha, beta) {
            return Ok(value);
        }
        self.budget.check(self.nodes)?;
        self.nodes += u64::from(static_eval == UNKNOWN);
        let game = self.domain.0;
        let mut best = if node.in_check {
            node.blocked(game)
        } else {
            self.static_eval(node, &mut static_eval)
        };
        if best >= beta && !node.in_check {
            return Ok(best);
        }
        let count = self.history.list_for_quiescence(game, node, node.in_check);
        if node.in_check && count > 0 {
            best = -MATE;
        }
        for turn in 0..count {
            alpha = alpha.max(best);
            let child = Open::child(self, node, self.history.in_turn(node, turn), 0);
            best = best.max(-self.quiesce(&child, UNKNOWN, -beta, -alpha)?);
            if best >= beta {
                break;
            }
        }
        Ok(best)
    }
}
