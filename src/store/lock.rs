//! Keeps a second run out of a folder.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::system::files;

pub(crate) struct FolderLock {
    folder: PathBuf,
    /// The system releases it however the process ends.
    _file: File,
}

impl FolderLock {
    /// Makes the folder if it is missing.
    pub(crate) fn acquire(folder: &Path) -> Result<Self> {
        files::create_folder(folder)?;
        let path = folder.join(".lock");
        let file = File::create(&path).map_err(|cause| Error::writing(&path, cause))?;
        match file.try_lock() {
            Ok(()) => Ok(Self { folder: folder.to_owned(), _file: file }),
            Err(TryLockError::WouldBlock) => Err(Error::FolderInUse { folder: folder.to_owned() }),
            Err(TryLockError::Error(cause)) => Err(Error::writing(&path, cause)),
        }
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }
}
