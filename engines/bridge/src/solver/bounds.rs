//! Answers that need no search: sure trump tricks, and winners that can be cashed at once.

use super::node::{Node, Proof, TRUMPS, top_cards};

/// The answer, if either side has enough tricks on top.
#[inline(always)]
pub(super) fn settle(node: &Node) -> Option<Proof> {
    if node.trumps == 0 {
        return cash::<false>(node).map(|ranks| Proof { makes: true, ranks });
    }
    let to_beat = (node.left - node.need + 1) as u32;
    if node.length(1, 0).max(node.length(3, 0)) >= to_beat {
        let (tricks, ranks) = sure_trumps(node, 1, to_beat);
        if tricks >= to_beat {
            return Some(Proof { makes: false, ranks });
        }
    }
    cash::<true>(node).map(|ranks| Proof { makes: true, ranks })
}

/// The trump tricks, up to `enough`, that a side takes however the play goes, and their ranks.
///
/// A trump loses only to a higher one of the other side, and each of those beats one at most.
#[inline(always)]
fn sure_trumps(node: &Node, side: usize, enough: u32) -> (u32, u64) {
    let theirs = (node.hands[1 - side] | node.hands[3 - side]) & TRUMPS;
    let against = (node.length(1 - side, 0) + node.length(3 - side, 0)) as i32;
    let (mut best, mut depth) = (0, 0);
    for seat in [side, side + 2] {
        let surplus = node.length(seat, 0) as i32 - against;
        if surplus > best {
            (best, depth) = (surplus, 0);
        }
        let (mut own, mut seen) = (node.hands[seat] & TRUMPS, 0);
        while own != 0 && best < enough as i32 {
            let index = own.trailing_zeros();
            own &= own - 1;
            seen += 1;
            let lead = seen - count_trumps(theirs & ((1 << index) - 1));
            if lead > best {
                (best, depth) = (lead, index + 1);
            }
        }
    }
    (best as u32, top_cards(0, depth))
}

#[inline(always)]
fn count_trumps(cards: u64) -> i32 {
    const BITS: [u8; 128] = {
        let mut bits = [0; 128];
        let mut set = 0;
        while set < 128 {
            bits[set] = set.count_ones() as u8;
            set += 1;
        }
        bits
    };
    i32::from(BITS[cards as usize % 128] + BITS[(cards >> 7) as usize % 128])
}

/// The top cards that a seat holds in a suit.
#[inline(always)]
fn top_run(node: &Node, seat: usize, suit: usize) -> u32 {
    (node.hands[seat] >> (16 * suit)).trailing_ones()
}

/// The ranks with which the leader cashes enough winners, crossing to partner's once at most.
#[inline(always)]
fn cash<const TRUMP: bool>(node: &Node) -> Option<u64> {
    let mut need = node.need as u32;
    let mut ranks = 0;
    // For each of the leader's and partner's turn to cash: the opponents who can still ruff.
    let mut ruffers = [[false; 2]; 2];
    let mut entry = None;
    if TRUMP {
        let (tricks, trump_ranks) = sure_trumps(node, 0, need);
        if tricks >= need {
            return Some(trump_ranks);
        }
        need -= tricks;
        // Beyond this, one of the two hands would have to ruff the other's winner.
        if need + node.length(0, 0).max(node.length(2, 0)) > node.left as u32 {
            return None;
        }
        let crosses_in_trumps = node.hands[2] & 1 != 0 && node.length(0, 0) > 0;
        let own = top_run(node, 0, 0);
        let rounds = [own, if crosses_in_trumps { top_run(node, 2, 0) } else { own }];
        let theirs = [node.length(1, 0), node.length(3, 0)];
        ruffers = rounds.map(|rounds| theirs.map(|length| length > rounds));
        let drawn = theirs.map(|length| if length > rounds[1] { 0 } else { length });
        ranks = trump_ranks | top_cards(0, drawn[0].max(drawn[1]));
        entry = crosses_in_trumps.then_some(0);
    }

    let mut winners = [0; 4];
    let mut rivals = [0; 4];
    let mut totals = [0; 2];
    for suit in usize::from(TRUMP)..4 {
        let hand = (node.hands[2] >> (16 * suit)) as usize & 1;
        let top = top_run(node, 2 * hand, suit);
        let theirs = [node.length(1, suit), node.length(3, suit)];
        rivals[suit] = theirs[0].max(theirs[1]).max(node.length(2 - 2 * hand, suit));
        let mut tricks = if top >= rivals[suit] { node.length(2 * hand, suit) } else { top };
        if TRUMP {
            for (length, ruffs) in theirs.into_iter().zip(ruffers[hand]) {
                tricks = tricks.min(if ruffs { length } else { 13 });
            }
        }
        winners[suit] = tricks;
        totals[hand] += tricks;
    }
    if totals[0] + totals[1] < need {
        return None;
    }

    let partners = |suit: usize| node.hands[2] >> (16 * suit) & 1 != 0;
    let crosses = totals[0] < need;
    if crosses {
        let reached =
            |&suit: &usize| partners(suit) && winners[suit] > 0 && node.length(0, suit) > 0;
        let suit = entry.or_else(|| (0..4).find(reached))?;
        ranks |= top_cards(suit, 1);
        let taken = winners[suit].min(need - totals[0]);
        ranks |= top_cards(suit, taken.min(rivals[suit]));
        need -= taken;
        winners[suit] = 0;
    }
    for of_partner in [false, true] {
        for suit in usize::from(TRUMP)..4 {
            let taken = if partners(suit) == of_partner { winners[suit].min(need) } else { 0 };
            ranks |= top_cards(suit, taken.min(rivals[suit]));
            need -= taken;
        }
    }
    Some(ranks)
}
