//! The files that are written from a run's store, and from a tool's findings.

use std::path::{Path, PathBuf};

use joust_core::erased::Rules;
use joust_core::{Findings, Tool};
use regex::Regex;

use super::site::kept::Kept;
use super::site::svg::{self, Plot};
use super::site::{ENGINES_FOLDER, INDEX_NAME, page};
use super::{Summary, export, kinds};
use crate::error::{Error, Result};
use crate::store::Store;
use crate::system::{files, own_files};

/// Writes a run's page, and the files that its kind of run has besides. Gives the paths worth
/// telling. The pairs in `wanted` are sure to be in the page.
pub(crate) fn write_run(
    summary: &Summary,
    store: &Store,
    rules: Option<&dyn Rules>,
    folder: &Path,
    wanted: &[u64],
    is_running: bool,
) -> Result<Vec<PathBuf>> {
    let page = folder.join(page::FILE_NAME);
    adopt_unlisted_files(&page)?;
    let kept = Kept::of(&page, store, wanted);
    files::write(&page, page::of_run(summary, store, rules, kept, is_running)?)?;
    let mut written = kinds::write_files(&summary.figures, store, rules, folder)?;
    written.push(page);
    Ok(written)
}

/// Fails beforehand if a folder's page could not be replaced.
pub(crate) fn check_page(folder: &Path) -> Result<()> {
    own_files::check(&folder.join(page::FILE_NAME))
}

/// A page of joust's that names no generator belongs to a folder without a list of joust's files.
/// The files beside it that have joust's names are then joust's too.
fn adopt_unlisted_files(page: &Path) -> Result<()> {
    const NAMES: &str =
        r"^(best\.(toml|txt)|marks\.csv|score-.*\.svg|table-\d+\.csv|chart-\d+\.svg)$";
    let text = std::fs::read_to_string(page).unwrap_or_default();
    if text.is_empty() || text.contains("<meta name=\"generator\"") || !own_files::is_own(page) {
        return Ok(());
    }
    let names = Regex::new(NAMES).expect("the pattern is valid");
    for entry in std::fs::read_dir(page.with_file_name(".")).into_iter().flatten().flatten() {
        if names.is_match(&entry.file_name().to_string_lossy())
            && let Ok(bytes) = std::fs::read(entry.path())
        {
            own_files::remember(&entry.path(), &bytes)?;
        }
    }
    Ok(())
}

/// Writes a tool's product to the file `out`, or else its tables, charts and page to that folder.
/// A product replaces any file that the user `has_named` for it.
pub(crate) fn write_findings(
    tool: &Tool,
    findings: &Findings,
    command: &str,
    out: &Path,
    has_named: bool,
    wrote: impl Fn(&Path),
) -> Result<()> {
    let write = |path: &Path, bytes: &[u8]| files::write(path, bytes).map(|()| wrote(path));
    let page = || page::of_findings(tool.name, tool.about, command, findings);
    if let Some(product) = &findings.product {
        if has_named {
            files::replace(out, product)?
        } else {
            files::write(out, product)?
        }
        wrote(out);
        let has_page = !findings.charts.is_empty()
            && out.symlink_metadata().is_ok_and(|metadata| metadata.is_file());
        if has_page {
            write(&out.with_added_extension("html"), page().as_bytes())?;
        }
        return Ok(());
    }
    files::create_folder(out)?;
    adopt_unlisted_files(&out.join(page::FILE_NAME))?;
    for (number, table) in (1..).zip(&findings.tables) {
        write(&out.join(format!("table-{number}.csv")), &export::table_csv(table))?;
    }
    let plots = Vec::from_iter(findings.charts.iter().cloned().map(Plot::from));
    for (number, drawing) in (1..).zip(svg::draw(&plots)) {
        write(&out.join(format!("chart-{number}.svg")), drawing.as_bytes())?;
    }
    // What an earlier, larger study left would pass for part of this one.
    for (stem, extension, count) in
        [("table", "csv", findings.tables.len()), ("chart", "svg", findings.charts.len())]
    {
        let paths = (count + 1..).map(|number| out.join(format!("{stem}-{number}.{extension}")));
        for path in paths.take_while(|path| own_files::is_own(path)) {
            std::fs::remove_file(&path).map_err(|cause| Error::writing(&path, cause))?;
        }
    }
    write(&out.join(page::FILE_NAME), page().as_bytes())
}

/// Writes the page of a rating list into a folder, and gives its path.
pub(crate) fn write_ratings(summary: &Summary, command: &str, folder: &Path) -> Result<PathBuf> {
    if Store::find(folder)?.is_some() {
        return Err(Error::input(format!(
            "{} holds a run, whose page would be lost",
            folder.display()
        )));
    }
    files::create_folder(folder)?;
    let page = folder.join(page::FILE_NAME);
    files::write(&page, page::of_ratings(summary, command)).map(|()| page)
}

/// Whether a path is the home or the engines' pages of a folder of runs, or a folder with nothing but a rating list's page.
pub(crate) fn is_only_a_page(path: &Path) -> bool {
    match std::fs::read_dir(path) {
        Ok(_) if path.ends_with(ENGINES_FOLDER) => true,
        Ok(entries) => has_page(path) && entries.count() == 1,
        Err(_) => path.is_file() && path.ends_with(INDEX_NAME),
    }
}

pub(crate) fn has_page(folder: &Path) -> bool {
    own_files::is_own(&folder.join(page::FILE_NAME))
}
