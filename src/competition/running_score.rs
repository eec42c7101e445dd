//! The first engine's score so far, for the progress line.

use std::collections::HashMap;

use super::{Evidence, Stakes};
use crate::job::PairResult;
use crate::plan::{Definition, Measuring};
use crate::stats::{Estimate, Samples, Scale, VerdictRule, elo_of};

/// An engine's score against all that it has met.
#[derive(Clone, Debug)]
pub(crate) struct Score {
    pub(crate) engine: String,
    pub(crate) opponents: usize,
    /// Its losses, draws and wins.
    pub(crate) games: [u64; 3],
    /// Its lead in Elo, or its mean margin.
    pub(crate) lead: Estimate,
    pub(crate) is_by_margin: bool,
    /// Whether the lead is shown by a test that holds however often it is looked at.
    pub(crate) is_clear: bool,
    pub(crate) replays: u64,
}

pub(super) struct RunningScore {
    engine: String,
    measuring: Measuring,
    games: [u64; 3],
    by_opponent: HashMap<String, Evidence>,
}

impl RunningScore {
    /// It is kept only where the engines' opponents are not chosen by their strength or their values.
    pub(super) fn of(definition: &Definition) -> Option<Self> {
        let is_wanted = definition.goal.format().is_some() && definition.contest.is_none();
        is_wanted.then(|| Self {
            engine: definition.engines[0].name.clone(),
            measuring: definition.measuring,
            games: [0; 3],
            by_opponent: HashMap::new(),
        })
    }

    pub(super) fn add(&mut self, pair: &PairResult) {
        let name = |entrant: usize| &pair.entrants[entrant].name;
        for duel in pair.duels().filter(|duel| !duel.is_between_challengers()) {
            let duel = if *name(duel.entrants[0]) == self.engine { duel } else { duel.reversed() };
            let [own, opponent] = duel.entrants.map(name);
            if *own == self.engine {
                self.games = std::array::from_fn(|index| self.games[index] + duel.outcomes[index]);
                self.by_opponent.entry(opponent.clone()).or_default().add(&duel);
            }
        }
    }

    pub(super) fn so_far(&self) -> Option<Score> {
        let all = || self.by_opponent.values();
        let largest_seen = all().map(Evidence::largest_margin).fold(0.0, f64::max);
        let scale = self.measuring.scale(largest_seen);
        let samples = all().map(|it| it.samples(scale)).fold(Samples::new(scale), Samples::merged);
        let mean = samples.estimate().ok()?;
        // The pairs of a round share their opening, and together may prove no more than one does.
        let rounds = samples.total() / self.by_opponent.len() as f64;
        let stronger = samples.worth(rounds).stronger(VerdictRule::AnyTime).ok()?;
        let stakes = all().filter_map(|it| it.stakes(self.measuring, largest_seen));
        let objection = match stakes.reduce(Stakes::merged) {
            Some(stakes) => stakes.of_leader().objection().ok()?,
            None => None,
        };
        Some(Score {
            engine: self.engine.clone(),
            opponents: self.by_opponent.len(),
            games: self.games,
            lead: if scale == Scale::Score { mean.map(elo_of) } else { mean },
            is_by_margin: self.measuring.is_by_margin(),
            is_clear: stronger.is_some()
                && objection.is_none()
                && !all().any(Evidence::is_one_sided),
            replays: all().map(Evidence::replays).sum(),
        })
    }
}
