//! Seats, suits, cards and sets of cards.

use std::fmt;
use std::ops::{BitAnd, BitOr, Sub};

const RANKS: &[u8; 13] = b"23456789TJQKA";

fn letter_index(letters: &[u8], text: &str) -> Option<usize> {
    let &[letter] = text.as_bytes() else { return None };
    letters.iter().position(|&known| known == letter.to_ascii_uppercase())
}

/// A place at the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seat {
    /// South's partner.
    North,
    /// West's partner.
    East,
    /// North's partner.
    South,
    /// East's partner.
    West,
}

impl Seat {
    /// The seats in the order of play.
    pub const ALL: [Self; 4] = [Self::North, Self::East, Self::South, Self::West];

    /// The seat so many places to the left.
    #[must_use]
    pub fn after(self, places: usize) -> Self {
        Self::ALL[(self.index() + places) % 4]
    }

    pub(crate) fn index(self) -> usize {
        self as usize
    }

    /// The dealer of a duplicate board, whose numbers start at 1.
    pub(crate) fn dealer_of_board(number: u32) -> Self {
        Self::West.after(number as usize % 4)
    }

    pub(crate) fn partner(self) -> Self {
        self.after(2)
    }

    /// Whether this is `other` or its partner.
    pub(crate) fn sides_with(self, other: Self) -> bool {
        self.index() % 2 == other.index() % 2
    }

    pub(crate) fn name(self) -> &'static str {
        ["North", "East", "South", "West"][self.index()]
    }

    pub(crate) fn parse(text: &str) -> Option<Self> {
        let named = || Self::ALL.into_iter().find(|seat| seat.name().eq_ignore_ascii_case(text));
        letter_index(b"NESW", text).map(|index| Self::ALL[index]).or_else(named)
    }
}

impl fmt::Display for Seat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name()[..1])
    }
}

/// A suit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Suit {
    /// The higher major.
    Spades,
    /// The lower major.
    Hearts,
    /// The higher minor.
    Diamonds,
    /// The lower minor.
    Clubs,
}

impl Suit {
    /// The suits from the highest.
    pub(crate) const ALL: [Self; 4] = [Self::Spades, Self::Hearts, Self::Diamonds, Self::Clubs];

    pub(crate) fn index(self) -> usize {
        self as usize
    }

    pub(crate) fn is_major(self) -> bool {
        matches!(self, Self::Spades | Self::Hearts)
    }

    pub(crate) fn name(self) -> &'static str {
        ["spades", "hearts", "diamonds", "clubs"][self.index()]
    }

    pub(crate) fn parse(text: &str) -> Option<Self> {
        letter_index(b"SHDC", text).map(|index| Self::ALL[index])
    }
}

impl fmt::Display for Suit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["S", "H", "D", "C"][self.index()])
    }
}

/// The trump suit, or `None` for no trumps.
pub type Strain = Option<Suit>;

/// The strains in the order of a double-dummy table: spades, hearts, diamonds, clubs, no trumps.
pub const STRAINS: [Strain; 5] =
    [Some(Suit::Spades), Some(Suit::Hearts), Some(Suit::Diamonds), Some(Suit::Clubs), None];

pub(crate) fn strain_name(strain: Strain) -> String {
    strain.map_or_else(|| "NT".to_owned(), |suit| suit.to_string())
}

/// A card, written as its suit and rank: `SA`, `HT`, `C2`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Card(u8);

impl Card {
    pub(crate) const TEN: u8 = 10;
    pub(crate) const ACE: u8 = 14;

    pub(crate) fn new(suit: Suit, rank: u8) -> Self {
        Self(16 * suit as u8 + rank)
    }

    /// Its suit.
    pub fn suit(self) -> Suit {
        Suit::ALL[usize::from(self.0 / 16 % 4)]
    }

    /// Its rank, from 2 to 14 for the ace.
    pub fn rank(self) -> u8 {
        self.0 % 16
    }

    /// Its high-card points: 4 for an ace, down to 1 for a jack.
    pub(crate) fn points(self) -> u8 {
        self.rank().saturating_sub(Self::TEN)
    }

