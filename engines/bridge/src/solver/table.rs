//! Proofs already found, kept by suit lengths.

use super::node::{LANES, Node, Proof};

/// The twelve highest cards of each suit. The lengths say who holds a thirteenth.
const CARDS: u64 = 0x0fff * LANES;
const FIRST_SHELVES: usize = 256;
/// The table starts again when it has this many patterns or shelves, which keeps it under 200 MiB.
const MOST_PATTERNS: usize = 4_000_000;
const MOST_SHELVES: usize = 1 << 22;

const fn need_bit(need: usize) -> u64 {
    1 << (16 * (need / 4) + 12 + need % 4)
}

/// For each need, its bit and those of all smaller needs.
const NEEDS: [u64; 16] = {
    let mut needs = [need_bit(0); 16];
    let mut need = 1;
    while need < 16 {
        needs[need] = needs[need - 1] | need_bit(need);
        need += 1;
    }
    needs
};

#[derive(Clone, Copy, Default)]
struct Pattern {
    owners: [u64; 2],
    mask: u64,
}

#[derive(Clone, Copy, Default)]
struct Shelf {
    key: u64,
    start: u32,
    len: u32,
}

pub(super) struct Table {
    shelves: Vec<Shelf>,
    used: usize,
    patterns: Vec<Pattern>,
}

fn key(node: &Node) -> u64 {
    if node.trumps == 0 { node.shape } else { !node.shape }
}

fn question(node: &Node) -> [u64; 2] {
    let [low, high] = node.owners();
    [low & CARDS | NEEDS[node.need as usize % 16], high & CARDS]
}

impl Table {
    pub(super) fn new() -> Self {
        Self { shelves: vec![Shelf::default(); FIRST_SHELVES], used: 0, patterns: Vec::new() }
    }

    pub(super) fn clear(&mut self) {
        self.shelves.clear();
        self.shelves.resize(FIRST_SHELVES, Shelf::default());
        self.patterns.clear();
        self.used = 0;
    }

    #[inline(always)]
    fn slot(&self, key: u64) -> usize {
        let last = self.shelves.len() - 1;
        let mut slot =
            ((key ^ key >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 38) as usize & last;
        while self.shelves[slot].key != key && self.shelves[slot].key != 0 {
            slot = (slot + 1) & last;
        }
        slot
    }

    #[inline(always)]
    pub(super) fn find(&mut self, node: &Node) -> Option<Proof> {
        let shelf = self.shelves[self.slot(key(node))];
        let [low, high] = question(node);
        let patterns = &mut self.patterns[shelf.start as usize..][..shelf.len as usize];
        let at = patterns
            .iter()
            .rposition(|it| (it.owners[0] ^ low | it.owners[1] ^ high) & it.mask == 0);
        let at = at?;
        let found = patterns[at];
        patterns.swap(at, (at + patterns.len()) / 2);
        Some(Proof { makes: found.owners[0] & !CARDS == 0, ranks: found.mask & CARDS })
    }

    #[inline(always)]
    pub(super) fn insert(&mut self, node: &Node, proof: Proof) {
        if 2 * self.used > self.shelves.len() || self.patterns.len() > MOST_PATTERNS {
            self.make_room();
        }
        let key = key(node);
        let slot = self.slot(key);
        let shelf = &mut self.shelves[slot];
        let mask = proof.ranks & CARDS | need_bit(node.need as usize + usize::from(proof.makes));
        let pattern = Pattern { owners: question(node).map(|owners| owners & mask), mask };
        let (start, len) = (shelf.start as usize, shelf.len as usize);
        if len == 0 || len >= 2 && len.is_power_of_two() {
            self.used += usize::from(len == 0);
            shelf.key = key;
            shelf.start = self.patterns.len() as u32;
            self.patterns.extend_from_within(start..start + len);
            self.patterns.resize(self.patterns.len() + len.max(2), Pattern::default());
        }
        self.patterns[shelf.start as usize + len] = pattern;
        shelf.len += 1;
    }

    #[cold]
    fn make_room(&mut self) {
        if self.patterns.len() > MOST_PATTERNS || self.shelves.len() == MOST_SHELVES {
            return self.clear();
        }
        let larger = vec![Shelf::default(); 4 * self.shelves.len()];
        for shelf in std::mem::replace(&mut self.shelves, larger) {
            if shelf.key != 0 {
                let slot = self.slot(shelf.key);
                self.shelves[slot] = shelf;
            }
        }
    }
}
