//! Commits, checked out and built in a cache. The user's repository is only ever read.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

use joust_core::text::{printable, quoted};

use super::TOKEN_VARIABLE;
use super::cache::{CacheEntry, CacheError};
use super::hash::short_hash;

/// The target of the events that say what is being built, which may take minutes.
pub(crate) const BUILDING: &str = "building";

const OUTPUT_BYTES_READ: i64 = 16 << 10;
const OUTPUT_LINES_SHOWN: usize = 20;
/// Set inside a git hook, where they would turn every command to the user's own repository.
const GIT_VARIABLES: [&str; 4] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"];

#[derive(Debug, thiserror::Error)]
pub(crate) enum GitError {
    #[error("cannot run {}: {source}", quoted(program))]
    Start { program: String, source: io::Error },
    #[error("cannot {action}{said}")]
    Refused { action: String, said: String },
    #[error("{address} has no revision {}", quoted(revision))]
    UnknownRevision { address: String, revision: String },
    #[error("the build of {commit} failed ({status}); its output is in {}, and ends:{output}", log.display())]
    Build { commit: String, status: ExitStatus, log: PathBuf, output: String },
    #[error(transparent)]
    Cache(#[from] CacheError),
}

fn command(program: impl AsRef<Path>, folder: &Path) -> Command {
    let mut command = Command::new(program.as_ref());
    command.current_dir(folder).stdin(Stdio::null()).env_remove(TOKEN_VARIABLE);
    GIT_VARIABLES.iter().for_each(|variable| _ = command.env_remove(variable));
    command
}

/// The last lines of some output, each after a line break.
fn tail(output: &[u8]) -> String {
    let text = String::from_utf8_lossy(output);
    let lines: Vec<&str> = text.lines().collect();
    lines[lines.len().saturating_sub(OUTPUT_LINES_SHOWN)..]
        .iter()
        .map(|line| format!("\n{}", printable(line)))
        .collect()
}

/// What git prints.
fn git(folder: &Path, action: &str, arguments: &[&str]) -> Result<String, GitError> {
    let output = command("git", Path::new(".")).arg("-C").arg(folder).args(arguments).output();
    let output = output.map_err(|source| GitError::Start { program: "git".to_owned(), source })?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').to_owned()),
        false => Err(GitError::Refused { action: printable(action), said: tail(&output.stderr) }),
    }
}

pub(crate) struct Repository {
    address: String,
    git_dir: PathBuf,
}

impl Repository {
    /// The repository that a folder lies in, or an up-to-date copy of the one at an address.
    pub(crate) fn open(address: &str, base: &Path) -> Result<Self, GitError> {
        let folder = base.join(address);
        if folder.exists() || !address.contains(':') {
            let action = format!("read a git repository in {}", folder.display());
            let git_dir = git(&folder, &action, &["rev-parse", "--absolute-git-dir"])?.into();
            let folder = folder.canonicalize().unwrap_or(folder);
            return Ok(Self { address: printable(&folder.to_string_lossy()), git_dir });
        }
        let mirror = CacheEntry::open(&format!("repo-{}", short_hash(address, 16)))?;
        let action = "fetch the repository";
        tracing::info!(target: BUILDING, "fetching an engine's repository");
        mirror.fill_once(|| {
            git(&mirror.path, action, &["clone", "--quiet", "--mirror", "--", address, "."])
                .map(drop)
        })?;
        git(&mirror.path, action, &["fetch", "--quiet", "--prune"])?;
        // An address may hold a password.
        Ok(Self { address: "the repository".to_owned(), git_dir: mirror.path })
    }

    /// A branch that is only on `origin` is found too, as `git checkout` finds it.
    pub(crate) fn commit(&self, revision: &str) -> Result<String, GitError> {
        let resolve = |prefix| {
            let name = format!("{prefix}{revision}^{{commit}}");
            git(&self.git_dir, "", &["rev-parse", "--verify", "--quiet", "--end-of-options", &name])
                .ok()
        };
        let found = ["", "origin/"]
            .into_iter()
            .find_map(resolve)
            .filter(|commit| commit.bytes().all(|digit| digit.is_ascii_hexdigit()));
        found.ok_or_else(|| GitError::UnknownRevision {
            address: self.address.clone(),
            revision: revision.to_owned(),
        })
    }

    /// The checkout of a commit in which this command has succeeded.
    pub(crate) fn build(
        &self,
        commit: &str,
        words: &[String],
        purpose: &str,
    ) -> Result<PathBuf, GitError> {
        let checkout =
            CacheEntry::open(&format!("{commit}-{}", short_hash(&words.join("\0"), 12)))?;
        let (folder, short) = (&checkout.path, &commit[..commit.len().min(10)]);
        checkout.fill_once(|| {
            tracing::info!(target: BUILDING, "building {purpose} at {short}");
            let (action, source) = (format!("check out {short}"), self.git_dir.to_string_lossy());
            let check_out = |arguments: &[&str]| git(folder, &action, arguments);
            check_out(&["clone", "--quiet", "--shared", "--no-checkout", "--", &source, "."])?;
            check_out(&["checkout", "--quiet", "--detach", commit])?;
            if folder.join(".gitmodules").exists() {
                // A submodule's address may be relative to the real origin's.
                if let Ok(origin) = git(&self.git_dir, "", &["remote", "get-url", "origin"]) {
                    check_out(&["remote", "set-url", "--", "origin", &origin])?;
                }
                check_out(&["submodule", "--quiet", "update", "--init", "--recursive"])?;
            }
            run_build(&checkout, words, short)
        })?;
        Ok(checkout.path)
    }
}

fn run_build(checkout: &CacheEntry, words: &[String], commit: &str) -> Result<(), GitError> {
    let Some((program, arguments)) = words.split_first() else { return Ok(()) };
    let (folder, log) = (&checkout.path, checkout.path.with_extension("log"));
    let file = File::create(&log).map_err(checkout.failed())?;
    let copy = || file.try_clone().map_err(checkout.failed());
    let path = if program.contains('/') { folder.join(program) } else { program.into() };
    let status = command(path, folder).args(arguments).stdout(copy()?).stderr(copy()?).status();
    let status = status.map_err(|source| GitError::Start { program: program.clone(), source })?;
    if status.success() {
        return Ok(());
    }
    let mut file = File::open(&log).map_err(checkout.failed())?;
    // This fails for a shorter log, which is then read from its start.
    let _ = file.seek(SeekFrom::End(-OUTPUT_BYTES_READ));
    let mut output = Vec::new();
    file.read_to_end(&mut output).map_err(checkout.failed())?;
    Err(GitError::Build { commit: commit.to_owned(), status, log, output: tail(&output) })
}
