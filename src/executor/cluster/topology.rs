//! A run's streams and subjects on the server.

use std::time::Duration;

use async_nats::jetstream::consumer::{AckPolicy, PullConsumer, pull};
use async_nats::jetstream::stream::{
    Config, DiscardPolicy, Info, LastRawMessageErrorKind, RetentionPolicy, Stream,
};

use futures_util::TryStreamExt;

use super::streams::Server;
use super::wire::{self, Greeting, Notice};
use super::{Fallible, HEARTBEAT, LEASE};
use crate::system::hash::short_hash;

const NOTICE_STREAM: &str = "JOUST_RUNS";
pub(super) const NOTICES: &str = "joust.runs.*";
const CONSUMER: &str = "joust";
/// The server forgets what a run has left behind after this long.
const RETENTION: Duration = Duration::from_secs(7 * 24 * 3600);
const MOST_WORKERS: i64 = 65_536;
/// Room for the headers beside a payload.
const OVERHEAD_BYTES: usize = 1024;
pub(super) const TOO_LARGE: &str = "over the server's `max_payload` or the size of a stream";

#[derive(Clone, Copy)]
pub(super) enum Queue {
    Jobs,
    Results,
}

#[derive(Clone)]
pub(super) struct Topology {
    pub(super) server: Server,
    /// Stands for the run's name, which may hold anything.
    key: String,
}

impl Topology {
    pub(super) fn new(server: &Server, run: &str) -> Self {
        Self { server: server.clone(), key: short_hash(run, 16) }
    }

    /// The largest message for the run's queues. One over a queue's size would wait for ever.
    pub(super) fn max_payload(&self, notice: &Notice) -> usize {
        let most = self.server.client.server_info().max_payload;
        notice.queue_bytes.map_or(most, |bytes| bytes.min(most)).saturating_sub(OVERHEAD_BYTES)
    }

    pub(super) fn greetings(&self) -> String {
        format!("joust.{}.workers", self.key)
    }

    /// If a greeting is lost, the next one makes up for it.
    pub(super) async fn greet(&self, greeting: &Greeting) {
        if self.server.is_connected() {
            let payload = wire::encode(greeting, usize::MAX).unwrap_or_default();
            let _ = self.server.client.publish(self.greetings(), payload.into()).await;
        }
    }

    fn subject(&self, queue: Queue) -> String {
        format!("joust.{}.{}", self.key, ["jobs", "results"][queue as usize])
    }

    fn stream(&self, queue: Queue) -> String {
        self.subject(queue).replace('.', "_").to_uppercase()
    }

    /// Makes the queues unless they are there, and tells of them. Leased messages are counted.
    pub(super) async fn ensure_queues(&self) -> Fallible<[Info; 2]> {
        // A result is stored before its job is removed, so in this order none can slip between.
        Ok([self.ensure(Queue::Jobs).await?, self.ensure(Queue::Results).await?])
    }

    async fn ensure(&self, queue: Queue) -> Fallible<Info> {
        let config = Config {
            name: self.stream(queue),
            subjects: vec![self.subject(queue)],
            retention: RetentionPolicy::WorkQueue,
            // Where it has a size, its sender must learn that it is full.
            discard: DiscardPolicy::New,
            max_age: RETENTION,
            ..Config::default()
        };
        let stream = self.server.stream(config).await?;
        let consumer = pull::Config {
            durable_name: Some(CONSUMER.to_owned()),
            ack_policy: AckPolicy::Explicit,
            ack_wait: LEASE,
            max_ack_pending: -1,
            max_waiting: MOST_WORKERS,
            ..pull::Config::default()
        };
        stream.get_or_create_consumer(CONSUMER, consumer).await?;
        Ok(stream.cached_info().clone())
    }

    /// Removes both queues with all that is in them.
    pub(super) async fn delete_queues(&self) {
        for queue in [Queue::Jobs, Queue::Results] {
            // One that is not there is as good as removed, and stale messages are recognised anyway.
            let _ = self.server.jetstream.delete_stream(self.stream(queue)).await;
        }
    }

    pub(super) async fn consumer(&self, queue: Queue) -> Fallible<PullConsumer> {
        Ok(self.server.jetstream.get_consumer_from_stream(CONSUMER, self.stream(queue)).await?)
    }

    /// Returns when the server has stored the message, however long it is away.
    pub(super) async fn enqueue(&self, queue: Queue, payload: Vec<u8>) {
        while let Err(cause) = self.store(self.subject(queue), payload.clone()).await {
            tracing::warn!("a message is sent again: {cause}");
            tokio::time::sleep(HEARTBEAT).await;
        }
    }

    async fn store(&self, subject: String, payload: Vec<u8>) -> Fallible<()> {
        self.server.jetstream.publish(subject, payload.into()).await?.await?;
        Ok(())
    }

    pub(super) async fn notice_stream(&self) -> Fallible<Stream> {
        let config = Config {
            name: NOTICE_STREAM.to_owned(),
            subjects: vec![NOTICES.to_owned()],
            max_messages_per_subject: 1,
            max_age: RETENTION,
            ..Config::default()
        };
        self.server.stream(config).await
    }

    fn notice_subject(&self) -> String {
        NOTICES.replace('*', &self.key)
    }

    pub(super) async fn post(&self, notice: &Notice) -> Fallible<()> {
        let payload = wire::encode(notice, self.max_payload(notice))
            .ok_or_else(|| format!("the tournament's description is {TOO_LARGE}"))?;
        self.store(self.notice_subject(), payload).await
    }

    pub(super) async fn notice(&self) -> Fallible<Option<Notice>> {
        let stream = self.server.jetstream.get_stream_no_info(NOTICE_STREAM).await?;
        read_notice(&stream, &self.notice_subject()).await
    }

    /// The notices of every run on the server.
    pub(super) async fn all_notices(&self) -> Fallible<Vec<Notice>> {
        let stream = self.server.jetstream.get_stream_no_info(NOTICE_STREAM).await?;
        let subjects: Vec<(String, usize)> =
            stream.info_with_subjects(NOTICES).await?.try_collect().await?;
        let mut notices = Vec::new();
        for (subject, _) in subjects {
            notices.extend(read_notice(&stream, &subject).await?);
        }
        Ok(notices)
    }
}

async fn read_notice<I>(stream: &Stream<I>, subject: &str) -> Fallible<Option<Notice>> {
    match stream.get_last_raw_message_by_subject(subject).await {
        Ok(message) => Ok(wire::decode(&message.payload).ok()),
        Err(error) if error.kind() == LastRawMessageErrorKind::NoMessageFound => Ok(None),
        Err(error) => Err(error.into()),
    }
}
