//! Lines to and from an engine. Every wait has a deadline, and every buffer a bound.
//!
//! A game has a thread to itself, so this waits in `poll` and needs no runtime.

use std::borrow::Cow;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::AsFd;
use std::process::{ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use joust_core::text::{printable, unmarked};
use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::poll::{PollFd, PollFlags, poll};

use crate::job::{Forfeit, ForfeitCause};
use crate::player::Fault;
use crate::system::log::TRANSCRIPT;
use crate::system::process::Process;
use crate::system::sandbox::{Confinement, Sandbox};

pub(crate) const MAX_LINE_BYTES: usize = 1 << 20;
const READ_BYTES: usize = 1 << 14;
const STDERR_BYTES_KEPT: usize = 2000;
const STDERR_LINES_SHOWN: usize = 5;
/// An entrant cannot run the game again to see more, and some tracebacks begin with their cause.
const STDERR_LINES_FOR_ENTRANT: usize = 20;
/// How soon a stop, or an exit that leaves the pipes open, is noticed.
const SLICE: Duration = Duration::from_millis(100);
const TIME_TO_EXIT: Duration = Duration::from_millis(300);

/// The setting that a wait's time comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Timeout {
    /// The player's clock, or its time for a move.
    Clock,
    Move,
    Startup,
    Rules,
    /// That of the rules, for a referee's whole game.
    Game,
}

/// What a program has to do, and by when.
struct Wait {
    /// The words that follow "did not".
    task: Cow<'static, str>,
    timeout: Timeout,
    allowed: Duration,
    deadline: Instant,
}

impl Wait {
    fn new(task: Cow<'static, str>, timeout: Timeout, allowed: Duration) -> Self {
        Self { task, timeout, allowed, deadline: Instant::now() + allowed }
    }

    fn missed(&self) -> (ForfeitCause, String) {
        let (cause, within) = match self.timeout {
            Timeout::Clock => (ForfeitCause::Time, "in time"),
            Timeout::Move => (ForfeitCause::Time, "within `move_timeout`"),
            Timeout::Startup => (ForfeitCause::Stall, "within `startup_timeout`"),
            Timeout::Rules | Timeout::Game => {
                (ForfeitCause::Stall, "within `referee.rules_timeout`")
            }
        };
        let advice = match self.timeout {
            Timeout::Rules => "; does the program flush its output after each line?",
            _ => "",
        };
        (cause, format!("did not {} {within} ({:.1?}){advice}", self.task, self.allowed))
    }
}

pub(super) struct Link {
    name: String,
    process: Process,
    stdin: Option<ChildStdin>,
    stdout: ChildStdout,
    stderr: Option<ChildStderr>,
    /// What has been read and not yet taken is `buffer[start..end]`; up to `scanned` it is one line.
    buffer: Vec<u8>,
    start: usize,
    scanned: usize,
    end: usize,
    stderr_tail: Vec<u8>,
    awaited: Wait,
    last_seen_alive: Instant,
    /// Whether it has failed, and so gets no time to exit by itself.
    broken: bool,
    stop: Arc<AtomicBool>,
}

