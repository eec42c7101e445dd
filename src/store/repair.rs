//! Taking damaged pairs out of a store, so that its run plays them again.

use std::collections::BTreeSet;

use joust_core::Invalid;
use joust_core::erased::GameInfo;
use rusqlite::Connection;

use super::connection::companion;
use super::rewrite::{Contents, remove_companions};
use super::{FolderLock, Store, rows};
use crate::error::{Error, Result, Source};
use crate::history::Continuation;
use crate::job::PlayedGame;
use crate::plan::Definition;

/// What a look at every row has found.
#[derive(Default)]
struct Survey {
    sound: BTreeSet<u64>,
    damaged: BTreeSet<u64>,
    /// The sound pairs in which a bot learnt, and that can be played again.
    taught: Vec<u64>,
}

impl Store {
    /// Gives the pairs that it has taken out, or `None` if nothing is damaged.
    ///
    /// `check_game` and `check_report` find what only the game's rules and bots can.
    pub(crate) fn repair(
        self,
        _: &FolderLock,
        next: &Continuation,
        game: &GameInfo,
        check_game: impl Fn(&PlayedGame) -> Result<(), Invalid>,
        check_report: impl Fn(&Self) -> Result<()>,
    ) -> Result<Option<Vec<u64>>> {
        let Survey { mut sound, mut damaged, taught } =
            self.survey(&next.definition, check_game)?;
        let followed = self.follow(&next.definition, &next.history, 0, &mut |_| {})?;
        if matches!(followed.is_whole, Ok(false)) {
            damaged.insert(followed.scheduler.counted());
        }
        let verdict = |connection: &Connection| {
            connection.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0))
        };
        let pages_are_sound = self.read(verdict)?.is_ok_and(|verdict| verdict == "ok");
        let mut memories = self.learnt_memories().unwrap_or_default();
        let has_memories = taught.is_empty() || !memories.is_empty();
        if damaged.is_empty() && pages_are_sound && has_memories && check_report(&self).is_ok() {
            return Ok(None);
        }
        // Only a bot's latest memory is stored, so it has to learn again from its first game on.
        damaged.extend(taught);
        sound.retain(|pair| !damaged.contains(pair));
        memories.retain(|(names, _)| names.iter().any(|name| next.history.is_retired(name)));

        let mut history = self.history.clone();
        history.earlier_ends = history.ends(&self.definition, self.counted);
        history.is_complete = false;
        if self.definition.goal.can_inherit() {
            let stored = sound.iter().chain(&damaged).filter(|&&pair| pair < self.counted);
            let end = stored.max().map_or(0, |last| last + 1);
            history.counted_before_repair = history.counted_before_repair.max(end);
        }
        let is_kept = |pair: &u64| sound.contains(pair) || history.stays_empty(*pair);
        let counted = (0..self.counted).take_while(is_kept).count() as u64;
        self.each_pair(damaged.iter().copied(), rows::matchup, |pair, matchup| {
            history.gaps.insert(pair, matchup.ok());
            Ok(())
        })?;
        let contents = Contents { pairs: sound.into_iter().collect(), counted, history, memories };
        let draft = self.draft(&contents, game)?;
        let replaced = self.back_up().and_then(|()| self.replace_with(draft));
        replaced.map_err(|cause| Error::writing(&self.path, cause))?;
        Ok(Some(damaged.into_iter().collect()))
    }

    fn survey(
        &self,
        definition: &Definition,
        check_game: impl Fn(&PlayedGame) -> Result<(), Invalid>,
    ) -> Result<Survey> {
        // The count may itself be what is damaged.
        let end = self.all_rows("SELECT max(pair) + 1 FROM pairs", |row| row.get::<_, u64>(0));
        let end = end.map_or(u64::MAX, |end| end[0].max(self.history.inherited));
        let early = self.early_pairs().unwrap_or_default();
        let pairs = self.without_gaps(0..self.counted.min(end)).chain(early.iter().copied());
        let mut survey = Survey::default();
        self.each_pair(pairs, rows::played, |number, played| {
            let is_sound = |(_, games): &(_, Vec<PlayedGame>)| {
                games.iter().all(|game| check_game(game).is_ok())
            };
            let Some((pair, _)) = played.ok().filter(is_sound) else {
                survey.damaged.insert(number);
                return Ok(());
            };
            survey.sound.insert(number);
            let engines = pair.result.entrants.iter().map(|it| definition.find_engine(&it.engine));
            let engines: Option<Vec<_>> = engines.collect();
            if engines.is_some_and(|engines| engines.iter().any(|engine| engine.learns())) {
                survey.taught.push(number);
            }
            Ok(())
        })?;
        Ok(survey)
    }

    /// Keeps the store as it is before a repair, under a name that is still free.
    fn back_up(&self) -> Result<(), Source> {
        let mut backup = self.folder().join("damaged.sqlite");
        for number in 2.. {
            if !backup.exists() {
                break;
            }
            backup.set_file_name(format!("damaged-{number}.sqlite"));
        }
        remove_companions(&backup);
        std::fs::copy(&self.path, &backup)?;
        let log = companion(&self.path, "-wal");
        if log.exists() {
            std::fs::copy(log, companion(&backup, "-wal"))?;
        }
        Ok(())
    }
}
