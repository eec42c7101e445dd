//! The root of the search: deepening, then widening, until the budget runs out.

use joust_core::Request;

use super::budget::{Budget, Stopped};
use super::cuts::{CutCounts, Cuts};
use super::domain::{Domain, Node, Scratch};
use super::midgame::{INFINITY, UNKNOWN};
use super::ordering::each;
use super::table::Table;
use super::team::Member;
use super::tree::Tree;

/// EndCut's thresholds when playing, in standard deviations, before the exact pass. A lower first
/// one would replace the move that deepening found with a worse one.
const WIDENING: [f32; 4] = [1.2, 1.6, 2.1, 2.6];

/// The thresholds of the passes that prepare a solve, each with the plies left from which it pays.
const PREPARATION: [(f32, u32); 3] = [(0.8, 16), (1.5, 22), (2.2, 28)];

/// What a search has found so far.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// The best move; `None` if the mover has none.
    pub best: Option<u8>,
    /// The value, in the units of [`Domain::evaluate`].
    pub value: i32,
    /// In an open-ended game: the moves to a forced win, or to a loss if not positive.
    pub mate: Option<i32>,
    /// The depth of the last finished pass.
    pub depth: u32,
    /// If that pass went to the end of the game: the share of a normal distribution that lies
    /// within its threshold. 1 is a proof.
    pub confidence: Option<f64>,
    /// The positions visited.
    pub nodes: u64,
    /// The probable cuts that it tried and made.
    pub cuts: CutCounts,
}

/// What [`Search::solve`] is to find.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Goal {
    /// Whether the sign of the result is enough.
    pub sign_only: bool,
    /// The confidence to stop at; 1 for a proof.
    pub confidence: f64,
}

/// One search of one position, in a [`Domain`] or an [`Open`](super::Open) game.
#[expect(private_bounds, reason = "games implement one of the two traits behind it")]
pub struct Search<'a, D: Tree> {
    pub(super) domain: D,
    pub(super) table: &'a Table,
    pub(super) cuts: &'a Cuts,
    pub(super) budget: Budget<'a>,
    pub(super) history: D::History,
    pub(super) nodes: u64,
    pub(super) cut_counts: CutCounts,
    /// EndCut's threshold in the current pass; infinite in an exact one.
    pub(super) endcut_t: f32,
    /// Counts EndCut's cuts. A subtree that adds none is proven.
    pub(super) guesses: u64,
    /// Made when it is first needed, since most searches never finish a game.
    pub(super) scratch: Option<Box<Scratch>>,
    /// Set if the search runs on several threads.
    pub(super) member: Option<Member<D::Node>>,
    listener: Option<&'a mut dyn FnMut(&Finding)>,
}

/// The position being searched, and its moves with the best first.
pub(super) struct Root<D: Tree> {
    pub(super) node: D::Node,
    /// Whether the mover had to pass, so that `node` is the opponent's.
    pub(super) passed: bool,
    pub(super) moves: Vec<u8>,
    pub(super) found: Finding,
}

#[expect(private_bounds, reason = "games implement one of the two traits behind it")]
impl<'a, D: Tree> Search<'a, D> {
    /// A search within the request's limit, whose time runs from now. The table must have been
    /// used with no other domain or cuts since it was cleared.
    pub fn new(domain: D, table: &'a mut Table, cuts: &'a Cuts, request: &Request<'a>) -> Self {
        table.age();
        Self::sharing(domain, table, cuts, request)
    }

    pub(super) fn sharing(
        domain: D,
        table: &'a Table,
        cuts: &'a Cuts,
        request: &Request<'a>,
    ) -> Self {
        let (budget, history) = (Budget::new(request), D::history());
        let endcut_t = f32::INFINITY;
        Self {
            domain,
            table,
            cuts,
            budget,
            history,
            nodes: 0,
            cut_counts: CutCounts::default(),
            endcut_t,
            guesses: 0,
            scratch: None,
            member: None,
            listener: None,
        }
    }

    /// Tells `pulse` of the last finished pass and the nodes so far, several times a second.
    #[must_use]
    pub fn pulsing(mut self, pulse: &'a mut dyn FnMut(&Finding, u64)) -> Self {
        self.budget.pulse = Some(pulse);
        self
    }

    /// Counts a move time on this thread's CPU clock, so that a busy machine costs the search
    /// nothing. A game clock always runs in real time.
    #[must_use]
    pub(super) fn on_cpu_time(mut self) -> Self {
        self.budget.use_cpu_time();
        self
    }

