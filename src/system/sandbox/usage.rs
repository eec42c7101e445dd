//! What a confined program holds, as /proc and its scratch folder show.

use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use nix::unistd::{Pid, getpgid};

use super::readable::entries;

const MOST_FILES: usize = 10_000;
/// The unit of a file's blocks.
const BLOCK_BYTES: u64 = 512;

/// Whether a process or thread is in the group, and not its leader.
pub(super) fn is_member(pid: Pid, group: Pid) -> nix::Result<bool> {
    Ok(pid.as_raw() > 0 && pid != group && getpgid(Some(pid))? == group)
}

pub(super) fn members(group: Pid) -> Vec<Pid> {
    let pids =
        entries(Path::new("/proc")).filter_map(|path| path.file_name()?.to_str()?.parse().ok());
    pids.map(Pid::from_raw).filter(|&pid| is_member(pid, group) == Ok(true)).collect()
}

/// The folder of each thread of a process.
pub(super) fn threads(process: Pid) -> impl Iterator<Item = PathBuf> {
    entries(Path::new(&format!("/proc/{process}/task")))
}

/// Its own and shared memory, and the files that it has deleted but holds open.
pub(super) fn memory_bytes(process: Pid) -> u64 {
    // Its first thread may have ended, and then shows nothing.
    let held = threads(process).find_map(|thread| {
        let status = std::fs::read(thread.join("status")).ok()?;
        let status = String::from_utf8_lossy(&status);
        let kib = |key: &str| -> Option<u64> {
            let line = status.lines().find_map(|line| line.strip_prefix(key))?;
            line.strip_suffix("kB")?.trim().parse().ok()
        };
        let memory = kib("RssAnon:")? + kib("RssShmem:")? + kib("VmSwap:").unwrap_or(0);
        let files = entries(&thread.join("fd")).filter_map(|file| file.metadata().ok());
        let deleted: u64 = files.filter(|file| file.nlink() == 0).map(|file| file.blocks()).sum();
        Some(1024 * memory + BLOCK_BYTES * deleted)
    });
    held.unwrap_or(0)
}

/// The error reads on from the program's name.
pub(super) fn folder_bytes(folder: &Path) -> Result<u64, String> {
    let (mut pending, mut files, mut blocks) = (vec![folder.to_owned()], 0, 0);
    while let Some(folder) = pending.pop() {
        let listed = match std::fs::read_dir(folder) {
            Err(cause)
                if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                continue;
            }
            listed => {
                listed.map_err(|cause| format!("made a folder that cannot be read: {cause}"))?
            }
        };
        for entry in listed.flatten() {
            files += 1;
            if files > MOST_FILES {
                return Err(format!("made more than {MOST_FILES} files"));
            }
            let Ok(metadata) = entry.metadata() else { continue };
            blocks += metadata.blocks();
            pending.extend(metadata.is_dir().then(|| entry.path()));
        }
    }
    Ok(BLOCK_BYTES * blocks)
}
