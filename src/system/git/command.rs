//! Running git, and a build command.

use std::ffi::OsString;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::rc::Rc;

use joust_core::text::printable;

use super::GitError;
use super::address::{logins, without_logins};
use crate::system::TOKEN_VARIABLE;
use crate::system::cache::CacheEntry;
use crate::system::process::Process;

const OUTPUT_BYTES_READ: i64 = 16 << 10;
const OUTPUT_LINES_SHOWN: usize = 20;
/// Set inside a git hook, where they would turn every command to the user's own repository.
const GIT_VARIABLES: [&str; 4] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"];
const SETTINGS_COUNT: &str = "GIT_CONFIG_COUNT";

fn command(program: impl AsRef<Path>) -> Command {
    let mut command = Command::new(program.as_ref());
    for variable in GIT_VARIABLES.into_iter().chain([TOKEN_VARIABLE]) {
        command.env_remove(variable);
    }
    command
}

/// The last lines of some output, each after a line break.
fn tail(output: &[u8]) -> String {
    let text = without_logins(&String::from_utf8_lossy(output));
    let lines: Vec<&str> = text.lines().collect();
    lines[lines.len().saturating_sub(OUTPUT_LINES_SHOWN)..]
        .iter()
        .map(|line| format!("\n{}", printable(line)))
        .collect()
}

/// Git with settings that may be secret. They go into its environment, and so into no file.
#[derive(Clone, Default)]
pub(super) struct Git {
    settings: Vec<(String, String)>,
    /// The lock of the entry that it writes to.
    lock: Option<Rc<File>>,
}

impl Git {
    pub(super) fn set(&mut self, key: &str, value: &str) {
        self.settings.push((key.to_owned(), value.to_owned()));
    }

    /// The address without its login, which git then adds whenever it calls that host.
    pub(super) fn take_login(&mut self, address: &str) -> String {
        if let Some(login) = logins(address).next() {
            let path =
                address[login.end..].find('/').map_or(address.len(), |at| login.end + at + 1);
            let host = &address[..path];
            self.set(&format!("url.{host}.insteadOf"), &without_logins(host));
        }
        without_logins(address)
    }

    /// A git whose commands keep an entry locked.
    pub(super) fn holding(&self, entry: &CacheEntry) -> Result<Self, GitError> {
        Ok(Self { settings: self.settings.clone(), lock: Some(entry.lock()?.into()) })
    }

    /// A git with the same settings that keeps nothing locked.
    pub(super) fn released(&self) -> Self {
        Self { settings: self.settings.clone(), lock: None }
    }

    /// What git prints. The action says what cannot be done if it fails.
    pub(super) fn run(
        &self,
        folder: &Path,
        action: &str,
        arguments: &[&str],
    ) -> Result<Vec<u8>, GitError> {
        let cannot_start = |source| GitError::Start { program: "git".to_owned(), source };
        let mut git = command("git");
        git.arg("-C").arg(folder).args(arguments);
        // Large files are fetched in one step after a checkout, and tags are written as a file.
        git.env("GIT_LFS_SKIP_SMUDGE", "1").env("GIT_DEFAULT_REF_FORMAT", "files");
        let own = std::env::var(SETTINGS_COUNT).ok().and_then(|count| count.parse().ok());
        for (index, (key, value)) in (own.unwrap_or(0_usize)..).zip(&self.settings) {
            git.env(format!("GIT_CONFIG_KEY_{index}"), key);
            git.env(format!("GIT_CONFIG_VALUE_{index}"), value);
            git.env(SETTINGS_COUNT, (index + 1).to_string());
        }
        if let Some(lock) = &self.lock {
            git.stdin(lock.try_clone().map_err(cannot_start)?);
        }
        let output = git.output().map_err(cannot_start)?;
        if !output.status.success() {
            let said = tail(&output.stderr);
            return Err(GitError::Refused { action: printable(action), said });
        }
        let mut printed = output.stdout;
        printed.pop_if(|last| *last == b'\n');
        Ok(printed)
    }

    pub(super) fn text(
        &self,
        folder: &Path,
        action: &str,
        arguments: &[&str],
    ) -> Result<String, GitError> {
        Ok(String::from_utf8_lossy(&self.run(folder, action, arguments)?).into_owned())
    }

    /// The path that git prints, which may be relative to the folder.
    pub(super) fn path(
        &self,
        folder: &Path,
        action: &str,
        arguments: &[&str],
    ) -> Result<PathBuf, GitError> {
        Ok(folder.join(OsString::from_vec(self.run(folder, action, arguments)?)))
    }

    /// The paths that `git ls-files` gives with this argument.
    pub(super) fn files(&self, folder: &Path, which: &str) -> Result<Vec<PathBuf>, GitError> {
        let list = self.run(folder, "list the files of a checkout", &["ls-files", "-z", which])?;
        let names = list.split(|&byte| byte == 0).filter(|name| !name.is_empty());
        Ok(names.map(|name| OsString::from_vec(name.to_vec()).into()).collect())
    }

    /// The keys that match a pattern in a source such as `--local`, with their values.
    pub(super) fn config(&self, folder: &Path, source: &str, keys: &str) -> Vec<(String, String)> {
        // Git fails if no key matches.
        let arguments = ["config", source, "--includes", "--null", "--get-regexp", keys];
        let list = self.text(folder, "", &arguments).unwrap_or_default();
        let entries =
            list.split_terminator('\0').map(|it| it.split_once('\n').unwrap_or((it, "true")));
        entries.map(|(key, value)| (key.to_owned(), value.to_owned())).collect()
    }
}

/// Runs a build command, with its log beside an entry. None of its processes outlives it, or joust.
pub(super) fn build(
    words: &[String],
    folder: &Path,
    entry: &CacheEntry,
    what: &str,
) -> Result<(), GitError> {
    let Some((program, arguments)) = words.split_first() else { return Ok(()) };
    let log = entry.path.with_extension("log");
    let file = File::create(&log).map_err(entry.failed())?;
    let copy = || file.try_clone().map_err(entry.failed());
    let mut build =
        command(if program.contains('/') { folder.join(program) } else { program.into() });
    build.args(arguments).current_dir(folder);
    build.stdin(entry.lock()?).stdout(copy()?).stderr(copy()?);
    let status = Process::guarded(&mut build, None).and_then(|mut process| process.engine.wait());
    let status = status.map_err(|source| GitError::Start { program: program.clone(), source })?;
    if status.success() {
        return Ok(());
    }
    let mut file = File::open(&log).map_err(entry.failed())?;
    // This fails for a shorter log, which is then read from its start.
    let _ = file.seek(SeekFrom::End(-OUTPUT_BYTES_READ));
    let mut output = Vec::new();
    file.read_to_end(&mut output).map_err(entry.failed())?;
    Err(GitError::Build { what: what.to_owned(), status, log, output: tail(&output) })
}
