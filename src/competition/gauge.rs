//! Leads by a run's measure, for the competitions that only add them up.

use crate::job::{Duel, FullMargin};
use crate::plan::Measuring;

#[derive(Clone, Copy, Debug)]
pub(super) struct Gauge {
    pub(super) measuring: Measuring,
    largest_seen: f64,
}

impl Gauge {
    pub(super) fn new(measuring: Measuring) -> Self {
        Self { measuring, largest_seen: 0.0 }
    }

    /// By how much a pair's first entrant was ahead: its margin, or its score less a half.
    pub(super) fn lead(&mut self, pair: &Duel) -> FullMargin {
        self.largest_seen = self.largest_seen.max(pair.largest_margin);
        if self.measuring.is_by_margin() {
            pair.margin
        } else {
            FullMargin { known: pair.score - 0.5, worsts: 0.0 }
        }
    }

    /// A lead as a number, by what has been seen so far.
    pub(super) fn value(&self, lead: FullMargin) -> f64 {
        lead.at(self.measuring.worst(self.largest_seen))
    }

    pub(super) fn scale(&self) -> crate::stats::Scale {
        self.measuring.scale(self.largest_seen)
    }
}
