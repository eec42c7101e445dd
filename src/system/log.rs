//! A run's log and transcript, each of bounded size.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use file_rotate::compression::Compression;
use file_rotate::suffix::{AppendTimestamp, FileLimit};
use file_rotate::{ContentLimit, FileRotate};
use tracing::subscriber::DefaultGuard;
use tracing::{Dispatch, Level, Metadata};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::MakeWriter;
use tracing_subscriber::prelude::*;

use crate::error::{Error, Result};

/// The target of the events that go to the transcript.
pub(crate) const TRANSCRIPT: &str = "transcript";

const LOG_BYTES: usize = 8 << 20;
const TRANSCRIPT_BYTES: usize = 64 << 20;

/// Wraps another thread's work, so that it logs where this thread does.
pub(crate) fn inherit<T>(work: impl FnOnce() -> T) -> impl FnOnce() -> T {
    let dispatch = tracing::dispatcher::get_default(Dispatch::clone);
    move || tracing::dispatcher::with_default(&dispatch, work)
}

type LogFile = BufWriter<FileRotate<AppendTimestamp>>;

/// Opens a file that gets the time as a suffix when it is full. Only the last full one is kept.
fn open_file(path: &Path, most_bytes: usize) -> Result<Mutex<LogFile>> {
    // `FileRotate` says nothing of a file that it cannot open.
    let opened = File::options().create(true).append(true).open(path);
    opened.map_err(|cause| Error::writing(path, cause))?;
    // With numbers as suffixes, it would panic if a user deleted the full file during the run.
    let suffix = AppendTimestamp::default(FileLimit::MaxFiles(1));
    let limit = ContentLimit::BytesSurpassed(most_bytes);
    let file = FileRotate::new(path, suffix, limit, Compression::None, None);
    Ok(Mutex::new(BufWriter::new(file)))
}

/// The log, then the transcript if there is one.
#[derive(Clone)]
pub(crate) struct Log(Arc<[Mutex<LogFile>]>);

impl Log {
    pub(crate) fn open(folder: &Path, has_transcript: bool) -> Result<Self> {
        let mut files = vec![open_file(&folder.join("joust.log"), LOG_BYTES)?];
        if has_transcript {
            files.push(open_file(&folder.join("transcript.log"), TRANSCRIPT_BYTES)?);
        }
        Ok(Self(files.into()))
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
        (0..self.0.len()).for_each(|index| drop(self.entry(index).0.flush()));
    }

    fn entry(&self, index: usize) -> Entry<'_> {
        Entry(self.0[index].lock().unwrap_or_else(PoisonError::into_inner))
    }
}

pub(crate) struct Entry<'a>(MutexGuard<'a, LogFile>);

impl Write for Entry<'_> {
    /// A log that cannot be written is no reason to stop; on a full disk, the store says so.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let _ = self.0.write_all(bytes);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_log_is_set_aside_even_after_the_last_full_one_was_deleted() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("joust.log");
        let mut log = open_file(&path, 4).unwrap().into_inner().unwrap();
        let mut write = |line| {
            let _ = writeln!(log, "{line}").and_then(|()| log.flush());
            let files = folder.path().read_dir().unwrap().map(|entry| entry.unwrap().path());
            Vec::from_iter(files.filter(|file| *file != path))
        };
        assert!(write("first").is_empty());
        std::fs::remove_file(&write("second")[0]).unwrap();
        write("third");
        let full = write("fourth");
        assert_eq!(full.len(), 1);
        let kept = [&full[0], &path].map(|file| std::fs::read_to_string(file).unwrap()).concat();
        assert!(kept.ends_with("third\nfourth\n") && !kept.contains("first"), "{kept}");
    }
}
