//! One tournament on many machines, over NATS JetStream.
//!
//! Jobs and results each go through a work queue, whose leases and redelivery are JetStream's.
//! A notice on a shared stream tells workers what is being played, and when to stop.

mod access;
mod audit;
mod builds;
mod coordinator;
mod crew;
mod orders;
mod relay;
mod requests;
mod speed;
mod standing;
mod streams;
mod topology;
mod wire;
mod worker;

use std::time::Duration;

pub(crate) use self::access::{Access, without_secrets};
pub(crate) use self::builds::Builds;
pub(crate) use self::coordinator::Coordinator;
pub(crate) use self::requests::Inbox;
pub(crate) use self::standing::StandingWorker;
pub(crate) use self::worker::Worker;
use crate::error::Error;

/// How often notices, greetings and leases are renewed, and failed requests are tried again.
const HEARTBEAT: Duration = Duration::from_secs(1);
/// A job whose worker is silent for this long goes to another.
const LEASE: Duration = Duration::from_secs(8);

/// How long a coordinator waits for a server that was started just before it.
pub(crate) const TIME_TO_START: Duration = Duration::from_secs(5);

type Fallible<T> = Result<T, async_nats::Error>;

/// A failure to use streams, with what may have caused it.
fn stream_error(action: &str, server: &streams::Server, source: async_nats::Error) -> Error {
    let advice = if !server.client.server_info().jetstream {
        "; was the server started with JetStream (-js)?"
    } else if streams::lacks_servers(&source) {
        return Error::TooFewServers { action: action.to_owned(), source };
    } else {
        "; does the account have JetStream, and room for three streams?"
    };
    Error::Cluster { action: action.to_owned(), source, advice }
}
