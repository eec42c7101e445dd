//! Risky and cautious steps, and the class of player that their counts give.
//!
//! A step is taken by the second or third player to a trick, who can either guard it with a high
//! card or hope that a lower one will do. Only what that player could see decides it.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use super::sight::{NEXT, Sight};
use super::style::Style;
use crate::cards::Card;

/// A choice between two cards of one suit.
#[derive(Clone, Copy)]
pub(super) struct Dilemma {
    /// The lowest card that guards the trick.
    pub(super) cautious: Card,
    /// The lower card that a hopeful player tries.
    pub(super) risky: Card,
}

impl Dilemma {
    pub(super) fn of(sight: &Sight) -> Option<Self> {
        let (trick, (_, best)) = (sight.play.trick(), sight.play.winning()?);
        let overtaking = sight.overtaking();
        let (cheapest, top) = (overtaking.lowest()?, sight.lowest_equal(overtaking.highest()?));
        let (led, behind) = (trick[0].suit(), sight.possible[NEXT]);
        let dangers = |card: Card| behind.above(card).len();
        // The lowest card that shuts out as much as the highest does.
        let guard = overtaking.iter().filter(|&card| dangers(card) == dangers(top)).last()?;
        let lowest = sight.legal().lowest()?;
        let (cautious, risky) = match trick.len() {
            3 => return None,
            // A ruff, which the next hand may overruff.
            _ if cheapest.suit() != led => {
                let partner_holds = sight.partner_is_winning() && dangers(best) == 0;
                let sure_to_follow = sight.play.mover().after(NEXT) == sight.play.dummy()
                    && !behind.in_suit(led).is_empty();
                (!partner_holds && !sure_to_follow).then_some((guard, cheapest))?
            }
            _ if sight.can_ruff(NEXT, led) => return None,
            // Second hand rises with a winner or covers an honour, or else plays low.
            1 if sight.partners.above(best).iter().any(|card| dangers(card) == 0) => return None,
            1 if dangers(top) == 0 => (guard, lowest),
            1 if best.is_honour() => (cheapest, lowest),
            1 => return None,
            // Third hand lets partner's honour run, or finesses one of its own.
            _ if sight.partner_is_winning() && best.is_honour() => {
                (dangers(best) > dangers(guard)).then_some((guard, lowest))?
            }
            _ if sight.play.mover().after(NEXT) == sight.play.dummy() => return None,
            _ => {
                let finesse = overtaking.below(guard).highest().filter(|it| it.is_honour())?;
                (guard, sight.lowest_equal(finesse))
            }
        };
        (risky.rank() < sight.lowest_equal(cautious).rank()).then_some(Self { cautious, risky })
    }
}

/// The steps that a player has taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Steps {
    pub(crate) risky: u32,
    pub(crate) cautious: u32,
}

impl Steps {
    /// The step, if any, that playing this card is.
    pub(crate) fn of(sight: &Sight, card: Card) -> Self {
        let Some(Dilemma { cautious, .. }) = Dilemma::of(sight) else { return Self::default() };
        let guards =
            card.suit() == cautious.suit() && card.rank() >= sight.lowest_equal(cautious).rank();
        Self { risky: (!guards).into(), cautious: guards.into() }
    }

    /// The style whose steps outnumber the other's by more than a tenth.
    pub(crate) fn class(self) -> Option<Style> {
        let outnumber = |some: u32, others: u32| 10 * u64::from(some) > 11 * u64::from(others);
        if outnumber(self.risky, self.cautious) {
            Some(Style::Risky)
        } else {
            outnumber(self.cautious, self.risky).then_some(Style::Conservative)
        }
    }

    pub(crate) fn class_name(self) -> &'static str {
        self.class().map_or("neither", Style::name)
    }
}

impl AddAssign for Steps {
    fn add_assign(&mut self, other: Self) {
        self.risky = self.risky.saturating_add(other.risky);
        self.cautious = self.cautious.saturating_add(other.cautious);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::State;

    /// South declares, and holds hearts `J76` opposite `AQ5`, and no diamond.
    const DEAL: &str = "N:A32.AQ5.5432.432 T98.T98.QJT9.876 KQJ54.J76..AQJT9 -";

    fn after(contract: &str, cards: &str) -> State {
        format!("{DEAL}; N None; ; {contract} S; {cards}").parse().unwrap()
    }

    #[test]
    fn the_papers_examples_are_steps_and_each_style_takes_its_own() {
        for (contract, cards, cautious, risky) in [
            // Ruffing high or low.
            ("4C", "DA D2 D9 S4 DK D3 DT", "", ""),
            ("4S", "C5 C2 C6 C9 S4 S6 SA S8 D2 D9", "SJ", "S5"),
            // The direct finesse.
            ("2NT", "C5 C2 C6 C9 H6 H2", "HA", "HQ"),
            // Letting the jack run.
            ("2NT", "C5 C2 C6 C9 HJ H2", "HA", "H5"),
            // Covering the jack.
            ("2NT", "C5 C2 C6 C9 HJ", "HK", "H2"),
        ] {
            let state = after(contract, cards);
            let sight = Sight::new(&state.play, &state.deal.0);
            let Some((cautious, risky)) = Card::parse(cautious).zip(Card::parse(risky)) else {
                assert!(Dilemma::of(&sight).is_none(), "the last to play takes no risk");
                continue;
            };
            assert_eq!(Style::BOTH.map(|style| style.card(&sight)), [cautious, risky], "{cards}");
            assert_eq!(Steps::of(&sight, cautious), Steps { risky: 0, cautious: 1 });
            assert_eq!(Steps::of(&sight, risky), Steps { risky: 1, cautious: 0 });
        }
    }

    #[test]
    fn a_class_needs_more_than_a_tenth() {
        let class = |risky, cautious| Steps { risky, cautious }.class();
        assert_eq!([class(0, 0), class(110, 100), class(100, 110)], [None; 3]);
        assert_eq!(class(111, 100), Some(Style::Risky));
        assert_eq!(class(100, 111), Some(Style::Conservative));
    }
}
