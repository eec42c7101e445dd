//! The card that last worked in a like position, which is tried before any other.

use super::node::{Node, Trick};

const SLOTS: usize = 1 << 13;

/// Each slot has part of a key, and a card's bit index in its low six bits.
pub(super) struct Killers(Box<[u16; SLOTS]>);

fn mix(a: u64, b: u64) -> u64 {
    (a.rotate_left(29) ^ b).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl Killers {
    pub(super) fn new() -> Self {
        Self(Box::new([0; SLOTS]))
    }

    pub(super) fn clear(&mut self) {
        self.0.fill(0);
    }

    /// Leads are alike if the suit lengths are. Later cards are alike if the suit led is.
    #[inline(always)]
    pub(super) fn key(node: &Node, trick: &Trick, seat: usize) -> u64 {
        if seat == 0 {
            return mix(node.need as u64, node.shape ^ node.shape >> 31);
        }
        let [low, high] = node.owners();
        let part = |cards: u64, place: u32| (cards & trick.led).rotate_left(16 * place);
        let suit = part(low, 0) | part(high, 1) | part(trick.cards, 2) | part(node.shape, 3);
        mix(u64::from(trick.winner) << 2 | seat as u64, suit ^ suit >> 31)
    }

    #[inline(always)]
    fn place(key: u64) -> (usize, u16) {
        ((key >> (64 - SLOTS.ilog2())) as usize, (key >> 32) as u16 & !63 | 64)
    }

    /// The card as a set, which is empty if none is known.
    #[inline(always)]
    pub(super) fn get(&self, key: u64) -> u64 {
        let (slot, tag) = Self::place(key);
        u64::from(self.0[slot] & !63 == tag) << (self.0[slot] & 63)
    }

    #[inline(always)]
    pub(super) fn set(&mut self, key: u64, index: u32) {
        let (slot, tag) = Self::place(key);
        self.0[slot] = tag | index as u16;
    }
}
