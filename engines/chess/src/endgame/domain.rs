//! White's wins in an ending as a graph, and minimax over the whole of it at once.
//!
//! Values are moves to mate, so White minimises. As in the paper, it is the positions with Black
//! to move that are evaluated.

use std::ops::Index;

use joust_core::{Generator, Seed};
use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_distr::StandardNormal;

/// The number of a position among those with the same side to move.
pub(crate) type Id = u32;

/// For each position of one side, the position that each move leads to.
#[derive(Clone)]
pub(crate) struct Moves {
    starts: Vec<u32>,
    targets: Vec<Id>,
}

impl Moves {
    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = &[Id]> {
        self.starts.windows(2).map(|ends| &self.targets[ends[0] as usize..ends[1] as usize])
    }

    /// Adds the next position.
    pub(super) fn push(&mut self, targets: impl IntoIterator<Item = Id>) {
        self.targets.extend(targets);
        self.starts.push(self.targets.len() as u32);
    }
}

impl Default for Moves {
    fn default() -> Self {
        Self { starts: vec![0], targets: Vec::new() }
    }
}

impl Index<Id> for Moves {
    type Output = [Id];

    fn index(&self, position: Id) -> &[Id] {
        let position = position as usize;
        &self.targets[self.starts[position] as usize..self.starts[position + 1] as usize]
    }
}

impl<T: IntoIterator<Item = Id>> FromIterator<T> for Moves {
    fn from_iter<I: IntoIterator<Item = T>>(positions: I) -> Self {
        let mut moves = Self::default();
        positions.into_iter().for_each(|targets| moves.push(targets));
        moves
    }
}

/// The positions with one side to move.
#[derive(Clone)]
pub(crate) struct Layer {
    pub(crate) moves: Moves,
    pub(crate) to_mate: Vec<u8>,
}

impl Layer {
    pub(crate) fn distance(&self, position: Id) -> u8 {
        self.to_mate[position as usize]
    }
}

#[derive(Clone)]
pub(crate) struct Domain {
    pub(crate) white: Layer,
    pub(crate) black: Layer,
    /// How many of Black's positions, from the first, have the ending's full material.
    pub(super) measured: usize,
}

impl Domain {
    /// A domain with the same values and numbers of moves, whose moves lead anywhere that the
    /// minimax rule allows: one to a position that gives the value, the rest to any no better.
    pub(crate) fn randomised(&self, seed: Seed) -> Self {
        let generator = &mut seed.generator();
        let white = rewire(&self.white, &self.black, |value| (value - 1, u8::MAX), generator);
        let black = rewire(&self.black, &self.white, |value| (value, 0), generator);
        Self { white, black, measured: self.measured }
    }

    /// The true values with Gaussian noise, drawn once for each position, mates included.
    pub(crate) fn corrupted(&self, sigma: f64, seed: Seed) -> Vec<f64> {
        let mut generator = seed.labelled("noise").generator();
        let mut noise = || sigma * generator.sample::<f64, _>(StandardNormal);
        self.black.to_mate.iter().map(|&value| f64::from(value) + noise()).collect()
    }

    /// The values of White's positions, one ply above an evaluation.
    pub(crate) fn white_values(&self, evaluation: &[f64]) -> Vec<f64> {
        let value = |&target: &Id| evaluation[target as usize];
        let least = |least, value| if value < least { value } else { least };
        let best = |targets: &[Id]| 1.0 + targets.iter().map(value).fold(f64::INFINITY, least);
        self.white.moves.iter().map(best).collect()
    }

    /// Makes an evaluation into that of a search deeper by an even number of plies, in time that
    /// grows only linearly with them. A mate is not recognised: it keeps its noisy value.
    pub(crate) fn back_up(&self, evaluation: &mut [f64], plies: u32) {
        for _ in 0..plies / 2 {
            let white = self.white_values(evaluation);
            for (value, targets) in evaluation.iter_mut().zip(self.black.moves.iter()) {
                let values = targets.iter().map(|&target| white[target as usize]);
                *value = values.reduce(f64::max).unwrap_or(*value);
            }
        }
    }

    /// RMSE, bias and ARMSE. The paper prints ARMSE with the bias added where it must be taken away.
    pub(crate) fn errors(&self, evaluation: &[f64]) -> [f64; 3] {
        let pairs = || self.black.to_mate[..self.measured].iter().zip(evaluation);
        let errors = || pairs().map(|(&truth, value)| f64::from(truth) - value);
        let count = self.measured as f64;
        let bias = errors().sum::<f64>() / count;
        let around = |centre: f64| {
            (errors().map(|it| (it - centre) * (it - centre)).sum::<f64>() / count).sqrt()
        };
        [around(0.0), bias, around(bias)]
    }
}

/// `reach` gives, for a position's value, that of its best move and the limit of the others'.
fn rewire(from: &Layer, to: &Layer, reach: fn(u8) -> (u8, u8), generator: &mut Generator) -> Layer {
    let mut ranked: Vec<Id> = (0..to.to_mate.len() as Id).collect();
    ranked.sort_by_key(|&position| to.distance(position));
    let between = |one: u8, other: u8| {
        let start = ranked.partition_point(|&it| to.distance(it) < one.min(other));
        &ranked[start..ranked.partition_point(|&it| to.distance(it) <= one.max(other))]
    };
    let redraw = |(targets, &value): (&[Id], &u8)| -> Vec<Id> {
        let (best, limit) = reach(value);
        let (first, others) = (between(best, best), between(best, limit));
        let pools = (0..targets.len()).map(|index| if index == 0 { first } else { others });
        pools
            .map(|pool| *pool.choose(generator).expect("the real move's target is there"))
            .collect()
    };
    let moves = from.moves.iter().zip(&from.to_mate).map(redraw).collect();
    Layer { moves, to_mate: from.to_mate.clone() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::endgame::material::Material;
    use crate::endgame::wins::Wins;

    #[test]
    fn the_random_domain_obeys_the_minimax_rule() {
        let real = Wins::solve(Material::KRK).domain;
        let random = real.randomised(Seed(1));
        let exact =
            |layer: &Layer| layer.to_mate.iter().copied().map(f64::from).collect::<Vec<_>>();
        let mut values = exact(&real.black);
        assert!(random.white_values(&values) == exact(&real.white));
        random.back_up(&mut values, 2);
        assert!(values == exact(&real.black));
        for (random, real) in [(&random.white, &real.white), (&random.black, &real.black)] {
            assert!(random.to_mate == real.to_mate && random.moves.starts == real.moves.starts);
            let kept = random.moves.targets.iter().zip(&real.moves.targets).filter(|(a, b)| a == b);
            assert!(kept.count() * 100 < real.moves.targets.len());
        }
    }
}
