//! What each kind of run says, shows and writes. No other part of a report asks for the kind.

use std::path::{Path, PathBuf};

use joust_core::Table;
use joust_core::erased::Rules;

use super::site::charts;
use super::site::svg::Plot;
use super::text::brief::{self, Line};
use super::text::tables::{self, Medium};
use super::text::{comparison, notes, verdict};
use super::{Summary, contest, tuning};
use crate::competition::SprtState;
use crate::error::Result;
use crate::standings::{Clear, Figures, RunKind};
use crate::stats::Verdict;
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
            verdict::rated(first, figures)
                + &verdict::retired_leader(figures)
                + &verdict::challengers(figures)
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

/// What a page says of a table with this title that has only some of the rows that it could have.
pub(super) fn left_out(figures: &Figures, title: &str) -> Option<String> {
    match &figures.kind {
        RunKind::Tuning(found) if title.starts_with(tables::FITTED_CURVE) => {
            tuning::values_left_out(found)
        }
        _ => None,
    }
}

/// How a run has come out, in a few words, and the class of the colour that a page gives them.
pub(super) fn outcome(summary: &Summary) -> (String, &'static str) {
    let figures = &summary.figures;
    let said = |words: &str, tone| (words.to_owned(), tone);
    match (&figures.kind, &figures.winner) {
        (RunKind::Sprt(_), _) => match summary.accepted() {
            Some(Verdict::H1) if summary.faults().is_some() => said("Failed on forfeits", "bad"),
            Some(Verdict::H1) => said("Passed", "good"),
            Some(Verdict::H0) => said("Failed", "bad"),
            None => said("Undecided", "open"),
        },
        (RunKind::Tuning(_) | RunKind::Swiss(_), _) if !figures.complete => {
            said("Undecided", "open")
        }
        (RunKind::Tuning(found), _) if found.recommended == found.start => {
            said("Keep the starting values", "")
        }
        (RunKind::Tuning(_), _) => said("New values", ""),
        (RunKind::Swiss(places), _) if let Some(first) = places.first() => {
            (format!("{} wins", first.engine), "")
        }
        (RunKind::Knockout(bracket), _) if let Some(winner) = &bracket.winner => {
            (format!("{winner} wins"), "")
        }
        (RunKind::UntilClear { clear: Some(Clear::Equal), .. }, _) => said("Equal", ""),
        (_, Some(winner)) if tables::is_match(figures) => match &figures.pairings[0].engines[0] {
            tested if tested == winner => (format!("{tested} is stronger"), "good"),
            tested => (format!("{tested} is weaker"), "bad"),
        },
        (_, Some(winner)) => (format!("{winner} is the strongest"), "good"),
        (_, None) => said("Undecided", "open"),
    }
}

pub(super) fn sprt(figures: &Figures) -> Option<&SprtState> {
    match &figures.kind {
        RunKind::Sprt(sprt) => Some(sprt),
        _ => None,
    }
}

/// Whether the charts are the result, so that a page has them before the games.
pub(super) fn leads_with_charts(figures: &Figures) -> bool {
    matches!(figures.kind, RunKind::Tuning(_))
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

pub(super) fn charts(figures: &Figures) -> Vec<Plot> {
    match &figures.kind {
        RunKind::Sprt(sprt) => vec![charts::sprt(sprt, &figures.run.llr_path)],
        RunKind::Tuning(found) => tuning::charts(found),
        _ => charts::versions(figures).into_iter().map(Plot::from).collect(),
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
