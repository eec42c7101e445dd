//! Fits the evaluation to labelled positions by stochastic gradient descent, with AdaGrad's steps.

use std::array::from_fn;

use joust_core::Generator;
use rand::RngExt;

use super::games::Example;
use crate::eval::patterns::{Indices, PATTERNS};
use crate::eval::{
    DISC, LANES, ROWS, STAGE_SHIFT, STAGES, Stage, Weights, along_edge, at_corner, distinct_rows,
    pattern_row, shared_rows,
};

type Lanes = [f32; LANES];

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

fn add(sum: Lanes, other: &Lanes) -> Lanes {
    from_fn(|lane| sum[lane] + other[lane])
}

fn dot(one: &Lanes, other: &Lanes) -> f32 {
    let part: [f32; 4] =
        from_fn(|part| (part..LANES).step_by(4).map(|lane| one[lane] * other[lane]).sum());
    (part[0] + part[1]) + (part[2] + part[3])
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
        let positive = random(1.5);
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
        examples.iter().for_each(|example| self.step(example, pace));
    }

    fn step(&mut self, example: &Example, pace: f32) {
        let (board, indices) = (example.board, Indices::of(example.board));
        let place = |row: usize| self.places[row] as usize;
        let patterns: [usize; PATTERNS] = from_fn(|pattern| place(pattern_row(&indices, pattern)));
        let shared = shared_rows(board, board.moves(), board.passed().moves()).map(place);
        let total = |start: Lanes, places: &[usize]| {
            places.iter().fold(start, |sum, &place| add(sum, &self.rows[place].0))
        };
        let common = total([0.0; LANES], &shared);
        let edges: [Lanes; 4] =
            from_fn(|corner| total([0.0; LANES], &patterns[along_edge(corner)]));
        let sums: [Lanes; 4] = from_fn(|corner| {
            total(
                add(add(common, &edges[corner]), &edges[(corner + 3) % 4]),
                &patterns[at_corner(corner)],
            )
        });
        let whole = sums.iter().fold([0.0; LANES], add);
        let positive =
            sums.iter().fold([0.0; LANES], |all, sum| add(all, &sum.map(|it| it.max(0.0))));

        let head = &mut self.stages[board.empties() as usize];
        let value = dot(&whole, &head.whole) + dot(&positive, &head.positive) + head.bias;
        // Clipping keeps a wild label from counting for more than a plainly wrong one.
        let error = (example.label - value).clamp(-12.0, 12.0);
        let slopes = sums.map(|sum| -> Lanes {
            from_fn(|lane| {
                error * (head.whole[lane] + if sum[lane] > 0.0 { head.positive[lane] } else { 0.0 })
            })
        });
        let step = pace * error * 2e-5;
        head.whole = add(head.whole, &whole.map(|it| it * step));
        head.positive = add(head.positive, &positive.map(|it| it * step));
        head.bias += 10.0 * step;

        self.descend(&shared, &slopes.iter().fold([0.0; LANES], add), pace);
        for corner in 0..4 {
            self.descend(&patterns[at_corner(corner)], &slopes[corner], pace);
            self.descend(
                &patterns[along_edge(corner)],
                &add(slopes[corner], &slopes[(corner + 1) % 4]),
                pace,
            );
        }
    }

    fn descend(&mut self, places: &[usize], slope: &Lanes, pace: f32) {
        const LIMIT: f32 = 127.0 / ROW_SCALE;
        let size = dot(slope, slope);
        for &place in places {
            self.histories[place] += size;
            let step = pace * 0.15 / (self.histories[place] + 3000.0).sqrt();
            let row = &mut self.rows[place].0;
            *row = from_fn(|lane| (row[lane] + step * slope[lane]).clamp(-LIMIT, LIMIT));
        }
    }
}
