//! Files, hashes, logs, signals and processes. Nothing here knows of games.

pub(crate) mod build;
pub(crate) mod cache;
pub(crate) mod cancel;
pub(crate) mod files;
pub(crate) mod git;
pub(crate) mod hash;
pub(crate) mod log;
pub(crate) mod open_files;
pub(crate) mod own_files;
pub(crate) mod panic;
pub(crate) mod process;
pub(crate) mod sandbox;
pub(crate) mod signals;
pub(crate) mod time;
pub(crate) mod upload;
pub(crate) mod words;

/// Holds a NATS server's token. Unlike an argument, the machine's other users cannot see it.
pub(crate) const TOKEN_VARIABLE: &str = "JOUST_NATS_TOKEN";

pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Keeps this thread, and the processes that it starts, on `count` of the CPUs that are allowed.
/// Each `index` has other ones, for as long as there are enough.
#[cfg(target_os = "linux")]
pub(crate) fn pin_thread(index: usize, count: usize) -> std::io::Result<()> {
    use nix::sched::{CpuSet, sched_getaffinity, sched_setaffinity};

    let this_thread = nix::unistd::Pid::from_raw(0);
    let allowed = sched_getaffinity(this_thread)?;
    let cpus = (0..CpuSet::count()).filter(|&cpu| allowed.is_set(cpu) == Ok(true));
    let mut own = CpuSet::new();
    cpus.cycle().skip(index * count).take(count).try_for_each(|cpu| own.set(cpu))?;
    Ok(sched_setaffinity(this_thread, &own)?)
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn pin_thread(_: usize, _: usize) -> std::io::Result<()> {
    Err(std::io::ErrorKind::Unsupported.into())
}
