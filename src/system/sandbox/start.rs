//! Starting a program under every guard, and letting it run only in its turns.

#![expect(unsafe_code, reason = "a program is confined between its fork and its start")]

use std::ffi::OsStr;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::unistd::{Pid, setsid};

use super::namespaces::{self, User};
use super::supervisor::Supervisor;
use super::{Confinement, SCRATCH, View, calls, mounts, usage};
use crate::system::pin_thread;

const MOST_OPEN_FILES: u64 = 1024;
/// Those beyond the first of each process.
const MOST_THREADS: u64 = 256;
/// The rest of the user's environment may hold secrets.
const VARIABLES_KEPT: &str =
    "PATH LANG LC_ALL LC_CTYPE TZ PYTHONPATH PYENV_VERSION JAVA_HOME DOTNET_ROOT";
/// The share of a program's memory that a runtime is told to keep its heap within.
const HEAP_PERCENT: u64 = 70;

/// What stands around one running program. Its processes must be ended before this is dropped.
pub(crate) struct Sandbox {
    /// A program that ended as soon as it had started has none.
    supervisor: Option<Supervisor>,
}

/// Names the guard that this machine lacks, if any.
pub(crate) fn check_guards() -> Result<(), String> {
    // A filter binds only the thread that installs it.
    let trial = std::thread::spawn(|| calls::install(calls::filters()?)).join();
    let trial = trial.unwrap_or_else(|_| Err(io::ErrorKind::Other.into()));
    trial.map_err(|cause| format!("seccomp ({cause})"))?;
    if !usage::is_shown() {
        return Err("a /proc that lists each process's children".to_owned());
    }
    let mut command = Command::new("/bin/sh");
    command.args(["-c", ":"]).stdin(Stdio::null());
    let confinement = Confinement { memory_bytes: 1 << 24, processes: 1, view: View::of_system() };
    let trial = confine(&mut command, &confinement).and_then(Command::status);
    trial.map(drop).map_err(|cause| format!("user namespaces that may mount folders ({cause})"))
}

impl Sandbox {
    /// Starts a command that joins the process group `guard`. Killing that group ends it all.
    pub(crate) fn spawn(
        command: &mut Command,
        guard: Pid,
        confinement: &Confinement,
    ) -> io::Result<(Child, Self)> {
        let mut keeper = confine(command, confinement)?.spawn()?;
        match Supervisor::start(Pid::from_raw(keeper.id() as i32), guard, confinement) {
            Ok(supervisor) => Ok((keeper, Self { supervisor })),
            Err(error) => keeper.kill().and(keeper.wait()).and(Err(error)),
        }
    }

    /// Stops all its processes until [`Self::resume`].
    pub(crate) fn pause(&mut self) {
        self.supervisor.iter_mut().for_each(Supervisor::pause);
    }

    pub(crate) fn resume(&mut self) {
        self.supervisor.iter_mut().for_each(Supervisor::resume);
    }

    /// Stops it for a check of its limits, if it has run for long enough since the last one.
    pub(crate) fn check_if_due(&mut self) {
        self.supervisor.iter_mut().for_each(Supervisor::check_if_due);
    }

    /// How long joust has spent on stopping and checking it, in all.
    pub(crate) fn time_checking(&self) -> Duration {
        self.supervisor.as_ref().map_or(Duration::ZERO, Supervisor::time_checking)
    }

    /// The limit that it was ended for. It reads on from the program's name.
    pub(crate) fn breach(&self) -> Option<&str> {
        self.supervisor.as_ref()?.breach()
    }

    /// Where joust reaches the scratch folder, even after the program has ended.
    pub(crate) fn scratch(&self) -> io::Result<PathBuf> {
        Ok(self.supervisor.as_ref().ok_or(io::ErrorKind::NotFound)?.scratch())
    }

    pub(crate) fn empty_scratch(&self) -> io::Result<()> {
        std::fs::read_dir(self.scratch()?)?.try_for_each(|entry| match entry? {
            folder if folder.file_type()?.is_dir() => std::fs::remove_dir_all(folder.path()),
            file => std::fs::remove_file(file.path()),
        })
    }
}

fn confine<'a>(command: &'a mut Command, confinement: &Confinement) -> io::Result<&'a mut Command> {
    let &Confinement { memory_bytes, processes, ref view } = confinement;
    set_environment(command, memory_bytes);
    let folder = command.get_current_dir().unwrap_or(Path::new(SCRATCH)).to_owned();
    let steps = view.steps();
    let user = User::for_this_process();
    let filters = calls::filters()?;
    let enter = move || {
        // If the machine runs out of memory between two checks, this is what the kernel kills.
        std::fs::write("/proc/self/oom_score_adj", "1000")?;
        // A program that starts a worker for each of its cores must stay within `processes`.
        pin_thread(0, processes.div_ceil(2))?;
        namespaces::enter(&user, || mounts::enter(&steps, memory_bytes))?;
        // Its processes are then one group, which a single signal stops.
        setsid()?;
        std::env::set_current_dir(&folder)?;
        limit_resources(processes as u64)?;
        calls::install(filters)
    };
    // SAFETY: the closure takes no lock but the allocator's, which the C library resets in a
    // child, and otherwise makes only system calls.
    Ok(unsafe { command.pre_exec(enter) })
}

fn set_environment(command: &mut Command, memory_bytes: u64) {
    let given = command.get_envs().filter_map(|(name, value)| Some((name.into(), value?.into())));
    let given: Vec<(Box<OsStr>, Box<OsStr>)> = given.collect();
    let names = VARIABLES_KEPT.split_whitespace();
    let kept = names.filter_map(|name| Some((name, std::env::var_os(name)?)));
    command.env_clear().envs(kept).env("HOME", SCRATCH).env("TMPDIR", "/tmp");
    // Runtimes size themselves by the machine, and on a large one would let their garbage pile up.
    let heap_mib = (memory_bytes >> 20) * HEAP_PERCENT / 100;
    command.envs([
        ("JAVA_TOOL_OPTIONS", format!("-Xmx{heap_mib}m")),
        ("NODE_OPTIONS", format!("--max-old-space-size={heap_mib}")),
        ("DOTNET_GCHeapHardLimit", format!("{:x}", heap_mib << 20)),
        ("GOMEMLIMIT", format!("{heap_mib}MiB")),
        ("OMP_NUM_THREADS", "1".to_owned()),
    ]);
    command.envs(given);
}

fn limit_resources(processes: u64) -> nix::Result<()> {
    let limits = [
        // It counts threads too, and only those in this user namespace.
        (Resource::RLIMIT_NPROC, processes + MOST_THREADS),
        (Resource::RLIMIT_NOFILE, MOST_OPEN_FILES),
        (Resource::RLIMIT_CORE, 0),
        (Resource::RLIMIT_NICE, 0),
        (Resource::RLIMIT_RTPRIO, 0),
    ];
    limits.into_iter().try_for_each(|(resource, most)| {
        let most = most.min(getrlimit(resource)?.1);
        setrlimit(resource, most, most)
    })
}
