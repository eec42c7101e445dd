//! The first engine's score so far, for the progress line.

use std::collections::HashMap;

use super::Evidence;
use crate::job::PairResult;
use crate::plan::Definition;
use crate::stats::{Counts, Estimate};

/// An engine's score against all that it has met.
#[derive(Clone, Debug)]
pub(crate) struct Score {
    pub(crate) engine: String,
    pub(crate) opponents: usize,
    /// Its losses, draws and wins.
    pub(crate) games: [u64; 3],
    pub(crate) elo: Estimate,
}

pub(super) struct RunningScore {
    engine: String,
    games: [u64; 3],
    by_opponent: HashMap<String, Evidence>,
}

impl RunningScore {
    /// It is kept only where the engines' opponents are not chosen by their strength or their values.
    pub(super) fn of(definition: &Definition) -> Option<Self> {
        let is_wanted = definition.goal.format().is_some() && definition.contest.is_none();
        is_wanted.then(|| Self {
            engine: definition.engines[0].name.clone(),
            games: [0; 3],
            by_opponent: HashMap::new(),
        })
    }

    pub(super) fn add(&mut self, pair: &PairResult) {
        let [first, second] = pair.names();
        if first == self.engine {
            pair.count_games(&mut self.games);
            self.by_opponent.entry(second.to_owned()).or_default().add(pair);
        } else if second == self.engine {
            self.add(&pair.clone().reversed());
        }
    }

    pub(super) fn so_far(&self) -> Option<Score> {
        let tallies = self.by_opponent.values().map(|evidence| evidence.tally().counts);
        let elo = tallies.fold(Counts::default(), Counts::merged).elo().ok()?;
        let opponents = self.by_opponent.len();
        Some(Score { engine: self.engine.clone(), opponents, games: self.games, elo })
    }
}
