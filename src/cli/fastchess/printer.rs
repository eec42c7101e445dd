//! Prints each pair of a run as it is counted.

use super::endings;
use super::files::Files;
use super::outputs::{Outputs, Style};
use super::scores::Scores;
use crate::competition;
use crate::error::Result;
use crate::executor::{CountedPair, Event, Note, Warning};
use crate::plan::Definition;
use crate::stats::Verdict;
use crate::store::StoredGame;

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
    outputs: &'a Outputs,
    scores: Scores<'a>,
    games_per_pair: u64,
    planned_games: u64,
    pairs: u64,
    /// The pairs that the last ratings were of.
    rated_pairs: u64,
    repeats_told: u64,
    /// The pair and the game that end the run, for lack of `-recover`.
    pub(super) breakdown: Option<(u64, String)>,
}

impl<'a> Printer<'a> {
    pub(super) fn new(definition: &'a Definition, outputs: &'a Outputs) -> Result<Self> {
        let games_per_pair = definition.schedule.seats.games().into();
        Ok(Self {
            outputs,
            scores: Scores::new(definition, outputs),
            games_per_pair,
            planned_games: competition::planned_games(definition)?,
            pairs: 0,
            rated_pairs: 0,
            repeats_told: 0,
            breakdown: None,
        })
    }

    /// The `files` must have taken the event already.
    pub(super) fn show(&mut self, event: Event, files: &Files) -> Result<()> {
        match event {
            Event::Counted(pair) => self.print_pair(pair, files),
            Event::CountedEarlier(pair) => {
                self.count(pair);
                Ok(())
            }
            // A forfeit is told once, in its game's own line.
            Event::Warning(Warning::Forfeit { .. }) => Ok(()),
            Event::Warning(warning) => warn(&warning.to_string()),
            // Scripts take a warning on standard output for a fault.
            Event::Note(note @ (Note::LeftOut { .. } | Note::Unchanged { .. })) => {
                crate::cli::say(format_args!("note: {note}"));
                Ok(())
            }
            Event::Note(note) => warn(&note.to_string()),
            Event::Progress(_) | Event::NothingToPlay(_) => Ok(()),
        }
    }

    fn count(&mut self, pair: &CountedPair) {
        self.scores.add(&pair.result);
        self.pairs += 1;
    }

    fn print_pair(&mut self, pair: &CountedPair, files: &Files) -> Result<()> {
        let games = self.outputs.in_order(&pair.games);
        let played = self.pairs * self.games_per_pair;
        for (number, game) in (played + 1..).zip(games) {
            self.print_game(number, game, files)?;
        }
        self.count(pair);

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

    fn print_game(&mut self, number: u64, game: &StoredGame, files: &Files) -> Result<()> {
        let record = &game.record;
        let players = record.players.join(" vs ");
        print(&format!("Started game {number} of {} ({players})", self.planned_games))?;
        if let Some((mv, player)) = endings::illegal_move(record, &game.cause) {
            warn(&format!("Illegal move {mv} played by {player}"))?;
        }
        if let Some((path, checksum)) = files.checksum() {
            print(&format!("File {} has CRC32: {checksum:#x}", path.display()))?;
        }
        if !self.outputs.recovers && endings::is_breakdown(record, &game.cause) {
            self.breakdown.get_or_insert((game.pair, format!("game {number}: {}", record.reason)));
        }
        let (result, reason) = (endings::result(record), endings::reason(record, &game.cause));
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
            "{} of {} pairs repeat earlier ones, or their results. These lines count them, but the report and the end of an SPRT do not; use a larger book",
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
