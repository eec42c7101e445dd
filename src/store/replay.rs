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
        let mut competition = competition::of(&self.definition);
        self.each_result(0..self.counted, |result| {
            if !competition.resume(&result) {
                let cause = "it is not the one that the schedule calls for";
                return Err(self.damaged_pair(result.number, cause));
            }
            visit(result, &*competition);
            Ok(())
        })?;
        Ok(competition)
    }
}
