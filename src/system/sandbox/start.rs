//! Starting a program under every guard.

#![expect(unsafe_code, reason = "these system calls have no safe wrapper")]

use std::ffi::OsStr;
use std::io::{self, IoSlice, IoSliceMut};
use std::os::fd::{AsRawFd, FromRawFd, IntoRawFd, OwnedFd, RawFd};
use std::os::unix::net::UnixDatagram;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::sync::OnceLock;

use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreated,
    RulesetCreatedAttr, RulesetError, path_beneath_rules,
};
use nix::errno::Errno;
use nix::libc;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::sys::socket::{ControlMessage, ControlMessageOwned, MsgFlags, recvmsg, sendmsg};
use nix::unistd::Pid;
use tempfile::TempDir;

use super::Confinement;
use super::calls::Filters;
use super::supervisor::Supervisor;

/// The first that covers truncating a file.
const LANDLOCK: ABI = ABI::V3;
const MOST_OPEN_FILES: u64 = 256;
/// The rest of the user's environment may hold secrets.
const VARIABLES_KEPT: [&str; 8] =
    ["PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "PYTHONPATH", "PYENV_VERSION", "JAVA_HOME"];
const CAPABILITY_VERSION: u32 = 0x2008_0522;

/// What stands around one running program. Its processes must be ended before this is dropped.
pub(crate) struct Sandbox {
    supervisor: Supervisor,
    scratch: TempDir,
}

/// Names the guard that this machine lacks, if any.
pub(crate) fn check_guards() -> Result<(), String> {
    ruleset().map_err(|_| "Landlock, as Linux 6.2 or later has it where it is enabled")?;
    // A filter binds only the thread that installs it.
    let trial = std::thread::spawn(|| install(filters()?).map(drop)).join();
    let trial = trial.unwrap_or_else(|_| Err(io::ErrorKind::Other.into()));
    trial.map_err(|cause| format!("seccomp with a supervisor ({cause})"))?;
    let own = Path::new("/proc").join(std::process::id().to_string());
    if own.is_dir() { Ok(()) } else { Err("/proc, which shows an entrant's memory".to_owned()) }
}

impl Sandbox {
    /// Starts a command that joins the process group `group`.
    pub(crate) fn spawn(
        command: &mut Command,
        group: Pid,
        confinement: &Confinement,
    ) -> io::Result<(Child, Self)> {
        let scratch = TempDir::with_prefix("joust-scratch-")?;
        set_environment(command, scratch.path());
        let (filters, memory) = (filters()?, confinement.memory_bytes);
        let writable = [scratch.path(), Path::new("/dev/null")];
        let rules = ruleset().and_then(|rules| {
            rules
                .add_rules(path_beneath_rules(
                    &confinement.readable,
                    AccessFs::from_read(LANDLOCK),
                ))?
                .add_rules(path_beneath_rules(writable, AccessFs::from_all(LANDLOCK)))
        });
        let mut rules = Some(rules.map_err(io::Error::other)?);
        let (ours, theirs) = UnixDatagram::pair()?;
        let confine = move || {
            limit_resources(memory)?;
            drop_inheritance()?;
            // Only the child can name its own folder in /proc.
            let own = path_beneath_rules(["/proc/self"], AccessFs::from_read(LANDLOCK));
            let rules = rules.take().ok_or(Errno::EINVAL)?.add_rules(own);
            rules.and_then(RulesetCreated::restrict_self).map_err(|_| Errno::EPERM)?;
            let listener = [install(filters)?.into_raw_fd()];
            let (data, rights) = ([IoSlice::new(b".")], [ControlMessage::ScmRights(&listener)]);
            sendmsg::<()>(theirs.as_raw_fd(), &data, &rights, MsgFlags::empty(), None)?;
            Ok(())
        };
        // SAFETY: the closure takes no lock but the allocator's, which the C library resets in a
        // child, and otherwise makes only system calls.
        let mut child = unsafe { command.pre_exec(confine) }.spawn()?;
        let first = Pid::from_raw(child.id() as i32);
        let supervisor = receive(&ours).and_then(|listener| {
            Supervisor::start(listener, [group, first], confinement, scratch.path())
        });
        match supervisor {
            Ok(supervisor) => Ok((child, Self { supervisor, scratch })),
            Err(error) => child.kill().and(child.wait()).and(Err(error)),
        }
    }

    /// The limit that it was ended for. It reads on from the program's name.
    pub(crate) fn breach(&self) -> Option<&str> {
        self.supervisor.breach()
    }

    pub(crate) fn empty_scratch(&self) -> io::Result<()> {
        std::fs::read_dir(self.scratch.path())?.try_for_each(|entry| match entry? {
            folder if folder.file_type()?.is_dir() => std::fs::remove_dir_all(folder.path()),
            file => std::fs::remove_file(file.path()),
        })
    }
}

fn ruleset() -> Result<RulesetCreated, RulesetError> {
    let required = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    required.handle_access(AccessFs::from_all(LANDLOCK))?.create()
}

fn filters() -> io::Result<&'static Filters> {
    static FILTERS: OnceLock<Result<Filters, seccompiler::BackendError>> = OnceLock::new();
    FILTERS.get_or_init(Filters::new).as_ref().map_err(io::Error::other)
}

