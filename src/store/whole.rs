//! A run's pairs with their moves, as exports and pooled ratings need them.

use std::collections::HashMap;
use std::ops::Range;

use joust_core::erased::GameInfo;
use rusqlite::Connection;

use super::{Store, StoredGame, rows};
use crate::error::{Result, Source};
use crate::job::PairResult;
use crate::job::exported::Origin;
use crate::plan::Seating;

fn read(
    connection: &Connection,
    store: &Store,
    number: u64,
) -> Result<(PairResult, Vec<StoredGame>), Source> {
    Ok((rows::result(connection, store, number)?, rows::games(connection, store, number)?))
}

impl Store {
    /// Visits the pairs with these numbers, each with its games and their origins. Those of a
    /// withdrawn entrant do not count, and are visited only if asked for alone.
    pub(crate) fn each_whole_pair(
        &self,
        numbers: Range<u64>,
        game: Option<&GameInfo>,
        mut visit: impl FnMut(PairResult, Vec<(StoredGame, Origin)>) -> Result<()>,
    ) -> Result<()> {
        let mut known: HashMap<[String; 2], Origin> = HashMap::new();
        let withdrawals =
            if numbers.end == numbers.start + 1 { Vec::new() } else { self.withdrawals()? };
        self.each_pair(numbers, read, |number, whole| {
            let (pair, games) = whole?;
            if withdrawals.iter().any(|withdrawal| pair.names.contains(&withdrawal.engine)) {
                return Ok(());
            }
            let seats = match &pair.games[..] {
                [only] if only.swapped => Seating::Second,
                [_] => Seating::First,
                _ => Seating::Swap,
            };
            let changes = self.definition.revision_changes.iter();
            let changes = changes.filter(|change| change.pair <= number).count();
            let with_origin = |stored: StoredGame| {
                let of_players = || Origin::of(&self.definition, &stored.entrants, game);
                // A tuner may bring new options to every pair.
                let mut origin =
                    match stored.entrants.iter().all(|entrant| entrant.options.is_empty()) {
                        true => known
                            .entry(stored.record.players.clone())
                            .or_insert_with(of_players)
                            .clone(),
                        false => of_players(),
                    };
                origin.seats = Some(seats);
                origin.repeats_count = Some(pair.play_hash.is_none());
                // The letter keeps a spreadsheet from taking it for a number.
                let views = pair.play_hash.filter(|_| self.definition.rules_program.is_some());
                origin.views = views.map(|hash| format!("v{hash:016x}"));
                origin.revisions = (changes > 0).then_some(changes);
                (stored, origin)
            };
            let games = games.into_iter().map(with_origin).collect();
            visit(pair, games)
        })
    }
}
