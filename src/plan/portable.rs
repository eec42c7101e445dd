//! What a standing worker is told of a test.

use serde::{Deserialize, Serialize};

use super::Tune;

/// A test without any command, repository or file, which each machine has of its own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct PortableTest {
    /// Keys of a tournament file, such as the limit, and each engine's commit and options.
    pub(crate) keys: serde_json::Value,
    /// The name of its stage, which in a worker's own file may have another book.
    pub(crate) stage: Option<String>,
    /// The engines whose `bench` the coordinator runs, as each worker must.
    pub(crate) benched: Vec<String>,
    /// The options that its jobs may set.
    pub(crate) tune: Option<Tune>,
}
