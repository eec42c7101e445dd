//! Fits the ordering networks to make the search cheap.
//!
//! Choices are drawn from real searches of random deals. Every card of a choice is then searched
//! by itself, to learn whether it works and at what cost. The loss is logistic over pairs of cards,
//! weighted by the logarithm of how much dearer it is to try the worse one first.

use std::sync::Arc;

use joust_core::{Generator, Seed};
use rand::RngExt;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::features::{Choice, Inputs, NETWORKS, ROWS};
use super::node::{Node, Trick, run_tops};
use super::order::{Ordering, WIDTH};
use super::search::{Search, Watcher};
use super::{Position, Root, estimate, value};
use crate::cards::{STRAINS, Seat};
use crate::deal::Deal;

/// The choices drawn from one deal for each seat, by tricks left. Deep ones are dear to measure.
const QUOTAS: [usize; 14] = [0, 0, 2, 6, 12, 16, 16, 14, 10, 6, 3, 1, 1, 0];
/// A stored weight is the real one times this.
const SCALE: f32 = 64.0;

/// A choice, and for each run of cards whether it works and the nodes that finding out took.
#[derive(Clone, Copy)]
pub(crate) struct Example {
    node: Node,
    trick: Trick,
    works: u16,
    costs: [f32; 13],
}

/// Keeps a uniform sample of the choices at each depth and seat.
struct Reservoirs {
    generator: Generator,
    kept: Vec<(usize, Vec<(Node, Trick)>)>,
}

impl Watcher for Reservoirs {
    fn solved(&mut self, node: &Node, trick: &Trick) {
        let (left, seat) = (node.left as usize, trick.cards.count_ones() as usize);
        let (seen, kept) = &mut self.kept[4 * left + seat];
        *seen += 1;
        if kept.len() < QUOTAS[left] {
            kept.push((*node, *trick));
        } else if let Some(place) = kept.get_mut(self.generator.random_range(0..*seen)) {
            *place = (*node, *trick);
        }
    }
}

fn cards_of(node: &Node, trick: &Trick) -> impl Iterator<Item = u32> + use<> {
    let mut cards = run_tops(node.playable(trick.cards.count_ones() as usize, trick));
    std::iter::from_fn(move || {
        let index = (cards != 0).then(|| cards.trailing_zeros())?;
        cards &= cards - 1;
        Some(index)
    })
}

/// The examples from one random deal with `size` cards in a hand.
fn examples_of(ordering: &Arc<Ordering>, size: usize, seed: Seed) -> Vec<Example> {
    let mut generator = seed.generator();
    let hands = Deal::random(size, &mut generator).0;
    let strain = STRAINS[generator.random_range(0..STRAINS.len())];
    let root = Root::new(&Position { hands, strain, leader: Seat::North, trick: &[] });
    let reservoirs = Reservoirs { generator, kept: vec![(0, Vec::new()); 4 * QUOTAS.len()] };
    let mut watched = Search::new(Arc::clone(ordering), reservoirs);
    value(&root.node, estimate(&root.node), |node| Some(watched.makes(node, &root.trick)));

    let mut search = Search::new(Arc::clone(ordering), ());
    let measure = |(node, trick): (Node, Trick)| {
        let seat = trick.cards.count_ones() as usize;
        let mut example = Example { node, trick, works: 0, costs: [0.0; 13] };
        for (number, index) in cards_of(&node, &trick).enumerate() {
            search.forget();
            search.nodes = 0;
            let makes = search.makes(&node, &trick.with(&node, seat, index));
            example.works |= u16::from(makes == seat.is_multiple_of(2)) << number;
            example.costs[number] = search.nodes as f32;
        }
        assert!(example.works != 0, "two searches of {node:x?} disagree");
        example
    };
    watched.watcher.kept.into_iter().flat_map(|(_, kept)| kept).map(measure).collect()
}

/// The examples from some random deals, found with these weights.
pub(crate) fn examples(
    ordering: &Arc<Ordering>,
    size: usize,
    deals: u64,
    seed: Seed,
) -> Vec<Example> {
    let of_deal = |number| examples_of(ordering, size, seed.numbered(number));
    (0..deals).into_par_iter().flat_map_iter(of_deal).collect()
}

type Row = [f32; WIDTH];

/// The networks in floating point, fitted by AdaGrad.
pub(crate) struct Model {
    rows: Vec<Row>,
    /// The sum of each row's squared gradients.
    squares: Vec<f32>,
}

impl Inputs for Vec<usize> {
    fn add(&mut self, row: usize) {
        self.push(row);
    }
}

/// Whether a hidden unit counts for a card or against it.
fn sign(unit: usize) -> f32 {
    if unit < WIDTH / 2 { 1.0 } else { -1.0 }
}

fn sum(a: Row, b: &Row) -> Row {
    std::array::from_fn(|unit| a[unit] + b[unit])
}

