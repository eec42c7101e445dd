//! The cluster as an executor: jobs go out in orders, and results come back checked.

use std::collections::{BTreeMap, VecDeque};
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::Duration;

use async_nats::jetstream::Message;
use joust_core::text::{printable, quoted};
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use super::crew::{Crew, printable_lines};
use super::relay::{self, Event};
use super::streams::Server;
use super::topology::{Queue, TOO_LARGE, Topology};
use super::wire::{self, Delivery, Fatal, Notice, Order, State};
use super::{Builds, Fallible, HEARTBEAT, LEASE, audit, speed, stream_error};
use crate::error::{Error, Result};
use crate::executor::{Ending, Executor, Note, Share};
use crate::history::{Adoption, StandIn};
use crate::job::{Job, PlayedPair};
use crate::plan::Plan;
use crate::plan::identity::{Scope, identity};
use crate::referee::{Table, open_table};

/// Short jobs go out together, in orders that take one thread about this long.
const ORDER_SECONDS: f64 = 0.2;
const MOST_JOBS_PER_ORDER: usize = 64;
const MOST_ATTEMPTS: u32 = 4;
/// So many heartbeats with empty queues and no result prove that the jobs still out are lost.
const QUIET_BEATS: u32 = 3;
/// How long a cluster may take to get a leader.
const TIME_TO_ELECT: Duration = Duration::from_secs(60);
const TIME_TO_CLOSE: Duration = Duration::from_millis(1500);
const SET_UP: &str = "set up the queues";

#[derive(PartialEq)]
enum Orders {
    FullOnly,
    All,
}

pub(crate) struct Coordinator {
    plan: Arc<Plan>,
    table: Box<dyn Table>,
    topology: Topology,
    notice: Notice,
    events: mpsc::Receiver<Event>,
    tasks: JoinSet<()>,
    /// The jobs without a result, each with the times that it has failed.
    pending: BTreeMap<u64, (Job, u32)>,
    unsent: VecDeque<Job>,
    ready: VecDeque<PlayedPair>,
    /// To be acknowledged once their results are committed.
    received: Vec<Message>,
    crew: Crew,
    seconds_per_job: f64,
    quiet_beats: u32,
    /// What has gone wrong since the last sound result.
    trouble: Option<String>,
    notes: Vec<Note>,
    stand_ins: Vec<StandIn>,
}

/// Makes requests that set a run up, and waits out any election of the cluster's leader.
async fn set_up<T>(server: &Server, requests: impl AsyncFn() -> Fallible<T>) -> Result<T> {
    let outcome = server.insist(TIME_TO_ELECT, requests).await;
    outcome.map_err(|cause| stream_error(SET_UP, server, cause))
}

impl Coordinator {
    pub(crate) async fn start(
        server: &Server,
        plan: &Arc<Plan>,
        adoption: Adoption,
        builds: Builds,
        run: u64,
        share: Option<&Share>,
    ) -> Result<Self> {
        let name = match share {
            // A queue may hold several tests of one branch.
            Some(_) => format!("{} #{:08x}", plan.definition.name, run as u32),
            None => plan.definition.name.clone(),
        };
        let topology = Topology::new(server, &name);
        let notices = set_up(server, async || topology.notice_stream().await).await?;
        let posted = || set_up(server, async || topology.notice().await);
        if let Some(other) =
            posted().await?.filter(|notice| notice.state == State::Open && notice.run != run)
        {
            tokio::time::sleep(3 * HEARTBEAT).await;
            if posted().await?.is_some_and(|now| now.state == State::Open && now != other) {
                return Err(Error::input(format!(
                    "another run named {} is using this server; give this one its own `name`",
                    quoted(&name)
                )));
            }
        }
        let speed = if plan.definition.scale {
            let _turn = share.map(|share| share.cores().reserve_all()).transpose()?;
            Some(speed::measure(plan).await?)
        } else {
            None
        };
        let mut notice = Notice {
            version: crate::VERSION.to_owned(),
            name,
            identity: identity(&plan.definition, Scope::Cluster),
            adoption,
            builds,
            test: plan.portable.clone(),
            priority: share.map(Share::priority),
            speed,
            queue_bytes: None,
            run,
            launch: RandomState::new().hash_one(run),
            beat: 0,
            state: State::Open,
        };
        let greetings = server.client.subscribe(topology.greetings()).await;
        let greetings = greetings.map_err(|cause| stream_error(SET_UP, server, cause.into()))?;
        topology.delete_queues().await;
        let queues = set_up(server, async || topology.ensure_queues().await).await?;
        // A queue without a size gives -1.
        notice.queue_bytes =
            queues.iter().filter_map(|queue| usize::try_from(queue.config.max_bytes).ok()).min();
        let mut notes = Vec::new();
        if server.is_cluster() {
            notes.push(Note::QueuesReplicated { servers: queues[0].config.num_replicas });
        }
        if let Err(cause) = server.replicate(&notices).await {
            notes.push(Note::RunListNotReplicated { cause: cause.to_string() });
        }
        set_up(server, async || relay::announce(&topology, &notice).await).await?;

        let (sender, events) = mpsc::channel(256);
        let mut tasks = JoinSet::new();
        tasks.spawn(relay::keep_notice_posted(topology.clone(), notice.clone(), sender.clone()));
        tasks.spawn(relay::collect(topology.clone(), sender.clone()));
        tasks.spawn(relay::listen(greetings, sender));
        Ok(Self {
            table: open_table(plan, Arc::default()),
            plan: Arc::clone(plan),
            topology,
            notice,
            events,
            tasks,
            pending: BTreeMap::new(),
            unsent: VecDeque::new(),
            ready: VecDeque::new(),
            received: Vec::new(),
            crew: Crew::default(),
            seconds_per_job: ORDER_SECONDS,
            quiet_beats: 0,
            trouble: None,
            notes,
            stand_ins: Vec::new(),
        })
    }

