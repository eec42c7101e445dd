//! A test of a mean that holds at any stopping time, by betting, after Waudby-Smith and Ramdas.
//!
//! A gambler stakes a fixed share of their wealth on each sample being above some value. If the true
//! mean is not above it, the chance that the wealth ever grows 40-fold is at most 2.5%. The best
//! share depends on the unknown lead, so the wealth is divided among several.

use super::Samples;
use super::bound::TAIL;
use super::elo::Z_PROBABLE;

/// The largest share, the factor from each to the next, and their number.
const BOLDEST: f64 = 0.9;
const NEXT_SHARE: f64 = 2.0 / 3.0;
const SHARES: i32 = 16;

/// No forecast goes beyond so many samples.
const MOST_FORECAST: f64 = 1e15;

/// The wealth after betting on the samples being above `floor`, each counted so many `times`.
fn wealth(samples: &Samples, floor: f64, times: f64) -> f64 {
    // The worst possible sample loses the whole stake.
    let worst_loss = floor - (samples.scale.even() - samples.scale.reach());
    let shares = (0..SHARES).map(|index| BOLDEST * NEXT_SHARE.powi(index));
    let final_wealth = |share: f64| {
        // A small lead takes many samples anyway, so timid gamblers begin with less.
        let growth = samples.sum(|value| (share * (value - floor) / worst_loss).ln_1p());
        share.sqrt() * (times * growth).exp()
    };
    shares.clone().map(final_wealth).sum::<f64>() / shares.map(f64::sqrt).sum::<f64>()
}

/// Whether the true mean is shown to be above `floor`.
pub(super) fn is_shown_above(samples: &Samples, floor: f64) -> bool {
    let is_certain = floor <= samples.scale.even() - samples.scale.reach();
    is_certain || (samples.mean() > floor && wealth(samples, floor, 1.0) >= 1.0 / TAIL)
}

/// The samples with which a lead like this one would be shown four times in five.
pub(super) fn samples_to_show(samples: &Samples) -> Option<f64> {
    let total = samples.total();
    let deviation = (samples.scatter_around(samples.mean()) / total).sqrt();
    let is_enough = |count: f64| {
        let floor = samples.scale.even() + Z_PROBABLE * deviation / count.sqrt();
        wealth(samples, floor, count / total) >= 1.0 / TAIL
    };
    let counts = std::iter::successors(Some(1.0_f64), |count| Some((1.02 * count).ceil()));
    let counts: Vec<f64> = counts.take_while(|&count| count < MOST_FORECAST).collect();
    counts.get(counts.partition_point(|&count| !is_enough(count))).copied()
}
