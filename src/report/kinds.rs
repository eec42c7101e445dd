//! What each kind of run says, shows and writes. No other part of a report asks for the kind.

use std::path::{Path, PathBuf};

use joust_core::erased::Rules;
use joust_core::{Chart, Table};

use super::site::charts;
use super::text::brief::{self, Line};
use super::text::tables::{self, Medium};
use super::text::{comparison, notes, verdict};
use super::{Summary, contest, tuning};
use crate::error::Result;
use crate::standings::{Clear, Figures, RunKind};
use crate::store::Store;

pub(super) fn verdict(figures: &Figures) -> String {
    let Some(first) = figures.pairings.first() else {
        return verdict::without_games(figures).to_owned();
    };
    let result = match &figures.kind {
        _ if let Some(headline) = contest::headline(figures) => headline,
        RunKind::Tuning(found) => tuning::verdict(found, figures),
        RunKind::Sprt(sprt) => verdict::tested(sprt, first, figures),
        RunKind::UntilClear { precision, clear } => {
            let equal_within = (*clear == Some(Clear::Equal)).then_some(*precision);
            comparison::until_clear(first, equal_within, figures)
        }
        RunKind::Knockout(bracket) if let Some(winner) = &bracket.winner => {
            verdict::knockout(winner, figures)
        }
        RunKind::Swiss(places) => verdict::swiss(&places[0], figures),
        RunKind::FixedSeats { side, opponent } => verdict::by_margin(side, opponent, figures),
        RunKind::Ratings | RunKind::League(_) | RunKind::Knockout(_) => {
            verdict::rated(first, figures) + &verdict::challengers(figures)
        }
    };
    let cycles = if shows_ratings(figures) { verdict::cycles(figures) } else { String::new() };
    let starts = verdict::starts(figures);
    [result, cycles, starts, verdict::limits(first, figures), verdict::forfeits(figures)].concat()
}

/// The lines of `--brief`, but for the limit and the notes that any run may have.
pub(super) fn brief(summary: &Summary) -> Vec<Line> {
    let figures = &summary.figures;
    let is_of_two = figures.standings.len() == 2 && contest::headline(figures).is_none();
    match (&figures.kind, &figures.pairings[..]) {
        (RunKind::Tuning(found), _) => brief::of_tuning(found, summary),
        (RunKind::FixedSeats { .. }, _) => brief::of_challengers(summary),
        (RunKind::Sprt(sprt), [only]) => brief::of_sprt(only, sprt, summary),
        (RunKind::UntilClear { precision, clear }, [only]) => {
            brief::of_match(only, (*clear == Some(Clear::Equal)).then_some(*precision), figures)
        }
        (RunKind::Ratings, [only]) if is_of_two => brief::of_match(only, None, figures),
        _ => brief::of_ratings(summary),
    }
}

pub(super) fn notes(figures: &Figures) -> Vec<String> {
    let own = match &figures.kind {
        RunKind::Tuning(found) => tuning::notes(found, figures),
        RunKind::FixedSeats { side, .. } => vec![format!(
            "Every challenger played the {side} side of the same openings, so they are ranked by mean \
             margin. Any without a margin come last, those with fewer forfeits first."
        )],
        RunKind::League(league) => {
            [notes::ratings(figures), notes::league(league, figures)].concat()
        }
        _ => notes::ratings(figures),
    };
    [own, notes::general(figures)].concat()
}

pub(super) fn tables(figures: &Figures, medium: Medium) -> Vec<Table> {
    let ratings = || tables::ratings(figures, medium);
    let engines = || vec![contest::withdrawals(figures), tables::engines(figures, |_| true)];
    let mut all = match &figures.kind {
        RunKind::Ratings | RunKind::League(_) | RunKind::UntilClear { .. } => {
            [ratings(), engines()].concat()
        }
        RunKind::Sprt(sprt) => [ratings(), vec![tables::sprt(sprt)], engines()].concat(),
        RunKind::Swiss(places) => {
            [vec![tables::swiss(places, figures)], ratings(), engines()].concat()
        }
        RunKind::Knockout(bracket) => {
            [vec![tables::knockout(bracket)], ratings(), engines()].concat()
        }
        RunKind::FixedSeats { .. } => [vec![tables::challengers(figures)], engines()].concat(),
        RunKind::Tuning(found) => tuning::tables(found, figures, medium),
    };
    all.extend([tables::workers(figures), tables::collapses(figures)]);
    for belief in &figures.run.beliefs {
        let title = format!("What {} believes about {}", belief.engine, belief.opponent);
        all.push(Table { title, ..belief.table.clone() });
    }
    all.retain(|table| !table.rows.is_empty());
    all
}

/// What a page says below the table with a title.
pub(super) fn remark(figures: &Figures, title: &str) -> Option<String> {
    match (&figures.kind, title) {
        (RunKind::Tuning(found), tuning::START) => Some(tuning::judgement(found, figures)),
        _ => None,
    }
}

/// Lines for other programs to read, which the terminal shows before the verdict.
pub(super) fn closing_lines(figures: &Figures) -> String {
    match &figures.kind {
        RunKind::Tuning(found) => tuning::options_list(found),
        _ => String::new(),
    }
}

pub(super) fn shows_ratings(figures: &Figures) -> bool {
    !matches!(figures.kind, RunKind::Tuning(_) | RunKind::FixedSeats { .. })
}

pub(super) fn charts(figures: &Figures) -> Vec<Chart> {
    match &figures.kind {
        RunKind::Sprt(sprt) => vec![charts::sprt(sprt, &figures.run.llr_path)],
        RunKind::Tuning(found) => tuning::charts(found),
        _ => charts::versions(figures).into_iter().collect(),
    }
}

/// Writes the files that a run has besides its page, and gives the paths worth telling.
pub(super) fn write_files(
    figures: &Figures,
    store: &Store,
    rules: Option<&dyn Rules>,
    folder: &Path,
) -> Result<Vec<PathBuf>> {
    match &figures.kind {
        _ if store.definition.contest.is_some() => contest::write(figures, store, rules, folder),
        RunKind::Tuning(found) if figures.complete => {
            let engine = store.definition.engine(&found.tune.engine);
            Ok(vec![tuning::write(found, engine, folder)?])
        }
        _ => Ok(Vec::new()),
    }
}
