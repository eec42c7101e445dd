//! Which deals of a hidden game a process has seen. It must not play one of them again, since it
//! could remember the cards of another seat.

use std::collections::HashSet;

use joust_core::Seed;

/// A process that has seen so many is ended, which bounds this record to some hundred kilobytes.
const MOST_MARKS: usize = 14_000;

/// All that the hidden cards of a game can follow from.
#[derive(Clone, Copy)]
pub(super) struct Deal {
    /// The job's seed. Other jobs have it too, such as those of a tuner's other candidates.
    seed: Seed,
    /// A digest of the book's line, which comes round again under other seeds.
    line: Option<Seed>,
}

impl Deal {
    pub(super) fn new(job_seed: Seed, start: Option<&str>) -> Self {
        let line = start.map(|line| Seed::default().labelled(line));
        Self { seed: job_seed, line }
    }

    fn marks(self) -> impl Iterator<Item = Seed> {
        self.line.into_iter().chain([self.seed])
    }
}

#[derive(Default)]
pub(super) struct SeenDeals(HashSet<Seed>);

impl SeenDeals {
    pub(super) fn add(&mut self, deal: Deal) {
        self.0.extend(deal.marks());
    }

    pub(super) fn may_know(&self, deal: Deal) -> bool {
        deal.marks().any(|mark| self.0.contains(&mark))
    }

    pub(super) fn is_full(&self) -> bool {
        self.0.len() >= MOST_MARKS
    }
}
