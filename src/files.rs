//! Writing, hashing and naming files.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use joust_core::Invalid;
use sha2::{Digest, Sha256};

use crate::definition::HashedFile;
use crate::error::{Error, Result};

/// Replaces a file in one step, so that a reader or a kill never meets half of it.
pub(crate) fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    let failed = |cause| Error::writing(path, cause);
    // A link, or a device such as standard output, is written through and not replaced.
    if path.symlink_metadata().is_ok_and(|it| !it.is_file()) {
        return std::fs::write(path, bytes).map_err(failed);
    }
    let mut draft = path.as_os_str().to_owned();
    draft.push(format!(".{}.part", std::process::id()));
    std::fs::write(&draft, bytes).and_then(|()| std::fs::rename(&draft, path)).map_err(|cause| {
        let _ = std::fs::remove_file(&draft);
        failed(cause)
    })
}

/// Finds out beforehand whether [`write`] could succeed, and makes the file's folder.
pub(crate) fn check_writable(path: &Path) -> Result<()> {
    if path.is_dir() {
        return Err(Error::Input(format!("{} is a folder; name a file", path.display())));
    }
    let Some(folder) = std::path::absolute(path)
        .ok()
        .and_then(|it| Some(it.parent()?.to_owned()))
        .filter(|_| !path.exists())
    else {
        return Ok(());
    };
    create_folder(&folder)?;
    tempfile::tempfile_in(&folder).map(drop).map_err(|cause| Error::writing(path, cause))
}

pub(crate) fn create_folder(path: &Path) -> Result<()> {
    std::fs::create_dir_all(path).map_err(|cause| Error::writing(path, cause))
}

pub(crate) fn hashed(path: &Path) -> Result<HashedFile, Invalid> {
    // Many engines may share one program, which with its network can be very large.
    static KNOWN: Mutex<BTreeMap<(PathBuf, u64, SystemTime), String>> = Mutex::new(BTreeMap::new());
    let read = || -> std::io::Result<HashedFile> {
        let (path, metadata) = (std::path::absolute(path)?, path.metadata()?);
        if !metadata.is_file() {
            return Err(std::io::Error::other("it is not a plain file"));
        }
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        let sha256 = match known.entry((path.clone(), metadata.len(), metadata.modified()?)) {
            Entry::Occupied(entry) => entry.get().clone(),
            Entry::Vacant(entry) => {
                let mut hasher = Sha256::new();
                std::io::copy(
                    &mut BufReader::with_capacity(1 << 18, File::open(&path)?),
                    &mut hasher,
                )?;
                entry.insert(format!("{:x}", hasher.finalize())).clone()
            }
        };
        Ok(HashedFile { path, sha256 })
    };
    read().map_err(|cause| Invalid::new(format!("cannot read the file: {cause}")).in_file(path))
}

/// A file name that stays inside its folder, whatever the text.
pub(crate) fn safe_name(text: &str) -> String {
    let safe = |c: char| if c.is_alphanumeric() || "-_.+=,".contains(c) { c } else { '_' };
    let mut name: String = text.chars().map(safe).collect();
    name.truncate(name.floor_char_boundary(120));
    if name.is_empty() || name.starts_with(['.', '-']) { format!("_{name}") } else { name }
}

/// The first bytes of a text's SHA-256, in hexadecimal.
pub(crate) fn short_hash(text: &str, digits: usize) -> String {
    format!("{:x}", Sha256::digest(text))[..digits].to_owned()
}
