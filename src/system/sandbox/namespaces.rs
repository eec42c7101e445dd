//! Moving a program that is about to start into namespaces of its own.
//!
//! That takes three processes. The *keeper* is joust's child, and ends as the program does. Its
//! child, the *init*, is the first in the namespaces, and the kernel kills all the others when it
//! ends. The program is the init's child.

#![expect(unsafe_code, reason = "these system calls have no safe wrapper")]

use std::fs;
use std::io::{self, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;

use nix::errno::Errno;
use nix::libc::{self, c_int, c_ulong};
use nix::sys::signal::SigSet;
use nix::unistd::{ForkResult, Gid, Uid, fork, setgid, setgroups, setuid};

const NAMESPACES: c_int =
    libc::CLONE_NEWUSER | libc::CLONE_NEWNS | libc::CLONE_NEWPID | libc::CLONE_NEWNET;
const NOBODY: u32 = 65534;
const CAPABILITY_VERSION: u32 = 0x2008_0522;
const CAP_DAC_OVERRIDE: c_ulong = 1;

/// Who the program runs as.
pub(super) enum User {
    /// The user who runs joust.
    Same(Uid, Gid),
    /// The kernel's limit on processes ignores root, so root's programs run as `nobody`. The
    /// namespace then has all the users and groups that joust's has, which these two maps list.
    Nobody([String; 2]),
}

impl User {
    pub(super) fn for_this_process() -> Self {
        match ["uid_map", "gid_map"].map(ids_with_nobody) {
            [Some(users), Some(groups)] if Uid::effective().is_root() => {
                Self::Nobody([users, groups])
            }
            _ => Self::Same(Uid::effective(), Gid::effective()),
        }
    }

    fn write_maps(&self, init: c_int) -> io::Result<()> {
        let write = |file: &str, text: &str| fs::write(format!("/proc/{init}/{file}"), text);
        match self {
            Self::Same(user, group) => {
                write("setgroups", "deny")?;
                write("uid_map", &format!("{user} {user} 1"))?;
                write("gid_map", &format!("{group} {group} 1"))
            }
            Self::Nobody([users, groups]) => write("uid_map", users).and(write("gid_map", groups)),
        }
    }

    /// Gives up the powers that a new namespace grants. `nobody` may still open root's files, of
    /// which it sees only those that it is meant to read.
    fn take_on(&self) -> nix::Result<()> {
        if matches!(self, Self::Same(..)) {
            return keep_capabilities(0);
        }
        prctl(libc::PR_SET_SECUREBITS, libc::SECBIT_NO_SETUID_FIXUP as c_ulong, 0)?;
        setgroups(&[])?;
        setgid(Gid::from_raw(NOBODY))?;
        setuid(Uid::from_raw(NOBODY))?;
        keep_capabilities(1 << CAP_DAC_OVERRIDE)?;
        prctl(libc::PR_CAP_AMBIENT, libc::PR_CAP_AMBIENT_RAISE as c_ulong, CAP_DAC_OVERRIDE)
    }
}

/// A map of each of this process's ranges of ids to itself, if one of them has `nobody`.
fn ids_with_nobody(file: &str) -> Option<String> {
    let text = fs::read_to_string(format!("/proc/self/{file}")).ok()?;
    let numbers: Vec<u64> = text.split_whitespace().filter_map(|it| it.parse().ok()).collect();
    let ranges = numbers.as_chunks().0.iter().map(|&[first, _, count]| (first, count));
    let has_nobody = |(first, count)| (first..first + count).contains(&u64::from(NOBODY));
    let map = ranges.clone().map(|(first, count)| format!("{first} {first} {count}\n")).collect();
    ranges.clone().any(has_nobody).then_some(map)
}

/// Is called in a child that has just been forked, and returns in the program's process. Otherwise
/// it returns only an error. The init calls `furnish` while it still has its powers.
pub(super) fn enter(user: &User, furnish: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    // The keeper and the init must not run joust's handlers.
    SigSet::all().thread_block()?;
    let (mut keepers_end, mut inits_end) = UnixStream::pair()?;
    // SAFETY: with no stack given this is a fork, and this process has only one thread.
    let init = unsafe { libc::syscall(libc::SYS_clone, NAMESPACES | libc::SIGCHLD, 0, 0, 0, 0) };
    if let init @ 1.. = Errno::result(init)? as c_int {
        user.write_maps(init)?;
        keepers_end.write_all(b".")?;
        close_all_but(&keepers_end);
        // If the init is killed, it reports nothing.
        let mut status = wait_for(init).to_ne_bytes();
        let _ = keepers_end.read_exact(&mut status);
        exit_as(c_int::from_ne_bytes(status));
    }

    drop(keepers_end);
    inits_end.read_exact(&mut [0])?;
    furnish()?;
    // SAFETY: this process has only one thread.
    if let ForkResult::Parent { child } = unsafe { fork() }? {
        close_all_but(&inits_end);
        let _ = inits_end.write_all(&wait_for(child.as_raw()).to_ne_bytes());
        exit_as(0);
    }

    user.take_on()?;
    // The descriptors that joust itself was started with are not for the program.
    close_range(3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC)?;
    Ok(SigSet::all().thread_unblock()?)
}

/// Reaps children until this one has ended, and gives its status.
fn wait_for(child: c_int) -> c_int {
    let mut status = 0;
    // SAFETY: the call only writes the status.
    while ![child, -1].contains(&unsafe { libc::wait(&mut status) }) {}
    status
}

/// Ends with the same status or by the same signal as another process did.
fn exit_as(status: c_int) -> ! {
    // SAFETY: these calls take only numbers.
    unsafe {
        if libc::WIFSIGNALED(status) {
            // A core dump would be one of joust's memory.
            let _ = prctl(libc::PR_SET_DUMPABLE, 0, 0);
            libc::signal(libc::WTERMSIG(status), libc::SIG_DFL);
            libc::kill(libc::getpid(), libc::WTERMSIG(status));
            let _ = SigSet::all().thread_unblock();
        }
        libc::_exit(libc::WEXITSTATUS(status))
    }
}

/// A pipe shows its end only when every process has closed it.
fn close_all_but(kept: &UnixStream) {
    let kept = kept.as_raw_fd() as u32;
    let _ = close_range(0, kept - 1, 0).and(close_range(kept + 1, u32::MAX, 0));
}

fn close_range(first: u32, last: u32, flags: u32) -> nix::Result<()> {
    // SAFETY: no caller goes on to use or to drop a descriptor that this closes.
    Errno::result(unsafe { libc::syscall(libc::SYS_close_range, first, last, flags) }).map(drop)
}

fn keep_capabilities(kept: u32) -> nix::Result<()> {
    let header = [CAPABILITY_VERSION, 0];
    let sets = [kept, kept, kept, 0, 0, 0];
    // SAFETY: the arrays have the layouts of that version's header and its two triples of sets.
    Errno::result(unsafe { libc::syscall(libc::SYS_capset, &header, &sets) }).map(drop)
}

fn prctl(option: c_int, first: c_ulong, second: c_ulong) -> nix::Result<()> {
    // SAFETY: the options that are used here take only numbers.
    Errno::result(unsafe { libc::prctl(option, first, second, 0 as c_ulong, 0 as c_ulong) })
        .map(drop)
}
