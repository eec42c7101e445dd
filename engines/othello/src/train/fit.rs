//! Fits the evaluation to labelled positions by stochastic gradient descent, with AdaGrad's steps.

use std::array::from_fn;

use joust_core::Generator;
use rand::RngExt;

use super::games::Example;
use crate::board::Board;
use crate::eval::patterns::{Indices, PATTERNS};
use crate::eval::{
    DISC, LANES, ROWS, STAGE_SHIFT, STAGES, Stage, Weights, along_edge, at_corner, distinct_rows,
    pattern_row, quadrant_row, shared_rows,
};
use crate::kernel::{Kernel, with_kernel};

type Lanes = [f32; LANES];

const ZERO: Lanes = [0.0; LANES];

/// A stored row is this many times the model's.
const ROW_SCALE: f32 = 64.0;
/// A stored stage weight is this many times the model's.
const STAGE_SCALE: f32 = (DISC << STAGE_SHIFT) as f32 / ROW_SCALE;

/// The evaluation in floating point, with values in discs.
pub(crate) struct Model {
    /// For each row of the evaluation, the place of its weights in `rows`.
    places: Vec<u32>,
    rows: Vec<Row>,
    /// For each row, the sum of its squared gradients.
    histories: Vec<f32>,
    stages: Vec<Head>,
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Row(Lanes);

#[derive(Clone, Copy)]
struct Head {
    whole: Lanes,
    positive: Lanes,
    bias: f32,
}

/// The rows that one position takes.
struct Places {
    patterns: [u32; PATTERNS],
    shared: [u32; 3],
    quadrants: [u32; 4],
}

#[inline(always)]
fn zip(mut one: Lanes, other: &Lanes, combine: impl Fn(f32, f32) -> f32) -> Lanes {
    for (lane, other) in one.iter_mut().zip(other) {
        *lane = combine(*lane, *other);
    }
    one
}

#[inline(always)]
fn add(sum: Lanes, other: &Lanes) -> Lanes {
    zip(sum, other, |one, other| one + other)
}

/// Sums by halves, an order that vectors of any width can keep to.
#[inline(always)]
fn dot(one: &Lanes, other: &Lanes) -> f32 {
    let mut terms = zip(*one, other, |one, other| one * other);
    for half in [8, 4, 2, 1] {
        for lane in 0..half {
            terms[lane] += terms[lane + half];
        }
    }
    terms[0]
}

impl Model {
    /// A model that goes on from `weights`.
    pub(crate) fn from_weights(weights: &Weights) -> Self {
        let (mut places, mut rows) = (vec![0; ROWS], Vec::new());
        for [row, image] in distinct_rows() {
            (places[row], places[image]) = (rows.len() as u32, rows.len() as u32);
            rows.push(Row(weights.rows[row].map(|it| f32::from(it) / ROW_SCALE)));
        }
        let real = |lanes: [i16; LANES]| lanes.map(|it| f32::from(it) / STAGE_SCALE);
        let head = |stage: &Stage| Head {
            whole: real(stage.whole),
            positive: real(stage.positive),
            bias: f32::from(stage.bias) / DISC as f32,
        };
        let histories = vec![0.0; rows.len()];
        Self { places, rows, histories, stages: weights.stages.iter().map(head).collect() }
    }

    /// A model that knows nothing. Its lanes are weighed at random, so that they learn differently.
    pub(crate) fn untrained(generator: &mut Generator) -> Self {
        let mut random = |most: f32| from_fn(|_| generator.random_range(-most..most));
        let positive = random(3.0);
        let head =
            Head { whole: add(random(0.3), &positive.map(|it| -it / 2.0)), positive, bias: 0.0 };
        let mut model =
            Self { stages: vec![head; STAGES], ..Self::from_weights(&Weights::blank()) };
        model.rows.iter_mut().for_each(|row| row.0 = random(0.02));
        model
    }

    pub(crate) fn to_weights(&self) -> Weights {
        let mut weights = Weights::blank();
        for ([row, image], Row(lanes)) in distinct_rows().zip(&self.rows) {
            weights.rows[row] = lanes.map(|it| (it * ROW_SCALE).round() as i8);
            weights.rows[image] = weights.rows[row];
        }
        let whole = |lanes: Lanes| lanes.map(|it| (it * STAGE_SCALE).round() as i16);
        weights.stages = from_fn(|stage| {
            let head = &self.stages[stage];
            let bias = (head.bias * DISC as f32).round() as i16;
            Stage { whole: whole(head.whole), positive: whole(head.positive), bias }
        });
        weights
    }

