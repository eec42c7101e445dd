//! Pairs that a second run has played on the same seed, which may be copies of the first run's.
//!
//! To leave out just those that went as before would favour the rarer results. So the pairs that
//! two engines have played again are left out together, or all count.

use std::collections::{BTreeMap, HashMap, HashSet};

use joust_core::Seed;

use super::game::Play;
use super::repeats::meeting;
use super::samples::Sample;
use crate::job::{GameResult, PairResult};

/// With more than one copy in so many pairs, the seed is taken to decide the games.
const PAIRS_PER_COPY: usize = 20;

/// The pairs that some engines have played again, for the same time and under the same conditions.
#[derive(Default)]
struct Rematch {
    samples: Vec<Sample>,
    /// How many of them went just as before.
    copies: usize,
}

#[derive(Default)]
pub(super) struct Copies {
    /// The hashes of each game so far, with and without its course.
    seen: HashSet<Seed>,
    /// How often a seed has been played by a lineup under some conditions.
    turns: HashMap<Seed, u64>,
    rematches: BTreeMap<u64, Rematch>,
}

/// A hash of how a game went. A referee shows no moves, so only the results tell its games apart.
fn course(moves: Seed, game: &GameResult, pair: &PairResult) -> Seed {
    let seats = game.seats.iter().filter(|_| !pair.players.is_head_to_head());
    let results = seats.filter_map(|seat| seat.points).chain(game.margin).chain([game.score()]);
    results.fold(moves, |hash, result| hash.numbered((result as f32 + 0.0).to_bits().into()))
}

impl Copies {
    /// Gives a sample back if any of its games has a new seed, and otherwise keeps it until the
    /// end. A single game may be the copy of one in a pair, so the pairs must come first.
    pub(super) fn screen(&mut self, sample: Sample) -> Option<Sample> {
        let meeting = meeting(&sample.pair);
        let mut is_new = false;
        let mut is_copy = true;
        let mut rematch = meeting;
        for ((lineup, play), game) in sample.plays.iter().zip(&sample.pair.games) {
            let &Play { luck: Some(luck), whole: Some(moves), opening, conditions, .. } = play
            else {
                is_new = true;
                continue;
            };
            let opening = opening.unwrap_or_default();
            let task = meeting.numbered(*lineup as u64).numbered(luck.0).numbered(opening.0);
            is_new |= self.seen.insert(task);
            is_copy &= !self.seen.insert(task.numbered(course(moves, game, &sample.pair).0));
            let turn = self.turns.entry(task.numbered(conditions.0)).or_default();
            *turn += 1;
            rematch = meeting.numbered(conditions.0).numbered(*turn);
        }
        if is_new {
            return Some(sample);
        }
        let rematch = self.rematches.entry(rematch.0).or_default();
        rematch.copies += usize::from(is_copy);
        rematch.samples.push(sample);
        None
    }

    /// The samples that were kept and that count, and the number of games that are left out.
    pub(super) fn settle(self) -> (Vec<Sample>, usize) {
        let mut counting = Vec::new();
        let mut left_out = 0;
        for Rematch { samples, copies } in self.rematches.into_values() {
            if copies * PAIRS_PER_COPY > samples.len() {
                left_out += samples.iter().map(|sample| sample.pair.games.len()).sum::<usize>();
            } else {
                counting.extend(samples);
            }
        }
        (counting, left_out)
    }
}
