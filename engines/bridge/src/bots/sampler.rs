//! Deals the unseen cards at random: every deal that fits the play and the auction is equally likely.
//!
//! One hidden hand is drawn from an exact count of the hands that it may be, by shape and points.
//! Where two hands are hidden that settles the other, so nothing is ever thrown away. Before the
//! lead three are, and the other two are dealt freely until they fit.

use joust_core::Generator;
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use crate::bidding::{Range, Shape};
use crate::cards::{Card, Cards, Seat, Suit};
use crate::deal::Hands;
use crate::view::View;

/// The deals tried before the lead until a reading of the auction counts as impossible.
const TRIES: usize = 100_000;

/// A number of ways, for each count of high-card points.
type Ways = [u64; 41];

pub(super) struct Sampler<'a> {
    view: &'a View,
    known: Hands,
    /// The readings of the auction not yet given up. The last says nothing.
    readings: &'a [[Range; 4]],
    first: FirstHand,
}

impl<'a> Sampler<'a> {
    pub(super) fn new(view: &'a View, mut readings: &'a [[Range; 4]]) -> Self {
        let known = view.known();
        loop {
            let ranges = readings.first().expect("a view fits some deal, if nothing else is asked");
            // A hand in sight that belies a reading shows that the bidders meant something else.
            let mut shown = Seat::ALL.into_iter().filter(|&seat| view.play.shows(view.seat, seat));
            if shown.all(|seat| ranges[seat.index()].contains(known[seat]))
                && let Some(first) = FirstHand::new(view, ranges)
            {
                return Self { view, known, readings, first };
            }
            readings = &readings[1..];
        }
    }

    /// All four hands as they were dealt.
    pub(super) fn draw(&mut self, generator: &mut Generator) -> Hands {
        loop {
            if let Some(hands) = (0..TRIES).find_map(|_| self.attempt(generator)) {
                return hands;
            }
            *self = Self::new(self.view, &self.readings[1..]);
        }
    }

    fn attempt(&self, generator: &mut Generator) -> Option<Hands> {
        let mut hands = self.known;
        hands[self.first.seat] = hands[self.first.seat] | self.first.draw(generator);
        let mut others = self.view.hidden_seats().filter(|&seat| seat != self.first.seat);
        let (last, rest) = (others.next()?, Cards::PACK - hands.all());
        let Some(second) = others.next() else {
            hands[last] = hands[last] | rest;
            return Some(hands);
        };
        hands[second] = some_of(rest, self.view.play.holds(second), generator);
        hands[last] = rest - hands[second];
        let fits = |seat: Seat| self.readings[0][seat.index()].contains(hands[seat]);
        (fits(second) && fits(last)).then_some(hands)
    }
}

fn some_of(cards: Cards, count: usize, generator: &mut Generator) -> Cards {
    let mut list: Vec<Card> = cards.iter().collect();
    list.partial_shuffle(generator, count).0.iter().copied().collect()
}

fn choose(from: usize, count: usize) -> u64 {
    (0..count).fold(1, |ways, taken| ways * from.saturating_sub(taken) as u64 / (taken as u64 + 1))
}

/// The ways to take some of one suit's unseen cards.
struct Pile {
    spots: Cards,
    /// For each number of cards: each set of pictures, with its points and the ways to add spots.
    takings: Vec<Vec<(Cards, usize, u64)>>,
}

impl Pile {
    fn new(cards: Cards) -> Self {
        let spots: Cards = cards.iter().filter(|card| card.points() == 0).collect();
        let mut sets = vec![Cards::NONE];
        for picture in (cards - spots).iter() {
            sets.extend(sets.clone().into_iter().map(|set| set | picture.into()));
        }
        let takings = |count: usize| {
            let taking = |&set: &Cards| {
                let ways = choose(spots.len(), count.checked_sub(set.len())?);
                (ways > 0).then_some((set, set.points().into(), ways))
            };
            sets.iter().filter_map(taking).collect()
        };
        Self { spots, takings: (0..=cards.len()).map(takings).collect() }
    }

    /// The ways with `count` of these cards added.
    fn extend(&self, before: &Ways, count: u8) -> Ways {
        let mut after = [0; 41];
        for &(_, points, ways) in &self.takings[usize::from(count)] {
            after[points..].iter_mut().zip(before).for_each(|(sum, it)| *sum += ways * it);
        }
        after
    }
}

