//! Playing on this machine, each game on a thread of its own.

mod cores;
mod engine_files;
mod queue;
mod slot;
mod watchdog;

use std::sync::Arc;
use std::sync::mpsc;
use std::time::Duration;

use self::cores::Lane;
pub(crate) use self::cores::{Cores, Share};
use self::queue::Queue;
use self::slot::Slot;
use self::watchdog::Watchdog;
use super::{Ending, Executor, Note};
use crate::error::{Error, Result};
use crate::job::{Job, PlayedPair};
use crate::plan::{Engine, EngineKind, Plan};
use crate::referee::most_idle;
use crate::system::process::{FILES_PER_PROCESS, FILES_TO_SPAWN};
use crate::system::{log, open_files, pin_thread};

/// Enough that the shortest games keep a thread busy while the store commits.
const JOBS_PER_THREAD: usize = 32;
const TIME_TO_STOP: Duration = Duration::from_secs(1);
/// Searches recurse.
const STACK_BYTES: usize = 16 << 20;
/// The store, the logs, the network and the like.
const OTHER_FILES: u64 = 32;

/// A job's number, and how it went.
type FinishedJob = (u64, Result<PlayedPair>);

pub(crate) struct Local {
    queue: Arc<Queue>,
    results: tokio::sync::mpsc::Receiver<Result<FinishedJob>>,
    notes: mpsc::Receiver<Note>,
    watchdog: Arc<Watchdog>,
    capacity: usize,
    share: Option<Share>,
}

fn spawn(name: String, work: impl FnOnce() + Send + 'static) -> Result<()> {
    let thread = std::thread::Builder::new().name(name).stack_size(STACK_BYTES);
    let spawned = thread.spawn(log::inherit(work));
    spawned.map(drop).map_err(|source| Error::System { action: "start a thread", source })
}

/// Makes room for the pipes of every program that can be alive at once, and if it can, for as many
/// in each of the process's `runs`.
fn allow_open_files(plan: &Plan, games: usize, runs: usize) -> Result<()> {
    let (definition, seats) = (&plan.definition, plan.sides_of_seats().len());
    let programs =
        definition.engines.iter().filter(|engine| matches!(engine.kind, EngineKind::Outside(_)));
    // An engine whose options vary may take both sides.
    let sides = |name| if definition.varied_options(name).is_empty() { 1 } else { 2 };
    let entrants: usize = programs.clone().map(|engine| sides(&engine.name)).sum();
    // Unless the game is head to head, one entrant may fill every seat.
    let seats_each = if definition.players.is_head_to_head() { seats.div_ceil(2) } else { seats };
    let mut players = most_idle(plan) + seats;
    // In a hidden game, an entrant has a process for each time that it sees a deal.
    if !programs.filter_map(Engine::program).any(|program| program.stays_for_new_deals) {
        players = players.min(entrants * seats_each);
    }
    let alive = players + definition.table_processes();
    // A sandbox keeps its scratch folder open.
    let each = FILES_PER_PROCESS + u64::from(definition.is_sandboxed());
    let per_game = if alive == 0 { 0 } else { alive as u64 * each + FILES_TO_SPAWN };
    let needed = OTHER_FILES + games as u64 * per_game;
    let _ = open_files::allow(needed * runs as u64);
    open_files::allow(needed).map_err(|limit| {
        let most_games = limit.saturating_sub(OTHER_FILES).checked_div(per_game).unwrap_or(0);
        Error::TooFewFiles { games, needed, limit, most_games }
    })
}

/// Waits for a job, and for a core if those are shared. A thread never waits for the one while it
/// holds the other, which would keep the job from a thread that has a core, or the core idle.
fn next_job(queue: &Queue, mut lane: Option<&mut Lane>, slot: &mut Slot) -> Option<Job> {
    loop {
        if let Some(lane) = lane.as_mut().filter(|_| !queue.has_job()) {
            lane.release();
        }
        queue.wait().then_some(())?;
        if let Some(lane) = &mut lane {
            lane.take_turn(|| slot.referee.end_processes()).then_some(())?;
        }
        if let Some(job) = queue.take(|engine| slot.referee.has_idle(engine)) {
            return Some(job);
        }
    }
}