impl Model {
    pub(crate) fn new(seed: Seed) -> Self {
        let mut generator = seed.generator();
        let row = |_| std::array::from_fn(|_| generator.random_range(-0.05..0.05));
        let rows: Vec<Row> = (0..NETWORKS * ROWS).map(row).collect();
        Self { squares: vec![1.0; rows.len()], rows }
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        // A row that no example has touched is only noise.
        let scales = self.squares.iter().map(|&squares| if squares > 1.0 { SCALE } else { 0.0 });
        let rows = self.rows.iter().zip(scales);
        Ordering::to_bytes(rows.flat_map(|(row, scale)| row.map(|it| (it * scale).round() as i8)))
    }

    /// One pass over the examples in a random order. Gives the mean of the logarithm of how much
    /// dearer the networks' order was than the best card alone.
    pub(crate) fn epoch(&mut self, examples: &mut [Example], rate: f32, seed: Seed) -> f64 {
        examples.shuffle(&mut seed.generator());
        let mut rows = Vec::new();
        let regrets = examples.iter().map(|example| self.learn(example, rate, &mut rows));
        regrets.map(f64::from).sum::<f64>() / examples.len().max(1) as f64
    }

    fn step(&mut self, rows: &[usize], gradient: &Row, rate: f32) {
        let square = gradient.iter().map(|it| it * it).sum::<f32>() / WIDTH as f32;
        let limit = f32::from(i8::MAX) / SCALE;
        for &row in rows {
            self.squares[row] += square;
            let step = rate / self.squares[row].sqrt();
            for (weight, gradient) in self.rows[row].iter_mut().zip(gradient) {
                *weight = (*weight - step * gradient).clamp(-limit, limit);
            }
        }
    }

    /// `rows` is scratch space for the inputs: the position's, and then each card's.
    fn learn(&mut self, example: &Example, rate: f32, rows: &mut Vec<usize>) -> f32 {
        let Example { node, trick, .. } = example;
        let choice = Choice::new(node, trick, trick.cards.count_ones() as usize);
        rows.clear();
        choice.position_rows(rows);
        let shared = rows.len();
        let count = cards_of(node, trick).inspect(|&index| choice.card_rows(index, rows)).count();
        rows.iter_mut().for_each(|row| *row += choice.network() * ROWS);
        let (position_rows, card_rows) = rows.split_at(shared);
        let card_rows = card_rows.chunks(card_rows.len() / count);

        let add =
            |units: Row, rows: &[usize]| rows.iter().map(|&row| &self.rows[row]).fold(units, sum);
        let position = add([0.0; WIDTH], position_rows);
        let (mut hidden, mut ratings) = ([position; 13], [0.0; 13]);
        for (card, rows) in card_rows.clone().enumerate() {
            hidden[card] = add(position, rows);
            ratings[card] = (0..WIDTH).map(|unit| sign(unit) * hidden[card][unit].max(0.0)).sum();
        }

        let mut total = [0.0; WIDTH];
        for ((rows, hidden), slope) in card_rows.zip(hidden).zip(example.slopes(&ratings[..count]))
        {
            let gradient =
                std::array::from_fn(|unit| f32::from(hidden[unit] > 0.0) * sign(unit) * slope);
            self.step(rows, &gradient, rate);
            total = sum(total, &gradient);
        }
        self.step(position_rows, &total, rate);
        example.regret(&ratings[..count])
    }
}

impl Example {
    fn working(&self) -> impl Iterator<Item = usize> {
        (0..13).filter(|card| self.works >> card & 1 == 1)
    }

    fn cheapest(&self) -> f32 {
        self.working().map(|card| self.costs[card]).fold(f32::MAX, f32::min)
    }

    /// The loss's derivative by each rating.
    fn slopes(&self, ratings: &[f32]) -> [f32; 13] {
        let (top, cheapest) = (ratings.iter().copied().fold(f32::MIN, f32::max), self.cheapest());
        let (mut odds, mut losses, mut slopes) = ([0.0; 13], [0.0; 13], [0.0; 13]);
        for (card, rating) in ratings.iter().enumerate() {
            odds[card] = (rating - top).max(-20.0).exp();
            let then = if self.works >> card & 1 == 1 { 0.0 } else { cheapest };
            losses[card] = (self.costs[card] + then).ln();
        }
        for better in self.working() {
            for worse in 0..ratings.len() {
                let stake = (losses[worse] - losses[better]).max(0.0) * 2.0 / ratings.len() as f32;
                let slope = stake * odds[worse] / (odds[better] + odds[worse]);
                slopes[worse] += slope;
                slopes[better] -= slope;
            }
        }
        slopes
    }

    fn regret(&self, ratings: &[f32]) -> f32 {
        let first = self.working().max_by(|&a, &b| ratings[a].total_cmp(&ratings[b])).unwrap_or(0);
        let tried =
            (0..ratings.len()).filter(|&card| card == first || ratings[card] > ratings[first]);
        (tried.map(|card| self.costs[card]).sum::<f32>() / self.cheapest()).ln()
    }
}
