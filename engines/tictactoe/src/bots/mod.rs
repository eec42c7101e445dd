//! The players.

pub(crate) mod bayes;
pub(crate) mod fallible;
pub(crate) mod minimax;
pub(crate) mod patient;

use joust_core::{Invalid, Memory};
use serde::de::DeserializeOwned;

/// Reads a bot's memory, which must be in this version of its format.
pub(crate) fn recall<T: DeserializeOwned>(
    memory: &Memory,
    bot: &str,
    format: u64,
) -> Result<T, Invalid> {
    match memory["format"].as_u64() {
        Some(found) if found != format => Err(Invalid::new(format!(
            "the memory of `{bot}` is in format {found}, and this version reads format {format}"
        ))),
        _ => T::deserialize(memory).map_err(|error| {
            let cause = joust_core::text::printable(&error.to_string());
            Invalid::new(format!("not a memory of `{bot}`: {cause}"))
        }),
    }
}
