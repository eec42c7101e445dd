//! Trees of wins and losses whose evaluations are quiescent at some nodes and not at the others.
//!
//! Values are the mover's, and `true` is a win. A tree is a list of levels, in which the children
//! of node `i` are the next level's `i * b..(i + 1) * b`.

use std::ops::RangeInclusive;

use joust_core::Generator;
use rand::RngExt;

use super::reading::{Branch, Reading};

/// When a node counts as quiescent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Definition {
    /// A search of `n` plies returns its own evaluation.
    AtN,
    /// So does every shallower search.
    UpToN,
}

/// The probabilities of calling a loss a win, and a win a loss.
pub(super) type Errors = [f64; 2];

#[derive(Clone, Copy, Debug)]
pub(super) struct Model {
    pub(super) definition: Definition,
    pub(super) branching: usize,
    pub(super) depth: usize,
    pub(super) n: usize,
    /// Each node draws its own n from so many plies either side of `n`.
    pub(super) spread: usize,
    /// The deepest search: `n` and the spread, or more. The trees grow deeper to make room for it.
    pub(super) plies: usize,
    pub(super) first_level: usize,
    /// The probability of a win, wherever the rules of minimax leave the choice.
    pub(super) p: f64,
    /// The share of nodes that are meant to be quiescent.
    pub(super) fraction: f64,
    pub(super) quiescent_errors: Errors,
    pub(super) other_errors: Errors,
    /// The share of the nodes below the root that are traps, and their role.
    pub(super) traps: (f64, Role),
    pub(super) reading: Reading,
}

/// What a node is meant to be. The last two are traps, which are evaluated without error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Quiescent,
    Other,
    /// Play goes on below it, and so does a search.
    Exact,
    /// The game is over. The nodes below it are terminal too, and keep the levels regular: as all
    /// are exact, a search through them returns what one that stopped here would.
    Terminal,
}

impl Role {
    pub(super) fn is_trap(self) -> bool {
        matches!(self, Self::Exact | Self::Terminal)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    pub(super) truth: bool,
    pub(super) evaluation: bool,
    pub(super) role: Role,
    /// The plies that define its quiescence.
    pub(super) n: u8,
    /// While a level is fitted: the value that it must back up to this node, if any.
    required: Option<bool>,
}

pub(super) struct Tree {
    pub(super) levels: Vec<Vec<Node>>,
    pub(super) branching: usize,
}

impl Model {
    /// The deepest level that a search may reach: below it, quiescence is not defined. Levels
    /// never change those above them, so the deeper ones need not be grown.
    pub(super) fn horizon(&self) -> usize {
        self.depth + self.plies - 2 * self.n
    }

    /// The levels from which the deepest search stays within the horizon.
    pub(super) fn root_levels(&self) -> RangeInclusive<usize> {
        self.first_level..=self.horizon() - self.plies
    }

    pub(super) fn bytes(&self) -> f64 {
        // A search keeps at most a value for each node.
        let per_node = size_of::<Node>() + size_of::<bool>();
        per_node as f64
            * (0..=self.horizon())
                .map(|level| (self.branching as f64).powi(level as i32))
                .sum::<f64>()
    }

    /// Grows a tree level by level. Each new level's evaluations are drawn with the error rates,
    /// then changed as far as the quiescence of the nodes above demands.
    pub(super) fn grow(&self, generator: &mut Generator) -> Tree {
        let chance = |level| self.reading.chance_of_a_win(self.p, level, self.branching);
        let root = self.node(generator.random_bool(chance(0)), None, generator);
        let mut tree = Tree { levels: vec![vec![root]], branching: self.branching };
        for above in 0..self.horizon() {
            let mut level = Vec::with_capacity(tree.levels[above].len() * self.branching);
            let p = chance(above + 1);
            for parent in &tree.levels[above] {
                let mut family = self.reading.siblings.draw(p, self.branching, generator);
                for _ in 0..self.branching {
                    let truth = !parent.truth || family.next(generator);
                    level.push(self.node(truth, Some(parent.role), generator));
                }
            }
            tree.levels.push(level);
            self.fit(&mut tree, generator);
        }
        tree
    }

