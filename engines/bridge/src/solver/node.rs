//! Positions as the search sees them.
//!
//! A set of cards is one word with a 16-bit lane for each suit, trumps first. Ranks are relative:
//! bit 0 of a lane is the highest card still in play. Seats are relative too: seat 0 leads.

/// The lowest bit of every lane.
pub(super) const LANES: u64 = 0x0001_0001_0001_0001;
/// The lane of the trump suit.
pub(super) const TRUMPS: u64 = 0xffff;

/// The lane of the card with this bit index.
#[inline(always)]
pub(super) fn lane(index: u32) -> u64 {
    0xffff << (index & 48)
}

/// The `count` highest cards of a suit.
#[inline(always)]
pub(super) fn top_cards(suit: usize, count: u32) -> u64 {
    ((1 << count) - 1) << (16 * suit)
}

/// The card with this bit index and the lower ones of its suit.
#[inline(always)]
fn from_card_down(index: u32) -> u64 {
    const TABLE: [u64; 64] = {
        let mut table = [0; 64];
        let mut index = 0;
        while index < 64 {
            table[index] = 0x3fff << (index & 48) & u64::MAX << index;
            index += 1;
        }
        table
    };
    TABLE[index as usize % 64]
}

/// The cards of `hand` that touch `card` from below, with `card` itself. All play alike.
#[inline(always)]
pub(super) fn run(hand: u64, card: u64) -> u64 {
    hand & !hand.wrapping_add(card)
}

/// The highest card of each run.
#[inline(always)]
pub(super) fn run_tops(cards: u64) -> u64 {
    cards & !(cards << 1)
}

/// The position at the start of a trick, and the question asked of it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    pub(super) hands: [u64; 4],
    /// The suit lengths: a lane for each suit, with four bits for each seat.
    pub(super) shape: u64,
    /// [`TRUMPS`] while any are left, or else 0.
    pub(super) trumps: u64,
    /// The tricks left, this one included.
    pub(super) left: i32,
    /// Can the leader's side take this many of them?
    pub(super) need: i32,
}

impl Node {
    pub(super) fn new(hands: [u64; 4], has_trumps: bool) -> Self {
        let mut shape = 0;
        for (seat, hand) in hands.into_iter().enumerate() {
            for shift in [0, 16, 32, 48] {
                shape |= u64::from((hand & lane(shift)).count_ones()) << (shift + 4 * seat as u32);
            }
        }
        let trumps = if has_trumps && shape & TRUMPS != 0 { TRUMPS } else { 0 };
        Self { hands, shape, trumps, left: hands[0].count_ones() as i32, need: 0 }
    }

    #[inline(always)]
    pub(super) fn length(&self, seat: usize, suit: usize) -> u32 {
        (self.shape >> (16 * suit + 4 * seat)) as u32 & 15
    }

    /// Who holds each card, as the low and the high bit of the seat.
    #[inline(always)]
    pub(super) fn owners(&self) -> [u64; 2] {
        [self.hands[1] | self.hands[3], self.hands[2] | self.hands[3]]
    }

    /// The cards that a seat may play to a trick.
    #[inline(always)]
    pub(super) fn playable(&self, seat: usize, trick: &Trick) -> u64 {
        let following = self.hands[seat] & trick.led;
        if following == 0 { self.hands[seat] } else { following }
    }

    /// The position after a complete trick, whose cards are `gone` in ascending order.
    #[inline(always)]
    pub(super) fn after(&self, trick: &Trick, gone: [u32; 4], need: i32) -> Self {
        let winner = usize::from(trick.winner) % 4;
        let mut hands: [u64; 4] = std::array::from_fn(|seat| self.hands[(seat + winner) % 4]);
        for index in gone.into_iter().rev() {
            let moving = from_card_down(index);
            hands = hands.map(|hand| hand ^ (hand ^ hand >> 1) & moving);
        }
        let shape = self.shape - trick.lengths;
        let staying = (0xffff >> (4 * winner)) * LANES;
        let shape = shape >> (4 * winner) & staying | shape << (16 - 4 * winner) & !staying;
        let trumps = if shape & TRUMPS == 0 { 0 } else { self.trumps };
        Self { hands, shape, trumps, left: self.left - 1, need }
    }
}

/// Translates each suit's top cards after a trick into the top cards before it.
#[inline(always)]
pub(super) fn ranks_before(ranks: u64, gone: [u32; 4]) -> u64 {
    gone.into_iter().fold(ranks, |ranks, index| ranks | (ranks & from_card_down(index)) << 1)
}

/// The cards played to a trick. They stay in their node's hands until it is complete.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Trick {
    /// The lane of the suit led.
    pub(super) led: u64,
    /// The cards that would take over the trick.
    pub(super) beating: u64,
    /// The cards played.
    pub(super) cards: u64,
    /// What they take from [`Node::shape`].
    lengths: u64,
    /// The bit index of the card that is winning.
    pub(super) best: u8,
    /// Its seat.
    pub(super) winner: u8,
}

impl Trick {
    /// The trick after `seat` plays the card with this bit index.
    #[inline(always)]
    pub(super) fn with(&self, node: &Node, seat: usize, index: u32) -> Self {
        let (card, suit) = (1 << index, lane(index));
        let wins = seat == 0 || self.beating & card != 0;
        let beating = suit & (card - 1) | node.trumps & !suit;
        Self {
            led: if seat == 0 { suit } else { self.led },
            beating: if wins { beating } else { self.beating },
            cards: self.cards | card,
            lengths: self.lengths | 1 << ((index & 48) + 4 * seat as u32),
            best: if wins { index as u8 } else { self.best },
            winner: if wins { seat as u8 } else { self.winner },
        }
    }

    /// The bit indices of a complete trick's cards, in ascending order.
    #[inline(always)]
    pub(super) fn indices(&self) -> [u32; 4] {
        let mut cards = self.cards;
        std::array::from_fn(|_| {
            let index = cards.trailing_zeros();
            cards &= cards.wrapping_sub(1);
            index
        })
    }
}

/// An answer, with the ranks that it rests on. It holds in every position that has the same suit
/// lengths and the same owners for those ranks.
#[derive(Clone, Copy, Debug)]
pub(super) struct Proof {
    /// Whether the leader's side takes the tricks that it needs.
    pub(super) makes: bool,
    /// Some top cards of each suit.
    pub(super) ranks: u64,
}
