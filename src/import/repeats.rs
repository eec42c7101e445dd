//! The hashes by which the rule for repeats compares pairs that come from different sources.

use std::collections::{HashMap, HashSet};

use joust_core::Seed;

use super::game::Play;
use crate::job::PairResult;

#[derive(Default)]
pub(super) struct Hasher {
    /// For the games of each pair so far: its conditions, and the hashes that it was given.
    seen: HashMap<Seed, [Seed; 3]>,
    unknown: u64,
    /// A hash of the seed, the players and the moves of each pair that has shown them.
    seeded: HashSet<Seed>,
}

impl Hasher {
    /// Whether these very games have been seen with the same seed, as in two runs of one file.
    /// However much the engines vary, the second time proves nothing.
    pub(super) fn is_copy(&mut self, pair: &PairResult, plays: &mut [(usize, Play)]) -> bool {
        plays.sort_by_key(|&(first, _)| first);
        let mut names = pair.names();
        names.sort_unstable();
        let meeting = names.into_iter().fold(Seed(0), Seed::labelled);
        let hash = plays.iter().try_fold(meeting, |seed, (first, play)| {
            Some(seed.numbered(*first as u64).numbered(play.luck?.0).numbered(play.whole?.0))
        });
        hash.is_some_and(|hash| !self.seeded.insert(hash))
    }

    /// Gives a pair its hashes, from each game's play and the number of whoever had the first side.
    ///
    /// They do not depend on which entrant is first. The same games are a repeat under any
    /// conditions, but other games show that engines vary only under the same ones.
    pub(super) fn mark(&mut self, pair: &mut PairResult, plays: &mut [(usize, Play)]) {
        let Play { conditions, views, repeats_count, .. } = plays[0].1;
        plays.sort_by_key(|&(first, _)| first);
        let hash = |part: fn(&Play) -> Option<Seed>| {
            plays.iter().try_fold(Seed(0), |seed, (first, play)| {
                Some(seed.numbered(*first as u64).numbered(part(play)?.0))
            })
        };
        let [opening, play] = match hash(|play| play.opening).zip(hash(|play| play.whole)) {
            Some((opening, whole)) if !repeats_count => {
                // The hash of a rules program's views does depend on which entrant is first.
                let conditions = views.map_or(conditions, |_| conditions.labelled(pair.names()[0]));
                let own = [conditions, opening.numbered(conditions.0), views.unwrap_or(whole)];
                let mut names = pair.names();
                names.sort();
                let games = whole.numbered(opening.0).labelled(names[0]).labelled(names[1]);
                let first = *self.seen.entry(games).or_insert(own);
                let [_, opening, play] = if first[0] == conditions { own } else { first };
                [opening, play]
            }
            // Games that show too little to be compared are neither repeats nor a sign of variation.
            _ => {
                self.unknown += 1;
                [Seed(1).numbered(self.unknown); 2]
            }
        };
        (pair.opening_hash, pair.play_hash) = (opening.0, (!repeats_count).then_some(play.0));
    }
}
