//! The crate through its public interface.

mod archives;
mod bots;
mod dds;
mod files;
mod public_data;
mod rules;

use std::sync::Arc;

use joust_bridge::pbn::{self, Record};
use joust_core::erased::{GameKind, Rules};
use joust_core::{Invalid, Options, Value};

fn options(values: &[(&str, &str)]) -> Options {
    values.iter().map(|&(name, value)| (name.to_owned(), Value::Text(value.to_owned()))).collect()
}

fn rules(tricks: usize) -> Arc<dyn Rules> {
    let settings = options(&[("tricks", &tricks.to_string())]);
    GameKind::from(joust_bridge::package()).configure(&settings).unwrap()
}

fn records(bytes: impl AsRef<[u8]>) -> Result<Vec<Record>, Invalid> {
    let mut records = Vec::new();
    pbn::read(bytes.as_ref(), &mut |record| {
        records.push(record);
        Ok(())
    })?;
    Ok(records)
}
