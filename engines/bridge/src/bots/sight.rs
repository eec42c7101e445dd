//! What the player to move knows, in the terms that rules of thumb need.

use crate::cards::{Card, Cards, Seat, Suit};
use crate::deal::Hands;
use crate::play::Play;

/// The places of the other hands, to the left of the mover.
pub(super) const NEXT: usize = 1;
pub(super) const PARTNER: usize = 2;
pub(super) const PREVIOUS: usize = 3;

pub(crate) struct Sight<'a> {
    pub(super) play: &'a Play,
    /// The mover's cards.
    pub(super) hand: Cards,
    /// The cards that each hand may hold, from the mover leftwards.
    pub(super) possible: [Cards; 4],
    /// Partner's cards, if the mover's player sees them and chooses from them.
    pub(super) partners: Cards,
    /// The cards in other hands or in the trick in play: those that can part two of the mover's.
    others: Cards,
}

impl<'a> Sight<'a> {
    /// Looks only at the hands that the player to move can see.
    pub(crate) fn new(play: &'a Play, hands: &Hands) -> Self {
        let (mover, chooser, gone) = (play.mover(), play.chooser(), play.played.all());
        let seen = |seat: Seat| play.shows(chooser, seat).then(|| hands[seat] - gone);
        let unseen = Seat::ALL.into_iter().filter_map(seen).fold(Cards::PACK - gone, |a, b| a - b);
        let may_hold = |seat: Seat| seen(seat).unwrap_or(unseen - play.denied[seat]);
        let possible = [0, NEXT, PARTNER, PREVIOUS].map(|places| may_hold(mover.after(places)));
        Self {
            play,
            hand: possible[0],
            possible,
            partners: if play.declarer_moves() { possible[PARTNER] } else { Cards::NONE },
            others: (Cards::PACK - gone - possible[0]) | play.trick().iter().copied().collect(),
        }
    }

    pub(super) fn legal(&self) -> Cards {
        self.play.legal(self.hand)
    }

    /// What either opponent may hold.
    pub(super) fn theirs(&self) -> Cards {
        self.possible[NEXT] | self.possible[PREVIOUS]
    }

    pub(super) fn trumps(&self, cards: Cards) -> Cards {
        self.play.strain().map_or(Cards::NONE, |suit| cards.in_suit(suit))
    }

    /// Whether no opponent can hold a higher card of its suit.
    pub(super) fn is_master(&self, card: Card) -> bool {
        self.theirs().above(card).is_empty()
    }

    /// Whether the hand at this place is known to be void in a suit and may hold a trump.
    pub(super) fn can_ruff(&self, place: usize, suit: Suit) -> bool {
        let possible = self.possible[place];
        possible.in_suit(suit).is_empty() && !self.trumps(possible).is_empty()
    }

    /// The lowest of the mover's cards that is worth as much as this one.
    pub(super) fn lowest_equal(&self, card: Card) -> Card {
        let equals =
            self.others.below(card).highest().map_or(self.hand, |gap| self.hand.above(gap));
        equals.in_suit(card.suit()).lowest().unwrap_or(card)
    }

    /// Whether there is more than one card to play, counting touching cards as one.
    pub(super) fn has_choice(&self) -> bool {
        let legal = self.legal();
        legal.highest().map(|top| self.lowest_equal(top)) != legal.lowest()
    }

    pub(super) fn partner_is_winning(&self) -> bool {
        self.play.winning().is_some_and(|(seat, _)| seat == self.play.mover().partner())
    }

    /// The legal cards that would take over the trick. They are all of one suit.
    pub(super) fn overtaking(&self) -> Cards {
        let Some((_, best)) = self.play.winning() else { return Cards::NONE };
        self.legal().iter().filter(|card| card.beats(best, self.play.strain())).collect()
    }
}
