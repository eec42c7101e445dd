//! The opponent's recent form, which gives the `Strategy_Tendency` that a game is counted under.
//!
//! Counting attacks against blocks would call everyone an attacker, since chances to attack are
//! much more common, and would mistake carelessness for aggression. So the moves are weighed by
//! Bayes' rule against each tendency at each of several levels of attention.

use serde::{Deserialize, Serialize};

use super::observation::{Observation, Style};
use crate::network::normalise;

/// How often a player may take a win or else make a needed block.
const ATTENTION: [f64; 5] = [0.1, 0.4, 0.65, 0.85, 0.97];
/// To have a tendency is to let it decide about this share of one's moves.
const LEANING: f64 = 1.0 / 3.0;
/// The probability that a player starts afresh between two games.
const CHANGE: f64 = 0.002;
const EVEN: f64 = 1.0 / (Style::ALL.len() * ATTENTION.len()) as f64;

/// The probability of each tendency with each level of attention.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Form(pub(super) [[f64; ATTENTION.len()]; Style::ALL.len()]);

impl Form {
    pub(super) fn new() -> Self {
        Self([[EVEN; ATTENTION.len()]; Style::ALL.len()])
    }

    pub(super) fn add_game(&mut self, moves: &[Observation]) {
        for weight in self.0.as_flattened_mut() {
            *weight += CHANGE * (EVEN - *weight);
        }
        for odds in moves.iter().map(|seen| &seen.odds) {
            for (row, leaning) in self.0.iter_mut().zip([odds.attacking, odds.defending, None]) {
                for (weight, attention) in row.iter_mut().zip(ATTENTION) {
                    let plain = attention * odds.attentive + (1.0 - attention) * odds.random;
                    *weight *= leaning.map_or(plain, |odds| plain + LEANING * (odds - plain));
                }
            }
            normalise(self.0.as_flattened_mut());
        }
    }

    /// The likeliest tendency, and no leaning where they are level.
    pub(super) fn tendency(&self) -> Style {
        let weight = |style: &Style| self.0[*style as usize].iter().sum::<f64>();
        Style::ALL
            .into_iter()
            .max_by(|a, b| weight(a).total_cmp(&weight(b)))
            .unwrap_or(Style::Mixed)
    }
}
