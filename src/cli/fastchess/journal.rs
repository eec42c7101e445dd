//! The games that a run has begun to write to one of its output files.
//!
//! A game is entered here first, with the digest of its text. So a resumed run can tell which of the
//! file's records are its own, whatever stopped it and whatever flags it has now.

use std::collections::HashMap;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use crate::error::{Error, Result};

/// The numbers of a pair and of its game.
pub(super) type GameId = [u64; 2];

type Digests = HashMap<GameId, Vec<u64>>;

pub(super) struct Journal {
    path: PathBuf,
    file: File,
    /// The bytes of the latest entry.
    last_length: u64,
}

impl Journal {
    /// Unless the run `resumes`, it begins empty.
    pub(super) fn open(path: PathBuf, resumes: bool) -> Result<Self> {
        let file = File::options().create(true).append(true).open(&path);
        let file = file.map_err(|cause| Error::writing(&path, cause))?;
        if !resumes {
            file.set_len(0).map_err(|cause| Error::writing(&path, cause))?;
        }
        Ok(Self { path, file, last_length: 0 })
    }

    /// `offset` is where the game is about to be written.
    pub(super) fn enter(&mut self, [pair, game]: GameId, offset: u64, digest: u64) -> Result<()> {
        // The line break comes first, so that an entry which was cut off cannot spoil the next.
        let entry = format!("\n{pair} {game} {offset} {digest}");
        self.last_length = entry.len() as u64;
        self.file.write_all(entry.as_bytes()).map_err(|cause| Error::writing(&self.path, cause))
    }

    /// Removes the latest entry, whose game could not be written. That needs no room on the disk.
    pub(super) fn take_back(&mut self) {
        let length = self.file.metadata().map(|file| file.len().saturating_sub(self.last_length));
        let _ = length.and_then(|length| self.file.set_len(length));
    }

    /// The digests that each game was entered with, and the first offset of all. Digests at the
    /// output file's present `length` are left out, since nothing came of them.
    pub(super) fn digests(&self, length: Option<u64>) -> Result<(Digests, Option<u64>)> {
        let bytes = std::fs::read(&self.path).map_err(|cause| Error::reading(&self.path, cause))?;
        let (mut digests, mut start) = (Digests::new(), None);
        for entry in String::from_utf8_lossy(&bytes).lines() {
            let numbers: Vec<u64> = entry.split(' ').filter_map(|word| word.parse().ok()).collect();
            let [pair, game, offset, digest] = numbers[..] else { continue };
            start.get_or_insert(offset);
            if Some(offset) != length {
                digests.entry([pair, game]).or_default().push(digest);
            }
        }
        Ok((digests, start))
    }
}