    /// Takes one step towards each example's label. `pace` scales the steps.
    pub(crate) fn learn(&mut self, examples: &[Example], pace: f32) {
        with_kernel!(kernel => kernel.accelerated(#[inline(always)] || {
            for example in examples {
                let places = self.places(kernel, example.board);
                self.step(example, &places, pace);
            }
        }));
    }

    #[inline(always)]
    fn places(&self, kernel: impl Kernel, board: Board) -> Places {
        let indices = Indices::of(board);
        let mut patterns = [0; PATTERNS];
        for (pattern, place) in patterns.iter_mut().enumerate() {
            *place = self.places[pattern_row(&indices, pattern)];
        }
        let (moves, replies) = (kernel.moves(board), kernel.moves(board.passed()));
        let shared = shared_rows(board, moves, replies).map(|row| self.places[row]);
        let quadrants = from_fn(|corner| self.places[quadrant_row(board, moves, replies, corner)]);
        Places { patterns, shared, quadrants }
    }

    #[inline(always)]
    fn total(&self, mut sum: Lanes, places: &[u32]) -> Lanes {
        for &place in places {
            sum = add(sum, &self.rows[place as usize].0);
        }
        sum
    }

    #[inline(always)]
    fn step(&mut self, example: &Example, places: &Places, pace: f32) {
        let Places { patterns, shared, quadrants } = places;
        let mut sums = [self.total(ZERO, shared); 4];
        for corner in 0..4 {
            let edge = self.total(ZERO, &patterns[along_edge(corner)]);
            sums[corner] = self.total(add(sums[corner], &edge), &patterns[at_corner(corner)]);
            sums[corner] = self.total(sums[corner], &quadrants[corner..=corner]);
            sums[(corner + 1) % 4] = add(sums[(corner + 1) % 4], &edge);
        }
        let (mut whole, mut positive) = (ZERO, ZERO);
        for sum in &sums {
            whole = add(whole, sum);
            positive = zip(positive, sum, |all, lane| all + if lane > 0.0 { lane } else { 0.0 });
        }

        let head = &mut self.stages[example.board.empties() as usize];
        let value = dot(&whole, &head.whole) + dot(&positive, &head.positive) + head.bias;
        // Clipping keeps a wild label from counting for more than a plainly wrong one.
        let error = (example.label - value).clamp(-12.0, 12.0);
        let (mut slopes, mut all) = ([ZERO; 4], ZERO);
        for (slope, sum) in slopes.iter_mut().zip(sums) {
            let active = zip(sum, &head.positive, |lane, it| if lane > 0.0 { it } else { 0.0 });
            *slope = zip(active, &head.whole, |active, whole| error * (active + whole));
            all = add(all, slope);
        }
        let step = pace * error * 4e-4;
        head.whole = zip(head.whole, &whole, |weight, sum| weight + sum * step);
        head.positive = zip(head.positive, &positive, |weight, sum| weight + sum * step);
        head.bias += 10.0 * step;

        self.descend(shared, &all, pace);
        for corner in 0..4 {
            self.descend(&patterns[at_corner(corner)], &slopes[corner], pace);
            self.descend(&quadrants[corner..=corner], &slopes[corner], pace);
            let both = add(slopes[corner], &slopes[(corner + 1) % 4]);
            self.descend(&patterns[along_edge(corner)], &both, pace);
        }
    }

    #[inline(always)]
    fn descend(&mut self, places: &[u32], slope: &Lanes, pace: f32) {
        const LIMIT: f32 = 127.0 / ROW_SCALE;
        let size = dot(slope, slope);
        for &place in places {
            let (history, row) =
                (&mut self.histories[place as usize], &mut self.rows[place as usize].0);
            *history += size;
            let step = pace * 0.6 / (*history + 30_000.0).sqrt();
            *row = zip(*row, slope, |weight, slope| (weight + step * slope).clamp(-LIMIT, LIMIT));
        }
    }
}
