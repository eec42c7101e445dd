//! Runs the `joust` binary in a folder of its own.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::{NamedTempFile, TempDir};

pub(crate) const JOUST: &str = env!("CARGO_BIN_EXE_joust");

/// A file of the checkout.
pub(crate) fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A file of the public data beside the checkout.
pub(crate) fn shared(path: &str) -> PathBuf {
    let path = project("../shared/data").join(path);
    assert!(path.exists(), "{} is missing", path.display());
    path
}

/// The objects of a text that has one on each line.
#[track_caller]
pub(crate) fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Waits for something that another process does.
pub(crate) fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !holds() {
        assert!(Instant::now() < deadline, "timed out waiting until {what}");
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// Fails at a panic in any crate, even one that joust caught and told of.
#[track_caller]
pub(crate) fn assert_no_panic(err: &str) {
    assert!(!err.contains("panicked at"), "{err}");
}

pub(crate) struct Sandbox {
    folder: TempDir,
    /// The standard error of each process that was started, which is checked at the end.
    logs: Mutex<Vec<File>>,
}

#[derive(Debug)]
pub(crate) struct Outcome {
    pub(crate) status: Option<i32>,
    pub(crate) out: String,
    pub(crate) err: String,
}

/// A process that ends with its test, however that ends.
pub(crate) struct Running(pub(crate) Child);

impl Running {
    /// Waits for the process to succeed, and gives the most memory that it held.
    pub(crate) fn peak_mib(mut self) -> f64 {
        let mut peak = None;
        wait_until("the process ends", || {
            peak = peak_mib_so_far(&self.0).or(peak);
            self.0.try_wait().unwrap().is_some()
        });
        assert!(self.0.wait().unwrap().success(), "the process failed");
        peak.expect("its memory was read while it lived")
    }
}

/// The most memory that a process has held, on Linux and while it lives.
pub(crate) fn peak_mib_so_far(child: &Child) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).ok()?;
    let kib = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"))?;
    Some(kib.trim().parse::<f64>().ok()? / 1024.0)
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Outcome {
    pub(crate) fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        assert_no_panic(&err);
        Self { status: output.status.code(), out, err }
    }

    /// Checks the exit status, and that standard error has each of these texts.
    #[track_caller]
    pub(crate) fn expect(self, status: i32, texts: &[&str]) -> Self {
        assert_eq!(self.status, Some(status), "{}\n{}", self.out, self.err);
        texts
            .iter()
            .for_each(|text| assert!(self.err.contains(text), "no {text:?} in:\n{}", self.err));
        self
    }
}

impl Sandbox {
    pub(crate) fn new() -> Self {
        // Under `nohup` joust would inherit an ignored SIGHUP, but a handled one is reset for it.
        static HANDLE_HANGUP: std::sync::Once = std::sync::Once::new();
        HANDLE_HANGUP.call_once(|| {
            signal_hook::flag::register(signal_hook::consts::SIGHUP, Default::default()).unwrap();
        });
        Self { folder: TempDir::with_prefix("joust test ").unwrap(), logs: Mutex::default() }
    }

    /// A sandbox with this tournament as `t.toml`, which plays into `logs/t`.
    pub(crate) fn with(tournament: &str) -> Self {
        let sandbox = Self::new();
        sandbox.write("t.toml", tournament);
        sandbox
    }

    /// A sandbox with a copy of a folder of `tests/fixtures`.
    pub(crate) fn with_fixtures(folder: &str) -> Self {
        let (sandbox, source) = (Self::new(), project("tests/fixtures").join(folder).join("."));
        Outcome::of(Command::new("cp").arg("-R").arg(source).arg(sandbox.path(""))).expect(0, &[]);
        sandbox
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn read_json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// `joust` with these arguments, which are split at white space.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(JOUST);
        command.args(arguments.split_whitespace()).current_dir(self.folder.path());
        command.env("XDG_CACHE_HOME", self.path("cache"));
        command
    }

    pub(crate) fn start(&self, arguments: &str) -> Running {
        self.start_logged(arguments, NamedTempFile::new().unwrap().path())
    }

    /// Starts `joust` with its standard error in a file.
    pub(crate) fn start_logged(&self, arguments: &str, log: &Path) -> Running {
        let err = File::create(log).unwrap();
        self.logs.lock().unwrap().push(File::open(log).unwrap());
        Running(self.command(arguments).stdout(Stdio::null()).stderr(err).spawn().unwrap())
    }

    pub(crate) fn run(&self, arguments: &str) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }

    /// The output of a command that must succeed.
    #[track_caller]
    pub(crate) fn ok(&self, arguments: &str) -> String {
        self.run(arguments).expect(0, &[]).out
    }

    /// Checks that a command is refused as bad input, with each of these texts.
    #[track_caller]
    pub(crate) fn refuses(&self, arguments: &str, texts: &[&str]) {
        self.run(arguments).expect(2, texts);
    }

    /// What a command prints with `--json`.
    #[track_caller]
    pub(crate) fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{arguments} --json"))).unwrap()
    }

    /// A run's exported games, without the marks of where it came to an end.
    #[track_caller]
    pub(crate) fn games(&self, folder: &str) -> Vec<Value> {
        let mut games = json_lines(&self.ok(&format!("export {folder} --format jsonl")));
        games.iter_mut().for_each(|game| _ = game.as_object_mut().unwrap().remove("verdict_rule"));
        games
    }

    /// The number of games that a run has stored.
    #[track_caller]
    pub(crate) fn stored(&self, folder: &str) -> usize {
        self.ok(&format!("export {folder}")).lines().count()
    }

    /// The same of a run that may not have made its store yet.
    #[track_caller]
    pub(crate) fn stored_if_begun(&self, folder: &str) -> Option<usize> {
        let export = self.run(&format!("export {folder}"));
        let has_begun = export.status != Some(2) || !export.err.contains("holds no run");
        has_begun.then_some(export).map(|export| export.expect(0, &[]).out.lines().count())
    }

    /// The log tells of progress without the delay of a reader, in which a fast run could end.
    pub(crate) fn games_logged(&self, folder: &str) -> usize {
        let log = std::fs::read_to_string(self.path(&format!("{folder}/joust.log")));
        log.unwrap_or_default().lines().filter(|line| line.contains(" against ")).count()
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            for mut log in self.logs.get_mut().unwrap().drain(..) {
                let mut err = Vec::new();
                log.read_to_end(&mut err).unwrap();
                assert_no_panic(&String::from_utf8_lossy(&err));
            }
        }
    }
}
