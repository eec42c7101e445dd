//! The files that a path stands for.

use std::io;
use std::path::{Path, PathBuf};

use crate::Invalid;

/// The file itself, or those in a folder that have one of these extensions in any letter case,
/// in the order of their names.
pub fn files_at(path: &Path, extensions: &[&str]) -> Result<Vec<PathBuf>, Invalid> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let listed: io::Result<Vec<PathBuf>> =
        path.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files = listed
        .map_err(|error| Invalid::new(format!("cannot read the folder: {error}")).in_file(path))?;
    files.retain(|file| {
        // macOS leaves a hidden `._NAME` beside each file that it copies to another kind of disk.
        let hidden = file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        let extension = file.extension().unwrap_or_default();
        !hidden
            && extensions.iter().any(|known| extension.eq_ignore_ascii_case(known))
            && file.is_file()
    });
    files.sort();
    Ok(files)
}
