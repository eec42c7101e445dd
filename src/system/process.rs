//! An engine's processes, which never outlive their use or the harness.

use std::hash::{BuildHasher, RandomState};
use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::Pid;

use super::sandbox::{Confinement, Sandbox};

/// Waits on a pipe that only the harness holds open, and then kills its own group. Unlike the
/// parent-death signal, this also reaches an engine's children when the harness is killed. Before
/// that, it does as [`kill_marked`] does.
const GUARD: &str = r#"trap '' HUP INT TERM; read _
for file in $(grep -ls "$0=" /proc/[0-9]*/environ); do file=${file%/*}; kill -9 "${file##*/}"; done
kill -9 0"#;
/// A process may start another just before it is killed.
const MOST_SWEEPS: usize = 8;

/// So many numbers are tried one by one, rather than all the machine's processes.
const MOST_RECENT_IDS: i32 = 64;

/// The numbers of all processes that may have been started since the one with this number.
/// Numbers are given out in turn, so after a short game they are few.
fn started_since(first: i32) -> Vec<i32> {
    let last = std::fs::read_to_string("/proc/sys/kernel/ns_last_pid").unwrap_or_default();
    match last.trim().parse() {
        Ok(last) if (first..first + MOST_RECENT_IDS).contains(&last) => (first..=last).collect(),
        _ => {
            let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
            entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
        }
    }
}

/// Kills the processes that have this variable in their environment, where `/proc` shows that.
/// Children inherit it, even those that leave the group. None is older than the `guard`.
fn kill_marked(variable: &str, guard: Pid) {
    let mark = memchr::memmem::Finder::new(variable.as_bytes());
    let kill_if_marked = |id: i32| {
        mark.find(&std::fs::read(format!("/proc/{id}/environ")).ok()?)?;
        kill(Pid::from_raw(id), Signal::SIGKILL).ok()
    };
    for _ in 0..MOST_SWEEPS {
        if started_since(guard.as_raw()).into_iter().filter_map(kill_if_marked).count() == 0 {
            break;
        }
    }
}

/// The pipes that are kept open to a process and its guard.
pub(crate) const FILES_PER_PROCESS: u64 = 4;
/// Those that are open besides while it is started.
pub(crate) const FILES_TO_SPAWN: u64 = 5;

pub(crate) struct Process {
    pub(crate) engine: Child,
    /// Leads the group, and so keeps its number from being reused.
    guard: Child,
    /// A variable that is in the environment of this engine's processes, and of no other.
    mark: String,
    pub(crate) sandbox: Option<Sandbox>,
}

impl Process {
    /// Starts a command with pipes for its input, output and errors.
    pub(crate) fn spawn(
        command: &mut Command,
        confinement: Option<&Confinement>,
    ) -> io::Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Self::guarded(command, confinement)
    }

    /// Starts a command with the input and outputs that it has been given.
    pub(crate) fn guarded(
        command: &mut Command,
        confinement: Option<&Confinement>,
    ) -> io::Result<Self> {
        let mark = format!("JOUST_ENGINE_{:016X}", RandomState::new().hash_one(std::process::id()));
        command.env(&mark, "1");
        let mut guard = Command::new("/bin/sh");
        guard
            .args(["-c", GUARD, &mark])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let mut guard = guard.process_group(0).spawn()?;
        let group = Pid::from_raw(guard.id() as i32);
        command.process_group(group.as_raw());
        let started = match confinement {
            Some(confinement) => Sandbox::spawn(command, group, confinement)
                .map(|(engine, sandbox)| (engine, Some(sandbox))),
            None => command.spawn().map(|engine| (engine, None)),
        };
        match started {
            Ok((engine, sandbox)) => Ok(Self { engine, guard, mark, sandbox }),
            Err(error) => guard.wait().and(Err(error)),
        }
    }

    /// How the engine ended, if it does within the time.
    pub(crate) fn exit_within(&mut self, time: Duration) -> Option<ExitStatus> {
        let deadline = Instant::now() + time;
        loop {
            let status = self.engine.try_wait().ok()?;
            if status.is_some() || Instant::now() >= deadline {
                return status;
            }
            self.sandbox.iter_mut().for_each(Sandbox::check_if_due);
            std::thread::sleep(Duration::from_millis(2));
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let guard = Pid::from_raw(self.guard.id() as i32);
        let _ = killpg(guard, Signal::SIGKILL);
        // The engine may have left the group.
        let _ = self.engine.kill();
        let _ = self.engine.wait();
        // Its supervisor may signal the group, and so must end before the guard does.
        self.sandbox = None;
        let _ = self.guard.wait();
        kill_marked(&self.mark, guard);
    }
}
