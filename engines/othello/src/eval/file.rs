//! The weights file: a header, the stages, the distinct rows, and a checksum of all that.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use joust_core::{Invalid, text};

use super::{LANES, STAGES, Stage, Weights, distinct_rows};

const MAGIC: &[u8] = b"joust othello weights\n";
const FORMAT: u8 = 1;
const STAGE_BYTES: usize = 2 * (2 * LANES + 1);
const MAX_BYTES: u64 = 16 << 20;

/// Weights with the name that calibrations know them by.
pub(crate) struct Named {
    pub(crate) weights: Weights,
    pub(crate) name: String,
}

/// The weights in a file, or else the built-in ones.
pub(crate) fn load(file: Option<&Path>) -> Result<Arc<Named>, Invalid> {
    static BUILT_IN: LazyLock<Result<Arc<Named>, Invalid>> =
        LazyLock::new(|| decode(include_bytes!("../../data/weights.bin")).map(Arc::new));
    match file {
        Some(file) => {
            decode(&text::read_file(file, MAX_BYTES)?).map(Arc::new).map_err(|it| it.in_file(file))
        }
        None => BUILT_IN.clone(),
    }
}

/// FNV-1a.
fn checksum(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, |sum, &byte| {
        (sum ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}

impl Weights {
    pub(crate) fn encode(&self) -> Vec<u8> {
        let mut bytes = [MAGIC, &[FORMAT]].concat();
        for stage in &self.stages {
            let numbers = stage.whole.iter().chain(&stage.positive).chain([&stage.bias]);
            bytes.extend(numbers.flat_map(|number| number.to_le_bytes()));
        }
        bytes.extend(distinct_rows().flat_map(|[row, _]| self.rows[row].map(i8::cast_unsigned)));
        bytes.extend(checksum(&bytes).to_le_bytes());
        bytes
    }
}

fn decode(bytes: &[u8]) -> Result<Named, Invalid> {
    let damaged = || Invalid::new("the weights are damaged or cut short");
    let body = match bytes.strip_prefix(MAGIC) {
        Some([FORMAT, body @ ..]) => body,
        Some([other, ..]) => {
            return Err(Invalid::new(format!(
                "the weights have format {other}; this joust reads {FORMAT}"
            )));
        }
        _ => return Err(Invalid::new("not a weights file from `joust train othello`")),
    };
    let (body, sum) = body.split_last_chunk().ok_or_else(damaged)?;
    let (stages, rows) = body.split_at_checked(STAGES * STAGE_BYTES).ok_or_else(damaged)?;
    let (sum, targets) = (u64::from_le_bytes(*sum), Vec::from_iter(distinct_rows()));
    if rows.len() != targets.len() * LANES || checksum(&bytes[..bytes.len() - 8]) != sum {
        return Err(damaged());
    }
    let mut weights = Weights::blank();
    for (stage, bytes) in weights.stages.iter_mut().zip(stages.chunks(STAGE_BYTES)) {
        let number = |at: usize| i16::from_le_bytes([bytes[2 * at], bytes[2 * at + 1]]);
        let lanes = |from: usize| std::array::from_fn(|lane| number(from + lane));
        *stage = Stage { whole: lanes(0), positive: lanes(LANES), bias: number(2 * LANES) };
    }
    for ([row, image], bytes) in targets.into_iter().zip(rows.as_chunks::<LANES>().0) {
        weights.rows[row] = bytes.map(u8::cast_signed);
        weights.rows[image] = weights.rows[row];
    }
    Ok(Named { weights, name: format!("{sum:016x}") })
}

#[cfg(test)]
mod tests {
    use super::*;

    const BUILT_IN: &[u8] = include_bytes!("../../data/weights.bin");

    #[test]
    fn the_built_in_weights_are_small_and_write_back_as_read() {
        assert!(BUILT_IN.len() < 4_000_000);
        assert!(load(None).unwrap().weights.encode() == BUILT_IN);
    }

    #[test]
    fn other_files_are_refused_with_the_cause() {
        let reason = |bytes: &[u8]| decode(bytes).err().unwrap().reason;
        let changed = |at: usize| {
            let mut bytes = BUILT_IN.to_vec();
            bytes[at] ^= 2;
            reason(&bytes)
        };
        assert!(changed(0).contains("not a weights file"));
        assert!(changed(MAGIC.len()).contains("format 3"));
        assert!(changed(100_000).contains("damaged"));
        for length in [MAGIC.len() + 1, 100, 100_000] {
            assert!(reason(&BUILT_IN[..length]).contains("cut short"));
        }
    }
}
