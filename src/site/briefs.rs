//! A run, or each run of a folder, in a few lines.

use std::path::Path;

use super::catalogue::Catalogue;
use crate::Registry;
use crate::error::{Error, Result};
use crate::report::{Summary, brief};
use crate::standings::Figures;
use crate::store::Store;

/// The brief of the run in a folder, or else of each run in its subfolders, the newest first.
pub(crate) fn briefs(registry: &Registry, folder: &Path) -> Result<Vec<String>> {
    if let Some(store) = Store::find(folder)? {
        let rules = store.definition.rules(registry);
        let summary = Summary::of(Figures::of_run(&store, rules.as_deref())?);
        return Ok(vec![brief(&summary, Some(&store.definition))]);
    }
    let cards = Catalogue::read(registry, folder).cards;
    let briefs = cards.iter().filter_map(|card| card.brief());
    let briefs = briefs.map(|brief| brief.map(str::to_owned).map_err(Error::input));
    let briefs = briefs.collect::<Result<Vec<_>>>()?;
    if briefs.is_empty() { Err(Store::missing(folder)) } else { Ok(briefs) }
}