impl Link {
    pub(super) fn open(
        name: &str,
        command: &mut Command,
        confinement: Option<&Confinement>,
        stop: Arc<AtomicBool>,
    ) -> io::Result<Self> {
        let mut process = Process::spawn(command, confinement)?;
        let engine = &mut process.engine;
        let pipes = engine.stdin.take().zip(engine.stdout.take());
        let (stdin, stdout) = pipes.ok_or(ErrorKind::BrokenPipe)?;
        fcntl(&stdin, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
        Ok(Self {
            name: name.to_owned(),
            stdin: Some(stdin),
            stdout,
            stderr: engine.stderr.take(),
            process,
            buffer: vec![0; READ_BYTES],
            start: 0,
            scanned: 0,
            end: 0,
            stderr_tail: Vec::new(),
            awaited: Wait::new("start".into(), Timeout::Startup, Duration::ZERO),
            last_seen_alive: Instant::now(),
            broken: false,
            stop,
        })
    }

    pub(super) fn sandbox(&self) -> Option<&Sandbox> {
        self.process.sandbox.as_ref()
    }

    /// How long the sandbox has kept the program waiting for its checks, in all.
    pub(super) fn time_checking(&self) -> Duration {
        self.sandbox().map_or(Duration::ZERO, Sandbox::time_checking)
    }

    /// Ends the turn that has led to an outcome. In a sandbox the program is then stopped until it
    /// is next waited for.
    pub(super) fn end_turn<T>(&mut self, outcome: Result<T, Fault>) -> Result<T, Fault> {
        // Once it has ended, its group's number may be given to another.
        if outcome.is_ok() || self.process.exit_within(Duration::ZERO).is_none() {
            self.process.sandbox.iter_mut().for_each(Sandbox::pause);
        }
        match self.sandbox().and_then(Sandbox::breach) {
            Some(_) if outcome.is_ok() => Err(self.gone()),
            _ => outcome,
        }
    }

    fn begin_turn(&mut self) {
        self.process.sandbox.iter_mut().for_each(Sandbox::resume);
    }

    /// Sets the deadline for all that follows. `task` completes "did not ...".
    pub(super) fn allow(
        &mut self,
        task: impl Into<Cow<'static, str>>,
        timeout: Timeout,
        time: Duration,
    ) {
        self.awaited = Wait::new(task.into(), timeout, time);
    }

    /// Waits for this long, and then gives the program as much time for its task as it had at first.
    pub(super) fn start_again_after(&mut self, pause: Duration) -> Result<(), Fault> {
        let end = Instant::now() + pause;
        while let Some(left) = end.checked_duration_since(Instant::now()) {
            if self.stop.load(Ordering::Relaxed) {
                return Err(Fault::Stopped);
            }
            std::thread::sleep(left.min(SLICE));
        }
        self.awaited.deadline = Instant::now() + self.awaited.allowed;
        Ok(())
    }

    /// Sends whole lines, in one write where the pipe has room.
    pub(super) fn send(&mut self, lines: &str) -> Result<(), Fault> {
        if tracing::enabled!(target: TRANSCRIPT, tracing::Level::TRACE) {
            lines
                .lines()
                .for_each(|line| tracing::trace!(target: TRANSCRIPT, "{} < {line}", self.name));
        }
        let mut rest = lines.as_bytes();
        while !rest.is_empty() {
            match self.stdin.as_mut().map(|stdin| stdin.write(rest)) {
                Some(Ok(written)) => rest = &rest[written..],
                Some(Err(error))
                    if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) =>
                {
                    self.wait(PollFlags::POLLOUT)?;
                }
                _ => return Err(self.gone()),
            }
        }
        Ok(())
    }

    /// Whether a whole line has been read and not yet taken.
    pub(super) fn has_line(&self) -> bool {
        self.buffer[self.scanned..self.end].contains(&b'\n')
    }

    /// The next line, trimmed. Bytes that are not UTF-8 become `?`.
    pub(super) fn line(&mut self) -> Result<&str, Fault> {
        let line = loop {
            if let Some(at) = memchr::memchr(b'\n', &self.buffer[self.scanned..self.end]) {
                let line = self.start..self.scanned + at;
                (self.start, self.scanned) = (line.end + 1, line.end + 1);
                break line;
            }
            self.read_more()?;
        };
        if str::from_utf8(&self.buffer[line.clone()]).is_err() {
            self.buffer[line.clone()]
                .iter_mut()
                .filter(|byte| !byte.is_ascii())
                .for_each(|byte| *byte = b'?');
        }
        let text = str::from_utf8(unmarked(&self.buffer[line])).unwrap_or_default().trim();
        tracing::trace!(target: TRANSCRIPT, "{} > {}", self.name, printable(text));
        Ok(text)
    }

    /// Gives the program no input, and adds its lines to `output` until it exits. They are trimmed,
    /// and empty ones are left out.
    pub(super) fn read_to_exit(
        &mut self,
        output: &mut String,
        most_bytes: usize,
    ) -> Result<ExitStatus, Fault> {
        self.stdin = None;
        let fault = loop {
            match self.line() {
                Ok("") => {}
                Ok(line) => output.extend([line, "\n"]),
                Err(fault) => break fault,
            }
            if output.len() > most_bytes {
                return Err(Fault::protocol(format!("printed over {} MiB", most_bytes >> 20)));
            }
        };
        // The last line needs no line break.
        if self.end > self.start && self.end < MAX_LINE_BYTES {
            self.buffer.truncate(self.end);
            self.buffer.push(b'\n');
            self.end += 1;
            output.push_str(self.line()?);
        }
        if !matches!(fault, Fault::Forfeit(Forfeit { cause: ForfeitCause::Crash, .. })) {
            return Err(fault);
        }
        // It may have closed its output, and yet go on to write its files.
        loop {
            if let Some(status) = self.process.exit_within(SLICE) {
                return Ok(status);
            }
            self.check_deadline(Instant::now())?;
            self.drain_errors();
        }
    }

    fn read_more(&mut self) -> Result<(), Fault> {
        if self.start > 0 {
            self.buffer.copy_within(self.start..self.end, 0);
        }
        self.end -= std::mem::take(&mut self.start);
        self.scanned = self.end;
        if self.end >= MAX_LINE_BYTES {
            self.broken = true;
            return Err(Fault::protocol("sent a line of over 1 MiB"));
        }
        if self.end == self.buffer.len() {
            self.buffer.resize(2 * self.end, 0);
        }
        self.wait(PollFlags::POLLIN)?;
        match self.stdout.read(&mut self.buffer[self.end..]) {
            Ok(0) | Err(_) => return Err(self.gone()),
            Ok(read) => self.end += read,
        }
        Ok(())
    }

