//! The search's steps in a game of bounded length: a static horizon, passes, and sets of moves.

use std::ops::ControlFlow;

use super::budget::Stopped;
use super::domain::{Domain, Node};
use super::midgame::{INFINITY, UNKNOWN};
use super::ordering::{History, Queue, Ranking, only};
use super::root::Search;
use super::sigma::LARGEST_FACTOR;
use super::team::{SHARED_DEPTH, Task};
use super::tree::{PickContext, Tree};

pub(super) struct Picker {
    moves: u64,
    untried: u64,
    /// Made when it is needed, since most nodes end before.
    queue: Option<Queue>,
}

impl<D: Domain> Tree for D {
    type Node = Node<D>;
    type History = History;
    type Picker = Picker;

    const UNIT: i32 = D::STEP;
    const LARGEST: i32 = D::MAX_RESULT * D::STEP;
    const WINDOW: i32 = D::STEP;

    fn history() -> History {
        History::new()
    }

    #[inline(always)]
    fn hash(self, node: &Node<D>) -> u64 {
        self.key(&node.position)
    }

    #[inline(always)]
    fn stage_of(self, node: &Node<D>) -> u32 {
        self.remaining(&node.position)
    }

    #[inline(always)]
    fn unsearched_features(self, node: &Node<D>) -> [f32; 3] {
        let [first, second] = self.risks(&node.position);
        [1.0 / self.moves(&node.position).count_ones().max(1) as f32, first, second]
    }

    #[inline(always)]
    fn evaluate(search: &mut Search<D>, node: &Node<D>) -> i32 {
        search.nodes += 1;
        search.domain.evaluate(&node.position, &node.features)
    }

    #[inline(always)]
    fn visit<const PV: bool>(
        search: &mut Search<D>,
        node: &Node<D>,
        mut static_eval: i32,
        depth: u32,
        alpha: i32,
        beta: i32,
    ) -> Result<i32, Stopped> {
        let domain = search.domain;
        match depth {
            0 if static_eval != UNKNOWN => Ok(static_eval),
            0 => Ok(domain.accelerated(
                #[inline(always)]
                move || search.static_eval(node, &mut static_eval),
            )),
            1 => domain.accelerated(
                #[inline(always)]
                move || search.frontier::<PV>(node, static_eval, alpha, beta),
            ),
            SHARED_DEPTH.. if search.member.is_some() => {
                let (depth, window) = (Some(depth), [alpha, beta]);
                search.share(&Task { node: *node, static_eval, depth, principal: PV, window })
            }
            _ => search.search_alone::<PV>(node, static_eval, depth, alpha, beta),
        }
    }

    #[inline(always)]
    fn expand<const PV: bool>(
        search: &mut Search<D>,
        node: &Node<D>,
        depth: u32,
        alpha: i32,
        beta: i32,
    ) -> Result<ControlFlow<i32, Picker>, Stopped> {
        Ok(match search.domain.moves(&node.position) {
            0 => ControlFlow::Break(search.without_moves::<PV>(node, depth, alpha, beta)?),
            moves => ControlFlow::Continue(Picker { moves, untried: moves, queue: None }),
        })
    }

    #[inline(always)]
    fn pick(
        search: &mut Search<D>,
        node: &Node<D>,
        picker: &mut Picker,
        PickContext { first, depth, floor, checks }: PickContext,
    ) -> Result<Option<(u8, i32)>, Stopped> {
        let untried = picker.untried;
        let next = if untried == 0 {
            None
        } else if untried & only(first) != 0 {
            Some((first, UNKNOWN))
        } else if depth == 2 && (checks == 0 || untried == picker.moves) {
            // A ranking's static values repay it here only if they can make cuts.
            Some((search.history.favourite(search.domain.stage_of(node), untried), UNKNOWN))
        } else {
            let is_new = picker.queue.is_none();
            let queue = picker.queue.get_or_insert_with(Queue::new);
            if is_new {
                let ranking = Ranking {
                    // Cuts at every height make smaller trees, which repay less effort.
                    depth: (depth.saturating_sub(if checks > 1 { 8 } else { 5 }) / 3).min(4),
                    target: floor,
                    freedom: if depth > 2 { 8 } else { 0 },
                    salt: (depth > 2).then_some(0),
                    cut_from: search.cut_from(node, depth - 1, -floor),
                };
                search.rank(node, untried, ranking, queue)?;
            }
            if depth > SHARED_DEPTH && search.member.is_some() && untried != picker.moves {
                search.pop_free(node, queue, Some(depth - 1))
            } else {
                queue.pop()
            }
        };
        if let Some((mv, _)) = next {
            picker.untried ^= only(mv);
        }
        Ok(next)
    }

