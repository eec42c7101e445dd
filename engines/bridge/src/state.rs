//! A board in play, with nothing hidden.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use joust_core::text::quoted;
use joust_core::{Invalid, Opening};

use crate::auction::{Auction, Call};
use crate::cards::{Card, Cards, Seat};
use crate::contract::{Contract, Vulnerability};
use crate::deal::Deal;
use crate::play::Play;

/// A board in play. It is written on one line: the deal; the dealer and vulnerability; the
/// auction; the contract and declarer; and the cards played.
#[derive(Clone, Debug)]
pub struct State {
    pub(crate) deal: Deal,
    pub(crate) vulnerability: Vulnerability,
    /// Either complete, or empty where it is not known.
    pub(crate) auction: Arc<Auction>,
    pub(crate) play: Play,
}

impl State {
    pub(crate) fn new(
        deal: Deal,
        vulnerability: Vulnerability,
        auction: Auction,
        contract: Contract,
    ) -> Self {
        Self { deal, vulnerability, auction: Arc::new(auction), play: Play::new(contract) }
    }

    /// The cards that a seat still holds.
    pub(crate) fn hand(&self, seat: Seat) -> Cards {
        self.deal.0[seat] - self.play.played[seat]
    }

    /// Plays a card, or names the rule that it breaks.
    pub(crate) fn play_card(&mut self, card: Card) -> Result<(), String> {
        let mover = self.play.mover();
        let (hand, name) = (self.hand(mover), mover.name());
        if self.play.played.all().contains(card) {
            return Err(format!("{card} has been played already"));
        }
        if !hand.contains(card) {
            return Err(format!("{name} does not hold {card}"));
        }
        match self.play.legal(hand) {
            legal if legal.contains(card) => {
                self.play.push(card);
                Ok(())
            }
            _ => Err(revoke(mover, card, self.play.trick()[0])),
        }
    }

    /// The board before the lead, and the cards played as moves.
    pub(crate) fn opening(&self) -> Opening {
        let start = Self { play: Play::new(self.play.contract), ..self.clone() };
        let moves = self.play.cards().iter().map(Card::to_string).collect();
        Opening { start: Some(start.to_string()), moves }
    }

    /// The score of declarer's side for the tricks that it has taken.
    pub(crate) fn score(&self) -> i32 {
        self.play.contract.score(self.play.declarer_tricks, self.vulnerability)
    }
}

pub(crate) fn revoke(seat: Seat, card: Card, led: Card) -> String {
    format!("a revoke: {} plays {card} while holding {}", seat.name(), led.suit().name())
}

pub(crate) fn read_seat(text: &str) -> Result<Seat, Invalid> {
    Seat::parse(text)
        .ok_or_else(|| Invalid::new(format!("the seat {} is not N, E, S or W", quoted(text))))
}

pub(crate) fn read_card(text: &str) -> Result<Card, Invalid> {
    Card::parse(text).ok_or_else(|| Invalid::new(format!("{} is not a card", quoted(text))))
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { deal, vulnerability, auction, play } = self;
        let (dealer, calls, contract) = (auction.dealer, auction.texts().join(" "), play.contract);
        write!(f, "{deal}; {dealer} {vulnerability}; {calls}; {contract} {}", contract.declarer)?;
        if !play.cards().is_empty() {
            f.write_str(";")?;
        }
        play.cards().iter().try_for_each(|card| write!(f, " {card}"))
    }
}

impl FromStr for State {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let malformed = || {
            let form = "DEAL; DEALER VULNERABILITY; CALLS; CONTRACT DECLARER; CARDS";
            Invalid::new(format!("{} is not of the form `{form}`", quoted(text)))
        };
        let (deal, rest) = text.split_once(';').ok_or_else(malformed)?;
        let parts: Vec<Vec<&str>> =
            rest.split(';').map(|part| part.split_whitespace().collect()).collect();
        let ([board, calls, contract] | [board, calls, contract, _]) = &parts[..] else {
            return Err(malformed());
        };
        let ([dealer, vulnerability], [contract, declarer]) = (&board[..], &contract[..]) else {
            return Err(malformed());
        };
        let contract = Contract::parse(contract, read_seat(declarer)?)?;
        let mut auction = Auction::new(read_seat(dealer)?);
        calls.iter().try_for_each(|call| auction.push(Call::parse(call)?))?;
        auction.check(Some(contract))?;
        let vulnerability = Vulnerability::parse(vulnerability)?;
        let mut state = Self::new(Deal::parse_full(deal)?, vulnerability, auction, contract);
        for card in parts.get(3).into_iter().flatten() {
            state.play_card(read_card(card)?).map_err(Invalid::new)?;
        }
        Ok(state)
    }
}
