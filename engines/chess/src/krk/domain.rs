//! An ending as a graph without its draws, and minimax over the whole of it at once.
//!
//! Values are moves to mate, so White minimises. As in the paper, it is the positions with Black
//! to move that are evaluated.

use std::collections::VecDeque;
use std::ops::Index;

use joust_core::{Generator, Seed};
use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_distr::StandardNormal;

/// The number of a position among those with the same side to move.
pub(super) type Id = u16;

/// For each position of one side, the position that each move leads to.
#[derive(Clone)]
pub(super) struct Moves {
    starts: Vec<u32>,
    targets: Vec<Id>,
}

impl Moves {
    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = &[Id]> {
        self.starts.windows(2).map(|ends| &self.targets[ends[0] as usize..ends[1] as usize])
    }

    /// For each of `count` targets, the positions with a move to it.
    fn reversed(&self, count: usize) -> Self {
        let mut sources = vec![Vec::new(); count];
        for (source, targets) in (0..).zip(self.iter()) {
            targets.iter().for_each(|&target| sources[usize::from(target)].push(source));
        }
        sources.into_iter().collect()
    }
}

impl Index<Id> for Moves {
    type Output = [Id];

    fn index(&self, position: Id) -> &[Id] {
        let position = usize::from(position);
        &self.targets[self.starts[position] as usize..self.starts[position + 1] as usize]
    }
}

impl<T: IntoIterator<Item = Id>> FromIterator<T> for Moves {
    fn from_iter<I: IntoIterator<Item = T>>(positions: I) -> Self {
        let mut moves = Self { starts: vec![0], targets: Vec::new() };
        for targets in positions {
            moves.targets.extend(targets);
            moves.starts.push(moves.targets.len() as u32);
        }
        moves
    }
}

/// The positions with one side to move.
#[derive(Clone)]
pub(super) struct Layer {
    pub(super) moves: Moves,
    pub(super) to_mate: Vec<u8>,
}

impl Layer {
    pub(super) fn distance(&self, position: Id) -> u8 {
        self.to_mate[usize::from(position)]
    }
}

#[derive(Clone)]
pub(super) struct Domain {
    pub(super) white: Layer,
    pub(super) black: Layer,
}

impl Domain {
    /// Retrograde analysis, outward from the positions where Black has no move. White's position
    /// is solved by its first solved successor, and Black's by its last.
    pub(super) fn solve(white: Moves, black: Moves) -> Self {
        let mut open: Vec<usize> = black.iter().map(<[Id]>::len).collect();
        let mut black_values = vec![0; open.len()];
        let mut white_values = vec![None; white.iter().len()];
        let (into_black, into_white) =
            (white.reversed(open.len()), black.reversed(white_values.len()));
        let mut solved: VecDeque<Id> =
            (0..).zip(&open).filter(|&(_, &moves)| moves == 0).map(|(mate, _)| mate).collect();
        while let Some(position) = solved.pop_front() {
            let value = black_values[usize::from(position)] + 1;
            for &parent in &into_black[position] {
                if white_values[usize::from(parent)].is_some() {
                    continue;
                }
                white_values[usize::from(parent)] = Some(value);
                for &grandparent in &into_white[parent] {
                    open[usize::from(grandparent)] -= 1;
                    if open[usize::from(grandparent)] == 0 {
                        black_values[usize::from(grandparent)] = value;
                        solved.push_back(grandparent);
                    }
                }
            }
        }
        let to_mate = white_values.into_iter().map(|it| it.expect("White to move wins")).collect();
        Self {
            white: Layer { moves: white, to_mate },
            black: Layer { moves: black, to_mate: black_values },
        }
    }

    /// A domain with the same values and numbers of moves, whose moves lead anywhere that the
    /// minimax rule allows: one to a position that gives the value, the rest to any no better.
    pub(super) fn randomised(&self, seed: Seed) -> Self {
        let generator = &mut seed.generator();
        let white = rewire(&self.white, &self.black, |value| (value - 1, u8::MAX), generator);
        let black = rewire(&self.black, &self.white, |value| (value, 0), generator);
        Self { white, black }
    }

