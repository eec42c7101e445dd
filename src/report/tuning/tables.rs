//! The tables of a tuning run.

use std::collections::{BTreeSet, HashMap};

use joust_core::Table;

use crate::history::Candidate;
use crate::plan::{Dimension, Method, assignments};
use crate::report::text::columns::Columns;
use crate::report::text::prose::{hundredths, interval, listed, percent, rounded};
use crate::report::text::tables::{self, CANDIDATES, FITTED_CURVE, MOST_IN_CROSSTABLE, Medium};
use crate::standings::{Figures, Standing, Tuning};

/// The title of the table under which a page judges the pick.
pub(crate) const START: &str = "Against the starting values";

pub(crate) fn tables(tuning: &Tuning, figures: &Figures, medium: Medium) -> Vec<Table> {
    let confirmations = Vec::from_iter(tuning.confirmation.iter().chain(&tuning.retest));
    let mut all = vec![
        candidates(tuning, figures, medium),
        crosstable(tuning, figures),
        tables::pairings(tables::CONFIRMATION, &confirmations, true),
        tables::margins(figures, &confirmations),
        // The many candidates are listed here only for their faults.
        tables::engines(figures, |standing| !standing.forfeits.is_empty()),
    ];
    if medium == Medium::Page {
        all.insert(0, starting_values(tuning));
    }
    all
}

fn starting_values(tuning: &Tuning) -> Table {
    Columns::new(START, tuning.best.iter())
        .text("option", |(name, _)| name)
        .optional("start", |(name, _)| tuning.start.get(name))
        .text("pick", |(_, pick)| pick)
        .optional("recommended", |(name, _)| tuning.recommended.get(name))
        .table()
}

fn candidates(tuning: &Tuning, figures: &Figures, medium: Medium) -> Table {
    let title = match (tuning.tune.method, &tuning.tune.against) {
        (Method::Model, Some(opponent)) => &format!("{FITTED_CURVE}, against {opponent}"),
        (Method::Model, None) => &format!("{FITTED_CURVE}, against the best values"),
        _ => CANDIDATES,
    };
    let mut columns = Columns::new(title, &tuning.candidates);
    for (name, _) in tuning.best.iter() {
        columns = columns.optional(name, |candidate| candidate.options.get(name));
    }
    let has_score = |own: &Candidate| own.score.is_some() || own.margin.is_none();
    columns = columns
        .optional("margin", |own| own.margin.is_some().then(|| hundredths(own.margin)))
        .optional("95% interval", |own| {
            own.margin.is_some().then(|| interval(own.margin_low, own.margin_high, hundredths))
        })
        .optional("score", |own| has_score(own).then(|| percent(own.score)))
        .optional("95% interval", |own| {
            has_score(own).then(|| interval(own.score_low, own.score_high, percent))
        })
        .text("pairs", |own| own.pairs);
    with_measures(columns, tuning, figures)
        .text("standing", |own| standing(own, tuning, medium))
        .table()
}

/// Says of which options a fitted curve's table has only some values.
pub(crate) fn values_left_out(tuning: &Tuning) -> Option<String> {
    let part = |dimension: &Dimension| {
        let values = tuning.candidates.iter().filter_map(|own| own.options.get(&dimension.name));
        let shown = BTreeSet::from_iter(values.map(ToString::to_string)).len() as u64;
        let all = dimension.count();
        (shown < all).then(|| format!("{shown} of {all} values of {}", dimension.name))
    };
    let parts = Vec::from_iter(tuning.tune.options.iter().filter_map(part));
    (!parts.is_empty()).then(|| listed(parts))
}

/// Adds the means per game of what the game or a bot has counted, such as ProbCut's cuts.
fn with_measures<'a>(
    mut columns: Columns<&'a Candidate>,
    tuning: &Tuning,
    figures: &Figures,
) -> Columns<&'a Candidate> {
    let by_engine: HashMap<&String, &Standing> =
        figures.standings.iter().map(|standing| (&standing.engine, standing)).collect();
    let standings = tuning.entrants.iter().map(|entrant| by_engine.get(entrant));
    let played: Vec<_> = tuning
        .candidates
        .iter()
        .zip(standings)
        .filter_map(|(candidate, standing)| Some((candidate, &standing?.measures)))
        .collect();
    for name in BTreeSet::from_iter(played.iter().flat_map(|(_, measures)| measures.keys())) {
        columns = columns.optional(name, |own| {
            let (_, measures) =
                played.iter().find(|(candidate, _)| candidate.options == own.options)?;
            Some(rounded(*measures.get(name)?, 2))
        });
    }
    columns
}

fn standing(candidate: &Candidate, tuning: &Tuning, medium: Medium) -> String {
    let place = match (candidate.options == tuning.best, candidate.tied) {
        (true, _) => "best",
        (false, true) => "tied",
        (false, false) => "worse",
    };
    let dropped = if candidate.dropped { ", dropped" } else { "" };
    let is_start = candidate.options.iter().all(|(name, value)| {
        tuning.start.get(name).map(ToString::to_string) == Some(value.to_string())
    });
    let start = if is_start && medium == Medium::Page { ", starting values" } else { "" };
    format!("{place}{dropped}{start}")
}

fn crosstable(tuning: &Tuning, figures: &Figures) -> Table {
    let mut entrants = Vec::new();
    if tuning.tune.method == Method::RoundRobin && tuning.entrants.len() <= MOST_IN_CROSSTABLE {
        let label = |candidate: &Candidate| assignments(candidate.options.iter()).join(", ");
        entrants.extend(tuning.entrants.iter().zip(tuning.candidates.iter().map(label)));
    }
    tables::cross_scores(["Crosstable of values", "values"], &entrants, figures)
}