impl Local {
    /// `most_jobs` bounds the jobs to come. Threads beyond it stay idle, and open no files.
    pub(crate) fn start(plan: &Arc<Plan>, most_jobs: u64) -> Result<Self> {
        Self::sharing(plan, most_jobs, None)
    }

    /// Starts to play. With a `share`, each pair waits for its turn on cores that other runs use too.
    pub(crate) fn sharing(plan: &Arc<Plan>, most_jobs: u64, share: Option<Share>) -> Result<Self> {
        let games = plan.execution.concurrency;
        let runs = share.as_ref().map_or(1, |share| share.join(games));
        allow_open_files(plan, most_jobs.min(games as u64) as usize, runs)?;
        let (queue, watchdog) =
            (Arc::new(Queue::new(&plan.definition)), Arc::new(Watchdog::new(games)));
        let capacity = (JOBS_PER_THREAD * games).max(queue.reach() + games);
        let ((sender, results), (teller, notes)) =
            (tokio::sync::mpsc::channel(capacity), mpsc::channel());
        let own_cores = plan.cores_of_a_game();
        // From here on, dropping it ends the threads.
        let local = Self { queue, results, notes, watchdog, capacity, share };
        for index in 0..games {
            let (plan, queue, watchdog) =
                (Arc::clone(plan), Arc::clone(&local.queue), Arc::clone(&local.watchdog));
            let (sender, teller) = (sender.clone(), teller.clone());
            let mut lane = local.share.as_ref().map(|share| share.lane(index));
            spawn(format!("game-{index}"), move || {
                if let Some(Err(source)) = own_cores.map(|count| pin_thread(index, count)) {
                    let _ = sender.blocking_send(Err(Error::System {
                        action: "pin a game to a CPU",
                        source,
                    }));
                    return;
                }
                let mut slot = Slot::new(index, &plan, &watchdog, teller);
                while let Some(job) = next_job(&queue, lane.as_mut(), &mut slot) {
                    let finished = slot.play(&job).map(|outcome| (job.number, outcome));
                    if sender.blocking_send(finished).is_err() {
                        break;
                    }
                }
            })?;
        }
        let (plan, watchdog) = (Arc::clone(plan), Arc::clone(&local.watchdog));
        spawn("watchdog".to_owned(), move || {
            if let Err(error) = watchdog.run(&plan) {
                let _ = sender.blocking_send(Err(error));
            }
        })?;
        Ok(local)
    }

    /// The next job to end. After the outer error, this machine can play no job.
    pub(crate) async fn outcome(&mut self) -> Result<FinishedJob> {
        self.results.recv().await.unwrap_or_else(|| {
            Err(Error::Stopped { reason: "every game thread has ended".to_owned() })
        })
    }

    fn stop(&self) {
        self.queue.close();
        self.share.iter().for_each(Share::close);
        self.watchdog.stop_games();
    }
}

impl Drop for Local {
    fn drop(&mut self) {
        self.stop();
    }
}

impl Executor for Local {
    fn capacity(&self) -> usize {
        self.capacity
    }

    fn submit(&mut self, job: Job) {
        self.queue.add(job);
    }

    fn cancel(&mut self, number: u64) {
        self.queue.remove(number);
    }

    async fn finished(&mut self) -> Result<PlayedPair> {
        self.outcome().await?.1
    }

    fn take_notes(&mut self) -> Vec<Note> {
        self.notes.try_iter().collect()
    }

    async fn close(mut self, _: Ending) {
        self.stop();
        // A bot that does not stop is left behind, and ends with the process.
        let _ = tokio::time::timeout(TIME_TO_STOP, async {
            while self.results.recv().await.is_some() {}
        })
        .await;
    }
}
