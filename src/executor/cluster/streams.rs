//! Making streams as the server and the account allow: replicated, and with a size where one is required.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use async_nats::Client;
use async_nats::jetstream::context::{CreateStreamError, CreateStreamErrorKind};
use async_nats::jetstream::stream::{Config, Stream};
use async_nats::jetstream::{self, Context, ErrorCode};
use serde_json::Value;

use super::{Fallible, HEARTBEAT};

/// The fewest that can lose one.
const REPLICAS: usize = 3;
/// How long servers that have just been started may take to find each other.
const TIME_TO_MEET: Duration = Duration::from_secs(5);
/// A request that a dying server has swallowed is better made again than waited for.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(5);
/// The sizes that are asked for, where the account requires one. A full queue only delays a message.
const STREAM_BYTES: std::ops::RangeInclusive<i64> = 1 << 16..=64 << 20;
/// A stream reserves at most one part in this many of the account's storage, so that runs can share it.
const STORAGE_PER_STREAM: i64 = 8;

/// A connection to a NATS server, or to a cluster of them.
#[derive(Clone)]
pub(crate) struct Server {
    pub(super) client: Client,
    pub(super) jetstream: Context,
    required_replicas: Option<usize>,
    /// What new streams ask for.
    replicas: Arc<AtomicUsize>,
}

/// Whether a stream was refused because there are too few servers for its replicas.
pub(super) fn lacks_servers(error: &async_nats::Error) -> bool {
    let too_few = [ErrorCode::CLUSTER_NO_PEERS, ErrorCode::STREAM_REPLICAS_NOT_SUPPORTED];
    error.downcast_ref().and_then(code).is_some_and(|code| too_few.contains(&code))
}

fn code(error: &CreateStreamError) -> Option<ErrorCode> {
    match error.kind() {
        CreateStreamErrorKind::JetStream(refusal) => Some(refusal.error_code()),
        _ => None,
    }
}

impl Server {
    pub(super) fn new(client: Client, required_replicas: Option<usize>) -> Self {
        let mut jetstream = jetstream::new(client.clone());
        jetstream.set_timeout(REQUEST_TIMEOUT);
        let usual = if client.server_info().cluster.is_some() { REPLICAS } else { 1 };
        let replicas = Arc::new(required_replicas.unwrap_or(usual).into());
        Self { client, jetstream, required_replicas, replicas }
    }

    pub(super) fn is_cluster(&self) -> bool {
        self.client.server_info().cluster.is_some()
    }

    pub(super) fn is_connected(&self) -> bool {
        self.client.connection_state() == async_nats::connection::State::Connected
    }

    /// Makes requests again for as long as `wait`, unless they are refused. A cluster answers
    /// nothing while it elects a leader.
    pub(super) async fn insist<T>(
        &self,
        wait: Duration,
        requests: impl AsyncFn() -> Fallible<T>,
    ) -> Fallible<T> {
        let started = Instant::now();
        loop {
            let outcome = requests().await;
            let Err(error) = &outcome else { return outcome };
            let refusal = error.downcast_ref().and_then(code);
            let may_pass = refusal.is_none_or(|code| code == ErrorCode::CLUSTER_NOT_AVAILABLE)
                && (self.is_cluster() || !self.is_connected());
            if !may_pass || started.elapsed() >= wait {
                return outcome;
            }
            tokio::time::sleep(HEARTBEAT).await;
        }
    }

    /// The stream with this name, which is made if it is missing.
    pub(super) async fn stream(&self, mut config: Config) -> Fallible<Stream> {
        let started = Instant::now();
        loop {
            config.num_replicas = self.replicas.load(Ordering::Relaxed);
            let error = match self.jetstream.get_or_create_stream(config.clone()).await {
                Ok(stream) => return Ok(stream),
                Err(error) => error,
            };
            let Some(code) = code(&error) else { return Err(error.into()) };
            let lacks_peers =
                code == ErrorCode::CLUSTER_NO_PEERS || code == ErrorCode::INSUFFICIENT_RESOURCES;
            let lacks_room = code == ErrorCode::STORAGE_RESOURCES_EXCEEDED;
            if code == ErrorCode::STREAM_MAX_BYTES_REQUIRED && config.max_bytes <= 0 {
                config.max_bytes = self.stream_bytes(config.num_replicas).await?;
            } else if (lacks_room || lacks_peers) && config.max_bytes > *STREAM_BYTES.start() {
                config.max_bytes /= STORAGE_PER_STREAM;
            } else if lacks_peers && started.elapsed() < TIME_TO_MEET {
                tokio::time::sleep(HEARTBEAT).await;
            } else if config.num_replicas > 1
                && self.required_replicas.is_none()
                && code != ErrorCode::CLUSTER_NOT_AVAILABLE
                && code != ErrorCode::STREAM_NAME_EXIST
            {
                // There are too few servers, or the account may not replicate.
                self.replicas.store(1, Ordering::Relaxed);
                config.max_bytes = 0;
            } else {
                return Err(error.into());
            }
        }
    }

    /// Gives a stream that an earlier run made the replicas that new ones get.
    pub(super) async fn replicate(&self, stream: &Stream) -> Fallible<()> {
        let (config, wanted) =
            (&stream.cached_info().config, self.replicas.load(Ordering::Relaxed));
        if config.num_replicas < wanted {
            self.jetstream.update_stream(Config { num_replicas: wanted, ..config.clone() }).await?;
        }
        Ok(())
    }

    async fn stream_bytes(&self, replicas: usize) -> Fallible<i64> {
        // The client's own type for this needs keys that older servers do not send.
        let account: Value = self.jetstream.request("INFO", &()).await?;
        let tier = &account["tiers"][format!("R{replicas}")];
        let limits = &if tier.is_null() { &account } else { tier }["limits"];
        let limit = |key: &str| limits[key].as_i64().filter(|&bytes| bytes > 0);
        // The server holds all of an account's streams together to the limit for one.
        let room = limit("max_storage").into_iter().chain(limit("storage_max_stream_bytes"));
        Ok(room
            .map(|bytes| bytes / STORAGE_PER_STREAM / replicas as i64)
            .fold(*STREAM_BYTES.end(), i64::min))
    }
}
