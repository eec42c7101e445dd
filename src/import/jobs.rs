//! Puts the games of other than two opposed seats together into the samples that they were played as.

use std::collections::HashMap;

use joust_core::Seed;

use super::game::Play;
use crate::job::exported::Origin;
use crate::job::{Entrant, GameResult, PairResult};
use crate::plan::Players;

/// A finished game whose seats have the players' numbers for their entrants.
pub(super) struct SeatedGame {
    pub(super) result: GameResult,
    pub(super) seats: Players,
    /// In an export: the number of its pair, and its own within that.
    pub(super) numbers: Option<[u64; 2]>,
    pub(super) round: Option<u64>,
    /// The players that a contest has withdrawn.
    pub(super) withdrawn: Vec<usize>,
    pub(super) play: Play,
}

impl SeatedGame {
    pub(super) fn new(result: GameResult, seats: Players, origin: &Origin, play: Play) -> Self {
        let withdrawn = origin.withdrawn.iter().flatten().filter_map(|&it| result.seats.get(it));
        let withdrawn = withdrawn.map(|seat| seat.entrant).collect();
        Self { result, seats, numbers: None, round: origin.round, withdrawn, play }
    }

    /// What it has in common with the other games of its sample, if it may have any. A game of one
    /// seat says nothing but beside those of others on the same seed.
    fn sample_key(&self) -> Option<Seed> {
        match self.numbers {
            Some([pair, _]) => Some(self.play.luck.unwrap_or_default().numbered(pair)),
            None => self.play.deal.filter(|_| self.seats.count == 1),
        }
    }
}

/// The games of each sample, in the order of their first ones.
pub(super) fn samples(games: Vec<SeatedGame>) -> Vec<Vec<SeatedGame>> {
    let mut samples: Vec<Vec<SeatedGame>> = Vec::new();
    let mut places: HashMap<(Seed, usize), usize> = HashMap::new();
    // The exports of two runs with one seed have the same numbers, and their games take turns.
    let mut times_seen: HashMap<(Seed, u64), usize> = HashMap::new();
    for game in games {
        let mut place = samples.len();
        if let Some(key) = game.sample_key() {
            let turn = game.numbers.map_or(0, |[_, own]| {
                *times_seen.entry((key, own)).and_modify(|times| *times += 1).or_default()
            });
            place = *places.entry((key, turn)).or_insert(place);
        }
        samples.resize_with(samples.len().max(place + 1), Vec::new);
        samples[place].push(game);
    }
    for sample in &mut samples {
        sample.sort_by_key(|game| game.numbers);
    }
    samples
}

/// Whether an exported sample has all its games, in which each player has every seat equally often.
pub(super) fn is_whole(sample: &[SeatedGame]) -> bool {
    if sample[0].numbers.is_none() {
        return true;
    }
    let mut times: HashMap<usize, [u32; Players::MOST]> = HashMap::new();
    for game in sample {
        for (number, seat) in game.result.seats.iter().enumerate() {
            times.entry(seat.entrant).or_default()[number] += 1;
        }
    }
    let seats = sample[0].seats.count;
    times.values().all(|own| own[..seats].iter().all(|&times| times == own[0]))
}

/// A sample as a result of these players, with each game's play under a hash of its lineup.
pub(super) fn result(
    sample: Vec<SeatedGame>,
    players: &[usize],
    entrant: impl Fn(usize) -> Entrant,
) -> (PairResult, Vec<(usize, Play)>) {
    let mut pair = PairResult {
        players: sample[0].seats,
        entrants: players.iter().map(|&player| entrant(player)).collect(),
        has_unknown_sides: sample[0].play.has_unknown_sides,
        ..PairResult::default()
    };
    let mut plays = Vec::new();
    for SeatedGame { mut result, play, .. } in sample {
        let mut lineup = Seed(0);
        for seat in &mut result.seats {
            lineup = lineup.numbered(seat.entrant as u64);
            seat.entrant = players.iter().position(|&own| own == seat.entrant).unwrap_or_default();
        }
        plays.push((lineup.0 as usize, play));
        pair.games.push(result);
    }
    (pair, plays)
}
