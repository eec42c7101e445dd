//! The solver against plain minimax.

use std::collections::HashMap;

use joust_core::{Generator, Seed};
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use super::*;

/// Minimax over every legal card. It remembers only exact positions between tricks.
struct Minimax {
    strain: Strain,
    known: HashMap<(Cards, usize), u8>,
}

fn legal(hand: Cards, trick: &[Card]) -> Vec<Card> {
    let follows = |card: &Card| trick.first().is_some_and(|led| led.suit() == card.suit());
    hand.iter().filter(|card| follows(card) || !hand.iter().any(|it| follows(&it))).collect()
}

impl Minimax {
    /// North-South's tricks once `card` is played.
    fn after(&mut self, mut hands: Hands, leader: Seat, trick: &[Card], card: Card) -> u8 {
        hands[leader.after(trick.len())].remove(card);
        let trick = [trick, &[card]].concat();
        if trick.len() < 4 {
            return self.best(hands, leader, &trick);
        }
        let power = |&at: &usize| {
            let suit = trick[at].suit();
            (Some(suit) == self.strain, suit == trick[0].suit(), trick[at].rank())
        };
        let winner = leader.after((0..4).max_by_key(power).unwrap());
        let key = (hands.all(), winner.index());
        let rest = self.known.get(&key).copied().unwrap_or_else(|| self.best(hands, winner, &[]));
        self.known.insert(key, rest);
        u8::from(winner.sides_with(Seat::North)) + rest
    }

    fn best(&mut self, hands: Hands, leader: Seat, trick: &[Card]) -> u8 {
        let mover = leader.after(trick.len());
        let values =
            legal(hands[mover], trick).into_iter().map(|it| self.after(hands, leader, trick, it));
        if mover.sides_with(Seat::North) { values.max() } else { values.min() }.unwrap_or(0)
    }
}

/// An ending of two to four suits, since few suits make for long ones and for fights over rank.
fn ending(size: usize, generator: &mut Generator) -> Hands {
    let suits = generator.random_range(2..=4);
    let mut pack: Vec<Card> = Cards::PACK.iter().filter(|it| it.suit().index() < suits).collect();
    pack.shuffle(generator);
    Hands(std::array::from_fn(|seat| pack[seat * size..][..size].iter().copied().collect()))
}

/// One solver takes every ending, so each also meets what was stored for the others.
#[test]
fn every_card_of_random_endings_has_its_minimax_value() {
    let (mut generator, mut solver) = (Seed(1).generator(), Solver::new());
    for (size, endings) in [(1, 100), (2, 2000), (3, 5000), (4, 2000), (5, 150), (6, 6)] {
        for _ in 0..endings {
            let mut hands = ending(size, &mut generator);
            let strain = *STRAINS.choose(&mut generator).unwrap();
            let (leader, mut trick) = (*Seat::ALL.choose(&mut generator).unwrap(), Vec::new());
            for places in 0..generator.random_range(0..4) {
                let hand = &mut hands[leader.after(places)];
                trick.push(*legal(*hand, &trick).choose(&mut generator).unwrap());
                hand.remove(trick[places]);
            }
            let (mover, mut minimax) =
                (leader.after(trick.len()), Minimax { strain, known: HashMap::new() });
            let value = |card| match minimax.after(hands, leader, &trick, card) {
                tricks if mover.sides_with(Seat::North) => (card, tricks),
                tricks => (card, size as u8 - tricks),
            };
            let expected: Vec<_> = legal(hands[mover], &trick).into_iter().map(value).collect();
            let position = Position { hands, strain, leader, trick: &trick };
            let context = format!("{hands:?} in {strain:?}, {leader} leads {trick:?}");
            assert_eq!(solver.cards(&position, None).unwrap(), expected, "{context}");
            let best = expected.iter().map(|it| it.1).max();
            assert_eq!(Some(solver.tricks(&position, mover, None)), best, "{context}");
            let best = best.unwrap();
            let cards = expected.iter().filter(|it| it.1 == best).map(|it| it.0).collect();
            assert_eq!(solver.best_cards(&position, None, None), Some((cards, best)), "{context}");
            let takes = [best, best + 1].map(|it| solver.takes(&position, mover, it, None));
            assert_eq!(takes, [Some(true), Some(false)], "{context}");
        }
    }
}

#[test]
fn a_search_that_is_broken_off_leaves_nothing_false_behind() {
    let mut generator = Seed(2).generator();
    let mut broken_off = 0;
    for strain in [None, Some(Suit::Hearts)] {
        let hands = Deal::random(13, &mut generator).0;
        let position = Position { hands, strain, leader: Seat::West, trick: &[] };
        let mut solver = Solver::new();
        let answer = solver.cards(&position, Some(&|nodes| nodes == 0));
        broken_off += usize::from(answer.is_none());
        for (card, tricks) in solver.cards(&position, None).unwrap() {
            let mut hands = hands;
            hands[Seat::West].remove(card);
            let led = Position { hands, trick: &[card], ..position };
            assert_eq!(Solver::new().tricks(&led, Seat::West, Some(tricks)), tricks);
        }
    }
    assert!(broken_off > 0);
}
