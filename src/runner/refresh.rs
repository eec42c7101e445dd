//! Writes the files that are derived from a store, at the end of a run and while it goes on.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use joust_core::erased::Rules;

use crate::Registry;
use crate::error::Result;
use crate::report::{Summary, files};
use crate::standings::Figures;
use crate::store::{FolderLock, Store};
use crate::system::files::create_folder;
use crate::system::log;

const FIRST_REFRESH: Duration = Duration::from_secs(2);
const LEAST_INTERVAL: Duration = Duration::from_secs(10);
/// Refreshing takes at most one part in this many of one core.
const REST_PER_WORK: u32 = 100;

/// A run's summary, and the files written from it. The summary is good even if they could not be.
pub(crate) struct Report {
    pub(crate) summary: Summary,
    pub(crate) written: Result<Vec<PathBuf>>,
}

impl Report {
    pub(super) fn of(
        store: &Store,
        rules: Option<&dyn Rules>,
        out: Option<&Path>,
        wanted: &[u64],
        is_running: bool,
    ) -> Result<Self> {
        let summary = Summary::of(Figures::of_run(store, rules)?);
        let written = out.map_or(Ok(Vec::new()), |out| {
            files::write_run(&summary, store, rules, out, wanted, is_running)
        });
        Ok(Self { summary, written })
    }
}

/// Reports on the run in a folder, into `out` or else that folder. The pairs in `wanted` are sure
/// to be in its page.
pub(crate) fn report(
    registry: &Registry,
    folder: &Path,
    out: Option<&Path>,
    wanted: &[u64],
) -> Result<Report> {
    let store = Store::open(folder)?;
    wanted.iter().try_for_each(|&pair| store.require_pair(pair))?;
    let rules = store.definition.rules(registry);
    out.map(create_folder).transpose()?;
    let is_running = FolderLock::seems_held(store.folder());
    Report::of(&store, rules.as_deref(), out.or(Some(store.folder())), wanted, is_running)
}

/// Refreshes a run's page now and then, until it is dropped.
pub(crate) struct Refresher {
    alive: mpsc::Sender<()>,
    thread: Option<JoinHandle<()>>,
}

impl Refresher {
    pub(crate) fn start(rules: Arc<dyn Rules>, folder: PathBuf, run: u64) -> Self {
        let (alive, dropped) = mpsc::channel();
        let work = move || {
            let mut rest = FIRST_REFRESH;
            while dropped.recv_timeout(rest) == Err(RecvTimeoutError::Timeout) {
                let started = Instant::now();
                let report = match Store::open(&folder) {
                    // The run is about to notice that it has lost its folder.
                    Ok(store) if store.id != run => return,
                    store => store.and_then(|store| {
                        Report::of(&store, Some(&*rules), Some(&folder), &[], true)
                    }),
                };
                if let Err(error) = report.and_then(|report| report.written) {
                    tracing::warn!("the page was not refreshed: {error}");
                }
                rest = LEAST_INTERVAL.max(REST_PER_WORK * started.elapsed());
            }
        };
        // Without the thread, a run still gets its page at the end.
        Self { alive, thread: std::thread::Builder::new().spawn(log::inherit(work)).ok() }
    }

    /// Waits for a refresh under way, which could otherwise overwrite the final page.
    pub(crate) fn finish(self) {
        drop(self.alive);
        let _ = self.thread.map(JoinHandle::join);
    }
}
