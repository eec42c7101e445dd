//! A standing rating list, which plays until every rating is known well enough.
//!
//! It plays in batches. Each is chosen from all results before it and from nothing else, so the
//! games are the same at any concurrency.

mod planning;

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use joust_core::Seed;

use super::{Competition, Evidence, Next, State};
use crate::job::{Entrant, Job, Matchup, PairResult};
use crate::plan::{Definition, Seating};
use crate::stats::{Anchor, Solved, Unsolved};

/// How many openings a pairing repeats before it is taken not to vary.
const TRIAL_REPEATS: u64 = 2;

/// Where a league stands.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LeagueState {
    /// The Elo either way within which it wants every rating.
    pub precision: f64,
    /// Whether it has played all the `pairs` that it may.
    pub capped: bool,
    /// The first engine whose rating is held fixed, once there is one.
    pub(crate) anchor: Option<String>,
}

#[derive(Default)]
struct Pairing {
    evidence: Evidence,
    next_round: u64,
}

pub(super) struct League {
    /// Those that play, and then the retired.
    names: Vec<String>,
    number_of: HashMap<String, usize>,
    active: usize,
    withdrawn: Vec<usize>,
    anchors: Vec<Anchor>,
    precision: f64,
    most_pairs: u64,
    openings: Option<u64>,
    seed: Seed,
    /// Each with its engines in the order of their names.
    pairings: BTreeMap<[usize; 2], Pairing>,
    inherited_pairs: u64,
    /// Of stored pairs that no batch of this schedule holds.
    inherited_seeds: HashSet<Seed>,
    /// The pairings and rounds of this batch that are not handed out yet.
    queue: VecDeque<([usize; 2], u64)>,
    issued: u64,
    recorded: u64,
    /// The widest interval when the batch was chosen, as a multiple of the one wanted.
    widest: Option<f64>,
    /// The pairs that were recorded then.
    batch_start: u64,
    failure: Option<Unsolved>,
}

impl League {
    pub(super) fn new(definition: &Definition, precision: f64) -> Self {
        let names: Vec<String> =
            definition.all_engines().map(|engine| engine.name.clone()).collect();
        let number_of: HashMap<String, usize> = names.iter().cloned().zip(0..).collect();
        let given = definition.given_ratings().into_iter();
        let mut league = Self {
            anchors: given
                .filter_map(|(name, elo)| Some(Anchor { engine: *number_of.get(&name)?, elo }))
                .collect(),
            names,
            number_of,
            active: definition.engines.len(),
            withdrawn: Vec::new(),
            precision,
            most_pairs: definition.schedule.pairs,
            openings: definition.openings.count,
            seed: definition.seed,
            pairings: BTreeMap::new(),
            inherited_pairs: definition.inherited_pairs,
            inherited_seeds: HashSet::new(),
            queue: VecDeque::new(),
            issued: 0,
            recorded: 0,
            widest: None,
            batch_start: 0,
            failure: None,
        };
        league.plan_if_due();
        league
    }

    fn plan_if_due(&mut self) {
        if self.queue.is_empty()
            && self.issued == self.recorded
            && self.recorded >= self.inherited_pairs
        {
            self.failure = self.plan_batch().err();
        }
    }

    fn plays(&self, engine: usize) -> bool {
        engine < self.active && !self.withdrawn.contains(&engine)
    }

    fn in_order(&self, [one, other]: [usize; 2]) -> [usize; 2] {
        if self.names[one] < self.names[other] { [one, other] } else { [other, one] }
    }

    /// Whether two engines both play, and another pair of theirs could be new evidence.
    fn may_meet(&self, engines: [usize; 2]) -> bool {
        let has_openings = |pairing: &Pairing| {
            pairing.evidence.varies()
                || self.openings.is_none_or(|count| pairing.next_round < count + TRIAL_REPEATS)
        };
        engines.iter().all(|&engine| self.plays(engine))
            && self.pairings.get(&self.in_order(engines)).is_none_or(has_openings)
    }

