//! The transposition table.

use bytemuck::{Pod, Zeroable};
use joust_core::Invalid;
use memmap2::MmapMut;

/// Stands for no move. It is outside every set of moves.
pub(super) const NO_MOVE: u8 = u8::MAX;

/// Searches of one game that get a generation of their own; later ones share the last.
const GENERATIONS_PER_GAME: u16 = 1024;

/// Bounds and best moves of positions already searched, in a fixed amount of memory.
///
/// A position is known by its bucket and 48 more bits of its key, so about one probe in 2^46
/// mistakes it for another.
pub struct Table {
    memory: MmapMut,
    /// Entries from before this generation count as empty, which makes clearing free.
    floor: u16,
    generation: u16,
}

/// What is known of a position.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Entry {
    /// The key's low 48 bits, and then the generation.
    tag: u64,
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
            tag: 0,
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
    fn holds(&self, key: u64, floor: u16) -> bool {
        (self.tag ^ (key << 16)) >> 16 == 0 && self.tag as u16 >= floor
    }
}

/// One cache line.
type Bucket = [Entry; 4];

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
        Ok(Self { memory, floor: 1, generation: 1 })
    }

    /// Forgets everything, in constant time on all but one call in thousands.
    pub fn clear(&mut self) {
        if self.generation >= u16::MAX - 2 * GENERATIONS_PER_GAME {
            self.memory.fill(0);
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
    fn offset(&self, key: u64) -> usize {
        let buckets = self.memory.len() / size_of::<Bucket>();
        ((u128::from(key) * buckets as u128) >> 64) as usize * size_of::<Bucket>()
    }

    #[inline(always)]
    pub(super) fn bucket(&self, key: u64) -> &Bucket {
        bytemuck::from_bytes(&self.memory[self.offset(key)..][..size_of::<Bucket>()])
    }

    #[inline(always)]
    pub(super) fn find(&self, key: u64) -> Option<Entry> {
        self.bucket(key).iter().find(|entry| entry.holds(key, self.floor)).copied()
    }

    #[inline(always)]
    pub(super) fn store(&mut self, key: u64, mut new: Entry) {
        let (floor, generation, offset) = (self.floor, self.generation, self.offset(key));
        let bucket: &mut Bucket =
            bytemuck::from_bytes_mut(&mut self.memory[offset..][..size_of::<Bucket>()]);
        new.tag = key << 16 | u64::from(generation);
        let mut cheapest = u32::MAX;
        for (index, old) in (0..).zip(bucket.iter_mut()) {
            if old.holds(key, floor) {
                return merge(old, new);
            }
            let born = old.tag as u16;
            let worth = u32::from(old.work) + 1 + 4 * u32::from(born.wrapping_sub(floor));
            cheapest = cheapest.min(if born < floor { index } else { worth << 2 | index });
        }
        bucket[cheapest as usize % 4] = new;
    }
}

#[inline(always)]
fn merge(old: &mut Entry, new: Entry) {
    if new.best != NO_MOVE && (new.draft >= old.draft || old.best == NO_MOVE) {
        old.best = new.best;
    }
    let (lower, upper) = (old.lower.max(new.lower), old.upper.min(new.upper));
    if new.draft == old.draft && lower <= upper {
        (old.lower, old.upper) = (lower, upper);
    } else if new.draft >= old.draft {
        (old.lower, old.upper, old.draft) = (new.lower, new.upper, new.draft);
    }
    (old.tag, old.work) = (new.tag, old.work.max(new.work));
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
        let mut table = Table::new(64).unwrap();
        for (key, nodes) in [(1, 900), (2, 4), (3, 70), (4, 5000), (5, 30)] {
            table.store(key, Entry::new(0, [-1, 1], 0, 1, nodes));
        }
        let kept: Vec<u64> = (1..=5).filter(|&key| table.find(key).is_some()).collect();
        assert_eq!(kept, [1, 3, 4, 5]);
    }
}
