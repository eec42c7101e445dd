//! How the results of the pairs from each start scatter.

use std::collections::{BTreeMap, HashMap};

use super::FEWEST_RETURNS;
use crate::job::{Duel, Sides};
use crate::stats::{Clusters, Samples, Scale};

/// Fewer starts than this are no sample of starts in general.
const FEWEST_STARTS: u64 = 10;

/// A figure that each pair has.
#[derive(Clone, Copy)]
pub(super) enum Quantity {
    Result(Scale),
    FirstSide,
}

#[derive(Clone, Copy, Debug, Default)]
struct Start {
    pairs: f64,
    /// The means of the score, the first side's score, and the two parts of the margin.
    means: [f64; 4],
}

#[derive(Clone, Debug, Default)]
pub(super) struct Starts {
    by_hash: HashMap<u64, Start>,
    /// The pairs that do not show their start.
    unknown: u64,
    pairs: u64,
    /// The sum of the squares of each start's pairs.
    squared_pairs: f64,
    /// The scatter of each figure around the means of the starts, and that of the margin's two parts together.
    scatter: [f64; 4],
    margin_product: f64,
    pairs_since_new: u64,
}

impl Starts {
    pub(super) fn add(&mut self, start: Option<u64>, pair: &Duel) {
        let Some(start) = start else {
            self.unknown += 1;
            self.pairs += 1;
            self.squared_pairs += 1.0;
            return;
        };
        let first_side = if let Sides::Both(score) = pair.sides { score } else { 0.5 };
        let figures = [pair.score, first_side, pair.margin.known, pair.margin.worsts];
        let start = self.by_hash.entry(start).or_default();
        self.pairs += 1;
        self.squared_pairs += 2.0 * start.pairs + 1.0;
        self.pairs_since_new = if start.pairs == 0.0 { 0 } else { self.pairs_since_new + 1 };

        // This is Welford's update.
        let distances: [f64; 4] = std::array::from_fn(|index| figures[index] - start.means[index]);
        let share = start.pairs / (start.pairs + 1.0);
        start.pairs += 1.0;
        for (index, distance) in distances.into_iter().enumerate() {
            start.means[index] += distance / start.pairs;
            self.scatter[index] += share * distance * distance;
        }
        self.margin_product += share * distances[2] * distances[3];
    }

    pub(super) fn count(&self) -> u64 {
        self.by_hash.len() as u64 + self.unknown
    }

    pub(super) fn are_all_known(&self) -> bool {
        self.unknown == 0
    }

    pub(super) fn are_few(&self) -> bool {
        self.count() < FEWEST_STARTS
    }

    /// Each start that is known, with its pairs and their mean result.
    pub(super) fn each(&self, scale: Scale) -> impl Iterator<Item = (u64, f64, f64)> {
        self.by_hash.iter().map(move |(&hash, start)| {
            let [score, _, known, worsts] = start.means;
            let Scale::Margin { worst, .. } = scale else { return (hash, start.pairs, score) };
            (hash, start.pairs, known + worst * worsts)
        })
    }

    /// Whether a whole further pass through the book has brought no new start.
    pub(super) fn have_come_round(&self) -> bool {
        self.pairs_since_new >= FEWEST_RETURNS.max(self.count())
    }

    /// The analysis of a quantity, of which these are all the samples. There is none if the starts
    /// are few, or if none was played twice.
    pub(super) fn clusters(&self, quantity: Quantity, all: &Samples) -> Option<Clusters> {
        let [score, first_side, known, worsts] = self.scatter;
        let scatter_within = match quantity {
            Quantity::FirstSide => first_side,
            Quantity::Result(Scale::Score) => score,
            Quantity::Result(Scale::Margin { worst, .. }) => {
                (known + 2.0 * worst * self.margin_product + worst * worst * worsts).max(0.0)
            }
        };
        (!self.are_few() && self.pairs > self.count()).then(|| Clusters {
            samples: self.pairs as f64,
            clusters: self.count() as f64,
            squared_sizes: self.squared_pairs,
            scatter: all.scatter_around(all.mean()),
            scatter_within,
        })
    }
}

/// The analysis of the first side's scores in several pairings together, of which these are all the
/// samples. An opening that favours a side does so whoever plays it.
pub(super) fn first_side_clusters<'a>(
    pairings: impl Iterator<Item = &'a Starts>,
    all: &Samples,
) -> Option<Clusters> {
    let mut pooled: BTreeMap<u64, [f64; 2]> = BTreeMap::new();
    for (&hash, start) in pairings.flat_map(|starts| &starts.by_hash) {
        let [pairs, sum] = pooled.entry(hash).or_default();
        *pairs += start.pairs;
        *sum += start.pairs * start.means[1];
    }
    let (samples, mean) = (all.total(), all.mean());
    let clusters = pooled.len() as f64;
    let between = pooled.values().map(|[pairs, sum]| pairs * (sum / pairs - mean).powi(2));
    let scatter = all.scatter_around(mean);
    (clusters >= FEWEST_STARTS as f64 && samples > clusters).then(|| Clusters {
        samples,
        clusters,
        squared_sizes: pooled.values().map(|[pairs, _]| pairs * pairs).sum(),
        scatter,
        scatter_within: (scatter - between.sum::<f64>()).max(0.0),
    })
}
