//! Hashes of files and of text.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fs::{File, Metadata};
use std::io::{self, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use joust_core::Invalid;
use ring::digest::{Context, SHA256};
use serde::{Deserialize, Serialize};

use super::files::{FileId, begins_with, serialize_path};

/// SHA-256. That of `ring` is fast without the CPU's own instructions too, and in a debug build.
pub(crate) struct Hasher(Context);

impl Hasher {
    pub(crate) fn new() -> Self {
        Self(Context::new(&SHA256))
    }

    pub(crate) fn digest(bytes: &[u8]) -> [u8; 32] {
        ring::digest::digest(&SHA256, bytes).as_ref().try_into().expect("SHA-256 has 32 bytes")
    }

    pub(crate) fn update(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    pub(crate) fn finish(self) -> String {
        self.0.finish().as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
    }
}

impl Write for Hasher {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct HashedFile {
    #[serde(serialize_with = "serialize_path")]
    pub(crate) path: PathBuf,
    pub(crate) sha256: String,
    /// Whether it is machine code, and so may be built differently on another machine.
    #[serde(skip)]
    pub(crate) is_binary: bool,
}

/// How ELF, Mach-O, universal and Windows programs begin.
const BINARY_MARKS: [&[u8]; 5] =
    [b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"MZ\x90\0", b"MZx\0"];

/// Changes whenever a file is written or replaced, even if its date is put back.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct FileVersion(FileId, u64, [i64; 4]);

impl FileVersion {
    pub(crate) fn of(file: &Metadata) -> Self {
        let times = [file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()];
        Self(FileId::of(file), file.len(), times)
    }

    /// The part that stays the same when a disk is mounted again.
    pub(crate) fn size_and_dates(self) -> (u64, [i64; 4]) {
        (self.1, self.2)
    }
}

pub(crate) fn hashed(path: &Path) -> Result<HashedFile, Invalid> {
    // Many engines may share one program, which with its network can be very large.
    static KNOWN: Mutex<BTreeMap<FileVersion, (String, bool)>> = Mutex::new(BTreeMap::new());
    let read = || -> io::Result<HashedFile> {
        let (path, metadata) = (std::path::absolute(path)?, path.metadata()?);
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a plain file"));
        }
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        let (sha256, is_binary) = match known.entry(FileVersion::of(&metadata)) {
            Entry::Occupied(entry) => entry.get().clone(),
            Entry::Vacant(entry) => {
                let mut hasher = Hasher::new();
                io::copy(&mut BufReader::with_capacity(1 << 18, File::open(&path)?), &mut hasher)?;
                let is_binary = BINARY_MARKS.iter().any(|mark| begins_with(&path, mark));
                entry.insert((hasher.finish(), is_binary)).clone()
            }
        };
        Ok(HashedFile { path, sha256, is_binary })
    };
    read().map_err(|cause| Invalid::new(format!("cannot read the file: {cause}")).in_file(path))
}

/// The first bytes of a text's SHA-256, in hexadecimal.
pub(crate) fn short_hash(text: &str, digits: usize) -> String {
    let mut hasher = Hasher::new();
    hasher.update(text.as_bytes());
    hasher.finish()[..digits].to_owned()
}
