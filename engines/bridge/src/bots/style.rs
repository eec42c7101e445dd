//! Card play by rules of thumb, in two styles.

use std::cmp::Reverse;

use super::sight::{NEXT, PARTNER, PREVIOUS, Sight};
use super::steps::Dilemma;
use crate::cards::{Card, Cards, Suit};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    Conservative,
    Risky,
}

impl Style {
    pub(crate) const BOTH: [Self; 2] = [Self::Conservative, Self::Risky];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Conservative => "conservative",
            Self::Risky => "risky",
        }
    }

    /// The card that this style plays in an unfinished game.
    pub(crate) fn card(self, sight: &Sight) -> Card {
        let chosen = match (sight.play.winning(), Dilemma::of(sight)) {
            (None, _) => self.lead(sight),
            (Some((_, best)), None) => try_to_win(sight, best),
            (_, Some(dilemma)) if self == Self::Risky => Some(dilemma.risky),
            (_, Some(dilemma)) => Some(dilemma.cautious),
        };
        chosen.unwrap_or_else(|| least_valuable(sight))
    }

    fn lead(self, sight: &Sight) -> Option<Card> {
        let leads: [fn(&Sight, Holding) -> Option<Card>; 6] = match self {
            Self::Conservative => [draw_trumps, cash, cross, give_a_ruff, top_of_sequence, low],
            Self::Risky => [finesse, give_a_ruff, draw_trumps, cash_solid, cross, low],
        };
        let mut holdings = Suit::ALL.map(|suit| Holding::of(sight, suit));
        // Side suits come first, the longest leading.
        holdings.sort_by_key(|it| it.map(|it| (it.is_trumps, Reverse(it.cards.len()))));
        let holdings = || holdings.into_iter().flatten();
        leads.into_iter().find_map(|lead| holdings().find_map(|holding| lead(sight, holding)))
    }
}

/// The leader's cards in one suit.
#[derive(Clone, Copy)]
struct Holding {
    cards: Cards,
    top: Card,
    bottom: Card,
    is_trumps: bool,
    /// Whether an opponent is known to be void, and may ruff.
    is_ruffed: bool,
    /// Partner's cards in it, where the leader is declarer or dummy.
    opposite: Cards,
}

impl Holding {
    fn of(sight: &Sight, suit: Suit) -> Option<Self> {
        let cards = sight.hand.in_suit(suit);
        Some(Self {
            cards,
            top: cards.highest()?,
            bottom: cards.lowest()?,
            is_trumps: sight.play.strain() == Some(suit),
            is_ruffed: sight.can_ruff(NEXT, suit) || sight.can_ruff(PREVIOUS, suit),
            opposite: sight.partners.in_suit(suit),
        })
    }

    fn is_safe_side_suit(self) -> bool {
        !self.is_trumps && !self.is_ruffed
    }
}

fn draw_trumps(sight: &Sight, holding: Holding) -> Option<Card> {
    let (ours, theirs) = ((holding.cards | holding.opposite).len(), sight.trumps(sight.theirs()));
    let due = holding.is_trumps && sight.play.declarer_moves() && (1..ours).contains(&theirs.len());
    due.then(|| if sight.is_master(holding.top) { holding.top } else { holding.bottom })
}

fn cash(sight: &Sight, holding: Holding) -> Option<Card> {
    (holding.is_safe_side_suit() && sight.is_master(holding.top)).then_some(holding.top)
}

/// Cashes a winner only if it is alone or the next card is one too.
fn cash_solid(sight: &Sight, holding: Holding) -> Option<Card> {
    let next = (holding.cards.below(holding.top) | holding.opposite).highest();
    cash(sight, holding).filter(|_| next.is_none_or(|card| sight.is_master(card)))
}

fn cross(sight: &Sight, holding: Holding) -> Option<Card> {
    let reaches = holding.opposite.highest().is_some_and(|card| sight.is_master(card));
    (holding.is_safe_side_suit() && reaches).then_some(holding.bottom)
}

fn give_a_ruff(sight: &Sight, holding: Holding) -> Option<Card> {
    let ruffs = sight.can_ruff(PARTNER, holding.top.suit()) && !sight.is_master(holding.top);
    (holding.is_safe_side_suit() && ruffs).then_some(holding.bottom)
}

fn top_of_sequence(sight: &Sight, holding: Holding) -> Option<Card> {
    let touches = sight.lowest_equal(holding.top) != holding.top;
    (holding.is_safe_side_suit() && touches && holding.top.is_honour()).then_some(holding.top)
}

/// Runs an honour towards partner's winner, or leads towards partner's, where one card is missing.
fn finesse(sight: &Sight, holding: Holding) -> Option<Card> {
    let lacks_one = |card: Card| card.is_honour() && sight.theirs().above(card).len() == 1;
    if holding.is_ruffed || holding.opposite.len() < 2 {
        None
    } else if lacks_one(holding.top) && holding.opposite.iter().any(|it| sight.is_master(it)) {
        Some(holding.top)
    } else {
        holding.opposite.above(holding.bottom).iter().any(lacks_one).then_some(holding.bottom)
    }
}

fn low(_: &Sight, holding: Holding) -> Option<Card> {
    holding.is_safe_side_suit().then_some(holding.bottom)
}

/// The card, if any, with which a player who faces no dilemma competes for the trick.
fn try_to_win(sight: &Sight, best: Card) -> Option<Card> {
    let (trick, overtaking, behind) =
        (sight.play.trick(), sight.overtaking(), sight.possible[NEXT]);
    let (led, cheapest, top) = (trick[0].suit(), overtaking.lowest()?, overtaking.highest()?);
    let dangers = |card: Card| if trick.len() == 3 { 0 } else { behind.above(card).len() };
    let partner_can_win = sight.partners.above(best).iter().any(|card| dangers(card) == 0);
    if sight.partner_is_winning() && dangers(best) == 0 || trick.len() == 1 && partner_can_win {
        None
    } else if cheapest.suit() != led {
        Some(cheapest)
    } else if trick.len() == 1 || sight.partner_is_winning() && dangers(top) == dangers(best) {
        None
    } else {
        overtaking.iter().filter(|&card| dangers(card) == dangers(top)).last()
    }
}

/// The lowest card of the suit led, or else of the side suit that can best spare one.
fn least_valuable(sight: &Sight) -> Card {
    let legal = sight.legal();
    let worth = |card: &Card| {
        let (suit, winner) = (legal.in_suit(card.suit()), sight.is_master(*card));
        let guards =
            suit.highest().is_some_and(|top| sight.theirs().above(top).len() + 1 == suit.len());
        (Some(card.suit()) == sight.play.strain(), winner, guards, card.rank())
    };
    let lowest = Suit::ALL.into_iter().filter_map(|suit| legal.in_suit(suit).lowest());
    lowest.min_by_key(worth).expect("the mover holds a card")
}
