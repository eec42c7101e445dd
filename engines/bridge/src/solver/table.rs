//! Proofs already found, kept by suit lengths.

use super::node::{LANES, Node, Proof};

/// The twelve highest cards of each suit. The lengths say who holds a thirteenth.
const CARDS: u64 = 0x0fff * LANES;
const FIRST_BUCKETS: usize = 256;
/// The table starts again when it has this many patterns or buckets, which keeps it under 200 MiB.
const MOST_PATTERNS: usize = 4_000_000;
const MOST_BUCKETS: usize = 1 << 22;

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

/// Where the patterns of one set of suit lengths lie.
#[derive(Clone, Copy, Default)]
struct Bucket {
    key: u64,
    start: u32,
    len: u32,
}

pub(super) struct Table {
    buckets: Vec<Bucket>,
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
        Self { buckets: vec![Bucket::default(); FIRST_BUCKETS], used: 0, patterns: Vec::new() }
    }

    pub(super) fn clear(&mut self) {
        self.buckets.clear();
        self.buckets.resize(FIRST_BUCKETS, Bucket::default());
        self.patterns.clear();
        self.used = 0;
    }

    #[inline(always)]
    fn slot(&self, key: u64) -> usize {
        let last = self.buckets.len() - 1;
        let mut slot =
            ((key ^ key >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 38) as usize & last;
        while self.buckets[slot].key != key && self.buckets[slot].key != 0 {
            slot = (slot + 1) & last;
        }
        slot
    }

    #[inline(always)]
    pub(super) fn find(&mut self, node: &Node) -> Option<Proof> {
        let bucket = self.buckets[self.slot(key(node))];
        let [low, high] = question(node);
        let patterns = &mut self.patterns[bucket.start as usize..][..bucket.len as usize];
        let at = patterns.iter().rposition(|stored| {
            (stored.owners[0] ^ low | stored.owners[1] ^ high) & stored.mask == 0
        });
        let at = at?;
        let found = patterns[at];
        patterns.swap(at, (at + patterns.len()) / 2);
        Some(Proof { makes: found.owners[0] & !CARDS == 0, ranks: found.mask & CARDS })
    }

    #[inline(always)]
    pub(super) fn insert(&mut self, node: &Node, proof: Proof) {
        if 2 * self.used > self.buckets.len() || self.patterns.len() > MOST_PATTERNS {
            self.make_room();
        }
        let key = key(node);
        let slot = self.slot(key);
        let bucket = &mut self.buckets[slot];
        let mask = proof.ranks & CARDS | need_bit(node.need as usize + usize::from(proof.makes));
        let pattern = Pattern { owners: question(node).map(|owners| owners & mask), mask };
        let (start, len) = (bucket.start as usize, bucket.len as usize);
        if len == 0 || len >= 2 && len.is_power_of_two() {
            self.used += usize::from(len == 0);
            bucket.key = key;
            bucket.start = self.patterns.len() as u32;
            self.patterns.extend_from_within(start..start + len);
            self.patterns.resize(self.patterns.len() + len.max(2), Pattern::default());
        }
        self.patterns[bucket.start as usize + len] = pattern;
        bucket.len += 1;
    }

    #[cold]
    fn make_room(&mut self) {
        if self.patterns.len() > MOST_PATTERNS || self.buckets.len() == MOST_BUCKETS {
            return self.clear();
        }
        let larger = vec![Bucket::default(); 4 * self.buckets.len()];
        for bucket in std::mem::replace(&mut self.buckets, larger) {
            if bucket.key != 0 {
                let slot = self.slot(bucket.key);
                self.buckets[slot] = bucket;
            }
        }
    }
}
