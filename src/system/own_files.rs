//! Telling the files that joust wrote from a user's own.
//!
//! A page says so itself. Any other file is known by its hash, which is listed in its folder.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use super::files::{FileId, begins_with, path_text};
use super::hash::Hasher;
use crate::error::{Error, Result};

const LIST_NAME: &str = ".joust-written";
const HEAD_BYTES: usize = 4096;

/// The title, as HTML, of a file that begins as the pages of every version do.
fn title_in(bytes: &[u8]) -> Option<String> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(HEAD_BYTES)]);
    let (start, _) = head.split_once(" · joust</title>")?;
    let (_, title) = start.rsplit_once("<title>")?;
    head.contains("<link rel=\"icon\" href=\"data:,\">").then(|| title.to_owned())
}

/// The title of a file, as HTML, if it is one of joust's pages. Only its first bytes are read.
pub(crate) fn title_of_page(path: &Path) -> Option<String> {
    let mut head = Vec::with_capacity(HEAD_BYTES);
    let file = File::open(Some(path).filter(|path| path.is_file())?).ok()?;
    file.take(HEAD_BYTES as u64).read_to_end(&mut head).ok()?;
    title_in(&head)
}

fn list_beside(path: &Path) -> PathBuf {
    path.with_file_name(LIST_NAME)
}

fn entry(path: &Path, bytes: &[u8]) -> String {
    let mut hasher = Hasher::new();
    hasher.update(bytes);
    format!("{} {}", &hasher.finish()[..16], path.file_name().unwrap_or_default().display())
}

fn is_known(path: &Path, bytes: &[u8]) -> bool {
    if bytes.is_empty() || title_in(bytes).is_some() {
        return true;
    }
    let list = std::fs::read(list_beside(path)).unwrap_or_default();
    let entry = entry(path, bytes);
    String::from_utf8_lossy(&list).lines().any(|line| line == entry)
}

/// Whether there is a file that is just as joust wrote it.
pub(crate) fn is_own(path: &Path) -> bool {
    title_of_page(path).is_some()
        || path.is_file() && std::fs::read(path).is_ok_and(|bytes| is_known(path, &bytes))
}

/// Fails if there is a file that joust may not replace.
pub(crate) fn check(path: &Path) -> Result<()> {
    if path.is_file() && !is_own(path) {
        return Err(Error::NotOurs { path: path.to_owned() });
    }
    Ok(())
}

/// Fails if a file that the user has named for an output is a run's store, or one of the `inputs`
/// of the same command. Any other may be replaced.
pub(crate) fn check_named<'a>(
    path: &Path,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<()> {
    let id = FileId::at(path).ok().filter(|_| path.is_file());
    let is_journal =
        [".sqlite-wal", ".sqlite-shm"].iter().any(|end| path_text(path).ends_with(end));
    let what = if id.is_some() && inputs.into_iter().any(|input| FileId::at(input).ok() == id) {
        "is one of the inputs"
    } else if id.is_some() && (is_journal || begins_with(path, b"SQLite format 3\0")) {
        "is a database, such as the store of a run"
    } else {
        return Ok(());
    };
    Err(Error::input(format!("{} {what}, and would be lost; name another file", path.display())))
}

/// Notes that a file with these contents is joust's. The list is only ever added to, so that two
/// processes may do this at once.
pub(crate) fn remember(path: &Path, bytes: &[u8]) -> Result<()> {
    if is_known(path, bytes) {
        return Ok(());
    }
    let list = File::options().create(true).append(true).open(list_beside(path));
    // The line break comes first, so that an entry which was cut off cannot spoil the next.
    let line = format!("\n{}", entry(path, bytes));
    let written = list.and_then(|mut list| list.write_all(line.as_bytes()));
    written.map_err(|cause| Error::writing(path, cause))
}
