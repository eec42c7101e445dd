//! The small networks that are learnt from games, and the file that holds them.

use std::sync::{Arc, LazyLock};

use joust_core::text::read_file;
use joust_core::{Generator, Invalid, Options, Seed};
use rand::RngExt;

use super::{interest, prospects};
use crate::bits::NARROW_SIZE;

/// One hidden layer of `H` rectifiers over inputs that are on or off.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Network<const H: usize> {
    /// The output weights, then a row for each input.
    rows: Vec<[f32; H]>,
}

impl<const H: usize> Network<H> {
    pub(super) fn random(inputs: usize, generator: &mut Generator) -> Self {
        let mut row = |most: f32| std::array::from_fn(|_| generator.random_range(-most..most));
        Self { rows: (0..=inputs).map(|at| row(if at == 0 { 0.4 } else { 0.04 })).collect() }
    }

    pub(super) fn hidden(&self, inputs: &[u16]) -> [f32; H] {
        let mut sums = [0.0; H];
        for &input in inputs {
            let row = &self.rows[1 + usize::from(input)];
            sums.iter_mut().zip(row).for_each(|(sum, weight)| *sum += weight);
        }
        sums.map(|sum: f32| if sum > 0.0 { sum } else { 0.0 })
    }

    pub(super) fn output(&self, hidden: &[f32; H]) -> f32 {
        hidden.iter().zip(&self.rows[0]).map(|(unit, weight)| unit * weight).sum()
    }

    /// One step of gradient descent that raises the output if `step` is positive.
    pub(super) fn nudge(&mut self, inputs: &[u16], hidden: &[f32; H], step: f32) {
        let back: [f32; H] =
            std::array::from_fn(|at| if hidden[at] > 0.0 { step * self.rows[0][at] } else { 0.0 });
        self.rows[0].iter_mut().zip(hidden).for_each(|(weight, unit)| *weight += step * unit);
        for &input in inputs {
            let row = &mut self.rows[1 + usize::from(input)];
            row.iter_mut().zip(&back).for_each(|(weight, change)| *weight += change);
        }
    }

    /// The rows as the file holds them.
    pub(super) fn stored(&self) -> impl Iterator<Item = [i16; H]> {
        self.rows.iter().map(|row| row.map(|weight| (weight * SCALE).round() as i16))
    }

    fn write(&self, bytes: &mut Vec<u8>) {
        bytes.extend(self.stored().flatten().flat_map(i16::to_le_bytes));
    }

    fn read(bytes: &mut &[u8], inputs: usize) -> Option<Self> {
        let own = bytes.split_off(..2 * H * (1 + inputs))?;
        let weights: Vec<f32> =
            own.as_chunks().0.iter().map(|&it| f32::from(i16::from_le_bytes(it)) / SCALE).collect();
        Some(Self { rows: weights.as_chunks().0.to_vec() })
    }
}

/// Weights are stored as 16-bit multiples of its inverse.
pub(super) const SCALE: f32 = 2048.0;
const MAGIC: &[u8] = b"joust gogol weights\n";
/// Format 1 is the same without the checksum at the end.
const FORMAT: u8 = 2;

fn checksum(bytes: &[u8]) -> [u8; 8] {
    bytes.iter().fold(Seed(0), |sum, &byte| sum.numbered(byte.into())).0.to_le_bytes()
}

/// Everything that `gogol` has learnt.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Weights {
    pub(super) prospects: prospects::Net,
    pub(super) interest: interest::Net,
}

impl Weights {
    pub(super) fn built_in() -> Arc<Self> {
        static BUILT_IN: LazyLock<Arc<Weights>> = LazyLock::new(|| {
            let bytes = include_bytes!("../../data/weights.bin");
            Arc::new(Weights::from_bytes(bytes).expect("the built-in weights are valid"))
        });
        Arc::clone(&BUILT_IN)
    }

    /// Those of `gogol-search`. On small boards it has learnt further, from its own games.
    pub(super) fn for_search(size: usize) -> Arc<Self> {
        static SELF_TAUGHT: LazyLock<Arc<Weights>> = LazyLock::new(|| {
            let bytes = include_bytes!("../../data/self-play.bin");
            Arc::new(Weights::from_bytes(bytes).expect("the built-in weights are valid"))
        });
        if size <= NARROW_SIZE { Arc::clone(&SELF_TAUGHT) } else { Self::built_in() }
    }

    /// Those in the file of the option `weights`, if it is set.
    pub(super) fn named(options: &Options) -> Result<Option<Arc<Self>>, Invalid> {
        let read =
            |path| Self::from_bytes(&read_file(path, 1 << 20)?).map_err(|it| it.in_file(path));
        Ok(options.file("weights").map(read).transpose()?.map(Arc::new))
    }

    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = [MAGIC, &[FORMAT]].concat();
        self.prospects.write(&mut bytes);
        self.interest.write(&mut bytes);
        bytes.extend(checksum(&bytes[MAGIC.len() + 1..]));
        bytes
    }

    pub(super) fn from_bytes(bytes: &[u8]) -> Result<Self, Invalid> {
        let Some([format, rest @ ..]) = bytes.strip_prefix(MAGIC) else {
            return Err(Invalid::new("these are not weights from `joust train go`"));
        };
        let mut rest = match (*format, rest.split_last_chunk()) {
            (1, _) => rest,
            (FORMAT, Some((body, &sum))) if checksum(body) == sum => body,
            (FORMAT, _) => return Err(Invalid::new("the weights are damaged or cut short")),
            _ => {
                let reason =
                    format!("the weights have format {format}; this joust reads 1 and {FORMAT}");
                return Err(Invalid::new(reason));
            }
        };
        let prospects = Network::read(&mut rest, prospects::INPUTS);
        match (prospects, Network::read(&mut rest, interest::INPUTS), rest) {
            (Some(prospects), Some(interest), []) => Ok(Self { prospects, interest }),
            _ => Err(Invalid::new("the weights have the wrong length")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weights_survive_their_file_and_damage_is_named() {
        let mut bytes = Weights::built_in().to_bytes();
        assert_eq!(Weights::from_bytes(&bytes).as_ref(), Ok(Weights::built_in().as_ref()));
        let refusal = |bytes: &[u8]| Weights::from_bytes(bytes).unwrap_err().reason;
        assert!(refusal(&bytes[..5]).contains("not weights"));
        assert!(refusal(&bytes[..bytes.len() - 1]).contains("cut short"));
        assert!(refusal(&[&bytes[..], b"x"].concat()).contains("damaged"));
        for at in (MAGIC.len() + 1..bytes.len()).step_by(9973).chain([bytes.len() - 1]) {
            bytes[at] ^= 1;
            assert!(refusal(&bytes).contains("damaged"));
            bytes[at] ^= 1;
        }
        bytes[MAGIC.len()] += 1;
        assert!(refusal(&bytes).contains("format 3"));
    }

    #[test]
    fn weights_of_format_1_have_no_checksum() {
        let mut bytes = Weights::built_in().to_bytes();
        bytes[MAGIC.len()] = 1;
        assert!(Weights::from_bytes(&bytes).unwrap_err().reason.contains("wrong length"));
        bytes.truncate(bytes.len() - 8);
        assert_eq!(Weights::from_bytes(&bytes).as_ref(), Ok(Weights::built_in().as_ref()));
    }
}
