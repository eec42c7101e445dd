//! How the file is opened, so that no reader can harm or hold up a run.
//!
//! SQLite's readers and writer meet through locks and shared memory, which machines that share a
//! disk do not have in common. So a reader here takes no lock and writes nothing. It reads in
//! short turns, and repeats a turn if the writer moved pages meanwhile.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{PoisonError, RwLock};
use std::time::{Duration, Instant};

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use crate::error::Source;
use crate::system::files::{Disk, FileId};

/// The start of a write-ahead log, which changes whenever the log is begun anew.
const LOG_HEADER_BYTES: usize = 32;
const RETRY_INTERVAL: Duration = Duration::from_millis(2);
const LONGEST_RETRY: Duration = Duration::from_secs(60);

/// The files that this process writes. Closing any descriptor of a file drops all the process's
/// locks on it, so these are read only through SQLite's usual means, which allow for that.
static WRITTEN_HERE: RwLock<Vec<FileId>> = RwLock::new(Vec::new());

/// The file beside a store whose name ends so, as `-wal`.
pub(super) fn companion(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.canonicalize().unwrap_or_else(|_| path.to_owned()).into_os_string();
    name.push(suffix);
    name.into()
}

fn open(path: &Path, parameters: &str) -> rusqlite::Result<Connection> {
    let name = percent_encode(path.as_os_str().as_bytes(), NON_ALPHANUMERIC);
    let connection =
        Connection::open_with_flags(format!("file:{name}?{parameters}"), OpenFlags::default())?;
    // Otherwise closing copies the log into the file, and deletes whatever has the log's name.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    Ok(connection)
}

/// The connection that writes a store.
pub(super) struct Writer {
    pub(super) connection: Connection,
    /// Dropped after the connection.
    _entry: WrittenHere,
}

struct WrittenHere(FileId);

impl Writer {
    pub(super) fn open(path: &Path, disk: Disk) -> Result<Self, Source> {
        let connection = match disk {
            Disk::Local => open(path, "mode=rwc")?,
            // This keeps the log's index in private memory, and other programs out.
            Disk::Shared => open(path, "mode=rwc&vfs=unix-excl")?,
        };
        let id = FileId::at(path)?;
        WRITTEN_HERE.write().unwrap_or_else(PoisonError::into_inner).push(id);
        Ok(Self { connection, _entry: WrittenHere(id) })
    }
}

impl Drop for WrittenHere {
    fn drop(&mut self) {
        WRITTEN_HERE.write().unwrap_or_else(PoisonError::into_inner).retain(|&id| id != self.0);
    }
}

/// What changes when a page that a reader may need is overwritten. Adding to the log does not.
#[derive(PartialEq)]
struct Version {
    file: (FileId, u64, i64, i64),
    log_header: Option<[u8; LOG_HEADER_BYTES]>,
}

impl Version {
    fn of(path: &Path) -> io::Result<Self> {
        // A network disk may answer from its cache unless the file is opened.
        let file = File::open(path)?.metadata()?;
        let mut header = [0; LOG_HEADER_BYTES];
        let read =
            File::open(companion(path, "-wal")).and_then(|mut log| log.read_exact(&mut header));
        let log_header = match read.map_err(|cause| (cause.kind(), cause)) {
            // SQLite deletes the log of an empty file.
            Ok(()) => Some(header).filter(|_| file.len() > 0),
            Err((io::ErrorKind::NotFound | io::ErrorKind::UnexpectedEof, _)) => None,
            Err((_, cause)) => return Err(cause),
        };
        let file = (FileId::of(&file), file.len(), file.mtime(), file.mtime_nsec());
        Ok(Self { file, log_header })
    }
}

/// Runs `query` on one state of the store, more than once if need be. It must not wait for anything.
pub(super) fn read<T>(path: &Path, query: impl Fn(&Connection) -> T) -> Result<T, Source> {
    let turn = |parameters, setup| -> rusqlite::Result<T> {
        let connection = open(path, parameters)?;
        // With this, a file that was cut short is read as far as it goes.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_WRITABLE_SCHEMA, true)?;
        connection.execute_batch(setup)?;
        // A turn reads few pages twice, and filling a large cache anew would take much of its time.
        connection.pragma_update(None, "cache_size", 32)?;
        Ok(query(&connection))
    };
    let started = Instant::now();
    while started.elapsed() < LONGEST_RETRY {
        let written_here = WRITTEN_HERE.read().unwrap_or_else(PoisonError::into_inner);
        if written_here.contains(&FileId::at(path)?) {
            return Ok(turn("mode=ro", "BEGIN")?);
        }
        let before = Version::of(path)?;
        let outcome = match before.log_header {
            // These locks are pretended, and have SQLite index the log in private memory.
            Some(_) => turn("mode=ro&vfs=unix-none", "PRAGMA locking_mode = EXCLUSIVE; BEGIN"),
            None => turn("mode=ro&immutable=1", "BEGIN"),
        };
        if Version::of(path)? == before {
            return Ok(outcome?);
        }
        drop(written_here);
        std::thread::sleep(RETRY_INTERVAL);
    }
    Err("it is being written too often to be read; try again".into())
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::process::Command;

    use super::*;

    const CREATE: &str = "PRAGMA journal_mode = WAL; CREATE TABLE t (n); INSERT INTO t VALUES (1)";

    fn rows(connection: &Connection) -> u64 {
        connection.query_row("SELECT count(*) FROM t", [], |row| row.get(0)).unwrap()
    }

    #[test]
    fn a_turn_is_repeated_if_the_writer_moves_pages_but_not_if_it_adds_to_the_log() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("odd ?#%20 name");
        let writer = Connection::open(&path).unwrap();
        writer.execute_batch(CREATE).unwrap();
        let read_during = |change: &str| {
            let turns = Cell::new(0);
            let seen = read(&path, |connection| {
                let seen = rows(connection);
                if turns.replace(turns.get() + 1) == 0 {
                    writer.execute_batch(change).unwrap();
                }
                seen
            });
            (seen.unwrap(), turns.get())
        };
        assert_eq!(read_during("INSERT INTO t VALUES (2)"), (1, 1));
        assert_eq!(
            read_during("INSERT INTO t VALUES (3); PRAGMA wal_checkpoint(TRUNCATE)"),
            (3, 2)
        );
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_shared_disk_gets_no_shared_memory_and_reading_keeps_the_writers_lock() {
        for (disk, lock) in [(Disk::Local, "READ"), (Disk::Shared, "WRITE")] {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("store");
            let writer = Writer::open(&path, disk).unwrap();
            writer.connection.execute_batch(CREATE).unwrap();
            assert_eq!(read(&path, rows).unwrap(), 1);
            assert_eq!(companion(&path, "-shm").exists(), disk == Disk::Local);
            let infos = format!("cat /proc/{}/fdinfo/*", std::process::id());
            let locks = Command::new("sh").args(["-c", &infos]).output().unwrap().stdout;
            let inode = format!(":{} ", path.metadata().unwrap().ino());
            let locks = String::from_utf8_lossy(&locks);
            assert!(
                locks.lines().any(|line| line.contains(&inode) && line.contains(lock)),
                "{locks}"
            );
        }
    }

    #[test]
    fn sqlite_is_newer_than_its_wal_reset_bug() {
        // Before 3.51.3, a checkpoint beside another connection's write could lose a commit.
        assert!(rusqlite::version_number() >= 3_051_003, "{}", rusqlite::version());
    }
}
