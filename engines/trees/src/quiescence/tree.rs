//! Trees of wins and losses whose evaluations are quiescent at some nodes and not at the others.
//!
//! Values are the mover's, and `true` is a win. A tree is a list of levels, in which the children
//! of node `i` are the next level's `i * b..(i + 1) * b`.

use std::ops::RangeInclusive;

use joust_core::Generator;
use rand::RngExt;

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
    pub(super) first_level: usize,
    /// The probability of a win, wherever the rules of minimax leave the choice.
    pub(super) p: f64,
    /// The share of nodes that are meant to be quiescent.
    pub(super) fraction: f64,
    pub(super) quiescent_errors: Errors,
    pub(super) other_errors: Errors,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    pub(super) truth: bool,
    pub(super) evaluation: bool,
    meant_quiescent: bool,
    /// While a level is fitted: the value that it must back up to this node, if any.
    required: Option<bool>,
}

pub(super) struct Tree {
    pub(super) levels: Vec<Vec<Node>>,
    branching: usize,
}

impl Model {
    /// The deepest level that a search may reach: below it, quiescence is not defined. Levels
    /// never change those above them, so the deeper ones need not be grown.
    fn horizon(&self) -> usize {
        self.depth - self.n
    }

    /// The levels from which a search of `n` plies stays within the horizon.
    pub(super) fn root_levels(&self) -> RangeInclusive<usize> {
        self.first_level..=self.horizon() - self.n
    }

    pub(super) fn bytes(&self) -> f64 {
        // A search keeps a value for each node of two levels.
        let per_node = size_of::<Node>() + 2 * size_of::<bool>();
        per_node as f64
            * (0..=self.horizon())
                .map(|level| (self.branching as f64).powi(level as i32))
                .sum::<f64>()
    }

    /// Grows a tree level by level. Each new level's evaluations are drawn with the error rates,
    /// then changed as far as the quiescence of the nodes above demands.
    pub(super) fn grow(&self, generator: &mut Generator) -> Tree {
        let root = self.node(generator.random_bool(self.p), generator);
        let mut tree = Tree { levels: vec![vec![root]], branching: self.branching };
        for above in 0..self.horizon() {
            let mut level = Vec::with_capacity(tree.levels[above].len() * self.branching);
            for parent in &tree.levels[above] {
                let winning_move = generator.random_range(0..self.branching as u32);
                for index in 0..self.branching as u32 {
                    let truth =
                        !parent.truth || (index != winning_move && generator.random_bool(self.p));
                    level.push(self.node(truth, generator));
                }
            }
            tree.levels.push(level);
            self.fit(&mut tree, generator);
        }
        tree
    }

    fn node(&self, truth: bool, generator: &mut Generator) -> Node {
        let meant_quiescent = generator.random::<f64>() < self.fraction;
        let errors = if meant_quiescent { self.quiescent_errors } else { self.other_errors };
        let evaluation = truth != (generator.random::<f64>() < errors[usize::from(truth)]);
        Node { truth, evaluation, meant_quiescent, required: None }
    }

    /// Meets the demands on the last level: up to find which are attainable, then down to force
    /// them. Nearer ancestors go first, and a demand that contradicts theirs is dropped.
    fn fit(&self, tree: &mut Tree, generator: &mut Generator) {
        let last = tree.levels.len() - 1;
        let ancestors = last.saturating_sub(self.n)..last;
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
            for (node, children) in tree.families(level) {
                match node.required {
                    Some(true) => require_a_loss(children, generator),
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
        if node.meant_quiescent {
            (distance == self.n || self.definition == Definition::UpToN).then_some(node.evaluation)
        } else {
            (distance == self.n).then_some(!node.evaluation)
        }
    }
}

/// Picks the winning move at random, as the paper does, among those that can be one.
fn require_a_loss(children: &mut [Node], generator: &mut Generator) {
    let can_lose = |child: &Node| child.required != Some(true);
    let chosen =
        generator.random_range(0..children.iter().filter(|it| can_lose(it)).count() as u32);
    if let Some(child) = children.iter_mut().filter(|it| can_lose(it)).nth(chosen as usize) {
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
            first_level: 0,
            p: 0.4,
            fraction,
            quiescent_errors,
            other_errors,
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
                    assert_eq!(value == node.evaluation, node.meant_quiescent);
                }
            }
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
