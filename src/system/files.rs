//! Writing and naming files.

use std::collections::HashSet;
use std::fs::{File, Metadata, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

use super::own_files;
use crate::error::{Error, Result};

/// Tells a file from any that takes its name, for as long as it is open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct FileId {
    device: u64,
    inode: u64,
}

impl FileId {
    pub(crate) fn of(metadata: &Metadata) -> Self {
        Self { device: metadata.dev(), inode: metadata.ino() }
    }

    pub(crate) fn at(path: &Path) -> io::Result<Self> {
        Ok(Self::of(&path.metadata()?))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Disk {
    Local,
    /// One that other machines may be using, or of a kind that is not known.
    Shared,
}

impl Disk {
    #[cfg(target_os = "linux")]
    pub(crate) fn of(path: &Path) -> Self {
        use nix::sys::statfs::{self, BTRFS_SUPER_MAGIC, EXT4_SUPER_MAGIC, F2FS_SUPER_MAGIC};
        use nix::sys::statfs::{FsType, OVERLAYFS_SUPER_MAGIC, TMPFS_MAGIC};

        const XFS: FsType = FsType(0x5846_5342);
        const ZFS: FsType = FsType(0x2fc1_2fc1);
        match statfs::statfs(path).map(|found| found.filesystem_type()) {
            Ok(
                BTRFS_SUPER_MAGIC
                | EXT4_SUPER_MAGIC
                | F2FS_SUPER_MAGIC
                | OVERLAYFS_SUPER_MAGIC
                | TMPFS_MAGIC
                | XFS
                | ZFS,
            ) => Self::Local,
            _ => Self::Shared,
        }
    }

    #[cfg(not(target_os = "linux"))]
    pub(crate) fn of(_: &Path) -> Self {
        Self::Shared
    }
}

/// A file that is deleted unless it is given its name.
pub(crate) fn draft_in(folder: &Path) -> io::Result<tempfile::NamedTempFile> {
    // As for any new file, the user's umask decides who may read it.
    tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder)
}

/// Writes a file whose name joust has chosen. It replaces only a file that joust wrote.
pub(crate) fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    let is_same = || std::fs::read(path).is_ok_and(|present| present == bytes.as_ref());
    if path.is_file() && !is_same() {
        own_files::check(path)?;
    }
    // This comes first, so that no kill leaves a file of ours that is not known to be.
    own_files::remember(path, bytes.as_ref())?;
    replace(path, bytes)
}

/// Replaces whatever file is there in one step, so that a reader or a kill never meets half of it.
pub(crate) fn replace(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    let failed = |cause| Error::writing(path, cause);
    // A link, or a device such as standard output, is written through and not replaced.
    if path.symlink_metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return std::fs::write(path, bytes).map_err(failed);
    }
    let swap = || {
        let mut draft = draft_in(path.parent().unwrap_or(Path::new("")))?;
        draft.as_file_mut().write_all(bytes.as_ref())?;
        draft.persist(path).map(drop).map_err(io::Error::from)
    };
    swap().map_err(failed)
}

/// Finds out beforehand whether [`write`] could succeed, and makes the file's folder.
pub(crate) fn check_writable(path: &Path) -> Result<()> {
    if path.is_dir() {
        return Err(Error::input(format!("{} is a folder; name a file", path.display())));
    }
    if path.exists() {
        return Ok(());
    }
    let absolute = std::path::absolute(path).map_err(|cause| Error::writing(path, cause))?;
    let folder = absolute.parent().unwrap_or(&absolute);
    create_folder(folder)?;
    tempfile::tempfile_in(folder).map(drop).map_err(|cause| Error::writing(path, cause))
}

pub(crate) fn create_folder(path: &Path) -> Result<()> {
    std::fs::create_dir_all(path).map_err(|cause| Error::writing(path, cause))
}

/// Whether a file can be read, and begins with these bytes.
pub(crate) fn begins_with(path: &Path, start: &[u8]) -> bool {
    let mut first = vec![0; start.len()];
    File::open(path).and_then(|mut file| file.read_exact(&mut first)).is_ok() && first == start
}

/// A path as text. A byte that is not UTF-8 becomes an escape, so that two paths stay distinct.
pub(crate) fn path_text(path: &Path) -> String {
    let chunks = path.as_os_str().as_encoded_bytes().utf8_chunks();
    chunks.map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
}

/// Serializes any path, where serde itself refuses one that is not UTF-8.
pub(crate) fn serialize_path<S: serde::Serializer>(path: &Path, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(&path_text(path))
}

pub(crate) fn serialize_paths<S: serde::Serializer>(
    paths: &[std::path::PathBuf],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(paths.iter().map(|path| path_text(path)))
}

/// A file name that stays inside its folder, whatever the text.
pub(crate) fn safe_name(text: &str) -> String {
    let safe = |c: char| if c.is_alphanumeric() || "-_.+=,".contains(c) { c } else { '_' };
    let mut name: String = text.chars().map(safe).collect();
    name.truncate(name.floor_char_boundary(120));
    if name.is_empty() || name.starts_with(['.', '-']) { format!("_{name}") } else { name }
}

/// A safe file name that is not `taken` yet. Different texts can have one safe name, and some disks ignore case.
pub(crate) fn unused_name(text: &str, extension: &str, taken: &mut HashSet<String>) -> String {
    let stem = safe_name(text);
    let (mut name, mut number) = (format!("{stem}.{extension}"), 1);
    while !taken.insert(name.to_lowercase()) {
        number += 1;
        name = format!("{stem}-{number}.{extension}");
    }
    name
}
