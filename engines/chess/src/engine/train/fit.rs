//! Logistic regression of the labels on the terms, by Adam.

use joust_core::Generator;
use rand::seq::SliceRandom;

use super::games::Example;
use crate::engine::terms::{self, FULL_PHASE, TERMS};
use crate::engine::weights::{LARGEST, Weights};

/// The value that multiplies the odds by e.
const SCALE: f32 = 160.0;

const EPOCHS: usize = 6;
const BATCH: usize = 512;

/// The size of the first steps. It falls to nothing over a fit.
const PACE: f32 = 2.0;

/// Draws the weights of rare terms to 0, as a normal prior would. The pieces' values are exempt.
const SHRINKAGE: f32 = 1.0 / 400.0;
const EXEMPT: usize = 5;

/// The score to expect from a value. `libm` gives the same bits on every machine.
pub(super) fn expectation(value: f32) -> f32 {
    1.0 / (1.0 + libm::expf(-value / SCALE))
}

/// The weights that fit best, found from those that played.
pub(super) fn fit(
    start: &Weights,
    examples: &mut [&Example],
    generator: &mut Generator,
) -> Weights {
    let mut weights: Vec<f32> =
        (0..TERMS).flat_map(|term| start.pair(term)).map(|it| it as f32).collect();
    let mut moments = vec![[0.0_f32; 2]; weights.len()];
    let (steps, shrinkage) =
        (EPOCHS * examples.len().div_ceil(BATCH), SHRINKAGE / examples.len() as f32);
    let (mut step, mut warmth) = (0, 0.0);
    for _ in 0..EPOCHS {
        examples.shuffle(generator);
        for batch in examples.chunks(BATCH) {
            let pace = PACE * (1.0 - step as f32 / steps as f32);
            (step, warmth) = (step + 1, warmth + 0.01 * (1.0 - warmth));
            for (index, mut slope) in gradient(&weights, batch).into_iter().enumerate() {
                if index >= 2 * EXEMPT {
                    slope += shrinkage * weights[index];
                }
                let [mean, square] = &mut moments[index];
                *mean += 0.1 * (slope - *mean);
                *square += 0.01 * (slope * slope - *square);
                weights[index] -= pace * *mean / ((*square / warmth).sqrt() + 1e-9);
            }
        }
    }
    let whole = |index: usize| (weights[index].round() as i32).clamp(-LARGEST, LARGEST);
    Weights::new(|term| [whole(2 * term), whole(2 * term + 1)])
}

/// The gradient of the mean cross-entropy.
fn gradient(weights: &[f32], batch: &[&Example]) -> Vec<f32> {
    let (mut gradient, mut counted) = (vec![0.0; weights.len()], Vec::new());
    for example in batch {
        counted.clear();
        terms::each(&example.board, |term, count| counted.push((2 * term, count as f32)));
        let middle = terms::phase(&example.board) as f32 / FULL_PHASE as f32;
        let end = 1.0 - middle;
        let part =
            |&(at, count): &(usize, f32)| count * (weights[at] * middle + weights[at + 1] * end);
        let error = expectation(counted.iter().map(part).sum()) - example.label;
        let slope = error / (SCALE * batch.len() as f32);
        for &(at, count) in &counted {
            gradient[at] += slope * count * middle;
            gradient[at + 1] += slope * count * end;
        }
    }
    gradient
}
