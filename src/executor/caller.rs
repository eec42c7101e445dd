//! Playing in the program that started this one, as Python's `joust.compare` does.
//!
//! A game there may take microseconds, so jobs and answers travel in batches. The caller knows its
//! own pace, and says with each batch how many jobs it wants to hold.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::io::{self, BufRead, Write};
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;

use joust_core::{Options, Seed};
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use super::{Ending, Executor};
use crate::error::{Error, Result};
use crate::job::{Conclusion, Job, Payout, PlayedGame, PlayedPair, Trace};
use crate::plan::{Lineup, Plan};

/// No caller gains from holding more jobs than this.
const MOST_JOBS: usize = 1 << 16;

/// Takes messages for the caller, each of which becomes a line of JSON.
#[derive(Clone)]
pub(crate) struct Outbox(mpsc::Sender<String>);

impl Outbox {
    /// A thread does the writing, since the caller does not read during a game. It ends after the
    /// last message, once every clone is dropped.
    pub(crate) fn open(mut output: impl Write + Send + 'static) -> Result<(Self, JoinHandle<()>)> {
        let (sender, lines) = mpsc::channel::<String>();
        // A caller that has gone also ends the input, and that stops the run.
        let write = move || _ = lines.iter().try_for_each(|line| writeln!(output, "{line}"));
        Ok((Self(sender), spawn(write)?))
    }

    /// Sends an object with this one key.
    pub(crate) fn send(&self, key: &str, value: impl Serialize) {
        let line = serde_json::to_string(&BTreeMap::from([(key, value)]));
        let _ = self.0.send(line.expect("messages have only text as keys"));
    }
}

fn spawn(work: impl FnOnce() + Send + 'static) -> Result<JoinHandle<()>> {
    let spawned = std::thread::Builder::new().spawn(work);
    spawned.map_err(|source| Error::System { action: "start a thread", source })
}

/// A job as the caller gets it: its number, its seed, the names in the seats of each game, and the
/// options of those entrants that have any.
#[derive(Serialize)]
struct Order<'a>(u64, u64, Vec<Vec<&'a str>>, BTreeMap<&'a str, Options>);

/// A job's number, each game's points, and for each game any number that tells it from others.
#[derive(Deserialize)]
struct Answer(u64, Vec<Vec<f64>>, Vec<u64>);

#[derive(Deserialize)]
struct Batch {
    answers: VecDeque<Answer>,
    capacity: usize,
}

pub(crate) struct Caller {
    plan: Arc<Plan>,
    outbox: Outbox,
    /// Its lines, up to an empty one, which asks to stop.
    inbox: UnboundedReceiver<String>,
    held: HashMap<u64, Job>,
    unsent: Vec<u64>,
    latest: Batch,
}

impl Caller {
    /// It begins with a job for each of the plan's games at once.
    pub(crate) fn start(plan: &Arc<Plan>, outbox: Outbox) -> Result<Self> {
        let (sender, inbox) = unbounded_channel();
        spawn(move || {
            let lines = io::stdin().lock().lines().map_while(io::Result::ok);
            let _ = lines.take_while(|line| !line.is_empty()).try_for_each(|it| sender.send(it));
        })?;
        Ok(Self {
            plan: Arc::clone(plan),
            outbox,
            inbox,
            held: HashMap::new(),
            unsent: Vec::new(),
            latest: Batch { answers: VecDeque::new(), capacity: plan.execution.concurrency },
        })
    }

    fn order<'a>(&'a self, job: &'a Job) -> Order<'a> {
        let definition = &self.plan.definition;
        let mut names = Vec::new();
        let mut options = BTreeMap::new();
        for entrant in &job.matchup.entrants {
            let engine = definition.engine(&entrant.engine);
            if engine.options.is_empty() {
                // The caller knows nothing of the names that a league gives to later versions.
                names.push(engine.name_in_file());
            } else {
                names.push(&entrant.name);
                options.insert(&*entrant.name, engine.options_with(&entrant.options));
            }
        }
        let seated = |lineup: &Lineup| lineup.iter().map(|&entrant| names[entrant]).collect();
        let seed = definition.exported_seed(job.seed).0;
        Order(job.number, seed, job.matchup.lineups.iter().map(seated).collect(), options)
    }

    fn send_jobs(&mut self) {
        if !self.unsent.is_empty() {
            let orders = self.unsent.iter().map(|number| self.order(&self.held[number]));
            self.outbox.send("jobs", Vec::from_iter(orders));
            self.unsent.clear();
        }
    }

    fn played(&mut self, Answer(number, points, checksums): Answer) -> Result<PlayedPair> {
        let job = self.held.remove(&number).ok_or_else(garbled)?;
        let definition = &self.plan.definition;
        let players = definition.players;
        let lineups = &job.matchup.lineups;
        if points.len() != lineups.len() || points.iter().any(|own| own.len() != players.count) {
            return Err(garbled());
        }
        let mut games = Vec::with_capacity(lineups.len());
        for (index, (lineup, points)) in lineups.iter().zip(points).enumerate() {
            if let Err(fault) = players.check_points(points.iter().copied().enumerate()) {
                let seed = definition.exported_seed(job.seed).0;
                let reason = format!("`play` returned {points:?} for the seed {seed}: {fault}");
                return Err(Error::Stopped { reason });
            }
            // As with a referee, the seed does not tell two games apart, since it may be ignored.
            let told = Seed(checksums.get(index).copied().unwrap_or_default());
            let digest = points.iter().fold(told, |digest, own| digest.numbered(own.to_bits()));
            let ending = Conclusion::by_rule(Payout::Points(points), "points");
            let game = PlayedGame::without_moves(players, &job.matchup, lineup, None, ending, []);
            games.push(PlayedGame { trace: Some(Trace { digest, ..Trace::default() }), ..game });
        }
        Ok(PlayedPair { job, games, warnings: Vec::new(), worker: None, scale: None })
    }
}

fn garbled() -> Error {
    Error::Stopped { reason: "the caller's answer fits no job".to_owned() }
}

impl Executor for Caller {
    fn capacity(&self) -> usize {
        self.latest.capacity.clamp(1, MOST_JOBS)
    }

    fn submit(&mut self, job: Job) {
        self.unsent.push(job.number);
        self.held.insert(job.number, job);
    }

    async fn finished(&mut self) -> Result<PlayedPair> {
        loop {
            if let Some(answer) = self.latest.answers.pop_front() {
                return self.played(answer);
            }
            self.send_jobs();
            // Timers are looked at only during a wait, and a fast caller leaves none.
            tokio::task::yield_now().await;
            let line = self.inbox.recv().await.ok_or(Error::Interrupted)?;
            self.latest = serde_json::from_str(&line).map_err(|_| garbled())?;
        }
    }

    async fn close(self, _: Ending) {
        self.outbox.send("over", true);
    }
}
