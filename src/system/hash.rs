//! Hashes of files and of text.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use joust_core::Invalid;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct HashedFile {
    pub(crate) path: PathBuf,
    pub(crate) sha256: String,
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

/// The first bytes of a text's SHA-256, in hexadecimal.
pub(crate) fn short_hash(text: &str, digits: usize) -> String {
    format!("{:x}", Sha256::digest(text))[..digits].to_owned()
}
