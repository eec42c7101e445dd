//! The SQLite file that holds a queue's tests. Each change is one transaction.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, OptionalExtension, Transaction, TransactionBehavior, params};
use serde::de::DeserializeOwned;

use super::Test;
use crate::config::TestFile;
use crate::error::{Error, Result, Source};
use crate::system::files::create_folder;

pub(super) const FILE_NAME: &str = "queue.sqlite";
const FORMAT: u32 = 1;
/// Tells the file from any other of SQLite's. It spells `JouQ`.
const APPLICATION: u32 = 0x4a6f_7551;
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const SCHEMA: &str = "
    CREATE TABLE tests (id INTEGER PRIMARY KEY AUTOINCREMENT, is_open INTEGER NOT NULL, test TEXT NOT NULL);
    CREATE INDEX open_tests ON tests (id) WHERE is_open;
    CREATE TABLE files (id INTEGER PRIMARY KEY REFERENCES tests, file TEXT NOT NULL);";

pub(super) struct QueueStore {
    path: PathBuf,
    connection: Connection,
}

/// Whether the file has its tables yet. It is an error if they are not those of this format.
fn is_begun(connection: &Connection) -> Result<bool, Source> {
    let query = "SELECT * FROM pragma_application_id, pragma_user_version, pragma_schema_version";
    let marks: (u32, u32, u32) = connection.query_row(query, [], |row| row.try_into())?;
    match marks {
        (0, 0, 0) => Ok(false),
        (APPLICATION, FORMAT, _) => Ok(true),
        (APPLICATION, format, _) => {
            Err(format!("it has format {format}, and this joust reads {FORMAT}; upgrade joust")
                .into())
        }
        _ => Err("it is not a queue of joust's".into()),
    }
}

fn save(connection: &Connection, test: &Test) -> Result<(), Source> {
    let values = params![test.id, test.state.is_open(), serde_json::to_string(test)?];
    connection.execute("UPDATE tests SET is_open = ?2, test = ?3 WHERE id = ?1", values)?;
    Ok(())
}

impl QueueStore {
    fn connect(folder: &Path) -> Result<(Self, bool)> {
        // SQLite would take a name that begins with `file:` for an address.
        let path = folder.join(FILE_NAME);
        let connect = || -> Result<_, Source> {
            let connection = Connection::open(Path::new(".").join(&path))?;
            connection.busy_timeout(LONGEST_WAIT)?;
            Ok((is_begun(&connection)?, connection))
        };
        let (is_begun, connection) = connect().map_err(|cause| Error::reading(&path, cause))?;
        Ok((Self { path, connection }, is_begun))
    }

    pub(super) fn find(folder: &Path) -> Result<Option<Self>> {
        if !folder.join(FILE_NAME).exists() {
            return Ok(None);
        }
        let (store, is_begun) = Self::connect(folder)?;
        Ok(is_begun.then_some(store))
    }

    pub(super) fn open(folder: &Path) -> Result<Self> {
        let folder_name = folder.display();
        let missing = || format!("{folder_name} holds no queue; `joust queue add` begins one");
        Self::find(folder)?.ok_or_else(|| Error::input(missing()))
    }

    /// Opens the folder's queue, or begins one.
    pub(super) fn create(folder: &Path) -> Result<Self> {
        create_folder(folder)?;
        let (store, _) = Self::connect(folder)?;
        store.write(|connection| {
            if !is_begun(connection)? {
                connection.execute_batch(SCHEMA)?;
                connection.pragma_update(None, "application_id", APPLICATION)?;
                connection.pragma_update(None, "user_version", FORMAT)?;
            }
            Ok(())
        })?;
        Ok(store)
    }

    fn write<T>(&self, change: impl FnOnce(&Connection) -> Result<T, Source>) -> Result<T> {
        let transact = || -> Result<T, Source> {
            let behavior = TransactionBehavior::Immediate;
            let transaction = Transaction::new_unchecked(&self.connection, behavior)?;
            let outcome = change(&transaction)?;
            transaction.commit()?;
            Ok(outcome)
        };
        transact().map_err(|cause| match cause.downcast::<Error>() {
            Ok(refusal) => *refusal,
            Err(cause) => Error::writing(&self.path, cause),
        })
    }

