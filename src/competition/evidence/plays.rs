//! Whether two engines play the same games again when a start comes round again.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use joust_core::Seed;

use super::FEWEST_RETURNS;
use crate::job::Duel;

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
    /// Whether a pair has returned to a situation, and brought another play or another forfeit.
    has_new_return: bool,
    /// The pairs since the last new situation, and how many of them were such.
    latest: [u64; 2],
}

/// A forfeit can cut short games that are otherwise the same, and so can other conditions change them.
/// Neither shows that the engines vary, so it makes that pair count, but not the ones that repeat.
#[derive(Clone, Debug, Default)]
pub(super) struct Plays {
    /// Whether the engines are seen or known to vary.
    pub(super) vary: bool,
    /// There is none once they do, and none before a pair has shown its start.
    seen: Option<Box<Seen>>,
    /// The pairs that brought anything new.
    new: u64,
}

impl Plays {
    /// Notes a pair, and says whether it repeats an earlier one.
    pub(super) fn add(&mut self, pair: &Duel) -> bool {
        let mut is_repeat = Some(false);
        if let Some(situation) = pair.situation().filter(|_| !self.vary) {
            is_repeat = pair.play_hash.and_then(|hash| {
                let margin = if pair.has_margin { pair.margin.known } else { 0.0 };
                let results = [pair.score, margin + 0.0].map(f64::to_bits);
                let hash = results.into_iter().fold(Seed(hash), Seed::numbered).0;
                let play =
                    Play { hash, conditions: pair.conditions, has_forfeit: pair.has_forfeit };
                self.seen.get_or_insert_default().add(situation, play)
            });
        }
        match is_repeat {
            Some(is_repeat) => self.new += u64::from(!is_repeat),
            None => *self = Self { vary: true, ..Self::default() },
        }
        is_repeat == Some(true)
    }

    pub(super) fn are_steady(&self) -> bool {
        !self.vary && self.seen.as_ref().is_none_or(|seen| !seen.has_new_return)
    }

    /// The pairs that brought anything new, unless the engines vary, and so all of them do.
    pub(super) fn most_pairs(&self) -> Option<u64> {
        (!self.vary).then_some(self.new)
    }

    /// Whether a whole further pass through the book has brought next to nothing.
    pub(super) fn have_run_dry(&self) -> bool {
        self.seen.as_ref().is_some_and(|seen| {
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
        self.has_new_return = true;
        self.latest[1] += 1;
        Some(false)
    }
}
