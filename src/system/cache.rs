//! Folders that take time to make, and are kept for later runs.

use std::collections::BTreeMap;
use std::fs::{File, Metadata, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use joust_core::text::printable;

use super::files::path_text;
use super::hash::FileVersion;
use crate::error::Error;

/// The target of the events that say what is being built, which may take minutes.
pub(crate) const BUILDING: &str = "building";

/// The size and the dates of each file, by its path in the entry. A folder has zeros.
type Contents = BTreeMap<String, (u64, [i64; 4])>;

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
    lock: File,
}

impl CacheEntry {
    pub(crate) fn open(name: &str) -> Result<Self, CacheError> {
        let cache = folder();
        let open = || {
            std::fs::create_dir_all(&cache)?;
            let path = cache.canonicalize()?.join(name);
            let mut options = File::options();
            options.read(true).write(true).create(true).truncate(true);
            let lock = options.open(path.with_extension("lock"))?;
            lock.lock().map(|()| Self { path, lock })
        };
        open().map_err(|source| CacheError { path: cache.clone(), source })
    }

    /// The first entry of this name that no other process has leased, and the lease, which lasts
    /// until the file is closed.
    pub(crate) fn lease(name: &str) -> Result<(Self, Arc<File>), CacheError> {
        static LEASES: Mutex<BTreeMap<PathBuf, Weak<File>>> = Mutex::new(BTreeMap::new());
        let leases = || LEASES.lock().unwrap_or_else(PoisonError::into_inner);

        let mut entry = Self::open(name)?;
        for number in 2.. {
            if let Some(own) = leases().get(&entry.path).and_then(Weak::upgrade) {
                return Ok((entry, own));
            }
            let lease = File::create(entry.path.with_extension("lease")).map_err(entry.failed())?;
            match lease.try_lock() {
                Ok(()) => {
                    let lease = Arc::new(lease);
                    leases().insert(entry.path.clone(), Arc::downgrade(&lease));
                    return Ok((entry, lease));
                }
                Err(TryLockError::WouldBlock) => entry = Self::open(&format!("{name}-{number}"))?,
                Err(TryLockError::Error(cause)) => return Err(entry.failed()(cause)),
            }
        }
        unreachable!("there are fewer launches than numbers")
    }

    /// Removes what has been added since [`Self::fill_unless_intact`] made the folder.
    pub(crate) fn remove_additions(&self) -> Result<(), CacheError> {
        let remove = || {
            let built: Contents = serde_json::from_slice(&std::fs::read(self.receipt())?)?;
            for (path, metadata) in entries(&self.path)?.into_iter().rev() {
                if built.contains_key(&path_text(&path)) {
                    continue;
                } else if metadata.is_dir() {
                    // It stays if it holds a log.
                    let _ = std::fs::remove_dir(self.path.join(path));
                } else {
                    std::fs::remove_file(self.path.join(path))?;
                }
            }
            Ok(())
        };
        remove().map_err(self.failed())
    }

    /// An empty file for a command's standard input. The entry stays locked while the command has
    /// it, so that one which outlives a killed joust does not meet the next launch.
    pub(crate) fn lock(&self) -> Result<File, CacheError> {
        self.lock.try_clone().map_err(self.failed())
    }

    pub(crate) fn failed(&self) -> impl Fn(io::Error) -> CacheError {
        |source| CacheError { path: self.path.clone(), source }
    }

    fn receipt(&self) -> PathBuf {
        self.path.with_extension("done")
    }

    pub(crate) fn is_filled(&self) -> bool {
        self.receipt().exists() && self.path.exists()
    }

    /// Makes the folder with `fill`, unless that has once succeeded.
    pub(crate) fn fill_once<E: From<CacheError>>(
        &self,
        fill: impl FnOnce() -> Result<(), E>,
    ) -> Result<(), E> {
        if self.is_filled() {
            return Ok(());
        }
        self.make_empty()?;
        fill()?;
        Ok(std::fs::write(self.receipt(), "").map_err(self.failed())?)
    }

    /// Makes the folder with `fill`, unless it still has every file that that once left in it.
    pub(crate) fn fill_unless_intact<E: From<CacheError>>(
        &self,
        fill: impl FnOnce() -> Result<(), E>,
    ) -> Result<(), E> {
        let receipt = std::fs::read(self.receipt()).unwrap_or_default();
        if let Ok(built) = serde_json::from_slice::<Contents>(&receipt) {
            let now = contents(&self.path).unwrap_or_default();
            let Some((file, _)) = built.iter().find(|&(file, was)| now.get(file) != Some(was))
            else {
                return Ok(());
            };
            tracing::info!(target: BUILDING, "{} has changed in the cache", printable(file));
        }
        self.make_empty()?;
        fill()?;
        let record = || std::fs::write(self.receipt(), serde_json::to_vec(&contents(&self.path)?)?);
        Ok(record().map_err(self.failed())?)
    }

    fn make_empty(&self) -> Result<(), CacheError> {
        // Either may be missing, and a folder that cannot be removed is not made anew below.
        let _ = std::fs::remove_file(self.receipt());
        let _ = std::fs::remove_dir_all(&self.path);
        std::fs::create_dir(&self.path).map_err(self.failed())
    }
}

fn contents(top: &Path) -> io::Result<Contents> {
    let stamp = |(path, metadata): (PathBuf, Metadata)| {
        let own = (!metadata.is_dir()).then(|| FileVersion::of(&metadata).size_and_dates());
        (path_text(&path), own.unwrap_or_default())
    };
    Ok(entries(top)?.into_iter().map(stamp).collect())
}

/// All that is in a folder, with each inner folder before what it holds.
fn entries(top: &Path) -> io::Result<Vec<(PathBuf, Metadata)>> {
    let mut entries = Vec::new();
    let mut pending = vec![PathBuf::new()];
    while let Some(folder) = pending.pop() {
        for entry in std::fs::read_dir(top.join(&folder))? {
            let entry = entry?;
            let path = folder.join(entry.file_name());
            // Git and the engine itself go on writing these.
            let is_log = path.extension().is_some_and(|extension| extension == "log");
            if is_log || path.ends_with(".git") || path.ends_with("__pycache__") {
                continue;
            }
            let metadata = entry.metadata()?;
            if metadata.is_dir() {
                pending.push(path.clone());
            }
            entries.push((path, metadata));
        }
    }
    Ok(entries)
}
