//! What one player can see.

use std::sync::Arc;

use joust_core::Invalid;
use serde::{Deserialize, Serialize};

use crate::auction::{Auction, Call};
use crate::cards::{Card, Cards, Seat};
use crate::contract::{Contract, Vulnerability};
use crate::deal::Hands;
use crate::play::Play;
use crate::state::{State, read_card, read_seat};

/// A player's own hand, the auction, the cards played, and dummy's hand after the lead.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "Written", try_from = "Written")]
pub struct View {
    pub(crate) seat: Seat,
    pub(crate) vulnerability: Vulnerability,
    pub(crate) auction: Arc<Auction>,
    pub(crate) play: Play,
    /// The cards still held by the hands in sight. The others are empty.
    pub(crate) visible: Hands,
}

impl View {
    pub(crate) fn of(state: &State, seat: Seat) -> Self {
        let seen =
            |other| if state.play.shows(seat, other) { state.hand(other) } else { Cards::NONE };
        Self {
            seat,
            vulnerability: state.vulnerability,
            auction: Arc::clone(&state.auction),
            play: state.play,
            visible: Hands(Seat::ALL.map(seen)),
        }
    }

    /// The cards that this player can play now.
    pub(crate) fn legal(&self) -> Cards {
        match self.play.chooser() == self.seat {
            true => self.play.legal(self.visible[self.play.mover()]),
            false => Cards::NONE,
        }
    }

    /// The cards that each seat is known to have been dealt.
    pub(crate) fn known(&self) -> Hands {
        Hands(Seat::ALL.map(|seat| self.visible[seat] | self.play.played[seat]))
    }

    pub(crate) fn hidden_seats(&self) -> impl Iterator<Item = Seat> {
        Seat::ALL.into_iter().filter(|&seat| !self.play.shows(self.seat, seat))
    }

    /// Whether the cards may have been dealt so, leaving the auction aside.
    pub(crate) fn allows(&self, dealt: &Hands) -> bool {
        let (known, play) = (self.known(), &self.play);
        Seat::ALL.into_iter().all(|seat| {
            let withheld = (dealt[seat] - play.played[seat]) & play.denied[seat];
            (known[seat] - dealt[seat]).is_empty() && withheld.is_empty()
        })
    }

    /// Refuses a view that no deal could give.
    fn check(&self) -> Result<(), Invalid> {
        let play = &self.play;
        let unseen = Cards::PACK - self.known().all();
        let mut homeless = unseen;
        for seat in Seat::ALL {
            let (held, name) = (self.visible[seat], seat.name());
            if !(held & play.denied[seat]).is_empty() {
                return Err(Invalid::new(format!("{name} holds a suit that it showed out of")));
            }
            let shown = play.shows(self.seat, seat);
            let expected = if shown { play.holds(seat) } else { 0 };
            if held.len() != expected {
                let found = held.len();
                return Err(Invalid::new(format!("{name} shows {found} cards, not {expected}")));
            }
            if !shown {
                homeless = homeless & play.denied[seat];
                if (unseen - play.denied[seat]).len() < play.holds(seat) {
                    return Err(Invalid::new(format!("{name} has shown out of too many suits")));
                }
            }
        }
        match homeless.highest() {
            Some(card) => Err(Invalid::new(format!("no hidden hand can hold {card}"))),
            None => Ok(()),
        }
    }
}

/// A view in JSON.
#[derive(Serialize, Deserialize)]
struct Written {
    seat: String,
    /// The hand that the next card comes from. It follows from the rest.
    #[serde(default)]
    turn: String,
    dealer: String,
    vulnerable: String,
    auction: Vec<String>,
    contract: String,
    declarer: String,
    hand: Vec<String>,
    dummy: Option<Vec<String>>,
    played: Vec<String>,
}

impl From<View> for Written {
    fn from(View { seat, vulnerability, auction, play, visible }: View) -> Self {
        Self {
            seat: seat.to_string(),
            turn: play.mover().to_string(),
            dealer: auction.dealer.to_string(),
            vulnerable: vulnerability.to_string(),
            auction: auction.texts(),
            contract: play.contract.to_string(),
            declarer: play.contract.declarer.to_string(),
            hand: visible[seat].texts(),
            dummy: play.shows(seat, play.dummy()).then(|| visible[play.dummy()].texts()),
            played: play.cards().iter().map(Card::to_string).collect(),
        }
    }
}

impl TryFrom<Written> for View {
    type Error = Invalid;

    fn try_from(written: Written) -> Result<Self, Invalid> {
        let contract = Contract::parse(&written.contract, read_seat(&written.declarer)?)?;
        let mut auction = Auction::new(read_seat(&written.dealer)?);
        written.auction.iter().try_for_each(|call| auction.push(Call::parse(call)?))?;
        auction.check(Some(contract))?;
        let (seat, mut play) = (read_seat(&written.seat)?, Play::new(contract));
        if seat == play.dummy() {
            return Err(Invalid::new("dummy has no view: declarer plays its cards"));
        }

        let mut left = Cards::PACK;
        let mut take = |text: &String| {
            let card = read_card(text)?;
            if !left.contains(card) {
                return Err(Invalid::new(format!("{card} appears twice")));
            }
            left.remove(card);
            Ok(card)
        };
        for text in &written.played {
            let card = take(text)?;
            if play.denied[play.mover()].contains(card) {
                let (seat, suit) = (play.mover().name(), card.suit().name());
                return Err(Invalid::new(format!(
                    "{seat} plays {card} after showing out of {suit}"
                )));
            }
            play.push(card);
        }
        let mut visible = Hands::default();
        visible[seat] = written.hand.iter().map(&mut take).collect::<Result<_, _>>()?;
        visible[play.dummy()] =
            written.dummy.iter().flatten().map(take).collect::<Result<_, _>>()?;
        let vulnerability = Vulnerability::parse(&written.vulnerable)?;
        let view = Self { seat, vulnerability, auction: Arc::new(auction), play, visible };
        view.check().map(|()| view)
    }
}
