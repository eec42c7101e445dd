//! How an opponent is expected to play: three models, each with a weight.

use super::Style;
use super::competent::{Choice, Habits};
use super::monte_carlo::Expectation;
use crate::cards::Card;

/// The two styles, in their order, and the competent player.
pub(super) const MODELS: [&str; 3] = ["conservative", "risky", "competent"];
const COMPETENT: usize = 2;

/// A model with less of the weight is left out, which saves solving for an opponent who keeps to rules.
const NEGLIGIBLE: f64 = 0.01;
/// A good player often agrees with the rules without sharing their mistakes, so only an opponent
/// who lapses this seldom is expected to make them.
pub(super) const DEPENDABLE_LAPSE: f64 = 0.15;

/// A figure for each of the [`MODELS`].
pub(super) type ByModel = [f64; MODELS.len()];

#[derive(Clone)]
pub(crate) struct Belief {
    weights: ByModel,
    /// For each style, the chance that its player ignores the rules and plays any legal card.
    lapses: [f64; 2],
    habits: Habits,
}

fn shares(weights: ByModel) -> ByModel {
    let total: f64 = weights.iter().sum();
    weights.map(|weight| weight / total)
}

impl Belief {
    pub(super) fn new(weights: ByModel, lapses: [f64; 2], habits: Habits) -> Self {
        let weights = shares(shares(weights).map(|it| if it < NEGLIGIBLE { 0.0 } else { it }));
        Self { weights, lapses, habits }
    }

    /// The paper's belief: that the opponent has its class's style. Of one with no class, it
    /// expects any legal card.
    pub(crate) fn by_class(self, class: Option<Style>) -> Self {
        let mut weights = ByModel::default();
        weights[class.map_or(0, |style| style as usize)] = 1.0;
        Self { weights, lapses: class.map_or([1.0; 2], |_| self.lapses), ..self }
    }

    pub(super) fn likeliest(&self) -> (&'static str, f64) {
        let models = MODELS.into_iter().zip(self.weights);
        models.max_by(|a, b| a.1.total_cmp(&b.1)).expect("there are models")
    }

    /// Whether it matters which cards give a trick away.
    pub(super) fn needs_solving(&self) -> bool {
        self.weights[COMPETENT] > 0.0
    }

    pub(super) fn expectation(&self) -> Expectation {
        let expected = |style: Style| {
            let (weight, lapse) = (self.weights[style as usize], self.lapses[style as usize]);
            (weight > 0.5 && lapse <= DEPENDABLE_LAPSE).then_some((style, weight * (1.0 - lapse)))
        };
        Style::BOTH.into_iter().find_map(expected)
    }

    /// The chance that each model gives the card that was chosen.
    pub(super) fn chances(&self, choice: &Choice) -> ByModel {
        self.chances_of(choice, choice.card)
    }

    fn chances_of(&self, choice: &Choice, card: Card) -> ByModel {
        let [conservative, risky] = Style::BOTH.map(|style| {
            let lapse = self.lapses[style as usize];
            let by_rule = if choice.by_rule(style).contains(card) { 1.0 - lapse } else { 0.0 };
            by_rule + lapse / choice.legal().len() as f64
        });
        [conservative, risky, self.habits.chance(choice, card.into())]
    }

    /// The chance of something, from what each model gives it.
    pub(super) fn mixed(&self, chances: ByModel) -> f64 {
        self.weights.into_iter().zip(chances).map(|(weight, chance)| weight * chance).sum()
    }

    /// The chance of one of a choice's legal cards.
    pub(crate) fn chance(&self, choice: &Choice, card: Card) -> f64 {
        self.mixed(self.chances_of(choice, card))
    }
}
