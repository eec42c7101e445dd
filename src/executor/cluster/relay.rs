//! The coordinator's background tasks, which wait on the server so that the dispatcher never does.

use async_nats::jetstream::Message;
use futures_util::StreamExt;
use tokio::sync::mpsc::Sender;

use super::topology::{Queue, Topology};
use super::wire::{self, Greeting, Notice};
use super::{Fallible, HEARTBEAT};

pub(super) enum Event {
    Delivered(Box<Message>),
    Greeted(Greeting),
    /// Both queues were seen to be empty.
    Drained,
    /// The server answered, but would not do what was asked.
    Trouble(String),
}

/// Keeps the notice fresh, and puts back whatever a server that restarted has lost.
pub(super) async fn keep_notice_posted(
    topology: Topology,
    mut notice: Notice,
    events: Sender<Event>,
) {
    loop {
        tokio::time::sleep(HEARTBEAT).await;
        notice.beat += 1;
        let event = match announce(&topology, &notice).await {
            Ok(0) => Event::Drained,
            Err(cause) if topology.server.is_connected() => Event::Trouble(cause.to_string()),
            _ => continue,
        };
        let _ = events.send(event).await;
    }
}

/// Posts the notice, and gives the number of messages in the queues.
pub(super) async fn announce(topology: &Topology, notice: &Notice) -> Fallible<u64> {
    let queues = topology.ensure_queues().await?;
    topology.notice_stream().await?;
    topology.post(notice).await?;
    Ok(queues.iter().map(|queue| queue.state.messages).sum())
}

pub(super) async fn collect(topology: Topology, events: Sender<Event>) {
    let attempt = async || -> Fallible<()> {
        let consumer = topology.consumer(Queue::Results).await?;
        let mut messages =
            consumer.stream().heartbeat(HEARTBEAT).expires(5 * HEARTBEAT).messages().await?;
        while let Some(message) = messages.next().await {
            let _ = events.send(Event::Delivered(Box::new(message?))).await;
        }
        Ok(())
    };
    loop {
        if let Err(cause) = attempt().await {
            tracing::warn!("asking for the results again: {cause}");
        }
        tokio::time::sleep(HEARTBEAT).await;
    }
}

pub(super) async fn listen(mut greetings: async_nats::Subscriber, events: Sender<Event>) {
    while let Some(message) = greetings.next().await {
        if let Ok(greeting) = wire::decode(&message.payload) {
            let _ = events.send(Event::Greeted(greeting)).await;
        }
    }
}
