//! The seats and pictures of games that a rules program refereed.

use miniz_oxide::{deflate, inflate};
use rusqlite::{Connection, params};

use super::rows::only_row;
use super::{Store, write};
use crate::error::{Result, Source};
use crate::job::Trace;

const FASTEST: u8 = 1;
/// JSON may take six bytes for each of a replay's.
const MAX_INFLATED_BYTES: usize = 128 << 20;
/// A shorter trace is kept as it is, since setting up the compression costs more than a quick game's moves.
const LEAST_BYTES_TO_COMPRESS: usize = 512;

pub(super) fn insert(connection: &Connection, id: u64, trace: &Trace) -> rusqlite::Result<()> {
    let mut bytes = write::text(trace)?.into_bytes();
    if bytes.len() >= LEAST_BYTES_TO_COMPRESS {
        bytes = deflate::compress_to_vec_zlib(&bytes, FASTEST);
    }
    let mut statement = connection.prepare_cached("INSERT OR REPLACE INTO traces VALUES (?, ?)")?;
    statement.execute(params![id, bytes]).map(drop)
}

pub(super) fn read(
    connection: &Connection,
    store: &Store,
    pair: u64,
    game: u64,
) -> Result<Option<Trace>, Source> {
    if !store.has_traces() {
        return Ok(None);
    }
    let query = "SELECT trace FROM traces WHERE id = ?";
    let trace = only_row(connection, query, store.game_id(pair, game), |row| {
        let bytes = row.get_ref(0)?.as_blob()?;
        // No zlib stream begins with a brace.
        if bytes.starts_with(b"{") {
            return Ok(serde_json::from_slice::<Trace>(bytes).ok());
        }
        let json = inflate::decompress_to_vec_zlib_with_limit(bytes, MAX_INFLATED_BYTES).ok();
        Ok(json.and_then(|json| serde_json::from_slice::<Trace>(&json).ok()))
    })?;
    let count = store.definition.players.count;
    let trace = trace.filter(|trace| trace.seats.iter().all(|&seat| seat < count));
    Ok(Some(trace.ok_or("its pictures cannot be read")?))
}

impl Store {
    pub(super) fn has_traces(&self) -> bool {
        self.definition.description().is_some()
    }

    /// A game's trace, where the rules are a program.
    pub(crate) fn trace(&self, pair: u64, game: u64) -> Result<Option<Trace>> {
        if !self.has_traces() {
            return Ok(None);
        }
        let trace = self.read(|connection| read(connection, self, pair, game))?;
        trace.map_err(|cause| self.damaged_pair(pair, cause))
    }
}
