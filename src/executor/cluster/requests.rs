//! Requests to a queue's coordinator from other machines. They are not stored, so one that is not
//! answered is never carried out later.

use std::time::Duration;

use async_nats::{Request, RequestErrorKind, Subscriber};
use futures_util::StreamExt;
use joust_core::text::quoted;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::crew::printable_lines;
use super::streams::Server;
use super::topology::TOO_LARGE;
use super::{LEASE, wire};
use crate::error::{Error, Result};
use crate::system::hash::short_hash;

/// The coordinator may have to clone a repository first.
const TIME_TO_ANSWER: Duration = Duration::from_secs(600);

#[derive(Serialize, Deserialize)]
enum Reply<T> {
    Done(T),
    /// The request was bad input.
    Refused(String),
    Failed(String),
}

/// Where the requests to the queue with a name go.
pub(crate) struct Inbox {
    server: Server,
    name: String,
}

impl Inbox {
    pub(crate) fn new(server: Server, name: &str) -> Self {
        Self { server, name: name.to_owned() }
    }

    fn subject(&self) -> String {
        format!("joust.queues.{}", short_hash(&self.name, 16))
    }

    fn encode(&self, message: &impl Serialize) -> Option<Vec<u8>> {
        wire::encode(message, self.server.client.server_info().max_payload)
    }

    pub(crate) async fn ask<T: DeserializeOwned>(&self, request: &impl Serialize) -> Result<T> {
        let action = format!("ask the queue {}", quoted(&self.name));
        let payload = self.encode(request);
        let payload = payload.ok_or_else(|| Error::input(format!("the request is {TOO_LARGE}")))?;
        let request = Request::new().payload(payload.into()).timeout(Some(TIME_TO_ANSWER));
        let answer = self.server.client.send_request(self.subject(), request).await;
        let answer = answer.map_err(|cause| match cause.kind() {
            RequestErrorKind::NoResponders => Error::cluster(
                &action,
                "no `joust queue run --cluster` with that --out is running on this server; \
                 for a queue on this machine, leave out --cluster",
            ),
            _ => Error::cluster(&action, cause),
        })?;
        match wire::decode(&answer.payload).map_err(|cause| Error::cluster(action, cause))? {
            Reply::Done(outcome) => Ok(outcome),
            Reply::Refused(reason) => Err(Error::input(printable_lines(&reason))),
            Reply::Failed(reason) => Err(Error::Stopped { reason: printable_lines(&reason) }),
        }
    }

    /// Begins to receive the requests, unless another coordinator would carry them out too.
    pub(crate) async fn open(&self) -> Result<Subscriber> {
        let probe = Request::new().timeout(Some(LEASE));
        if self.server.client.send_request(self.subject(), probe).await.is_ok() {
            return Err(Error::input(format!(
                "another queue named {} is using this server; give this one its own --out",
                quoted(&self.name)
            )));
        }
        let requests = self.server.client.subscribe(self.subject()).await;
        requests.map_err(|cause| Error::cluster("listen for requests", cause))
    }

    /// Answers one request after another.
    pub(crate) async fn serve<R: DeserializeOwned, T: Serialize>(
        &self,
        mut requests: Subscriber,
        answer: impl Fn(R) -> Result<T>,
    ) {
        while let Some(message) = requests.next().await {
            let Some(sender) = message.reply else { continue };
            let request = wire::decode(&message.payload).map_err(|cause| {
                Error::input(format!("the queue cannot read the request: {cause}"))
            });
            let reply = match request.and_then(&answer) {
                Ok(outcome) => Reply::Done(outcome),
                Err(error) if error.status() == 2 => Reply::Refused(error.to_string()),
                Err(error) => Reply::Failed(error.to_string()),
            };
            let too_large =
                || self.encode(&Reply::<T>::Failed(format!("the answer is {TOO_LARGE}")));
            let payload = self.encode(&reply).or_else(too_large).unwrap_or_default();
            // A sender that gets no answer says so itself.
            let _ = self.server.client.publish(sender, payload.into()).await;
            let _ = self.server.client.flush().await;
        }
    }
}
