//! A large book with an opening on each line, which is read only when it is played.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use joust_core::archive::{Entry, Reading};
use joust_core::erased::Rules;
use joust_core::text::unmarked;
use joust_core::{Invalid, Opening, Place};

use super::book::checked_opening;
use crate::system::hash::{FileVersion, HashedFile, Hasher, hashed};

/// A book with no more lines than this is read whole.
const MOST_LINES_READ_WHOLE: usize = 100_000;
const MOST_SUBSTITUTES_TRIED: usize = 1000;
const LINES_TRIED_FOR_WARNINGS: usize = 1000;
const BUFFER_BYTES: usize = 1 << 18;

#[derive(Clone)]
pub(crate) struct IndexedBook {
    pub(crate) path: PathBuf,
    pub(crate) format: &'static str,
    pub(crate) plies: usize,
    pub(crate) skips_invalid: bool,
    file: Arc<File>,
    /// The whole file as it was indexed, which it must stay while it is played from. A packed book
    /// has none, as it is played from a copy.
    pub(crate) contents: Option<HashedFile>,
    /// Where each opening's line begins and ends, in the order of play.
    pub(crate) lines: Vec<[u32; 2]>,
    /// Of the openings' lines, so that saving the file in another way changes nothing.
    pub(crate) sha256: String,
}

impl IndexedBook {
    /// Indexes a book, unless it is small, or in an encoding whose lines cannot be found as bytes.
    pub(crate) fn new(path: &Path, format: &'static str, plies: usize) -> io::Result<Option<Self>> {
        let file = File::open(path)?;
        let version = FileVersion::of(&file.metadata()?);
        let Some(book) = Self::of_copy(file, path, format, plies)? else { return Ok(None) };
        let contents = hashed(path).map_err(io::Error::other)?;
        if FileVersion::of(&path.metadata()?) != version {
            return Err(io::Error::other("the book was written while it was read"));
        }
        Ok(Some(Self { contents: Some(contents), ..book }))
    }

    /// As [`IndexedBook::new`], from a file that nobody else writes. Messages call it `path`.
    pub(crate) fn of_copy(
        mut file: File,
        path: &Path,
        format: &'static str,
        plies: usize,
    ) -> io::Result<Option<Self>> {
        file.rewind()?;
        let mut reader = BufReader::with_capacity(BUFFER_BYTES, (&file).take(u32::MAX.into()));
        if reader.fill_buf()?.contains(&0) {
            return Ok(None);
        }
        let (mut lines, mut hasher, mut line, mut start) =
            (Vec::new(), Hasher::new(), Vec::new(), 0);
        while let length @ 1.. = reader.read_until(b'\n', &mut line)? as u32 {
            let text = unmarked(&line).trim_ascii();
            if !text.is_empty() && !text.starts_with(b"#") {
                lines.push([start, start + length]);
                hasher.update(text);
                hasher.update(b"\n");
            }
            start += length;
            line.clear();
        }
        if lines.len() <= MOST_LINES_READ_WHOLE {
            return Ok(None);
        }
        Ok(Some(Self {
            path: path.to_owned(),
            contents: None,
            format,
            plies,
            skips_invalid: false,
            file: file.into(),
            lines,
            sha256: hasher.finish(),
        }))
    }

    pub(crate) fn opening(&self, rules: &dyn Rules, position: u64) -> Result<Opening, Invalid> {
        let index = (position % self.lines.len() as u64) as usize;
        let line = self.lines[index];
        let error = match self.read(rules, line) {
            Ok(Some(opening)) => return Ok(opening),
            Ok(None) => self.placed(Invalid::new("this game ends within `plies`"), line),
            Err(error) if self.skips_invalid => error,
            Err(mut error) => {
                error.reason +=
                    "; to leave out such lines, set `skip_invalid = true` under [openings]";
                return Err(error);
            }
        };
        tracing::warn!("{error}; another opening is played instead");
        // From the far end of the order, so that no other pair changes.
        let substitutes = self.lines.iter().rev().cycle().skip(index).take(MOST_SUBSTITUTES_TRIED);
        substitutes.filter_map(|&line| self.read(rules, line).ok()?).next().ok_or(error)
    }

    /// The first doubt about how one of the first lines is read.
    pub(crate) fn first_warning(&self, rules: &dyn Rules) -> Option<Invalid> {
        self.lines.iter().take(LINES_TRIED_FOR_WARNINGS).find_map(|&line| {
            Some(self.placed(Invalid::new(self.entry(rules, line).ok()?.warning?), line))
        })
    }

    /// Reads every line, in the file's order, unless bad ones do no harm.
    pub(crate) fn check(&self, rules: &dyn Rules) -> Result<(), Invalid> {
        let mut lines = if self.skips_invalid { Vec::new() } else { self.lines.clone() };
        lines.sort_unstable();
        lines.into_iter().try_for_each(|line| self.read(rules, line).map(drop))
    }

    fn read(&self, rules: &dyn Rules, line: [u32; 2]) -> Result<Option<Opening>, Invalid> {
        let opening = self.entry(rules, line).and_then(|it| checked_opening(rules, it, self.plies));
        opening.map_err(|error| self.placed(error, line))
    }

    fn entry(&self, rules: &dyn Rules, [start, end]: [u32; 2]) -> Result<Entry, Invalid> {
        let mut bytes = vec![0; (end - start) as usize];
        self.file
            .read_exact_at(&mut bytes, start.into())
            .map_err(|cause| Invalid::new(format!("cannot read the file any more: {cause}")))?;
        let mut found = None;
        rules.read_entries(self.format, &bytes, Reading::openings(self.plies), &mut |entry| {
            found = Some(entry?);
            Ok(())
        })?;
        found.ok_or_else(|| Invalid::new("this line holds no opening"))
    }

    fn placed(&self, mut error: Invalid, [start, _]: [u32; 2]) -> Invalid {
        error.place = self.line_number(start).ok().map(Place::Line);
        error.in_file(&self.path)
    }

    fn line_number(&self, offset: u32) -> io::Result<usize> {
        let (mut buffer, mut number) = (vec![0; BUFFER_BYTES], 1);
        for start in (0..offset as usize).step_by(BUFFER_BYTES) {
            let part = &mut buffer[..BUFFER_BYTES.min(offset as usize - start)];
            self.file.read_exact_at(part, start as u64)?;
            number += memchr::memchr_iter(b'\n', part).count();
        }
        Ok(number)
    }
}
