//! A run's pairs with their moves, as exports and pooled ratings need them.

use std::collections::HashMap;
use std::ops::Range;

use joust_core::erased::GameInfo;

use crate::error::Result;
use crate::job::PairResult;
use crate::job::exported::Origin;
use crate::plan::Seating;
use crate::store::{Store, StoredGame};

impl Store {
    /// Visits the counted pairs with these numbers, each with its games and their origins.
    pub(crate) fn each_whole_pair(
        &self,
        numbers: Range<u64>,
        game: Option<&GameInfo>,
        mut visit: impl FnMut(PairResult, Vec<(StoredGame, Origin)>) -> Result<()>,
    ) -> Result<()> {
        let mut origins: HashMap<[String; 2], Origin> = HashMap::new();
        self.each_result(numbers, |pair| {
            let seats = match &pair.games[..] {
                [only] if only.swapped => Seating::Second,
                [_] => Seating::First,
                _ => Seating::Swap,
            };
            let mut games = Vec::new();
            self.each_game(pair.number..pair.number + 1, |stored| {
                let of_players = || Origin::of(&self.definition, &stored.entrants, game);
                // A tuner may bring new options to every pair.
                let shared = match stored.entrants.iter().all(|entrant| entrant.options.is_empty())
                {
                    true => origins
                        .entry(stored.record.players.clone())
                        .or_insert_with(of_players)
                        .clone(),
                    false => of_players(),
                };
                let trace = self.trace(stored.pair, stored.game)?;
                let mut origin = Origin {
                    seats: Some(seats),
                    repeats_count: Some(pair.play_hash.is_none()),
                    views: trace.map(|trace| format!("v{:016x}", trace.digest.0)),
                    ..shared
                };
                let changes = self.definition.revision_changes.iter();
                let changes = changes.filter(|change| change.pair <= pair.number).count();
                if let Some(conditions) = origin.conditions.as_mut().filter(|_| changes > 0) {
                    *conditions += &format!("-{changes}");
                }
                games.push((stored, origin));
                Ok(())
            })?;
            visit(pair, games)
        })
    }
}
