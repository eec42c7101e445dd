//! The thread that watches one confined program.
//!
//! The kernel's own limit on processes counts all of a user's, and root's not at all, and its
//! limit on memory is for each process by itself. Control groups have both, but need root.

#![expect(unsafe_code, reason = "these system calls have no safe wrapper")]

use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::libc;
use nix::poll::{PollFd, PollFlags, poll};
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

use super::{Confinement, calls, usage};

const INTERVAL: Duration = Duration::from_millis(100);
const MOST_THREADS: usize = 256;

pub(super) struct Supervisor {
    breach: Arc<OnceLock<String>>,
    /// The thread ends when the pipe is closed.
    running: Option<(PipeWriter, JoinHandle<()>)>,
}

struct Watch {
    listener: OwnedFd,
    /// The group's leader is joust's own, and the rest of it the program's.
    group: Pid,
    members: Vec<Pid>,
    has_forked: bool,
    /// At most how many there are: as last counted, and those that were let start since.
    processes: usize,
    threads: usize,
    most_processes: usize,
    most_bytes: u64,
    scratch: PathBuf,
}

impl Supervisor {
    pub(super) fn start(
        listener: OwnedFd,
        [group, first]: [Pid; 2],
        confinement: &Confinement,
        scratch: &Path,
    ) -> io::Result<Self> {
        let mut watch = Watch {
            listener,
            group,
            members: vec![first],
            has_forked: false,
            processes: 1,
            threads: 1,
            most_processes: confinement.processes,
            most_bytes: confinement.memory_bytes,
            scratch: scratch.to_owned(),
        };
        let (closed, alive) = io::pipe()?;
        let breach = Arc::new(OnceLock::new());
        let found = Arc::clone(&breach);
        let thread =
            std::thread::Builder::new().name("supervisor".to_owned()).spawn(move || {
                if let Err(reason) = watch.run(&closed) {
                    found.get_or_init(|| reason);
                    let _ = killpg(group, Signal::SIGKILL);
                }
            })?;
        Ok(Self { breach, running: Some((alive, thread)) })
    }

    pub(super) fn breach(&self) -> Option<&str> {
        self.breach.get().map(String::as_str)
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        if let Some((alive, thread)) = self.running.take() {
            drop(alive);
            let _ = thread.join();
        }
    }
}

impl Watch {
    /// Goes on until the program ends or is no longer wanted, or else gives the limit that it broke.
    fn run(&mut self, closed: &PipeReader) -> Result<(), String> {
        let mut due = Instant::now() + INTERVAL;
        loop {
            let mut fds = [self.listener.as_fd(), closed.as_fd()]
                .map(|fd| PollFd::new(fd, PollFlags::POLLIN));
            let wait = due.saturating_duration_since(Instant::now());
            let _ = poll(&mut fds, wait.as_micros().div_ceil(1000) as u16);
            let [called, closed] = fds.map(|fd| fd.revents().unwrap_or(PollFlags::POLLERR));
            if !closed.is_empty() || !(called - PollFlags::POLLIN).is_empty() {
                return Ok(());
            }
            if !called.is_empty() {
                self.answer();
            }
            if Instant::now() >= due {
                self.check_usage()?;
                due = Instant::now() + INTERVAL;
            }
        }
    }

    fn answer(&mut self) {
        let listener = self.listener.as_raw_fd();
        // SAFETY: the struct holds only numbers, and is what this request writes.
        let call = unsafe {
            let mut call: libc::seccomp_notif = std::mem::zeroed();
            if libc::ioctl(listener, libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call) != 0 {
                // A signal has taken the caller out of the call.
                return;
            }
            call
        };
        let (error, flags) = match self.judge(call.data.nr.into(), call.data.args[0]) {
            Ok(()) => (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
            Err(errno) => (-(errno as i32), 0),
        };
        let response = libc::seccomp_notif_resp { id: call.id, val: 0, error, flags };
        // SAFETY: the struct is what this request reads.
        unsafe { libc::ioctl(listener, libc::SECCOMP_IOCTL_NOTIF_SEND, &response) };
    }

    /// It goes by a register alone, which the caller cannot change while it waits.
    fn judge(&mut self, call: libc::c_long, first_argument: u64) -> Result<(), Errno> {
        if !calls::STARTS.contains(&call) {
            let target = Pid::from_raw(first_argument as i32);
            return match usage::is_member(target, self.group)? {
                true => Ok(()),
                false => Err(Errno::EPERM),
            };
        }
        let is_thread = call == libc::SYS_clone && first_argument & libc::CLONE_THREAD as u64 != 0;
        let is_full = |watch: &Self| {
            watch.threads >= MOST_THREADS.max(watch.most_processes)
                || (!is_thread && watch.processes >= watch.most_processes)
        };
        if is_full(self) {
            self.count();
        }
        if is_full(self) {
            return Err(Errno::EAGAIN);
        }
        self.has_forked |= !is_thread;
        self.processes += usize::from(!is_thread);
        self.threads += 1;
        Ok(())
    }

    fn count(&mut self) {
        self.find_members();
        self.processes = self.members.len();
        self.threads = self.members.iter().map(|&member| usage::threads(member).count()).sum();
    }

    fn find_members(&mut self) {
        if self.has_forked {
            self.members = usage::members(self.group);
        }
    }

    fn check_usage(&mut self) -> Result<(), String> {
        self.find_members();
        // A count can miss those that are just starting, and so let a few too many begin.
        if self.members.len() > self.most_processes {
            return Err(format!("had more than its {} `processes`", self.most_processes));
        }
        let memory: u64 = self.members.iter().map(|&member| usage::memory_bytes(member)).sum();
        if memory + usage::folder_bytes(&self.scratch)? > self.most_bytes {
            return Err(format!("used more than its {} MiB of `memory`", self.most_bytes >> 20));
        }
        Ok(())
    }
}
