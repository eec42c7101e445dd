//! Stopping a confined program between its turns, and ending it if it breaks a limit.
//!
//! The kernel's own limit on memory is for each process by itself, and counts what is merely
//! reserved. Control groups count better, but need root.

use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, OnceLock};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

use super::{Confinement, SCRATCH, usage};

const INTERVAL: Duration = Duration::from_millis(100);
/// A turn this long can have taken much memory, so it ends with a check.
const LONG_TURN: Duration = Duration::from_millis(20);
/// Processes come and go while they are measured, so a limit is broken only if it stays broken.
const MEASUREMENTS: usize = 3;
/// More than the rounding of the kernel's figures can explain.
const MOST_TIME_IN_A_PAUSE: Duration = Duration::from_millis(50);

pub(super) struct Supervisor {
    watch: Arc<Watch>,
    /// The process group of all the program's processes.
    group: Pid,
    /// When its turn began, unless it is stopped.
    resumed: Option<Instant>,
    /// The thread ends when the sender is dropped.
    thread: Option<(Sender<()>, JoinHandle<()>)>,
}

struct Watch {
    keeper: Pid,
    /// The process group of the keeper and the init.
    guard: Pid,
    scratch: File,
    most_processes: usize,
    most_bytes: u64,
    /// How often it has been stopped or resumed. It is stopped while this is odd.
    switches: AtomicU64,
    breach: OnceLock<String>,
}

impl Supervisor {
    /// Gives `None` if the program has ended already.
    pub(super) fn start(
        keeper: Pid,
        guard: Pid,
        confinement: &Confinement,
    ) -> io::Result<Option<Self>> {
        let [init, group, ..] = usage::descendants(keeper)[..] else { return Ok(None) };
        let scratch = match File::open(format!("/proc/{init}/root{SCRATCH}")) {
            Err(_) if usage::descendants(init).is_empty() => return Ok(None),
            opened => opened?,
        };
        let watch = Arc::new(Watch {
            keeper,
            guard,
            scratch,
            most_processes: confinement.processes,
            most_bytes: confinement.memory_bytes,
            switches: AtomicU64::new(0),
            breach: OnceLock::new(),
        });
        let (alive, closed) = mpsc::channel();
        let watched = Arc::clone(&watch);
        let thread = std::thread::Builder::new().name("supervisor".to_owned());
        let thread = thread.spawn(move || {
            watched.run(|| closed.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout));
        })?;
        let resumed = Some(Instant::now());
        Ok(Some(Self { watch, group, resumed, thread: Some((alive, thread)) }))
    }

    pub(super) fn pause(&mut self) {
        let Some(resumed) = self.resumed.take() else { return };
        let _ = killpg(self.group, Signal::SIGSTOP);
        self.watch.switches.fetch_add(1, Ordering::SeqCst);
        if resumed.elapsed() >= LONG_TURN {
            self.watch.check_usage();
        }
    }

    pub(super) fn resume(&mut self) {
        if self.resumed.is_none() {
            self.resumed = Some(Instant::now());
            self.watch.switches.fetch_add(1, Ordering::SeqCst);
            let _ = killpg(self.group, Signal::SIGCONT);
        }
    }

    pub(super) fn breach(&self) -> Option<&str> {
        self.watch.breach.get().map(String::as_str)
    }

    pub(super) fn scratch(&self) -> PathBuf {
        format!("/proc/self/fd/{}", self.watch.scratch.as_raw_fd()).into()
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        if let Some((alive, thread)) = self.thread.take() {
            drop(alive);
            let _ = thread.join();
        }
    }
}

impl Watch {
    fn run(&self, wait_for_next_check: impl Fn() -> bool) {
        // The pause that the last check fell into, and each process's time when it was first seen.
        let mut pause = None;
        let mut times_before = HashMap::new();
        while wait_for_next_check() && self.breach.get().is_none() {
            let switches = self.switches.load(Ordering::SeqCst);
            if pause != Some(switches) {
                self.check_usage();
                times_before.clear();
            }
            pause = (switches % 2 == 1).then_some(switches);
            // A program can wake itself, for instance with a timer that sends `SIGCONT`.
            if pause.is_some()
                && self.time_since(&mut times_before) > MOST_TIME_IN_A_PAUSE
                && self.switches.load(Ordering::SeqCst) == switches
            {
                self.end_for("ran when it was not its turn".to_owned());
            }
        }
    }

    /// The program's processes, which are all below the init.
    fn members(&self) -> Vec<Pid> {
        usage::descendants(self.keeper).into_iter().skip(1).collect()
    }

    fn time_since(&self, before: &mut HashMap<Pid, Duration>) -> Duration {
        let growth = |member| {
            let now = usage::user_time(member)?;
            now.checked_sub(*before.entry(member).or_insert(now))
        };
        self.members().into_iter().filter_map(growth).sum()
    }

    fn check_usage(&self) {
        let excess = (0..MEASUREMENTS).try_fold(String::new(), |_, _| self.excess());
        if let Some(reason) = excess {
            self.end_for(reason);
        }
    }

    /// The limit that it is over, if any.
    fn excess(&self) -> Option<String> {
        let members = self.members();
        if members.len() > self.most_processes {
            return Some(format!("had more than its {} `processes`", self.most_processes));
        }
        usage::holds_more_than(self.most_bytes, &members, &self.scratch)
            .then(|| format!("used more than its {} MiB of `memory`", self.most_bytes >> 20))
    }

    fn end_for(&self, reason: String) {
        self.breach.get_or_init(|| reason);
        let _ = killpg(self.guard, Signal::SIGKILL);
    }
}