    /// Whether it is a ten or higher.
    pub(crate) fn is_honour(self) -> bool {
        self.rank() >= Self::TEN
    }

    /// Whether it takes over a trick that `best` is winning.
    pub(crate) fn beats(self, best: Self, strain: Strain) -> bool {
        if self.suit() == best.suit() { self.0 > best.0 } else { Some(self.suit()) == strain }
    }

    /// Reads a card in either letter case, with `T` or `10` for the ten.
    pub fn parse(text: &str) -> Option<Self> {
        let (suit, rank) = text.split_at_checked(1)?;
        Self::parse_rank(Suit::parse(suit)?, rank)
    }

    pub(crate) fn parse_rank(suit: Suit, rank: &str) -> Option<Self> {
        let index = letter_index(RANKS, if rank == "10" { "T" } else { rank })?;
        Some(Self::new(suit, index as u8 + 2))
    }

    pub(crate) fn rank_letter(self) -> char {
        char::from(RANKS[usize::from(self.rank()) - 2])
    }
}

impl fmt::Display for Card {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.suit(), self.rank_letter())
    }
}

impl fmt::Debug for Card {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A set of cards.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Cards(u64);

impl Cards {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const PACK: Self = Self(0x7ffc_7ffc_7ffc_7ffc);

    pub(crate) fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(crate) fn contains(self, card: Card) -> bool {
        self.0 >> card.0 & 1 == 1
    }

    pub(crate) fn insert(&mut self, card: Card) {
        self.0 |= 1 << card.0;
    }

    pub(crate) fn remove(&mut self, card: Card) {
        self.0 &= !(1 << card.0);
    }

    pub(crate) fn in_suit(self, suit: Suit) -> Self {
        Self(self.0 & 0xffff << (16 * suit.index()))
    }

    /// The higher cards of `card`'s suit.
    pub(crate) fn above(self, card: Card) -> Self {
        Self(self.0 & !1 << card.0).in_suit(card.suit())
    }

    /// The lower cards of `card`'s suit.
    pub(crate) fn below(self, card: Card) -> Self {
        Self(self.0 & !(u64::MAX << card.0)).in_suit(card.suit())
    }

    /// The highest card of a set within one suit.
    pub(crate) fn highest(self) -> Option<Card> {
        self.0.checked_ilog2().map(|bit| Card(bit as u8))
    }

    /// The lowest card of a set within one suit.
    pub(crate) fn lowest(self) -> Option<Card> {
        (self.0 != 0).then(|| Card(self.0.trailing_zeros() as u8))
    }

    pub(crate) fn points(self) -> u8 {
        let count = |rank: u8| (self.0 >> rank & 0x0001_0001_0001_0001).count_ones() as u8;
        (1..=4).map(|points| points * count(Card::TEN + points)).sum()
    }

    pub(crate) fn lengths(self) -> [u8; 4] {
        Suit::ALL.map(|suit| self.in_suit(suit).len() as u8)
    }

    pub(crate) fn texts(self) -> Vec<String> {
        self.iter().map(|card| card.to_string()).collect()
    }

    /// The cards from spades to clubs, each suit from the top.
    pub(crate) fn iter(mut self) -> impl Iterator<Item = Card> {
        std::iter::from_fn(move || {
            let card = self.in_suit(self.lowest()?.suit()).highest()?;
            self.remove(card);
            Some(card)
        })
    }
}

impl FromIterator<Card> for Cards {
    fn from_iter<I: IntoIterator<Item = Card>>(cards: I) -> Self {
        Self(cards.into_iter().fold(0, |set, card| set | 1 << card.0))
    }
}

impl From<Card> for Cards {
    fn from(card: Card) -> Self {
        Self(1 << card.0)
    }
}

impl BitOr for Cards {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Cards {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Cards {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

/// As a hand in PBN: `QJ6.K652.J85.T98`.
impl fmt::Display for Cards {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let holding = |suit| self.in_suit(suit).iter().map(Card::rank_letter).collect::<String>();
        f.write_str(&Suit::ALL.map(holding).join("."))
    }
}

impl fmt::Debug for Cards {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
