//! The transposition table.

use std::sync::atomic::{AtomicU64, Ordering};

use joust_core::Invalid;
use memmap2::{MmapMut, MmapRaw};

/// Stands for no move. It is outside every set of moves.
pub(super) const NO_MOVE: u8 = u8::MAX;

/// Searches of one game that get a generation of their own; later ones share the last.
const GENERATIONS_PER_GAME: u16 = 1024;

/// Bounds and best moves of positions already searched, in a fixed amount of memory.
///
/// A position is known by its bucket and 48 more bits of its key, so about one probe in 2^46
/// mistakes it for another.
pub struct Table {
    memory: MmapRaw,
    /// Entries from before this generation count as empty, which makes clearing free.
    floor: u16,
    generation: u16,
}

/// What is known of a position.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) lower: i16,
    pub(super) upper: i16,
    pub(super) best: u8,
    /// How far the bounds can be trusted: a depth, or a solver's certainty.
    pub(super) draft: u8,
    /// The logarithm of the nodes that it cost. The cheapest entry is replaced first.
    work: u16,
}

impl Entry {
    /// The outcome of a search that returned `value` for the window from `alpha` to `beta`.
    #[inline(always)]
    pub(super) fn new(
        value: i32,
        [alpha, beta]: [i32; 2],
        best: u8,
        draft: u8,
        nodes: u64,
    ) -> Self {
        Self {
            lower: if value > alpha { value as i16 } else { -i16::MAX },
            upper: if value < beta { value as i16 } else { i16::MAX },
            best: if value > alpha { best } else { NO_MOVE },
            draft,
            work: (nodes | 1).ilog2() as u16,
        }
    }

    /// The value, if the bounds settle the search of this window.
    #[inline(always)]
    pub(super) fn settles(&self, alpha: i32, beta: i32) -> Option<i32> {
        let (lower, upper) = (i32::from(self.lower), i32::from(self.upper));
        if lower >= beta || lower == upper {
            Some(lower)
        } else {
            (upper <= alpha).then_some(upper)
        }
    }

    #[inline(always)]
    fn pack(self) -> u64 {
        u64::from(self.lower as u16) << 48
            | u64::from(self.upper as u16) << 32
            | u64::from(self.best) << 24
            | u64::from(self.draft) << 16
            | u64::from(self.work)
    }

    #[inline(always)]
    fn unpack(word: u64) -> Self {
        Self {
            lower: (word >> 48) as i16,
            upper: (word >> 32) as i16,
            best: (word >> 24) as u8,
            draft: (word >> 16) as u8,
            work: word as u16,
        }
    }
}

/// An entry and its tag: the key's low 48 bits, and then the generation.
///
/// Threads take no lock. The tag is kept mixed with the entry, so halves of two different writes
/// match no key, unless their entries differ in `work` alone.
pub(super) struct Slot([AtomicU64; 2]);

impl Slot {
    #[inline(always)]
    fn read(&self) -> (u64, u64) {
        let entry = self.0[1].load(Ordering::Relaxed);
        (self.0[0].load(Ordering::Relaxed) ^ entry, entry)
    }

    #[inline(always)]
    fn write(&self, tag: u64, entry: u64) {
        self.0[0].store(tag ^ entry, Ordering::Relaxed);
        self.0[1].store(entry, Ordering::Relaxed);
    }
}

/// One cache line.
type Bucket = [Slot; 4];

impl Table {
    /// An empty table of this many bytes. The system supplies them as they are first used.
    pub fn new(bytes: usize) -> Result<Self, Invalid> {
        let length = (bytes / size_of::<Bucket>()).max(1) * size_of::<Bucket>();
        let memory = MmapMut::map_anon(length).map_err(|error| {
            Invalid::new(format!("cannot get {} MiB for the table: {error}", bytes >> 20))
        })?;
        // Huge pages save an address translation on every probe. Refusal costs only speed.
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        Ok(Self { memory: memory.into(), floor: 1, generation: 1 })
    }

    /// Forgets everything, in constant time on all but one call in thousands.
    pub fn clear(&mut self) {
        if self.generation >= u16::MAX - 2 * GENERATIONS_PER_GAME {
            self.buckets().iter().flatten().for_each(|slot| slot.write(0, 0));
            self.generation = 0;
        }
        self.generation += 1;
        self.floor = self.generation;
    }

