//! The cards played so far, which everyone at the table has seen.

use crate::cards::{Card, Cards, Seat, Strain, Suit};
use crate::contract::Contract;
use crate::deal::Hands;
use crate::solver::Position;

/// The tricks of a full deal.
pub(crate) const TRICKS: usize = 13;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Play {
    pub(crate) contract: Contract,
    cards: [Card; 4 * TRICKS],
    count: usize,
    /// Who led to the trick in play, or is about to.
    pub(crate) leader: Seat,
    /// The cards that each seat has played.
    pub(crate) played: Hands,
    /// All cards of the suits in which each seat has shown out.
    pub(crate) denied: Hands,
    pub(crate) declarer_tricks: u8,
}

impl Play {
    pub(crate) fn new(contract: Contract) -> Self {
        Self {
            contract,
            cards: [Card::new(Suit::Spades, Card::ACE); 4 * TRICKS],
            count: 0,
            leader: contract.declarer.after(1),
            played: Hands::default(),
            denied: Hands::default(),
            declarer_tricks: 0,
        }
    }

    pub(crate) fn cards(&self) -> &[Card] {
        &self.cards[..self.count]
    }

    /// The cards of the trick in play.
    pub(crate) fn trick(&self) -> &[Card] {
        &self.cards[self.count / 4 * 4..self.count]
    }

    /// The tricks not yet complete.
    pub(crate) fn tricks_left(&self) -> usize {
        TRICKS - self.count / 4
    }

    pub(crate) fn is_over(&self) -> bool {
        self.tricks_left() == 0
    }

    pub(crate) fn strain(&self) -> Strain {
        self.contract.strain()
    }

    pub(crate) fn dummy(&self) -> Seat {
        self.contract.declarer.partner()
    }

    /// The hand that the next card comes from.
    pub(crate) fn mover(&self) -> Seat {
        self.leader.after(self.count % 4)
    }

    /// Who chooses the next card: declarer plays dummy's.
    pub(crate) fn chooser(&self) -> Seat {
        if self.mover() == self.dummy() { self.contract.declarer } else { self.mover() }
    }

    pub(crate) fn declarer_moves(&self) -> bool {
        self.chooser() == self.contract.declarer
    }

    /// Whether the player at `viewer` can see the hand at `seat`.
    pub(crate) fn shows(&self, viewer: Seat, seat: Seat) -> bool {
        seat == viewer || seat == self.dummy() && self.count > 0
    }

    /// The number of cards that a seat still holds.
    pub(crate) fn holds(&self, seat: Seat) -> usize {
        TRICKS - self.played[seat].len()
    }

    /// The card that is winning the trick in play, and its seat.
    pub(crate) fn winning(&self) -> Option<(Seat, Card)> {
        self.winner_of(self.trick())
    }

    fn winner_of(&self, trick: &[Card]) -> Option<(Seat, Card)> {
        let strain = self.strain();
        let seated = trick.iter().enumerate().map(|(at, &card)| (self.leader.after(at), card));
        seated.reduce(|best, next| if next.1.beats(best.1, strain) { next } else { best })
    }

    /// The cards that the mover may play from `hand`.
    pub(crate) fn legal(&self, hand: Cards) -> Cards {
        let following = self.trick().first().map(|led| hand.in_suit(led.suit()));
        following.filter(|cards| !cards.is_empty()).unwrap_or(hand)
    }

    /// Adds a card that the mover can legally play.
    pub(crate) fn push(&mut self, card: Card) {
        let mover = self.mover();
        if let Some(led) = self.trick().first().filter(|led| led.suit() != card.suit()) {
            self.denied[mover] = self.denied[mover] | Cards::PACK.in_suit(led.suit());
        }
        self.played[mover].insert(card);
        self.cards[self.count] = card;
        self.count += 1;
        if self.trick().is_empty()
            && let Some((winner, _)) = self.winner_of(&self.cards[self.count - 4..self.count])
        {
            self.leader = winner;
            self.declarer_tricks += u8::from(winner.sides_with(self.contract.declarer));
        }
    }

    /// The play as it stood before each card, with that card.
    pub(crate) fn history(&self) -> impl Iterator<Item = (Self, Card)> {
        self.cards().iter().scan(Self::new(self.contract), |play, &card| {
            let before = *play;
            play.push(card);
            Some((before, card))
        })
    }

    /// The position now, if the hands were dealt so.
    pub(crate) fn position(&self, dealt: &Hands) -> Position<'_> {
        let hands = Hands(Seat::ALL.map(|seat| dealt[seat] - self.played[seat]));
        Position { hands, strain: self.strain(), leader: self.leader, trick: self.trick() }
    }

    /// Declarer's tricks at the end, if the mover's side takes so many of those left.
    pub(crate) fn final_tricks(&self, movers: u8) -> u8 {
        let left = self.tricks_left() as u8;
        self.declarer_tricks + if self.declarer_moves() { movers } else { left - movers }
    }

    /// The reverse: the tricks of the mover's side, or the nearest that are still possible.
    pub(crate) fn movers_tricks(&self, declarers: u8) -> u8 {
        let left = self.tricks_left() as u8;
        let to_come = declarers.saturating_sub(self.declarer_tricks).min(left);
        if self.declarer_moves() { to_come } else { left - to_come }
    }
}
