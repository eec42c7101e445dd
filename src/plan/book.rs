//! The openings of a run, in the order of play.

use std::sync::Arc;

use joust_core::archive::Entry;
use joust_core::erased::Rules;
use joust_core::{Invalid, Opening, Seed};
use rand::seq::SliceRandom;

use super::{IndexedBook, Openings};

/// Leads from a run's seed to that of its book.
const LABEL: &str = "openings";

#[derive(Clone)]
pub(crate) enum Book {
    Listed(Arc<[Opening]>),
    Indexed(Arc<IndexedBook>),
    /// By the run's seed.
    Dealt(Seed),
}

impl Book {
    /// The opening at a position in the order of play. A book that runs out starts again.
    pub(crate) fn opening(&self, rules: &dyn Rules, position: u64) -> Result<Opening, Invalid> {
        match self {
            Self::Listed(openings) => {
                Ok(openings[(position % openings.len() as u64) as usize].clone())
            }
            Self::Indexed(book) => book.opening(rules, position),
            Self::Dealt(seed) => {
                Ok(rules.deal(seed.labelled(LABEL).numbered(position)).unwrap_or_default())
            }
        }
    }

    /// The book in the order that another seed gives it.
    pub(super) fn reseeded(&self, described: &Openings, from: Seed, to: Seed) -> Self {
        match self {
            Self::Listed(openings) => Self::Listed(described.rearranged(openings, from, to).into()),
            Self::Indexed(book) => {
                let mut book = IndexedBook::clone(book);
                book.lines = described.rearranged(&book.lines, from, to);
                Self::Indexed(book.into())
            }
            Self::Dealt(_) => Self::Dealt(to),
        }
    }

    /// Reads what has been left until it is played.
    pub(crate) fn check(&self, rules: &dyn Rules) -> Result<(), Invalid> {
        if let Self::Indexed(book) = self { book.check(rules) } else { Ok(()) }
    }
}

impl Openings {
    /// Puts a book into the order of play that a run's seed gives.
    pub(crate) fn arrange<T>(&self, book: &mut [T], seed: Seed) {
        if self.shuffled {
            book.shuffle(&mut self.seed.unwrap_or(seed).labelled(LABEL).generator());
        }
        book.rotate_left((self.offset % book.len() as u64) as usize);
    }

    fn rearranged<T: Clone>(&self, arranged: &[T], from: Seed, to: Seed) -> Vec<T> {
        let mut places_in_file = Vec::from_iter(0..arranged.len());
        self.arrange(&mut places_in_file, from);
        let mut book = arranged.to_vec();
        for (place, opening) in places_in_file.into_iter().zip(arranged) {
            book[place] = opening.clone();
        }
        self.arrange(&mut book, to);
        book
    }
}

/// The opening that a record of a book stands for. There is none for a game that was to be cut
/// short after `plies`, or was drawn by weights, and ends before that.
pub(crate) fn checked_opening(
    rules: &dyn Rules,
    Entry { place, record, weight, .. }: Entry,
    plies: usize,
) -> Result<Option<Opening>, Invalid> {
    let moves = record.moves.into_iter().map(|mv| mv.text).collect();
    let opening = rules.opening_from(Opening { start: record.start, moves });
    let opening = opening.map_err(|error| error.at(place))?;
    if rules.is_playable(&opening).map_err(|error| error.at(place))? {
        return Ok(Some(opening));
    }
    let advice = match opening.moves.len() {
        0 => "",
        _ if plies < usize::MAX || weight.is_some() => return Ok(None),
        _ => "; to use the beginnings of whole games, set `plies` under [openings]",
    };
    Err(Invalid::new(format!("this game is already over{advice}")).at(place))
}
