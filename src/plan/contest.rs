//! A tournament of entrants that are not trusted to work or to behave.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Contest {
    pub(crate) sandbox: bool,
    pub(crate) memory_bytes: u64,
    pub(crate) processes: usize,
    /// The forfeits in a row that withdraw an entrant; 0 for never.
    pub(crate) max_failures: u64,
    /// Whether the file has no seed, so that a secret one was drawn. A stored run keeps its own.
    #[serde(skip)]
    pub(crate) has_drawn_seed: bool,
    /// The entrants that could not start at the last launch. They are not among its engines.
    pub(crate) unstarted: Vec<NotStarted>,
}

/// An entrant that could not start.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct NotStarted {
    pub(crate) name: String,
    /// Why, in words that follow its name. Any lines after the first give details.
    pub(crate) reason: String,
    /// The last line that it wrote to standard error.
    pub(crate) last_words: Option<String>,
}
