//! What `joust solve`, `study` and `train` do for bridge.

mod replay;
mod solve;
mod styles;
mod train;

use std::path::Path;

use joust_core::archive::{BadRecords, Skip, Skipped, extension_of};
use joust_core::{Invalid, Observer, Tool, ToolCall};

use crate::records::Record;
use crate::{lin, pbn};

const MAX_FILE_BYTES: u64 = 1 << 30;

pub(crate) fn all() -> [Tool; 4] {
    [solve::tool(), styles::tool(), replay::tool(), train::tool()]
}

/// Hands each input file to `read`, which gives the number of deals in it.
fn read_inputs(
    call: &ToolCall,
    bad_records: BadRecords,
    observer: &dyn Observer,
    mut read: impl FnMut(&Path, &[u8], &mut Skip) -> Result<usize, Invalid>,
) -> Result<(), Invalid> {
    if call.inputs.is_empty() {
        return Err(Invalid::new("name a file of deals"));
    }
    let mut skipped = Skipped::new(bad_records);
    let read = call.inputs.iter().try_for_each(|input| {
        let mut deals = 0;
        skipped.read_files(input, &["pbn", "lin"], MAX_FILE_BYTES, |file, bytes, skip| {
            read(file, bytes, skip).map(|count| deals += count)
        })?;
        if deals == 0 { Err(Invalid::new("the file has no deals").in_file(input)) } else { Ok(()) }
    });
    skipped.report(observer);
    read
}

fn is_lin(file: &Path) -> bool {
    extension_of(file) == "lin"
}

/// The records of a file in PBN or LIN. The first doubt about one goes to the observer.
fn each_record(
    file: &Path,
    bytes: &[u8],
    observer: &dyn Observer,
    mut visit: impl FnMut(Result<Record, Invalid>) -> Result<(), Invalid>,
) -> Result<(), Invalid> {
    let (read, mut has_warned) = (if is_lin(file) { lin::read } else { pbn::read_all }, false);
    read(bytes, usize::MAX, &mut |record| {
        if let Ok(Record { place, warning: Some(warning), .. }) = &record
            && !std::mem::replace(&mut has_warned, true)
        {
            observer.warning(&Invalid::new(warning).at(*place).in_file(file).to_string());
        }
        visit(record)
    })
}

/// Every record of the input files that has a full deal.
fn each_board(
    call: &ToolCall,
    observer: &dyn Observer,
    mut visit: impl FnMut(Record),
) -> Result<(), Invalid> {
    read_inputs(call, BadRecords::from_options(&call.options), observer, |file, bytes, skip| {
        let mut count = 0;
        each_record(file, bytes, observer, |record| {
            let record = record.and_then(Record::with_full_deal).inspect(|_| count += 1);
            record.map(&mut visit).or_else(&mut *skip)
        })?;
        Ok(count)
    })
}
