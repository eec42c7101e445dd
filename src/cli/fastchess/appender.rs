//! A file of records that a run adds to, and that other runs may share.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use super::gist::gist;
use super::outputs::OutputFile;
use crate::error::{Error, Result};
use crate::system::files::create_folder;
use crate::system::hash::Hasher;

/// What a file's records are.
#[derive(Clone, Copy)]
pub(super) enum Layout {
    Lines,
    PgnGames,
}

impl Layout {
    /// What a record ends with.
    fn ending(self) -> &'static [u8] {
        match self {
            Self::Lines => b"\n",
            Self::PgnGames => b"\n\n",
        }
    }

    /// Whether a line begins another record than the one so far.
    fn begins_record(self, line: &[u8], record: &[u8]) -> bool {
        let follows_blank_line = record.ends_with(b"\n\n") || record.ends_with(b"\n\r\n");
        match self {
            Self::Lines => true,
            Self::PgnGames => line.starts_with(b"[") && follows_blank_line,
        }
    }
}

/// Tells a record from others, whatever an editor has done to its white space.
pub(super) fn digest(record: &[u8]) -> u64 {
    let visible = record.iter().copied().filter(|byte| !byte.is_ascii_whitespace());
    let digest = Hasher::digest(&Vec::from_iter(visible));
    u64::from_le_bytes(std::array::from_fn(|index| digest[index]))
}

pub(super) struct Appender {
    pub(super) path: PathBuf,
    file: File,
    pub(super) layout: Layout,
    /// A device or a pipe cannot be read back.
    pub(super) is_plain_file: bool,
    /// By digest, the offset and the gist of each record that the file held when the run was resumed.
    held: HashMap<u64, Vec<(u64, Option<u64>)>>,
    /// The last of those records, which may have been cut off. The first write takes it.
    last_held: Option<Vec<u8>>,
    /// Of the whole file, where that is wanted.
    checksum: Option<crc32fast::Hasher>,
}

impl Appender {
    /// A run that `resumes` keeps what the file holds, and reads it.
    pub(super) fn open(
        wanted: &OutputFile,
        default_name: &str,
        layout: Layout,
        resumes: bool,
    ) -> Result<Self> {
        let path = wanted.path.clone().unwrap_or_else(|| default_name.into());
        path.parent().map_or(Ok(()), create_folder)?;
        let opened = File::options().create(true).append(true).open(&path);
        let file = opened.map_err(|cause| Error::writing(&path, cause))?;
        let is_plain_file = path.is_file();
        if is_plain_file && wanted.replaces && !resumes {
            file.set_len(0).map_err(|cause| Error::writing(&path, cause))?;
        }
        let (held, last_held) = (HashMap::new(), is_plain_file.then(Vec::new));
        let mut appender =
            Self { path, file, layout, is_plain_file, held, last_held, checksum: None };
        if is_plain_file && resumes {
            appender.read_records().map_err(|cause| Error::reading(&appender.path, cause))?;
        }
        Ok(appender)
    }

    fn read_records(&mut self) -> io::Result<()> {
        let mut reader = BufReader::new(File::open(&self.path)?);
        let mut record = Vec::new();
        let mut line = Vec::new();
        let mut offset = 0;
        while reader.read_until(b'\n', &mut line)? > 0 {
            if self.layout.begins_record(&line, &record) {
                self.hold(offset, &record);
                offset += record.len() as u64;
                record.clear();
            }
            record.append(&mut line);
        }
        self.hold(offset, &record);
        self.last_held = Some(record);
        Ok(())
    }

    fn hold(&mut self, offset: u64, record: &[u8]) {
        self.held.entry(digest(record)).or_default().push((offset, gist(self.layout, record)));
    }

    /// Whether a record begins at an offset, or the next one would. Ask before any is claimed.
    pub(super) fn has_record_at(&self, offset: u64) -> bool {
        offset == self.length() || self.held.values().flatten().any(|&(at, _)| at == offset)
    }

    /// Lets no record before an offset be claimed.
    pub(super) fn disown_before(&mut self, start: u64) {
        self.held.values_mut().for_each(|same| same.retain(|&(offset, _)| offset >= start));
    }

    /// How many of the unclaimed records have each gist.
    pub(super) fn unclaimed_gists(&self) -> HashMap<u64, usize> {
        let mut counts = HashMap::new();
        self.held
            .values()
            .flatten()
            .filter_map(|&(_, gist)| gist)
            .for_each(|gist| *counts.entry(gist).or_default() += 1);
        counts
    }

    /// Whether the file held a record with this digest that no earlier call has claimed.
    pub(super) fn claim(&mut self, digest: u64) -> bool {
        self.held.get_mut(&digest).and_then(Vec::pop).is_some()
    }

    pub(super) fn keep_checksum(&mut self) -> Result<()> {
        let checksum = self.checksum.insert(crc32fast::Hasher::new());
        if self.is_plain_file {
            let bytes = std::fs::read(&self.path);
            checksum.update(&bytes.map_err(|cause| Error::reading(&self.path, cause))?);
        }
        Ok(())
    }

    pub(super) fn checksum(&self) -> Option<u32> {
        self.checksum.clone().map(crc32fast::Hasher::finalize)
    }

    pub(super) fn length(&self) -> u64 {
        self.file.metadata().map_or(0, |metadata| metadata.len())
    }

    /// Adds whole records. If that fails, none of them is left half written.
    pub(super) fn write(&mut self, records: &[u8]) -> Result<()> {
        let bytes = match self.last_held.take() {
            Some(last) if is_cut_off(&last, records) => records[last.len()..].to_vec(),
            Some(_) => [self.missing_ending(), records].concat(),
            None => records.to_vec(),
        };
        self.checksum.iter_mut().for_each(|checksum| checksum.update(&bytes));
        let length = self.length();
        self.file.write_all(&bytes).map_err(|cause| {
            // A file that has grown by more has been added to by another run.
            if self.length() < length + bytes.len() as u64 {
                let _ = self.file.set_len(length);
            }
            Error::writing(&self.path, cause)
        })
    }

    /// The line breaks without which the next record would run into the file's last.
    fn missing_ending(&self) -> &'static [u8] {
        let ending = self.layout.ending();
        let mut last = vec![0; self.length().min(ending.len() as u64) as usize];
        let start = self.length().saturating_sub(last.len() as u64);
        let read = File::open(&self.path).and_then(|file| file.read_exact_at(&mut last, start));
        if read.is_err() || last.is_empty() {
            return b"";
        }
        &ending[last.iter().rev().take_while(|&&byte| byte == b'\n').count()..]
    }

    /// Adds the lines of the run's log and transcript that the file lacks, but for some levels.
    pub(super) fn copy_logs(&mut self, folder: &Path, levels_left_out: &[&str]) -> Result<()> {
        for name in ["joust.log", "transcript.log"] {
            let Ok(log) = std::fs::read(folder.join(name)) else { continue };
            let mut missing = Vec::new();
            for line in log.split_inclusive(|&byte| byte == b'\n') {
                let text = String::from_utf8_lossy(line);
                let mut heading = text.split_whitespace().take(3);
                if !heading.any(|word| levels_left_out.contains(&word)) && !self.claim(digest(line))
                {
                    missing.extend(line);
                }
            }
            self.write(&missing)?;
        }
        Ok(())
    }
}

/// Whether a record is the beginning of the first of `records`, and stops within its text.
fn is_cut_off(record: &[u8], records: &[u8]) -> bool {
    let rest = records.strip_prefix(record).unwrap_or_default();
    !record.is_empty() && !rest.trim_ascii().is_empty()
}
