//! Confining a program that is not trusted, by the kernel's own means and with no need for root.
//!
//! Namespaces give it its own files, processes and network, and seccomp says which system calls it
//! may make. It is stopped between its turns, and a supervisor adds up what its processes use.

#[cfg(target_os = "linux")]
mod calls;
#[cfg(target_os = "linux")]
mod mounts;
#[cfg(target_os = "linux")]
mod namespaces;
#[cfg(target_os = "linux")]
mod start;
#[cfg(target_os = "linux")]
mod supervisor;
#[cfg(target_os = "linux")]
mod usage;
mod view;

#[cfg(target_os = "linux")]
pub(crate) use self::start::{Sandbox, check_guards};
#[cfg(not(target_os = "linux"))]
pub(crate) use self::unsupported::{Sandbox, check_guards};
pub(crate) use self::view::View;

/// Where a confined program finds its scratch folder.
pub(crate) const SCRATCH: &str = "/joust-scratch";

/// What a program and all its children may use.
#[derive(Clone, Debug)]
pub(crate) struct Confinement {
    pub(crate) memory_bytes: u64,
    pub(crate) processes: usize,
    pub(crate) view: View,
}

#[cfg(not(target_os = "linux"))]
mod unsupported {
    use std::io;
    use std::path::PathBuf;
    use std::process::{Child, Command};

    use nix::unistd::Pid;

    pub(crate) enum Sandbox {}

    pub(crate) fn check_guards() -> Result<(), String> {
        Err("the namespaces and seccomp of Linux".to_owned())
    }

    impl Sandbox {
        pub(crate) fn spawn(
            _: &mut Command,
            _: Pid,
            _: &super::Confinement,
        ) -> io::Result<(Child, Self)> {
            Err(io::ErrorKind::Unsupported.into())
        }

        pub(crate) fn pause(&mut self) {}

        pub(crate) fn resume(&mut self) {}

        pub(crate) fn check_if_due(&mut self) {}

        pub(crate) fn time_checking(&self) -> std::time::Duration {
            match *self {}
        }

        pub(crate) fn breach(&self) -> Option<&str> {
            match *self {}
        }

        pub(crate) fn scratch(&self) -> io::Result<PathBuf> {
            match *self {}
        }

        pub(crate) fn empty_scratch(&self) -> io::Result<()> {
            match *self {}
        }
    }
}
