//! Four hands.

use std::fmt;
use std::ops::{Index, IndexMut};
use std::str::FromStr;

use joust_core::text::quoted;
use joust_core::{Generator, Invalid};
use rand::seq::SliceRandom;

use crate::cards::{Card, Cards, Seat, Suit};

/// Four hands of the same size with no card in common: a full deal or an ending.
///
/// It is written as in PBN: the first seat, then the hands clockwise, each from spades to clubs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Deal(pub(crate) Hands);

/// A set of cards for each seat.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Hands(pub(crate) [Cards; 4]);

impl Hands {
    pub(crate) fn all(&self) -> Cards {
        self.0.into_iter().fold(Cards::NONE, |all, hand| all | hand)
    }

    pub(crate) fn holder(&self, card: Card) -> Option<Seat> {
        Seat::ALL.into_iter().find(|&seat| self[seat].contains(card))
    }
}

impl Index<Seat> for Hands {
    type Output = Cards;

    fn index(&self, seat: Seat) -> &Cards {
        &self.0[seat.index()]
    }
}

impl IndexMut<Seat> for Hands {
    fn index_mut(&mut self, seat: Seat) -> &mut Cards {
        &mut self.0[seat.index()]
    }
}

impl Deal {
    /// Deals `size` cards to each seat from a shuffled pack.
    pub(crate) fn random(size: usize, generator: &mut Generator) -> Self {
        let mut pack: Vec<Card> = Cards::PACK.iter().collect();
        pack.shuffle(generator);
        let hand = |seat: usize| pack[seat * size..][..size].iter().copied().collect();
        Self(Hands(std::array::from_fn(hand)))
    }

    /// The cards in each hand.
    pub(crate) fn size(&self) -> usize {
        self.0[Seat::North].len()
    }

    /// Reads four hands, clockwise from a seat. One of a full deal may be left out.
    pub(crate) fn from_hands(first: Seat, texts: &[&str]) -> Result<Self, Invalid> {
        if texts.len() != 4 {
            return Err(Invalid::new(format!("the deal has {} hands, not 4", texts.len())));
        }
        let mut hands = Hands::default();
        for (places, text) in
            texts.iter().enumerate().filter(|(_, text)| !matches!(**text, "-" | ""))
        {
            parse_hand(text, first.after(places), &mut hands)?;
        }
        // Three full hands say what the fourth is.
        if let Some(seat) = Seat::ALL.into_iter().find(|&seat| hands[seat].is_empty())
            && hands.all().len() == 39
        {
            hands[seat] = Cards::PACK - hands.all();
        }
        let size = hands[first].len();
        let even = size > 0 && hands.0.iter().all(|hand| hand.len() == size);
        if even { Ok(Self(hands)) } else { Err(lacking(&hands)) }
    }

    /// Reads a deal of all 52 cards.
    pub(crate) fn parse_full(text: &str) -> Result<Self, Invalid> {
        let deal: Self = text.parse()?;
        if deal.size() == 13 { Ok(deal) } else { Err(lacking(&deal.0)) }
    }
}

fn lacking(hands: &Hands) -> Invalid {
    let missing = (Cards::PACK - hands.all()).texts();
    let sizes = Seat::ALL.map(|seat| format!("{} {}", seat.name(), hands[seat].len())).join(", ");
    Invalid::new(match missing.len() {
        1..=4 => format!("the deal lacks {} (cards held: {sizes})", missing.join(", ")),
        _ => format!("the deal has the wrong number of cards in a hand ({sizes})"),
    })
}

/// The suit that a letter or symbol stands for.
fn suit_mark(mark: char) -> Option<Suit> {
    let marks = ["Ss♠♤", "Hh♥♡", "Dd♦♢", "Cc♣♧"];
    marks.iter().position(|marks| marks.contains(mark)).map(|index| Suit::ALL[index])
}

/// Each suit with its ranks, from `AK.Q..2`, `SAK.HQ.D.C2` or `SAKHQC2`.
fn holdings(text: &str) -> Option<Vec<(Suit, &str)>> {
    if !text.starts_with(|mark| suit_mark(mark).is_some()) {
        let holdings: Vec<&str> = text.split('.').collect();
        return (holdings.len() == 4).then(|| Suit::ALL.into_iter().zip(holdings).collect());
    }
    let suits = text.chars().filter_map(suit_mark);
    let ranks = text.split(|mark| suit_mark(mark).is_some()).skip(1);
    Some(
        suits.zip(ranks.map(|ranks| ranks.trim_start_matches(':').trim_end_matches('.'))).collect(),
    )
}

fn parse_hand(text: &str, seat: Seat, hands: &mut Hands) -> Result<(), Invalid> {
    let holdings = holdings(text).ok_or_else(|| {
        let (name, text) = (seat.name(), quoted(text));
        Invalid::new(format!("{name}'s hand {text} is not four suits between dots"))
    })?;
    for (suit, holding) in holdings.into_iter().filter(|&(_, holding)| holding != "-") {
        for rank in holding.replace("10", "T").chars().map(String::from) {
            let card = Card::parse_rank(suit, &rank).ok_or_else(|| {
                Invalid::new(format!("{} in {}'s hand is not a rank", quoted(&rank), seat.name()))
            })?;
            if let Some(holder) = hands.holder(card) {
                let (first, second) = (holder.name(), seat.name());
                return Err(Invalid::new(format!(
                    "{card} is dealt twice, to {first} and {second}"
                )));
            }
            hands[seat].insert(card);
        }
    }
    Ok(())
}

impl FromStr for Deal {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let split = text.split_once(':');
        let Some((Some(first), rest)) = split.map(|(seat, rest)| (Seat::parse(seat.trim()), rest))
        else {
            let text = quoted(text);
            return Err(Invalid::new(format!("the deal {text} must start with N:, E:, S: or W:")));
        };
        Self::from_hands(first, &rest.split_whitespace().collect::<Vec<_>>())
    }
}

impl fmt::Display for Deal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [north, east, south, west] = self.0.0;
        write!(f, "N:{north} {east} {south} {west}")
    }
}
