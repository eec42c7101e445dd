//! Files, hashes, logs, signals and processes. Nothing here knows of games.

pub(crate) mod cancel;
pub(crate) mod files;
pub(crate) mod git;
pub(crate) mod hash;
pub(crate) mod log;
pub(crate) mod open_files;
pub(crate) mod panic;
pub(crate) mod process;
pub(crate) mod sandbox;
pub(crate) mod signals;
pub(crate) mod time;
pub(crate) mod words;

/// Holds a NATS server's token. Unlike an argument, the machine's other users cannot see it.
pub(crate) const TOKEN_VARIABLE: &str = "JOUST_NATS_TOKEN";

pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Keeps this thread, and the processes that it starts, on one of the CPUs that are allowed.
pub(crate) fn pin_thread(index: usize) -> std::io::Result<()> {
    let cpus = core_affinity::get_core_ids().unwrap_or_default();
    match cpus.iter().cycle().nth(index) {
        Some(&cpu) if core_affinity::set_for_current(cpu) => Ok(()),
        _ => Err(std::io::ErrorKind::Unsupported.into()),
    }
}
