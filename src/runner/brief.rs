//! A run, or each run of a folder, in a few lines.

use std::path::Path;

use super::overview::runs_in;
use crate::Registry;
use crate::error::Result;
use crate::report::{Summary, brief};
use crate::standings::Figures;
use crate::store::Store;

/// The brief of the run in a folder, or else of each run in its subfolders, the newest first.
pub(crate) fn briefs(registry: &Registry, folder: &Path) -> Result<Vec<String>> {
    let of_run = |store: Result<Store>| {
        let store = store?;
        let rules = store.definition.rules(registry);
        let summary = Summary::of(Figures::of_run(&store, rules.as_deref())?);
        Ok(brief(&summary, Some(&store.definition)))
    };
    let runs = runs_in(folder)?;
    if runs.is_empty() {
        return Ok(vec![of_run(Store::open(folder))?]);
    }
    runs.into_iter().map(|(store, _)| of_run(store)).collect()
}
