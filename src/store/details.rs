//! The times, search info and collapses of annotated games.

use rusqlite::{Connection, params};

use super::upgrade::texts;
use super::{Store, StoredGame, json};
use crate::error::Result;
use crate::job::{GameDetails, MoveInfo, StoredCollapse};

pub(super) fn insert(
    connection: &Connection,
    id: u64,
    details: &GameDetails,
) -> rusqlite::Result<()> {
    let GameDetails { started, ended, moves, collapse, .. } = details;
    let fall = collapse.as_ref().map(|collapse| collapse.fall);
    let collapse = collapse.as_ref().and_then(|collapse| serde_json::to_string(collapse).ok());
    let remarks = serde_json::to_string(moves).ok().filter(|_| !moves.is_empty());
    let mut statement =
        connection.prepare_cached("REPLACE INTO details VALUES (?, ?, ?, ?, ?, ?)")?;
    statement.execute(params![id, started, ended, fall, collapse, remarks]).map(drop)
}

fn rows<T>(
    connection: &Connection,
    query: &str,
    values: impl rusqlite::Params,
    read: impl FnMut(&rusqlite::Row) -> rusqlite::Result<T>,
) -> rusqlite::Result<Vec<T>> {
    // In the earlier formats only some runs have the table.
    let table = "SELECT 1 FROM sqlite_schema WHERE name = 'details'";
    if !connection.prepare_cached(table)?.exists([])? {
        return Ok(Vec::new());
    }
    connection.prepare_cached(query)?.query_map(values, read)?.collect()
}

pub(super) fn read(
    connection: &Connection,
    store: &Store,
    id: u64,
) -> rusqlite::Result<Option<GameDetails>> {
    let query = "SELECT started, ended, remarks, collapse FROM details WHERE id = ?";
    let mut found = rows(connection, query, [id], |row| {
        Ok(GameDetails {
            started: row.get(0)?,
            ended: row.get(1)?,
            moves: if store.old.is_some() {
                let remarks: Option<Vec<String>> = json(row, 2)?;
                remarks.iter().flatten().map(|remark| texts::move_info(remark)).collect()
            } else {
                json::<Option<_>>(row, 2)?.unwrap_or_default()
            },
            collapse: json(row, 3)?,
            ..GameDetails::default()
        })
    })?;
    Ok(found.pop())
}

impl StoredGame {
    /// What was kept of each move's search. The list may end before the moves do.
    pub(crate) fn move_infos(&self) -> &[MoveInfo] {
        self.details.as_ref().map_or(&[], |details| &details.moves)
    }
}

impl Store {
    /// The deepest collapses in the counted pairs.
    pub(crate) fn collapses(&self, most: u64) -> Result<Vec<StoredCollapse>> {
        let query = "SELECT id / ?1, id % ?1, collapse FROM details
            WHERE fall IS NOT NULL AND +id < ?1 * ?2 ORDER BY fall DESC, id LIMIT ?3";
        let collapse = |row: &rusqlite::Row| {
            Ok(StoredCollapse { pair: row.get(0)?, game: row.get(1)?, collapse: json(row, 2)? })
        };
        self.read(|connection| {
            rows(connection, query, [self.ids_per_pair(), self.counted, most], collapse)
        })?
        .map_err(|cause| self.damaged_part("the list of collapses".to_owned(), cause))
    }
}
