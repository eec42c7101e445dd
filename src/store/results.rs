//! The results of a run in order, which every figure is made from.

use std::ops::Range;
use std::panic::resume_unwind;
use std::thread;

use super::{Store, rows};
use crate::error::Result;
use crate::job::PairResult;

/// A second thread reads every other block of so many pairs.
const PAIRS_IN_A_BLOCK: u64 = 2_000;

impl Store {
    /// Visits the pairs with these numbers, in order. All of them must be there.
    pub(crate) fn each_result(
        &self,
        numbers: Range<u64>,
        mut visit: impl FnMut(PairResult) -> Result<()>,
    ) -> Result<()> {
        let block_at = |first: u64| first..numbers.end.min(first + PAIRS_IN_A_BLOCK);
        for first in numbers.clone().step_by(2 * PAIRS_IN_A_BLOCK as usize) {
            let own = block_at(first);
            let next = block_at(own.end);
            thread::scope(|scope| {
                let reader = (!next.is_empty()).then(|| scope.spawn(|| self.results(next)));
                self.results(own).into_iter().try_for_each(|result| visit(result?))?;
                let read = reader.map(|it| it.join().unwrap_or_else(|panic| resume_unwind(panic)));
                read.into_iter().flatten().try_for_each(|result| visit(result?))
            })?;
        }
        Ok(())
    }

    /// The results up to the first that cannot be read, and then the reason.
    fn results(&self, numbers: Range<u64>) -> Vec<Result<PairResult>> {
        let mut results = Vec::with_capacity((numbers.end - numbers.start) as usize);
        let outcome = self.each_pair(self.without_gaps(numbers), rows::result, |_, result| {
            results.push(Ok(result?));
            Ok(())
        });
        results.extend(outcome.err().map(Err));
        results
    }
}