    /// Stores the tests, and gives them with their ids. An id is passed over if a folder has it
    /// already, as after an earlier queue was deleted.
    pub(super) fn add(&self, tests: Vec<(Test, TestFile)>) -> Result<Vec<Test>> {
        self.write(|connection| {
            let add = |(mut test, file): (Test, TestFile)| {
                let insert = "INSERT INTO tests VALUES (NULL, 0, '') RETURNING id";
                loop {
                    test.id = connection.query_row(insert, [], |row| row.get(0))?;
                    let is_taken =
                        |stage| self.path.with_file_name(test.folder_name(stage)).exists();
                    if !(0..test.stages.len()).any(is_taken) {
                        break;
                    }
                    connection.execute("DELETE FROM tests WHERE id = ?1", [test.id])?;
                }
                save(connection, &test)?;
                let values = params![test.id, serde_json::to_string(&file)?];
                connection.execute("INSERT INTO files VALUES (?1, ?2)", values)?;
                Ok(test)
            };
            tests.into_iter().map(add).collect()
        })
    }

    /// Changes a test as it is now, whatever other processes have done to it, and gives it.
    pub(super) fn update(
        &self,
        id: u64,
        change: impl FnOnce(&mut Test) -> Result<()>,
    ) -> Result<Test> {
        self.write(|connection| {
            let mut test: Test = self.one("SELECT test FROM tests WHERE id = ?1", id)?;
            change(&mut test)?;
            save(connection, &test)?;
            Ok(test)
        })
    }

    /// Changes every open test in one step.
    pub(super) fn update_open(&self, mut change: impl FnMut(&mut Test)) -> Result<()> {
        self.write(|connection| {
            for before in self.open_tests()? {
                let mut test = before.clone();
                change(&mut test);
                if test != before {
                    save(connection, &test)?;
                }
            }
            Ok(())
        })
    }

    pub(super) fn file(&self, id: u64) -> Result<TestFile> {
        self.one("SELECT file FROM files WHERE id = ?1", id)
    }

    /// The files that the tests were made of.
    pub(super) fn paths_of_files(&self) -> Result<BTreeSet<PathBuf>> {
        self.all("SELECT DISTINCT file -> 'path' FROM files").map(BTreeSet::from_iter)
    }

    pub(super) fn tests(&self) -> Result<Vec<Test>> {
        self.all("SELECT test FROM tests ORDER BY id")
    }

    /// The tests that wait or run, the oldest first.
    pub(super) fn open_tests(&self) -> Result<Vec<Test>> {
        self.all("SELECT test FROM tests WHERE is_open ORDER BY id")
    }

    /// A number that changes whenever another connection has changed the queue.
    pub(super) fn version(&self) -> Result<u64> {
        let version = self.connection.pragma_query_value(None, "data_version", |row| row.get(0));
        version.map_err(|cause| Error::reading(&self.path, cause))
    }

    fn one<T: DeserializeOwned>(&self, query: &str, id: u64) -> Result<T> {
        let key = i64::try_from(id).unwrap_or(-1);
        let text = self.connection.query_row(query, [key], |row| row.get(0)).optional();
        let text: Option<String> = text.map_err(|cause| Error::reading(&self.path, cause))?;
        let text = text.ok_or_else(|| Error::input(format!("the queue has no test {id}")))?;
        serde_json::from_str(&text).map_err(|cause| Error::reading(&self.path, cause))
    }

    fn all<T: DeserializeOwned>(&self, query: &str) -> Result<Vec<T>> {
        let read = || -> Result<_, Source> {
            let mut statement = self.connection.prepare_cached(query)?;
            let rows = statement.query_map([], |row| row.get::<_, String>(0))?;
            rows.map(|text| Ok(serde_json::from_str(&text?)?)).collect()
        };
        read().map_err(|cause| Error::reading(&self.path, cause))
    }
}
