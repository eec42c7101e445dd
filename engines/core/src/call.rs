//! A tool's arguments, and work on the threads that they allow.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::{Invalid, Observer, Options, Seed};

/// A tool's arguments.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ToolCall {
    /// Checked options with the defaults filled in.
    pub options: Options,
    /// The files or folders named.
    pub inputs: Vec<PathBuf>,
    /// The threads to use.
    pub threads: usize,
    /// Whether the user asked for that number. Only then may threads make a result vary.
    pub threads_are_given: bool,
}

impl ToolCall {
    /// A call with options that [`Options::resolve`] has checked.
    pub fn new(options: Options, inputs: Vec<PathBuf>, threads: usize) -> Self {
        Self { options, inputs, threads: threads.max(1), threads_are_given: false }
    }

    /// The value of a declared [`OptionSpec::seed`](crate::OptionSpec::seed).
    pub fn seed(&self) -> Seed {
        Seed(self.options.integer("seed").cast_unsigned())
    }

    /// Runs `work` with as many of rayon's threads as the call allows.
    pub fn on_threads<T: Send>(
        &self,
        work: impl FnOnce() -> Result<T, Invalid> + Send,
    ) -> Result<T, Invalid> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads).build();
        let refuse =
            |error| Invalid::new(format!("cannot start {} threads: {error}", self.threads));
        pool.map_err(refuse)?.install(work)
    }

    /// Gives the observer a row for each item, in order and as soon as it can. Each thread makes
    /// one `worker`, which `row` gets with an item's index and the item.
    pub fn stream_rows<I: Sync, W>(
        &self,
        task: &str,
        items: &[I],
        observer: &dyn Observer,
        worker: impl Fn() -> Result<W, Invalid> + Sync,
        row: impl Fn(&mut W, usize, &I) -> serde_json::Value + Sync,
    ) -> Result<(), Invalid> {
        // Each thread takes the next item, and rows wait here until those before them are out.
        let (next, waiting) = (AtomicUsize::new(0), Mutex::new((0, BTreeMap::new())));
        let work = || {
            let mut worker = worker()?;
            loop {
                let index = next.fetch_add(1, Ordering::Relaxed);
                let Some(item) = items.get(index) else { return Ok(()) };
                let finished = row(&mut worker, index, item);
                let (shown, rows) = &mut *waiting.lock().expect("no thread has panicked");
                rows.insert(index, finished);
                while let Some(row) = rows.remove(shown) {
                    observer.row(row);
                    *shown += 1;
                }
                observer.progress(task, (*shown + rows.len()) as u64, items.len() as u64);
            }
        };
        observer.progress(task, 0, items.len() as u64);
        self.on_threads(|| rayon::broadcast(|_| work()).into_iter().collect())
    }
}
