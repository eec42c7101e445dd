//! A fixed set of pairings over a range of rounds. By itself it is a round-robin or a gauntlet.
//! Most other competitions play one batch after another.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use super::{Competition, Played};
use crate::job::{Entrant, Matchup, PairResult, Stage};
use crate::plan::{Definition, Rotation};
use crate::stats::Solved;

pub(super) struct Batch {
    entrants: Vec<Entrant>,
    index_of: HashMap<String, usize>,
    rotation: Rotation,
    played: Rc<Played>,
    pairings: Vec<[usize; 2]>,
    pub(super) stage: Stage,
    rounds: Range<u64>,
    /// The place of the next matchup in the whole order, which includes those already played.
    cursor: u64,
    remaining: u64,
}

impl Batch {
    /// A batch with nothing to play until it is given pairings.
    pub(super) fn new(entrants: Vec<Entrant>, rotation: Rotation) -> Self {
        Self {
            index_of: entrants.iter().map(|entrant| entrant.name.clone()).zip(0..).collect(),
            entrants,
            rotation,
            played: Rc::default(),
            pairings: Vec::new(),
            stage: Stage::Main,
            rounds: 0..0,
            cursor: 0,
            remaining: 0,
        }
    }

    /// An empty batch between the engines of a definition.
    pub(super) fn of_engines(definition: &Definition) -> Self {
        let entrants = definition.engine_names().map(Entrant::plain).collect();
        Self::new(entrants, definition.rotation())
    }

    /// Goes on with these pairings, each of which plays every round that it has not played yet.
    pub(super) fn play(&mut self, pairings: Vec<[usize; 2]>, stage: Stage, rounds: Range<u64>) {
        self.remaining = 0;
        self.pairings = pairings;
        for pairing in &mut self.pairings {
            let names = |pairing: [usize; 2]| pairing.map(|index| &*self.entrants[index].name);
            // The order of the entrants goes into the seed, so it stays as it was first played,
            // unless it decides who has the one side that is played.
            let is_one_sided = self.rotation.is_one_sided();
            if !is_one_sided && self.played.has_order(names([pairing[1], pairing[0]])) {
                pairing.reverse();
            }
            let played = self.played.count(names(*pairing), rounds.clone());
            self.remaining += rounds.end - rounds.start - played;
        }
        self.stage = stage;
        self.rounds = rounds;
        self.cursor = 0;
    }

    /// Goes on with these pairings for so many rounds after the last.
    pub(super) fn play_on(&mut self, pairings: Vec<[usize; 2]>, stage: Stage, rounds: u64) {
        let first = self.rounds.end;
        self.play(pairings, stage, first..first + rounds);
    }

    pub(super) fn entrants(&self) -> &[Entrant] {
        &self.entrants
    }

    /// The indices of a pair's entrants, if both are among its own.
    pub(super) fn pairing_of(&self, pair: &PairResult) -> Option<[usize; 2]> {
        let [first, second] = pair.names().map(|name| self.index_of.get(name).copied());
        Some([first?, second?])
    }

    /// Counts the result of a matchup that it handed out, and gives the pairing.
    pub(super) fn take(&mut self, pair: &PairResult) -> [usize; 2] {
        self.remaining -= 1;
        self.pairing_of(pair).expect("a result is of a matchup that was handed out")
    }
}

impl Competition for Batch {
    // It leaves these jobs out from now on. Nothing may have been handed out yet.
    fn begin(&mut self, played: &Rc<Played>) -> Solved<()> {
        self.played = Rc::clone(played);
        let pairings = std::mem::take(&mut self.pairings);
        self.play(pairings, self.stage, self.rounds.clone());
        Ok(())
    }

    // It goes round by round, so that a run is balanced whenever it stops, and more rounds extend it.
    fn next(&mut self) -> Option<Matchup> {
        let width = self.pairings.len() as u64;
        while self.cursor < width * (self.rounds.end - self.rounds.start) {
            let round = self.rounds.start + self.cursor / width;
            let pairing = self.pairings[(self.cursor % width) as usize];
            self.cursor += 1;
            let entrants = pairing.map(|index| &self.entrants[index]);
            if !self.played.has(entrants.map(|entrant| &*entrant.name), round) {
                let entrants = entrants.map(Entrant::clone);
                return Some(Matchup::new(entrants, self.rotation, self.stage, round));
            }
        }
        None
    }

    fn record(&mut self, pair: &PairResult) -> Solved<()> {
        self.take(pair);
        Ok(())
    }

    fn remaining(&self) -> u64 {
        self.remaining
    }
}

/// Every two of so many entrants.
pub(super) fn all_pairings(entrants: usize) -> Vec<[usize; 2]> {
    (0..entrants).flat_map(|one| (one + 1..entrants).map(move |other| [one, other])).collect()
}
