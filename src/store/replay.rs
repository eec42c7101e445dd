//! Feeding a run's stored results to its competition.

use super::Store;
use crate::competition::{self, Competition, Next};
use crate::error::Result;
use crate::job::{Matchup, PairResult};

impl Store {
    /// The competition after the run's counted results, each of which `visit` sees once it is taken.
    pub(crate) fn replay(
        &self,
        mut visit: impl FnMut(PairResult, &dyn Competition),
    ) -> Result<Box<dyn Competition>> {
        let (mut competition, mut expected) = (competition::of(&self.definition), 0);
        self.each_result(0..self.counted, |result| {
            let follows = |matchup: &Matchup| {
                matchup.entrants.iter().map(|entrant| &entrant.name).eq(&result.names)
            };
            if result.number != expected
                || !matches!(competition.next(), Next::Play(next) if follows(&next))
            {
                return Err(self.damaged(format!(
                    "pair {expected} is not the one that the schedule calls for"
                )));
            }
            competition.record(&result);
            visit(result, &*competition);
            expected += 1;
            Ok(())
        })?;
        if expected == self.counted {
            Ok(competition)
        } else {
            Err(self.damaged(format!("pair {expected} is missing")))
        }
    }
}
