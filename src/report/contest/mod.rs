//! What a contest writes besides its report: a page for each entrant, and a table for marks.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use joust_core::Table;
use joust_core::erased::Rules;

use super::export;
use super::site::browser::Selection;
use super::site::page;
use super::text::columns::Columns;
use super::text::prose::{counted, percent};
use super::text::tables::{rating_cells, shown_rating};
use crate::error::Result;
use crate::plan::{Definition, split_version};
use crate::standings::{Figures, Standing};
use crate::store::Store;
use crate::system::files;

const FOLDER: &str = "entrants";
const MARKS: &str = "marks.csv";
const MOST_GAMES: usize = 50;
/// While a run goes on its pages are written again and again.
const MOST_GAMES_WHILE_RUNNING: usize = 2;

/// An entrant as it plays now.
struct Entrant<'a> {
    /// Without its version.
    name: &'a str,
    rank: Option<usize>,
    standing: &'a Standing,
}

/// The first of an entrant's games of each kind, by pair and game.
#[derive(Default)]
struct Setbacks {
    forfeits: Vec<[u64; 2]>,
    losses: Vec<[u64; 2]>,
    all_losses: u64,
}

/// Gives the paths worth telling.
pub(super) fn write(
    figures: &Figures,
    store: &Store,
    rules: Option<&dyn Rules>,
    folder: &Path,
) -> Result<Vec<PathBuf>> {
    let entrants = entrants(figures, &store.definition);
    let most = if figures.complete { MOST_GAMES } else { MOST_GAMES_WHILE_RUNNING };
    let (mut setbacks, pages) = (setbacks(store, most)?, folder.join(FOLDER));
    let ranked = entrants.iter().filter(|entrant| entrant.rank.is_some()).count();
    files::create_folder(&pages)?;
    let mut taken = HashSet::new();
    for entrant in &entrants {
        let engine = &entrant.standing.engine;
        let own = setbacks.remove(engine).unwrap_or_default();
        let statement = match own.all_losses {
            all if all == own.losses.len() as u64 => "Every game that it lost is here.".to_owned(),
            all => format!("This page has {} of the {all} games that it lost.", own.losses.len()),
        };
        let lost = rules.filter(|_| !own.losses.is_empty());
        let lost = lost.map(|rules| Selection::of_games(store, rules, &own.losses, statement));
        let tables = [results(figures, engine), forfeits(store, &own.forfeits)?];
        let text = page::of_entrant(
            engine,
            figures,
            &verdict(entrant, ranked, figures),
            &tables,
            lost.transpose()?,
        );
        files::write(&pages.join(files::unused_name(entrant.name, "html", &mut taken)), text)?;
    }
    let marks = folder.join(MARKS);
    files::write(&marks, export::table_csv(&marks_table(&entrants, figures)))?;
    Ok(vec![marks, pages])
}

fn entrants<'a>(figures: &'a Figures, definition: &'a Definition) -> Vec<Entrant<'a>> {
    let name = |standing: &'a Standing| {
        let engine = definition.engines.iter().find(|engine| engine.name == standing.engine);
        engine.map_or(split_version(&standing.engine).0, |engine| engine.name_in_file())
    };
    let current = || figures.standings.iter().filter(|standing| !standing.retired);
    // Equal results share a rank. The fit leaves them equal only up to its rounding.
    let merit = |standing: &Standing| {
        (standing.group, standing.score.map(|_| (1e3 * standing.merit()).round()))
    };
    let rank = |own| current().position(|other| merit(other) == merit(own)).map(|index| index + 1);
    let ranked = current().map(|standing| (standing, rank(standing)));
    let withdrawn = figures.withdrawn.iter().filter(|standing| !standing.retired);
    let all = ranked.chain(withdrawn.map(|standing| (standing, None)));
    all.map(|(standing, rank)| Entrant { name: name(standing), rank, standing }).collect()
}

fn setbacks(store: &Store, most: usize) -> Result<HashMap<String, Setbacks>> {
    let mut all = HashMap::<_, Setbacks>::new();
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
            own.all_losses += 1;
            let forfeits = game.termination.is_forfeit().then_some(&mut own.forfeits);
            for list in
                forfeits.into_iter().chain([&mut own.losses]).filter(|list| list.len() < most)
            {
                list.push([pair.number, number]);
            }
        }
        Ok(())
    })?;
    Ok(all)
}

fn verdict(Entrant { rank, standing, .. }: &Entrant, ranked: usize, figures: &Figures) -> String {
    let engine = &standing.engine;
    if let Some(reason) = &standing.withdrawn {
        return format!("{engine} was withdrawn. It {reason}");
    }
    let elo = shown_rating(figures, standing);
    let [value, bounds] = rating_cells(figures, elo);
    let rating = elo.value.map(|_| format!(" Its rating is {value} ({bounds})."));
    format!(
        "{engine} is number {} of {ranked}, scoring {} in {}, with {}.{}",
        rank.unwrap_or_default(),
        percent(standing.score),
        counted(standing.games, "game"),
        counted(standing.forfeits.values().sum::<u64>(), "forfeit"),
        rating.unwrap_or_default()
    )
}

/// The withdrawn entrants, each with its reason in brief. An entrant's own page has all of it.
pub(super) fn withdrawals(figures: &Figures) -> Table {
    Columns::new("Withdrawn", &figures.withdrawn)
        .text("entrant", Standing::label)
        .optional("why", |standing| standing.brief_reason.as_ref())
        .table()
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

fn forfeits(store: &Store, games: &[[u64; 2]]) -> Result<Table> {
    let mut forfeited = Vec::new();
    for &[pair, game] in games {
        forfeited.extend(store.games_of(pair)?.into_iter().filter(|stored| stored.game == game));
    }
    let columns = Columns::new("Its first forfeits", &forfeited)
        .text("game", |stored| &stored.record.round)
        .text("kind", |stored| stored.record.termination.name())
        .text("cause", |stored| &stored.record.reason);
    Ok(columns.table())
}

fn marks_table(entrants: &[Entrant], figures: &Figures) -> Table {
    let rounded = |figure: Option<f64>, scale: f64| {
        figure.map(|figure| (figure * scale).round() / scale + 0.0)
    };
    let elo =
        |own: &Entrant| own.rank.map(|_| shown_rating(figures, own.standing)).unwrap_or_default();
    Columns::new("", entrants)
        .value("entrant", |own| own.name)
        .value("version", |Entrant { name, standing, .. }| {
            if *name == standing.engine { 1 } else { split_version(&standing.engine).1 }
        })
        .value("rank", |own| own.rank)
        .value("score", |own| rounded(own.standing.score, 1e4))
        .value("elo", |own| rounded(elo(own).value, 10.0))
        .value("elo_low", |own| rounded(elo(own).low, 10.0))
        .value("elo_high", |own| rounded(elo(own).high, 10.0))
        .value("group", |own| own.rank.map(|_| own.standing.group + 1))
        .value("games", |own| own.standing.games)
        .value("forfeits", |own| own.standing.forfeits.values().sum::<u64>())
        .value("withdrawn", |own| own.standing.brief_reason.clone())
        .table()
}
