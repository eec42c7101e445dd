//! The jobs that wait for a thread. A thread prefers those whose programs it has running.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use crate::job::Job;
use crate::plan::{Definition, EngineKind};

/// Results count only in job order, so the standings can lag by as many pairs.
const LONGEST_REACH: usize = 1024;

pub(super) struct Queue {
    /// `None` once it is closed.
    jobs: Mutex<Option<VecDeque<Job>>>,
    changed: Condvar,
    /// The engines that are worth reusing, sorted.
    programs: Vec<String>,
}

impl Queue {
    pub(super) fn new(definition: &Definition) -> Self {
        let reused = definition.engines.iter().filter(
            |engine| matches!(&engine.kind, EngineKind::Outside(program) if program.is_reused()),
        );
        let mut programs: Vec<String> = reused.map(|engine| engine.name.clone()).collect();
        programs.sort_unstable();
        Self { jobs: Mutex::new(Some(VecDeque::new())), changed: Condvar::new(), programs }
    }

    /// How far beyond the oldest job a thread may take one: two rounds of a round-robin.
    pub(super) fn reach(&self) -> usize {
        match self.programs.len() {
            0..=2 => 0,
            programs => LONGEST_REACH.min(programs * (programs - 1)),
        }
    }

    fn jobs(&self) -> MutexGuard<'_, Option<VecDeque<Job>>> {
        self.jobs.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn add(&self, job: Job) {
        let mut jobs = self.jobs();
        let Some(jobs) = &mut *jobs else { return };
        jobs.push_back(job);
        // Threads wait only while it is empty. All are woken, as some may not get a core.
        if jobs.len() == 1 {
            self.changed.notify_all();
        }
    }

    pub(super) fn remove(&self, number: u64) {
        if let Some(jobs) = &mut *self.jobs() {
            jobs.retain(|job| job.number != number);
        }
    }

    pub(super) fn has_job(&self) -> bool {
        self.jobs().as_ref().is_some_and(|jobs| !jobs.is_empty())
    }

    /// Waits until there is a job, which another thread may yet take. It is false once the queue
    /// is closed.
    pub(super) fn wait(&self) -> bool {
        let is_empty =
            |jobs: &mut Option<VecDeque<Job>>| jobs.as_ref().is_some_and(VecDeque::is_empty);
        let jobs = self.changed.wait_while(self.jobs(), is_empty);
        jobs.unwrap_or_else(PoisonError::into_inner).is_some()
    }

    pub(super) fn take(&self, is_running: impl Fn(&str) -> bool) -> Option<Job> {
        let mut jobs = self.jobs();
        let jobs = jobs.as_mut()?;
        let index = self.best(jobs, is_running);
        jobs.remove(index.unwrap_or(0))
    }

    /// The oldest job within reach that starts no program. Failing that, one that starts a single
    /// program, with which the most others can be played too.
    fn best(&self, jobs: &VecDeque<Job>, is_running: impl Fn(&str) -> bool) -> Option<usize> {
        let end = jobs.front()?.number + self.reach() as u64;
        let mut by_missing: BTreeMap<&String, (usize, Reverse<usize>)> = BTreeMap::new();
        for (index, job) in jobs.iter().take_while(|job| job.number < end).enumerate() {
            let engines = job.matchup.entrants.iter().map(|entrant| &entrant.engine);
            let mut missing = engines.filter(|engine| {
                !is_running(engine) && self.programs.binary_search(engine).is_ok()
            });
            match (missing.next(), missing.next()) {
                (None, _) => return Some(index),
                (Some(engine), None) => {
                    by_missing.entry(engine).or_insert((0, Reverse(index))).0 += 1
                }
                _ => {}
            }
        }
        by_missing.into_values().max().map(|(_, Reverse(index))| index)
    }

    pub(super) fn close(&self) {
        *self.jobs() = None;
        self.changed.notify_all();
    }
}