    fn jobs_per_order(&self) -> usize {
        ((ORDER_SECONDS / self.seconds_per_job) as usize).clamp(1, MOST_JOBS_PER_ORDER)
    }

    fn send(&mut self, orders: Orders) -> Result<()> {
        // When a competition has few jobs to give, they are shared out rather than bundled.
        let mut size =
            self.jobs_per_order().min(self.pending.len().div_ceil(self.crew.slots().max(1))).max(1);
        while self.unsent.len() >= if orders == Orders::All { 1 } else { size } {
            let order = Order {
                launch: self.notice.launch,
                jobs: self.unsent.iter().take(size).cloned().collect(),
            };
            match (wire::encode(&order, self.topology.max_payload(&self.notice)), &order.jobs[..]) {
                (Some(payload), jobs) => {
                    self.unsent.drain(..jobs.len());
                    self.quiet_beats = 0;
                    let topology = self.topology.clone();
                    self.tasks.spawn(async move { topology.enqueue(Queue::Jobs, payload).await });
                }
                (None, [job]) => {
                    let action = format!("send pair {}", job.number);
                    return Err(Error::cluster(action, format!("it is {TOO_LARGE}")));
                }
                (None, jobs) => size = jobs.len() / 2,
            }
        }
        Ok(())
    }

    fn retry(&mut self, number: u64, cause: &str) -> Result<()> {
        let Some((job, failures)) = self.pending.get_mut(&number) else { return Ok(()) };
        tracing::warn!("pair {number} is played again: {cause}");
        *failures += 1;
        if *failures == MOST_ATTEMPTS {
            let reason = format!("pair {number} failed {MOST_ATTEMPTS} times; the last: {cause}");
            return Err(Error::Stopped { reason });
        }
        self.unsent.push_front(job.clone());
        Ok(())
    }

    fn unpack(&mut self, delivery: Delivery) -> Result<()> {
        let worker = printable(&delivery.worker);
        let from_worker = |cause: String| {
            format!("cannot go on with the worker {worker}: {}", printable_lines(&cause))
        };
        if let Some(fatal) = delivery.fatal {
            return Err(match fatal {
                Fatal::FileChanged(change) => Error::FileChanged { change: from_worker(change) },
                Fatal::Stopped(reason) => Error::Stopped { reason: from_worker(reason) },
            });
        }
        if delivery.seconds_per_job > 0.0 {
            self.seconds_per_job = self.seconds_per_job.midpoint(delivery.seconds_per_job);
        }
        self.stand_ins.extend(delivery.stand_ins);
        for mut played in delivery.played {
            // A result that comes twice finds its job gone.
            let Some((job, _)) = self.pending.get(&played.job.number) else { continue };
            // The job may have been handed out again since, without a withdrawn entrant.
            if played.job.absent.len() < job.absent.len() {
                continue;
            }
            let checked = audit::result(&mut played, job, &self.plan, &mut *self.table)?;
            if let Err(cause) = checked {
                let cause = format!("the result from {worker} was rejected: {cause}");
                self.retry(played.job.number, &cause)?;
                continue;
            }
            self.pending.remove(&played.job.number);
            played.worker = Some(worker.clone());
            played.warnings.iter_mut().for_each(|warning| *warning = printable(warning));
            played
                .games
                .iter_mut()
                .for_each(|game| game.record.reason = printable(&game.record.reason));
            self.trouble = None;
            self.ready.push_back(played);
        }
        delivery.failed.iter().try_for_each(|(number, cause)| {
            self.retry(*number, &format!("on {worker}: {}", printable(cause)))
        })
    }

