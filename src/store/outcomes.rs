//! Who played each pair and how it ended, which is far quicker to read than its results.

use rusqlite::Row;

use super::{Store, json, upgrade};
use crate::error::Result;

/// So many rows are read well within a turn.
const PAIRS_IN_A_TURN: u64 = 10_000;

impl Store {
    /// Visits the number, the entrants and the first entrant's score of each counted pair, unchecked.
    pub(crate) fn each_outcome(&self, mut visit: impl FnMut(u64, Vec<String>, f64)) -> Result<()> {
        let names = if self.old.is_some() { upgrade::NAMES } else { "entrants" };
        for first in (0..self.counted).step_by(PAIRS_IN_A_TURN as usize) {
            let end = self.counted.min(first + PAIRS_IN_A_TURN);
            let query = format!(
                "SELECT pair, {names}, score FROM pairs WHERE pair >= {first} AND pair < {end}"
            );
            let read = |row: &Row| Ok((row.get(0)?, json(row, 1)?, row.get(2)?));
            for (pair, names, score) in self.all_rows(&query, read)? {
                visit(pair, names, score);
            }
        }
        Ok(())
    }
}
