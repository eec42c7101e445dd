//! What becomes of an engine that forfeits game after game.

use std::collections::HashMap;

use crate::job::PairResult;
use crate::plan::Definition;

/// Counts each engine's forfeits in a row. At the limit the run stops, or the engine is withdrawn.
pub(super) struct ForfeitPolicy {
    /// A limit of 0 is never reached.
    limit: u64,
    pub(super) penalty: Penalty,
    /// Each engine's forfeits since it last got through a game.
    streaks: HashMap<String, u64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Penalty {
    /// The run stops. It goes by the order in which this launch's pairs finish, so that forfeits
    /// cannot pile up behind a slow game.
    Stop,
    /// The engine is withdrawn. It goes by the order of the jobs, so that the same engines are
    /// withdrawn at the same pair at any concurrency.
    Withdraw,
}

/// The forfeit with which an engine reached the limit.
pub(crate) struct Breach {
    pub(crate) engine: String,
    /// The game's index in its pair.
    pub(crate) game: usize,
}

impl ForfeitPolicy {
    pub(super) fn new(definition: &Definition, max_failures: u64) -> Self {
        let (limit, penalty) = match &definition.contest {
            Some(contest) => (contest.max_failures, Penalty::Withdraw),
            None => (max_failures, Penalty::Stop),
        };
        Self { limit, penalty, streaks: HashMap::new() }
    }

    pub(super) fn see(&mut self, pair: &PairResult) -> Option<Breach> {
        let mut breach = None;
        for (index, game) in pair.games.iter().enumerate() {
            let engine = |entrant: usize| &pair.entrants[entrant].engine;
            let mut culprits =
                Vec::from_iter(game.forfeiters().map(|(entrant, _)| engine(entrant)));
            culprits.sort();
            culprits.dedup();
            for seat in &game.seats {
                // A game that a forfeit has cut short shows nothing of the others.
                let got_through = culprits.is_empty() || seat.points.is_some();
                if got_through && !culprits.contains(&engine(seat.entrant)) {
                    self.streaks.remove(engine(seat.entrant));
                }
            }
            for engine in culprits {
                let streak = self.streaks.entry(engine.clone()).or_default();
                *streak += 1;
                // It is over the limit if that has been lowered.
                if (1..=*streak).contains(&self.limit) {
                    breach.get_or_insert_with(|| Breach { engine: engine.clone(), game: index });
                }
            }
        }
        breach
    }
}
