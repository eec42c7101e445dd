//! What a rating list must know of a pairing whose games had other engines in them too.

use super::starts::Starts;
use crate::job::{Company, Duel};

/// Rounds that are so many apart are taken as one, which loses little and bounds the memory.
const ROUNDS_KEPT: u64 = 128;

#[derive(Clone, Debug, Default)]
pub(super) struct Companies {
    /// The results of each round.
    pub(super) rounds: Starts,
    duels: f64,
    weights: f64,
    /// The sum and the number of the levels, where the two were challengers of one field.
    levels: [f64; 2],
}

impl Companies {
    pub(super) fn add(&mut self, company: Company, pair: &Duel) {
        self.rounds.add(Some(company.round % ROUNDS_KEPT), pair);
        self.duels += 1.0;
        self.weights += company.weight;
        if let Some(level) = company.level {
            self.levels[0] += level;
            self.levels[1] += 1.0;
        }
    }

    /// What each sample counts for in a list.
    pub(super) fn weight(&self) -> f64 {
        self.weights / self.duels
    }

    /// The two engines' mean score against their field, if they never met.
    pub(super) fn level(&self) -> Option<f64> {
        let [sum, count] = self.levels;
        (count == self.duels).then(|| sum / count)
    }
}
