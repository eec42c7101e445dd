//! Follows a run in its store, and prints and writes each pair as it is counted.

use std::path::Path;

use joust_core::erased::Rules;

use super::endings;
use super::files::{self, Writer};
use super::outputs::{OutputFile, Outputs, Style};
use super::scores::Scores;
use crate::competition;
use crate::error::Result;
use crate::job::PairResult;
use crate::plan::Definition;
use crate::stats::Verdict;
use crate::store::{Store, StoredGame};

/// OpenBench fails at any other byte than ASCII's, and stops reading at a blank line.
pub(super) fn print(line: &str) -> Result<()> {
    let is_plain = |letter: char| letter == ' ' || letter.is_ascii_graphic();
    let plain: String =
        line.chars().map(|letter| if is_plain(letter) { letter } else { '?' }).collect();
    crate::cli::print(plain + "\n")
}

/// Fishtest counts a crash or a loss on time for each line with one of these words in lower case.
pub(super) fn warn(text: &str) -> Result<()> {
    let words = ["disconnect", "stall", "on time", "timeout"];
    print(
        &words.iter().fold(format!("Warning; {text}"), |line, word| {
            line.replace(word, &word.to_uppercase())
        }),
    )
}

pub(super) struct Printer<'a> {
    rules: &'a dyn Rules,
    outputs: &'a Outputs,
    folder: &'a Path,
    scores: Scores<'a>,
    pgn: Option<Writer>,
    epd: Option<Writer>,
    games_per_pair: u64,
    planned_games: u64,
    pairs: u64,
    /// The pairs that the last ratings were of.
    rated_pairs: u64,
    repeats_told: u64,
    /// The game that ends the run, for lack of `-recover`.
    pub(super) breakdown: Option<String>,
}

impl<'a> Printer<'a> {
    /// Takes up the pairs that the folder has already, without printing them again.
    pub(super) fn new(
        definition: &'a Definition,
        rules: &'a dyn Rules,
        outputs: &'a Outputs,
        folder: &'a Path,
    ) -> Result<Self> {
        let (mut scores, store) = (Scores::new(definition, outputs), Store::find(folder)?);
        let pairs = store.as_ref().map_or(0, |store| store.counted);
        if let Some(store) = store {
            store.each_result(0..pairs, |pair| {
                scores.add(pair);
                Ok(())
            })?;
        }
        let open = |file: &OutputFile, extension| {
            let file = OutputFile { replaces: file.replaces && pairs == 0, ..file.clone() };
            Writer::open(&file, &definition.name, extension)
        };
        let mut pgn = outputs.pgn.as_ref().map(|file| open(file, "pgn")).transpose()?;
        pgn.iter_mut().filter(|_| outputs.prints_checksum).try_for_each(Writer::keep_checksum)?;
        let games_per_pair = definition.schedule.seats.games().into();
        Ok(Self {
            rules,
            outputs,
            folder,
            scores,
            pgn,
            epd: outputs.epd.as_ref().map(|file| open(file, "epd")).transpose()?,
            games_per_pair,
            planned_games: competition::of(definition).planned().saturating_mul(games_per_pair),
            pairs,
            rated_pairs: 0,
            repeats_told: 0,
            breakdown: None,
        })
    }

    pub(super) fn catch_up(&mut self) -> Result<()> {
        let Some(store) = Store::find(self.folder)? else { return Ok(()) };
        store.each_result(self.pairs..store.counted, |pair| self.add(&store, pair))
    }

    fn add(&mut self, store: &Store, pair: PairResult) -> Result<()> {
        let mut games = Vec::new();
        store.each_game(pair.number..pair.number + 1, |game| {
            games.push(game);
            Ok(())
        })?;
        if self.outputs.is_reversed {
            games.reverse();
        }
        let played = self.pairs * self.games_per_pair;
        (played + 1..)
            .zip(&games)
            .try_for_each(|(number, game)| self.add_game(store, number, game))?;
        self.scores.add(pair);
        self.pairs += 1;

        let is_due = |interval: u32, [before, after]: [u64; 2]| {
            before.checked_div(interval.into()) < after.checked_div(interval.into())
        };
        let games = [played, played + self.games_per_pair];
        let is_last = games[1] == self.planned_games;
        if self.outputs.style == Style::Cutechess
            && (is_last || is_due(self.outputs.score_interval, games))
        {
            print(&self.scores.score())?;
        }
        let counted = if self.scores.counts_pairs() { [self.pairs - 1, self.pairs] } else { games };
        if is_due(self.outputs.rating_interval, counted) {
            self.print_ratings(None)
        } else {
            Ok(())
        }
    }

    fn add_game(&mut self, store: &Store, number: u64, game: &StoredGame) -> Result<()> {
        let record = &game.record;
        let players = record.players.join(" vs ");
        print(&format!("Started game {number} of {} ({players})", self.planned_games))?;
        if let Some((mv, player)) = endings::illegal_move(record) {
            warn(&format!("Illegal move {mv} played by {player}"))?;
        }
        if let Some(pgn) = &mut self.pgn {
            pgn.write(&files::pgn(store, game, self.rules, self.outputs)?)?;
            if let Some(checksum) = pgn.checksum() {
                print(&format!("File {} has CRC32: {checksum:#x}", pgn.path.display()))?;
            }
        }
        if let Some(epd) = &mut self.epd {
            epd.write(&files::epd(record, self.rules).map_err(|error| store.damaged(error))?)?;
        }
        if !self.outputs.recovers && endings::is_breakdown(record) {
            self.breakdown.get_or_insert(format!("game {number}: {}", record.reason));
        }
        let (result, reason) = (endings::result(record), endings::reason(record));
        print(&format!("Finished game {number} ({players}): {result} {{{reason}}}"))
    }

    fn print_ratings(&mut self, verdict: Option<Verdict>) -> Result<()> {
        self.rated_pairs = self.pairs;
        // Each time the number has doubled, so as not to drown the rest.
        if self.scores.repeats() > 2 * self.repeats_told {
            self.warn_of_repeats()?;
        }
        self.scores.ratings(verdict)?.iter().try_for_each(|line| print(line))
    }

    fn warn_of_repeats(&mut self) -> Result<()> {
        self.repeats_told = self.scores.repeats();
        warn(&format!(
            "{} of {} pairs repeat earlier ones move for move. These lines count them, but the report and the end of an SPRT do not; use a larger book",
            self.repeats_told, self.pairs
        ))
    }

    /// Prints the last figures, unless they have just been.
    pub(super) fn finish(&mut self, verdict: Option<Verdict>) -> Result<()> {
        if self.scores.repeats() > self.repeats_told {
            self.warn_of_repeats()?;
        }
        if self.rated_pairs < self.pairs || verdict.is_some() {
            self.print_ratings(verdict)
        } else {
            Ok(())
        }
    }
}
