//! Stopping a confined program between its turns, and ending it if it breaks a limit.
//!
//! The kernel's own limit on memory is for each process by itself, and counts what is merely
//! reserved. Control groups count better, but need root.
//!
//! Measuring takes time on the game's core. So the game's own thread does it, while the program is
//! stopped and its opponent is not thinking, and tells the referee how long that took.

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

use super::usage::{self, Meter};
use super::{Confinement, SCRATCH};

const INTERVAL: Duration = Duration::from_millis(100);
/// So much running time can have taken much memory, so the turn ends with a check.
const LONG_TURN: Duration = Duration::from_millis(20);
/// Processes come and go while they are measured, so a limit is broken only if it stays broken.
const MEASUREMENTS: usize = 3;
/// More than the rounding of the kernel's figures can explain.
const MOST_TIME_IN_A_PAUSE: Duration = Duration::from_millis(50);

pub(super) struct Supervisor {
    watch: Arc<Watch>,
    /// The process group of all the program's processes.
    group: Pid,
    /// When it was last resumed, unless it is stopped.
    resumed: Option<Instant>,
    /// How long it had run by then since its last check.
    unchecked: Duration,
    /// How long its checks have taken in all.
    time_checking: Duration,
    meter: Meter,
    most_processes: usize,
    most_bytes: u64,
    scratch: File,
    /// The thread ends when the sender is dropped.
    thread: Option<(Sender<()>, JoinHandle<()>)>,
}

struct Watch {
    keeper: Pid,
    /// The process group of the keeper and the init.
    guard: Pid,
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
        let watch =
            Arc::new(Watch { keeper, guard, switches: AtomicU64::new(0), breach: OnceLock::new() });
        let (alive, closed) = mpsc::channel();
        let watched = Arc::clone(&watch);
        let thread = std::thread::Builder::new().name("supervisor".to_owned());
        let thread = thread.spawn(move || {
            watched.run(|| closed.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout));
        })?;
        Ok(Some(Self {
            watch,
            group,
            resumed: Some(Instant::now()),
            unchecked: Duration::ZERO,
            time_checking: Duration::ZERO,
            meter: Meter::default(),
            most_processes: confinement.processes,
            most_bytes: confinement.memory_bytes,
            scratch,
            thread: Some((alive, thread)),
        }))
    }

    pub(super) fn pause(&mut self) {
        let Some(resumed) = self.resumed.take() else { return };
        let stopped = Instant::now();
        let _ = killpg(self.group, Signal::SIGSTOP);
        self.watch.switches.fetch_add(1, Ordering::SeqCst);
        self.unchecked += stopped - resumed;
        if self.unchecked >= LONG_TURN {
            self.unchecked = Duration::ZERO;
            self.check_usage();
        }
        self.time_checking += stopped.elapsed();
    }

    pub(super) fn check_if_due(&mut self) {
        if self.resumed.is_some_and(|resumed| self.unchecked + resumed.elapsed() >= INTERVAL) {
            self.pause();
            self.resume();
        }
    }

    pub(super) fn time_checking(&self) -> Duration {
        self.time_checking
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
        format!("/proc/self/fd/{}", self.scratch.as_raw_fd()).into()
    }

    fn check_usage(&mut self) {
        let excess = (0..MEASUREMENTS).try_fold(String::new(), |_, _| self.excess());
        if let Some(reason) = excess {
            self.watch.end_for(reason);
        }
    }

    /// The limit that it is over, if any.
    fn excess(&mut self) -> Option<String> {
        let members = self.watch.members();
        if members.len() > self.most_processes {
            return Some(format!("had more than its {} `processes`", self.most_processes));
        }
        let is_over = self.meter.holds_more_than(self.most_bytes, &members, &self.scratch);
        is_over.then(|| format!("used more than its {} MiB of `memory`", self.most_bytes >> 20))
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

    fn end_for(&self, reason: String) {
        self.breach.get_or_init(|| reason);
        let _ = killpg(self.guard, Signal::SIGKILL);
    }
}