/// Every set of unseen cards that one hidden hand may hold.
struct FirstHand {
    seat: Seat,
    piles: [Pile; 4],
    /// The cards taken of each suit, and the ways to take them from the suits before each.
    splits: Vec<(Shape, [Ways; 4])>,
    /// A running total of hands, up to each split and count of points.
    totals: Vec<(u64, usize, usize)>,
}

impl FirstHand {
    /// Gives `None` if there is none.
    fn new(view: &View, ranges: &[Range; 4]) -> Option<Self> {
        let (play, known) = (&view.play, view.known());
        let unseen = Cards::PACK - known.all();
        // The hand that the auction says most about is the one that would seldom fit by luck.
        let breadth = |seat: &Seat| -> u32 {
            ranges[seat.index()].shapes().iter().map(|(_, points)| points.count_ones()).sum()
        };
        let seat = view.hidden_seats().min_by_key(breadth)?;
        let others: Vec<Seat> = view.hidden_seats().filter(|&other| other != seat).collect();
        // The cards of each suit that a seat has yet to show, if its hand had this shape.
        let counts = |seat: Seat, shape: Shape| -> Option<Shape> {
            let (shown, open) = (known[seat].lengths(), (unseen - play.denied[seat]).lengths());
            let count =
                |suit: usize| shape[suit].checked_sub(shown[suit]).filter(|&it| it <= open[suit]);
            Some([count(0)?, count(1)?, count(2)?, count(3)?])
        };
        let piles = Suit::ALL.map(|suit| Pile::new(unseen.in_suit(suit)));
        let mut hand = Self { seat, piles, splits: Vec::new(), totals: Vec::new() };
        for &(shape, points) in ranges[seat.index()].shapes() {
            let Some(taken) = counts(seat, shape) else { continue };
            let mut allowed = points >> known[seat].points();
            if let [other] = others[..] {
                let most = known[other] | unseen;
                let shape = std::array::from_fn(|suit| most.lengths()[suit] - taken[suit]);
                let points =
                    counts(other, shape).map_or(0, |_| ranges[other.index()].points_with(shape));
                // Each point that this hand takes is one fewer for the other.
                allowed &= points.reverse_bits() >> (63 - most.points());
            }
            hand.add(taken, allowed);
        }
        (!hand.totals.is_empty()).then_some(hand)
    }

    fn total(&self) -> u64 {
        self.totals.last().map_or(0, |last| last.0)
    }

    /// Adds the hands with so many cards of each suit, and points among those `allowed`.
    fn add(&mut self, taken: Shape, allowed: u64) {
        if allowed == 0 {
            return;
        }
        let mut ways: Ways = std::array::from_fn(|points| u64::from(points == 0));
        let before = [0, 1, 2, 3].map(|suit| {
            let after = self.piles[suit].extend(&ways, taken[suit]);
            std::mem::replace(&mut ways, after)
        });
        for (points, ways) in ways.into_iter().enumerate() {
            if ways > 0 && allowed >> points & 1 == 1 {
                self.totals.push((self.total() + ways, self.splits.len(), points));
            }
        }
        self.splits.push((taken, before));
    }

