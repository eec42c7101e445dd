//! The model of a competent player: it prefers the cards that give no trick away, and has habits
//! that choose among them.
//!
//! A card's odds are the product of a factor for each of its traits. The factors are fitted to the
//! opponent, one card at a time.

use serde::{Deserialize, Serialize};

use super::samples::is_costly;
use super::{Sight, Steps, Style};
use crate::cards::{Card, Cards};
use crate::deal::Hands;
use crate::play::Play;
use crate::solver::{Patience, Solver};

const TRAITS: usize = 9;
/// The logarithms of the factors for an opponent of whom nothing is known. The traits are those of
/// [`Choice::new`].
const USUAL: [f64; TRAITS] = [0.7, 0.3, 2.0, 0.0, 0.5, 0.0, 1.0, 0.0, 0.0];
/// Those count for about as much as this many surprises.
const LEAST_SUPPORT: f64 = 2.0;
/// No habit is taken for certain.
const STRONGEST: f64 = 4.0;
/// Leading, following or being void; as declarer or defender; early or late in the board.
const SITUATIONS: usize = 12;

/// A card that a player chose on some deal, with those that it could have played.
pub(crate) struct Choice {
    situation: usize,
    legal: Cards,
    pub(crate) card: Card,
    /// The legal cards with each trait.
    traits: [Cards; TRAITS],
    pub(super) steps: Steps,
}

/// Says which cards give no trick away, card after card of one deal.
pub(super) struct Judge<'a> {
    solver: &'a mut Solver,
    patience: Patience<'a>,
    /// Declarer's tricks at the last card that was judged.
    guess: Option<u8>,
}

impl<'a> Judge<'a> {
    pub(super) fn new(solver: &'a mut Solver, patience: Patience<'a>) -> Self {
        Self { solver, patience, guess: None }
    }

    /// Every legal card passes where solving is costly. Gives `None` if patience runs out.
    pub(super) fn sound_cards(&mut self, play: &Play, hands: &Hands) -> Option<Cards> {
        if is_costly(play) || !Sight::new(play, hands).has_choice() {
            return Some(Cards::PACK);
        }
        let guess = self.guess.map(|tricks| play.movers_tricks(tricks));
        let (best, tricks) = self.solver.best_cards(&play.position(hands), guess, self.patience)?;
        self.guess = Some(play.final_tricks(tricks));
        Some(best)
    }
}

impl Choice {
    /// Gives `None` if there was only one legal card.
    pub(super) fn new(play: &Play, card: Card, hands: &Hands, sound: Cards) -> Option<Self> {
        let sight = Sight::new(play, hands);
        let legal = Some(sight.legal()).filter(|legal| legal.len() > 1)?;
        let sound = sound & legal;
        let those = |has: &dyn Fn(Card) -> bool| legal.iter().filter(|&it| has(it)).collect();
        let lowest_equals: Cards = those(&|card| sight.lowest_equal(card) == card);
        let cheapest = sound.iter().map(Card::rank).min();
        let traits = [
            Style::Conservative.card(&sight).into(),
            Style::Risky.card(&sight).into(),
            sound,
            sound & those(&|card| Some(card.rank()) == cheapest),
            lowest_equals,
            // The top of a sequence.
            those(&|it| legal.above(it).lowest().is_none_or(|up| lowest_equals.contains(up)))
                - lowest_equals,
            those(&|card| legal.below(card).is_empty()),
            those(&|card| sight.is_master(card)),
            sight.trumps(legal),
        ];
        let turn = play.trick().first().map_or(0, |led| 1 + usize::from(led.suit() != card.suit()));
        let situation =
            4 * turn + 2 * usize::from(play.declarer_moves()) + usize::from(is_costly(play));
        Some(Self { situation, legal, card, traits, steps: Steps::of(&sight, card) })
    }

    /// The choices among some cards of a deal that is known.
    pub(crate) fn all(
        cards: impl IntoIterator<Item = (Play, Card)>,
        hands: &Hands,
        solver: &mut Solver,
    ) -> Vec<Self> {
        let mut judge = Judge::new(solver, None);
        let choice = |(play, card)| Self::new(&play, card, hands, judge.sound_cards(&play, hands)?);
        cards.into_iter().filter_map(choice).collect()
    }

