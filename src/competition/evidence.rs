//! What the results of one pairing prove, with mere replays left out.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use joust_core::{Sample, Seed};

use crate::job::PairResult;
use crate::stats::Counts;

/// Engines that vary may still play a few pairs alike by chance.
const FEWEST_REPLAYS_TO_GIVE_UP: u64 = 50;

/// Tells replays from new evidence.
///
/// When an opening comes round again, deterministic engines play the same games again, which
/// proves nothing new. But once two completed pairs from one opening have differed, the engines are
/// known to vary, and then every pair counts, those that happen to be the same too.
///
/// A forfeit can cut short games that are otherwise the same, so one proves less. Pairs with
/// forfeits count in full as long as most returns to an opening bring play that is new.
#[derive(Clone, Debug, Default)]
pub(crate) struct Replays {
    /// For each situation seen, the play of its first pair without a forfeit.
    play_by_situation: HashMap<Seed, Option<u64>>,
    /// The other plays that were seen, which all have a forfeit.
    forfeited_plays: HashSet<(Seed, u64)>,
    /// The returns to a situation that brought new play, less those that did not.
    surplus_of_new_play: i64,
    is_known_to_vary: bool,
}

impl Replays {
    /// Notes a pair, and says whether it is a replay unless the engines turn out to vary.
    pub(crate) fn see(&mut self, situation: Seed, pair: &PairResult) -> bool {
        if self.is_known_to_vary {
            return false;
        }
        let entry = self.play_by_situation.entry(situation);
        let is_return = matches!(entry, Entry::Occupied(_));
        let completed = entry.or_default();
        let is_new = match pair.play_hash {
            Some(play) if pair.has_forfeit() => self.forfeited_plays.insert((situation, play)),
            Some(play) if completed.is_none_or(|first| first == play) => {
                completed.replace(play).is_none()
            }
            _ => {
                *self = Self { is_known_to_vary: true, ..Self::default() };
                return false;
            }
        };
        if is_return {
            self.surplus_of_new_play += if is_new { 1 } else { -1 };
        }
        is_return
    }

    /// Whether the pairs that looked like replays count after all.
    pub(crate) fn varies(&self) -> bool {
        self.is_known_to_vary || self.surplus_of_new_play > 0
    }
}

/// Figures over a pairing's samples, from the side of its first entrant.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    pub(crate) counts: Counts,
    /// The same for whoever had the first side, in pairs where both entrants had it.
    pub(crate) first_side: Counts,
    /// Of the samples that have one.
    pub(crate) margin: Sample,
}

impl Tally {
    fn add(&mut self, pair: &PairResult) {
        self.counts.add(pair.score);
        if let [one, other] = &pair.games[..] {
            self.first_side.add(one.score().midpoint(other.score()));
        }
        if let Some(margin) = pair.margin {
            self.margin.add(margin);
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Evidence {
    replays: Replays,
    all: Tally,
    distinct: Tally,
}

impl Evidence {
    pub(crate) fn add(&mut self, pair: &PairResult) {
        self.all.add(pair);
        if !self.replays.see(pair.situation(), pair) {
            self.distinct.add(pair);
        }
    }

    pub(crate) fn tally(&self) -> &Tally {
        if self.replays.varies() { &self.all } else { &self.distinct }
    }

    /// Whether its pairs count even when an opening comes round again.
    pub(crate) fn varies(&self) -> bool {
        self.replays.varies()
    }

    /// The pairs left out as replays.
    pub(crate) fn replays(&self) -> u64 {
        self.all.counts.total() - self.tally().counts.total()
    }

    /// Whether a whole further pass through the book, and not a short one, has shown nothing new.
    pub(crate) fn is_exhausted(&self) -> bool {
        self.replays() >= self.tally().counts.total().max(FEWEST_REPLAYS_TO_GIVE_UP)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::competition::simulation::pair;

    const FORFEIT: u64 = 99;

    fn counted(plays: &[(u64, Option<u64>)]) -> u64 {
        let mut evidence = Evidence::default();
        for &(opening_hash, play_hash) in plays {
            let mut pair = PairResult { opening_hash, play_hash, ..pair(["a", "b"], 1.0) };
            if play_hash >= Some(FORFEIT) {
                pair.games[0].termination = joust_core::Termination::Crash;
            }
            evidence.add(&pair);
        }
        evidence.tally().counts.total()
    }

    #[test]
    fn replays_count_only_once_the_engines_are_seen_or_known_to_vary() {
        let same = [(1, Some(10)), (2, Some(20)), (1, Some(10)), (2, Some(20))];
        assert_eq!(counted(&same), 2);
        assert_eq!(counted(&[&same[..], &[(1, Some(11)), (2, Some(20))]].concat()), 6);
        assert_eq!(counted(&[(1, None), (1, None)]), 2);
    }

    #[test]
    fn forfeited_pairs_that_differ_count() {
        let forfeits = Vec::from_iter((0..20).map(|play| (1, Some(FORFEIT + play))));
        assert_eq!(counted(&forfeits), 20);
        assert_eq!(counted(&[&forfeits[..], &forfeits[..2]].concat()), 22);
    }

    #[test]
    fn a_forfeit_is_no_sign_that_engines_vary() {
        let (clean, other, crash) = ((1, Some(10)), (1, Some(11)), (1, Some(FORFEIT)));
        assert_eq!(counted(&[clean, crash, clean]), 1);
        assert_eq!(counted(&[crash, clean, clean, crash]), 1);
        assert_eq!(counted(&[crash, clean, other]), 3);
    }
}
