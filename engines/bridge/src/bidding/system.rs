//! The natural system. A hand is its shape and its high-card points, and nothing is artificial but
//! a strong two clubs. After the first round, a player adds its points to partner's least.

use std::ops::RangeInclusive;

use super::range::{MOST_POINTS, Range, Shape, points};
use crate::auction::{Auction, Call};
use crate::cards::{Seat, Strain, Suit};
use crate::contract::{Bid, Contract, Doubling};

/// The points that a partnership needs. They are a little low, as partner often has some to spare.
const INVITATION: i32 = 22;
const GAME: i32 = 24;
const MINOR_GAME: i32 = 28;
const SLAM: i32 = 31;
const GRAND_SLAM: i32 = 36;
/// With fewer, a player passes partner's opening of one of a suit.
const RESPONSE: i32 = 18;
const FIT: u8 = 8;

/// What the caller knows besides its own hand.
pub(super) struct Situation<'a> {
    auction: &'a Auction,
    standing: Option<Contract>,
    /// Whether the standing contract is this side's.
    ours: bool,
    we_have_bid: bool,
    partner_points: i32,
    partner_lengths: Shape,
    own_lengths: Shape,
    /// The greatest length that either opponent has shown in each suit.
    their_lengths: Shape,
}

/// The calls that hands of one shape consider, in order. Each takes the points that are left.
struct Offers<'a, F> {
    auction: &'a Auction,
    left: u64,
    take: F,
}

impl<F: FnMut(Call, u64)> Offers<'_, F> {
    fn call(&mut self, call: Call, range: RangeInclusive<i32>) {
        let taken = self.left & points(range);
        if taken != 0 && self.auction.allows(call) {
            self.left &= !taken;
            (self.take)(call, taken);
        }
    }

    fn bid(&mut self, level: u8, strain: Strain, range: RangeInclusive<i32>) {
        self.call(Call::Bid(Bid::new(level, strain)), range);
    }
}

fn from(least: i32) -> RangeInclusive<i32> {
    least..=MOST_POINTS
}

fn is_balanced(shape: Shape) -> bool {
    shape.iter().all(|&it| it >= 2) && shape.iter().filter(|&&it| it == 2).count() <= 1
}

/// The longest of the suits that qualify, and of equals the highest.
fn longest(shape: Shape, qualifies: impl Fn(Suit) -> bool) -> Option<Suit> {
    Suit::ALL.into_iter().rev().filter(|&it| qualifies(it)).max_by_key(|it| shape[it.index()])
}

impl<'a> Situation<'a> {
    pub(super) fn new(auction: &'a Auction, ranges: &[Range; 4]) -> Self {
        let (caller, standing) = (auction.caller(), auction.contract());
        let [own, left, partner, right] = [0, 1, 2, 3].map(|it| &ranges[caller.after(it).index()]);
        let (left, right) = (left.shortest(), right.shortest());
        let is_ours = |seat: Seat| seat.sides_with(caller);
        Self {
            auction,
            standing,
            ours: standing.is_some_and(|it| is_ours(it.declarer)),
            we_have_bid: auction.calls().any(|(seat, call)| is_ours(seat) && call != Call::Pass),
            partner_points: partner.least_points(),
            partner_lengths: partner.shortest(),
            own_lengths: own.shortest(),
            their_lengths: std::array::from_fn(|suit| left[suit].max(right[suit])),
        }
    }

    pub(super) fn call(&self, shape: Shape, points: u8) -> Call {
        let mut chosen = Call::Pass;
        self.consider(shape, |call, taken| {
            if taken >> points & 1 == 1 {
                chosen = call;
            }
        });
        chosen
    }

    /// The points, as bits, with which a hand of this shape makes the call.
    pub(super) fn points_for(&self, heard: Call, shape: Shape) -> u64 {
        let mut points = 0;
        self.consider(shape, |call, taken| points |= if call == heard { taken } else { 0 });
        points
    }

    fn consider(&self, shape: Shape, take: impl FnMut(Call, u64)) {
        let mut offers = Offers { auction: self.auction, left: u64::MAX, take };
        match self.standing {
            None => open(shape, &mut offers),
            Some(_) if !self.we_have_bid => self.overcall(shape, &mut offers),
            Some(standing) => self.carry_on(standing, shape, &mut offers),
        }
        offers.call(Call::Pass, from(0));
    }

    fn is_theirs(&self, suit: Suit) -> bool {
        self.their_lengths[suit.index()] >= 4
    }

