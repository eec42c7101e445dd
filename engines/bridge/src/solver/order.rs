//! The order in which cards are tried, from small networks that `joust train bridge` fits.

use std::sync::{Arc, LazyLock};

use joust_core::{Invalid, Seed};

use super::features::{Choice, Inputs, NETWORKS, ROWS};
use super::node::{Node, Trick};

/// The hidden units of a network.
pub(super) const WIDTH: usize = 16;
/// The name and format version of a weights file, which has one signed byte for each weight, and
/// then their checksum.
const HEADER: &[u8] = b"joust bridge ordering 2\n";
const HEADER_WITHOUT_CHECKSUM: &[u8] = b"joust bridge ordering 1\n";

fn checksum(bytes: &[u8]) -> [u8; 8] {
    bytes.iter().fold(Seed(0), |sum, &byte| sum.numbered(byte.into())).0.to_le_bytes()
}

#[derive(Clone, Copy)]
#[repr(align(32))]
struct Row([i16; WIDTH]);

/// A network's hidden units, as its inputs are added.
#[derive(Clone, Copy)]
struct Hidden<'a> {
    network: &'a [Row; ROWS],
    units: [i16; WIDTH],
}

impl Inputs for Hidden<'_> {
    #[inline(always)]
    fn add(&mut self, row: usize) {
        for (unit, weight) in self.units.iter_mut().zip(&self.network[row].0) {
            *unit = unit.wrapping_add(*weight);
        }
    }
}

impl Hidden<'_> {
    /// Half of the units count for a card, and half against it.
    #[inline(always)]
    fn rating(&self) -> i16 {
        let mut rating = 0_i16;
        for unit in 0..WIDTH / 2 {
            rating =
                rating.wrapping_add(self.units[unit].max(0) - self.units[WIDTH / 2 + unit].max(0));
        }
        rating
    }
}

/// The weights of every network. They decide how fast the solver is, never what it answers.
pub(crate) struct Ordering(Vec<[Row; ROWS]>);

impl Ordering {
    pub(crate) fn built_in() -> Arc<Self> {
        static BUILT_IN: LazyLock<Arc<Ordering>> = LazyLock::new(|| {
            let bytes = include_bytes!("../../data/weights.bin");
            Arc::new(Ordering::from_bytes(bytes).expect("the built-in weights are valid"))
        });
        Arc::clone(&BUILT_IN)
    }

    pub(super) fn to_bytes(weights: impl Iterator<Item = i8>) -> Vec<u8> {
        let weights: Vec<u8> = weights.map(i8::cast_unsigned).collect();
        [HEADER, &weights, &checksum(&weights)].concat()
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Result<Self, Invalid> {
        let weights = match bytes.strip_prefix(HEADER).map(<[u8]>::split_last_chunk) {
            Some(Some((weights, &sum))) if checksum(weights) == sum => weights,
            Some(_) => return Err(Invalid::new("the weights are damaged or cut short")),
            None => bytes.strip_prefix(HEADER_WITHOUT_CHECKSUM).ok_or_else(|| {
                Invalid::new("these are not ordering weights of format 1 or 2; `joust train bridge` makes them")
            })?,
        };
        let expected = NETWORKS * ROWS * WIDTH;
        if weights.len() != expected {
            let found = weights.len();
            return Err(Invalid::new(format!("the file has {found} weights, not {expected}")));
        }
        let row = |bytes: &[u8]| Row(std::array::from_fn(|unit| bytes[unit].cast_signed().into()));
        let network = |bytes: &[u8]| std::array::from_fn(|index| row(&bytes[index * WIDTH..]));
        Ok(Self(weights.chunks(ROWS * WIDTH).map(network).collect()))
    }

    /// Rates the likely ones of some cards, and gives the bit index of the best.
    #[inline(never)]
    pub(super) fn rate<const SEAT: usize>(
        &self,
        node: &Node,
        trick: &Trick,
        cards: u64,
        rated: &mut Rated,
    ) -> u32 {
        let choice = Choice::new(node, trick, SEAT);
        let mut position = Hidden { network: &self.0[choice.network()], units: [0; WIDTH] };
        choice.position_rows(&mut position);
        let mut best = i32::MIN;
        for index in choice.likely(cards) {
            let mut hidden = position;
            choice.card_rows(index, &mut hidden);
            let key = i32::from(hidden.rating()) << 6 | index as i32;
            best = best.max(key);
            rated.keys[rated.len % 16] = key;
            rated.len += 1;
        }
        best as u32 & 63
    }
}

/// Cards with their ratings, each as one number with the bit index at its low end.
pub(super) struct Rated {
    keys: [i32; 16],
    len: usize,
}

impl Rated {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self { keys: [0; 16], len: 0 }
    }

    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The bit index of the best of `cards`, or of the lowest if none of them is rated.
    #[inline(always)]
    pub(super) fn best(&self, cards: u64) -> u32 {
        let lowest = i32::MIN + cards.ilog2() as i32;
        let open = |&key: &i32| if cards >> (key & 63) & 1 == 1 { key } else { lowest };
        self.keys[..self.len].iter().map(open).fold(lowest, i32::max) as u32 & 63
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn damaged_weights_are_refused_and_those_of_format_1_are_read() {
        let mut bytes = include_bytes!("../../data/weights.bin").to_vec();
        let weights = bytes[HEADER.len()..bytes.len() - 8].to_vec();
        assert!(Ordering::to_bytes(weights.iter().map(|byte| byte.cast_signed())) == bytes);
        assert!(Ordering::from_bytes(&[HEADER_WITHOUT_CHECKSUM, &weights].concat()).is_ok());
        let refusal = |bytes: &[u8]| Ordering::from_bytes(bytes).err().unwrap().reason;
        assert!(refusal(&bytes[..1000]).contains("cut short"));
        for at in (HEADER.len()..bytes.len()).step_by(9973).chain([bytes.len() - 1]) {
            bytes[at] ^= 1;
            assert!(refusal(&bytes).contains("damaged"));
            bytes[at] ^= 1;
        }
    }
}
