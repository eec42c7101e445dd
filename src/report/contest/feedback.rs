//! The page that is handed back to an entrant.
//!
//! It tells nothing of the run's seed, of the organiser's folders or of how a rival searched.

use std::collections::HashMap;
use std::sync::LazyLock;

use joust_core::Table;
use joust_core::erased::Rules;
use regex::Regex;

use super::Entrant;
use crate::error::Result;
use crate::job::{Cause, GameResult};
use crate::report::site::browser::{OwnGame, Selection};
use crate::report::site::page::{self, Feedback};
use crate::report::text::columns::Columns;
use crate::report::text::prose::{counted, percent};
use crate::report::text::tables::{rating_cells, rating_unit, shown_rating};
use crate::standings::Figures;
use crate::store::{Store, StoredGame};

const MOST_GAMES: usize = 50;
/// While a run goes on its pages are written again and again.
const MOST_GAMES_WHILE_RUNNING: usize = 2;
const MOST_TRACEBACKS: usize = 5;

/// The folders at the start of a whole path. Their names may hold spaces and quotes, but end in none.
static FOLDERS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?m)(^|[\s"'`(=]|file://)/(?:(?:[^/\s"`:*][^/\n"`:*]*)?[^/\s"'`(=:*]/)+"#)
        .expect("the pattern is valid")
});

/// The first of an entrant's lost games, by pair and game.
#[derive(Default)]
struct Losses {
    forfeits: Vec<[u64; 2]>,
    others: Vec<[u64; 2]>,
    count: u64,
}

/// What the pages of all entrants are made from.
pub(super) struct Pages<'a> {
    figures: &'a Figures,
    store: &'a Store,
    rules: Option<&'a dyn Rules>,
    losses: HashMap<String, Losses>,
    most_games: usize,
}

impl<'a> Pages<'a> {
    pub(super) fn new(
        figures: &'a Figures,
        store: &'a Store,
        rules: Option<&'a dyn Rules>,
    ) -> Result<Self> {
        let most_games = if figures.complete { MOST_GAMES } else { MOST_GAMES_WHILE_RUNNING };
        Ok(Self { figures, store, rules, losses: losses(store, most_games)?, most_games })
    }

    pub(super) fn page_of(&self, entrant: &Entrant) -> Result<String> {
        let engine = &entrant.standing.engine;
        let games = self.lost_games(engine)?;
        let forfeited = games.iter().filter_map(|stored| match stored.exit_of(engine)? {
            Cause::Forfeit(forfeit) => Some((stored, forfeit)),
            _ => None,
        });
        let clean = |text: &str| without_folders(text, entrant.name);
        let forfeits = Columns::new("Forfeits", forfeited.clone())
            .text("game", |(stored, _)| game_id(stored))
            .text("kind", |(_, forfeit)| forfeit.cause.termination().name())
            .text("cause", |(_, forfeit)| clean(&forfeit.message));

        let mut outputs = Vec::<(String, String)>::new();
        for (stored, forfeit) in forfeited {
            let text = clean(&forfeit.stderr.join("\n"));
            if !text.is_empty() && outputs.iter().all(|(_, earlier)| *earlier != text) {
                outputs.push((format!("Its standard error in game {}", game_id(stored)), text));
            }
        }
        outputs.truncate(MOST_TRACEBACKS);
        let verdict = clean(&self.verdict(entrant));
        let (headline, details) = verdict.split_once('\n').unwrap_or((&verdict, ""));
        if !details.is_empty() {
            let lines = details.lines().map(|line| line.strip_prefix("stderr: ").unwrap_or(line));
            outputs.insert(0, ("What went wrong".to_owned(), Vec::from_iter(lines).join("\n")));
        }
        let feedback = Feedback {
            headline,
            outputs,
            forfeits: forfeits.table(),
            results: results(self.figures, engine),
            games: self.selection(entrant, &games)?,
        };
        Ok(page::of_entrant(engine, self.figures, feedback))
    }

    /// The game that it was withdrawn for, its other forfeits, and then its other losses.
    fn lost_games(&self, engine: &str) -> Result<Vec<StoredGame>> {
        let Some(own) = self.losses.get(engine) else { return Ok(Vec::new()) };
        let withdrawal = self.store.history.withdrawals.iter().find(|it| it.engine == engine);
        let last = withdrawal.map(|withdrawal| [withdrawal.pair, withdrawal.game]);
        let others = own.forfeits.iter().chain(&own.others).filter(|&&game| Some(game) != last);
        let mut games = Vec::new();
        for &[pair, game] in last.iter().chain(others).take(self.most_games) {
            if self.store.require_pair(pair).is_err() {
                continue;
            }
            let (result, stored) = self.store.whole_pair(pair)?;
            // A repair may have played the last game again, with another end.
            let own = result.entrants.iter().position(|entrant| entrant.name == engine);
            let is_lost =
                result.games.get(game as usize).zip(own).is_some_and(|(it, own)| has_lost(it, own));
            games.extend(stored.into_iter().filter(|it| it.game == game && is_lost));
        }
        Ok(games)
    }

    fn selection(&self, entrant: &Entrant, games: &[StoredGame]) -> Result<Option<Selection>> {
        let engine = &entrant.standing.engine;
        let (Some(rules), Some(own), [_, ..]) = (self.rules, self.losses.get(engine), games) else {
            return Ok(None);
        };
        let statement = match own.count {
            all if all == games.len() as u64 => "Every game that it lost is here.".to_owned(),
            all => format!("This page has {} of the {all} games that it lost.", games.len()),
        };
        let own_game = |stored: &StoredGame| OwnGame {
            pair: stored.pair,
            game: stored.game,
            seats: (0..stored.seats.len()).filter(|&it| stored.seats[it].name == *engine).collect(),
            reason: without_folders(&reason_for(engine, stored), entrant.name),
        };
        let games = Vec::from_iter(games.iter().map(own_game));
        Selection::of_games(self.store, rules, &games, statement).map(Some)
    }

