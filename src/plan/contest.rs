//! A tournament of entrants that are not trusted to work or to behave.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Contest {
    pub(crate) sandbox: bool,
    pub(crate) memory_bytes: u64,
    pub(crate) processes: usize,
    /// The forfeits in a row that withdraw an entrant; 0 for never.
    pub(crate) max_failures: u64,
    /// The entrants that could not start at the last launch, each with the reason. They are not
    /// among the run's engines.
    pub(crate) unstarted: Vec<(String, String)>,
}
