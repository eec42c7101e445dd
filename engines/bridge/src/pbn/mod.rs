//! Portable Bridge Notation.

mod read;
mod sections;
mod tags;
mod write;

use joust_core::Invalid;

pub(crate) use self::read::read_all;
pub(crate) use self::write::write;
pub use crate::records::Record;

/// Hands each record of a file to `sink`, in order. An error names its line.
pub fn read(
    bytes: &[u8],
    sink: &mut dyn FnMut(Record) -> Result<(), Invalid>,
) -> Result<(), Invalid> {
    read_all(bytes, usize::MAX, &mut |record| sink(record?.with_full_deal()?))
}
