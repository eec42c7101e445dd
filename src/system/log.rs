//! A run's log and transcript, each of bounded size.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tracing::subscriber::DefaultGuard;
use tracing::{Dispatch, Level, Metadata};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::MakeWriter;
use tracing_subscriber::prelude::*;

use crate::error::{Error, Result};

/// The target of the events that go to the transcript.
pub(crate) const TRANSCRIPT: &str = "transcript";

const LOG_BYTES: u64 = 8 << 20;
const TRANSCRIPT_BYTES: u64 = 64 << 20;

/// Whether all that is said to and by engines is written down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Transcript {
    Off,
    On,
}

/// Wraps another thread's work, so that it logs where this thread does.
pub(crate) fn inherit<T>(work: impl FnOnce() -> T) -> impl FnOnce() -> T {
    let dispatch = tracing::dispatcher::get_default(Dispatch::clone);
    move || tracing::dispatcher::with_default(&dispatch, work)
}

/// A file that is moved to `NAME.old` when it is full.
struct Rotating {
    path: PathBuf,
    file: BufWriter<File>,
    size: u64,
    most: u64,
}

impl Rotating {
    fn open(path: PathBuf, most: u64) -> io::Result<Self> {
        let file = File::options().create(true).append(true).open(&path)?;
        Ok(Self { size: file.metadata()?.len(), file: BufWriter::new(file), path, most })
    }

    fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        if self.size >= self.most {
            std::fs::rename(&self.path, self.path.with_extension("log.old"))?;
            *self = Self::open(self.path.clone(), self.most)?;
        }
        self.size += bytes.len() as u64;
        self.file.write_all(bytes)
    }
}

/// The log, then the transcript if there is one.
#[derive(Clone)]
pub(crate) struct Log(Arc<[Mutex<Rotating>]>);

impl Log {
    pub(crate) fn open(folder: &Path, transcript: Transcript) -> Result<Self> {
        let log = [("joust.log", LOG_BYTES)].into_iter();
        let wanted = log
            .chain((transcript == Transcript::On).then_some(("transcript.log", TRANSCRIPT_BYTES)));
        let files = wanted.map(|(name, most)| {
            let path = folder.join(name);
            Rotating::open(path.clone(), most)
                .map(Mutex::new)
                .map_err(|cause| Error::writing(&path, cause))
        });
        Ok(Self(files.collect::<Result<_>>()?))
    }

    /// Sends this thread's events here until the guard is dropped, so that each run in a process
    /// has its own log.
    pub(crate) fn attach(&self) -> DefaultGuard {
        let transcript = (self.0.len() > 1).then_some((TRANSCRIPT, Level::TRACE));
        let targets = Targets::new().with_target("joust", Level::INFO).with_targets(transcript);
        let layer = tracing_subscriber::fmt::layer().with_target(false).with_writer(self.clone());
        tracing::subscriber::set_default(tracing_subscriber::registry().with(targets).with(layer))
    }

    pub(crate) fn flush(&self) {
        (0..self.0.len()).for_each(|index| drop(self.entry(index).0.file.flush()));
    }

    fn entry(&self, index: usize) -> Entry<'_> {
        Entry(self.0[index].lock().unwrap_or_else(PoisonError::into_inner))
    }
}

pub(crate) struct Entry<'a>(MutexGuard<'a, Rotating>);

impl Write for Entry<'_> {
    /// A log that cannot be written is no reason to stop; on a full disk, the store says so.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let _ = self.0.append(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl<'a> MakeWriter<'a> for Log {
    type Writer = Entry<'a>;

    fn make_writer(&'a self) -> Entry<'a> {
        self.entry(0)
    }

    fn make_writer_for(&'a self, event: &Metadata) -> Entry<'a> {
        self.entry(if event.target() == TRANSCRIPT { self.0.len() - 1 } else { 0 })
    }
}
