//! One tournament on many machines, over NATS JetStream.
//!
//! Jobs and results each go through a work queue, whose leases and redelivery are JetStream's.
//! A notice on a shared stream tells workers what is being played, and when to stop.

mod access;
mod audit;
mod coordinator;
mod orders;
mod relay;
mod topology;
mod wire;
mod worker;

use std::time::Duration;

pub(crate) use self::access::{Access, without_secrets};
pub(crate) use self::audit::replay;
pub(crate) use self::coordinator::Coordinator;
pub(crate) use self::worker::Worker;
use crate::error::Error;

/// How often notices, greetings and leases are renewed, and failed requests are tried again.
const HEARTBEAT: Duration = Duration::from_secs(1);
/// A job whose worker is silent for this long goes to another.
const LEASE: Duration = Duration::from_secs(8);

type Fallible<T> = Result<T, async_nats::Error>;

/// An error that a server without JetStream would cause.
fn without_jetstream(action: &str, source: async_nats::Error) -> Error {
    let advice = "; was the server started with JetStream (-js)?";
    Error::Cluster { action: action.to_owned(), source, advice }
}
