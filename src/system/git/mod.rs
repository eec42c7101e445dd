//! Commits, checked out and built in a cache. The user's repository is only ever read.

mod address;
mod checkout;
mod command;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::sync::Arc;

use joust_core::text::{printable, quoted};

pub(crate) use self::address::{masked, without_logins};
use self::command::Git;
use super::cache::{self, BUILDING, CacheEntry, CacheError};
use super::files::path_text;
use super::hash::short_hash;
use crate::error::Error;

#[derive(Debug, thiserror::Error)]
pub(crate) enum GitError {
    #[error("cannot run {}: {source}", quoted(program))]
    Start { program: String, source: io::Error },
    #[error("cannot {action}{said}")]
    Refused { action: String, said: String },
    #[error("{} has no revision {}", printable(address), quoted(revision))]
    UnknownRevision { address: String, revision: String },
    #[error(
        "{} is both a tag and a branch; write {} or {}",
        quoted(name),
        quoted(tag),
        quoted(branch)
    )]
    Ambiguous { name: String, tag: String, branch: String },
    #[error("{commit} is on no branch or tag of {}; has it been pushed?", printable(address))]
    NotPushed { address: String, commit: String },
    #[error("the checkout of {commit} {flaw} {}, and is not built", quoted(file))]
    Incomplete { commit: String, flaw: &'static str, file: String },
    #[error("the build of {what} failed ({status}); its output is in {}, and ends:{output}", log.display())]
    Build { what: String, status: ExitStatus, log: PathBuf, output: String },
    #[error(transparent)]
    Cache(#[from] CacheError),
}

impl From<GitError> for Error {
    fn from(error: GitError) -> Self {
        Self::input(error.to_string())
    }
}

pub(crate) struct Repository {
    /// Its whole path, or its address without a login.
    pub(crate) address: String,
    /// The top of its working tree, or the repository itself if that has none.
    folder: PathBuf,
    git: Git,
}

impl Repository {
    /// The repository that a folder lies in, or an up-to-date copy of the one at an address.
    pub(crate) fn open(address: &str, base: &Path) -> Result<Self, GitError> {
        Self::open_with(address, base, Git::default())
    }

    fn open_with(address: &str, base: &Path, mut git: Git) -> Result<Self, GitError> {
        let folder = base.join(address);
        if folder.exists() || !address.contains(':') {
            return Self::around(&folder, git);
        }
        let address = git.take_login(address);
        let mirror = CacheEntry::open(&mirror_name(&address))?;
        let action = format!("fetch {address}");
        tracing::info!(target: BUILDING, "fetching {}", printable(&address));
        let holding = git.holding(&mirror)?;
        let run = |arguments: &[&str]| holding.run(&mirror.path, &action, arguments).map(drop);
        mirror.fill_once(|| run(&["clone", "--quiet", "--mirror", "--", &address, "."]))?;
        run(&["fetch", "--quiet", "--prune", "--update-shallow"])?;
        Ok(Self { address, folder: mirror.path.clone(), git })
    }

    /// The repository with this [`Self::address`], as it was last fetched.
    pub(crate) fn without_fetching(address: &str) -> Self {
        let is_folder = Path::new(address).is_absolute();
        let folder =
            if is_folder { address.into() } else { cache::folder().join(mirror_name(address)) };
        Self { address: address.to_owned(), folder, git: Git::default() }
    }

    fn around(folder: &Path, git: Git) -> Result<Self, GitError> {
        let action = format!("read a git repository in {}", folder.display());
        // Git is asked in the working tree, since that is the path that `safe.directory` names.
        let ask = |what| git.path(folder, &action, &["rev-parse", what]);
        let folder = ask("--show-toplevel").or_else(|_| ask("--absolute-git-dir"))?;
        Ok(Self { address: path_text(&folder), folder, git })
    }

    /// A branch that is only on `origin` is found too, as `git checkout` finds it.
    pub(crate) fn commit(&self, revision: &str) -> Result<String, GitError> {
        self.check_unambiguous(revision)?;
        let found = self.resolve(revision).or_else(|| self.resolve(&format!("origin/{revision}")));
        found.ok_or_else(|| GitError::UnknownRevision {
            address: self.address.clone(),
            revision: revision.to_owned(),
        })
    }

    /// This repository if it has a commit that was named over the network, or else its `origin`.
    pub(crate) fn or_origin_with(self, commit: &str) -> Result<Self, GitError> {
        let Err(lacking) = self.check_pushed(commit) else { return Ok(self) };
        let origin = self.origin()?.ok_or(lacking)?;
        origin.check_pushed(commit).map(|()| origin)
    }

    /// The repository that this one is a clone of, as it is now.
    pub(crate) fn origin(&self) -> Result<Option<Self>, GitError> {
        match self.git.text(&self.folder, "", &["config", "--local", "remote.origin.url"]) {
            Ok(origin) if origin != self.address => Self::open(&origin, &self.folder).map(Some),
            _ => Ok(None),
        }
    }

    /// Refuses a commit that no branch or tag leads to, or has led to in a working copy. A host
    /// also serves the commits of strangers' pull requests.
    pub(crate) fn check_pushed(&self, commit: &str) -> Result<(), GitError> {
        let known = ["--not", "--branches", "--tags", "--remotes", "--reflog"];
        let list_strays = [&["rev-list", "--max-count=1", commit], &known[..]].concat();
        if self.resolve(commit).is_some_and(|found| found == commit)
            && self.git.run(&self.folder, "read the history", &list_strays)?.is_empty()
        {
            return Ok(());
        }
        Err(GitError::NotPushed { address: self.address.clone(), commit: commit.to_owned() })
    }

    fn resolve(&self, revision: &str) -> Option<String> {
        let name = format!("{revision}^{{commit}}");
        let arguments = ["rev-parse", "--verify", "--quiet", "--end-of-options", &name];
        let commit = self.git.text(&self.folder, "", &arguments).ok()?;
        commit.bytes().all(|digit| digit.is_ascii_hexdigit()).then_some(commit)
    }

    pub(crate) fn message(&self, commit: &str) -> Result<String, GitError> {
        let arguments =
            ["log", "-1", "--no-show-signature", "--encoding=UTF-8", "--format=%B", commit, "--"];
        self.git.text(&self.folder, "read a commit's message", &arguments)
    }

    /// Refuses a name of both a tag and a branch, where git would take the tag.
    fn check_unambiguous(&self, revision: &str) -> Result<(), GitError> {
        let name = revision.split(['~', '^']).next().unwrap_or(revision);
        let exists = |full: &String| self.resolve(&format!("refs/{full}")).is_some();
        let tag = format!("tags/{name}");
        let branches = [format!("heads/{name}"), format!("remotes/origin/{name}")];
        match branches.into_iter().find(exists) {
            Some(branch) if exists(&tag) => {
                Err(GitError::Ambiguous { name: name.to_owned(), tag, branch })
            }
            _ => Ok(()),
        }
    }

    /// The checkout of a commit in which this command has succeeded, and which is as it left it.
    /// An engine may write there, so no other process is given it while the file is open.
    pub(crate) fn build(
        &self,
        commit: &str,
        words: &[String],
        purpose: &str,
    ) -> Result<(PathBuf, Arc<File>), GitError> {
        let name = format!("{commit}-{}", short_hash(&words.join("\0"), 12));
        let (entry, lease) = CacheEntry::lease(&name)?;
        // Another run of this process plays there, as the tests of a queue do with their base.
        if Arc::strong_count(&lease) > 1 && entry.is_filled() {
            return Ok((entry.path, lease));
        }
        entry.fill_unless_intact(|| {
            tracing::info!(target: BUILDING, "building {purpose} at {}", short(commit));
            self.check_out(commit, &entry.path, &entry)?;
            command::build(words, &entry.path, &entry, short(commit))
        })?;
        entry.remove_additions()?;
        Ok((entry.path, lease))
    }
}

/// The top of the working tree that a folder lies in. Outside any, it is the folder itself.
pub(crate) fn working_tree(folder: &Path) -> PathBuf {
    let top = Git::default().path(folder, "", &["rev-parse", "--show-toplevel"]);
    top.or_else(|_| folder.canonicalize()).unwrap_or_else(|_| folder.to_owned())
}

/// Whether git tracks a file of a working tree, or any in a folder of it. Both paths are canonical.
pub(crate) fn is_tracked(tree: &Path, path: &Path) -> bool {
    let pattern = format!(":(literal){}", path.display());
    path.starts_with(tree) && Git::default().files(tree, &pattern).is_ok_and(|it| !it.is_empty())
}

/// Runs a build command in a working tree. Only that command knows what is out of date.
pub(crate) fn build_in_place(tree: &Path, words: &[String], purpose: &str) -> Result<(), GitError> {
    let entry = CacheEntry::open(&format!("tree-{}", short_hash(&path_text(tree), 16)))?;
    tracing::info!(target: BUILDING, "building {purpose} in {}", printable(&path_text(tree)));
    command::build(words, tree, &entry, "the working tree")
}

fn mirror_name(address: &str) -> String {
    format!("repo-{}", short_hash(address, 16))
}

/// Whether a text is a whole SHA-1 or SHA-256 hash, as git writes it.
pub(crate) fn is_full_hash(text: &str) -> bool {
    [40, 64].contains(&text.len()) && text.bytes().all(|it| matches!(it, b'0'..=b'9' | b'a'..=b'f'))
}

pub(crate) fn short(commit: &str) -> &str {
    &commit[..commit.len().min(10)]
}
