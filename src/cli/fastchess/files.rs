//! `-pgnout` and `-epdout`, which hold each of a run's games once, however often it is resumed.

use std::path::Path;

use joust_core::archive::Tags;
use joust_core::erased::Rules;
use joust_core::{GameRecord, Invalid, Opening};

use super::appender::{Appender, Layout, digest};
use super::endings;
use super::gist::gist;
use super::journal::{GameId, Journal};
use super::outputs::Outputs;
use super::printer::warn;
use super::session::Session;
use crate::error::{Error, Result};
use crate::executor::Event;
use crate::report::annotations;
use crate::store::{Store, StoredGame};
use crate::system::words::counted;

type Format = fn(&StoredGame, &dyn Rules, &Outputs) -> Result<String, Invalid>;

struct GameFile<'a> {
    rules: &'a dyn Rules,
    outputs: &'a Outputs,
    extension: &'static str,
    format: Format,
    appender: Appender,
    /// It lies in the run's folder, and so is opened only once the run has begun.
    journal: Option<Journal>,
}

impl GameFile<'_> {
    fn text(&self, game: &StoredGame) -> Result<String> {
        let text = (self.format)(game, self.rules, self.outputs);
        text.map_err(|cause| Error::writing(&self.appender.path, cause))
    }

    fn write(&mut self, game: &StoredGame) -> Result<()> {
        let text = self.text(game)?;
        let Some(journal) = &mut self.journal else { return self.appender.write(text.as_bytes()) };
        let id = [game.pair, game.game];
        journal.enter(id, self.appender.length(), digest(text.as_bytes()))?;
        // Another run may later write the same line, which must not be taken for this game.
        self.appender.write(text.as_bytes()).inspect_err(|_| journal.take_back())
    }

    /// Opens the journal, and writes those of the `earlier` games that the file lacks.
    fn catch_up(&mut self, earlier: &[GameId], session: &Session) -> Result<()> {
        let path = session.folder.join(format!(".{}-journal", self.extension));
        let journal = self.journal.insert(Journal::open(path, session.resumes)?);
        if earlier.is_empty() {
            return Ok(());
        }
        let is_readable = self.appender.is_plain_file;
        let length = self.appender.length();
        let (entered, start) = journal.digests(is_readable.then_some(length))?;
        // Other runs' games lie before this one's first, unless an edit has moved that.
        let start = start.filter(|&start| self.appender.has_record_at(start)).unwrap_or(0);
        // A run without journals may have written games before its first entry.
        self.appender.disown_before(if session.has_journals { start } else { 0 });
        let mut unmatched = earlier.to_vec();
        unmatched.retain(|id| {
            let mut digests = entered.get(id).into_iter().flatten();
            !digests.any(|&digest| !is_readable || self.appender.claim(digest))
        });
        let mut edited = self.appender.unclaimed_gists();
        let mut claim_edited = |gist| {
            let count = edited.get_mut(&gist).filter(|count| **count > 0);
            count.map(|count| *count -= 1).is_some()
        };
        let store = Store::open(&session.folder)?;
        let mut repeated = 0;
        for id @ [pair, number] in unmatched {
            let games = store.games_of(pair)?;
            let Some(game) = games.get(number as usize) else { continue };
            let text = self.text(game)?;
            let was_written = entered.contains_key(&id);
            // Without a journal, a game is known only by the text that it has now.
            let is_held = if was_written {
                gist(self.appender.layout, text.as_bytes()).is_some_and(&mut claim_edited)
            } else {
                !session.has_journals && self.appender.claim(digest(text.as_bytes()))
            };
            if !is_held {
                repeated += usize::from(was_written);
                self.write(game)?;
            }
        }
        if repeated == 0 || length == 0 {
            return Ok(());
        }
        let (path, games) = (self.appender.path.display(), counted(repeated, "game"));
        warn(&format!("{path} no longer had {games} that this run wrote to it, now added again"))
    }
}

