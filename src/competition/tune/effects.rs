//! Finding the options that change nothing in the games.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use crate::job::{GameResult, PairResult};
use crate::plan::Dimension;

/// Where engines vary, games are compared by result and length alone, and so many must agree.
const AGREEMENTS_NEEDED: u64 = 20;

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

fn course(game: &GameResult) -> impl Hash + PartialEq {
    let seats = game.seats.iter();
    let seats = seats.map(|it| (it.score.to_bits(), it.points.map(f64::to_bits), it.usage.moves));
    (game.margin.map(f64::to_bits), Vec::from_iter(seats))
}

/// An option that has made no difference so far.
struct Suspect {
    name: String,
    /// By all else about a pair: the option's values, and how the pair went.
    seen: HashMap<u64, [u64; 2]>,
    agreements: u64,
    /// Whether each value has had a pair without a forfeit.
    has_played_out: HashMap<String, bool>,
}

impl Suspect {
    fn note_values(&mut self, pair: &PairResult, is_played_out: bool) {
        for value in pair.entrants.iter().filter_map(|entrant| entrant.options.get(&self.name)) {
            *self.has_played_out.entry(value.to_string()).or_default() |= is_played_out;
        }
    }
}

pub(super) struct Effects(Vec<Suspect>);

impl Effects {
    pub(super) fn new(dimensions: &[Dimension]) -> Self {
        let suspect = |dimension: &Dimension| Suspect {
            name: dimension.name.clone(),
            seen: HashMap::new(),
            agreements: 0,
            has_played_out: HashMap::new(),
        };
        Self(dimensions.iter().map(suspect).collect())
    }

    pub(super) fn see(&mut self, pair: &PairResult) {
        if pair.has_forfeit() {
            // A value that makes the engine fail has an effect, which the other pairs do not show.
            self.0.iter_mut().for_each(|suspect| suspect.note_values(pair, false));
            return;
        }
        self.0.iter_mut().for_each(|suspect| suspect.note_values(pair, true));
        let sides = [0, 1].map(|entrant| &pair.entrants[entrant].options);
        // A fixed opponent has no values.
        let are_both_tuned = sides.iter().all(|options| !options.is_empty());
        let play = hash((pair.play_hash, pair.games.iter().map(course).collect::<Vec<_>>()));
        self.0.retain_mut(|suspect| {
            let [own, rest] = [true, false].map(|wanted| {
                sides.map(|side| {
                    let values = side.iter().filter(|(name, _)| (*name == suspect.name) == wanted);
                    hash(values.map(|(_, value)| value.to_string()).collect::<Vec<_>>())
                })
            });
            // Values that play alike give one game twice, whichever has the first side.
            if let [one, other] = &pair.games[..]
                && are_both_tuned
                && rest[0] == rest[1]
            {
                suspect.agreements += 1;
                if course(one) != course(other) {
                    return false;
                }
            }
            let [values, earlier] = *suspect
                .seen
                .entry(hash((pair.seed, pair.opening_hash, rest)))
                .or_insert([hash(own), play]);
            if values != hash(own) {
                suspect.agreements += if pair.play_hash.is_some() { AGREEMENTS_NEEDED } else { 1 };
            }
            earlier == play
        });
    }

    pub(super) fn options_without(&self) -> Vec<String> {
        let sure = self.0.iter().filter(|suspect| suspect.agreements >= AGREEMENTS_NEEDED);
        let sure = sure.filter(|suspect| suspect.has_played_out.values().all(|&has| has));
        sure.map(|suspect| suspect.name.clone()).collect()
    }
}
