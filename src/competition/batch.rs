//! A fixed set of pairings over a range of rounds. By itself it is a round-robin or a gauntlet;
//! the other competitions play one batch after another.

use std::ops::Range;

use super::{Competition, Next};
use crate::job::{Entrant, Matchup, PairResult};
use crate::plan::Seating;

/// Maps rounds to openings, so that a tuner can keep some of a small book back.
#[derive(Clone, Copy, Debug)]
pub(super) struct OpeningRange {
    pub(super) first: u64,
    pub(super) count: u64,
}

impl OpeningRange {
    pub(super) const WHOLE_BOOK: Self = Self { first: 0, count: u64::MAX };

    pub(super) fn opening(self, round: u64) -> u64 {
        self.first + round % self.count
    }
}

pub(super) struct Batch {
    entrants: Vec<Entrant>,
    pairings: Vec<[usize; 2]>,
    rounds: Range<u64>,
    seats: Seating,
    openings: OpeningRange,
    issued: u64,
    recorded: u64,
}

impl Batch {
    pub(super) fn new(
        entrants: Vec<Entrant>,
        pairings: Vec<[usize; 2]>,
        rounds: Range<u64>,
        seats: Seating,
    ) -> Self {
        Self {
            entrants,
            pairings,
            rounds,
            seats,
            openings: OpeningRange::WHOLE_BOOK,
            issued: 0,
            recorded: 0,
        }
    }

    pub(super) fn on(self, openings: OpeningRange) -> Self {
        Self { openings, ..self }
    }

    /// Goes on with other pairings between the same entrants.
    pub(super) fn restart(&mut self, pairings: Vec<[usize; 2]>, rounds: Range<u64>) {
        (self.pairings, self.rounds, self.issued, self.recorded) = (pairings, rounds, 0, 0);
    }

    pub(super) fn entrants(&self) -> &[Entrant] {
        &self.entrants
    }

    pub(super) fn rounds(&self) -> Range<u64> {
        self.rounds.clone()
    }

    pub(super) fn remaining(&self) -> u64 {
        self.planned() - self.recorded
    }

    /// Counts a result, and says which pairing and round it belongs to.
    pub(super) fn take_result(&mut self) -> ([usize; 2], u64) {
        self.recorded += 1;
        self.job(self.recorded - 1)
    }

    // Round by round, so that a run is balanced whenever it stops, and more rounds extend it.
    fn job(&self, index: u64) -> ([usize; 2], u64) {
        let width = self.pairings.len() as u64;
        (self.pairings[(index % width) as usize], self.rounds.start + index / width)
    }
}

impl Competition for Batch {
    fn next(&mut self) -> Next {
        if self.issued == self.planned() {
            return if self.is_over() { Next::Done } else { Next::Wait };
        }
        let (pairing, round) = self.job(self.issued);
        self.issued += 1;
        Next::Play(Box::new(Matchup {
            entrants: pairing.map(|entrant| self.entrants[entrant].clone()),
            seats: self.seats,
            round,
            opening: self.openings.opening(round),
        }))
    }

    fn record(&mut self, _: &PairResult) {
        self.take_result();
    }

    fn is_over(&self) -> bool {
        self.remaining() == 0
    }

    fn planned(&self) -> u64 {
        self.pairings.len() as u64 * (self.rounds.end - self.rounds.start)
    }
}
