//! Files of many records, of which a few may be bad.
//!
//! A reader hands on each record as an [`Entry`], or as the error that spoils it, and goes on with
//! the next. The caller decides whether to stop.
//!
//! ```
//! use joust_core::archive::{Entry, EntrySink, Reading};
//! use joust_core::{GameRecord, Invalid, text};
//!
//! /// Reads lines such as `ann beat bo`.
//! fn read<G>(_: &G, bytes: &[u8], _: Reading, sink: &mut EntrySink) -> Result<(), Invalid> {
//!     for (place, line) in text::lines(&text::decode(bytes)?) {
//!         sink(match line.split_once(" beat ") {
//!             Some((winner, loser)) => {
//!                 let players = [winner.to_owned(), loser.to_owned()];
//!                 Ok(Entry::new(place, GameRecord { players, score: Some(1.0), ..Default::default() }))
//!             }
//!             None => Err(Invalid::new("expected `NAME beat NAME`").at(place)),
//!         })?;
//!     }
//!     Ok(())
//! }
//! ```

mod annotations;
mod files;
mod format;
mod packed;
pub mod pgn;
mod skipped;
pub mod table;
mod zstd;

use std::collections::BTreeMap;

pub use annotations::{Annotations, Notation};
pub use files::{extension_of, files_at, first_kind_at, packing_of};
pub use format::ArchiveFormat;
pub use packed::RecordFile;
pub use skipped::{BadRecords, Skip, Skipped, read_files};

use crate::{Detail, GameRecord, Invalid, Options, Place, Side};

/// How much of each record is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reading {
    /// Whether the moves are.
    pub detail: Detail,
    /// The most moves to read. Whatever is wrong with later ones is no fault of the record.
    pub plies: usize,
}

impl Reading {
    /// The players, the result and the [`Transcript`].
    pub const RESULTS: Self = Self { detail: Detail::Results, plies: usize::MAX };
    /// Whole games, checked.
    pub const GAMES: Self = Self::openings(usize::MAX);

    /// The first moves of each game, checked.
    pub const fn openings(plies: usize) -> Self {
        Self { detail: Detail::Moves, plies }
    }
}

impl From<Detail> for Reading {
    fn from(detail: Detail) -> Self {
        Self { detail, plies: usize::MAX }
    }
}

/// What an export says of a game beyond its record. Names are words in lower case. Values are
/// printable and hold none of `[]\;"`, since some formats have no escapes.
pub type Tags = BTreeMap<String, String>;

/// In formats with named tags, those of [`Tags`] begin so: `pair` is `JoustPair`.
const TAG_PREFIX: &str = "Joust";

/// The name that one of [`Tags`] has in PGN and PBN.
pub fn long_tag_name(name: &str) -> String {
    let (initial, rest) = name.split_at_checked(1).unwrap_or((name, ""));
    format!("{TAG_PREFIX}{}{rest}", initial.to_ascii_uppercase())
}

/// The name in [`Tags`] that a tag of PGN or PBN stands for, if it is one of them.
pub fn short_tag_name(name: &str) -> Option<String> {
    let (prefix, rest) = name.split_at_checked(TAG_PREFIX.len())?;
    prefix.eq_ignore_ascii_case(TAG_PREFIX).then(|| rest.to_ascii_lowercase())
}

/// The play of a game as its file gives it, unchecked. It tells which games share an opening and
/// which repeat others, for much less work than replaying them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Transcript {
    /// The position, or `None` for the standard one.
    pub start: Option<String>,
    /// How many of the moves the file marks as coming from a book.
    pub opening_length: usize,
    moves: String,
    length: usize,
}

impl Transcript {
    /// Adds a move, in a notation that [`Game::parse_move`](crate::Game::parse_move) reads.
    pub fn push(&mut self, mv: &str) {
        self.moves.extend([mv, " "]);
        self.length += 1;
    }

    /// Marks the last move as coming from a book, if all before it did.
    pub fn mark_book_move(&mut self) {
        self.opening_length += usize::from(self.opening_length + 1 == self.length);
    }

    /// The moves.
    pub fn moves(&self) -> impl Iterator<Item = &str> {
        self.moves.split_ascii_whitespace()
    }
}

/// A record, with what else its file says of it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Entry {
    /// Where it begins.
    pub place: Place,
    /// The game.
    pub record: GameRecord,
    /// Its play, under [`Detail::Results`].
    pub transcript: Transcript,
    /// What joust wrote beside it.
    pub tags: Tags,
    /// Those of the game's settings that the record states, such as the size of the board.
    pub settings: Options,
    /// The variant of the game that the record names, unless that is the standard one.
    pub variant: Option<String>,
    /// In a duplicate game, the side in the seats that the other table gives to its opponent:
    /// North and South in bridge.
    pub seated_first: Side,
    /// A doubt about how it was read.
    pub warning: Option<String>,
    /// In a book that weights its openings, how many of its draws fell on this one.
    pub weight: Option<u64>,
}

impl Entry {
    /// A record of which nothing else is known.
    pub fn new(place: Place, record: GameRecord) -> Self {
        let (transcript, tags, settings, variant, warning, weight) = Default::default();
        let seated_first = Side::First;
        Self { place, record, transcript, tags, settings, variant, seated_first, warning, weight }
    }
}

/// Takes each record of a file, or what is wrong with it and where. An error ends the reading.
pub type EntrySink<'a> = dyn FnMut(Result<Entry, Invalid>) -> Result<(), Invalid> + 'a;
