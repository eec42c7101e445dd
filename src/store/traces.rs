//! The seats and pictures of games that a rules program refereed. Only such runs have the table.

use miniz_oxide::{deflate, inflate};
use rusqlite::{Connection, OptionalExtension, params};

use super::Store;
use crate::error::Result;
use crate::job::Trace;

/// `id` is that of `moves`, and `trace` is JSON, deflated with zlib.
pub(super) const CREATE: &str =
    "CREATE TABLE IF NOT EXISTS traces (id INTEGER PRIMARY KEY, trace BLOB NOT NULL)";
const FASTEST: u8 = 1;
const MAX_INFLATED_BYTES: usize = 64 << 20;

pub(super) fn insert(connection: &Connection, id: u64, trace: &Trace) -> rusqlite::Result<()> {
    let json = serde_json::to_vec(trace)
        .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?;
    let mut statement = connection.prepare_cached("INSERT OR REPLACE INTO traces VALUES (?, ?)")?;
    statement.execute(params![id, deflate::compress_to_vec_zlib(&json, FASTEST)]).map(drop)
}

impl Store {
    /// A game's trace, where the rules are a program.
    pub(crate) fn trace(&self, pair: u64, game: u64) -> Result<Option<Trace>> {
        if self.definition.rules_program.is_none() {
            return Ok(None);
        }
        let query = "SELECT trace FROM traces WHERE id = ?1";
        let bytes = self
            .read(|connection| connection.query_row(query, [2 * pair + game], |row| row.get(0)))?;
        let bytes: Option<Vec<u8>> =
            bytes.optional().map_err(|cause| self.damaged_pair(pair, cause))?;
        let trace = bytes.and_then(|bytes| {
            let json = inflate::decompress_to_vec_zlib_with_limit(&bytes, MAX_INFLATED_BYTES);
            serde_json::from_slice::<Trace>(&json.ok()?).ok()
        });
        let trace = trace.filter(|trace| trace.seats.iter().all(|&seat| seat < 2));
        trace.map(Some).ok_or_else(|| self.damaged_pair(pair, "its pictures cannot be read"))
    }
}