    /// Tells `listener` of each finished pass.
    pub(super) fn reporting(mut self, listener: &'a mut dyn FnMut(&Finding)) -> Self {
        self.listener = Some(listener);
        self
    }

    pub(super) fn finding(&self, root: &Root<D>) -> Finding {
        let (best, value) = if root.passed {
            (None, -root.found.value)
        } else {
            (Some(root.moves[0]), root.found.value)
        };
        Finding { best, value, nodes: self.nodes, cuts: self.cut_counts, ..root.found }
    }

    fn report(&mut self, root: &Root<D>) {
        self.budget.latest = self.finding(root);
        if let Some(listener) = &mut self.listener {
            listener(&self.budget.latest);
        }
    }

    /// One pass to a fixed depth, in a window around the last value that grows until it fits.
    pub(super) fn deepen(&mut self, root: &mut Root<D>, depth: u32) -> Result<(), Stopped> {
        let mut reach = if depth < 4 { 2 * INFINITY } else { D::WINDOW };
        let (mut alpha, mut beta) = (root.found.value - reach, root.found.value + reach);
        loop {
            (alpha, beta) = (alpha.max(-INFINITY), beta.min(INFINITY));
            let value =
                self.try_moves(root, alpha, beta, |search, child, principal, alpha, beta| {
                    if principal {
                        search.search::<true>(child, UNKNOWN, depth - 1, alpha, beta)
                    } else {
                        search.search::<false>(child, UNKNOWN, depth - 1, alpha, beta)
                    }
                })?;
            reach *= 2;
            if value <= alpha {
                alpha = value - reach;
            } else if value >= beta {
                beta = value + reach;
            } else {
                (root.found.value, root.found.depth) = (value, depth);
                self.report(root);
                return Ok(());
            }
        }
    }

    /// Searches the root's moves in a window. One that proves better moves to the front at once,
    /// so that even an unfinished pass is of use.
    fn try_moves(
        &mut self,
        root: &mut Root<D>,
        mut alpha: i32,
        beta: i32,
        search: impl Fn(&mut Self, &D::Node, bool, i32, i32) -> Result<i32, Stopped>,
    ) -> Result<i32, Stopped> {
        let mut best = -INFINITY;
        for index in 0..root.moves.len() {
            let child = D::child(self, &root.node, root.moves[index], 0);
            let mut value = INFINITY;
            if index > 0 {
                value = -search(self, &child, false, -alpha - 1, -alpha)?;
            }
            if index == 0 || (alpha < value && value < beta) {
                value = -search(self, &child, true, -beta, -alpha)?;
            }
            best = best.max(value);
            if value > alpha {
                alpha = value;
                root.moves[..=index].rotate_right(1);
            }
            if alpha >= beta {
                break;
            }
        }
        Ok(best)
    }
}

