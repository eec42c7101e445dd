//! The files that an engine or a rules program is made of.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::definition::is_default;
use crate::system::files::path_text;
use crate::system::hash::HashedFile;

/// Files by their role, such as `program` or `argument 1`. A role is the same on every machine.
pub(crate) type Files = BTreeMap<String, HashedFile>;

/// Why a file belongs to a program, unless it is the executable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Argument,
    /// What follows the `=` in an argument, or an argument whose `{name}` is filled in.
    Value,
    Option,
    /// A value of `env` names it.
    Variable,
    /// It is in a folder or a list of paths that an argument, an option or a variable names.
    Within,
    /// A Python script imports it.
    Module,
    /// It is in an entrant's folder, or `files` names it.
    File,
}

impl Role {
    fn prefix(self) -> &'static str {
        match self {
            Self::Argument => "argument ",
            Self::Value => "value of argument ",
            Self::Option => "option ",
            Self::Variable => "variable ",
            Self::Within => "within ",
            Self::Module => "module ",
            Self::File => "file ",
        }
    }

    pub(crate) fn of(self, which: impl Display) -> String {
        format!("{}{which}", self.prefix())
    }

    pub(crate) fn is_kind_of(self, role: &str) -> bool {
        role.starts_with(self.prefix())
    }
}

/// How a program's [`Files`] were found, which must hold for as long as it plays.
#[derive(Debug, Default)]
pub(crate) struct Layout {
    /// Where each link led, and `None` for each place where a module was looked for in vain.
    pub(crate) targets: BTreeMap<PathBuf, Option<PathBuf>>,
    /// For each folder that counts as a whole: the named folder that it lies in, its own path,
    /// and its entries in order.
    pub(crate) folders: Vec<(PathBuf, PathBuf, Vec<PathBuf>)>,
    /// The logs that options and flags ask for, which may appear in those folders.
    pub(crate) logs: Vec<PathBuf>,
    /// The named paths at which there was nothing yet, each with whether a file there would be an
    /// output, as a folder would.
    pub(crate) empty_places: BTreeSet<(PathBuf, bool)>,
}

impl Layout {
    /// Notes where a path leads, unless that is to itself.
    pub(crate) fn note(&mut self, path: &Path) {
        let target = path.canonicalize().ok();
        if target.as_deref() != Some(path) {
            self.targets.insert(path.to_owned(), target);
        }
    }
}

/// What is missing from a program's [`Files`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct LeftOut {
    /// The files and folders that it writes.
    pub(crate) outputs: Vec<String>,
    /// The folders that it is given, and that are too large or cannot be read.
    #[serde(skip)]
    pub(crate) unread: Vec<String>,
    /// Whether it comes from a store of format 1 or 2, which lacks each file that [`is_new_in_format_3`].
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) is_before_format_3: bool,
}

impl LeftOut {
    pub(crate) fn is_output(&self, path: &Path) -> bool {
        let path = path_text(&path.canonicalize().unwrap_or_else(|_| path.to_owned()));
        self.outputs.iter().any(|output| Path::new(&path).starts_with(output))
    }
}

/// Whether a store of format 1 or 2 may have no hash of this file of a program.
pub(crate) fn is_new_in_format_3(role: &str, file: &HashedFile) -> bool {
    let name = file.path.file_name().unwrap_or_default().to_string_lossy();
    let text = format!("{role} {name}").to_ascii_lowercase();
    let has_word = |words: &[&str]| {
        text.split(|c: char| !c.is_ascii_alphabetic()).any(|it| words.contains(&it))
    };
    if Role::Argument.is_kind_of(role) || Role::Option.is_kind_of(role) {
        has_word(&["log", "logfile"])
    } else if Role::File.is_kind_of(role) {
        let mut folders = file.path.ancestors().skip(1).take(role.matches('/').count());
        has_word(&["log", "logs", "logfile", "pyc"])
            || text.contains("cache")
            || folders.any(Path::is_symlink)
    } else {
        [Role::Module, Role::Value, Role::Variable, Role::Within]
            .iter()
            .any(|it| it.is_kind_of(role))
    }
}
