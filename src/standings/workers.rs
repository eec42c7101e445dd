//! Compares the machines of a cluster, to find one whose games go differently.

use std::collections::{BTreeMap, HashMap};

use joust_core::Sample;
use serde::Serialize;
use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, Normal};

/// The chance that any worker of a sound cluster is flagged by one of the two tests.
const FALSE_ALARM: f64 = 0.002;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Worker {
    pub(crate) worker: String,
    pub(crate) pairs: u64,
    /// The pairs with a forfeit.
    pub(crate) forfeits: u64,
    /// How far its scores lie from the other workers' in the same pairings, in standard errors.
    pub(crate) deviation: Option<f64>,
    pub(crate) flagged: bool,
    /// The mean factor by which it scaled the times, under `limit.scale`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) scale: Option<f64>,
}

#[derive(Default)]
struct Record {
    scores: BTreeMap<usize, Sample>,
    scale: Sample,
    pairs: u64,
    forfeits: u64,
}

#[derive(Default)]
pub(super) struct Workers {
    records: BTreeMap<String, Record>,
    pairings: HashMap<usize, Sample>,
}

impl Workers {
    /// Adds a pair. `forfeits` is 1 if it had any.
    pub(super) fn add(
        &mut self,
        worker: String,
        pairing: usize,
        score: f64,
        forfeits: u64,
        scale: Option<f64>,
    ) {
        let record = self.records.entry(worker).or_default();
        record.scores.entry(pairing).or_default().add(score);
        scale.into_iter().for_each(|factor| record.scale.add(factor));
        record.pairs += 1;
        record.forfeits += forfeits;
        self.pairings.entry(pairing).or_default().add(score);
    }

    fn deviation(&self, record: &Record) -> Option<f64> {
        let (mut surplus, mut variance) = (0.0, 0.0);
        for (pairing, own) in &record.scores {
            let all = self.pairings[pairing];
            let (count, total) = (own.count() as f64, all.count() as f64);
            surplus += count * (own.checked_mean()? - all.checked_mean()?);
            // Its pairs are drawn without replacement from those of the pairing.
            variance += count * (1.0 - count / total) * all.scatter() / (total - 1.0).max(1.0);
        }
        (variance > 0.0).then(|| surplus / variance.sqrt())
    }

    pub(super) fn compare(&self) -> Vec<Worker> {
        let pairs: u64 = self.records.values().map(|record| record.pairs).sum();
        let forfeits: u64 = self.records.values().map(|record| record.forfeits).sum();
        let threshold = FALSE_ALARM / self.records.len() as f64;
        let compare = |(worker, record): (&String, &Record)| {
            let deviation = self.deviation(record);
            let odd_scores = deviation
                .is_some_and(|deviation| 2.0 * Normal::standard().sf(deviation.abs()) < threshold);
            let share = Binomial::new(record.pairs as f64 / pairs as f64, forfeits);
            let odd_forfeits = record.forfeits > 0
                && share.is_ok_and(|share| share.sf(record.forfeits - 1) < threshold);
            Worker {
                worker: worker.clone(),
                pairs: record.pairs,
                forfeits: record.forfeits,
                deviation,
                flagged: odd_scores || odd_forfeits,
                scale: record.scale.checked_mean(),
            }
        };
        self.records.iter().map(compare).collect()
    }
}

#[cfg(test)]
mod tests {
    use joust_core::Seed;

    use super::*;
    use crate::stats::simulation::pair_score;

    fn flagged(third_elo: f64, third_forfeits: u32) -> Vec<String> {
        let (mut workers, mut generator) = (Workers::default(), Seed(1).generator());
        for round in 0..400 {
            for worker in 0..8 {
                let (elo, forfeits) =
                    if worker == 3 { (third_elo, third_forfeits) } else { (20.0, 1) };
                workers.add(
                    format!("w{worker}"),
                    round as usize % 2,
                    pair_score(elo, &mut generator),
                    (round < forfeits).into(),
                    None,
                );
            }
        }
        workers
            .compare()
            .into_iter()
            .filter(|worker| worker.flagged)
            .map(|worker| worker.worker)
            .collect()
    }

    #[test]
    fn only_a_worker_with_other_results_or_many_forfeits_is_flagged() {
        assert!(flagged(20.0, 1).is_empty());
        assert_eq!(flagged(-80.0, 1), ["w3"]);
        assert_eq!(flagged(20.0, 15), ["w3"]);
    }
}
