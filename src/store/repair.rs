//! Taking damaged pairs out of a store, so that its run plays them again.
//!
//! The sound rows are copied to a new file, since a broken page may not allow its rows to be deleted.

use std::collections::BTreeSet;
use std::path::Path;

use joust_core::Invalid;
use rusqlite::types::Value;
use rusqlite::{Connection, params_from_iter};

use super::connection::companion;
use super::{FORMAT, FolderLock, Store, StoredGame, all_rows, rows};
use crate::error::{Error, Result, Source};
use crate::system::files;

/// The store as it was before the last repair.
const BACKUP_NAME: &str = "damaged.sqlite";

/// What selects the rows of pair `?1`, in each table that has such rows.
pub(super) const ROWS_OF_PAIR: [(&str, &str); 6] = [
    ("pairs", "pair = ?1"),
    ("games", "pair = ?1"),
    ("scales", "pair = ?1"),
    ("moves", "id IN (2 * ?1, 2 * ?1 + 1)"),
    ("details", "id IN (2 * ?1, 2 * ?1 + 1)"),
    ("traces", "id IN (2 * ?1, 2 * ?1 + 1)"),
];

/// What a look at every row has found.
#[derive(Default)]
struct Survey {
    sound: BTreeSet<u64>,
    damaged: BTreeSet<u64>,
    /// The sound pairs in which a bot learnt.
    taught: Vec<u64>,
}

impl Store {
    /// Gives the pairs that are to be played again, or `None` if nothing is damaged.
    ///
    /// `check_game` and `check_report` find what only the game's rules and bots can.
    pub(crate) fn repair(
        self,
        _: &FolderLock,
        check_game: impl Fn(&StoredGame) -> Result<(), Invalid>,
        check_report: impl Fn(&Self) -> Result<()>,
    ) -> Result<Option<Vec<u64>>> {
        let Survey { mut sound, mut damaged, taught } = self.survey(check_game)?;
        let mut scheduled = 0;
        if self.replay(|_, _| scheduled += 1).is_err() {
            sound.remove(&scheduled);
            damaged.insert(scheduled);
        }
        let verdict = |connection: &Connection| {
            connection.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0))
        };
        let pages_are_sound = self.read(verdict)?.is_ok_and(|verdict| verdict == "ok");
        if damaged.is_empty() && pages_are_sound && check_report(&self).is_ok() {
            return Ok(None);
        }
        // Only a bot's latest memory is stored, so it has to learn again from its first game on.
        for pair in taught {
            sound.remove(&pair);
            damaged.insert(pair);
        }
        let counted = (0..self.counted).take_while(|pair| sound.contains(pair)).count() as u64;
        self.rebuild(&sound, counted).map_err(|cause| Error::writing(&self.path, cause))?;
        Ok(Some(damaged.into_iter().collect()))
    }

    fn survey(&self, check_game: impl Fn(&StoredGame) -> Result<(), Invalid>) -> Result<Survey> {
        let learners = self.definition.all_engines().filter(|engine| engine.learns());
        let learners: Vec<&String> = learners.map(|engine| &engine.name).collect();
        // The count may itself be what is damaged.
        let end = self.all_rows("SELECT max(pair) + 1 FROM pairs", |row| row.get::<_, u64>(0));
        let counted = end.map_or(self.counted, |end| self.counted.min(end[0]));
        let is_sound = |game: &StoredGame| {
            check_game(game).is_ok() && self.trace(game.pair, game.game).is_ok()
        };
        let (mut survey, early) = (Survey::default(), self.early_pairs().unwrap_or_default());
        self.each_pair((0..counted).chain(early.iter().copied()), rows::games, |pair, games| {
            match games {
                Ok(games) if games.iter().all(is_sound) => {
                    survey.sound.insert(pair);
                    if games[0].entrants.iter().any(|entrant| learners.contains(&&entrant.engine)) {
                        survey.taught.push(pair);
                    }
                }
                _ => _ = survey.damaged.insert(pair),
            }
            Ok(())
        })?;
        Ok(survey)
    }

    fn rebuild(&self, pairs: &BTreeSet<u64>, counted: u64) -> Result<(), Source> {
        let draft = self.read(|old| -> Result<_, Source> {
            let draft = files::draft_in(self.folder())?;
            let new = Connection::open(std::path::absolute(draft.path())?)?;
            new.execute_batch("PRAGMA journal_mode = OFF; BEGIN")?;
            copy_tables(old, &new, pairs)?;
            new.execute_batch(&format!(
                "UPDATE run SET counted = {counted}; PRAGMA user_version = {FORMAT}; COMMIT"
            ))?;
            Ok(draft)
        })??;
        let backup = self.folder().join(BACKUP_NAME);
        std::fs::copy(&self.path, &backup)?;
        remove_companions(&backup);
        let log = companion(&self.path, "-wal");
        if log.exists() {
            std::fs::rename(log, companion(&backup, "-wal"))?;
        }
        remove_companions(&self.path);
        draft.persist(&self.path)?;
        Ok(())
    }
}

fn remove_companions(store: &Path) {
    for suffix in ["-wal", "-shm", "-journal"] {
        // Most often there is none.
        let _ = std::fs::remove_file(companion(store, suffix));
    }
}

/// Copies every table, but for the memories and the rows of other pairs than these.
fn copy_tables(old: &Connection, new: &Connection, pairs: &BTreeSet<u64>) -> rusqlite::Result<()> {
    let query = "SELECT name, sql FROM sqlite_schema WHERE type = 'table'";
    for (table, create) in all_rows(old, query, |row| <(String, String)>::try_from(row))? {
        new.execute(&create, [])?;
        let copy = |condition: &str, keys: &[u64]| -> rusqlite::Result<()> {
            let mut select =
                old.prepare_cached(&format!("SELECT * FROM {table} WHERE {condition}"))?;
            let columns = select.column_count();
            let marks = vec!["?"; columns].join(",");
            let mut insert =
                new.prepare_cached(&format!("INSERT INTO {table} VALUES ({marks})"))?;
            let mut rows = select.query(params_from_iter(keys))?;
            while let Some(row) = rows.next()? {
                let values: rusqlite::Result<Vec<Value>> =
                    (0..columns).map(|at| row.get(at)).collect();
                insert.execute(params_from_iter(values?))?;
            }
            Ok(())
        };
        match ROWS_OF_PAIR.iter().find(|(name, _)| *name == table) {
            Some((_, condition)) => pairs.iter().try_for_each(|&pair| copy(condition, &[pair]))?,
            None if table == "memories" => {}
            None => copy("true", &[])?,
        }
    }
    Ok(())
}
