//! Search to the end of the game: exact, or selective with EndCut's tests.

use super::budget::Stopped;
use super::domain::{Domain, Node};
use super::midgame::{INFINITY, UNKNOWN};
use super::ordering::{Queue, Ranking, each, only};
use super::root::Search;
use super::table::{Entry, NO_MOVE};
use super::team::{SHARED_PLIES, Task};

/// Keeps a position's results apart from its values in the table.
const SALT: u64 = 0x9e37_79b9_7f4a_7c15;

/// The draft of a bound that no cut had a part in.
const PROVEN: u8 = u8::MAX;

/// The steps between the static value and the window that make a position clear, one ply above
/// [`Domain::FINISH`], and how many more it takes for each further ply.
const CLEAR_LEAD: i32 = 5;
const CLEAR_LEAD_PER_PLY: i32 = 3;

/// The value that divides the results below `beta` from the rest: halfway between two steps.
#[inline(always)]
fn line<D: Domain>(beta: i32) -> i32 {
    beta * D::STEP - D::STEP / 2
}

impl<D: Domain> Search<'_, D> {
    /// As [`Search::search`], for the result of the game.
    #[inline(always)]
    pub(super) fn solve_node<const PV: bool>(
        &mut self,
        node: &Node<D>,
        static_eval: i32,
        alpha: i32,
        beta: i32,
    ) -> Result<i32, Stopped> {
        if self.shares(self.domain.remaining(&node.position)) {
            let window = [alpha, beta];
            return self.share(&Task {
                node: *node,
                static_eval,
                depth: None,
                principal: PV,
                window,
            });
        }
        self.solve_alone::<PV>(node, static_eval, alpha, beta)
    }

    /// Whether threads share the nodes that have so many plies left.
    #[inline(always)]
    fn shares(&self, remaining: u32) -> bool {
        self.member.is_some() && remaining >= D::FINISH + SHARED_PLIES
    }

    /// The key of a position's result in the table, and the draft that a search can trust.
    #[inline(always)]
    pub(super) fn solver_entry(&self, key: u64, principal: bool) -> (u64, u8) {
        (key ^ SALT, if principal { PROVEN } else { self.certainty() })
    }

    /// Solves a node without telling other threads.
    #[inline(always)]
    pub(super) fn solve_alone<const PV: bool>(
        &mut self,
        node: &Node<D>,
        static_eval: i32,
        alpha: i32,
        beta: i32,
    ) -> Result<i32, Stopped> {
        self.domain.accelerated(
            #[inline(always)]
            move || self.solve_interior::<PV>(node, static_eval, alpha, beta),
        )
    }

    /// The draft of the bounds that the current pass finds. Infinity saturates to [`PROVEN`].
    #[inline(always)]
    fn certainty(&self) -> u8 {
        (self.endcut_t * 25.0) as u8
    }

    /// What the table says of a window, if the current pass may trust it.
    #[inline(always)]
    fn recall(&mut self, entry: &Entry, needed: u8, alpha: i32, beta: i32) -> Option<i32> {
        let value = entry.settles(alpha, beta).filter(|_| entry.draft >= needed)?;
        self.guesses += u64::from(entry.draft != PROVEN);
        Some(value)
    }

    #[inline(always)]
    fn solve_interior<const PV: bool>(
        &mut self,
        node: &Node<D>,
        mut static_eval: i32,
        alpha: i32,
        beta: i32,
    ) -> Result<i32, Stopped> {
        let domain = self.domain;
        self.budget.check(self.nodes)?;
        self.nodes += u64::from(static_eval == UNKNOWN);
        let ceiling = domain.ceiling(&node.position, alpha + 1);
        if ceiling <= alpha {
            return Ok(ceiling);
        }
        let moves = domain.moves(&node.position);
        if moves == 0 {
            return match domain.pass(&node.position) {
                Some(next) => {
                    Ok(-self.solve_node::<PV>(&node.then(domain, next), UNKNOWN, -beta, -alpha)?)
                }
                None => Ok(domain.result(&node.position)),
            };
        }
        let (key, needed) = self.solver_entry(domain.key(&node.position), PV);
        let remaining = domain.remaining(&node.position);
        let (certainty, nodes_before, guesses_before) =
            (self.certainty(), self.nodes, self.guesses);
        let mut first = NO_MOVE;
        if let Some(entry) = self.table.find(key) {
            if let Some(result) = self.recall(&entry, needed, alpha, beta) {
                return Ok(result);
            }
            first = entry.best;
        }
        if !PV && certainty != PROVEN {
            let (checks, line) = (self.cuts.to_the_end(remaining), line::<D>(beta));
            if let Some(high) =
                self.probable_cut(node, &mut static_eval, checks, self.endcut_t, None, line)?
            {
                self.guesses += 1;
                return Ok(if high { beta } else { alpha });
            }
        }
        if !PV
            && remaining > D::FINISH + 2
            && let Some(result) = self.known_refutation(node, moves, beta)
        {
            return Ok(result);
        }

        let (mut best, mut best_move, mut floor) = (-INFINITY, NO_MOVE, alpha);
        let (mut untried, mut queue) = (moves, Queue::new());
        while untried != 0 && best < beta {
            let (mv, child_standing) = if untried & only(first) != 0 {
                (first, UNKNOWN)
            } else if let Some(next) = if self.shares(remaining - 1) && untried != moves {
                self.pop_free(node, &mut queue, None)
            } else {
                queue.pop()
            } {
                next
            } else {
                let ranking = self.endgame_ranking::<PV>(node, &mut static_eval, floor);
                self.rank(node, untried, ranking, &mut queue)?;
                continue;
            };
            let position = domain.play(&node.position, mv);
            let mut result = INFINITY;
            if !PV || untried != moves {
                result = if self.can_finish(remaining - 1, child_standing, -floor) {
                    -self.finish(&position, child_standing, -floor)
                } else {
                    -self.solve_node::<false>(
                        &node.then(domain, position),
                        child_standing,
                        -floor - 1,
                        -floor,
                    )?
                };
            }
            if PV && (untried == moves || (floor < result && result < beta)) {
                result = -self.solve_node::<true>(
                    &node.then(domain, position),
                    child_standing,
                    -beta,
                    -floor,
                )?;
            }
            if result > best {
                (best, best_move, floor) = (result, mv, floor.max(result));
            }
            untried ^= only(mv);
        }
        let draft = if self.guesses == guesses_before { PROVEN } else { certainty };
        let entry = Entry::new(best, [alpha, beta], best_move, draft, self.nodes - nodes_before);
        self.table.store(key, entry);
        Ok(best)
    }

    /// Whether the domain is to take over. A selective pass would sooner cut a clear position.
    #[inline(always)]
    fn can_finish(&self, remaining: u32, static_eval: i32, beta: i32) -> bool {
        let Some(above) = remaining.checked_sub(D::FINISH + 1) else { return true };
        let margin = (CLEAR_LEAD + CLEAR_LEAD_PER_PLY * above as i32) * D::STEP;
        remaining <= D::FINISH_IF_CLEAR
            && static_eval != UNKNOWN
            && self.endcut_t.is_infinite()
            && (static_eval - line::<D>(beta)).abs() > margin
    }

    /// Hands over to the domain, unless a static value that is already known makes a cut.
    #[inline(always)]
    fn finish(&mut self, position: &D::Position, static_eval: i32, beta: i32) -> i32 {
        let checks = self.cuts.to_the_end(self.domain.remaining(position));
        if self.endcut_t.is_finite()
            && let Some(high) = self.static_cut(checks, self.endcut_t, static_eval, line::<D>(beta))
        {
            self.guesses += 1;
            return if high { beta } else { beta - 1 };
        }
        let scratch = self.scratch.get_or_insert_with(|| Box::new([0; _]));
        self.domain.finish_with(position, beta, &mut self.nodes, scratch)
    }

    /// The result of a move that the table already knows to reach `beta`.
    #[inline(always)]
    fn known_refutation(&mut self, node: &Node<D>, moves: u64, beta: i32) -> Option<i32> {
        let (domain, mut keys) = (self.domain, [0; 64]);
        for (key, mv) in keys.iter_mut().zip(each(moves)) {
            *key = domain.key(&domain.play(&node.position, mv)) ^ SALT;
            domain.prefetch(self.table.bucket(*key));
        }
        for &key in &keys[..moves.count_ones() as usize] {
            if let Some(entry) = self.table.find(key)
                && i32::from(entry.upper) <= -beta
                && let Some(result) = self.recall(&entry, self.certainty(), -beta, 1 - beta)
            {
                return Some(-result);
            }
        }
        None
    }

    #[inline(always)]
    fn endgame_ranking<const PV: bool>(
        &mut self,
        node: &Node<D>,
        static_eval: &mut i32,
        floor: i32,
    ) -> Ranking {
        let remaining = self.domain.remaining(&node.position);
        let target = line::<D>(floor.max(-D::MAX_RESULT) + 1);
        let mut depth = remaining.saturating_sub(D::FINISH + 4) / 3;
        // A selective pass has smaller trees, which repay less effort.
        if self.endcut_t.is_finite() {
            depth = depth.saturating_sub(2);
        }
        // Where every move will fail, their order makes no difference.
        if !PV && depth > 0 && self.static_eval(node, static_eval) < target - 4 * D::STEP {
            depth = depth.saturating_sub(3);
        }
        Ranking {
            depth: depth.min(6),
            target,
            freedom: 20,
            salt: (remaining > D::FINISH + 1).then_some(SALT),
            cut_from: INFINITY,
        }
    }
}
