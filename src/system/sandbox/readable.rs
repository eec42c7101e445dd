//! The files that every confined program may read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

const SYSTEM: &str = "/bin /sbin /lib /lib32 /lib64 /usr /nix/store \
    /dev/random /dev/urandom /dev/zero /proc/cpuinfo /proc/meminfo /proc/stat \
    /sys/devices/system/cpu";
/// What the names in /etc begin with that runtimes need. The rest may be root's secrets.
const IN_ETC: &str = "alternatives group java ld. locale localtime nsswitch.conf os-release passwd \
    perl python timezone";
/// Where an installation keeps what the programs in its `bin` load.
const BESIDE_BIN: [&str; 4] = ["lib", "lib64", "libexec", "pyvenv.cfg"];

/// The system's programs and libraries, with those that are installed on the user's own paths.
pub(crate) fn system_paths() -> BTreeSet<PathBuf> {
    let listed = |variable| {
        let folders = std::env::var_os(variable).unwrap_or_default();
        std::env::split_paths(&folders).filter(|folder| folder.is_absolute()).collect::<Vec<_>>()
    };
    let mut paths: Vec<PathBuf> = SYSTEM.split_whitespace().map(PathBuf::from).collect();
    paths.extend(entries(Path::new("/etc")).filter(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        IN_ETC.split_whitespace().any(|start| name.starts_with(start))
    }));
    paths.extend(listed("PYTHONPATH"));

    let own = std::env::current_exe().ok().and_then(|program| Some(program.parent()?.to_owned()));
    let mut folders = listed("PATH");
    folders.extend(own.filter(|folder| folder.with_file_name("pyvenv.cfg").is_file()));
    // A virtual environment's Python is a link into another installation.
    let pythons = folders.iter().filter_map(|folder| folder.join("python3").canonicalize().ok());
    let bases: Vec<PathBuf> = pythons.filter_map(|python| Some(python.parent()?.into())).collect();
    for folder in folders.into_iter().chain(bases) {
        paths.extend(BESIDE_BIN.map(|name| folder.with_file_name(name)));
        // A version manager such as pyenv keeps its installations beside its `shims`.
        paths.extend(folder.parent().filter(|_| folder.ends_with("shims")).map(Path::to_owned));
        paths.push(folder);
    }
    paths.iter().filter_map(|path| path.canonicalize().ok()).collect()
}

/// Paths that cover all that `paths` do except for the `private` ones. All are canonical.
pub(crate) fn without(paths: BTreeSet<PathBuf>, private: &[PathBuf]) -> Vec<PathBuf> {
    let (mut pending, mut kept) = (Vec::from_iter(paths), Vec::new());
    while let Some(path) = pending.pop() {
        if !private.iter().any(|secret| secret.starts_with(&path)) {
            kept.push(path);
        } else if !private.contains(&path) {
            pending.extend(entries(&path).filter(|entry| !entry.is_symlink()));
        }
    }
    kept
}

pub(super) fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_private_folder_is_cut_out_of_a_readable_one() {
        let top = tempfile::tempdir().unwrap();
        let path = |name: &str| top.path().join(name);
        for folder in ["lib", "src/other", "src/contest/venv"] {
            std::fs::create_dir_all(path(folder)).unwrap();
        }
        std::os::unix::fs::symlink(path("src/contest"), path("link")).unwrap();
        let paths = [top.path().to_owned(), path("src/contest/venv")].into();
        let mut kept = without(paths, &[path("src/contest")]);
        kept.sort();
        assert_eq!(kept, ["lib", "src/contest/venv", "src/other"].map(path));
    }
}
