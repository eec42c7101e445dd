//! A run that someone is looking at. It is read only when they ask, and only as far as it is new.

use std::path::PathBuf;
use std::time::Instant;

use super::Pacer;
use crate::Registry;
use crate::error::{Error, Result};
use crate::report::{Answer, Refusal, ServedRun};

pub(super) struct Watched {
    folder: PathBuf,
    /// The address of the home from the run's page, if the site has one.
    home: Option<String>,
    run: Option<ServedRun>,
    pacer: Pacer,
    /// Why it could not be read at the last try.
    failure: Option<String>,
}

impl Watched {
    pub(super) fn new(folder: PathBuf, home: Option<String>) -> Self {
        Self { folder, home, run: None, pacer: Pacer::new(), failure: None }
    }

    /// Answers for an address below the run's. `warn` is told when the run can no longer be read,
    /// and its page then stays as it last was.
    pub(super) fn get(
        &mut self,
        registry: &Registry,
        path: &str,
        query: &str,
        warn: impl Fn(&Error),
    ) -> Result<Answer, Refusal> {
        if self.pacer.is_due() {
            let was_read = self.run.is_some();
            let started = Instant::now();
            let outcome = self.catch_up(registry);
            // The first reading is of the whole run, and the next is only of what is new.
            self.pacer.rest_after(if was_read { started.elapsed() } else { Default::default() });
            if let (Err(error), None, true) = (&outcome, &self.failure, was_read) {
                warn(error);
            }
            self.failure = outcome.err().map(|error| error.to_string());
        }
        match &self.run {
            Some(run) => run.get(path, query),
            None => Err(Refusal(500, self.failure.clone().unwrap_or_default())),
        }
    }

    fn catch_up(&mut self, registry: &Registry) -> Result<()> {
        match &mut self.run {
            Some(run) => run.catch_up(registry),
            None => {
                self.run = Some(ServedRun::open(registry, &self.folder, self.home.clone())?);
                Ok(())
            }
        }
    }
}
