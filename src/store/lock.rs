//! Keeps a second run out of a folder, even from a machine that does not see this one's locks.

use std::fs::{File, TryLockError};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::unistd::{Pid, gethostname};

use crate::error::{Error, Result};
use crate::system::files::{self, FileId};

const FILE_NAME: &str = ".lock";
/// How often the holder shows that it lives.
pub(super) const HEARTBEAT: Duration = Duration::from_millis(500);
/// A holder that shows no life for this long was killed.
const SILENCE: Duration = Duration::from_secs(3);

/// While it is held, its file has the lines `HOST`, `PROCESS` and `BEAT NOTICE`.
pub(crate) struct FolderLock {
    folder: PathBuf,
    /// The system releases it however the process ends.
    file: File,
    /// The first two lines.
    holder: String,
    beat: u64,
    notice: Notice,
    /// The bytes in the file. It is padded and never cut, so that a reader always finds three lines.
    length: usize,
}

/// A line that the holder of a lock shows to whoever looks at its folder.
#[derive(Clone, Default)]
pub(crate) struct Notice(Arc<Mutex<String>>);

impl Notice {
    /// The text may have no line break. It is shown from the next heartbeat on.
    pub(crate) fn set(&self, text: String) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = text;
    }

    fn get(&self) -> String {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

/// What has become of a lock.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tenure {
    Held,
    Removed,
    TakenOver,
}

fn host() -> String {
    gethostname().unwrap_or_default().to_string_lossy().into_owned()
}

/// Whether the text of a lock names a process that is not known to have ended.
fn may_live(text: &str) -> bool {
    let [holder, process, _] = text.lines().collect::<Vec<_>>()[..] else { return false };
    let is_gone = |id| nix::sys::signal::kill(Pid::from_raw(id), None) == Err(Errno::ESRCH);
    holder != host() || !process.parse().is_ok_and(is_gone)
}

/// Whether the run that wrote the file still renews it.
fn has_live_holder(path: &Path) -> bool {
    let read = || std::fs::read_to_string(path).unwrap_or_default();
    let (first, started) = (read(), Instant::now());
    if !may_live(&first) {
        return false;
    }
    while started.elapsed() < SILENCE {
        std::thread::sleep(HEARTBEAT / 5);
        let now = read();
        if now != first {
            return !now.is_empty();
        }
    }
    false
}

/// Whether a file is empty or has the lines of a lock. A power cut may leave it full of zeros.
fn is_ours(path: &Path) -> bool {
    let bytes = std::fs::read(path).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let is_number = |line: &str| line.parse::<u64>().is_ok();
    bytes.iter().all(|&byte| byte == 0) || text.lines().nth(1).is_some_and(is_number)
}

impl FolderLock {
    /// Makes the folder if it is missing.
    pub(crate) fn acquire(folder: &Path) -> Result<Self> {
        files::create_folder(folder)?;
        let path = folder.join(FILE_NAME);
        let failed = |cause| Error::writing(&path, cause);
        let file =
            File::options().create(true).write(true).truncate(false).open(&path).map_err(failed)?;
        // Some network disks have no locks at all, which leaves the heartbeat.
        if matches!(file.try_lock(), Err(TryLockError::WouldBlock)) || has_live_holder(&path) {
            return Err(Error::FolderInUse { folder: folder.to_owned() });
        }
        if !is_ours(&path) {
            return Err(Error::NotOurs { path });
        }
        file.set_len(0).map_err(failed)?;
        let holder = format!("{}\n{}\n", host(), std::process::id());
        let notice = Notice::default();
        let mut lock = Self { folder: folder.to_owned(), file, holder, beat: 0, notice, length: 0 };
        lock.renew();
        Ok(lock)
    }

    /// Whether a folder seems to be in use. This neither waits nor disturbs the holder.
    pub(crate) fn seems_held(folder: &Path) -> bool {
        Self::notice_in(folder).is_some()
    }

    /// What the holder of a folder shows, if that seems to be in use.
    pub(crate) fn notice_in(folder: &Path) -> Option<String> {
        let path = folder.join(FILE_NAME);
        let renewed = path.metadata().and_then(|file| file.modified()).ok()?;
        if renewed.elapsed().unwrap_or_default() >= SILENCE {
            return None;
        }
        let text = std::fs::read_to_string(path).ok().filter(|text| may_live(text))?;
        let (_, notice) = text.lines().last()?.split_once(' ').unwrap_or_default();
        Some(notice.trim_end().to_owned())
    }

    pub(crate) fn notice(&self) -> Notice {
        self.notice.clone()
    }

    /// Shows that its holder lives, or fails if that no longer has the lock.
    pub(crate) fn keep(&mut self) -> Result<()> {
        match self.renew() {
            Tenure::Held => Ok(()),
            Tenure::Removed => Err(Error::writing(&self.folder, "it has been moved or deleted")),
            Tenure::TakenOver => Err(Error::FolderInUse { folder: self.folder.clone() }),
        }
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    fn tenure(&self) -> Tenure {
        let path = self.folder.join(FILE_NAME);
        if FileId::at(&path).ok() != self.file.metadata().ok().as_ref().map(FileId::of) {
            return Tenure::Removed;
        }
        match std::fs::read_to_string(path) {
            Ok(text) if !text.is_empty() && !text.starts_with(&self.holder) => Tenure::TakenOver,
            _ => Tenure::Held,
        }
    }

    /// Shows that this run lives, if it still has the lock.
    pub(super) fn renew(&mut self) -> Tenure {
        let tenure = self.tenure();
        if tenure == Tenure::Held {
            self.beat += 1;
            let mut text = format!("{}{} {}", self.holder, self.beat, self.notice.get());
            self.length = self.length.max(text.len());
            text += &" ".repeat(self.length - text.len());
            // On a full disk, the store says so.
            let _ = self.file.write_all_at((text + "\n").as_bytes(), 0);
        }
        tenure
    }
}

impl Drop for FolderLock {
    fn drop(&mut self) {
        if self.tenure() != Tenure::TakenOver {
            let _ = self.file.set_len(0);
        }
    }
}
