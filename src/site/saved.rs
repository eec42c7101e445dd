//! The site as files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::catalogue::Catalogue;
use crate::Registry;
use crate::error::{Error, Result};
use crate::report::{Card, ENGINES_FOLDER, Engines, Home, INDEX_NAME, Index, PAGE_NAME};
use crate::runner;
use crate::store::Store;
use crate::system::{files, own_files};

/// A saved site has the pages of so many engines, those that played last.
const MOST_ENGINES: usize = 500;

/// Lists the runs in a folder, unless it is a run itself or holds none. Writes the home into `out` or
/// else that folder, with the engines' pages and any other page that is missing there.
pub(crate) fn save(
    registry: &Registry,
    folder: &Path,
    out: Option<&Path>,
) -> Result<Option<(Index, Result<PathBuf>)>> {
    if Store::find(folder)?.is_some() {
        return Ok(None);
    }
    let home = Catalogue::read(registry, folder);
    if home.cards.is_empty() && home.queue.1.is_empty() {
        return Ok(None);
    }
    let target = out.unwrap_or(folder);
    let write = || {
        let path = target.join(INDEX_NAME);
        files::create_folder(target)?;
        files::write(&path, home.page(MOST_ENGINES, ""))?;
        // One page that cannot be written does not keep back the others.
        let pages = home.cards.iter().map(|card| write_page(registry, card, folder, out));
        let outcome = pages.fold(Ok(()), Result::and);
        write_engines(&home, &target.join(ENGINES_FOLDER)).and(outcome).map(|()| path)
    };
    Ok(Some((Index::of(&home.cards), write())))
}

fn write_page(registry: &Registry, card: &Card, folder: &Path, out: Option<&Path>) -> Result<()> {
    let source = folder.join(&card.folder);
    let target = out.map(|out| out.join(&card.folder));
    let page = source.join(PAGE_NAME);
    if card.summary().is_some() && (out.is_some() || !own_files::is_own(&page)) {
        runner::report(registry, &source, target.as_deref(), &[])?.written?;
    } else if let Some(target) = target.filter(|_| card.is_only_a_page()) {
        let text = std::fs::read(&page).map_err(|cause| Error::reading(&page, cause))?;
        files::create_folder(&target)?;
        files::write(&target.join(PAGE_NAME), text)?;
    }
    Ok(())
}

/// Writes the engines' pages, and removes those of engines that are gone.
fn write_engines(home: &Home, folder: &Path) -> Result<()> {
    let engines = Engines::of(&home.cards);
    let careers = || engines.latest().take(MOST_ENGINES);
    let names: HashSet<String> = careers().map(|career| career.file_name()).collect();
    for career in careers() {
        files::create_folder(folder)?;
        let page = engines.page(career, |name| names.contains(name));
        files::write(&folder.join(career.file_name()), page)?;
    }
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path();
        let is_gone = !names.contains(&*entry.file_name().to_string_lossy());
        if is_gone && own_files::title_of_page(&path).is_some() {
            std::fs::remove_file(&path).map_err(|cause| Error::writing(&path, cause))?;
        }
    }
    Ok(())
}
