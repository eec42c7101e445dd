//! Feeding a run's stored results to its competition.

use super::Store;
use crate::competition::{self, Competition, State, Withdrawal};
use crate::error::Result;
use crate::job::PairResult;

impl Store {
    /// The competition after the run's counted results, each of which `visit` sees once it is taken.
    pub(crate) fn replay(
        &self,
        mut visit: impl FnMut(PairResult, &dyn Competition),
    ) -> Result<Box<dyn Competition>> {
        let mut competition = competition::of(&self.definition);
        self.each_result(0..self.counted, |result| {
            if !competition.resume(&result) {
                let cause = "it is not the one that the schedule calls for";
                return Err(self.damaged_pair(result.number, cause));
            }
            competition.failure().map_or(Ok(()), Err)?;
            visit(result, &*competition);
            Ok(())
        })?;
        Ok(competition)
    }

    /// The entrants that a contest has withdrawn for their forfeits.
    pub(crate) fn withdrawals(&self) -> Result<Vec<Withdrawal>> {
        match self.definition.contest {
            Some(_) => Ok(self.replay(|_, _| {})?.withdrawals().to_vec()),
            None => Ok(Vec::new()),
        }
    }

    /// The ratings that the run holds fixed, a league's own choice of anchor included.
    pub(crate) fn given_ratings(&self) -> Result<Vec<(String, f64)>> {
        let mut given = self.definition.given_ratings();
        if given.is_empty()
            && self.definition.is_league()
            && let State::League(league) = self.replay(|_, _| {})?.state()?
        {
            given.extend(league.anchor.map(|anchor| (anchor, 0.0)));
        }
        Ok(given)
    }
}
