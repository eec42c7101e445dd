//! Writes the files that are derived from a store, at the end of a run and while it goes on.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::{Summary, page, tuning};
use crate::Registry;
use crate::error::Result;
use crate::store::Store;

const FIRST_REFRESH: Duration = Duration::from_secs(2);
const LEAST_INTERVAL: Duration = Duration::from_secs(10);
/// Refreshing takes at most one part in this many of one core.
const REST_PER_WORK: u32 = 100;

/// A run's summary, and the files written from it. The summary is good even if they could not be.
pub(crate) fn refresh(
    registry: &Registry,
    run: &Path,
    wanted: &[u64],
) -> Result<(Summary, Result<Vec<PathBuf>>)> {
    let store = Store::open(run)?;
    wanted.iter().try_for_each(|&pair| store.require_pair(pair))?;
    let summary = Summary::of_run(&store, registry)?;
    let written =
        page::write_run(&summary, &store, registry, store.folder(), wanted).and_then(|page| {
            Ok(tuning::write_winner(&summary, &store.definition, store.folder())?
                .into_iter()
                .chain([page])
                .collect())
        });
    Ok((summary, written))
}

/// Refreshes a run's page now and then, until it is dropped.
pub(crate) struct Refresher {
    alive: mpsc::Sender<()>,
    thread: Option<JoinHandle<()>>,
}

impl Refresher {
    pub(crate) fn start(registry: &'static Registry, folder: PathBuf) -> Self {
        let (alive, dropped) = mpsc::channel();
        let work = move || {
            let mut rest = FIRST_REFRESH;
            while dropped.recv_timeout(rest) == Err(RecvTimeoutError::Timeout) {
                let started = Instant::now();
                if let Err(error) = refresh(registry, &folder, &[]).and_then(|(_, written)| written)
                {
                    tracing::warn!("the page was not refreshed: {}", error.cause());
                }
                rest = LEAST_INTERVAL.max(REST_PER_WORK * started.elapsed());
            }
        };
        // Without the thread, a run still gets its page at the end.
        Self { alive, thread: std::thread::Builder::new().spawn(work).ok() }
    }

    /// Waits for a refresh under way, which could otherwise overwrite the final page.
    pub(crate) fn finish(self) {
        drop(self.alive);
        let _ = self.thread.map(JoinHandle::join);
    }
}
