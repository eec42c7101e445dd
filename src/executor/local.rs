//! Playing on this machine, each game on a thread of its own.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use super::Venue;
use crate::error::{Error, Result};
use crate::job::{Job, PlayedPair};
use crate::plan::Plan;
use crate::referee::Referee;

/// Enough that the shortest games keep a thread busy while the store commits.
const JOBS_PER_THREAD: usize = 32;
const TIME_TO_STOP: Duration = Duration::from_secs(1);
/// Searches recurse.
const STACK_BYTES: usize = 16 << 20;

/// A job's number, and how it went.
type Outcome = (u64, Result<PlayedPair>);

pub(crate) struct Local {
    jobs: mpsc::Sender<Job>,
    results: tokio::sync::mpsc::Receiver<Result<Outcome>>,
    stop: Arc<AtomicBool>,
    capacity: usize,
}

impl Local {
    pub(crate) fn start(plan: &Arc<Plan>) -> Result<Self> {
        let capacity = JOBS_PER_THREAD * plan.conduct.concurrency;
        let (jobs, queue) = mpsc::channel::<Job>();
        let (sender, results) = tokio::sync::mpsc::channel(capacity);
        let (queue, stop) = (Arc::new(Mutex::new(queue)), Arc::new(AtomicBool::new(false)));
        for index in 0..plan.conduct.concurrency {
            let (plan, queue, sender, stop) =
                (Arc::clone(plan), Arc::clone(&queue), sender.clone(), Arc::clone(&stop));
            let work = move || {
                if let Some(Err(cause)) = plan.conduct.pin.then(|| pin(index)) {
                    let _ = sender.blocking_send(Err(Error::Failed(format!(
                        "cannot pin a game to a CPU: {cause}"
                    ))));
                    return;
                }
                let mut referee = Referee::new(&plan, Arc::clone(&stop));
                while let Some(job) = queue.lock().ok().and_then(|queue| queue.recv().ok()) {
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
                .spawn(work)
                .map_err(|cause| Error::Failed(format!("cannot start a thread: {cause}")))?;
        }
        Ok(Self { jobs, results, stop, capacity })
    }

    /// The next job to end. The outer error is a failure of the threads themselves.
    pub(crate) async fn outcome(&mut self) -> Result<Outcome> {
        self.results
            .recv()
            .await
            .unwrap_or_else(|| Err(Error::Failed("every game thread has ended".to_owned())))
    }
}

/// Keeps this thread, and the engines that it starts, on one of the CPUs that are allowed.
#[cfg(target_os = "linux")]
fn pin(index: usize) -> nix::Result<()> {
    use nix::sched::{CpuSet, sched_getaffinity, sched_setaffinity};

    let this_thread = nix::unistd::Pid::from_raw(0);
    let allowed = sched_getaffinity(this_thread)?;
    let cpus: Vec<usize> =
        (0..CpuSet::count()).filter(|&cpu| allowed.is_set(cpu) == Ok(true)).collect();
    let mut chosen = CpuSet::new();
    chosen.set(cpus[index % cpus.len()])?;
    sched_setaffinity(this_thread, &chosen)
}

#[cfg(not(target_os = "linux"))]
fn pin(_: usize) -> nix::Result<()> {
    Err(nix::errno::Errno::ENOTSUP)
}

impl Venue for Local {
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

    async fn close(mut self, _: bool) {
        self.stop.store(true, Ordering::Relaxed);
        drop(self.jobs);
        // A bot that does not stop is left behind, and ends with the process.
        let _ = tokio::time::timeout(TIME_TO_STOP, async {
            while self.results.recv().await.is_some() {}
        })
        .await;
    }
}