    /// Waits until its output can be read or its input written, and drains its errors meanwhile.
    fn wait(&mut self, wanted: PollFlags) -> Result<(), Fault> {
        self.begin_turn();
        loop {
            let checking = self.time_checking();
            self.process.sandbox.iter_mut().for_each(Sandbox::check_if_due);
            self.awaited.deadline += self.time_checking() - checking;
            let now = Instant::now();
            self.check_deadline(now)?;
            let [ready, complained] = self.poll(wanted, (self.awaited.deadline - now).min(SLICE));
            if complained {
                self.read_stderr();
            }
            if ready {
                return Ok(());
            }
            if now - self.last_seen_alive >= SLICE {
                self.last_seen_alive = now;
                // What it wrote just before it exited still counts.
                if self.process.exit_within(Duration::ZERO).is_some()
                    && !self.poll(wanted, Duration::ZERO)[0]
                {
                    return Err(self.gone());
                }
            }
        }
    }

    fn check_deadline(&mut self, now: Instant) -> Result<(), Fault> {
        if self.stop.load(Ordering::Relaxed) {
            return Err(Fault::Stopped);
        }
        if now >= self.awaited.deadline {
            self.broken = true;
            let (cause, message) = self.awaited.missed();
            return Err(self.forfeit(cause, message));
        }
        Ok(())
    }

    /// Whether the pipe wanted is ready, and whether standard error is.
    fn poll(&self, wanted: PollFlags, time: Duration) -> [bool; 2] {
        let pipe = self.stdin.as_ref().filter(|_| wanted == PollFlags::POLLOUT);
        let pipe = pipe.map_or(self.stdout.as_fd(), AsFd::as_fd);
        let errors = self.stderr.as_ref().map_or(pipe, AsFd::as_fd);
        let mut fds = [PollFd::new(pipe, wanted), PollFd::new(errors, PollFlags::POLLIN)];
        let watched = 1 + usize::from(self.stderr.is_some());
        // A signal ends the wait early with nothing ready, which the caller's loop allows for.
        let _ = poll(&mut fds[..watched], time.as_micros().div_ceil(1000) as u16);
        fds.map(|fd| fd.any().unwrap_or(true))
    }

    fn read_stderr(&mut self) {
        let mut bytes = [0; READ_BYTES];
        let Some(Ok(read @ 1..)) = self.stderr.as_mut().map(|stderr| stderr.read(&mut bytes))
        else {
            self.stderr = None;
            return;
        };
        tracing::trace!(target: TRANSCRIPT, "{} ! {}", self.name, printable(String::from_utf8_lossy(&bytes[..read]).trim_end()));
        self.stderr_tail.extend(&bytes[..read]);
        self.stderr_tail.drain(..self.stderr_tail.len().saturating_sub(STDERR_BYTES_KEPT));
    }

    fn gone(&mut self) -> Fault {
        self.broken = true;
        let reason = match self.process.exit_within(TIME_TO_EXIT) {
            Some(status) => format!("exited ({status})"),
            None => "closed its pipes".to_owned(),
        };
        let reason = self.sandbox().and_then(Sandbox::breach).map_or(reason, str::to_owned);
        self.forfeit(ForfeitCause::Crash, reason)
    }

    /// A breach of the protocol, such as a refused command.
    pub(super) fn refusal(&mut self, message: impl Into<String>) -> Fault {
        self.forfeit(ForfeitCause::Protocol, message.into())
    }

    /// A forfeit, with the end of the program's standard error.
    fn forfeit(&mut self, cause: ForfeitCause, message: String) -> Fault {
        let most = self.sandbox().map_or(STDERR_LINES_SHOWN, |_| STDERR_LINES_FOR_ENTRANT);
        Fault::Forfeit(Forfeit { cause, message, stderr: self.last_errors(most) })
    }

    /// Reads enough to empty a pipe, but not to follow a child that goes on writing.
    fn drain_errors(&mut self) {
        for _ in 0..8 {
            if self.poll(PollFlags::POLLIN, Duration::ZERO)[1] {
                self.read_stderr();
            }
        }
    }

    /// The last lines of the program's standard error.
    pub(super) fn last_errors(&mut self, most: usize) -> Vec<String> {
        self.drain_errors();
        let text = String::from_utf8_lossy(&self.stderr_tail);
        let lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).collect();
        lines[lines.len().saturating_sub(most)..].iter().map(|line| printable(line)).collect()
    }

    /// Gives a sound engine a moment to exit by itself, so that it can finish its own files.
    pub(super) fn close(&mut self, quit_command: &str) {
        self.allow("quit", Timeout::Startup, Duration::ZERO);
        if !self.broken && self.send(quit_command).is_ok() {
            self.stdin = None;
            self.begin_turn();
            self.process.exit_within(TIME_TO_EXIT);
        }
    }
}
