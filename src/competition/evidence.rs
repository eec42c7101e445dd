//! What the results of one pairing prove, with mere replays left out.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use joust_core::Sample;

use crate::job::PairResult;
use crate::stats::Counts;

/// Tells replays from new evidence.
///
/// When an opening comes round again, deterministic engines play the same games again, which
/// proves nothing new. But once any repeated opening has gone differently, the engines are known
/// to vary, and then every game counts, those that happen to be the same too.
#[derive(Clone, Debug, Default)]
pub(crate) struct Replays {
    play_by_opening: HashMap<u64, u64>,
    varies: bool,
}

impl Replays {
    /// Notes a pair, and says whether it looks like a replay so far.
    pub(crate) fn see(&mut self, opening_hash: u64, play_hash: Option<u64>) -> bool {
        if self.varies {
            return false;
        }
        match (play_hash, self.play_by_opening.entry(opening_hash)) {
            (Some(play), Entry::Vacant(slot)) => drop(slot.insert(play)),
            (Some(play), Entry::Occupied(first)) if *first.get() == play => return true,
            _ => *self = Self { varies: true, ..Self::default() },
        }
        false
    }

    /// Whether the pairs that looked like replays count after all.
    pub(crate) fn varies(&self) -> bool {
        self.varies
    }
}

/// Figures over a pairing's samples, from the side of its first entrant.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    pub(crate) counts: Counts,
    /// The same for whoever had the first side, in pairs where both entrants had it.
    pub(crate) first_side: Counts,
    pub(crate) margin: Sample,
}

impl Tally {
    fn add(&mut self, pair: &PairResult) {
        self.counts.add(pair.score);
        if let [one, other] = &pair.games[..] {
            self.first_side.add(one.score.midpoint(other.score));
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
        if !self.replays.see(pair.opening_hash, pair.play_hash) {
            self.distinct.add(pair);
        }
    }

    pub(crate) fn tally(&self) -> &Tally {
        if self.replays.varies() { &self.all } else { &self.distinct }
    }

    /// The pairs left out as replays.
    pub(crate) fn replays(&self) -> u64 {
        self.all.counts.total() - self.tally().counts.total()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::competition::simulation::pair;

    fn counted(plays: &[(u64, Option<u64>)]) -> u64 {
        let mut evidence = Evidence::default();
        for &(opening_hash, play_hash) in plays {
            evidence.add(&PairResult { opening_hash, play_hash, ..pair(["a", "b"], 1.0) });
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
}