    fn handle(&mut self, event: Event) -> Result<()> {
        match event {
            Event::Delivered(message) => {
                self.quiet_beats = 0;
                let delivery = wire::decode::<Delivery>(&message.payload);
                self.received.push(*message);
                match delivery {
                    Ok(delivery) if delivery.run == self.notice.run => self.unpack(delivery)?,
                    Ok(_) => {}
                    // Which jobs it was of shows when the queues have run empty.
                    Err(cause) => self.handle(Event::Trouble(format!(
                        "a malformed result was rejected: {cause}"
                    )))?,
                }
            }
            Event::Greeted(greeting) => self.notes.extend(self.crew.hear(greeting)),
            Event::Drained if self.quiet_beats + 1 < QUIET_BEATS => self.quiet_beats += 1,
            Event::Drained => {
                let cause = self.trouble.clone().unwrap_or_else(|| "the server lost it".to_owned());
                let lost: Vec<u64> = self.pending.keys().rev().copied().collect();
                lost.into_iter().try_for_each(|number| self.retry(number, &cause))?;
            }
            Event::Trouble(cause) => {
                tracing::warn!("{cause}");
                self.trouble = Some(printable(&cause));
            }
        }
        Ok(())
    }
}

impl Executor for Coordinator {
    /// An order for each slot, and one more waiting.
    fn capacity(&self) -> usize {
        2 * self.crew.slots().max(1) * self.jobs_per_order()
    }

    fn submit(&mut self, job: Job) {
        self.pending.insert(job.number, (job.clone(), 0));
        self.unsent.push_back(job);
    }

    async fn finished(&mut self) -> Result<PlayedPair> {
        loop {
            if let Some(played) = self.ready.pop_front() {
                return Ok(played);
            }
            self.send(Orders::FullOnly)?;
            let event = self.events.recv().await.ok_or_else(|| {
                Error::cluster("receive results", "the link to the server has ended")
            })?;
            self.handle(event)?;
        }
    }

    async fn committed(&mut self) -> Result<()> {
        if self.ready.is_empty() && !self.received.is_empty() {
            let received = std::mem::take(&mut self.received);
            self.tasks.spawn(async move {
                for message in received {
                    // One that is not acknowledged comes again, which does no harm.
                    let _ = message.ack().await;
                }
            });
        }
        while self.tasks.try_join_next().is_some() {}
        self.crew.forget_the_silent();
        // A queued test makes way for the others. A single run can wait for a better worker.
        if let (Some(reason), Some(_)) = (self.crew.refusal_of_all(), self.notice.priority) {
            return Err(Error::Stopped { reason });
        }
        self.send(Orders::All)
    }

    fn take_notes(&mut self) -> Vec<Note> {
        std::mem::take(&mut self.notes)
    }

    fn take_stand_ins(&mut self) -> Vec<StandIn> {
        std::mem::take(&mut self.stand_ins)
    }

    fn status(&self) -> Option<String> {
        let status = if self.topology.server.is_connected() {
            self.crew.status()
        } else {
            "waiting for the server".to_owned()
        };
        Some([status].into_iter().chain(self.trouble.clone()).collect::<Vec<_>>().join(", "))
    }

    async fn close(mut self, ending: Ending) {
        let complete = ending == Ending::Complete;
        self.tasks.shutdown().await;
        self.notice.state = if complete { State::Complete } else { State::Stopped };
        let notify = async {
            // Workers that miss this give up when the notice has been stale for long enough.
            let post = async || self.topology.post(&self.notice).await;
            let _ = self.topology.server.insist(TIME_TO_ELECT, post).await;
            self.topology.delete_queues().await;
        };
        let _ =
            tokio::time::timeout(if complete { 2 * LEASE } else { TIME_TO_CLOSE }, notify).await;
    }
}
