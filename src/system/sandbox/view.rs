//! The files that a confined program sees. They have the same paths as outside.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const SYSTEM: &str = "/bin /sbin /lib /lib32 /lib64 /usr /nix/store \
    /dev/null /dev/random /dev/urandom /dev/zero /sys/devices/system/cpu";
/// What the names in /etc begin with that runtimes need. The rest may be root's secrets.
const IN_ETC: &str = "alternatives group java ld. locale localtime mono nsswitch.conf os-release \
    passwd perl python timezone";
/// Where an installation keeps what the programs in its `bin` load.
const BESIDE_BIN: [&str; 4] = ["lib", "lib64", "libexec", "pyvenv.cfg"];

/// What is at each path. No path leads through a link, and a folder comes before its contents.
#[derive(Clone, Debug, Default)]
pub(crate) struct View(BTreeMap<PathBuf, Entry>);

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Entry {
    /// The real file, or the real folder with all that is in it.
    Shown,
    /// An empty folder in place of the real one, even inside a folder that is shown.
    Hidden,
    /// A folder on the way to something else.
    Folder,
    /// A link on the way to something else, with its target.
    Link(PathBuf),
}

impl View {
    /// The system's programs and libraries, with those that are installed on the user's own paths.
    pub(crate) fn of_system() -> Self {
        let mut view = Self::default();
        SYSTEM.split_whitespace().for_each(|path| view.show(Path::new(path)));
        for path in entries(Path::new("/etc")) {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if IN_ETC.split_whitespace().any(|start| name.starts_with(start)) {
                view.show(&path);
            }
        }
        folders_in("PYTHONPATH").iter().for_each(|folder| view.show(folder));

        let mut folders = folders_in("PATH");
        let joust = std::env::current_exe().unwrap_or_default();
        let own = joust.parent().filter(|folder| folder.with_file_name("pyvenv.cfg").is_file());
        folders.extend(own.map(Path::to_owned));
        for folder in folders {
            view.show_installation(&folder);
            // A virtual environment's Python is a link into another installation.
            let python = folder.join("python3");
            if let Some(base) = python.canonicalize().ok().as_deref().and_then(Path::parent) {
                view.lead_to(&python);
                view.show_installation(base);
            }
        }
        view
    }

    fn show_installation(&mut self, bin: &Path) {
        self.show(bin);
        BESIDE_BIN.iter().for_each(|name| self.show(&bin.with_file_name(name)));
        // A version manager such as pyenv keeps its installations beside its `shims`.
        if bin.ends_with("shims") {
            self.show(&bin.with_file_name(""));
        }
    }

    pub(crate) fn show(&mut self, path: &Path) {
        // The root is always the sandbox's own.
        if let Some(real) = path.canonicalize().ok().filter(|real| real.parent().is_some()) {
            self.lead_to(path);
            self.0.insert(real, Entry::Shown);
        }
    }

    /// Cuts a folder out of what has been shown so far.
    pub(crate) fn hide(&mut self, folder: &Path) {
        if let Some(real) = folder.canonicalize().ok().filter(|it| it.is_dir() && self.shows(it)) {
            self.0.insert(real, Entry::Hidden);
        }
    }

    /// Adds the folders and links by which a path is reached, without any of their contents.
    pub(crate) fn lead_to(&mut self, path: &Path) {
        // A path that exists has no loop of links.
        let mut pending = Vec::from_iter(std::path::absolute(path).ok().filter(|it| it.exists()));
        while let Some(path) = pending.pop() {
            for step in path.ancestors() {
                let folder = step.parent().and_then(|folder| folder.canonicalize().ok());
                let Some((folder, name)) = folder.zip(step.file_name()) else { continue };
                let real = folder.join(name);
                if let Ok(target) = real.read_link() {
                    if self.0.insert(real, Entry::Link(target.clone())).is_none() {
                        pending.push(folder.join(target));
                    }
                } else if real.is_dir() {
                    self.0.entry(real).or_insert(Entry::Folder);
                }
            }
        }
    }

    /// Whether the program can read what is at a path without links.
    pub(crate) fn shows(&self, path: &Path) -> bool {
        let mut entries = path.ancestors().filter_map(|outer| self.0.get(outer));
        entries.find(|entry| matches!(entry, Entry::Shown | Entry::Hidden)) == Some(&Entry::Shown)
    }

    /// What has to be made, in order. A folder that is shown brings its own contents.
    #[cfg(target_os = "linux")]
    pub(super) fn steps(&self) -> Vec<(PathBuf, Entry)> {
        let step = |(path, entry): (&PathBuf, &Entry)| match (entry, self.shows(path.parent()?)) {
            (Entry::Hidden, false) => Some((path.clone(), Entry::Folder)),
            (Entry::Hidden, true) | (_, false) => Some((path.clone(), entry.clone())),
            (_, true) => None,
        };
        self.0.iter().filter_map(step).collect()
    }
}

/// The folders that a variable such as `PATH` lists.
fn folders_in(variable: &str) -> Vec<PathBuf> {
    let folders = std::env::var_os(variable).unwrap_or_default();
    std::env::split_paths(&folders).filter(|folder| folder.is_absolute()).collect()
}

pub(super) fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_hidden_folder_is_cut_out_of_a_shown_one_and_links_still_lead_there() {
        let temporary = tempfile::tempdir().unwrap();
        let top = temporary.path().canonicalize().unwrap();
        for folder in ["src/other", "src/contest/venv"] {
            std::fs::create_dir_all(top.join(folder)).unwrap();
        }
        std::os::unix::fs::symlink("src/contest", top.join("link")).unwrap();
        let mut view = View::default();
        view.show(&top.join("src"));
        view.show(&top.join("src/other"));
        view.hide(&top.join("src/contest"));
        view.show(&top.join("link/venv"));

        let paths = ["src/other/a", "src/contest/a", "src/contest/venv/a", "a"];
        assert_eq!(paths.map(|path| view.shows(&top.join(path))), [true, false, true, false]);
        let steps = [
            ("link", Entry::Link("src/contest".into())),
            ("src", Entry::Shown),
            ("src/contest", Entry::Hidden),
            ("src/contest/venv", Entry::Shown),
        ];
        assert!(view.steps().ends_with(&steps.map(|(path, entry)| (top.join(path), entry))));
    }
}
