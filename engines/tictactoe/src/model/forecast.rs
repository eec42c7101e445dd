//! From how often a player does something to how likely each move of a position is.
//!
//! A rate such as "threatens on 70% of quiet moves" mostly reflects how many cells threaten, and
//! that differs from one position to the next. So the forecast starts from a random move and
//! changes it as seldom as the learnt rates allow: a kind of move that was played less often than
//! by chance is sometimes given up for one that was played more often.

use crate::features::{KINDS, Situation};

/// A player's departure from chance in one situation, by kind of move.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Habit {
    /// The probability that a random move of this kind is played as it is.
    kept: [f64; KINDS],
    /// How strongly this kind attracts the moves that were given up.
    pull: [f64; KINDS],
}

impl Habit {
    pub(crate) fn against_chance(played: [f64; KINDS], chance: [f64; KINDS]) -> Self {
        let kept = |kind: usize| {
            if played[kind] < chance[kind] { played[kind] / chance[kind] } else { 1.0 }
        };
        let pull = |kind: usize| (played[kind] - chance[kind]).max(0.0);
        Self { kept: std::array::from_fn(kept), pull: std::array::from_fn(pull) }
    }

    /// Each kind is played with this probability, however many moves it has.
    pub(crate) fn fixed(played: [f64; KINDS]) -> Self {
        Self { kept: [0.0; KINDS], pull: played }
    }

    /// The probability of one move of each kind, given how many moves each kind has.
    pub(crate) fn probabilities(&self, counts: [f64; KINDS]) -> [f64; KINDS] {
        let (mut moves, mut kept, mut pull) = (0.0, 0.0, 0.0);
        for kind in (0..KINDS).filter(|&kind| counts[kind] > 0.0) {
            moves += counts[kind];
            kept += self.kept[kind] * counts[kind];
            pull += self.pull[kind];
        }
        std::array::from_fn(|kind| {
            if pull > 0.0 {
                let gained = (moves - kept) * self.pull[kind] / (pull * counts[kind].max(1.0));
                (self.kept[kind] + gained) / moves
            } else {
                self.kept[kind] / kept
            }
        })
    }
}

/// A habit for each situation, in the order of [`Situation::ALL`].
pub(crate) type Forecast = [Habit; Situation::ALL.len()];
