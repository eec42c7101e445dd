//! Keeping count of the bad records that were passed over.

use std::collections::HashSet;
use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::path::Path;

use super::files::unpacked_name;
use super::{RecordFile, files_at, packing_of};
use crate::{Invalid, Observer, OptionSpec, Options};

/// So many causes are kept and shown.
const SHOWN: usize = 5;

/// What becomes of a bad record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BadRecords {
    /// It is left out, and reported.
    Skip,
    /// It ends the reading.
    Refuse,
}

impl BadRecords {
    /// The option `strict`, for a tool that reads archives.
    pub fn option() -> OptionSpec {
        OptionSpec::flag("strict", false, "Refuse a bad record, rather than skip it")
    }

    /// What a declared [`BadRecords::option`] asks for.
    pub fn from_options(options: &Options) -> Self {
        if options.flag("strict") { Self::Refuse } else { Self::Skip }
    }
}

/// Takes a bad record. An error ends the reading.
pub type Skip<'a> = dyn FnMut(Invalid) -> Result<(), Invalid> + 'a;

/// The bad records so far. It is shown as their number and the first few places and causes.
#[derive(Clone, Debug)]
pub struct Skipped {
    policy: BadRecords,
    count: u64,
    first: Vec<Invalid>,
}

impl Skipped {
    /// None yet.
    pub fn new(policy: BadRecords) -> Self {
        Self { policy, count: 0, first: Vec::new() }
    }

    /// Counts a bad record, or gives the error back if such records are refused.
    pub fn add(&mut self, error: Invalid) -> Result<(), Invalid> {
        if self.policy == BadRecords::Refuse {
            return Err(error);
        }
        self.count += 1;
        if self.first.len() < SHOWN {
            self.first.push(error);
        }
        Ok(())
    }

    /// Hands `read` the path and bytes of each of the [`files_at`] a path, unpacked, and a function
    /// for its bad records. Among several files, one that cannot be read at all is one bad record.
    pub fn read_files(
        &mut self,
        path: &Path,
        extensions: &[&str],
        max_bytes: u64,
        mut read: impl FnMut(&Path, &[u8], &mut Skip) -> Result<(), Invalid>,
    ) -> Result<(), Invalid> {
        let files = files_at(path, extensions)?;
        if files.is_empty() {
            let reason = format!("the folder holds no .{} file", extensions.join(" or ."));
            return Err(Invalid::new(reason).in_file(path));
        }
        // A packed file is often kept beside what was unpacked from it, which must not count twice.
        let may_have_copies = files.len() > 1 && files.iter().any(|it| packing_of(it).is_some());
        let hasher = RandomState::new();
        let mut earlier = HashSet::new();
        for file in &files {
            let mut opened = match RecordFile::open(file, extensions, max_bytes) {
                Ok(opened) => opened,
                Err(error) if file == path => return Err(error),
                Err(error) => {
                    self.add(error)?;
                    continue;
                }
            };
            let names = opened.names().to_vec();
            let mut hashes = Vec::new();
            for (part, name) in names.iter().enumerate() {
                let mut skip = |error: Invalid| self.add(error.in_file(name));
                let outcome = opened.read(part).and_then(|bytes| {
                    if may_have_copies {
                        let hash = hasher.hash_one((unpacked_name(name), &bytes));
                        hashes.push(hash);
                        if earlier.contains(&hash) {
                            return Ok(());
                        }
                    }
                    read(name, &bytes, &mut skip)
                });
                match outcome {
                    Err(error) if file == path && names.len() == 1 => {
                        return Err(error.in_file(name));
                    }
                    Err(error) => skip(error)?,
                    Ok(()) => {}
                }
            }
            earlier.extend(hashes);
        }
        Ok(())
    }

    /// How many there were.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// Warns a tool's observer of them, if there were any.
    pub fn report(&self, observer: &dyn Observer) {
        if self.count > 0 {
            observer.warning(&self.to_string());
        }
    }
}

/// As [`Skipped::read_files`], where the first bad record ends the reading.
pub fn read_files(
    path: &Path,
    extensions: &[&str],
    max_bytes: u64,
    mut read: impl FnMut(&Path, &[u8]) -> Result<(), Invalid>,
) -> Result<(), Invalid> {
    let mut skipped = Skipped::new(BadRecords::Refuse);
    skipped.read_files(path, extensions, max_bytes, |name, bytes, _| read(name, bytes))
}

impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plural = if self.count == 1 { "" } else { "s" };
        write!(f, "skipped {} record{plural}:", self.count)?;
        self.first.iter().try_for_each(|error| write!(f, "\n  {error}"))?;
        match self.count - self.first.len() as u64 {
            0 => Ok(()),
            more => write!(f, "\n  and {more} more"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Place;

    #[test]
    fn all_are_counted_and_the_first_are_shown() {
        let mut skipped = Skipped::new(BadRecords::Skip);
        for line in 1..=7 {
            skipped.add(Invalid::new("bad").at(Place::Line(line))).unwrap();
        }
        let text = skipped.to_string();
        assert!(text.starts_with("skipped 7 records:\n  line 1: bad\n"), "{text}");
        assert!(text.ends_with("line 5: bad\n  and 2 more"), "{text}");
        assert!(Skipped::new(BadRecords::Refuse).add(Invalid::new("bad")).is_err());
    }
}
