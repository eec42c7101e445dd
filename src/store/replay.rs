//! Feeding a run's stored results to its competition.

use super::Store;
use crate::competition::{self, Competition};
use crate::error::Result;
use crate::job::PairResult;

impl Store {
    /// The competition after the run's counted results, each of which `visit` sees once it is taken.
    pub(crate) fn replay(
        &self,
        mut visit: impl FnMut(PairResult, &dyn Competition),
    ) -> Result<Box<dyn Competition>> {
        let (mut competition, mut expected) = (competition::of(&self.definition), 0);
        self.each_result(0..self.counted, |result| {
            if result.number != expected || !competition.resume(&result) {
                return Err(self.damaged(format!(
                    "pair {expected} is not the one that the schedule calls for"
                )));
            }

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
