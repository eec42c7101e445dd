//! The hashes by which the evidence compares pairs that come from different sources.

use std::collections::HashMap;

use joust_core::Seed;

use super::game::Play;
use crate::job::PairResult;

/// A hash of a pair's entrants, in whatever order.
pub(super) fn meeting(pair: &PairResult) -> Seed {
    let mut names = Vec::from_iter(pair.entrants.iter().map(|entrant| entrant.name.as_str()));
    names.sort_unstable();
    names.into_iter().fold(Seed(0), Seed::labelled)
}

#[derive(Default)]
pub(super) struct Hasher {
    /// For the games of each pair so far: its conditions, and the hash of its play.
    seen: HashMap<Seed, [Seed; 2]>,
}

impl Hasher {
    /// Gives a pair its hashes, from each game's play and the number of whoever had the first side.
    ///
    /// They do not depend on which entrant is first. The same games are a repeat under any
    /// conditions, but other games show that engines vary only under the same ones.
    pub(super) fn mark(&mut self, pair: &mut PairResult, plays: &mut [(usize, Play)]) {
        plays.sort_by_key(|&(first, _)| first);
        let Play { conditions, views, repeats_count, revisions, has_book, .. } = plays[0].1;
        if let Some(deal) = plays[0].1.deal {
            pair.opening_hash = deal.0;
            return;
        }
        // Who had the first side is a part of the play, and not of the start.
        let opening = plays.iter().map(|(_, play)| play.opening).min_by_key(|it| it.map(|it| it.0));
        let whole = plays.iter().try_fold(Seed(0), |seed, (first, play)| {
            Some(seed.numbered(*first as u64).numbered(play.whole?.0))
        });
        let Some(opening) = opening.flatten().filter(|_| has_book || whole.is_some()) else {
            pair.has_unknown_start = true;
            return;
        };
        pair.opening_hash = opening.numbered(revisions as u64).0;
        pair.play_hash = None;
        let Some(whole) = whole.filter(|_| !repeats_count) else { return };
        // The hash of a rules program's views does depend on which entrant is first.
        let conditions = views.map_or(conditions, |_| conditions.labelled(&pair.entrants[0].name));
        let own = [conditions, views.unwrap_or(whole)];
        let games = whole.numbered(opening.0).numbered(meeting(pair).0);
        let first = *self.seen.entry(games).or_insert(own);
        let [conditions, play] = if first[0] == conditions { own } else { first };
        pair.conditions = conditions.0;
        pair.play_hash = Some(play.0);
    }
}
