//! Bidding by a simple natural system, and what an auction says of each hand.

mod loose;
mod range;
mod system;

pub(crate) use range::{Range, Shape};
use system::Situation;

use crate::auction::{Auction, Call};
use crate::cards::Seat;
use crate::deal::Deal;

/// An auction in the natural system, with exactly the hands that would have made each seat's calls.
struct Bidding {
    auction: Auction,
    ranges: [Range; 4],
}

impl Bidding {
    fn new(dealer: Seat) -> Self {
        Self { auction: Auction::new(dealer), ranges: Seat::ALL.map(|_| Range::any()) }
    }

    /// Adds a legal call. Gives `None` if no hand would make it.
    fn hear(&mut self, call: Call) -> Option<()> {
        let situation = Situation::new(&self.auction, &self.ranges);
        let range = &mut self.ranges[self.auction.caller().index()];
        range.narrow(|shape| situation.points_for(call, shape));
        self.auction.push(call).ok().filter(|()| !range.is_empty())
    }
}

/// The auction that the natural system gives for a deal.
pub(crate) fn bid(deal: &Deal, dealer: Seat) -> Auction {
    let mut bidding = Bidding::new(dealer);
    while !bidding.auction.is_over() {
        let hand = deal.0[bidding.auction.caller()];
        let situation = Situation::new(&bidding.auction, &bidding.ranges);
        let call = situation.call(hand.lengths(), hand.points());
        bidding.hear(call).expect("the system's calls are legal, and this hand makes them");
    }
    bidding.auction
}

/// What an auction may say of the four hands, the strictest reading first: by the natural system
/// if that could have produced it, then as most systems would mean it, and then nothing.
pub(crate) fn readings(auction: &Auction) -> Vec<[Range; 4]> {
    let mut bidding = Bidding::new(auction.dealer);
    let heard = auction.calls().try_for_each(|(_, call)| bidding.hear(call));
    let exact = heard.map(|()| bidding.ranges);
    exact.into_iter().chain([loose::read(auction), Seat::ALL.map(|_| Range::any())]).collect()
}

#[cfg(test)]
mod tests {
    use joust_core::Seed;

    use super::*;

    fn auction(dealer: Seat, calls: &str) -> Auction {
        let mut auction = Auction::new(dealer);
        calls.split(' ').for_each(|call| auction.push(Call::parse(call).unwrap()).unwrap());
        auction
    }

    #[test]
    fn plain_hands_get_their_usual_auctions() {
        for (deal, calls) in [
            ("N:AQ2.KJ3.KQ94.J87 J976.T98.J3.KT94 K53.AQ4.T872.Q32 -", "1NT P 3NT P P P"),
            ("N:AKJ52.AJ32.K94.8 T9.T98.QJ32.KT94 Q743.Q4.A87.7532 -", "1S P 2S P 3S P 4S P P P"),
            ("N:AJ2.K93.Q94.T872 K97.QT8.AJ32.943 Q543.AJ4.K87.J65 -", "P P P P"),
        ] {
            assert_eq!(bid(&deal.parse().unwrap(), Seat::North), auction(Seat::North, calls));
        }
    }

    #[test]
    fn an_auction_says_what_the_system_promises() {
        let [north, east, south, _] = &readings(&auction(Seat::North, "P P 1H P P P"))[0];
        assert_eq!((north.most_points(), east.most_points()), (5, 11));
        assert_eq!((south.least_points(), south.shortest()[1]), (12, 5));
    }

    #[test]
    fn every_reading_of_the_systems_own_auction_fits_the_deal() {
        let mut generator = Seed(1).generator();
        let mut levels = [0; 8];
        for _ in 0..500 {
            let deal = Deal::random(13, &mut generator);
            let auction = bid(&deal, Seat::West);
            levels[auction.contract().map_or(0, |it| it.bid.level().into())] += 1;
            let readings = readings(&auction);
            assert_eq!(readings.len(), 3);
            for (range, hand) in readings.iter().flat_map(|it| it.iter().zip(deal.0.0)) {
                assert!(range.contains(hand), "{hand} in {:?}", auction.texts());
            }
        }
        assert!([1, 2, 3, 4, 6].iter().all(|&level| levels[level] >= 5), "{levels:?}");
    }

    #[test]
    #[ignore = "needs ../shared/data"]
    fn the_loose_reading_fits_most_championship_auctions() {
        let file = "/../../../shared/data/bridge/championships-pavlicek.pbn";
        let bytes = std::fs::read(env!("CARGO_MANIFEST_DIR").to_owned() + file).unwrap();
        let (mut auctions, mut fitting) = (0, 0);
        let mut count = |record: crate::pbn::Record| {
            if let Some(state) = record.state().filter(|state| !state.auction.is_empty()) {
                let mut hands = loose::read(&state.auction).into_iter().zip(state.deal.0.0);
                auctions += 1;
                fitting += usize::from(hands.all(|(range, hand)| range.contains(hand)));
            }
            Ok(())
        };
        crate::pbn::read(&bytes, &mut count).unwrap();
        assert_eq!((fitting, auctions), (7417, 7459));
    }
}
