//! Principal-variation search to a fixed depth, with ProbCut's tests.

use super::budget::Stopped;
use super::cuts::Check;
use super::domain::{Domain, Node};
use super::ordering::{Queue, Ranking, only};
use super::root::Search;
use super::table::{Entry, NO_MOVE};

/// Beyond every value and result.
pub(super) const INFINITY: i32 = i16::MAX as i32;

/// Stands for a static value that has not been computed.
pub(super) const UNKNOWN: i32 = i16::MIN as i32;

/// As [`Search::probable_cut`], by a known static value alone.
#[inline(always)]
pub(super) fn static_cut<D: Domain>(
    checks: &[Check],
    t: f32,
    standing: i32,
    beta: i32,
) -> Option<bool> {
    let check = checks.first().filter(|check| check.depth == 0 && standing != UNKNOWN)?;
    let [low, high] = check.bounds::<D>(t, beta);
    (standing <= low || standing >= high).then_some(standing >= high)
}

impl<D: Domain> Search<'_, D> {
    #[inline(always)]
    pub(super) fn evaluate(&mut self, node: &Node<D>) -> i32 {
        self.nodes += 1;
        self.domain.evaluate(&node.position, &node.features)
    }

    /// Computes the static value, unless `standing` already holds it.
    #[inline(always)]
    pub(super) fn standing(&mut self, node: &Node<D>, standing: &mut i32) -> i32 {
        if *standing == UNKNOWN {
            *standing = self.evaluate(node);
        }
        *standing
    }

    /// The value if it lies inside the window, and otherwise a bound beyond the window.
    /// Off the principal variation (`PV`) the window is null.
    #[inline(always)]
    pub(super) fn search<const PV: bool>(
        &mut self,
        node: &Node<D>,
        mut standing: i32,
        depth: u32,
        alpha: i32,
        beta: i32,
    ) -> Result<i32, Stopped> {
        let domain = self.domain;
        match depth {
            0 if standing != UNKNOWN => Ok(standing),
            0 => Ok(domain.accelerated(
                #[inline(always)]
                move || self.standing(node, &mut standing),
            )),
            1 => domain.accelerated(
                #[inline(always)]
                move || self.frontier::<PV>(node, standing, alpha, beta),
            ),
            _ => domain.accelerated(
                #[inline(always)]
                move || self.interior::<PV>(node, standing, depth, alpha, beta),
            ),
        }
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
        standing: i32,
        alpha: i32,
        beta: i32,
    ) -> Result<i32, Stopped> {
        let domain = self.domain;
        self.nodes += u64::from(standing == UNKNOWN);
        let remaining = domain.remaining(&node.position);
        let (t, checks) = self.cuts.at_height(remaining, 1);
        if !PV && let Some(high) = static_cut::<D>(checks, t, standing, beta) {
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

    #[inline(always)]
    fn interior<const PV: bool>(
        &mut self,
        node: &Node<D>,
        mut standing: i32,
        depth: u32,
        alpha: i32,
        beta: i32,
    ) -> Result<i32, Stopped> {
        let domain = self.domain;
        self.budget.check(self.nodes)?;
        self.nodes += u64::from(standing == UNKNOWN);
        let (key, nodes_before) = (domain.key(&node.position), self.nodes);
        let moves = domain.moves(&node.position);
        if moves == 0 {
            return self.without_moves::<PV>(node, depth, alpha, beta);
        }
        let mut first = NO_MOVE;
        if let Some(entry) = self.table.find(key) {
            if !PV
                && u32::from(entry.draft) >= depth
                && let Some(value) = entry.settles(alpha, beta)
            {
                return Ok(value);
            }
            first = entry.best;
        }
        let remaining = domain.remaining(&node.position);
        let (t, checks) = self.cuts.at_height(remaining, depth);
        let is_multi = checks.len() > 1;
        if !PV && !checks.is_empty() {
            if let Some(high) = self.probable_cut(node, &mut standing, checks, t, beta)? {
                return Ok(if high { beta } else { alpha });
            }
            // A check that made no cut may still have found a good move.
            if is_multi && first == NO_MOVE {
                first = self.table.find(key).map_or(NO_MOVE, |entry| entry.best);
            }
        }

        let (mut best, mut best_move, mut floor) = (-INFINITY, NO_MOVE, alpha);
        let (mut untried, mut queue) = (moves, Queue::new());
        while untried != 0 && best < beta {
            let (mv, child_standing) = if untried & only(first) != 0 {
                (first, UNKNOWN)
            } else if depth == 2 && (checks.is_empty() || untried == moves) {
                // A ranking's static values repay it here only if they can make cuts.
                (self.history.favourite(remaining, untried), UNKNOWN)
            } else if let Some(next) = queue.pop() {
                next
            } else {
                let ranking = Ranking {
                    // Cuts at every height make smaller trees, which repay less effort.
                    depth: (depth.saturating_sub(if is_multi { 8 } else { 5 }) / 3).min(4),
                    target: floor,
                    freedom: if depth > 2 { 8 } else { 0 },
                    salt: (depth > 2).then_some(0),
                };
                self.rank(node, untried, ranking, &mut queue)?;
                continue;
            };
            let position = domain.play(&node.position, mv);
            if depth > 2 {
                domain.prefetch(self.table.bucket(domain.key(&position)));
            }
            let child = node.then(domain, position);
            let mut value = INFINITY;
            if !PV || untried != moves {
                value =
                    -self.search::<false>(&child, child_standing, depth - 1, -floor - 1, -floor)?;
            }
            if PV && (untried == moves || (floor < value && value < beta)) {
                value = -self.search::<true>(&child, child_standing, depth - 1, -beta, -floor)?;
            }
            if value >= beta {
                self.history.reward(remaining, mv, moves ^ untried);
            }
            if value > best {
                (best, best_move, floor) = (value, mv, floor.max(value));
            }
            untried ^= only(mv);
        }
        let entry =
            Entry::new(best, [alpha, beta], best_move, depth as u8, self.nodes - nodes_before);
        self.table.store(key, entry);
        Ok(best)
    }

    /// Whether the checks say that a deep value is at least `beta`, or below it, or neither.
    #[inline(always)]
    pub(super) fn probable_cut(
        &mut self,
        node: &Node<D>,
        standing: &mut i32,
        checks: &[Check],
        t: f32,
        beta: i32,
    ) -> Result<Option<bool>, Stopped> {
        let standing = self.standing(node, standing);
        for check in checks {
            let [low, high] = check.bounds::<D>(t, beta);
            // A check on the far side of the static value seldom succeeds, and is not made.
            let slack = (high - low) * 3 / 4;
            if high < D::MAX_RESULT * D::STEP
                && standing >= high - slack
                && self.search::<false>(node, standing, check.depth, high - 1, high)? >= high
            {
                return Ok(Some(true));
            }
            if low > -D::MAX_RESULT * D::STEP
                && standing <= low + slack
                && self.search::<false>(node, standing, check.depth, low, low + 1)? <= low
            {
                return Ok(Some(false));
            }
        }
        Ok(None)
    }
}
