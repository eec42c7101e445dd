//! The double-dummy solver.

mod bounds;
mod features;
mod killers;
mod node;
mod order;
mod search;
mod table;
#[cfg(test)]
mod tests;
pub(crate) mod train;

use std::sync::Arc;

use node::{Node, Trick, run};
pub(crate) use order::Ordering;
use search::Search;

use crate::cards::{Card, Cards, STRAINS, Seat, Strain, Suit};
use crate::deal::{Deal, Hands};

/// Finds the tricks that best play takes when all four hands are open.
///
/// What it learns holds for any deal, so it gets faster over deals that are alike.
pub struct Solver(Search);

/// Is told the nodes so far every few milliseconds, and says whether to go on. `None` is endless.
pub(crate) type Patience<'a> = Option<&'a dyn Fn(u64) -> bool>;

/// The nodes between two such questions.
const SLICE: u64 = 100_000;

/// A position in play.
#[derive(Clone, Copy)]
pub(crate) struct Position<'a> {
    /// The cards not yet played.
    pub(crate) hands: Hands,
    pub(crate) strain: Strain,
    /// Who led to the trick in play, or is about to.
    pub(crate) leader: Seat,
    /// The cards played to that trick.
    pub(crate) trick: &'a [Card],
}

/// A position in the search's terms.
struct Root {
    node: Node,
    trick: Trick,
    /// The cards in play when the trick began.
    all: Cards,
    strain: Strain,
}

impl Root {
    fn new(position: &Position) -> Self {
        let mut hands = [0, 1, 2, 3].map(|places| position.hands[position.leader.after(places)]);
        for (hand, &card) in hands.iter_mut().zip(position.trick) {
            hand.insert(card);
        }
        let (all, strain) = (Hands(hands).all(), position.strain);
        // Who holds each card, as the low and the high bit of the seat, and whether anyone does.
        let (sets, mut packed) = ([hands[1] | hands[3], hands[2] | hands[3], all], [0; 3]);
        for suit in Suit::ALL {
            let (mut cards, mut lanes) = (all.in_suit(suit), [0; 3]);
            while let Some(card) = cards.lowest() {
                cards.remove(card);
                lanes = [0, 1, 2].map(|at| lanes[at] << 1 | u64::from(sets[at].contains(card)));
            }
            packed = [0, 1, 2].map(|at| packed[at] | lanes[at] << top_bit(suit, strain));
        }
        let [low, high, held] = packed;
        let relative = [held & !low & !high, low & !high, high & !low, low & high];
        let node = Node::new(relative, strain.is_some());
        let mut trick = Trick::default();
        for (seat, &card) in position.trick.iter().enumerate() {
            trick = trick.with(&node, seat, bit_index(card, all, strain));
        }
        Self { node, trick, all, strain }
    }
}

impl Position<'_> {
    /// Whether the side on lead, between tricks, can cash so many on top.
    pub(crate) fn cashes(&self, tricks: u8) -> bool {
        let node = Node { need: tricks.into(), ..Root::new(self).node };
        bounds::settle(&node).is_some_and(|proof| proof.makes)
    }
}

fn top_bit(suit: Suit, strain: Strain) -> u32 {
    16 * (suit.index() ^ strain.map_or(0, Suit::index)) as u32
}

fn bit_index(card: Card, all: Cards, strain: Strain) -> u32 {
    top_bit(card.suit(), strain) + all.above(card).len() as u32
}

/// The tricks of the leader's side, by null-window searches that step away from a guess.
fn value(node: &Node, guess: i32, mut makes: impl FnMut(&Node) -> Option<bool>) -> Option<i32> {
    let (mut least, mut most, mut need) = (0, node.left, guess);
    while least < most {
        need = need.clamp(least + 1, most);
        if makes(&Node { need, ..*node })? { least = need } else { most = need - 1 }
    }
    Some(least)
}

/// A rough count of the leader's side's tricks, from its high cards and trumps.
fn estimate(node: &Node) -> i32 {
    let strength = |side: usize| {
        let cards = node.hands[side] | node.hands[side + 2];
        let points: u32 =
            (0..4).map(|rank| (4 - rank) * (cards & node::LANES << rank).count_ones()).sum();
        (points + 2 * (cards & node.trumps).count_ones()) as i32
    };
    (node.left * (30 + strength(0) - strength(1)) + 45) / 60
}

impl Solver {
    /// A solver that knows nothing yet.
    pub fn new() -> Self {
        Self::with_ordering(Ordering::built_in())
    }

    pub(crate) fn with_ordering(ordering: Arc<Ordering>) -> Self {
        Self(Search::new(ordering, ()))
    }

    /// The tricks that each declarer takes, by strain as in [`STRAINS`] and then from North to West.
    pub fn table(&mut self, deal: &Deal) -> [[u8; 4]; 5] {
        STRAINS.map(|strain| {
            self.forget();
            let size = deal.size() as u8;
            let (mut tricks, mut north_south) = ([0; 4], None);
            for declarer in [Seat::North, Seat::South, Seat::East, Seat::West] {
                let position =
                    Position { hands: deal.0, strain, leader: declarer.after(1), trick: &[] };
                let taken = self.tricks(&position, Seat::North, north_south);
                north_south = Some(taken);
                tricks[declarer.index()] =
                    if declarer.sides_with(Seat::North) { taken } else { size - taken };
            }
            tricks
        })
    }