    fn node(&self, truth: bool, parent: Option<Role>, generator: &mut Generator) -> Node {
        let trap = |role| Node { truth, evaluation: truth, role, n: 0, required: Some(truth) };
        let (density, kind) = self.traps;
        if parent == Some(Role::Terminal) {
            return trap(Role::Terminal);
        } else if density > 0.0 && parent.is_some() && generator.random_bool(density) {
            return trap(kind);
        }
        let (role, errors) = if generator.random::<f64>() < self.fraction {
            (Role::Quiescent, self.quiescent_errors)
        } else {
            (Role::Other, self.other_errors)
        };
        let evaluation = truth != (generator.random::<f64>() < errors[usize::from(truth)]);
        let n = match (self.n as u8, self.spread as u8) {
            (n, 0) => n,
            (n, spread) => generator.random_range(n - spread..=n + spread),
        };
        Node { truth, evaluation, role, n, required: None }
    }

    /// Meets the demands on the last level: up to find which are attainable, then down to force
    /// them. Nearer ancestors go first, and a demand that contradicts theirs is dropped.
    fn fit(&self, tree: &mut Tree, generator: &mut Generator) {
        let last = tree.levels.len() - 1;
        let ancestors = last.saturating_sub(self.n + self.spread)..last;
        for level in ancestors.clone().rev() {
            for (node, children) in tree.families(level) {
                node.required = if children.iter().any(|it| it.required == Some(false)) {
                    Some(true)
                } else if children.iter().all(|it| it.required == Some(true)) {
                    Some(false)
                } else {
                    self.demand(node, last - level)
                };
            }
        }
        for level in ancestors {
            let (branch, is_last) = (self.reading.branch, level + 1 == last);
            for (node, children) in tree.families(level) {
                match node.required {
                    Some(true) => require_a_loss(children, branch, is_last, generator),
                    Some(false) => children.iter_mut().for_each(|it| it.required = Some(true)),
                    None => {}
                }
            }
        }
        for node in &mut tree.levels[last] {
            node.evaluation = node.required.unwrap_or(node.evaluation);
        }
    }

    /// The value that a node needs from a search of this depth.
    fn demand(&self, node: &Node, distance: usize) -> Option<bool> {
        let n = usize::from(node.n);
        match (node.role, self.definition) {
            (Role::Quiescent, Definition::AtN) => (distance == n).then_some(node.evaluation),
            (Role::Quiescent, Definition::UpToN) => (distance <= n).then_some(node.evaluation),
            (Role::Other, _) => (distance == n).then_some(!node.evaluation),
            (Role::Exact | Role::Terminal, _) => None,
        }
    }
}

/// Picks the winning move at random among those that can be one and, if it can, that the reading
/// prefers.
fn require_a_loss(children: &mut [Node], branch: Branch, is_last: bool, generator: &mut Generator) {
    let can_lose = |child: &Node| child.required != Some(true);
    let is_preferred = |child: &Node| match branch {
        Branch::Random => false,
        Branch::Evaluated => is_last && !child.evaluation,
        Branch::True => !child.truth,
    };
    let is_choosy =
        branch != Branch::Random && children.iter().any(|it| can_lose(it) && is_preferred(it));
    let is_candidate = |child: &Node| can_lose(child) && (!is_choosy || is_preferred(child));
    let chosen =
        generator.random_range(0..children.iter().filter(|it| is_candidate(it)).count() as u32);
    if let Some(child) = children.iter_mut().filter(|it| is_candidate(it)).nth(chosen as usize) {
        child.required = Some(false);
    }
}

impl Tree {
    /// Each node of a level with its children.
    fn families(&mut self, level: usize) -> impl Iterator<Item = (&mut Node, &mut [Node])> {
        let (upper, lower) = self.levels.split_at_mut(level + 1);
        upper[level].iter_mut().zip(lower[0].chunks_mut(self.branching))
    }

    /// Beal's clustering factor: the share of inner nodes whose children all have one true value.
    pub(super) fn clustering(&self) -> f64 {
        let siblings = || self.levels[1..].iter().flat_map(|level| level.chunks(self.branching));
        let alike = siblings().filter(|nodes| nodes.iter().all(|it| it.truth == nodes[0].truth));
        alike.count() as f64 / siblings().count() as f64
    }

    /// The negamax value of each node of a level, searched to a depth.
    pub(super) fn search(&self, level: usize, depth: usize) -> Vec<bool> {
        let horizon = self.levels[level + depth].iter().map(|node| node.evaluation).collect();
        (0..depth).fold(horizon, |values: Vec<bool>, _| {
            values.chunks(self.branching).map(|children| children.contains(&false)).collect()
        })
    }
}

#[cfg(test)]
mod tests {
    use joust_core::Seed;

