//! What is said over the server. All of it is JSON, deflated where it would not fit otherwise.

use miniz_oxide::{deflate, inflate};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Builds;
use crate::error::Source;
use crate::history::{Adoption, StandIn};
use crate::job::{Job, PlayedPair};
use crate::plan::PortableTest;

const MAX_INFLATED_BYTES: usize = 256 << 20;

/// What a coordinator keeps posted about its run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Notice {
    pub(super) version: String,
    pub(super) name: String,
    /// All that decides the games, for a worker to compare with its own.
    pub(super) identity: serde_json::Value,
    /// What the coordinator took from its store, which a worker does not have.
    // Another version's notice must still be read, so that a worker can name the difference.
    #[serde(default)]
    pub(super) adoption: Adoption,
    #[serde(default)]
    pub(super) builds: Builds,
    /// What a standing worker needs, if it could play this run.
    pub(super) test: Option<PortableTest>,
    /// That of a queued test.
    pub(super) priority: Option<i64>,
    /// With `limit.scale`, the coordinator's speed, at which times are as the file gives them.
    pub(super) speed: Option<super::speed::Speed>,
    /// The size of the smaller queue, where the account requires sizes.
    pub(super) queue_bytes: Option<usize>,
    pub(super) run: u64,
    /// New at each start, so that nothing from before a restart is mistaken for current.
    pub(super) launch: u64,
    /// Counts up while the coordinator lives.
    pub(super) beat: u64,
    pub(super) state: State,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum State {
    Open,
    Complete,
    Stopped,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Greeting {
    pub(super) worker: String,
    /// The games that it plays at once.
    pub(super) slots: u16,
    /// Why a standing worker does not play this run.
    pub(super) refusal: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Order {
    pub(super) launch: u64,
    pub(super) jobs: Vec<Job>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Delivery {
    pub(super) run: u64,
    pub(super) worker: String,
    /// The time that one job of the order took, on average.
    pub(super) seconds_per_job: f64,
    pub(super) played: Vec<PlayedPair>,
    /// The worker's own builds.
    #[serde(default)]
    pub(super) stand_ins: Vec<StandIn>,
    /// The jobs that could not be played, each with the cause.
    pub(super) failed: Vec<(u64, String)>,
    /// What the worker met that must stop the whole run.
    pub(super) fatal: Option<Fatal>,
}

/// A fault that would end one worker after another, with its message.
#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Fatal {
    FileChanged(String),
    Stopped(String),
}

/// A message of at most so many bytes, if there is one.
pub(super) fn encode(message: &impl Serialize, most: usize) -> Option<Vec<u8>> {
    let mut bytes = serde_json::to_vec(message).ok()?;
    if bytes.len() > most {
        bytes = deflate::compress_to_vec_zlib(&bytes, 6);
    }
    (bytes.len() <= most).then_some(bytes)
}

pub(super) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Source> {
    if bytes.starts_with(b"{") {
        return Ok(serde_json::from_slice(bytes)?);
    }
    let inflated = inflate::decompress_to_vec_zlib_with_limit(bytes, MAX_INFLATED_BYTES);
    Ok(serde_json::from_slice(&inflated.map_err(|_| "it is neither JSON nor deflated")?)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_too_large_is_deflated_or_refused() {
        let long = Greeting { worker: "w".repeat(5000), slots: 1, refusal: None };
        assert_eq!(decode::<Greeting>(&encode(&long, 200).unwrap()).unwrap().worker, long.worker);
        assert_eq!(encode(&long, 20), None);
        assert!(decode::<Greeting>(b"nonsense").is_err());
    }
}
