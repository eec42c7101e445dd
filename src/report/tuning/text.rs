//! The verdict and the notes of a tuning run.

use joust_core::Options;

use crate::plan::{Method, assignments};
use crate::report::text::prose::{counted, interval, listed, percent};
use crate::report::text::verdict::comparison;
use crate::standings::{Figures, Tuning};
use crate::stats::Criterion;

pub(crate) fn verdict(tuning: &Tuning, figures: &Figures) -> String {
    let values = |options: &Options| assignments(options.iter()).join(", ");
    let (engine, best, start) = (&tuning.tune.engine, values(&tuning.best), values(&tuning.start));
    let confirmation = tuning.confirmation.as_ref();
    let advice = if !figures.complete {
        format!("Best for {engine} so far: {best}.")
    } else if tuning.best == tuning.start {
        format!("Keep the starting values of {engine}: {start}. The search found none better.")
    } else if tuning.recommended == tuning.start {
        format!(
            "Keep the starting values of {engine}: {start}. The search picked {best}, which did not beat them."
        )
    } else if confirmation.is_some_and(|pairing| pairing.stronger.is_some()) {
        format!("Best for {engine}: {best}.")
    } else {
        format!("Best for {engine}, though not proven better than {start}: {best}.")
    };
    confirmation.iter().fold(advice, |advice, pairing| {
        format!("{advice} In the confirmation match, {}.", comparison(pairing))
    })
}

/// How the tuner's pick compares with the values that it started from.
pub(crate) fn judgement(tuning: &Tuning, figures: &Figures) -> String {
    let confirmation = match &tuning.confirmation {
        _ if !figures.complete => {
            return "The run is not finished, so nothing is proven yet.".to_owned();
        }
        _ if tuning.best == tuning.start => {
            return "The search picked the starting values.".to_owned();
        }
        None => {
            return "The pick is not proven better: it played no confirmation match.".to_owned();
        }
        Some(confirmation) => confirmation,
    };
    let finding = match &confirmation.stronger {
        Some(engine) if *engine == confirmation.engines[0] => "is better than",
        Some(_) => "is worse than",
        None => "is not proven better than",
    };
    format!(
        "The pick {finding} the starting values: it scored {} (95%: {}) against them, in {} on unused openings.",
        percent(confirmation.score),
        interval(confirmation.score_low, confirmation.score_high, percent),
        counted(confirmation.pairs(), "pair"),
    )
}

pub(crate) fn notes(tuning: &Tuning, figures: &Figures) -> Vec<String> {
    let mut notes = Vec::new();

    let tied = tuning
        .candidates
        .iter()
        .filter(|candidate| candidate.tied && candidate.options != tuning.best)
        .map(|candidate| departure(&candidate.options, &tuning.best));
    let tied: Vec<String> = tied.collect();
    for (name, [low, high]) in &tuning.intervals {
        notes.push(format!("The best {name} probably lies between {low} and {high}."));
    }
    if !tuning.candidates.is_empty() && tuning.tune.method != Method::Model {
        notes.push(match tied.len() {
            0 => "Every other value tried is clearly worse than the best.".to_owned(),
            1 => format!("One other value cannot be told apart from the best: {}.", tied[0]),
            count => format!(
                "{count} other values cannot be told apart from the best: {}.",
                listed(tied)
            ),
        });
    }
    for dimension in tuning.tune.options.iter().filter(|_| figures.complete) {
        let (name, best) = (&dimension.name, tuning.best.get(&dimension.name));
        if tuning.no_effect.contains(name) {
            notes
                .push(format!("{name} had no effect: the games were the same whatever its value."));
        } else if let Some(best) = best.filter(|best| dimension.is_at_edge(best)) {
            notes.push(format!(
                "{name}={best} is at the edge of its range; a better value may lie beyond it."
            ));
        }
    }
    if tuning.tune.measure == Criterion::Margin
        && tuning.candidates.iter().all(|candidate| candidate.margin.is_none())
        && figures.complete
    {
        notes.push("Some games had no margin, so the search compared scores instead.".to_owned());
    }
    if figures.run.openings == Some(1) {
        notes.push(
            "The book has only one opening, so the confirmation match has to reuse it.".to_owned(),
        );
    }
    notes
}

/// The values in which a candidate differs from the best.
fn departure(candidate: &Options, best: &Options) -> String {
    assignments(candidate.iter().filter(|&(name, value)| best.get(name) != Some(value)))
        .join(" with ")
}
