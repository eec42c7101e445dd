//! Principal-variation search to a fixed depth, with ProbCut's tests.

use std::ops::ControlFlow;

use super::budget::Stopped;
use super::cuts::Check;
use super::root::Search;
use super::sigma::{SigmaModel, static_features};
use super::table::{Entry, NO_MOVE};
use super::tree::{PickContext, Tree};

/// Beyond every value and result.
pub(super) const INFINITY: i32 = i16::MAX as i32;

/// Stands for a static value that has not been computed.
pub(super) const UNKNOWN: i32 = i16::MIN as i32;

#[expect(private_bounds, reason = "games implement one of the two traits behind it")]
impl<D: Tree> Search<'_, D> {
    #[inline(always)]
    pub(super) fn evaluate(&mut self, node: &D::Node) -> i32 {
        D::evaluate(self, node)
    }

    /// Computes the static value, unless `static_eval` already holds it.
    #[inline(always)]
    pub(super) fn static_eval(&mut self, node: &D::Node, static_eval: &mut i32) -> i32 {
        if *static_eval == UNKNOWN {
            *static_eval = self.evaluate(node);
        }
        *static_eval
    }

    /// The value if it lies inside the window, and otherwise a bound beyond the window.
    /// Off the principal variation (`PV`) the window is null.
    #[inline(always)]
    pub(super) fn search<const PV: bool>(
        &mut self,
        node: &D::Node,
        static_eval: i32,
        depth: u32,
        alpha: i32,
        beta: i32,
    ) -> Result<i32, Stopped> {
        D::visit::<PV>(self, node, static_eval, depth, alpha, beta)
    }

    #[inline(always)]
    pub(super) fn interior<const PV: bool>(
        &mut self,
        node: &D::Node,
        mut static_eval: i32,
        depth: u32,
        alpha: i32,
        beta: i32,
    ) -> Result<i32, Stopped> {
        let domain = self.domain;
        self.budget.check(self.nodes)?;
        self.nodes += u64::from(static_eval == UNKNOWN);
        let (key, nodes_before) = (domain.hash(node), self.nodes);
        let mut picker = match D::expand::<PV>(self, node, depth, alpha, beta)? {
            ControlFlow::Continue(picker) => picker,
            ControlFlow::Break(value) => return Ok(value),
        };
        let window = [D::to_table(node, alpha), D::to_table(node, beta)];
        let mut first = NO_MOVE;
        if let Some(entry) = self.table.find(key) {
            if !PV
                && u32::from(entry.draft) >= depth
                && let Some(value) = entry.settles(window[0], window[1])
            {
                return Ok(D::from_table(node, value));
            }
            first = entry.best;
        }
        let (t, checks) = self.cuts.at_height(domain.stage_of(node), depth);
        if !PV && D::may_cut(node, beta) {
            if !checks.is_empty() {
                let model = self.cuts.sigma_model(domain.stage_of(node));
                if let Some(high) =
                    self.probable_cut(node, &mut static_eval, checks, t, model, beta)?
                {
                    return Ok(if high { beta } else { alpha });
                }
                // A check that made no cut may still have found a good move.
                if checks.len() > 1 && first == NO_MOVE {
                    first = self.table.find(key).map_or(NO_MOVE, |entry| entry.best);
                }
            }
            if self.null_move_cuts(node, &mut static_eval, depth, beta)? {
                return Ok(beta);
            }
        }

        let (mut best, mut best_move, mut floor) = (-INFINITY, NO_MOVE, alpha);
        while let Some((mv, child_standing)) = {
            let context = PickContext { first, depth, floor, checks: checks.len() };
            D::pick(self, node, &mut picker, context)?
        } {
            let child = D::child(self, node, mv, depth);
            let is_principal = PV && best_move == NO_MOVE;
            let mut value = INFINITY;
            if !is_principal {
                value =
                    -self.search::<false>(&child, child_standing, depth - 1, -floor - 1, -floor)?;
            }
            if is_principal || (PV && floor < value && value < beta) {
                value = -self.search::<true>(&child, child_standing, depth - 1, -beta, -floor)?;
            }
            if value > best {
                (best, best_move, floor) = (value, mv, floor.max(value));
            }
            if value >= beta {
                D::reward(self, node, &picker, mv, depth);
                break;
            }
        }
        if best_move == NO_MOVE
            && let Some(value) = domain.if_blocked(node)
        {
            return Ok(value);
        }
        let (value, work) = (D::to_table(node, best), self.nodes - nodes_before);
        self.table.store(key, Entry::new(value, window, best_move, depth as u8, work));
        Ok(best)
    }

    /// As [`Self::probable_cut`], by a known static value alone.
    #[inline(always)]
    pub(super) fn static_cut(
        &mut self,
        checks: &[Check],
        t: f32,
        static_eval: i32,
        beta: i32,
    ) -> Option<bool> {
        let check = checks.first().filter(|check| check.depth == 0 && static_eval != UNKNOWN)?;
        let [low, high] = check.bounds::<D>(t, beta);
        let is_cut = static_eval <= low || static_eval >= high;
        self.cut_counts.tried += 1;
        self.cut_counts.made += u64::from(is_cut);
        is_cut.then_some(static_eval >= high)
    }

    /// Whether the checks say that a deep value is at least `beta`, or below it, or neither.
    #[inline(always)]
    pub(super) fn probable_cut(
        &mut self,
        node: &D::Node,
        static_eval: &mut i32,
        checks: &[Check],
        t: f32,
        mut model: Option<&SigmaModel>,
        beta: i32,
    ) -> Result<Option<bool>, Stopped> {
        let static_eval = self.static_eval(node, static_eval);
        self.cut_counts.tried += u64::from(!checks.is_empty());
        let mut factor = match model {
            Some(model) => self.sigma_factor(model, node, static_eval),
            None => 1.0,
        };
        for check in checks {
            // Finding the spread would cost as much as a shallower check itself.
            if let Some(model) = model.take_if(|_| check.depth > 2) {
                let value = self.search::<true>(node, static_eval, 1, -INFINITY, INFINITY)?;
                factor =
                    model.with_spread(factor, (value - static_eval).abs() as f32 / D::UNIT as f32);
            }
            let [low, high] = check.bounds::<D>(t * factor, beta);
            // A check on the far side of the static value seldom succeeds, and is not made.
            let slack = (high - low) * 3 / 4;
            if high < D::LARGEST
                && static_eval >= high - slack
                && self.search::<false>(node, static_eval, check.depth, high - 1, high)? >= high
            {
                self.cut_counts.made += 1;
                return Ok(Some(true));
            }
            if low > -D::LARGEST
                && static_eval <= low + slack
                && self.search::<false>(node, static_eval, check.depth, low, low + 1)? <= low
            {
                self.cut_counts.made += 1;
                return Ok(Some(false));
            }
        }
        Ok(None)
    }

    #[inline(always)]
    pub(super) fn sigma_factor(&self, model: &SigmaModel, node: &D::Node, static_eval: i32) -> f32 {
        let value = static_eval as f32 / D::UNIT as f32;
        model.factor(static_features(value, self.domain.unsearched_features(node)))
    }

    /// Whether the mover reaches `beta` in a shallower search even without moving.
    #[inline(always)]
    fn null_move_cuts(
        &mut self,
        node: &D::Node,
        static_eval: &mut i32,
        depth: u32,
        beta: i32,
    ) -> Result<bool, Stopped> {
        if let Some(depth) = self.cuts.after_null_move(depth)
            && self.static_eval(node, static_eval) >= beta
            && let Some(child) = self.domain.null_child(node)
        {
            return Ok(-self.search::<false>(&child, UNKNOWN, depth, -beta, 1 - beta)? >= beta);
        }
        Ok(false)
    }
}
