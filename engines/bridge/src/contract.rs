//! Contracts, and duplicate scoring.

use std::fmt;

use joust_core::Invalid;
use joust_core::text::quoted;

use crate::cards::{Seat, Strain, Suit, strain_name};

/// The tricks that declarer takes before any count towards the contract.
const BOOK: u8 = 6;

/// Which sides are vulnerable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vulnerability {
    /// Neither.
    Neither,
    /// North and South.
    NorthSouth,
    /// East and West.
    EastWest,
    /// Both.
    Both,
}

impl Vulnerability {
    /// That of a duplicate board, whose numbers start at 1.
    pub(crate) fn of_board(number: u32) -> Self {
        let index = (number % 16 + 15) as usize % 16;
        [Self::Neither, Self::NorthSouth, Self::EastWest, Self::Both][(index + index / 4) % 4]
    }

    /// Whether this seat's side is vulnerable.
    pub(crate) fn covers(self, seat: Seat) -> bool {
        let own = if seat.sides_with(Seat::North) { Self::NorthSouth } else { Self::EastWest };
        self == own || self == Self::Both
    }

    pub(crate) fn parse(text: &str) -> Result<Self, Invalid> {
        match &*text.to_ascii_lowercase().replace(['-', '/'], "") {
            "none" | "love" | "neither" | "" => Ok(Self::Neither),
            "ns" => Ok(Self::NorthSouth),
            "ew" => Ok(Self::EastWest),
            "all" | "both" => Ok(Self::Both),
            _ => Err(Invalid::new(format!(
                "the vulnerability {} is not None, NS, EW or All",
                quoted(text)
            ))),
        }
    }
}

impl fmt::Display for Vulnerability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["None", "NS", "EW", "All"][*self as usize])
    }
}

/// A level from 1 to 7 and a strain, as its place in the order of bids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Bid(u8);

impl Bid {
    pub(crate) fn new(level: u8, strain: Strain) -> Self {
        Self(5 * level + strain.map_or(4, |suit| 3 - suit as u8))
    }

    pub(crate) fn level(self) -> u8 {
        self.0 / 5
    }

    pub(crate) fn strain(self) -> Strain {
        Suit::ALL.into_iter().rev().nth(usize::from(self.0 % 5))
    }

    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (level, strain) = text.split_at_checked(1)?;
        let level = level.parse().ok().filter(|level| (1..=7).contains(level))?;
        let no_trumps = ["N", "NT"].iter().any(|it| it.eq_ignore_ascii_case(strain));
        Some(Self::new(level, if no_trumps { None } else { Some(Suit::parse(strain)?) }))
    }
}

impl fmt::Display for Bid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.level(), strain_name(self.strain()))
    }
}

/// Whether a contract is doubled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Doubling {
    /// It is not.
    Undoubled,
    /// The defenders doubled it.
    Doubled,
    /// Declarer's side redoubled it.
    Redoubled,
}

/// What declarer has undertaken. It is written without the declarer: `4S`, `3NTX`, `6HXX`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Contract {
    pub(crate) bid: Bid,
    /// Whether it is doubled.
    pub(crate) doubling: Doubling,
    /// Who plays it.
    pub declarer: Seat,
}

impl Contract {
    /// Reads a contract in either letter case, with `N` or `NT`, and `XX` or `R` for a redouble.
    pub fn parse(text: &str, declarer: Seat) -> Result<Self, Invalid> {
        let plain = text.to_ascii_uppercase().replace(' ', "").replace('*', "X");
        let bid = plain.trim_end_matches(['X', 'R']);
        let doubling = match &plain[bid.len()..] {
            "" => Some(Doubling::Undoubled),
            "X" => Some(Doubling::Doubled),
            "XX" | "R" => Some(Doubling::Redoubled),
            _ => None,
        };
        let (bid, doubling) = Bid::parse(bid).zip(doubling).ok_or_else(|| {
            let form = "a level from 1 to 7, one of S, H, D, C and NT, and perhaps X or XX";
            Invalid::new(format!("the contract {} is impossible; it takes {form}", quoted(text)))
        })?;
        Ok(Self { bid, doubling, declarer })
    }

    /// The trump suit, if any.
    pub fn strain(self) -> Strain {
        self.bid.strain()
    }

    /// The tricks that make it.
    pub(crate) fn target(self) -> u8 {
        BOOK + self.bid.level()
    }

    /// The duplicate score of declarer's side for taking so many tricks.
    pub fn score(self, tricks: u8, vulnerability: Vulnerability) -> i32 {
        let vulnerable = vulnerability.covers(self.declarer);
        let either = |not: i32, is: i32| if vulnerable { is } else { not };
        let over = i32::from(tricks) - i32::from(self.target());
        // 0 undoubled, 1 doubled, 2 redoubled.
        let doubles = self.doubling as i32;
        if over < 0 {
            let doubled = |nth: i32| match nth {
                1 => either(100, 200),
                2 | 3 => either(200, 300),
                _ => 300,
            };
            let cost = |nth| if doubles == 0 { either(50, 100) } else { doubles * doubled(nth) };
            return -(1..=-over).map(cost).sum::<i32>();
        }
        let per_trick = if self.strain().is_none_or(Suit::is_major) { 30 } else { 20 };
        let first_trick = if self.strain().is_none() { 10 } else { 0 };
        let trick_score = (first_trick + per_trick * i32::from(self.bid.level())) << doubles;
        let game = if trick_score >= 100 { either(300, 500) } else { 50 };
        let slam = match self.bid.level() {
            6 => either(500, 750),
            7 => either(1000, 1500),
            _ => 0,
        };
        let overtrick = if doubles == 0 { per_trick } else { doubles * either(100, 200) };
        trick_score + game + slam + 50 * doubles + over * overtrick
    }
}

impl fmt::Display for Contract {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.bid, &"XX"[..self.doubling as usize])
    }
}

/// The international match points for a difference in score, with its sign.
pub fn imps(difference: i32) -> i32 {
    const LEAST: [u32; 24] = [
        20, 50, 90, 130, 170, 220, 270, 320, 370, 430, 500, 600, 750, 900, 1100, 1300, 1500, 1750,
        2000, 2250, 2500, 3000, 3500, 4000,
    ];
    difference.signum() * LEAST.partition_point(|&least| least <= difference.unsigned_abs()) as i32
}
