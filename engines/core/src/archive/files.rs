//! The files that a path stands for.

use std::io;
use std::path::{Path, PathBuf};

use super::packed::zip_may_hold;
use crate::Invalid;

/// The last extension of a file, if it is that of a packed one.
pub fn packing_of(path: &Path) -> Option<&'static str> {
    let extension = path.extension()?;
    ["gz", "zst", "zip"].into_iter().find(|known| extension.eq_ignore_ascii_case(known))
}

/// A file's name without the extension of its packing.
pub(super) fn unpacked_name(path: &Path) -> &Path {
    let name = if packing_of(path).is_some() { path.file_stem() } else { path.file_name() };
    Path::new(name.unwrap_or_default())
}

/// The extension that gives a file's format, in lower case: `pgn` for `games.PGN.gz`.
pub fn extension_of(path: &Path) -> String {
    unpacked_name(path).extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

pub(super) fn is_wanted(path: &Path, extensions: &[&str]) -> bool {
    extensions.contains(&extension_of(path).as_str())
}

/// macOS leaves a hidden `._NAME` beside each file that it zips, or copies to another kind of disk.
pub(super) fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// Whether a file is, or unpacks to, one with one of these extensions.
fn holds(file: &Path, extensions: &[&str]) -> bool {
    match packing_of(file) {
        Some("zip") => zip_may_hold(file, extensions),
        _ => is_wanted(file, extensions),
    }
}

/// The file itself, or those in a folder that have one of these extensions in any letter case,
/// in the order of their names. Packed files that hold such a one come after the others.
pub fn files_at(path: &Path, extensions: &[&str]) -> Result<Vec<PathBuf>, Invalid> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let listed: io::Result<Vec<PathBuf>> =
        path.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files = listed
        .map_err(|error| Invalid::new(format!("cannot read the folder: {error}")).in_file(path))?;
    files.retain(|file| !is_hidden(file) && file.is_file() && holds(file, extensions));
    files.sort();
    files.sort_by_key(|file| packing_of(file).is_some());
    Ok(files)
}

/// The first of these lists of extensions that a file, a folder or a `.zip` has any file of.
pub fn first_kind_at<'a>(
    path: &Path,
    kinds: impl IntoIterator<Item = Vec<&'a str>>,
) -> Result<Option<Vec<&'a str>>, Invalid> {
    for extensions in kinds {
        if files_at(path, &extensions)?.iter().any(|file| holds(file, &extensions)) {
            return Ok(Some(extensions));
        }
    }
    Ok(None)
}