    /// Each card that `leader` can lead, with the tricks that the leader's side then takes.
    pub fn leads(&mut self, deal: &Deal, strain: Strain, leader: Seat) -> Vec<(Card, u8)> {
        self.cards(&Position { hands: deal.0, strain, leader, trick: &[] }, None)
            .unwrap_or_default()
    }

    /// Each legal card, with the tricks that its side then takes, the one in play included.
    /// Gives `None` if patience runs out.
    pub(crate) fn cards(
        &mut self,
        position: &Position,
        patience: Patience,
    ) -> Option<Vec<(Card, u8)>> {
        self.cards_among(position, Cards::PACK, None, patience)
    }

    /// Each legal card that is `wanted`, with the tricks that its side then takes. A good guess at
    /// those saves time. Gives `None` if patience runs out.
    pub(crate) fn cards_among(
        &mut self,
        position: &Position,
        wanted: Cards,
        guess: Option<u8>,
        patience: Patience,
    ) -> Option<Vec<(Card, u8)>> {
        let Root { node, trick, all, strain } = Root::new(position);
        let seat = position.trick.len();
        let turned = |tricks: i32| if seat.is_multiple_of(2) { tricks } else { node.left - tricks };
        let playable = node.playable(seat, &trick);
        let mut tricks = guess.map_or_else(|| estimate(&node), |guess| turned(guess.into()));
        let (mut values, mut equals) = (Vec::new(), 0);
        for card in (position.hands[position.leader.after(seat)] & wanted).iter() {
            let index = bit_index(card, all, strain);
            if playable >> index & 1 == 0 {
                continue;
            }
            if equals >> index & 1 == 0 {
                let trick = trick.with(&node, seat, index);
                tricks = value(&node, tricks, |node| self.makes(node, &trick, patience))?;
                equals = run(playable, 1 << index);
            }
            values.push((card, turned(tricks) as u8));
        }
        Some(values)
    }

    /// The legal cards that give no trick away, and the tricks that their side then takes.
    pub(crate) fn best_cards(
        &mut self,
        position: &Position,
        guess: Option<u8>,
        patience: Patience,
    ) -> Option<(Cards, u8)> {
        let Root { node, trick, all, strain } = Root::new(position);
        let (seat, leads) = (position.trick.len(), position.trick.len().is_multiple_of(2));
        let turned = |tricks: i32| if leads { tricks } else { node.left - tricks };
        let guess = guess.map_or_else(|| estimate(&node), |guess| turned(guess.into()));
        let tricks = value(&node, guess, |node| self.makes(node, &trick, patience))?;
        let question = Node { need: tricks + i32::from(!leads), ..node };
        let playable = node.playable(seat, &trick);
        let (mut best, mut equals, mut holds) = (Cards::NONE, 0, false);
        for card in position.hands[position.leader.after(seat)].iter() {
            let index = bit_index(card, all, strain);
            if playable >> index & 1 == 0 {
                continue;
            }
            if equals >> index & 1 == 0 {
                holds = self.makes(&question, &trick.with(&node, seat, index), patience)? == leads;
                equals = run(playable, 1 << index);
            }
            if holds {
                best.insert(card);
            }
        }
        Some((best, turned(tricks) as u8))
    }

    /// Whether `seat`'s side takes at least so many tricks, the one in play included.
    pub(crate) fn takes(
        &mut self,
        position: &Position,
        seat: Seat,
        tricks: u8,
        patience: Patience,
    ) -> Option<bool> {
        let Root { node, trick, .. } = Root::new(position);
        let leads = seat.sides_with(position.leader);
        let need = if leads { tricks.into() } else { node.left + 1 - i32::from(tricks) };
        Some(self.makes(&Node { need, ..node }, &trick, patience)? == leads)
    }

    /// Searches in slices. Each finds in the table what those before it had proved. They lengthen,
    /// so that even a search that overflows the table comes to an end.
    fn makes(&mut self, node: &Node, trick: &Trick, patience: Patience) -> Option<bool> {
        let Some(patience) = patience else { return Some(self.0.makes(node, trick)) };
        let first_node = self.0.nodes;
        while patience(self.0.nodes) {
            self.0.horizon = self.0.nodes + SLICE.max((self.0.nodes - first_node) / 8);
            let makes = self.0.makes(node, trick);
            let finished = !self.0.has_given_up();
            self.0.horizon = u64::MAX;
            if finished {
                return Some(makes);
            }
        }
        None
    }

    /// The tricks that `seat`'s side takes, the one in play included. A good guess saves time.
    pub(crate) fn tricks(&mut self, position: &Position, seat: Seat, guess: Option<u8>) -> u8 {
        self.tricks_while(position, seat, guess, None).unwrap_or_default()
    }

    /// The tricks that `seat`'s side takes, the one in play included, or `None` if patience runs out.
    pub(crate) fn tricks_while(
        &mut self,
        position: &Position,
        seat: Seat,
        guess: Option<u8>,
        patience: Patience,
    ) -> Option<u8> {
        let Root { node, trick, .. } = Root::new(position);
        let turned = |tricks: i32| {
            if seat.sides_with(position.leader) { tricks } else { node.left - tricks }
        };
        let guess = guess.map_or_else(|| estimate(&node), |guess| turned(guess.into()));
        value(&node, guess, |node| self.makes(node, &trick, patience)).map(|it| turned(it) as u8)
    }

    /// The positions visited so far. The count is the same on every machine.
    pub fn nodes(&self) -> u64 {
        self.0.nodes
    }

    /// Drops what it has learnt.
    pub(crate) fn forget(&mut self) {
        self.0.forget();
    }
}

impl Default for Solver {
    fn default() -> Self {
        Self::new()
    }
}
