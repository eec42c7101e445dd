//! What a contest writes besides its report: a page for each entrant, and a table for marks.

mod feedback;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use joust_core::Table;
use joust_core::erased::Rules;

use self::feedback::Pages;
use super::export;
use super::text::columns::Columns;
use super::text::comparison::comparison;
use super::text::prose::{counted, listed};
use super::text::tables::shown_rating;
use crate::error::{Error, Result};
use crate::plan::{Definition, split_version};
use crate::standings::{Figures, RunKind, Standing};
use crate::stats::Estimate;
use crate::store::Store;
use crate::system::hash::short_hash;
use crate::system::{files, own_files};

const FOLDER: &str = "entrants";
const MARKS: &str = "marks.csv";

/// An entrant as it plays now.
struct Entrant<'a> {
    /// Without its version.
    name: &'a str,
    standing: &'a Standing,
    /// The name of its page's file.
    page: String,
}

/// Gives the paths worth telling.
pub(super) fn write(
    figures: &Figures,
    store: &Store,
    rules: Option<&dyn Rules>,
    folder: &Path,
) -> Result<Vec<PathBuf>> {
    let entrants = entrants(figures, &store.definition);
    let pages_folder = folder.join(FOLDER);
    files::create_folder(&pages_folder)?;
    remove_stale_pages(&pages_folder, &entrants)?;
    let pages = Pages::new(figures, store, rules)?;
    for entrant in &entrants {
        files::write(&pages_folder.join(&entrant.page), pages.page_of(entrant)?)?;
    }
    let marks = folder.join(MARKS);
    files::write(&marks, export::table_csv(&marks_table(&entrants, figures)))?;
    Ok(vec![marks, pages_folder])
}

/// The ranked entrants in their order, and then the withdrawn ones.
fn entrants<'a>(figures: &'a Figures, definition: &'a Definition) -> Vec<Entrant<'a>> {
    let unstarted = || definition.contest.iter().flat_map(|contest| &contest.unstarted);
    let name = |standing: &'a Standing| match definition.find_engine(&standing.engine) {
        Some(engine) => engine.name_in_file(),
        None if unstarted().any(|it| it.name == standing.engine) => &standing.engine,
        None => split_version(&standing.engine).0,
    };
    let withdrawn = figures.withdrawn.iter().filter(|standing| !standing.retired);
    let standings = Vec::from_iter(figures.ranked().chain(withdrawn));
    let names = Vec::from_iter(standings.iter().map(|standing| name(standing)));
    let named = names.iter().zip(standings);
    named
        .map(|(name, standing)| Entrant { name, standing, page: page_name(name, &names) })
        .collect()
}

/// A file name that does not depend on the results, and never passes to another entrant. It ends in
/// a hash if the name had to be changed, or differs from another only by case, as some disks ignore that.
fn page_name(name: &str, all: &[&str]) -> String {
    let safe = files::safe_name(name);
    let lowercase = name.to_lowercase();
    let has_twin = || all.iter().any(|other| *other != name && other.to_lowercase() == lowercase);
    if safe != name || name != lowercase && has_twin() {
        return format!("{safe}~{}.html", short_hash(name, 8));
    }
    format!("{name}.html")
}

/// Deletes the pages that joust wrote for entrants that have since left.
fn remove_stale_pages(folder: &Path, entrants: &[Entrant]) -> Result<()> {
    let failed = |cause| Error::writing(folder, cause);
    for entry in std::fs::read_dir(folder).map_err(failed)? {
        let path = entry.map_err(failed)?.path();
        let is_current = entrants.iter().any(|entrant| path.ends_with(&entrant.page));
        if !is_current && path.extension() == Some(OsStr::new("html")) && own_files::is_own(&path) {
            std::fs::remove_file(&path).map_err(|cause| Error::writing(&path, cause))?;
        }
    }
    Ok(())
}

/// The result, if the usual words for it could name an engine that has left, or only one of
/// several that share the first rank.
pub(super) fn headline(figures: &Figures) -> Option<String> {
    let ranked = Vec::from_iter(figures.ranked());
    let firsts =
        Vec::from_iter(ranked.iter().filter(|own| own.rank == Some(1)).map(|own| &own.engine));
    let is_sole_first = |engine: &String| firsts == [engine];
    let is_usual = match &figures.kind {
        _ if ranked.is_empty() => true,
        RunKind::Swiss(places) => is_sole_first(&places.first()?.engine),
        RunKind::Knockout(bracket) => is_sole_first(bracket.winner.as_ref()?),
        _ if figures.standings.iter().any(|own| own.retired) => figures.winner.is_some(),
        _ => firsts.len() == 1 || ranked.len() == 2,
    };
    if is_usual {
        return None;
    }
    let mut headline = format!(
        "After {}, {} {} first of {}.",
        counted(figures.games, "game"),
        listed(&firsts),
        if firsts.len() == 1 { "ranks" } else { "rank joint" },
        counted(ranked.len(), "engine"),
    );
    let is_in_best_two = |engine: &String| ranked.iter().take(2).any(|own| own.engine == *engine);
    if let Some(pairing) = figures.pairings.iter().find(|it| it.engines.iter().all(is_in_best_two))
    {
        headline += &format!(" Head to head, {}.", comparison(pairing, figures));
    }
    Some(headline)
}

/// The withdrawn entrants, each with its reason in brief. An entrant's own page has all of it.
pub(super) fn withdrawals(figures: &Figures) -> Table {
    Columns::new("Withdrawn", &figures.withdrawn)
        .text("entrant", Standing::label)
        .optional("why", |standing| standing.brief_reason.as_ref())
        .table()
}

fn marks_table(entrants: &[Entrant], figures: &Figures) -> Table {
    let rounded = |figure: Option<f64>, scale: f64| {
        figure.map(|figure| (figure * scale).round() / scale + 0.0)
    };
    let rating =
        |own: &Entrant| match own.standing.rank.map(|_| shown_rating(figures, own.standing)) {
            // An anchor's rating is not measured, and so has no interval.
            Some(elo) if elo.radius() == Some(0.0) => Estimate { low: None, high: None, ..elo },
            elo => elo.unwrap_or_default(),
        };
    let is_by_margin = figures.measuring.is_by_margin();
    let [value, low, high] = match is_by_margin {
        true => ["margin", "margin_low", "margin_high"],
        false => ["elo", "elo_low", "elo_high"],
    };
    // A game's unit may be of any size, so no number of decimals suits every margin.
    let shown = |figure| if is_by_margin { figure } else { rounded(figure, 10.0) };
    Columns::new("", entrants)
        .value("entrant", |own| own.name)
        .value("version", |Entrant { name, standing, .. }| {
            if *name == standing.engine { 1 } else { split_version(&standing.engine).1 }
        })
        .value("rank", |own| own.standing.rank)
        .value("score", |own| rounded(own.standing.score, 1e4))
        .value(value, |own| shown(rating(own).value))
        .value(low, |own| shown(rating(own).low))
        .value(high, |own| shown(rating(own).high))
        .value("group", |own| own.standing.rank.map(|_| own.standing.group + 1))
        .value("games", |own| own.standing.games)
        .value("forfeits", |own| own.standing.forfeits.values().sum::<u64>())
        .value("withdrawn", |own| own.standing.brief_reason.clone())
        .value("page", |own| format!("{FOLDER}/{}", own.page))
        .table()
}
