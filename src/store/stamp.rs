//! Telling whether a store has changed, without opening it.

use std::fs::Metadata;
use std::path::Path;
use std::time::SystemTime;

use super::connection::companion;
use super::file_in;
use crate::system::hash::FileVersion;

/// The state of a store's file and of its log. It changes whenever either is written.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Stamp([Option<(FileVersion, SystemTime)>; 2]);

impl Stamp {
    /// The stamp of the store in a folder.
    pub(crate) fn of(folder: &Path) -> Self {
        let file = file_in(folder);
        let log = companion(&file, "-wal");
        let state = |file: Metadata| Some((FileVersion::of(&file), file.modified().ok()?));
        Self([file, log].map(|path| path.metadata().ok().and_then(state)))
    }

    /// When the store was last written, if there is one.
    pub(crate) fn modified(self) -> Option<SystemTime> {
        self.0.into_iter().flatten().map(|(_, time)| time).max()
    }
}
