//! The files that are written from a run's store, and from a tool's findings.

use std::path::{Path, PathBuf};

use joust_core::erased::Rules;
use joust_core::{Findings, Tool};

use super::site::{INDEX_NAME, page, svg};
use super::{Summary, export, kinds};
use crate::error::{Error, Result};
use crate::store::Store;
use crate::system::files;

/// Writes a run's page, and the files that its kind of run has besides. Gives the paths worth
/// telling. The pairs in `wanted` are sure to be in the page.
pub(crate) fn write_run(
    summary: &Summary,
    store: &Store,
    rules: Option<&dyn Rules>,
    folder: &Path,
    wanted: &[u64],
) -> Result<Vec<PathBuf>> {
    let page = folder.join(page::FILE_NAME);
    files::write(&page, page::of_run(summary, store, rules, wanted)?)?;
    let mut written = kinds::write_files(&summary.figures, store, rules, folder)?;
    written.push(page);
    Ok(written)
}

/// Writes a tool's product to the file `out`, or else its tables, charts and page to that folder.
pub(crate) fn write_findings(
    tool: &Tool,
    findings: &Findings,
    command: &str,
    out: &Path,
    wrote: impl Fn(&Path),
) -> Result<()> {
    let write = |path: &Path, bytes: &[u8]| files::write(path, bytes).map(|()| wrote(path));
    let page = || page::of_findings(tool.name, tool.about, command, findings);
    if let Some(product) = &findings.product {
        write(out, product)?;
        let has_page = !findings.charts.is_empty()
            && out.symlink_metadata().is_ok_and(|metadata| metadata.is_file());
        if has_page {
            write(&out.with_added_extension("html"), page().as_bytes())?;
        }
        return Ok(());
    }
    files::create_folder(out)?;
    for (number, table) in (1..).zip(&findings.tables) {
        write(&out.join(format!("table-{number}.csv")), &export::table_csv(table))?;
    }
    for (number, curves) in (1..).zip(&findings.charts) {
        write(&out.join(format!("chart-{number}.svg")), svg::svg(curves).as_bytes())?;
    }
    // What an earlier, larger study left would pass for part of this one.
    for (stem, extension, count) in
        [("table", "csv", findings.tables.len()), ("chart", "svg", findings.charts.len())]
    {
        let mut number = count + 1;
        while std::fs::remove_file(out.join(format!("{stem}-{number}.{extension}"))).is_ok() {
            number += 1;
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

/// Whether a path is the index of a folder of runs, or a folder with nothing but a rating list's page.
pub(crate) fn is_only_a_page(path: &Path) -> bool {
    match std::fs::read_dir(path) {
        Ok(entries) => has_page(path) && entries.count() == 1,
        Err(_) => path.is_file() && path.ends_with(INDEX_NAME),
    }
}

pub(crate) fn has_page(folder: &Path) -> bool {
    folder.join(page::FILE_NAME).exists()
}
