//! The tables of a tuning run.

use joust_core::Table;

use crate::plan::{Method, assignments};
use crate::report::text::prose::{interval, percent};
use crate::report::text::tables::{
    MOST_IN_CROSSTABLE, Medium, START, cross_scores, hundredths, or_blank, table,
};
use crate::standings::{Figures, Tuning};

pub(crate) fn start_table(tuning: &Tuning, medium: Medium) -> Table {
    let rows = tuning.best.iter().filter(|_| medium == Medium::Page).map(|(name, picked)| {
        let [start, recommended] =
            [&tuning.start, &tuning.recommended].map(|values| or_blank(values.get(name)));
        vec![name.to_owned(), start, picked.to_string(), recommended]
    });
    table(START, &["option", "start", "pick", "recommended"], rows)
}

pub(crate) fn candidates(tuning: &Tuning, medium: Medium) -> Table {
    let rows = tuning.candidates.iter().map(|candidate| {
        let standing = if candidate.options == tuning.best {
            "best"
        } else if candidate.tied {
            "tied"
        } else {
            "worse"
        };
        let is_start = medium == Medium::Page
            && candidate.options.iter().all(|(name, value)| {
                tuning.start.get(name).map(ToString::to_string) == Some(value.to_string())
            });
        let has_score = candidate.score.is_some() || candidate.margin.is_none();
        let figures = [
            or_blank(candidate.margin.map(|margin| hundredths(Some(margin)))),
            or_blank(
                candidate
                    .margin
                    .map(|_| interval(candidate.margin_low, candidate.margin_high, hundredths)),
            ),
            or_blank(has_score.then(|| percent(candidate.score))),
            or_blank(
                has_score.then(|| interval(candidate.score_low, candidate.score_high, percent)),
            ),
            candidate.pairs.to_string(),
            standing.to_owned()
                + &or_blank(candidate.dropped.then_some(", dropped"))
                + &or_blank(is_start.then_some(", starting values")),
        ];
        candidate.options.iter().map(|(_, value)| value.to_string()).chain(figures).collect()
    });
    let options = tuning.best.iter().map(|(name, _)| name);
    let columns: Vec<&str> = options
        .chain(["margin", "95% interval", "score", "95% interval", "pairs", "standing"])
        .collect();
    let title = match (tuning.tune.method, &tuning.tune.against) {
        (Method::Model, Some(opponent)) => format!("The fitted curve, against {opponent}"),
        (Method::Model, None) => "The fitted curve, against the best values".to_owned(),
        _ => "Candidates".to_owned(),
    };
    table(&title, &columns, rows)
}

pub(crate) fn values_crosstable(tuning: &Tuning, figures: &Figures) -> Table {
    let is_wanted =
        tuning.tune.method == Method::RoundRobin && tuning.entrants.len() <= MOST_IN_CROSSTABLE;
    let labels =
        tuning.candidates.iter().map(|candidate| assignments(candidate.options.iter()).join(", "));
    let entrants: Vec<_> = tuning.entrants.iter().zip(labels).filter(|_| is_wanted).collect();
    cross_scores(["Crosstable of values", "values"], &entrants, figures)
}