impl<D: Domain> Search<'_, D> {
    /// Finds the best move that the budget allows. A depth limit is a horizon: the game is solved
    /// only if its end lies within it.
    pub fn think(self, position: &D::Position) -> Finding {
        self.run(position, Self::play_passes)
    }

    /// Searches to the end of the game, unless the budget runs out first.
    pub fn solve(self, position: &D::Position, goal: Goal) -> Finding {
        self.run(position, |search, root| search.solve_passes(root, goal))
    }

    fn run(
        mut self,
        position: &D::Position,
        passes: impl FnOnce(&mut Self, &mut Root<D>) -> Result<(), Stopped>,
    ) -> Finding {
        let domain = self.domain;
        let passed = domain.moves(position) == 0;
        let Some(position) = (if passed { domain.pass(position) } else { Some(*position) }) else {
            let value = domain.result(position) * D::STEP;
            return Finding { value, confidence: Some(1.0), ..Finding::default() };
        };
        let (node, moves) = (Node::new(domain, position), each(domain.moves(&position)).collect());
        let mut root = Root { node, passed, moves, found: Finding::default() };
        // The first ply is searched whatever the budget, so that there is always a move. When the
        // budget ends a later pass, the root holds what was found until then.
        let _ = self.deepen(&mut root, 1).and_then(|()| {
            self.budget.arm(self.moves_to_think_about(domain.remaining(&position)));
            passes(&mut self, &mut root)
        });
        self.finding(&root)
    }

    /// The mover's moves before solving the game takes only a small part of the clock.
    fn moves_to_think_about(&self, remaining: u32) -> u32 {
        const NODES_PER_MILLISECOND: u128 = 10_000;
        let clock = self.budget.limit.clock.map_or(0, |clock| clock.remaining.as_millis());
        let is_quick = |plies: &u32| {
            u128::from(self.domain.solve_cost(*plies)) * 16 < clock * NODES_PER_MILLISECOND
        };
        (remaining - (0..=remaining).rfind(is_quick).unwrap_or(0)) / 2 + 2
    }

    fn play_passes(&mut self, root: &mut Root<D>) -> Result<(), Stopped> {
        let remaining = self.domain.remaining(&root.node.position);
        let horizon = self.budget.limit.depth.unwrap_or(u32::MAX);
        if root.moves.len() == 1 && self.budget.limit.clock.is_some() {
            return Ok(());
        }
        let cost = self.domain.solve_cost(remaining) / self.threads();
        for depth in 2..remaining {
            if depth > horizon {
                return Ok(());
            }
            // Once deepening has cost a fair part of a solve that fits the budget, solving is better.
            let can_solve = self.nodes >= cost / 32 && self.budget.nodes_left(self.nodes) >= cost;
            let can_widen = self.cuts.endcut_gap.is_some_and(|gap| depth + gap >= remaining);
            if horizon >= remaining && (can_solve || can_widen) {
                break;
            }
            self.budget.check_pass()?;
            self.deepen(root, depth)?;
        }
        if horizon.max(1) < remaining {
            return Ok(());
        }
        if self.cuts.endcut_gap.is_some() && remaining > D::FINISH + 4 {
            for t in WIDENING {
                self.widen(root, t, false)?;
                self.budget.check_pass()?;
            }
        }
        self.widen(root, f32::INFINITY, false)
    }

    fn solve_passes(&mut self, root: &mut Root<D>, goal: Goal) -> Result<(), Stopped> {
        let remaining = self.domain.remaining(&root.node.position);
        let selective = self.cuts.endcut_gap.is_some();
        let last = if selective { threshold(goal.confidence) } else { f32::INFINITY };
        for depth in 2..=(remaining * 2 / 5).min(remaining.saturating_sub(D::FINISH)) {
            self.deepen(root, depth)?;
        }
        // Selective passes leave good moves in the table, which more than repays them.
        for (t, from) in PREPARATION {
            if selective && t + 0.25 < last && remaining >= from {
                self.widen(root, t, goal.sign_only)?;
            }
        }
        self.widen(root, last, goal.sign_only)
    }

    /// One pass to the end of the game, by the narrowest windows that can hold the result.
    fn widen(&mut self, root: &mut Root<D>, t: f32, sign_only: bool) -> Result<(), Stopped> {
        if root.found.confidence == Some(1.0) {
            return Ok(());
        }
        self.endcut_t = t;
        let guesses_before = self.guesses;
        let most = if sign_only { 1 } else { D::MAX_RESULT };
        let (mut lower, mut upper) = (-most, most);
        let mut result =
            if sign_only { 0 } else { (root.found.value + D::STEP / 2).div_euclid(D::STEP) };
        while lower < upper {
            let guess = result.clamp(lower, upper);
            result = self.try_moves(
                root,
                guess - 1,
                guess + 1,
                |search, child, principal, alpha, beta| {
                    if principal {
                        search.solve_node::<true>(child, UNKNOWN, alpha, beta)
                    } else {
                        search.solve_node::<false>(child, UNKNOWN, alpha, beta)
                    }
                },
            )?;
            // Selective passes can contradict each other; clamping makes the bounds still meet.
            result = result.clamp(lower, upper);
            if result >= guess {
                lower = result;
            }
            if result <= guess {
                upper = result;
            }
        }
        let confidence = if self.guesses == guesses_before { 1.0 } else { confidence(t) };
        let depth = self.domain.remaining(&root.node.position);
        root.found =
            Finding { value: result * D::STEP, depth, confidence: Some(confidence), ..root.found };
        self.report(root);
        Ok(())
    }
}

fn confidence(t: f32) -> f64 {
    // Rounded, so that a confidence that was asked for comes back as it was written.
    ((libm::erf(f64::from(t) / std::f64::consts::SQRT_2) * 1e4).round() / 1e4).min(0.9999)
}

/// The inverse of [`confidence`].
fn threshold(wanted: f64) -> f32 {
    if wanted >= 1.0 {
        return f32::INFINITY;
    }
    let bisect = |t: f32, bit: u32| {
        let higher = t + 4.0 / (1 << bit) as f32;
        if libm::erf(f64::from(higher) / std::f64::consts::SQRT_2) <= wanted { higher } else { t }
    };
    (0..20).fold(0.0, bisect)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thresholds_are_those_of_the_normal_table() {
        assert!((threshold(0.95) - 1.96).abs() < 1e-3);
        assert_eq!((confidence(1.0), confidence(threshold(0.99))), (0.6827, 0.99));
    }
}
