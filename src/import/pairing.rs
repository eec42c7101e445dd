//! Finds the two games of each pair among loose ones, where that is sure.

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::Hash;

use joust_core::{Seed, Side, Termination};

use super::game::{Play, Round};
use crate::plan::Seating;

/// Where at most one in so many games of two players has no partner, the match was cut short.
const GAMES_FOR_EACH_ODD: usize = 50;

/// A finished game between two numbered players. Figures are the first side's.
#[derive(Clone, Copy, Debug)]
pub(super) struct LoneGame {
    pub(super) players: [usize; 2],
    pub(super) score: f64,
    pub(super) margin: Option<f64>,
    pub(super) points: [Option<f64>; 2],
    pub(super) termination: Termination,
    pub(super) round: Option<Round>,
    pub(super) play: Play,
    pub(super) seats: Option<Seating>,
    pub(super) seated_first: Side,
    /// The index of its game among those that judge two tables against each other, if it is one.
    pub(super) duplicate: Option<usize>,
}

impl LoneGame {
    fn meeting(&self) -> [usize; 2] {
        [self.players[0].min(self.players[1]), self.players[0].max(self.players[1])]
    }

    /// The player whose place the other game of a pair gives to its opponent.
    fn seated_first(&self) -> usize {
        self.players[self.seated_first.index()]
    }

    fn may_have_partner(&self) -> bool {
        self.seats.is_none_or(|seats| seats == Seating::Swap)
    }
}

#[derive(Debug, Default, PartialEq)]
pub(super) struct Samples {
    /// Each sample's first game and any second, as indices, in the order of the first.
    pub(super) games: Vec<(usize, Option<usize>)>,
    /// The games that were left out for lack of their other half.
    pub(super) left_out: usize,
    /// The games that had a partner, but count singly because too many others had none.
    pub(super) unpaired: usize,
}

/// A pair and a single game weigh the same as samples, so two players' games are never a mix of
/// both: their Elo would not agree with their score.
pub(super) fn samples(games: &[LoneGame]) -> Samples {
    let partners = partners(games);
    let mut tallies: HashMap<[usize; 2], [usize; 2]> = HashMap::new();
    for (game, partner) in games.iter().zip(&partners).filter(|(game, _)| game.may_have_partner()) {
        tallies.entry(game.meeting()).or_default()[usize::from(partner.is_none())] += 1;
    }
    let compared: HashSet<usize> = games
        .iter()
        .zip(&partners)
        .filter_map(|(game, partner)| partner.and(game.duplicate))
        .collect();
    let mut samples = Samples::default();
    for (index, (game, partner)) in games.iter().zip(partners).enumerate() {
        let [paired, odd] = tallies.get(&game.meeting()).copied().unwrap_or_default();
        // One table of a duplicate match says nothing without the other.
        let keeps_pairs = game.duplicate.is_some_and(|game| compared.contains(&game))
            || paired + odd >= GAMES_FOR_EACH_ODD * odd;
        match partner {
            Some(other) if keeps_pairs => {
                samples.games.extend((index < other).then_some((index, partner)))
            }
            None if keeps_pairs && game.may_have_partner() => samples.left_out += 1,
            _ => {
                samples.unpaired += usize::from(partner.is_some());
                samples.games.push((index, None));
            }
        }
    }
    samples
}

fn partners(games: &[LoneGame]) -> Vec<Option<usize>> {
    let mut partners = vec![None; games.len()];
    let shared = |round| match round {
        Round::Pair(number) => Seed(number),
        Round::Named { shared, .. } => shared,
    };
    match_by(games, &mut partners, |game| Some((game.play.opening?, shared(game.round?))));
    // An export's numbers are final, but many programs call every round 1, or each another.
    match_by(games, &mut partners, |game| {
        game.play.opening.filter(|_| !matches!(game.round, Some(Round::Pair(_))))
    });

    // With no sign of the opening, a round must have just two games of these players.
    let mut rounds: HashMap<_, Vec<usize>> = HashMap::new();
    for (index, game) in games.iter().enumerate().filter(|(_, game)| game.play.opening.is_none()) {
        if let Some(round) = game.round {
            rounds.entry((game.meeting(), shared(round))).or_default().push(index);
        }
    }
    for round in rounds.into_values() {
        if let [first, second] = round[..]
            && let [one, other] = [first, second].map(|index| &games[index])
            && one.seated_first() != other.seated_first()
            && (one.round != other.round || one.play.first_move == other.play.first_move)
        {
            (partners[first], partners[second]) = (Some(second), Some(first));
        }
    }
    partners
}

/// Gives each game that has no partner yet the earliest free one with the same players and key,
/// and the seats exchanged.
fn match_by<K: Copy + Eq + Hash>(
    games: &[LoneGame],
    partners: &mut [Option<usize>],
    key: impl Fn(&LoneGame) -> Option<K>,
) {
    let mut waiting: HashMap<_, VecDeque<usize>> = HashMap::new();
    for (index, game) in games.iter().enumerate().filter(|(_, game)| game.may_have_partner()) {
        let Some(key) = key(game).filter(|_| partners[index].is_none()) else { continue };
        let key = (game.meeting(), game.duplicate, key);
        let queue = waiting.entry(key).or_default();
        match queue.pop_front_if(|&mut other| games[other].seated_first() != game.seated_first()) {
            Some(other) => (partners[index], partners[other]) = (Some(other), Some(index)),
            None => queue.push_back(index),
        }
        if queue.is_empty() {
            waiting.remove(&key);
        }
    }
}
