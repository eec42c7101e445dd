//! A fixed set of pairings over a range of rounds. By itself it is a round-robin or a gauntlet;
//! the other competitions play one batch after another.

use std::collections::HashSet;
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
    /// The jobs that were played before, by pairing and round.
    left_out: HashSet<([usize; 2], u64)>,
    issued: u64,
    recorded: u64,
    /// The places in the whole order of the next job to hand out, and of the next to take back.
    cursors: [u64; 2],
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
            left_out: HashSet::new(),
            issued: 0,
            recorded: 0,
            cursors: [0; 2],
        }
    }

    pub(super) fn on(self, openings: OpeningRange) -> Self {
        Self { openings, ..self }
    }

    /// Goes on with other pairings between the same entrants.
    pub(super) fn restart(&mut self, pairings: Vec<[usize; 2]>, rounds: Range<u64>) {
        (self.pairings, self.rounds, self.issued, self.recorded) = (pairings, rounds, 0, 0);
        self.cursors = [0; 2];
    }

    /// Skips these of its jobs. None may have been handed out yet.
    pub(super) fn leave_out(&mut self, jobs: HashSet<([usize; 2], u64)>) {
        self.left_out = jobs;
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
        self.advance(1)
    }

    // Round by round, so that a run is balanced whenever it stops, and more rounds extend it.
    fn advance(&mut self, cursor: usize) -> ([usize; 2], u64) {
        let (width, index) = (self.pairings.len() as u64, &mut self.cursors[cursor]);
        loop {
            let job =
                (self.pairings[(*index % width) as usize], self.rounds.start + *index / width);
            *index += 1;
            if !self.left_out.contains(&job) {
                return job;
            }
        }
    }
}

impl Competition for Batch {
    fn next(&mut self) -> Next {
        if self.issued == self.planned() {
            return if self.is_over() { Next::Done } else { Next::Wait };
        }
        let (pairing, round) = self.advance(0);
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
            - self.left_out.len() as u64
    }
}
