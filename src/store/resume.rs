//! Taking a scheduler through the counted pairs, so that a run can go on after them.

use super::Store;
use crate::competition::Scheduler;
use crate::error::Result;
use crate::history::{History, Outcome, StoredRun};
use crate::plan::Definition;

/// A scheduler that has followed the stored pairs as far as it could.
pub(super) struct Followed {
    pub(super) scheduler: Scheduler,
    /// Whether it got through all of them. A pair that cannot be read is an error.
    pub(super) is_whole: Result<bool>,
}

impl Store {
    pub(crate) fn stored_run(&self) -> StoredRun<'_> {
        StoredRun {
            definition: &self.definition,
            history: &self.history,
            counted: self.counted,
            // Damage must not stand in the way of its repair, and is named when the pairs are read.
            early: self.early_pairs().unwrap_or_default(),
        }
    }

    /// The scheduler that goes on after the counted pairs.
    pub(crate) fn resume(
        &self,
        definition: &Definition,
        history: &History,
        max_failures: u64,
    ) -> Result<Scheduler> {
        // Damage among the pairs that finished early must also show before the store is changed.
        self.early_results()?;
        let Followed { scheduler, is_whole } =
            self.follow(definition, history, max_failures, &mut |_| {})?;
        if is_whole? {
            return Ok(scheduler);
        }
        Err(self.damaged_pair(scheduler.counted(), "it is not the one that the schedule calls for"))
    }

    /// `visit` sees the scheduler after each pair.
    pub(super) fn follow(
        &self,
        definition: &Definition,
        history: &History,
        max_failures: u64,
        visit: &mut dyn FnMut(&Scheduler),
    ) -> Result<Followed> {
        let mut attempt = |history| -> Result<Followed> {
            let mut scheduler = Scheduler::new(definition, history, max_failures)?;
            let mut is_whole = true;
            let read = self.each_result(0..self.counted, |pair| {
                is_whole = is_whole && scheduler.follow(&pair)?;
                visit(&scheduler);
                Ok(())
            });
            Ok(Followed { scheduler, is_whole: read.map(|()| is_whole) })
        };
        let mut in_order = attempt(history.clone())?;
        if !matches!(in_order.is_whole, Ok(false)) || !definition.goal.can_inherit() {
            return Ok(in_order);
        }
        // Another version of joust, or another machine's rounding, may have chosen other jobs.
        // Their games are as good as any, so the schedule begins anew after them.
        let mut history = history.clone();
        if matches!(history.outcome, Outcome::Ratings) {
            history.outcome = in_order.scheduler.sum_up()?.outcome.clone();
        }
        history.inherit(self.counted, &self.stored_run().early);
        attempt(history)
    }
}