    fn draw(&self, generator: &mut Generator) -> Cards {
        let drawn = generator.random_range(0..self.total());
        let (_, split, mut points) = self.totals[self.totals.partition_point(|it| it.0 <= drawn)];
        let (taken, before) = &self.splits[split];
        let mut hand = Cards::NONE;
        for (suit, pile) in self.piles.iter().enumerate().rev() {
            let count = usize::from(taken[suit]);
            let hands = |&(_, own, ways): &(Cards, usize, u64)| {
                points.checked_sub(own).map_or(0, |rest| ways * before[suit][rest])
            };
            let chosen = pile.takings[count].choose_weighted(generator, hands);
            let &(pictures, own, _) = chosen.expect("the count found a hand with these points");
            hand = hand | pictures | some_of(pile.spots, count - pictures.len(), generator);
            points -= own;
        }
        hand
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use joust_core::Seed;

    use super::*;
    use crate::state::State;
    use crate::{bidding, dealer};

    /// Whether the natural system bids these hands so, and the play would have been legal.
    fn explains(hands: Hands, state: &State) -> bool {
        let deal = crate::Deal(hands);
        let mut replay =
            State { deal, play: crate::play::Play::new(state.play.contract), ..state.clone() };
        state.play.cards().iter().all(|&card| replay.play_card(card).is_ok())
            && bidding::bid(&deal, state.auction.dealer) == *state.auction
    }

    #[test]
    fn every_deal_that_fits_is_drawn_equally_often() {
        let mut generator = Seed(1).generator();
        let (mut squares, mut freedom) = (0.0, 0.0);
        for _ in 0..20 {
            let mut state = dealer::board(&mut generator);
            dealer::play_until(&mut state, 37);
            let view = View::of(&state, state.play.chooser());
            let (known, hidden) = (view.known(), view.hidden_seats().collect::<Vec<_>>());
            let unseen = Cards::PACK - known.all();
            let mut counts = BTreeMap::new();
            for subset in 0..1_u32 << unseen.len() {
                let mut hands = known;
                for (index, card) in unseen.iter().enumerate() {
                    hands[hidden[(subset >> index & 1) as usize]].insert(card);
                }
                if hands[hidden[0]].len() == 13 && explains(hands, &state) {
                    counts.insert(format!("{hands:?}"), 0.0);
                }
            }
            let readings = bidding::readings(&state.auction);
            let mut sampler = Sampler::new(&view, &readings);
            for _ in 0..200 * counts.len() {
                let drawn = format!("{:?}", sampler.draw(&mut generator));
                *counts.get_mut(&drawn).expect("the deal fits") += 1.0;
            }
            squares += counts.values().map(|it: &f64| (it - 200.0).powi(2) / 200.0).sum::<f64>();
            freedom += counts.len() as f64 - 1.0;
        }
        assert!(freedom > 100.0 && (squares - freedom).abs() < 4.0 * (2.0 * freedom).sqrt());
    }

    #[test]
    fn before_the_lead_it_agrees_with_dealing_until_the_auction_fits() {
        let board = "N:AQ2.KJ3.KQ94.J87 J976.T98.J3.KT94 K53.AQ4.T872.Q32 -; N None";
        let state: State = format!("{board}; 1NT P 3NT P P P; 3NT N").parse().unwrap();
        let (view, readings) = (View::of(&state, Seat::East), bidding::readings(&state.auction));
        let (mut sampler, mut generator) = (Sampler::new(&view, &readings), Seed(2).generator());
        let drawn: Vec<Hands> = (0..3000).map(|_| sampler.draw(&mut generator)).collect();
        assert!(drawn[..100].iter().all(|&hands| explains(hands, &state)));

        let deal = || {
            let mut hands = view.known();
            for seat in view.hidden_seats() {
                hands[seat] = some_of(Cards::PACK - hands.all(), 13, &mut generator);
            }
            hands
        };
        let fits =
            |hands: &Hands| readings[0].iter().zip(hands.0).all(|(it, hand)| it.contains(hand));
        let plain: Vec<Hands> = std::iter::repeat_with(deal).filter(fits).take(3000).collect();
        for (seat, card) in
            view.hidden_seats().flat_map(|seat| Cards::PACK.iter().map(move |it| (seat, it)))
        {
            let count = |deals: &[Hands]| deals.iter().filter(|it| it[seat].contains(card)).count();
            assert!(count(&drawn).abs_diff(count(&plain)) < 160, "{card} with {seat}");
        }
    }

    #[test]
    fn an_auction_that_cannot_be_met_is_relaxed() {
        // East holds so much that North cannot have the points for its opening in any system.
        let board = "N:T987.T98.T98.T98 AKQ.AKQ.AKQ.AKQJ 654.765.765.7654 -; N None";
        for cards in ["", "SA S4"] {
            let state: State = format!("{board}; 1NT P P P; 1NT N; {cards}").parse().unwrap();
            let (view, readings) =
                (View::of(&state, Seat::East), bidding::readings(&state.auction));
            let hands = Sampler::new(&view, &readings).draw(&mut Seed(3).generator());
            assert_eq!((hands.all(), hands.0.map(Cards::len)), (Cards::PACK, [13; 4]));
            assert_eq!(hands[Seat::East], state.deal.0[Seat::East]);
        }
    }
}
