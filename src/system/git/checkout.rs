//! A whole checkout of a commit, with its large files and its submodules.
//!
//! It is no clone, since a clone of a shallow or a partial repository lacks commits or files. It is
//! a new repository that borrows the objects of the old one, and knows where that gets the rest.

use std::path::Path;

use super::command::Git;
use super::{GitError, Repository, short};
use crate::system::cache::CacheEntry;
use crate::system::files::{begins_with, path_text};

/// The settings that say where missing files come from.
const SOURCE_KEYS: &str =
    r"^(remote\..*\.(url|lfsurl|promisor|partialclonefilter)|lfs\.url|submodule\..*\.url)$";
/// The settings that say how to get there. They may hold secrets.
const ACCESS_KEYS: &str = r"^(url\.|http\.|credential\.|core\.sshcommand$)";
const ORIGIN: &str = "remote.origin.url";
/// How a file begins that only stands for one in Git LFS.
const POINTER: &[u8] = b"version https://git-lfs.github.com/spec/";
const SHA256_DIGITS: usize = 64;

struct Checkout<'a> {
    source: &'a Repository,
    commit: &'a str,
    folder: &'a Path,
    entry: &'a CacheEntry,
    git: Git,
}

impl Repository {
    /// Fills an empty folder in an entry of the cache.
    pub(super) fn check_out(
        &self,
        commit: &str,
        folder: &Path,
        entry: &CacheEntry,
    ) -> Result<(), GitError> {
        let git = self.git.holding(entry)?;
        let mut checkout = Checkout { source: self, commit, folder, entry, git };
        checkout.borrow_objects()?;
        checkout.copy_settings()?;
        checkout.write_files()?;
        checkout.fetch_large_files()?;
        checkout.add_submodules()
    }
}

impl Checkout<'_> {
    fn run(&self, arguments: &[&str]) -> Result<String, GitError> {
        self.git.text(self.folder, &format!("check out {}", short(self.commit)), arguments)
    }

    fn incomplete(&self, flaw: &'static str, file: &Path) -> GitError {
        GitError::Incomplete { commit: short(self.commit).to_owned(), flaw, file: path_text(file) }
    }

    fn borrow_objects(&self) -> Result<(), GitError> {
        let hash = if self.commit.len() == SHA256_DIGITS { "sha256" } else { "sha1" };
        self.run(&["init", "--quiet", &format!("--object-format={hash}")])?;
        let (source, action) = (&self.source.folder, "read the repository");
        let theirs = self.git.path(source, action, &["rev-parse", "--git-common-dir"])?;
        // A build may name its version by `git describe`.
        let list_tags = ["for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"];
        let tags = self.git.run(source, action, &list_tags)?;
        let ours = self.folder.join(".git");
        let write = || {
            let objects = theirs.join("objects").into_os_string().into_encoded_bytes();
            std::fs::write(ours.join("objects/info/alternates"), objects)?;
            if !tags.is_empty() {
                std::fs::write(ours.join("packed-refs"), [&tags[..], b"\n"].concat())?;
            }
            if theirs.join("shallow").exists() {
                std::fs::write(ours.join("shallow"), std::fs::read(theirs.join("shallow"))?)?;
            }
            Ok(())
        };
        Ok(write().map_err(self.entry.failed())?)
    }

    fn copy_settings(&mut self) -> Result<(), GitError> {
        let source = &self.source.folder;
        for (key, value) in self.git.config(source, "--local", ACCESS_KEYS) {
            self.git.set(&key, &value);
        }
        let mut settings = self.git.config(source, "--local", SOURCE_KEYS);
        // Large files and submodules with a relative address are sought at `origin`.
        if settings.iter().all(|(key, _)| key != ORIGIN) {
            let other = settings
                .iter()
                .find(|(key, _)| key.starts_with("remote.") && key.ends_with(".url"));
            let origin = other.map_or(self.source.address.clone(), |(_, address)| address.clone());
            settings.push((ORIGIN.to_owned(), origin));
        }
        for (key, value) in settings {
            let is_relative = value.starts_with('.');
            let value = if is_relative {
                path_text(&source.join(value))
            } else {
                self.git.take_login(&value)
            };
            self.run(&["config", "--add", "--", &key, &value])?;
        }
        Ok(())
    }

    fn write_files(&self) -> Result<(), GitError> {
        self.run(&["checkout", "--quiet", "--detach", "--no-recurse-submodules", self.commit])?;
        // Git exits with 0 even if it could not find the contents of a file.
        match self.git.files(self.folder, "--deleted")?.first() {
            Some(file) => Err(self.incomplete("lacks", file)),
            None => Ok(()),
        }
    }

    fn fetch_large_files(&self) -> Result<(), GitError> {
        let large = self.git.files(self.folder, ":(attr:filter=lfs)")?;
        let pointer = || large.iter().find(|file| begins_with(&self.folder.join(file), POINTER));
        let Some(first) = pointer() else { return Ok(()) };
        let action = format!("get {} from Git LFS", path_text(first));
        self.git.run(self.folder, &action, &["lfs", "install", "--local", "--skip-repo"])?;
        self.git.run(
            self.folder,
            &action,
            &["lfs", "pull", "--include=", "--exclude=", "origin"],
        )?;
        match pointer() {
            Some(file) => Err(self.incomplete("has only Git LFS's pointer to", file)),
            None => Ok(()),
        }
    }

    fn add_submodules(&self) -> Result<(), GitError> {
        let listed = self.git.config(self.folder, "--file=.gitmodules", r"^submodule\..*\.path$");
        for (key, path) in listed {
            let listing = self.run(&["ls-tree", "HEAD", "--", &path])?;
            let link = listing.strip_prefix("160000 commit ").and_then(|it| it.split_once('\t'));
            let Some((commit, _)) = link else { continue };
            self.run(&["submodule", "--quiet", "init", "--", &path])?;
            let setting =
                |name| self.run(&["config", &format!("{}{name}", key.trim_end_matches("path"))]);
            if setting("update").is_ok_and(|update| update == "none") {
                continue;
            }
            let submodule = match self.own_copy_of(&path, commit) {
                Some(copy) => copy,
                None => Repository::open_with(&setting("url")?, self.folder, self.git.released())?,
            };
            submodule.check_out(commit, &self.folder.join(&path), self.entry)?;
        }
        Ok(())
    }

    /// The user's own copy of a submodule, if it has the commit, which need not have been pushed.
    fn own_copy_of(&self, path: &str, commit: &str) -> Option<Repository> {
        let copy = Repository::around(&self.source.folder.join(path), self.git.released()).ok()?;
        (copy.folder != self.source.folder && copy.resolve(commit).is_some()).then_some(copy)
    }
}
