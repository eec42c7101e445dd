//! Random trees with noisy leaves, evaluated as they are drawn and never stored.

use joust_core::{Generator, Sample};
use rand::RngExt;
use rand_distr::StandardNormal;

/// Which lines are searched one ply short of the leaves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Horizon {
    Uniform,
    /// Each node just above the leaves, with this probability.
    ByLine(f64),
    /// All those under one of the root's moves, with this probability.
    ByMove(f64),
}

/// A kind of tree. Heights count up from the leaves, and MAX moves at the odd ones.
#[derive(Clone, Copy, Debug)]
pub(super) struct Model {
    pub(super) odd_branching: u32,
    pub(super) even_branching: u32,
    pub(super) depth: u32,
    /// True leaf values are uniform between 0 and this.
    pub(super) interval: f64,
    pub(super) noise: f64,
    /// The probability that an evaluation errs in MAX's favour.
    pub(super) optimism: f64,
    pub(super) horizon: Horizon,
}

#[derive(Clone, Copy, Debug)]
struct Values {
    truth: f64,
    heuristic: f64,
}

/// What was seen at the roots of some trees.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally {
    /// 100 where the backed-up value favours MAX, and otherwise 0.
    pub(super) optimistic: Sample,
    /// The true value less the backed-up one.
    pub(super) bias: Sample,
    /// The true value given up by the move that looks best.
    pub(super) loss: Sample,
}

impl Tally {
    pub(super) fn merge(&mut self, other: Self) {
        self.optimistic.merge(other.optimistic);
        self.bias.merge(other.bias);
        self.loss.merge(other.loss);
    }
}

impl Model {
    pub(super) fn leaves(&self) -> f64 {
        (1..=self.depth).map(|height| f64::from(self.branching(height))).product()
    }

    pub(super) fn sample(&self, trees: u64, generator: &mut Generator) -> Tally {
        let mut tally = Tally::default();
        for _ in 0..trees {
            let (root, chosen) = self.root(generator);
            tally.optimistic.add(100.0 * f64::from(root.heuristic > root.truth));
            tally.bias.add(root.truth - root.heuristic);
            tally.loss.add((root.truth - chosen).abs());
        }
        tally
    }

    fn branching(&self, height: u32) -> u32 {
        if height % 2 == 1 { self.odd_branching } else { self.even_branching }
    }

    /// The root's values, and the true value of the move chosen there.
    fn root(&self, generator: &mut Generator) -> (Values, f64) {
        if self.depth == 0 {
            let leaf = self.leaf(generator);
            return (leaf, leaf.truth);
        }
        back_up(self.depth, self.branching(self.depth), || {
            let short = match self.horizon {
                Horizon::Uniform => 0.0,
                Horizon::ByLine(share) => share,
                Horizon::ByMove(share) => f64::from(generator.random::<f64>() < share),
            };
            self.node(self.depth - 1, short, generator)
        })
    }

    fn node(&self, height: u32, short: f64, generator: &mut Generator) -> Values {
        let moves = self.branching(height);
        match height {
            0 => self.leaf(generator),
            1 => {
                let (mut values, _) = back_up(height, moves, || self.leaf(generator));
                // The leaves under a short line still give its true value, and every number is
                // drawn whether used or not, so that all shares are tried on the same games.
                if self.horizon != Horizon::Uniform {
                    let unsearched = values.truth + self.error(generator);
                    if generator.random::<f64>() < short {
                        values.heuristic = unsearched;
                    }
                }
                values
            }
            _ => back_up(height, moves, || self.node(height - 1, short, generator)).0,
        }
    }

    fn leaf(&self, generator: &mut Generator) -> Values {
        let truth = self.interval * generator.random::<f64>();
        Values { truth, heuristic: truth + self.error(generator) }
    }

    fn error(&self, generator: &mut Generator) -> f64 {
        let error = self.noise * generator.sample::<f64, _>(StandardNormal);
        if self.optimism == 0.5 {
            return error;
        }
        error.copysign(self.optimism - generator.random::<f64>())
    }
}

/// A node's values from its children's, and the true value of the child that looks best.
fn back_up(height: u32, moves: u32, mut child: impl FnMut() -> Values) -> (Values, f64) {
    let sign = if height % 2 == 1 { 1.0 } else { -1.0 };
    let (mut truth, mut heuristic, mut chosen) = (f64::NEG_INFINITY, f64::NEG_INFINITY, 0.0);
    for _ in 0..moves {
        let child = child();
        truth = truth.max(sign * child.truth);
        if sign * child.heuristic > heuristic {
            (heuristic, chosen) = (sign * child.heuristic, child.truth);
        }
    }
    (Values { truth: sign * truth, heuristic: sign * heuristic }, chosen)
}
