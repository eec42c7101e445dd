//! Formats 1 and 2, which this module alone knows.
//!
//! A reader gets such a run as if it had the present format, and the file is not changed. A run
//! that goes on has it rewritten first.

mod definition;
mod pairs;
pub(super) mod texts;

use std::path::PathBuf;
use std::sync::Arc;

use joust_core::erased::GameInfo;
use rusqlite::Connection;

pub(super) use self::pairs::{GAMES, IDS_PER_PAIR, MOVES, NAMES, OldLayout, exits, seats};
use super::connection::Writer;
use super::rewrite::Contents;
use super::{FolderLock, Store, json};
use crate::competition::{self, Phase, Scheduler};
use crate::error::{Error, Result, Source};
use crate::history::Withdrawal;
use crate::job::EngineVersion;
use crate::system::files::Disk;

/// The run with as much of its history as its definition held.
pub(super) fn load(connection: &Connection, path: PathBuf) -> Result<Store, Source> {
    let read = |row: &rusqlite::Row| Ok((row.get::<_, i64>(0)?, json(row, 1)?, row.get(2)?));
    let (id, stored, counted) =
        connection.query_row("SELECT id, definition, counted FROM run", [], read)?;
    let (definition, mut history) = definition::split(stored)?;
    history.inherited = history.inherited.min(counted);
    let versions = history.all_engines(&definition).map(EngineVersion::of).map(Arc::new).collect();
    let old = Some(OldLayout::new(&definition, &history));
    Ok(Store {
        path,
        definition,
        history,
        versions,
        old,
        id: id as u64,
        counted,
        launch_count: None,
    })
}

/// Works out what an earlier format did not store, by taking the competition through the pairs.
/// Damage stops that short, and is named when the pairs are read.
pub(super) fn with_history(mut store: Store) -> Result<Store> {
    if store.old.is_none() {
        return Ok(store);
    }
    let definition = &store.definition;
    let decides_nothing = definition.goal.has_fixed_pairings() && definition.contest.is_none();
    if decides_nothing && store.history.inherited == 0 {
        let games = store.counted.saturating_mul(definition.schedule.seats.games().into());
        store.history.is_complete = games >= competition::planned_games(definition)?;
        return Ok(store);
    }
    let mut round_starts = Vec::new();
    let mut note_round = |scheduler: &Scheduler| {
        if let Some(Phase::Round { number, .. }) = scheduler.phase() {
            // The first round begins at pair 0.
            round_starts.resize(round_starts.len().max(number as usize - 1), scheduler.counted());
        }
    };
    let mut followed = store.follow(definition, &store.history, 0, &mut note_round)?;
    let mut history = followed.scheduler.sum_up()?.clone();
    if definition.contest.is_some() {
        for withdrawal in store.withdrawals_by_walkovers() {
            if !history.is_withdrawn(&withdrawal.engine) {
                history.withdrawals.push(withdrawal);
            }
        }
    }
    store.history = history;
    store.old.iter_mut().for_each(|old| old.round_starts.clone_from(&round_starts));
    Ok(store)
}

impl Store {
    /// The withdrawals that show in walkovers, even where the forfeits that led to them are lost.
    fn withdrawals_by_walkovers(&self) -> Vec<Withdrawal> {
        let query = "SELECT reason, min(id) / 2 FROM moves JOIN games ON id = 2 * pair + game
            WHERE termination = 'resign' AND reason LIKE '% was withdrawn' GROUP BY reason";
        let walkovers = self.all_rows(query, |row| <(String, u64)>::try_from(row));
        let withdrawal = |(reason, first): (String, u64)| {
            let engine = reason.strip_suffix(" was withdrawn")?.to_owned();
            Some(Withdrawal { engine, pair: first.checked_sub(1)?, game: 0, former_limit: None })
        };
        walkovers.unwrap_or_default().into_iter().filter_map(withdrawal).collect()
    }

    /// Brings the file into the present format. If that fails or is cut short, the file is as it was.
    pub(crate) fn upgrade(self, _: &FolderLock, game: &GameInfo) -> Result<()> {
        if self.old.is_none() {
            return Ok(());
        }
        let contents = Contents {
            pairs: (0..self.counted).chain(self.early_pairs()?).collect(),
            counted: self.counted,
            history: self.history.clone(),
            memories: self.learnt_memories()?,
        };
        let draft = self.draft(&contents, game)?;
        let replaced = self.empty_log().and_then(|()| self.replace_with(draft));
        replaced.map_err(|cause| Error::writing(&self.path, cause))
    }

    /// Moves whatever a killed run left in the write-ahead log into the file itself.
    fn empty_log(&self) -> Result<(), Source> {
        let writer = Writer::open(&self.path, Disk::of(self.folder()))?;
        Ok(writer.connection.execute_batch("PRAGMA journal_mode = DELETE")?)
    }
}
