//! A tournament of entrants that are not trusted to work or to behave.

use std::sync::{Arc, PoisonError, RwLock};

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

/// The engines that a running contest has withdrawn, in order, for all its threads to see.
#[derive(Clone, Default)]
pub(crate) struct Withdrawn(Arc<RwLock<Vec<String>>>);

impl Withdrawn {
    /// Adds an engine, and says whether it is new.
    pub(crate) fn add(&self, engine: &str) -> bool {
        let mut engines = self.0.write().unwrap_or_else(PoisonError::into_inner);
        let is_new = engines.iter().all(|known| known != engine);
        engines.extend(is_new.then(|| engine.to_owned()));
        is_new
    }

    /// Which of two engines was withdrawn first, if either was.
    pub(crate) fn among(&self, pairing: [&str; 2]) -> Option<usize> {
        let engines = self.0.read().unwrap_or_else(PoisonError::into_inner);
        engines.iter().find_map(|engine| pairing.iter().position(|name| name == engine))
    }
}
