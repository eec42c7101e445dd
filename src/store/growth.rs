//! Taking a run's stored pairs into a changed schedule.

use rusqlite::Connection;

use super::repair::ROWS_OF_PAIR;
use super::{GROWN_FORMAT, all_rows};

/// Counts the first so many stored pairs. A gap among them is no job of the new schedule, so the
/// last pairs move into the gaps.
pub(super) fn inherit(connection: &Connection, pairs: u64) -> rusqlite::Result<()> {
    connection.pragma_update(None, "user_version", GROWN_FORMAT)?;
    let counted: u64 = connection.query_row("SELECT counted FROM run", [], |row| row.get(0))?;
    if counted >= pairs {
        return Ok(());
    }
    let query = format!("SELECT pair FROM pairs WHERE pair >= {counted} ORDER BY pair");
    let stored: Vec<u64> = all_rows(connection, &query, |row| row.get(0))?;
    let gaps = (counted..pairs).filter(|pair| stored.binary_search(pair).is_err());
    for (gap, &last) in gaps.zip(stored.iter().rev()) {
        for (table, rows) in ROWS_OF_PAIR {
            let change =
                if rows.starts_with("id") { "id = id - 2 * (?1 - ?2)" } else { "pair = ?2" };
            if connection.table_exists(None, table)? {
                connection
                    .execute(&format!("UPDATE {table} SET {change} WHERE {rows}"), [last, gap])?;
            }
        }
    }
    connection.execute("UPDATE run SET counted = ?", [pairs]).map(drop)
}
