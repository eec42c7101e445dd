//! The modules that a program loads by names which it works out as it runs. They can only be guessed.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::{Walk, pattern};
use crate::config::is_python;
use crate::config::spec::folder::{list, name_of};

static NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"\w[\w.-]*"));
/// The calls that load a module by a name which the program may work out as it runs.
static LOADER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"import_module|__import__|find_spec|spec_from_file|runpy|pkgutil|pydoc|\bexec\(")
});
/// The calls with which a program may load all the modules of a folder.
static LISTING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"iter_modules|walk_packages|listdir|iterdir|scandir|glob\("));
/// The start of a name that is completed, as in `f"bots.{name}"`, `"bot_%s"` or `"bots." + name`.
static NAME_START: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(\.*\w[\w./]*)[{%]|^(\.*\w[\w./]*[._/])$"));

impl Walk {
    /// Notes the words of a text that the program is given.
    pub(super) fn note_names(&mut self, text: &str) {
        self.names.extend(NAME.find_iter(text).map(|name| name.as_str().to_owned()));
    }

    /// Notes what a file in this folder may load, by its code and its strings.
    pub(super) fn note_loader(&mut self, code: &str, strings: &[String], folder: &Path) {
        if !LOADER.is_match(code) {
            return;
        }
        self.loads_by_name = true;
        let mut starts = Vec::new();
        for text in strings {
            let start = NAME_START.captures(text).and_then(|it| it.get(1).or(it.get(2)));
            starts.extend(start.map(|start| start.as_str().to_owned()));
        }
        // A string may be the package that a name is in, as may the file's own.
        let is_in_package = folder.join("__init__.py").is_file();
        let packages =
            strings.iter().filter(|text| NAME.find(text).is_some_and(|it| it.len() == text.len()));
        let packages =
            packages.map(|text| format!("{text}.")).chain(is_in_package.then(|| ".".to_owned()));
        for package in packages {
            if LISTING.is_match(code) {
                self.load_all(&package, folder);
            }
            self.packages.insert((folder.to_owned(), package));
        }
        self.name_starts.extend(starts.into_iter().map(|start| (folder.to_owned(), start)));
        for parts in strings.windows(2) {
            self.strings.insert((folder.to_owned(), parts.join("/")));
        }
    }

    /// Adds each module that a word or a string names, until those lead to no further ones.
    pub(super) fn guess_loaded_modules(&mut self) {
        let mut known = None;
        while self.loads_by_name && known != Some(self.found.len()) {
            known = Some(self.found.len());
            for (folder, text) in std::mem::take(&mut self.strings) {
                self.load(&text, &folder);
            }
            let here = self.working_folder.clone();
            self.names.clone().iter().for_each(|name| _ = self.load(name, &here));
            for (folder, package) in std::mem::take(&mut self.packages) {
                self.load_named(&package, &folder);
            }
            for (folder, start) in std::mem::take(&mut self.name_starts) {
                if !self.load_named(&start, &folder) {
                    self.load_all(&start, &folder);
                }
            }
            self.resolve();
        }
    }

    /// Adds the module or the script that a text of the code in this folder names, if there is one.
    fn load(&mut self, text: &str, folder: &Path) -> bool {
        let relative = text.strip_suffix(".py").unwrap_or(text);
        let mut is_found = false;
        for (root, within) in self.homes(relative, folder) {
            let path = root.join(&within);
            let is_module = path.with_added_extension("py").is_file() || path.is_dir();
            // A name may end in that of a class.
            let is_in_module = within
                .rsplit_once('/')
                .is_some_and(|(module, _)| root.join(module).with_added_extension("py").is_file());
            let is_compiled = !self.libraries_named(&root, &within).is_empty();
            if !within.is_empty() && (is_module || is_in_module || is_compiled) {
                self.pending.push((root, within.replace('/', ".")));
                is_found = true;
            }
        }
        is_found
    }

    /// Adds the modules whose names are a given word behind this start. Tells whether there is any.
    fn load_named(&mut self, start: &str, folder: &Path) -> bool {
        // Most strings begin no name, and trying each with every word would take long.
        let is_followed =
            |(root, within): (PathBuf, String)| !beginning_with(&root, &within).is_empty();
        if !self.homes(start, folder).into_iter().any(is_followed) {
            return false;
        }
        let names = Vec::from_iter(self.names.iter().map(|name| format!("{start}{name}")));
        names.iter().filter(|name| self.load(name, folder)).count() > 0
    }

    /// Adds every module whose name begins in this way.
    fn load_all(&mut self, start: &str, folder: &Path) {
        for (root, within) in self.homes(start, folder) {
            let mut paths = beginning_with(&root, &within);
            paths.retain(|path| is_python(&name_of(path)) || path.join("__init__.py").is_file());
            for module in paths.iter().filter_map(|path| path.strip_prefix(&root).ok()) {
                let module = module.with_extension("").to_string_lossy().replace('/', ".");
                self.pending.push((root.clone(), module));
            }
        }
    }

    /// Each folder that a name in the code of this folder may start from, with its path from there.
    fn homes(&self, name: &str, folder: &Path) -> Vec<(PathBuf, String)> {
        let bare = name.trim_start_matches('.');
        let within = bare.replace('.', "/").trim_start_matches('/').to_owned();
        let roots = match name.len() - bare.len() {
            // That package is part of joust, wherever it lies.
            0 if within.split('/').next() == Some("joust") => Vec::new(),
            0 => self.roots.iter().map(PathBuf::as_path).chain([folder]).collect(),
            dots => Vec::from_iter(folder.ancestors().nth(dots - 1)),
        };
        roots.into_iter().map(|root| (root.to_owned(), within.clone())).collect()
    }
}

/// The files and folders whose paths from a root begin in this way, and go no deeper.
fn beginning_with(root: &Path, start: &str) -> Vec<PathBuf> {
    let (package, first_letters) = start.rsplit_once('/').unwrap_or(("", start));
    let mut paths = list(&root.join(package)).unwrap_or_default();
    paths.retain(|path| name_of(path).starts_with(first_letters));
    paths
}
