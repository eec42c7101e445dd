//! Gradient descent on the two networks.

use joust_core::{Generator, Observer};
use rand::RngExt;
use rand::seq::SliceRandom;

use super::samples::{GroupSample, MoveSample};
use crate::gogol::interest;
use crate::gogol::prospects::{self, Case};

/// The best move is compared with so many others, drawn anew each time.
const RIVALS: usize = 64;

/// Stochastic gradient descent, at a rate that falls from 1 to 0.
pub(super) fn descend<T>(
    samples: &mut [T],
    epochs: usize,
    generator: &mut Generator,
    (task, observer): (&str, &dyn Observer),
    mut step: impl FnMut(&T, f32, &mut Generator),
) {
    for epoch in 0..epochs {
        samples.shuffle(generator);
        for (at, sample) in samples.iter().enumerate() {
            let done = (epoch as f32 + at as f32 / samples.len() as f32) / epochs as f32;
            step(sample, 1.0 - done, generator);
        }
        observer.progress(task, epoch as u64 + 1, epochs as u64);
    }
}

pub(super) fn fit_groups(network: &mut prospects::Net, (cases, kept): &GroupSample, rate: f32) {
    let mut estimates = Vec::new();
    for _round in 0..2 {
        let fit = |(case, kept): (&Case, &f32)| {
            let inputs = case.inputs(&estimates);
            let hidden = network.hidden(&inputs);
            let chance = prospects::chance(network.output(&hidden));
            network.nudge(&inputs, &hidden, rate * (kept - chance));
            chance
        };
        estimates = cases.iter().zip(kept).map(fit).collect();
    }
}

pub(super) fn fit_move(
    network: &mut interest::Net,
    MoveSample { scene, shares }: &MoveSample,
    generator: &mut Generator,
    rate: f32,
) {
    let best = shares[0].0;
    let (symmetry, others) = (generator.random_range(0..8), scene.candidates.len() - 1);
    let rivals = rand::seq::index::sample(generator, others, others.min(RIVALS));
    let rivals = rivals.into_iter().map(|at| at + usize::from(at >= best));
    let compared: Vec<usize> = [best].into_iter().chain(rivals).collect();
    let share = |at: &usize| shares.iter().find(|it| it.0 == *at).map_or(0.0, |it| it.1);
    let wanted: Vec<f32> = compared.iter().map(share).collect();
    let all_wanted: f32 = wanted.iter().sum();
    let inputs: Vec<_> =
        compared.iter().map(|&at| scene.inputs(&scene.candidates[at], symmetry)).collect();
    let hidden: Vec<_> = inputs.iter().map(|inputs| network.hidden(inputs)).collect();
    let outputs: Vec<f32> = hidden.iter().map(|hidden| network.output(hidden)).collect();
    let greatest = outputs.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    let odds: Vec<f32> = outputs.iter().map(|output| (output - greatest).exp()).collect();
    let total: f32 = odds.iter().sum();
    // Every move takes its step, however small: the unlikely ones are many, and add up.
    for (at, odds) in odds.iter().enumerate() {
        let error = wanted[at] / all_wanted - odds / total;
        network.nudge(&inputs[at], &hidden[at], rate * error);
    }
}
