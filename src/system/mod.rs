//! Files, hashes, logs, signals and processes. Nothing here knows of games.

pub(crate) mod files;
pub(crate) mod hash;
pub(crate) mod log;
pub(crate) mod panic;
pub(crate) mod process;
pub(crate) mod progress;
pub(crate) mod signals;
pub(crate) mod time;

/// Holds a NATS server's token. Unlike an argument, the machine's other users cannot see it.
pub(crate) const TOKEN_VARIABLE: &str = "JOUST_NATS_TOKEN";

pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