    use super::*;

    fn model(definition: Definition, fraction: f64) -> Model {
        let (quiescent_errors, other_errors) = ([0.05, 0.2], [0.8, 0.6]);
        Model {
            definition,
            branching: 3,
            depth: 9,
            n: 3,
            spread: 0,
            plies: 3,
            first_level: 0,
            p: 0.4,
            fraction,
            quiescent_errors,
            other_errors,
            traps: (0.0, Role::Terminal),
            reading: Reading::PLAIN,
        }
    }

    fn negamax(
        tree: &Tree,
        level: usize,
        index: usize,
        depth: usize,
        value: fn(&Node) -> bool,
    ) -> bool {
        match depth {
            0 => value(&tree.levels[level][index]),
            _ => (0..3).any(|k| !negamax(tree, level + 1, 3 * index + k, depth - 1, value)),
        }
    }

    #[test]
    fn true_values_obey_minimax_and_searches_equal_a_plain_one() {
        let tree = model(Definition::UpToN, 0.3).grow(&mut Seed(1).generator());
        for (level, depth) in (0..=3).flat_map(|level| (0..=3).map(move |depth| (level, depth))) {
            for (index, value) in tree.search(level, depth).into_iter().enumerate() {
                assert_eq!(value, negamax(&tree, level, index, depth, |node| node.evaluation));
                let truth = negamax(&tree, level, index, depth, |node| node.truth);
                assert_eq!(tree.levels[level][index].truth, truth);
            }
        }
    }

    #[test]
    fn every_n_ply_demand_is_met() {
        let model = model(Definition::AtN, 0.3);
        for seed in 0..50 {
            let tree = model.grow(&mut Seed(seed).generator());
            for level in model.root_levels() {
                for (node, value) in tree.levels[level].iter().zip(tree.search(level, model.n)) {
                    assert_eq!(value == node.evaluation, node.role == Role::Quiescent);
                }
            }
        }
    }

    #[test]
    fn with_random_n_a_demand_yields_only_to_nearer_ones() {
        let model = Model { spread: 2, plies: 5, ..model(Definition::AtN, 0.3) };
        let (mut counts, mut met) = ([0; 6], [0; 6]);
        for seed in 0..20 {
            let tree = model.grow(&mut Seed(seed).generator());
            for (index, node) in tree.levels[3].iter().enumerate() {
                let n = usize::from(node.n);
                let is_stable = negamax(&tree, 3, index, n, |it| it.evaluation) == node.evaluation;
                counts[n] += 1;
                met[n] += u32::from(is_stable == (node.role == Role::Quiescent));
            }
        }
        assert!(counts[0] == 0 && counts[1..].iter().all(|count| (80..140).contains(count)));
        assert_eq!(met[1], counts[1]);
        assert!((2..=5).all(|n| 10 * met[n] > 7 * counts[n]), "{met:?} of {counts:?}");
    }

    #[test]
    fn traps_are_exact_and_a_search_gains_nothing_below_terminal_ones() {
        for (kind, definition) in
            [(Role::Exact, Definition::UpToN), (Role::Terminal, Definition::AtN)]
        {
            let model = Model { traps: (0.2, kind), ..model(definition, 0.3) };
            let tree = model.grow(&mut Seed(1).generator());
            let mut errors_below = 0;
            for (level, depth) in (0..=3).flat_map(|level| (0..=3).map(move |it| (level, it))) {
                let results = tree.levels[level].iter().zip(tree.search(level, depth));
                let wrong =
                    results.filter(|(node, value)| node.role == kind && node.truth != *value);
                errors_below += wrong.inspect(|_| assert!(depth > 0)).count();
            }
            assert_eq!(errors_below == 0, kind == Role::Terminal);
            let nodes = || tree.levels.iter().flatten();
            assert!(nodes().any(|node| node.role == kind));
            assert!(nodes().all(|node| node.role != kind || node.evaluation == node.truth));
        }
    }

    #[test]
    fn a_tree_meant_to_be_quiescent_throughout_is_so_at_every_depth() {
        let model = model(Definition::UpToN, 1.0);
        let tree = model.grow(&mut Seed(1).generator());
        for level in model.root_levels() {
            assert!((1..=model.n).all(|depth| tree.search(level, depth) == tree.search(level, 0)));
        }
    }
}
