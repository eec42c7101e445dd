//! A round-robin or a gauntlet whose engines have changed: it plays what its earlier pairs leave out.

use std::collections::{HashMap, HashSet};

use joust_core::Seed;

use super::{Batch, Competition, Next};
use crate::job::{Entrant, Job, PairResult};
use crate::plan::Definition;

pub(super) struct Grown {
    whole: Batch,
    seed: Seed,
    inherited_pairs: u64,
    inherited_seeds: HashSet<Seed>,
    /// Each pairing, with whether its inherited pairs have the engines the other way round.
    pairings: HashMap<[String; 2], bool>,
    recorded: u64,
    missing: u64,
}

impl Grown {
    pub(super) fn new(
        definition: &Definition,
        entrants: Vec<Entrant>,
        pairings: Vec<[usize; 2]>,
    ) -> Self {
        let named = pairings
            .iter()
            .map(|pairing| (pairing.map(|entrant| entrants[entrant].name.clone()), false))
            .collect();
        let whole =
            Batch::new(entrants, pairings, 0..definition.schedule.pairs, definition.schedule.seats);
        Self {
            missing: whole.planned(),
            whole,
            seed: definition.seed,
            inherited_pairs: definition.inherited_pairs,
            inherited_seeds: HashSet::new(),
            pairings: named,
            recorded: 0,
        }
    }

    fn inherit(&mut self, pair: &PairResult) {
        let [first, second] = pair.names.clone();
        let reversed =
            self.pairings.get_mut(&[second, first]).map(|is_reversed| *is_reversed = true);
        if (reversed.is_some() || self.pairings.contains_key(&pair.names))
            && self.inherited_seeds.insert(pair.seed)
        {
            self.missing = self.missing.saturating_sub(1);
        }
        self.recorded += 1;
    }
}

impl Competition for Grown {
    fn next(&mut self) -> Next {
        while let Next::Play(mut matchup) = self.whole.next() {
            if self.pairings[&matchup.entrants.each_ref().map(|entrant| entrant.name.clone())] {
                matchup.entrants.reverse();
            }
            let engines = matchup.entrants.each_ref().map(|entrant| &*entrant.engine);
            if !self.inherited_seeds.contains(&Job::seed_of(engines, matchup.round, self.seed)) {
                return Next::Play(matchup);
            }
        }
        if self.is_over() { Next::Done } else { Next::Wait }
    }

    fn record(&mut self, _: &PairResult) {
        self.recorded += 1;
        self.missing = self.missing.saturating_sub(1);
    }

    fn resume(&mut self, pair: &PairResult) -> bool {
        if self.recorded < self.inherited_pairs {
            self.inherit(pair);
            return true;
        }
        matches!(self.next(), Next::Play(matchup) if pair.is_of(&matchup))
            .then(|| self.record(pair))
            .is_some()
    }

    fn is_over(&self) -> bool {
        self.missing == 0
    }

    fn planned(&self) -> u64 {
        self.recorded + self.missing
    }
}
