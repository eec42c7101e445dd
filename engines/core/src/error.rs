//! Errors for input that games and bots refuse.

use std::fmt;
use std::path::{Path, PathBuf};

/// Where in a file something stands. Both kinds count from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// A line of a text file.
    Line(usize),
    /// A record of a binary file.
    Record(usize),
}

/// Input that was refused: the cause, and the place where it is known.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Invalid {
    /// The cause, in lower case and without a full stop.
    pub reason: String,
    /// The place in the file.
    pub place: Option<Place>,
    /// The file.
    pub file: Option<PathBuf>,
}

impl Invalid {
    /// An error with no place yet.
    pub fn new(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), place: None, file: None }
    }

    /// Adds the place, unless a more precise one is known.
    #[must_use]
    pub fn at(mut self, place: Place) -> Self {
        self.place.get_or_insert(place);
        self
    }

    /// Adds the file, unless one is known.
    #[must_use]
    pub fn in_file(mut self, file: &Path) -> Self {
        self.file.get_or_insert_with(|| file.to_owned());
        self
    }
}

impl fmt::Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.file.as_deref().map(Path::display), self.place) {
            (Some(file), Some(Place::Line(line))) => write!(f, "{file}:{line}: ")?,
            (Some(file), Some(Place::Record(record))) => write!(f, "{file}, record {record}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, Some(Place::Line(line))) => write!(f, "line {line}: ")?,
            (None, Some(Place::Record(record))) => write!(f, "record {record}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.reason)
    }
}

impl std::error::Error for Invalid {}

/// Why a move was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MoveError {
    /// The text is no move in this game's notation.
    #[error("not a move")]
    Garbled,
    /// The move breaks the rule named.
    #[error("illegal: {0}")]
    Illegal(String),
}
