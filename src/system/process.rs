//! An engine's processes, which never outlive their use or the harness.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

/// Waits on a pipe that only the harness holds open, and then kills its own group. Unlike the
/// parent-death signal, this also reaches an engine's children when the harness is killed.
const GUARD: &str = "trap '' HUP INT TERM; read _; kill -9 0";

pub(crate) struct Process {
    pub(crate) engine: Child,
    /// Leads the group, and so keeps its number from being reused.
    guard: Child,
}

impl Process {
    pub(crate) fn spawn(command: &mut Command) -> io::Result<Self> {
        let mut guard = Command::new("/bin/sh");
        guard.args(["-c", GUARD]).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let mut guard = guard.process_group(0).spawn()?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        match command.process_group(guard.id() as i32).spawn() {
            Ok(engine) => Ok(Self { engine, guard }),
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
            std::thread::sleep(Duration::from_millis(2));
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = killpg(Pid::from_raw(self.guard.id() as i32), Signal::SIGKILL);
        // The engine may have left the group.
        let _ = self.engine.kill();
        let _ = self.engine.wait();
        let _ = self.guard.wait();
    }
}