/// Writes a run's files as it goes on. That does not depend on whether anybody reads what is printed.
pub(super) struct Files<'a> {
    outputs: &'a Outputs,
    session: &'a Session,
    files: Vec<GameFile<'a>>,
    /// The games of earlier launches, until the files have caught up with them.
    earlier: Option<Vec<GameId>>,
}

impl<'a> Files<'a> {
    /// A file without a path is named as the `run` is.
    pub(super) fn open(
        run: &str,
        rules: &'a dyn Rules,
        outputs: &'a Outputs,
        session: &'a Session,
    ) -> Result<Self> {
        let kinds: [(_, _, _, Format); 2] = [
            (&outputs.pgn, "pgn", Layout::PgnGames, pgn),
            (&outputs.epd, "epd", Layout::Lines, epd),
        ];
        let mut files = Vec::new();
        for (wanted, extension, layout, format) in kinds {
            let Some(wanted) = wanted else { continue };
            let name = format!("{run}.{extension}");
            let mut appender = Appender::open(wanted, &name, layout, session.resumes)?;
            if extension == "pgn" && outputs.prints_checksum {
                appender.keep_checksum()?;
            }
            files.push(GameFile { rules, outputs, extension, format, appender, journal: None });
        }
        Ok(Self { outputs, session, files, earlier: Some(Vec::new()) })
    }

    pub(super) fn take(&mut self, event: Event) -> Result<()> {
        match event {
            Event::CountedEarlier(pair) => {
                let games = self.outputs.in_order(0..pair.result.games.len() as u64);
                let ids = games.into_iter().map(|game| [pair.number(), game]);
                self.earlier.get_or_insert_default().extend(ids);
            }
            // Only now is the run known to be this one.
            Event::Progress(_) | Event::NothingToPlay(_) => {
                let Some(earlier) = self.earlier.take() else { return Ok(()) };
                self.session.save()?;
                for file in &mut self.files {
                    file.catch_up(&earlier, self.session)?;
                }
            }
            Event::Counted(pair) => {
                for game in self.outputs.in_order(&pair.games) {
                    self.files.iter_mut().try_for_each(|file| file.write(game))?;
                }
            }
            Event::Note(_) | Event::Warning(_) => {}
        }
        Ok(())
    }

    /// The PGN file and its checksum, where that is wanted.
    pub(super) fn checksum(&self) -> Option<(&Path, u32)> {
        self.files.iter().find_map(|file| Some((&*file.appender.path, file.appender.checksum()?)))
    }
}

fn pgn(game: &StoredGame, rules: &dyn Rules, outputs: &Outputs) -> Result<String, Invalid> {
    let mut annotations = annotations::of(rules, game);
    let mut record = GameRecord {
        event: outputs.event.clone().unwrap_or_else(|| game.record.event.clone()),
        round: (game.pair + 1).to_string(),
        reason: endings::reason(&game.record, &game.cause),
        ..game.record.clone()
    };
    let termination = endings::termination_tag(&game.record, &game.cause).map(str::to_owned);
    let own = [("Site", outputs.site.clone()), ("Termination", termination)];
    annotations
        .headers
        .extend(own.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))));
    (annotations.notation, annotations.minimal) = (outputs.notation, outputs.is_minimal);
    // OpenBench would take the words of a second comment for moves.
    annotations.remarks.resize(record.moves.len(), String::new());
    if let Some(last) = annotations.remarks[record.opening_length..].last_mut() {
        last.extend([if last.is_empty() { "" } else { ", " }, &std::mem::take(&mut record.reason)]);
    }
    rules.write_annotated("pgn", &record, &Tags::new(), &annotations)
}

/// The game's last position.
fn epd(game: &StoredGame, rules: &dyn Rules, _: &Outputs) -> Result<String, Invalid> {
    let record = &game.record;
    let moves = record.moves.iter().map(|mv| mv.text.clone()).collect();
    let position = rules.open(&Opening { start: record.start.clone(), moves })?.position();
    let fields: Vec<&str> = position.split(' ').collect();
    Ok(format!("{} hmvc {}; fmvn {};\n", fields[..4].join(" "), fields[4], fields[5]))
}
