//! The jobs that were played before the schedule last changed.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use crate::job::PairResult;

/// The rounds that each two entrants have played, by the entrant that came first and the other.
#[derive(Default)]
pub(crate) struct Played(HashMap<String, HashMap<String, BTreeSet<u64>>>);

impl Played {
    pub(super) fn add(&mut self, pair: &PairResult) {
        // Only batches ask for these, and their jobs have two entrants.
        let [first, second] = &pair.entrants[..] else { return };
        let [first, second] = [first.name.clone(), second.name.clone()];
        self.0.entry(first).or_default().entry(second).or_default().insert(pair.round);
    }

    fn rounds(&self, [first, second]: [&str; 2]) -> Option<&BTreeSet<u64>> {
        self.0.get(first)?.get(second)
    }

    /// Whether two entrants have played in this order.
    pub(super) fn has_order(&self, entrants: [&str; 2]) -> bool {
        self.rounds(entrants).is_some()
    }

    pub(super) fn has(&self, entrants: [&str; 2], round: u64) -> bool {
        self.rounds(entrants).is_some_and(|rounds| rounds.contains(&round))
    }

    /// How many of these rounds two entrants have played.
    pub(super) fn count(&self, entrants: [&str; 2], rounds: Range<u64>) -> u64 {
        self.rounds(entrants).map_or(0, |played| played.range(rounds).count() as u64)
    }
}