fn set_environment(command: &mut Command, scratch: &Path) {
    let given = command.get_envs().filter_map(|(name, value)| Some((name.into(), value?.into())));
    let given: Vec<(Box<OsStr>, Box<OsStr>)> = given.collect();
    let kept = VARIABLES_KEPT.iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
    command.env_clear().envs(kept).env("HOME", scratch).env("TMPDIR", scratch);
    // Numerical libraries would reserve memory for a thread on every core.
    command.env("OMP_NUM_THREADS", "1").envs(given);
}

fn limit_resources(memory_bytes: u64) -> nix::Result<()> {
    let limits = [
        (Resource::RLIMIT_DATA, memory_bytes),
        (Resource::RLIMIT_FSIZE, memory_bytes),
        (Resource::RLIMIT_NOFILE, MOST_OPEN_FILES),
        (Resource::RLIMIT_CORE, 0),
    ];
    limits.into_iter().try_for_each(|(resource, most)| {
        let most = most.min(getrlimit(resource)?.1);
        setrlimit(resource, most, most)
    })
}

/// Gives up root's capabilities, and the descriptors that joust itself was started with.
fn drop_inheritance() -> nix::Result<()> {
    let (header, none) = ([CAPABILITY_VERSION, 0], [0_u32; 6]);
    // SAFETY: the arrays have the layouts of that version's header and two sets.
    Errno::result(unsafe { libc::syscall(libc::SYS_capset, &header, &none) })?;
    let on_exec = libc::CLOSE_RANGE_CLOEXEC;
    // SAFETY: it takes only numbers, and closes nothing before the program starts.
    Errno::result(unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, on_exec) }).map(drop)
}

/// Binds this thread to the filters, and gives the descriptor on which its calls wait.
fn install(filters: &Filters) -> io::Result<OwnedFd> {
    let apply = |filter| seccompiler::apply_filter(filter).map_err(|_| io::Error::last_os_error());
    apply(&filters.refused)?;
    let filter = &filters.supervised;
    let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_ptr() as _ };
    let (mode, flags) = (libc::SECCOMP_SET_MODE_FILTER, libc::SECCOMP_FILTER_FLAG_NEW_LISTENER);
    // SAFETY: the kernel only reads the program, and the descriptor that it returns is new.
    let listener = unsafe {
        let listener = Errno::result(libc::syscall(libc::SYS_seccomp, mode, flags, &program))?;
        OwnedFd::from_raw_fd(listener as RawFd)
    };
    apply(&filters.known).map(|()| listener)
}

fn receive(socket: &UnixDatagram) -> io::Result<OwnedFd> {
    let (mut byte, mut space) = ([0], nix::cmsg_space!(RawFd));
    let (mut data, flags) =
        ([IoSliceMut::new(&mut byte)], MsgFlags::MSG_CMSG_CLOEXEC | MsgFlags::MSG_DONTWAIT);
    let message = recvmsg::<()>(socket.as_raw_fd(), &mut data, Some(&mut space), flags)?;
    match message.cmsgs()?.next() {
        // SAFETY: the descriptor has just been received, so nothing else owns it.
        Some(ControlMessageOwned::ScmRights(fds)) => Ok(unsafe { OwnedFd::from_raw_fd(fds[0]) }),
        _ => Err(Errno::EBADMSG.into()),
    }
}