    pub(crate) fn legal(&self) -> Cards {
        self.legal
    }

    /// The card that a style's rules would have played.
    pub(super) fn by_rule(&self, style: Style) -> Cards {
        self.traits[style as usize]
    }

    pub(super) fn follows(&self, style: Style) -> bool {
        self.by_rule(style).contains(self.card)
    }
}

/// For each situation and trait, the logarithm of its factor and the precision of that.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Habits {
    strength: [[f64; TRAITS]; SITUATIONS],
    support: [[f64; TRAITS]; SITUATIONS],
}

impl Default for Habits {
    fn default() -> Self {
        Self { strength: [USUAL; SITUATIONS], support: [[0.0; TRAITS]; SITUATIONS] }
    }
}

impl Habits {
    fn odds(&self, choice: &Choice, card: Card) -> f64 {
        let traits = choice.traits.iter().zip(self.strength[choice.situation]);
        let held = traits.filter(|(cards, _)| cards.contains(card));
        held.map(|(_, strength)| strength.clamp(-STRONGEST, STRONGEST)).sum::<f64>().exp()
    }

    /// The chance that the player picks one of these cards.
    pub(super) fn chance(&self, choice: &Choice, cards: Cards) -> f64 {
        let (mut these, mut all) = (0.0, 0.0);
        for card in choice.legal.iter() {
            let odds = self.odds(choice, card);
            these += if cards.contains(card) { odds } else { 0.0 };
            all += odds;
        }
        these / all
    }

    /// One step of Newton's method for each trait.
    pub(super) fn learn(&mut self, choice: &Choice) {
        let expected = choice.traits.map(|cards| self.chance(choice, cards));
        for (at, expected) in expected.into_iter().enumerate() {
            let surprise = f64::from(choice.traits[at].contains(choice.card)) - expected;
            let support = &mut self.support[choice.situation][at];
            *support = support.max(0.0) + expected * (1.0 - expected);
            let strength = &mut self.strength[choice.situation][at];
            *strength =
                (*strength + surprise / (LEAST_SUPPORT + *support)).clamp(-STRONGEST, STRONGEST);
        }
    }

    /// Lets later cards count for more than those so far.
    pub(super) fn fade(&mut self, factor: f64) {
        self.support.as_flattened_mut().iter_mut().for_each(|support| *support *= factor);
    }
}

#[cfg(test)]
mod tests {
    use joust_core::Seed;
    use rand::seq::IndexedRandom;

    use super::*;
    use crate::dealer;

    #[test]
    fn a_players_habits_are_learnt_from_its_cards() {
        let own = Habits {
            strength: [[-1.0, 0.0, 3.0, 0.0, -1.0, 1.5, 0.0, 1.0, -1.0]; SITUATIONS],
            ..Habits::default()
        };
        let (mut generator, mut learnt, mut errors) =
            (Seed(1).generator(), Habits::default(), [0.0; 2]);
        for board in 0..600 {
            let mut state = dealer::board(&mut generator);
            dealer::play_until(&mut state, 48);
            let cards = state.play.history().skip(28);
            for mut choice in Choice::all(cards, &state.deal.0, &mut Solver::new()) {
                let legal: Vec<Card> = choice.legal.iter().collect();
                let chance = |habits: &Habits, card: Card| habits.chance(&choice, card.into());
                for (error, habits) in errors.iter_mut().zip([&Habits::default(), &learnt]) {
                    let gaps =
                        legal.iter().map(|&it| (chance(habits, it) - chance(&own, it)).abs());
                    *error += if board >= 500 { gaps.sum() } else { 0.0 };
                }
                choice.card =
                    *legal.choose_weighted(&mut generator, |&it| chance(&own, it)).unwrap();
                learnt.learn(&choice);
            }
        }
        assert!(errors[1] < errors[0] / 5.0, "{errors:?}");
    }
}