    /// Marks what is stored as older than what comes next.
    pub(super) fn age(&mut self) {
        self.generation = (self.generation + 1).min(self.floor + GENERATIONS_PER_GAME);
    }

    #[inline(always)]
    #[expect(unsafe_code, reason = "no safe call views a mapping as atomics")]
    fn buckets(&self) -> &[Bucket] {
        let count = self.memory.len() / size_of::<Bucket>();
        // SAFETY: the mapping is aligned to a page, lives as long as `self`, and is reached only
        // through these atomics, for which any bytes are valid.
        unsafe { std::slice::from_raw_parts(self.memory.as_mut_ptr().cast(), count) }
    }

    #[inline(always)]
    pub(super) fn bucket(&self, key: u64) -> &Bucket {
        let buckets = self.buckets();
        &buckets[((u128::from(key) * buckets.len() as u128) >> 64) as usize]
    }

    /// Whether a tag is that of `key`, and was written since the table was cleared.
    #[inline(always)]
    fn holds(&self, tag: u64, key: u64) -> bool {
        (tag ^ (key << 16)) >> 16 == 0 && tag as u16 >= self.floor
    }

    #[inline(always)]
    pub(super) fn find(&self, key: u64) -> Option<Entry> {
        let found = self.bucket(key).iter().map(Slot::read).find(|&(tag, _)| self.holds(tag, key));
        found.map(|(_, entry)| Entry::unpack(entry))
    }

    #[inline(always)]
    pub(super) fn store(&self, key: u64, new: Entry) {
        let (bucket, new_tag) = (self.bucket(key), key << 16 | u64::from(self.generation));
        let mut cheapest = u32::MAX;
        for (index, slot) in (0..).zip(bucket) {
            let (tag, old) = slot.read();
            if self.holds(tag, key) {
                return slot.write(new_tag, merge(Entry::unpack(old), new).pack());
            }
            let (born, work) = (tag as u16, Entry::unpack(old).work);
            let worth = u32::from(work) + 1 + 4 * u32::from(born.wrapping_sub(self.floor));
            cheapest = cheapest.min(if born < self.floor { index } else { worth << 2 | index });
        }
        bucket[cheapest as usize % 4].write(new_tag, new.pack());
    }
}

#[inline(always)]
fn merge(mut old: Entry, new: Entry) -> Entry {
    if new.best != NO_MOVE && (new.draft >= old.draft || old.best == NO_MOVE) {
        old.best = new.best;
    }
    let (lower, upper) = (old.lower.max(new.lower), old.upper.min(new.upper));
    if new.draft == old.draft && lower <= upper {
        (old.lower, old.upper) = (lower, upper);
    } else if new.draft >= old.draft {
        (old.lower, old.upper, old.draft) = (new.lower, new.upper, new.draft);
    }
    Entry { work: old.work.max(new.work), ..old }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cleared_table_is_empty_even_when_its_generations_wrap() {
        let mut table = Table::new(64).unwrap();
        for game in 0..70_000 {
            assert!((0..4).all(|key| table.find(key).is_none()), "in game {game}");
            table.age();
            table.store(game % 4, Entry::new(3, [0, 1], 7, 2, 100));
            assert_eq!(table.find(game % 4).map(|entry| (entry.lower, entry.best)), Some((3, 7)));
            table.clear();
        }
    }

    #[test]
    fn a_full_bucket_gives_up_its_cheapest_entry() {
        let table = Table::new(64).unwrap();
        for (key, nodes) in [(1, 900), (2, 4), (3, 70), (4, 5000), (5, 30)] {
            table.store(key, Entry::new(0, [-1, 1], 0, 1, nodes));
        }
        let kept: Vec<u64> = (1..=5).filter(|&key| table.find(key).is_some()).collect();
        assert_eq!(kept, [1, 3, 4, 5]);
    }

    #[test]
    fn halves_of_two_writes_are_no_entry() {
        let [one, other] = [(1, 5), (2, -9)].map(|(key, value)| {
            let table = Table::new(64).unwrap();
            table.store(key, Entry::new(value, [-20, 20], 0, 1, 10));
            table
        });
        assert!(one.find(1).is_some());
        let half = other.bucket(2)[0].0[1].load(Ordering::Relaxed);
        one.bucket(1)[0].0[1].store(half, Ordering::Relaxed);
        assert!(one.find(1).is_none() && one.find(2).is_none());
    }
}
