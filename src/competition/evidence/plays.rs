//! Whether two engines play the same games again when a start comes round again.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use joust_core::Seed;

use super::FEWEST_RETURNS;
use crate::job::PairResult;

/// Returns to a start have run dry if fewer than one in so many bring anything new.
const RETURNS_FOR_EACH_NEW: u64 = 10;

/// The games of a pair.
#[derive(Clone, Copy, Debug)]
struct Play {
    hash: u64,
    conditions: u64,
    has_forfeit: bool,
}

/// What is known of engines that have not been seen to vary of their own accord.
#[derive(Clone, Debug, Default)]
struct Seen {
    /// The first play in each situation.
    firsts: HashMap<Seed, Play>,
    /// The other plays that had no forfeit, and the conditions that they were played under.
    others: HashSet<(Seed, u64)>,
    other_conditions: HashSet<(Seed, u64)>,
    /// The pairs that returned to a situation, and brought another play or another forfeit.
    new_returns: u64,
    /// The pairs since the last new situation, and how many of them were such.
    latest: [u64; 2],
}

/// A forfeit can cut short games that are otherwise the same, and so can other conditions change them.
/// Neither shows that the engines vary, so it makes that pair count, but not the ones that repeat.
#[derive(Clone, Debug)]
pub(super) struct Plays(Option<Box<Seen>>);

impl Default for Plays {
    fn default() -> Self {
        Self(Some(Box::default()))
    }
}

impl Plays {
    /// Notes a pair, and says whether it repeats an earlier one.
    pub(super) fn add(&mut self, pair: &PairResult) -> bool {
        let is_repeat = self.0.as_mut().zip(pair.play_hash).and_then(|(seen, hash)| {
            let results = [pair.score, pair.margin.unwrap_or(0.0) + 0.0].map(f64::to_bits);
            let hash = results.into_iter().fold(Seed(hash), Seed::numbered).0;
            let play = Play { hash, conditions: pair.conditions, has_forfeit: pair.has_forfeit() };
            seen.add(pair.situation(), play)
        });
        if is_repeat.is_none() {
            self.0 = None;
        }
        is_repeat == Some(true)
    }

    pub(super) fn vary(&self) -> bool {
        self.0.is_none()
    }

    pub(super) fn are_steady(&self) -> bool {
        self.0.as_ref().is_some_and(|seen| seen.new_returns == 0)
    }

    /// The pairs that brought anything new, unless the engines vary, and so all of them do.
    pub(super) fn most_pairs(&self) -> Option<u64> {
        self.0.as_ref().map(|seen| seen.firsts.len() as u64 + seen.new_returns)
    }

    /// Whether a whole further pass through the book has brought next to nothing.
    pub(super) fn have_run_dry(&self) -> bool {
        self.0.as_ref().is_some_and(|seen| {
            let [returns, new] = seen.latest;
            returns >= FEWEST_RETURNS.max(seen.firsts.len() as u64)
                && RETURNS_FOR_EACH_NEW * new < returns
        })
    }
}

impl Seen {
    /// Says whether the play is a repeat, or gives `None` if it shows that the engines vary.
    fn add(&mut self, situation: Seed, play: Play) -> Option<bool> {
        let first = match self.firsts.entry(situation) {
            Entry::Occupied(first) => *first.get(),
            Entry::Vacant(place) => {
                place.insert(play);
                self.latest = [0; 2];
                return Some(false);
            }
        };
        self.latest[0] += 1;
        if play.hash == first.hash || self.others.contains(&(situation, play.hash)) {
            return Some(true);
        }
        if !play.has_forfeit {
            let differs_from_first = !first.has_forfeit && first.conditions == play.conditions;
            if differs_from_first || !self.other_conditions.insert((situation, play.conditions)) {
                return None;
            }
            self.others.insert((situation, play.hash));
        }
        self.new_returns += 1;
        self.latest[1] += 1;
        Some(false)
    }
}
