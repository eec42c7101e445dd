//! The pairs that stay in a saved page when it is written again, so that links into it stay good.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::store::Store;

/// What comes before a page's JSON object about its games.
const OPENING: &str = "<script id=\"games\" type=\"application/json\">[";
/// So many of the pairs that were asked for earlier are remembered.
const MOST_ASKED: usize = 50;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Kept {
    /// The run that the pairs belong to.
    run: String,
    /// The pairs that `--pair` has named, the latest request first.
    pub(super) asked: Vec<u64>,
    /// The sample that was shown while the run was unfinished.
    pub(super) sampled: Vec<u64>,
}

/// A run's id as a page has it. JavaScript would round a number.
pub(super) fn run_id(store: &Store) -> String {
    format!("{:x}", store.id)
}

impl Kept {
    /// What the page at a path keeps, if it is of this run, with the pairs that are `wanted` now.
    pub(crate) fn of(page: &Path, store: &Store, wanted: &[u64]) -> Self {
        let run = run_id(store);
        let mut earlier = Self::read(page).filter(|kept| kept.run == run).unwrap_or_default();
        earlier.asked.retain(|pair| !wanted.contains(pair) && store.require_pair(*pair).is_ok());
        earlier.asked.truncate(MOST_ASKED);
        earlier.sampled.retain(|&pair| store.require_pair(pair).is_ok());
        Self { run, asked: [wanted, &earlier.asked[..]].concat(), sampled: earlier.sampled }
    }

    fn read(page: &Path) -> Option<Self> {
        #[derive(Deserialize)]
        struct About {
            kept: Kept,
        }
        let text = std::fs::read_to_string(page).ok()?;
        let mut json = serde_json::Deserializer::from_str(text.split_once(OPENING)?.1);
        About::deserialize(&mut json).ok().map(|about| about.kept)
    }
}
