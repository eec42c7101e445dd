//! A folder of runs.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use crate::Registry;
use crate::error::{Error, Result};
use crate::report::{Index, ListedRun, Summary, files};
use crate::standings::Figures;
use crate::store::{FolderLock, Store};
use crate::system::files::create_folder;

/// Lists the runs in a folder, unless it is a run itself or holds none. Writes the index into `out`
/// or else that folder, with any page that it links to and that is missing there.
pub(crate) fn overview(
    registry: &Registry,
    folder: &Path,
    out: Option<&Path>,
) -> Result<Option<(Index, Result<PathBuf>)>> {
    let stores = runs_in(folder)?;
    if stores.is_empty() {
        return Ok(None);
    }
    let (target, mut failure) = (out.unwrap_or(folder), None::<Error>);
    let mut list = |store: Store, path: &Path| -> Result<ListedRun> {
        let rules = store.definition.rules(registry);
        let summary = Summary::of(Figures::of_run(&store, rules.as_deref())?);
        let pages = target.join(path.file_name().unwrap_or_default());
        if out.is_some() || !files::has_page(&pages) {
            let written = create_folder(&pages).and_then(|()| {
                files::write_run(
                    &summary,
                    &store,
                    rules.as_deref(),
                    &pages,
                    &[],
                    FolderLock::seems_held(path),
                )
            });
            failure = failure.take().or(written.err());
        }
        let date = store.launches()?.pop().map(|launch| launch.started);
        Ok(ListedRun::of(path, date, &store.definition, summary))
    };
    let runs = stores.into_iter().map(|(store, path)| {
        store
            .and_then(|store| list(store, &path))
            .unwrap_or_else(|error| ListedRun::unreadable(&path, &error))
    });
    let index = Index::new(folder, runs.collect());
    let written = create_folder(target)
        .and_then(|()| index.write(target))
        .and_then(|page| failure.map_or(Ok(page), Err));
    Ok(Some((index, written)))
}

/// The runs in a folder that is no run itself, the newest first, each with its own folder.
pub(super) fn runs_in(folder: &Path) -> Result<Vec<(Result<Store>, PathBuf)>> {
    let (None, Ok(entries)) = (Store::find(folder)?, std::fs::read_dir(folder)) else {
        return Ok(Vec::new());
    };
    let folders = entries.flatten().map(|entry| entry.path()).filter(|path| path.is_dir());
    let mut stores: Vec<_> =
        folders.filter_map(|path| Some((Store::find(&path).transpose()?, path))).collect();
    // Launches are dated to the second.
    stores.sort_by_cached_key(|(store, path)| {
        (Reverse(store.as_ref().ok().and_then(Store::modified)), path.clone())
    });
    Ok(stores)
}
