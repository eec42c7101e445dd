//! The pairs that a sweep or a round-robin of values has from before its file changed.

use std::collections::{HashMap, HashSet};

use joust_core::Seed;

use crate::job::{Entrant, Job, PairResult};

#[derive(Default)]
pub(super) struct Inherited {
    entrants: HashMap<String, usize>,
    rounds: HashMap<Seed, u64>,
    /// Each pairing, with the lower entrant first, and its round.
    played: HashSet<([usize; 2], u64)>,
}

impl Inherited {
    /// For a batch whose first entrant plays its last in these rounds.
    pub(super) fn new(entrants: &[Entrant], rounds: std::ops::Range<u64>, seed: Seed) -> Self {
        let engines = [entrants.first(), entrants.last()]
            .map(|entrant| entrant.map_or("", |entrant| &*entrant.engine));
        Self {
            entrants: entrants.iter().map(|entrant| entrant.name.clone()).zip(0..).collect(),
            rounds: rounds.map(|round| (Job::seed_of(engines, round, seed), round)).collect(),
            played: HashSet::new(),
        }
    }

    /// The pairing and the round of a pair, if it is one of the batch's.
    pub(super) fn add(&mut self, pair: &PairResult) -> Option<([usize; 2], u64)> {
        let [first, second] = pair.names.each_ref().map(|name| self.entrants.get(name).copied());
        let (first, second, round) = (first?, second?, *self.rounds.get(&pair.seed)?);
        self.played
            .insert(([first.min(second), first.max(second)], round))
            .then_some(([first, second], round))
    }

    pub(super) fn into_jobs(self) -> HashSet<([usize; 2], u64)> {
        self.played
    }
}
