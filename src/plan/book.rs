//! The openings of a run, in the order of play.

use std::sync::Arc;

use joust_core::erased::Rules;
use joust_core::{Opening, Seed};

#[derive(Clone)]
pub(crate) enum Book {
    Listed(Arc<[Opening]>),
    Dealt(Seed),
}

impl Book {
    /// The opening at a position in the order of play. A book that runs out starts again.
    pub(crate) fn opening(&self, rules: &dyn Rules, position: u64) -> Opening {
        match self {
            Self::Listed(openings) => openings[(position % openings.len() as u64) as usize].clone(),
            Self::Dealt(seed) => rules.deal(seed.numbered(position)).unwrap_or_default(),
        }
    }
}
