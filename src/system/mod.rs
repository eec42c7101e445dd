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
pub(crate) mod secret;
pub(crate) mod shell;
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
    let mut own = nix::sched::CpuSet::new();
    let cpus = allowed_cpus()?.into_iter().cycle();
    cpus.skip(index * count).take(count).try_for_each(|cpu| own.set(cpu))?;
    Ok(nix::sched::sched_setaffinity(nix::unistd::Pid::from_raw(0), &own)?)
}

/// The CPUs that this thread may run on.
#[cfg(target_os = "linux")]
fn allowed_cpus() -> std::io::Result<Vec<usize>> {
    let allowed = nix::sched::sched_getaffinity(nix::unistd::Pid::from_raw(0))?;
    Ok((0..nix::sched::CpuSet::count()).filter(|&cpu| allowed.is_set(cpu) == Ok(true)).collect())
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn pin_thread(_: usize, _: usize) -> std::io::Result<()> {
    Err(std::io::ErrorKind::Unsupported.into())
}
