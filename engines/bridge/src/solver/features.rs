//! What the ordering networks know of a position and of a card: the indices of their input rows.

use super::node::{LANES, Node, Trick, lane, run};

/// One network for each of: no trumps or trumps; leading, or following or void at each seat.
pub(super) const NETWORKS: usize = 14;

/// The rows that describe a suit: who holds its top three cards, and each side's lengths.
const SUIT_ROWS: usize = 3 * 64;
const TRUMP_SUIT: usize = 0;
/// The suit led, for a hand that is void in it.
const LED_SUIT: usize = TRUMP_SUIT + SUIT_ROWS;
/// The card's own suit: a block for a side suit, and one for trumps.
const OWN_SUIT: usize = LED_SUIT + SUIT_ROWS;
const NEED: usize = OWN_SUIT + 2 * SUIT_ROWS;
const TRICK: usize = NEED + 64;
const RANK: usize = TRICK + 64;
const RIVALS: usize = RANK + 128;
const NEIGHBOURS: usize = RIVALS + 256;
/// The input rows of each network.
pub(super) const ROWS: usize = NEIGHBOURS + 64;

/// Takes the index of each input row that is on.
pub(super) trait Inputs {
    fn add(&mut self, row: usize);
}

/// A seat's choice of card.
pub(super) struct Choice<'a> {
    node: &'a Node,
    trick: &'a Trick,
    seat: usize,
    is_void: bool,
    owners: [u64; 2],
    /// For each suit's lane, the lengths of the leader's side and of the other, up to seven.
    lengths: [u64; 2],
}

#[inline(always)]
fn bit(cards: u64) -> usize {
    usize::from(cards != 0)
}

impl<'a> Choice<'a> {
    #[inline(always)]
    pub(super) fn new(node: &'a Node, trick: &'a Trick, seat: usize) -> Self {
        let long = node.shape & (0x8888 * LANES);
        let capped = node.shape | (long - (long >> 3));
        let pair = |side: u64| side & (7 * LANES) | side >> 5 & (56 * LANES);
        let is_void = seat > 0 && node.hands[seat] & trick.led == 0;
        let lengths = [pair(capped), pair(capped >> 4)];
        Self { node, trick, seat, is_void, owners: node.owners(), lengths }
    }

    #[inline(always)]
    pub(super) fn network(&self) -> usize {
        2 * (self.seat + 3 * usize::from(self.is_void)) + bit(self.node.trumps)
    }

    /// The bit indices of the cards worth rating. Only the lowest of a suit is a likely discard.
    #[inline(always)]
    pub(super) fn likely(&self, mut cards: u64) -> impl Iterator<Item = u32> + use<> {
        let discards = if self.is_void { !self.trick.beating } else { 0 };
        std::iter::from_fn(move || {
            let index = cards.checked_ilog2()?;
            cards &= !(1 << index | lane(index) & discards);
            Some(index)
        })
    }

    /// `shift` is the bit index of the suit's top card.
    #[inline(always)]
    fn describe(&self, shift: u32, block: usize, inputs: &mut impl Inputs) {
        let [low, high] = self.owners;
        let tops = low & (7 * LANES) | (high & (7 * LANES)) << 3;
        inputs.add(block + (tops >> shift) as usize % 64);
        inputs.add(block + 64 + (self.lengths[0] >> shift) as usize % 64);
        inputs.add(block + 128 + (self.lengths[1] >> shift) as usize % 64);
    }

    /// The rows that all the cards share.
    #[inline(always)]
    pub(super) fn position_rows(&self, inputs: &mut impl Inputs) {
        let Self { node, trick, .. } = self;
        let up_to_seven = |count: i32| (count as usize).min(7);
        inputs.add(NEED + 8 * up_to_seven(node.need - 1) + up_to_seven(node.left - node.need));
        if node.trumps != 0 {
            self.describe(0, TRUMP_SUIT, inputs);
        }
        if self.seat > 0 {
            let state = 2 * usize::from(trick.winner % 4) + bit(trick.led >> trick.best & 1);
            inputs.add(TRICK + 8 * state + usize::from(trick.best % 16).min(7));
        }
        if self.is_void {
            self.describe(trick.led.trailing_zeros() & 48, LED_SUIT, inputs);
        }
    }

    /// The rows of the top card of a run.
    #[inline(always)]
    pub(super) fn card_rows(&self, index: u32, inputs: &mut impl Inputs) {
        let Self { node, trick, seat, .. } = *self;
        let (card, shift, rank) = (1 << index, index & 48, index & 15);
        let is_trump = bit(card & node.trumps);
        self.describe(shift, OWN_SUIT + SUIT_ROWS * is_trump, inputs);

        let run = run(node.hands[seat], card);
        let next = run + card;
        let wins = bit(card & trick.beating);
        let touching = bit(run & card << 1) + bit(run & card << 2);
        inputs.add(RANK + 32 * touching + 16 * wins + 8 * is_trump + (rank as usize).min(7));

        // With a lane for each hand, one sum finds which hands have higher cards, or lower ones.
        let holding = |seat: usize| (node.hands[seat] >> shift & 0xffff) << (16 * seat);
        let suit = holding(0) | holding(1) | holding(2) | holding(3);
        let any = |cards: u64| (cards + 0x3fff * LANES) & (0x4000 * LANES);
        let higher = any(suit & (((1 << rank) - 1) * LANES));
        let lower = any(suit & !((next >> shift).wrapping_sub(1).wrapping_mul(LANES)));
        let gathered = (higher | lower << 1).wrapping_mul(1 | 1 << 14 | 1 << 28 | 1 << 42) >> 56;
        inputs.add(RIVALS + gathered as usize);

        let [low, high] = self.owners;
        let owner = |card: u64| bit(low & card) + 2 * bit(high & card);
        let lower_wins = bit(node.hands[seat] & trick.beating & 0xffff << shift & !(next - 1));
        inputs.add(NEIGHBOURS + 32 * lower_wins + 16 * wins + 4 * owner(card >> 1) + owner(next));
    }
}
