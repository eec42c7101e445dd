//! Playing on this machine, each game on a thread of its own.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::{Ending, Executor};
use crate::error::{Error, Result};
use crate::job::{Job, PlayedPair};
use crate::plan::Plan;
use crate::referee::Referee;
use crate::system::{log, pin_thread};

/// Enough that the shortest games keep a thread busy while the store commits.
const JOBS_PER_THREAD: usize = 32;
const TIME_TO_STOP: Duration = Duration::from_secs(1);
/// Searches recurse.
const STACK_BYTES: usize = 16 << 20;

/// A job's number, and how it went.
type FinishedJob = (u64, Result<PlayedPair>);

pub(crate) struct Local {
    jobs: crossbeam_channel::Sender<Job>,
    results: tokio::sync::mpsc::Receiver<Result<FinishedJob>>,
    stop: Arc<AtomicBool>,
    capacity: usize,
}

impl Local {
    pub(crate) fn start(plan: &Arc<Plan>) -> Result<Self> {
        let capacity = JOBS_PER_THREAD * plan.execution.concurrency;
        let (jobs, queue) = crossbeam_channel::unbounded::<Job>();
        let (sender, results) = tokio::sync::mpsc::channel(capacity);
        let stop = Arc::new(AtomicBool::new(false));
        for index in 0..plan.execution.concurrency {
            let (plan, queue, sender, stop) =
                (Arc::clone(plan), queue.clone(), sender.clone(), Arc::clone(&stop));
            let work = move || {
                if let Some(Err(source)) = plan.execution.pin.then(|| pin_thread(index)) {
                    let _ = sender.blocking_send(Err(Error::System {
                        action: "pin a game to a CPU",
                        source,
                    }));
                    return;
                }
                let mut referee = Referee::new(&plan, Arc::clone(&stop));
                for job in queue {
                    if stop.load(Ordering::Relaxed)
                        || sender.blocking_send(Ok((job.number, referee.play(job)))).is_err()
                    {
                        break;
                    }
                }
            };
            let thread =
                std::thread::Builder::new().name(format!("game-{index}")).stack_size(STACK_BYTES);
            thread
                .spawn(log::inherit(work))
                .map_err(|source| Error::System { action: "start a thread", source })?;
        }
        Ok(Self { jobs, results, stop, capacity })
    }

    /// The next job to end. The outer error is a failure of the threads themselves.
    pub(crate) async fn outcome(&mut self) -> Result<FinishedJob> {
        self.results.recv().await.unwrap_or_else(|| {
            Err(Error::Stopped { reason: "every game thread has ended".to_owned() })
        })
    }
}

impl Executor for Local {
    fn capacity(&self) -> usize {
        self.capacity
    }

    fn submit(&mut self, job: Job) {
        // If every thread is gone, `finished` says so.
        let _ = self.jobs.send(job);
    }

    async fn finished(&mut self) -> Result<PlayedPair> {
        self.outcome().await?.1
    }

    async fn close(mut self, _: Ending) {
        self.stop.store(true, Ordering::Relaxed);
        drop(self.jobs);
        // A bot that does not stop is left behind, and ends with the process.
        let _ = tokio::time::timeout(TIME_TO_STOP, async {
            while self.results.recv().await.is_some() {}
        })
        .await;
    }
}
