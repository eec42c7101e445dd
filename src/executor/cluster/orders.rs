//! A worker's part in one launch of a run: taking orders, keeping their leases, delivering.

use std::sync::Arc;

use async_nats::jetstream::consumer::PullConsumer;
use async_nats::jetstream::{AckKind, Message};
use futures_util::StreamExt;
use tokio::task::JoinSet;
use tokio::time::{Instant, MissedTickBehavior};

use super::topology::{Queue, TOO_LARGE, Topology};
use super::wire::{self, Delivery, Fatal, Greeting, Notice, Order};
use super::{Fallible, HEARTBEAT, LEASE, audit};
use crate::error::{Error, Result};
use crate::executor::{Ending, Executor, Local, Note, Observer, Share, Warning};
use crate::job::{Job, PlayedPair};
use crate::plan::Plan;

/// An order that this many workers took and never finished may well be what ends them.
const MOST_DELIVERIES: i64 = 5;

/// An order being played.
struct Lease {
    message: Message,
    taken: Instant,
    unplayed: Vec<u64>,
    delivery: Delivery,
}

pub(super) struct OrderWorker<'a> {
    name: &'a str,
    plan: &'a Arc<Plan>,
    topology: &'a Topology,
    notice: &'a Notice,
    /// What the plan's times have been multiplied by.
    scale: Option<f64>,
    local: Local,
    leases: Vec<Lease>,
    last_order_size: usize,
    /// A thread that shares its core must find its next job at hand, or lose its turn to another run.
    spare_jobs: usize,
    /// After a failure it holds back, so that sound workers get the job first.
    rest_until: Instant,
    tasks: JoinSet<()>,
    pub(super) played: u64,
}

/// The next order. The consumer is kept for as long as it works.
async fn fetch(
    topology: Topology,
    mut kept: Option<PullConsumer>,
    not_before: Instant,
) -> (PullConsumer, Message) {
    tokio::time::sleep_until(not_before).await;
    loop {
        let attempt = async |kept: Option<PullConsumer>| -> Fallible<_> {
            let consumer = match kept {
                Some(consumer) => consumer,
                None => topology.consumer(Queue::Jobs).await?,
            };
            let mut batch =
                consumer.batch().max_messages(1).expires(2 * HEARTBEAT).messages().await?;
            Ok((consumer, batch.next().await.transpose()?))
        };
        match attempt(kept.take()).await {
            Ok((consumer, Some(message))) => return (consumer, message),
            Ok((_, None)) => {}
            Err(_) => tokio::time::sleep(HEARTBEAT).await,
        }
    }
}

/// A delivery as messages that the server takes.
fn split(mut delivery: Delivery, most: usize) -> Vec<Vec<u8>> {
    if let Some(payload) = wire::encode(&delivery, most) {
        return vec![payload];
    }
    let blank =
        Delivery { run: delivery.run, worker: delivery.worker.clone(), ..Delivery::default() };
    match delivery.played.len() {
        0 => Vec::new(),
        1 => {
            let number = delivery.played.remove(0).job.number;
            delivery.failed.push((number, format!("its games are {TOO_LARGE}")));
            split(delivery, most)
        }
        count => {
            let played = delivery.played.split_off(count / 2);
            [split(delivery, most), split(Delivery { played, ..blank }, most)].concat()
        }
    }
}

impl<'a> OrderWorker<'a> {
    pub(super) fn start(
        name: &'a str,
        plan: &'a Arc<Plan>,
        topology: &'a Topology,
        notice: &'a Notice,
        scale: Option<f64>,
        share: Option<Share>,
    ) -> Result<Self> {
        Ok(Self {
            name,
            plan,
            topology,
            notice,
            scale,
            spare_jobs: usize::from(share.is_some()),
            local: Local::sharing(plan, u64::MAX, share)?,
            leases: Vec::new(),
            last_order_size: 0,
            rest_until: Instant::now(),
            tasks: JoinSet::new(),
            played: 0,
        })
    }

