//! Game-independent search for joust.

pub mod alphabeta;
pub mod proof;
pub mod uct;

/// Whether the environment variable `JOUST_PORTABLE` asks for code that every CPU runs.
pub fn portable_only() -> bool {
    std::env::var_os("JOUST_PORTABLE").is_some_and(|value| !value.is_empty() && value != "0")
}
