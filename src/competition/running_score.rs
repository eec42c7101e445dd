//! The first engine's score so far, for the progress line of any competition between engines.

use std::collections::HashMap;

use super::{Competition, Evidence, Next, State};
use crate::job::PairResult;
use crate::plan::Definition;
use crate::stats::{Counts, Estimate, Solved, Unsolved};

pub(super) struct WithRunningScore {
    competition: Box<dyn Competition>,
    engine: String,
    /// Losses, draws and wins.
    games: [u64; 3],
    by_opponent: HashMap<String, Evidence>,
}

impl WithRunningScore {
    pub(super) fn new(competition: Box<dyn Competition>, definition: &Definition) -> Self {
        Self {
            competition,
            engine: definition.engines[0].name.clone(),
            games: [0; 3],
            by_opponent: HashMap::new(),
        }
    }

    fn add(&mut self, pair: &PairResult) {
        if pair.names[0] == self.engine {
            pair.count_games(&mut self.games);
            self.by_opponent.entry(pair.names[1].clone()).or_default().add(pair);
        } else if pair.names[1] == self.engine {
            self.add(&pair.clone().reversed());
        }
    }

    fn score(&self) -> Option<String> {
        let counts = self
            .by_opponent
            .values()
            .fold(Counts::default(), |sum, evidence| sum.merged(evidence.tally().counts));
        let elo = match counts.elo().ok()? {
            Estimate { value: Some(elo), low: Some(low), high: Some(high) } => {
                format!("{elo:+.1} ({low:+.1} to {high:+.1})")
            }
            Estimate { low: Some(low), .. } => format!("at least {low:+.1}"),
            Estimate { high, .. } => format!("at most {:+.1}", high?),
        };
        let against = if self.by_opponent.len() > 1 { " against the others" } else { "" };
        let [losses, draws, wins] = self.games;
        Some(format!("{}{against}: W-D-L {wins}-{draws}-{losses}, Elo {elo}", self.engine))
    }
}

impl Competition for WithRunningScore {
    fn next(&mut self) -> Next {
        self.competition.next()
    }

    fn record(&mut self, pair: &PairResult) {
        self.add(pair);
        self.competition.record(pair);
    }

    fn resume(&mut self, pair: &PairResult) -> bool {
        self.add(pair);
        self.competition.resume(pair)
    }

    fn is_over(&self) -> bool {
        self.competition.is_over()
    }

    fn planned(&self) -> u64 {
        self.competition.planned()
    }

    fn expected(&self) -> u64 {
        self.competition.expected()
    }

    fn failure(&self) -> Option<Unsolved> {
        self.competition.failure()
    }

    fn state(&self) -> Solved<State> {
        self.competition.state()
    }

    fn status(&self) -> Option<String> {
        self.score()
            .into_iter()
            .chain(self.competition.status())
            .reduce(|score, rest| format!("{score}, {rest}"))
    }
}
