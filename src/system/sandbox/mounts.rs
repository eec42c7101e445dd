//! Turning a [`View`](super::View) into the root folder of a mount namespace.

#![expect(unsafe_code, reason = "mount_setattr has no safe wrapper")]

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use nix::errno::Errno;
use nix::mount::{MntFlags, MsFlags, mount, umount2};
use nix::unistd::{chdir, pivot_root};
use nix::{NixPath, libc};

use super::SCRATCH;
use super::view::Entry;
use crate::system::allowed_cpus;

/// While the new root is being filled, it and the old one lie side by side in a file system in
/// memory. That also holds all that the program writes, and goes away with its last process.
const OLD: &str = "/old";
const NEW: &str = "/new";
const WRITABLE: [&str; 3] = [SCRATCH, "/tmp", "/dev/shm"];
const MOST_FILES: usize = 10_000;
const DEVICE_LINKS: [(&str, &str); 4] = [
    ("/dev/fd", "/proc/self/fd"),
    ("/dev/stdin", "fd/0"),
    ("/dev/stdout", "fd/1"),
    ("/dev/stderr", "fd/2"),
];
const NONE: Option<&str> = None;

/// Replaces the root of this process, which must be the first of its namespaces.
pub(super) fn enter(steps: &[(PathBuf, Entry)], most_bytes: u64) -> io::Result<()> {
    mount(NONE, "/", NONE, MsFlags::MS_REC | MsFlags::MS_PRIVATE, NONE)?;
    let limits = format!("size={most_bytes},nr_inodes={}", MOST_FILES + steps.len());
    mount_new("tmpfs", Path::new("/tmp"), &limits)?;
    fs::create_dir(below("/tmp", OLD))?;
    pivot_root("/tmp", &below("/tmp", OLD))?;
    fs::create_dir(NEW)?;
    bind(Path::new(NEW), Path::new(NEW))?;

    for folder in WRITABLE {
        fs::create_dir_all(folder)?;
        fs::set_permissions(folder, Permissions::from_mode(0o1777))?;
        fs::create_dir_all(below(NEW, folder))?;
        bind(Path::new(folder), &below(NEW, folder))?;
    }
    for (path, target) in DEVICE_LINKS {
        symlink(target, below(NEW, path))?;
    }
    for (path, entry) in steps {
        match make(path, entry) {
            // The real file may have gone since the view was made, and /tmp is there already.
            Err(error) if matches!(error.raw_os_error(), Some(libc::ENOENT | libc::EEXIST)) => {}
            made => made?,
        }
    }
    show_only_own_cpus()?;
    // It is not shown the first process, whose command line is joust's.
    fs::create_dir_all(below(NEW, "/proc"))?;
    mount_new("proc", &below(NEW, "/proc"), "hidepid=ptraceable")?;
    let hidden = steps.iter().filter(|(_, entry)| *entry == Entry::Hidden);
    for folder in hidden.map(|(path, _)| path.as_path()).chain(["/proc", "/"].map(Path::new)) {
        match make_read_only(&below(NEW, folder), 0) {
            Err(Errno::ENOENT) => {}
            made => made?,
        }
    }

    chdir(NEW)?;
    pivot_root(".", ".")?;
    Ok(umount2(".", MntFlags::MNT_DETACH)?)
}

fn below(root: &str, path: impl AsRef<Path>) -> PathBuf {
    Path::new(root).join(path.as_ref().components().skip(1).collect::<PathBuf>())
}

fn make(path: &Path, entry: &Entry) -> io::Result<()> {
    let (old, new) = (below(OLD, path), below(NEW, path));
    match entry {
        Entry::Folder => fs::create_dir(new),
        Entry::Link(target) => symlink(target, new),
        Entry::Hidden => Ok(mount_new("tmpfs", &new, "")?),
        Entry::Shown => {
            if old.metadata()?.is_dir() {
                fs::create_dir_all(&new)?;
            } else {
                File::create_new(&new)?;
            }
            bind(&old, &new)?;
            Ok(make_read_only(&new, libc::AT_RECURSIVE)?)
        }
    }
}

/// Runtimes count the cores by this list, and start a worker for each.
fn show_only_own_cpus() -> io::Result<()> {
    let (own, shown) = (Path::new("/cpus"), below(NEW, "/sys/devices/system/cpu/online"));
    if shown.exists() {
        let cpus = Vec::from_iter(allowed_cpus()?.iter().map(usize::to_string));
        fs::write(own, cpus.join(",") + "\n")?;
        bind(own, &shown)?;
    }
    Ok(())
}

fn mount_new(kind: &str, path: &Path, options: &str) -> nix::Result<()> {
    mount(Some(kind), path, Some(kind), MsFlags::MS_NOSUID | MsFlags::MS_NODEV, Some(options))
}

fn bind(source: &Path, path: &Path) -> nix::Result<()> {
    mount(Some(source), path, NONE, MsFlags::MS_BIND | MsFlags::MS_REC, NONE)
}

fn make_read_only(path: &Path, flags: libc::c_int) -> nix::Result<()> {
    // The attributes to set, and then three fields that stay as they are.
    let change = [libc::MOUNT_ATTR_RDONLY, 0, 0, 0];
    let size = size_of_val(&change);
    // SAFETY: the array has the layout of `mount_attr`, and the kernel only reads it and the path.
    let result = path.with_nix_path(|path| unsafe {
        libc::syscall(libc::SYS_mount_setattr, libc::AT_FDCWD, path.as_ptr(), flags, &change, size)
    })?;
    Errno::result(result).map(drop)
}
