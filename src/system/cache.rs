//! Folders that take time to make, and are kept for later runs.

use std::fs::File;
use std::io;
use std::path::PathBuf;

use crate::error::Error;

#[derive(Debug, thiserror::Error)]
#[error("cannot use {} for builds: {source}", path.display())]
pub(crate) struct CacheError {
    path: PathBuf,
    source: io::Error,
}

impl From<CacheError> for Error {
    fn from(CacheError { path, source }: CacheError) -> Self {
        Self::writing(&path, format!("{source}; set XDG_CACHE_HOME to keep builds elsewhere"))
    }
}

pub(crate) fn folder() -> PathBuf {
    let given = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
    let usual = || std::env::home_dir().unwrap_or_default().join(".cache");
    given.filter(|path| path.is_absolute()).unwrap_or_else(usual).join("joust")
}

/// A folder in the cache, which no other joust uses until this is dropped.
pub(crate) struct CacheEntry {
    pub(crate) path: PathBuf,
    _lock: File,
}

impl CacheEntry {
    pub(crate) fn open(name: &str) -> Result<Self, CacheError> {
        let cache = folder();
        let open = || {
            std::fs::create_dir_all(&cache)?;
            let path = cache.canonicalize()?.join(name);
            let lock = File::create(path.with_extension("lock"))?;
            lock.lock().map(|()| Self { path, _lock: lock })
        };
        open().map_err(|source| CacheError { path: cache.clone(), source })
    }

    pub(crate) fn failed(&self) -> impl Fn(io::Error) -> CacheError {
        |source| CacheError { path: self.path.clone(), source }
    }

    /// Makes the folder with `fill`, unless that has once succeeded.
    pub(crate) fn fill_once<E: From<CacheError>>(
        &self,
        fill: impl FnOnce() -> Result<(), E>,
    ) -> Result<(), E> {
        let done = self.path.with_extension("done");
        if done.exists() && self.path.exists() {
            return Ok(());
        }
        // Either may be missing, and a folder that cannot be removed is not made anew below.
        let _ = (std::fs::remove_file(&done), std::fs::remove_dir_all(&self.path));
        std::fs::create_dir(&self.path).map_err(self.failed())?;
        fill()?;
        Ok(std::fs::write(done, "").map_err(self.failed())?)
    }
}
