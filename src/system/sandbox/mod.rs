//! Confining a program that is not trusted, by the kernel's own means and with no need for root.
//!
//! Landlock says which files it may use, and seccomp which system calls. The calls that start a
//! process or send a signal wait for a supervisor, which also adds up its memory.

#[cfg(target_os = "linux")]
mod calls;
mod readable;
#[cfg(target_os = "linux")]
mod start;
#[cfg(target_os = "linux")]
mod supervisor;
#[cfg(target_os = "linux")]
mod usage;

use std::path::PathBuf;

pub(crate) use self::readable::{system_paths, without};
#[cfg(target_os = "linux")]
pub(crate) use self::start::{Sandbox, check_guards};
#[cfg(not(target_os = "linux"))]
pub(crate) use self::unsupported::{Sandbox, check_guards};

/// What a program and all its children may use.
#[derive(Debug)]
pub(crate) struct Confinement {
    pub(crate) memory_bytes: u64,
    pub(crate) processes: usize,
    /// Files, and folders with all that is in them.
    pub(crate) readable: Vec<PathBuf>,
}

#[cfg(not(target_os = "linux"))]
mod unsupported {
    use std::io;
    use std::process::{Child, Command};

    use nix::unistd::Pid;

    pub(crate) enum Sandbox {}

    pub(crate) fn check_guards() -> Result<(), String> {
        Err("Landlock and seccomp, which need Linux".to_owned())
    }

    impl Sandbox {
        pub(crate) fn spawn(
            _: &mut Command,
            _: Pid,
            _: &super::Confinement,
        ) -> io::Result<(Child, Self)> {
            Err(io::ErrorKind::Unsupported.into())
        }

        pub(crate) fn breach(&self) -> Option<&str> {
            match *self {}
        }

        pub(crate) fn empty_scratch(&self) -> io::Result<()> {
            match *self {}
        }
    }
}