    /// Adds up to so many pairs to the batch, and says whether the engines may meet again.
    fn enqueue(&mut self, engines: [usize; 2], mut pairs: u64) -> bool {
        let engines = self.in_order(engines);
        while pairs > 0 && self.may_meet(engines) {
            let next_round = &mut self.pairings.entry(engines).or_default().next_round;
            let round = std::mem::replace(next_round, *next_round + 1);
            let seed = Job::seed_of(engines.map(|engine| &*self.names[engine]), round, self.seed);
            if !self.inherited_seeds.contains(&seed) {
                self.queue.push_back((engines, round));
                pairs -= 1;
            }
        }
        self.may_meet(engines)
    }

    fn take_from_queue(&mut self) -> Option<Matchup> {
        let (engines, round) = self.queue.pop_front()?;
        let [first, second] = engines.map(|engine| &self.names[engine]);
        // Most pairings play few pairs, so each begins elsewhere in the book, or all would play the same few openings.
        let opening = (self.seed.labelled(first).labelled(second).0 >> 32) + round;
        Some(Matchup {
            entrants: [first, second].map(|name| Entrant::plain(name)),
            seats: Seating::Swap,
            round,
            opening,
        })
    }
}

impl Competition for League {
    fn next(&mut self) -> Next {
        let matchup = if self.issued < self.most_pairs { self.take_from_queue() } else { None };
        self.issued += u64::from(matchup.is_some());
        match matchup {
            Some(matchup) => Next::Play(Box::new(matchup)),
            None if self.is_over() => Next::Done,
            None => Next::Wait,
        }
    }

    fn record(&mut self, pair: &PairResult) {
        let engines = pair.names.each_ref().map(|name| self.number_of[name]);
        if engines.iter().all(|engine| !self.withdrawn.contains(engine)) {
            self.pairings.entry(engines).or_default().evidence.add(pair);
        }
        self.recorded += 1;
        self.plan_if_due();
    }

    /// A batch rests on arithmetic that another machine or version may round otherwise, so a
    /// stored pair is taken even if it is not the one that was due.
    fn resume(&mut self, pair: &PairResult) -> bool {
        if pair.names[0] >= pair.names[1]
            || !pair.names.iter().all(|name| self.number_of.contains_key(name))
        {
            return false;
        }
        let due =
            self.take_from_queue().map(|matchup| Job::new(self.issued, matchup, self.seed).seed);
        if due != Some(pair.seed) {
            self.inherited_seeds.insert(pair.seed);
            self.queue.retain(|&(engines, round)| {
                Job::seed_of(engines.map(|engine| &*self.names[engine]), round, self.seed)
                    != pair.seed
            });
        }
        self.issued += 1;
        self.record(pair);
        true
    }

    fn withdraw(&mut self, engine: &str) {
        let engine = self.number_of[engine];
        self.withdrawn.push(engine);
        self.pairings.retain(|engines, _| !engines.contains(&engine));
        self.anchors.retain(|anchor| anchor.engine != engine);
    }

    fn failure(&self) -> Option<Unsolved> {
        self.failure
    }

    fn is_over(&self) -> bool {
        self.recorded >= self.most_pairs || (self.queue.is_empty() && self.issued == self.recorded)
    }

    fn planned(&self) -> u64 {
        self.most_pairs
    }

    fn expected(&self) -> u64 {
        let this_batch = self.issued + self.queue.len() as u64;
        let so_far = (self.batch_start - self.inherited_pairs.min(self.batch_start)) as f64;
        let to_narrow = self.widest.map_or(0.0, |widest| so_far * widest * widest);
        this_batch.max(self.inherited_pairs.saturating_add(to_narrow as u64)).min(self.most_pairs)
    }

    fn state(&self) -> Solved<State> {
        Ok(State::League(LeagueState {
            precision: self.precision,
            capped: self.recorded >= self.most_pairs && !self.queue.is_empty(),
            anchor: self.anchors.first().map(|anchor| self.names[anchor.engine].clone()),
        }))
    }

    fn status(&self) -> Option<String> {
        Some(format!(
            "the widest interval is ±{:.0} Elo, for ±{}",
            self.widest? * self.precision,
            self.precision
        ))
    }
}

#[cfg(test)]
mod tests;