    /// Works until it is dropped, or this machine fails.
    pub(super) async fn work(&mut self, observer: &mut Observer<'_>) -> Error {
        observer.note(Note::WorkerJoins {
            worker: self.name.to_owned(),
            run: self.notice.name.clone(),
            concurrency: self.plan.execution.concurrency,
        });
        let (mut fetching, mut consumer) = (JoinSet::new(), None);
        let mut beats = tokio::time::interval(HEARTBEAT);
        beats.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            // With short jobs, the next order is asked for a little before the last runs out.
            let held: usize = self.leases.iter().map(|lease| lease.unplayed.len()).sum();
            let spare = self.spare_jobs.max(self.last_order_size / 2);
            if fetching.is_empty() && held < self.plan.execution.concurrency + spare {
                fetching.spawn(fetch(self.topology.clone(), consumer.take(), self.rest_until));
            }
            tokio::select! {
                _ = beats.tick() => {
                    self.local.take_notes().into_iter().for_each(|note| observer.note(note));
                    self.renew();
                }
                Some(Ok((kept, message))) = fetching.join_next() => {
                    consumer = Some(kept);
                    self.take(message);
                }
                outcome = self.local.outcome() => match outcome {
                    Ok((number, outcome)) => self.note(number, outcome, observer),
                    Err(error) => return self.pass_on(error).await,
                },
            }
            self.deliver();
        }
    }

    /// Has the coordinator stop the run at a fault that would end one worker after another.
    async fn pass_on(&self, error: Error) -> Error {
        let fatal = Some(match &error {
            Error::FileChanged { change } => Fatal::FileChanged(change.clone()),
            Error::Stopped { reason } => Fatal::Stopped(reason.clone()),
            _ => return error,
        });
        let delivery = Delivery { fatal, ..self.empty_delivery() };
        for payload in split(delivery, self.topology.max_payload(self.notice)) {
            let _ =
                tokio::time::timeout(LEASE, self.topology.enqueue(Queue::Results, payload)).await;
        }
        error
    }

    fn empty_delivery(&self) -> Delivery {
        let stand_ins = self.notice.builds.stand_ins(&self.plan.definition).into_iter();
        let stand_ins = stand_ins.map(|(stand_in, _)| stand_in).collect();
        let worker = self.name.to_owned();
        Delivery { run: self.notice.run, worker, stand_ins, ..Delivery::default() }
    }

    fn renew(&mut self) {
        while self.tasks.try_join_next().is_some() {}
        if !self.topology.server.is_connected() {
            return;
        }
        let greeting = Greeting {
            worker: self.name.to_owned(),
            slots: self.plan.execution.concurrency as u16,
            refusal: None,
        };
        let topology = self.topology.clone();
        let held: Vec<Message> = self.leases.iter().map(|lease| lease.message.clone()).collect();
        // If any of this is lost, the next beat makes up for it.
        self.tasks.spawn(async move {
            topology.greet(&greeting).await;
            for message in held {
                let _ = message.ack_with(AckKind::Progress).await;
            }
        });
    }

    fn take(&mut self, message: Message) {
        let order = wire::decode::<Order>(&message.payload);
        if order.as_ref().is_ok_and(|order| order.launch != self.notice.launch) {
            // The coordinator has restarted, perhaps with another file. That is checked first.
            self.rest_until = Instant::now() + HEARTBEAT;
            self.tasks
                .spawn(async move { drop(message.ack_with(AckKind::Nak(Some(HEARTBEAT))).await) });
            return;
        }
        let deliveries = message.info().map_or(1, |info| info.delivered);
        let delivery = self.empty_delivery();
        let mut lease = Lease { message, taken: Instant::now(), unplayed: Vec::new(), delivery };
        let jobs: Vec<Job> = order.map(|order| order.jobs).unwrap_or_default();
        self.last_order_size = jobs.len();
        for job in jobs {
            match audit::job(&job, &self.plan.definition) {
                Err(cause) => lease.delivery.failed.push((job.number, cause.to_string())),
                Ok(()) if deliveries > MOST_DELIVERIES => {
                    let cause = format!("{MOST_DELIVERIES} workers took it and never answered");
                    lease.delivery.failed.push((job.number, cause));
                }
                Ok(()) => {
                    lease.unplayed.push(job.number);
                    self.local.submit(job);
                }
            }
        }
        self.leases.push(lease);
    }

    fn note(&mut self, number: u64, outcome: Result<PlayedPair>, observer: &mut Observer) {
        let holder = self.leases.iter_mut().find_map(|lease| {
            Some((lease.unplayed.iter().position(|&unplayed| unplayed == number)?, lease))
        });
        let Some((index, lease)) = holder else { return };
        lease.unplayed.remove(index);
        match outcome {
            Ok(played) => {
                self.played += 1;
                lease.delivery.played.push(PlayedPair { scale: self.scale, ..played });
            }
            Err(error) => {
                let cause = error.to_string();
                observer.warn(Warning::PairFailed { pair: number, cause: cause.clone() });
                self.rest_until = Instant::now() + HEARTBEAT;
                lease.delivery.failed.push((number, cause));
            }
        }
    }

    /// Sends off the finished orders. Each leaves its queue only when its results are in theirs.
    fn deliver(&mut self) {
        for Lease { message, taken, mut delivery, .. } in
            self.leases.extract_if(.., |lease| lease.unplayed.is_empty())
        {
            let (jobs, threads) = (delivery.played.len(), self.plan.execution.concurrency);
            if jobs > 0 {
                delivery.seconds_per_job =
                    taken.elapsed().as_secs_f64() / jobs.div_ceil(threads) as f64;
            }
            let (topology, most) = (self.topology.clone(), self.topology.max_payload(self.notice));
            self.tasks.spawn(async move {
                for payload in split(delivery, most) {
                    topology.enqueue(Queue::Results, payload).await;
                }
                let _ = message.ack().await;
            });
        }
    }

    /// Gives back the orders in hand, so that others need not wait for their leases to end.
    pub(super) async fn leave(self) {
        let give_back = async {
            for lease in &self.leases {
                let _ = lease.message.ack_with(AckKind::Nak(None)).await;
            }
            let _ = self.topology.server.client.flush().await;
        };
        let _ = tokio::join!(
            tokio::time::timeout(HEARTBEAT, give_back),
            self.local.close(Ending::Stopped)
        );
    }
}
