//! Seeds that mean the same on every machine.

use rand::SeedableRng;
use serde::{Deserialize, Serialize};

/// The one random generator of the project. Its stream is fixed by its name, unlike `StdRng`'s.
pub type Generator = rand::rngs::Xoshiro256PlusPlus;

/// A seed, from which independent seeds are derived by label or number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Seed(pub u64);

impl Seed {
    /// The seed of the item with this number.
    #[must_use]
    pub fn numbered(self, number: u64) -> Self {
        Self(mix(mix(self.0) ^ number))
    }

    /// The seed of the item with this label.
    #[must_use]
    pub fn labelled(self, label: &str) -> Self {
        // The length goes first, so that "ab" then "c" differs from "a" then "bc".
        let start = self.numbered(label.len() as u64);
        label.bytes().fold(start, |seed, byte| seed.numbered(u64::from(byte)))
    }

    /// One of some texts, each as likely as any other. The choice depends neither on their order
    /// nor on a library, so it stays the same in every release.
    pub fn choose<T: AsRef<str>>(self, texts: &[T]) -> Option<&T> {
        texts.iter().min_by_key(|text| self.labelled(text.as_ref()).0)
    }

    /// A generator that starts from this seed.
    pub fn generator(self) -> Generator {
        Generator::seed_from_u64(self.0)
    }
}

/// One step of SplitMix64.
fn mix(value: u64) -> u64 {
    let mut z = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

#[cfg(test)]
mod tests {
    use rand::{Rng, RngExt};

    use super::*;

    #[test]
    fn mix_is_the_published_splitmix64() {
        assert_eq!(mix(0), 0xe220_a839_7b1d_cdaf);
    }

    /// Stored runs resume only while these streams stay as they are.
    #[test]
    fn streams_are_pinned() {
        let seed = Seed(1).labelled("probcut").numbered(7);
        let mut generator = seed.generator();
        let drawn = (seed.0, generator.next_u64(), generator.random_range(0..1000_u32));
        assert_eq!(drawn, (10_495_562_385_352_726_612, 648_583_212_759_289_787, 811));
    }

    #[test]
    fn labels_do_not_run_together() {
        assert_ne!(Seed(1).labelled("ab").labelled("c"), Seed(1).labelled("a").labelled("bc"));
    }
}