    /// One line, and then any details.
    fn verdict(&self, Entrant { standing, .. }: &Entrant) -> String {
        let engine = &standing.engine;
        let withdrawal = self.store.history.withdrawals.iter().find(|it| it.engine == *engine);
        if let Some((withdrawal, contest)) = withdrawal.zip(self.store.definition.contest.as_ref())
        {
            let games = counted(withdrawal.limit(contest), "game");
            return format!("{engine} was withdrawn. It forfeited {games} in a row.");
        }
        if let Some(reason) = &standing.withdrawn {
            return format!("{engine} was withdrawn. It {reason}");
        }
        let elo = shown_rating(self.figures, standing);
        let [value, bounds] = rating_cells(self.figures, elo);
        let unit = rating_unit(self.figures);
        let rating = elo.value.map(|_| format!(" Its rating is {value} {unit} ({bounds})."));
        format!(
            "{engine} is number {} of {}, scoring {} in {}, with {}.{}",
            standing.rank.unwrap_or_default(),
            self.figures.ranked().count(),
            percent(standing.score),
            counted(standing.games, "game"),
            counted(standing.forfeits.values().sum::<u64>(), "forfeit"),
            rating.unwrap_or_default()
        )
    }
}

fn game_id(stored: &StoredGame) -> String {
    format!("{}.{}", stored.pair, stored.game)
}

/// Why a game ended, without anything that a rival said or wrote.
fn reason_for(engine: &str, stored: &StoredGame) -> String {
    let forfeiter = stored.seats.iter().find(|seat| seat.has_forfeited());
    match (stored.exit_of(engine), forfeiter) {
        (Some(Cause::Forfeit(forfeit)), _) => format!("{engine} {}", forfeit.message),
        (_, Some(rival)) => format!("{} forfeited", rival.name),
        _ => stored.record.reason.clone(),
    }
}

/// Whether an entrant played a game, and had no seat in first place.
fn has_lost(game: &GameResult, entrant: usize) -> bool {
    let own = game.seats.iter().filter(|seat| seat.entrant == entrant);
    own.map(|seat| game.outcome(seat)).reduce(f64::max) == Some(0.0)
}

fn losses(store: &Store, most: usize) -> Result<HashMap<String, Losses>> {
    let history = &store.history;
    let mut all = HashMap::<_, Losses>::new();
    store.each_result(0..store.counted, |pair| {
        if history.is_walkover(pair.number, &pair.entrants) {
            return Ok(());
        }
        let absent = history.absent_from(pair.number, &pair.entrants);
        for (index, entrant) in pair.entrants.iter().enumerate() {
            // A game that does not count is of concern only to the one that was withdrawn.
            let is_of_concern =
                !history.is_void(&pair.entrants) || history.is_withdrawn(&entrant.name);
            if absent.contains(&index) || !is_of_concern {
                continue;
            }
            for (number, game) in (0..).zip(&pair.games).filter(|(_, it)| has_lost(it, index)) {
                let own = all.entry(entrant.name.clone()).or_default();
                own.count += 1;
                let has_forfeited = game.forfeiters().any(|(forfeiter, _)| forfeiter == index);
                let list = if has_forfeited { &mut own.forfeits } else { &mut own.others };
                if list.len() < most {
                    list.push([pair.number, number]);
                }
            }
        }
        Ok(())
    })?;
    Ok(all)
}

fn results(figures: &Figures, engine: &str) -> Table {
    let own_pairings = figures.pairings.iter().filter_map(|pairing| {
        Some((pairing, pairing.engines.iter().position(|name| name == engine)?))
    });
    Columns::new("Results", own_pairings)
        .text("against", |(pairing, own)| &pairing.engines[1 - own])
        .text("won", |(pairing, own)| [pairing.wins, pairing.losses][own])
        .text("drawn", |(pairing, _)| pairing.draws)
        .text("lost", |(pairing, own)| [pairing.losses, pairing.wins][own])
        .table()
}

/// A message in which each whole path is cut down to its file's name, and each path through the
/// entrant's own folder to what follows that.
fn without_folders(text: &str, entrant: &str) -> String {
    let text = FOLDERS.replace_all(text, "$1");
    let own_folder = format!(r#"[^\s"'`(]*/{}/(\./)?"#, regex::escape(entrant));
    Regex::new(&own_folder).map_or(text.to_string(), |own| own.replace_all(&text, "").into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_loses_its_folders_and_keeps_the_rest() {
        for (message, expected) in [
            (
                r#"File "/home/t/AI (2027)/entrants/Li Wei/bot.py", line 3"#,
                r#"File "bot.py", line 3"#,
            ),
            ("at f (/home/o'neil/a/bot.js:1:2)", "at f (bot.js:1:2)"),
            ("cannot copy '/srv/a' to '/srv/b c/d'", "cannot copy 'a' to 'd'"),
            (" --> class/entrants/Li Wei/engine.toml:1:11", " --> engine.toml:1:11"),
            ("/srv/a/./bot: 1/2 is no move\n/srv/b", "bot: 1/2 is no move\nb"),
        ] {
            assert_eq!(without_folders(message, "Li Wei"), expected);
        }
        let code = "x = a / b / c; /* or */ y = lib/util.py // a/b";
        assert_eq!(without_folders(code, "Li Wei"), code);
    }
}