    /// The true values with Gaussian noise, drawn once for each position, mates included.
    pub(super) fn corrupted(&self, sigma: f64, seed: Seed) -> Vec<f64> {
        let mut generator = seed.labelled("noise").generator();
        let mut noise = || sigma * generator.sample::<f64, _>(StandardNormal);
        self.black.to_mate.iter().map(|&value| f64::from(value) + noise()).collect()
    }

    /// The values of White's positions, one ply above an evaluation.
    pub(super) fn white_values(&self, evaluation: &[f64]) -> Vec<f64> {
        let value = |&target: &Id| evaluation[usize::from(target)];
        let least = |least, value| if value < least { value } else { least };
        let best = |targets: &[Id]| 1.0 + targets.iter().map(value).fold(f64::INFINITY, least);
        self.white.moves.iter().map(best).collect()
    }

    /// Makes an evaluation into that of a search deeper by an even number of plies, in time that
    /// grows only linearly with them. A mate is not recognised: it keeps its noisy value.
    pub(super) fn back_up(&self, evaluation: &mut [f64], plies: u32) {
        for _ in 0..plies / 2 {
            let white = self.white_values(evaluation);
            for (value, targets) in evaluation.iter_mut().zip(self.black.moves.iter()) {
                let values = targets.iter().map(|&target| white[usize::from(target)]);
                *value = values.reduce(f64::max).unwrap_or(*value);
            }
        }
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
    use cozy_chess::{BitBoard, Board, Color};

    use super::*;
    use crate::krk::table::table;
    use crate::moves::legal_from;

    fn successors(board: &Board) -> Vec<Board> {
        legal_from(board, BitBoard::FULL).iter().map(|mv| mv.apply(board).unwrap()).collect()
    }

    /// Plain minimax on whole boards, which finds mates and draws by the rules of chess.
    fn search(board: &Board, plies: u32, evaluation: &[f64]) -> f64 {
        let replies = successors(board);
        let stalemate = replies.is_empty() && board.checkers().is_empty();
        if stalemate || replies.iter().any(|reply| reply.occupied().len() == 2) {
            return f64::INFINITY;
        }
        if plies == 0 || replies.is_empty() {
            return evaluation[usize::from(table().find(board).unwrap())];
        }
        let best = |reply: &Board| {
            let values = successors(reply).into_iter().map(|it| search(&it, plies - 2, evaluation));
            values.fold(f64::INFINITY, f64::min)
        };
        1.0 + replies.iter().map(best).fold(f64::NEG_INFINITY, f64::max)
    }

    #[test]
    fn the_back_up_equals_a_forward_search() {
        let table = table();
        let noisy = table.domain.corrupted(2.0, Seed(1));
        for (plies, stride) in [(2, 1), (4, 251), (6, 12_007)] {
            let mut backed_up = noisy.clone();
            table.domain.back_up(&mut backed_up, plies);
            for (id, placement) in table.black_to_move.iter().enumerate().step_by(stride) {
                let board = placement.images()[id % 8].board(Color::Black);
                assert_eq!(backed_up[id], search(&board, plies, &noisy), "{board}, {plies} plies");
            }
        }
    }

    #[test]
    fn the_random_domain_obeys_the_minimax_rule() {
        let real = &table().domain;
        let random = real.randomised(Seed(1));
        let solved = Domain::solve(random.white.moves, random.black.moves);
        for (solved, real) in [(&solved.white, &real.white), (&solved.black, &real.black)] {
            assert!(solved.to_mate == real.to_mate && solved.moves.starts == real.moves.starts);
            let kept = solved.moves.targets.iter().zip(&real.moves.targets).filter(|(a, b)| a == b);
            assert!(kept.count() * 100 < real.moves.targets.len());
        }
    }
}