    #[inline(always)]
    fn child(search: &Search<D>, node: &Node<D>, mv: u8, depth: u32) -> Node<D> {
        let domain = search.domain;
        let position = domain.play(&node.position, mv);
        if depth > 2 {
            domain.prefetch(search.table.bucket(domain.key(&position)));
        }
        node.then(domain, position)
    }

    #[inline(always)]
    fn reward(search: &mut Search<D>, node: &Node<D>, picker: &Picker, mv: u8, _: u32) {
        let failed = picker.moves ^ picker.untried ^ only(mv);
        search.history.reward(search.domain.stage_of(node), mv, failed);
    }
}

impl<D: Domain> Search<'_, D> {
    /// Searches a node of depth 2 or more without telling other threads.
    #[inline(always)]
    pub(super) fn search_alone<const PV: bool>(
        &mut self,
        node: &Node<D>,
        static_eval: i32,
        depth: u32,
        alpha: i32,
        beta: i32,
    ) -> Result<i32, Stopped> {
        self.domain.accelerated(
            #[inline(always)]
            move || self.interior::<PV>(node, static_eval, depth, alpha, beta),
        )
    }

    /// The static value from which any child of `node` is cut as reaching `beta`.
    #[inline(always)]
    fn cut_from(&self, node: &Node<D>, depth: u32, beta: i32) -> i32 {
        let remaining = self.domain.remaining(&node.position) - 1;
        let (t, checks) = self.cuts.at_height(remaining, depth);
        let t = if self.cuts.sigma_model(remaining).is_some() { t * LARGEST_FACTOR } else { t };
        let check = checks.first().filter(|check| check.depth == 0);
        let high = check.map_or(INFINITY, |check| check.bounds::<D>(t, beta)[1]);
        if high < D::LARGEST { high } else { INFINITY }
    }

    #[inline(always)]
    fn without_moves<const PV: bool>(
        &mut self,
        node: &Node<D>,
        depth: u32,
        alpha: i32,
        beta: i32,
    ) -> Result<i32, Stopped> {
        match self.domain.pass(&node.position) {
            Some(next) => Ok(-self.search::<PV>(
                &node.then(self.domain, next),
                UNKNOWN,
                depth,
                -beta,
                -alpha,
            )?),
            None => Ok(self.domain.result(&node.position) * D::STEP),
        }
    }

    /// One ply from the horizon, where neither the table nor a ranking pays.
    #[inline(always)]
    fn frontier<const PV: bool>(
        &mut self,
        node: &Node<D>,
        static_eval: i32,
        alpha: i32,
        beta: i32,
    ) -> Result<i32, Stopped> {
        let domain = self.domain;
        self.nodes += u64::from(static_eval == UNKNOWN);
        let remaining = domain.remaining(&node.position);
        let (mut t, checks) = self.cuts.at_height(remaining, 1);
        if !PV
            && static_eval != UNKNOWN
            && let Some(model) = self.cuts.sigma_model(remaining)
        {
            t *= self.sigma_factor(model, node, static_eval);
        }
        if !PV && let Some(high) = self.static_cut(checks, t, static_eval, beta) {
            return Ok(if high { beta } else { alpha });
        }
        let moves = domain.moves(&node.position);
        if moves == 0 {
            return self.without_moves::<PV>(node, 1, alpha, beta);
        }
        let (mut best, mut untried) = (-INFINITY, moves);
        while untried != 0 {
            let mv = self.history.favourite(remaining, untried);
            best = best.max(-self.evaluate(&node.then(domain, domain.play(&node.position, mv))));
            if best >= beta {
                self.history.reward(remaining, mv, moves ^ untried);
                break;
            }
            untried ^= only(mv);
        }
        Ok(best)
    }
}
