//! The openings of a run, in the order of play.

use std::sync::Arc;

use joust_core::archive::Entry;
use joust_core::erased::Rules;
use joust_core::{Invalid, Opening, Seed};

use super::IndexedBook;

#[derive(Clone)]
pub(crate) enum Book {
    Listed(Arc<[Opening]>),
    Indexed(Arc<IndexedBook>),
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
            Self::Dealt(seed) => Ok(rules.deal(seed.numbered(position)).unwrap_or_default()),
        }
    }

    /// Reads what has been left until it is played.
    pub(crate) fn check(&self, rules: &dyn Rules) -> Result<(), Invalid> {
        if let Self::Indexed(book) = self { book.check(rules) } else { Ok(()) }
    }
}

/// The opening that a record of a book stands for.
pub(crate) fn checked_opening(
    rules: &dyn Rules,
    Entry { place, record, .. }: Entry,
) -> Result<Opening, Invalid> {
    let moves = record.moves.into_iter().map(|mv| mv.text).collect();
    let opening = rules.opening_from(Opening { start: record.start, moves });
    let opening = opening.map_err(|error| error.at(place))?;
    if !rules.is_playable(&opening).map_err(|error| error.at(place))? {
        let advice = "to use the beginnings of whole games, set `plies` under [openings]";
        return Err(Invalid::new(format!("this game is already over; {advice}")).at(place));
    }
    Ok(opening)
}
