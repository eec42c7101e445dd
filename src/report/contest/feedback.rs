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
use crate::job::Cause;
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
        let forfeited = games.iter().filter_map(|stored| match &stored.cause {
            Cause::Forfeit(forfeit) => Some((stored, forfeit)),
            _ => None,
        });
        let clean = |text: &str| without_folders(text, entrant.name);
        let forfeits = Columns::new("Forfeits", forfeited.clone())
            .text("game", |(stored, _)| game_id(stored))
            .text("kind", |(stored, _)| stored.record.termination.name())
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
            let stored = self.store.games_of(pair)?.into_iter();
            // A repair may have played the last game again, with another end.
            games.extend(stored.filter(|it| it.game == game && lost_side(it, engine).is_some()));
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
        let own_game = |stored: &StoredGame| {
            let reason = match &stored.cause {
                Cause::Forfeit(forfeit) => format!("{engine} {}", forfeit.message),
                _ => stored.record.reason.clone(),
            };
            let reason = without_folders(&reason, entrant.name);
            Some(OwnGame {
                pair: stored.pair,
                game: stored.game,
                side: lost_side(stored, engine)?,
                reason,
            })
        };
        let games = Vec::from_iter(games.iter().filter_map(own_game));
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

/// The side that an engine had in a game, if it lost that.
fn lost_side(stored: &StoredGame, engine: &str) -> Option<usize> {
    let side = stored.entrants.iter().position(|entrant| entrant.name == engine)?;
    (stored.record.score == Some(side as f64)).then_some(side)
}

fn losses(store: &Store, most: usize) -> Result<HashMap<String, Losses>> {
    let mut all = HashMap::<_, Losses>::new();
    store.each_result(0..store.counted, |pair| {
        let gone = || {
            store.history.withdrawals.iter().filter(|gone| pair.names().contains(&&*gone.engine))
        };
        if gone().any(|withdrawal| pair.number > withdrawal.pair) {
            return Ok(());
        }
        for (number, game) in (0..).zip(&pair.games) {
            let Some(loser) = game.loser().map(|loser| &pair.entrants[loser].name) else {
                continue;
            };
            // A game that does not count is of concern only to the one that was withdrawn.
            if gone().next().is_some() && gone().all(|withdrawal| withdrawal.engine != *loser) {
                continue;
            }
            let own = all.entry(loser.clone()).or_default();
            own.count += 1;
            let list =
                if game.termination.is_forfeit() { &mut own.forfeits } else { &mut own.others };
            if list.len() < most {
                list.push([pair.number, number]);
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