    fn overcall(&self, shape: Shape, offers: &mut Offers<impl FnMut(Call, u64)>) {
        if is_balanced(shape) {
            offers.bid(1, None, 15..=18);
        }
        if let Some(suit) = longest(shape, |it| !self.is_theirs(it)) {
            for (level, length, least) in
                [(1, 5, 8), (1, 4, 14), (2, 5, 11), (3, 6, 13), (4, 7, 13)]
            {
                if shape[suit.index()] >= length {
                    offers.bid(level, Some(suit), from(least));
                }
            }
        }
    }

    fn carry_on(
        &self,
        standing: Contract,
        shape: Shape,
        offers: &mut Offers<impl FnMut(Call, u64)>,
    ) {
        let together: Shape = std::array::from_fn(|suit| shape[suit] + self.partner_lengths[suit]);
        let fits = |suit: Suit| together[suit.index()] >= FIT;
        let major = longest(together, |it| it.is_major() && fits(it));
        let fit = major.or(longest(together, fits));
        let total = |total: i32| from(total - self.partner_points);
        // With a fit, each trump beyond eight and each short suit is worth something.
        let extra = fit.map_or(0, |suit| {
            let shortness: u8 = shape.iter().map(|&length| 2_u8.saturating_sub(length)).sum();
            i32::from(together[suit.index()] - FIT + shortness).min(3)
        });

        offers.bid(7, fit, total(GRAND_SLAM));
        if self.ours && standing.bid.level() >= 6 {
            return;
        }
        offers.bid(6, fit, total(SLAM - extra));
        let (level, strain) = (standing.bid.level(), standing.strain());
        let game_level = strain.map_or(3, |suit| if suit.is_major() { 4 } else { 5 });
        if self.ours && (level >= game_level || standing.doubling != Doubling::Undoubled) {
            return;
        }
        if strain.is_some_and(|suit| level >= 2 && shape[suit.index()] + level >= 7) {
            offers.call(Call::Double, total(INVITATION - 1));
        }
        if major.is_some() {
            offers.bid(4, major, total(GAME - extra));
            offers.bid(3, major, total(INVITATION));
            offers.bid(2, major, total(RESPONSE));
            return;
        }
        self.show_a_suit(shape, offers);
        if shape.iter().any(|&length| length <= 1) && fit.is_some() {
            offers.bid(5, fit, total(MINOR_GAME - extra));
        }
        offers.bid(3, None, total(GAME));
        offers.bid(2, None, total(INVITATION));
        offers.bid(1, None, total(RESPONSE));
        if fit.is_some() {
            offers.bid(2, fit, total(RESPONSE));
            if !self.ours || strain != fit {
                offers.bid(3, fit, total(INVITATION - 1));
            }
        }
        offers.call(Call::Double, total(GAME));
    }

    /// Bids a suit whose length is news to partner, at a level that the points allow.
    fn show_a_suit(&self, shape: Shape, offers: &mut Offers<impl FnMut(Call, u64)>) {
        let total = |total: i32| from(total - self.partner_points);
        let short_of_game =
            |total: i32| total - self.partner_points..=GAME - 1 - self.partner_points;
        let news = |suit: Suit, length: u8| {
            let index = suit.index();
            shape[index] >= length && self.own_lengths[index] < length && !self.is_theirs(suit)
        };
        let new_suit = |length| longest(shape, |it| news(it, length) && news(it, 4));
        if let Some(suit) = longest(shape, |it| it.is_major() && news(it, 4)) {
            offers.bid(1, Some(suit), total(RESPONSE));
        }
        if let Some(suit) = new_suit(5).filter(|it| it.is_major()) {
            offers.bid(3, Some(suit), total(GAME));
        }
        if let Some(suit) = new_suit(5).or(new_suit(4)).filter(|_| !is_balanced(shape)) {
            offers.bid(2, Some(suit), short_of_game(INVITATION - 1));
        }
        if let Some(suit) = longest(shape, |it| news(it, 6)) {
            offers.bid(2, Some(suit), short_of_game(RESPONSE));
        }
    }
}

fn open(shape: Shape, offers: &mut Offers<impl FnMut(Call, u64)>) {
    if is_balanced(shape) {
        offers.bid(1, None, 15..=17);
        offers.bid(2, None, 20..=22);
    }
    offers.bid(2, Some(Suit::Clubs), from(22));
    let suit = longest(shape, |it| !it.is_major() || shape[it.index()] >= 5);
    offers.bid(1, suit, from(12));
    match suit.map_or(0, |suit| shape[suit.index()]) {
        6 if suit != Some(Suit::Clubs) => offers.bid(2, suit, 6..=10),
        7.. => offers.bid(3, suit, 6..=10),
        _ => {}
    }
}
