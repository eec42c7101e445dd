//! Withdrawing the entrants that keep forfeiting, from any competition between engines.
//!
//! It goes by the results in job order, so the same entrants are withdrawn at the same pair at any
//! concurrency. Their later jobs stay in the schedule, and are not played.

use std::collections::HashMap;

use super::{Competition, Next, State};
use crate::job::PairResult;
use crate::stats::{Solved, Unsolved};

/// An entrant's withdrawal, at the game that brought it about.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Withdrawal {
    pub(crate) engine: String,
    pub(crate) pair: u64,
    pub(crate) game: u64,
}

pub(super) struct WithWithdrawals {
    competition: Box<dyn Competition>,
    max_failures: u64,
    /// Each engine's forfeits since it last got through a game.
    streaks: HashMap<String, u64>,
    withdrawals: Vec<Withdrawal>,
}

impl WithWithdrawals {
    pub(super) fn new(competition: Box<dyn Competition>, max_failures: u64) -> Self {
        Self { competition, max_failures, streaks: HashMap::new(), withdrawals: Vec::new() }
    }

    fn see(&mut self, pair: &PairResult) {
        for (number, game) in (0..).zip(&pair.games) {
            if self.withdrawals.iter().any(|withdrawal| pair.names.contains(&withdrawal.engine)) {
                return;
            }
            let Some(culprit) = game.forfeiter().map(|entrant| &pair.names[entrant]) else {
                self.streaks.retain(|engine, _| !pair.names.contains(engine));
                continue;
            };
            let streak = self.streaks.entry(culprit.clone()).or_default();
            *streak += 1;
            if *streak == self.max_failures {
                self.competition.withdraw(culprit);
                let engine = culprit.clone();
                self.withdrawals.push(Withdrawal { engine, pair: pair.number, game: number });
            }
        }
    }
}

impl Competition for WithWithdrawals {
    fn next(&mut self) -> Next {
        self.competition.next()
    }

    fn record(&mut self, pair: &PairResult) {
        self.see(pair);
        self.competition.record(pair);
    }

    fn resume(&mut self, pair: &PairResult) -> bool {
        self.see(pair);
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
        self.competition.status()
    }

    fn withdrawals(&self) -> &[Withdrawal] {
        &self.withdrawals
    }
}
