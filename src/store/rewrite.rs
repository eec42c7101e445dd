//! Copying a run into a new file of the present format, which then takes the old file's place.
//!
//! That is how a store is upgraded, and also how it is repaired, since a broken page may not allow
//! its rows to be deleted.

use std::path::Path;

use joust_core::Memory;
use joust_core::erased::GameInfo;
use rusqlite::Connection;
use tempfile::NamedTempFile;

use super::connection::companion;
use super::{Store, rows, write};
use crate::error::{Error, Result, Source};
use crate::history::History;
use crate::system::files;

/// What goes into the new file.
pub(super) struct Contents {
    pub(super) pairs: Vec<u64>,
    pub(super) counted: u64,
    pub(super) history: History,
    pub(super) memories: Vec<([String; 2], Memory)>,
}

impl Store {
    /// Writes the new file beside the old one, which is not changed.
    pub(super) fn draft(&self, contents: &Contents, game: &GameInfo) -> Result<NamedTempFile> {
        let failed = |cause: Source| Error::writing(&self.path, cause);
        let draft = files::draft_in(self.folder()).map_err(|cause| failed(cause.into()))?;
        let (new, ids) = self.begin_draft(draft.path(), contents, game).map_err(failed)?;
        self.each_pair(contents.pairs.iter().copied(), rows::played, |_, played| {
            let (pair, games) = played?;
            let versions: Vec<usize> = pair.versions.iter().map(|&old| ids[old]).collect();
            write::pair(&new, &pair.result, &versions, &games).map_err(|cause| failed(cause.into()))
        })?;
        new.execute_batch("COMMIT").map_err(|cause| failed(cause.into()))?;
        Ok(draft)
    }

    /// Writes all but the pairs, and gives the new id of each engine version.
    fn begin_draft(
        &self,
        path: &Path,
        contents: &Contents,
        game: &GameInfo,
    ) -> Result<(Connection, Vec<usize>), Source> {
        let new = Connection::open(std::path::absolute(path)?)?;
        new.execute_batch("PRAGMA journal_mode = OFF; BEGIN")?;
        write::create(&new, self.id)?;
        write::run(&new, &self.definition, &self.file()?, contents.counted, &contents.history)?;
        for launch in self.launches()? {
            let values = [launch.started, launch.version, launch.command];
            new.execute("INSERT INTO launches VALUES (?, ?, ?)", values)?;
        }
        for ([learner, opponent], memory) in &contents.memories {
            write::memory(&new, [learner, opponent], memory)?;
        }
        let versions = self.versions.iter().map(|version| version.with_defaults_of(Some(game)));
        let ids = versions.map(|version| write::version(&new, &version));
        let ids = ids.collect::<rusqlite::Result<_>>()?;
        Ok((new, ids))
    }

    /// Puts a draft in the store's place, in one step. The old file's log must be of no more use.
    pub(super) fn replace_with(&self, draft: NamedTempFile) -> Result<(), Source> {
        draft.as_file().sync_all()?;
        remove_companions(&self.path);
        draft.persist(&self.path)?;
        Ok(())
    }
}

pub(super) fn remove_companions(store: &Path) {
    for suffix in ["-wal", "-shm", "-journal"] {
        // Most often there is none.
        let _ = std::fs::remove_file(companion(store, suffix));
    }
}
