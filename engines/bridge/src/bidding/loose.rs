//! What the first round of an auction means in nearly any system.

use super::range::{MOST_POINTS, Range, points};
use crate::auction::{Auction, Call};
use crate::cards::{Seat, Suit};

pub(super) fn read(auction: &Auction) -> [Range; 4] {
    let mut ranges = Seat::ALL.map(|_| Range::any());
    let calls: Vec<(Seat, Call)> = auction.calls().collect();
    let passes = calls.iter().take_while(|it| it.1 == Call::Pass).count();
    for (seat, _) in &calls[..passes] {
        ranges[seat.index()].narrow(|_| points(0..=12));
    }
    let Some(&(opener, Call::Bid(opening))) = calls.get(passes) else { return ranges };
    let length = |shape: [u8; 4]| opening.strain().map_or(0, |suit| shape[suit.index()]);
    ranges[opener.index()].narrow(|shape| match (opening.level(), opening.strain()) {
        (1, None) if shape.iter().all(|length| (1..=6).contains(length)) => points(10..=18),
        (1, None) => 0,
        (1, Some(suit)) if suit.is_major() && length(shape) < 4 => 0,
        (1, Some(_)) => points(8..=MOST_POINTS),
        (3, Some(_)) if length(shape) < 6 => 0,
        (3, Some(_)) => points(0..=13),
        _ => u64::MAX,
    });
    match calls[passes + 1..] {
        [(_, Call::Pass), (responder, Call::Pass), ..]
            if opening.level() == 1 && opening.strain().is_some() =>
        {
            ranges[responder.index()].narrow(|_| points(0..=7));
        }
        [(seat, Call::Bid(overcall)), ..] if overcall.level() == 1 => {
            if let Some(suit) = overcall.strain().filter(|&it| Suit::is_major(it)) {
                let long = |shape: [u8; 4]| if shape[suit.index()] >= 4 { u64::MAX } else { 0 };
                ranges[seat.index()].narrow(long);
            }
        }
        _ => {}
    }
    ranges
}
