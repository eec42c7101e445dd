//! The verdict and the notes of a tuning run.

use joust_core::{Options, Value};

use crate::plan::{Method, assignments};
use crate::report::text::comparison::{comparison, more_starts};
use crate::report::text::prose::{
    MOST_NAMED, counted, forecast, hundredths, interval, listed, percent,
};
use crate::standings::{Figures, Tuning};
use crate::stats::Criterion;

/// With more options than this, a sentence names only the first few.
const MOST_SPELLED_OUT: usize = 20;

pub(crate) fn verdict(tuning: &Tuning, figures: &Figures) -> String {
    let values = |options: &Options| match assignments(options.iter()) {
        many if many.len() > MOST_SPELLED_OUT => listed(many),
        few => few.join(", "),
    };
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
        format!("{advice} In the confirmation match, {}.", comparison(pairing, figures))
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
        "The pick {finding} the starting values: it scored {} (95%: {}) against them, in {} {}.",
        percent(confirmation.score),
        interval(confirmation.score_low, confirmation.score_high, percent),
        counted(confirmation.pairs(), "pair"),
        after_the_search(figures),
    )
}

/// Whether all games show the same start, though an outside program may deal each anew from its seed.
fn deals_from_one_start(figures: &Figures) -> bool {
    let has_own_deals = figures.may_have_deals || figures.run.is_refereed;
    has_own_deals && figures.pairings.iter().all(|pairing| pairing.openings <= 1)
}

/// Whether the pick was checked on the search's own starts more than now and then, as happens in a
/// game with few starts.
fn reuses_starts(figures: &Figures) -> bool {
    let [reused, all] = figures.run.checks_on_used_starts;
    10 * reused > all && !figures.run.is_by_caller
}

/// Where or when the pick was checked.
fn after_the_search(figures: &Figures) -> &'static str {
    if reuses_starts(figures) { "after the search" } else { "on unused openings" }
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
        match tuning.undetermined.get(name) {
            _ if figures.complete && tuning.no_effect.contains(name) => {}
            Some(&needed)
                if is_ruled_out(name, low, tuning) && is_ruled_out(name, high, tuning) =>
            {
                notes.push(format!(
                    "{name} is not determined: {low} and {high} are clearly worse than the pick, but its best value may lie anywhere between them.{}",
                    outlook(needed, tuning, figures)
                ));
            }
            Some(&needed) => notes.push(format!(
                "{name} is not determined: its best value may lie anywhere from {low} to {high}.{}",
                outlook(needed, tuning, figures)
            )),
            None => notes.push(format!("The best {name} probably lies between {low} and {high}.")),
        }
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
    let mut at_edges = Vec::new();
    for dimension in tuning.tune.options.iter().filter(|_| figures.complete) {
        let (name, best) = (&dimension.name, tuning.best.get(&dimension.name));
        if tuning.no_effect.contains(name) {
            notes
                .push(format!("{name} had no effect: the games were the same whatever its value."));
        } else if let Some(best) = best.filter(|best| dimension.is_at_edge(best)) {
            at_edges.push(format!("{name}={best}"));
        }
    }
    if at_edges.len() > MOST_NAMED {
        notes.push(format!(
            "{} are at the edges of their ranges; better values may lie beyond them.",
            listed(at_edges)
        ));
    } else {
        notes.extend(at_edges.iter().map(|value| {
            format!("{value} is at the edge of its range; a better value may lie beyond it.")
        }));
    }
    notes.extend(letdown(tuning, figures));
    if reuses_starts(figures) && !deals_from_one_start(figures) {
        let [reused, all] = figures.run.checks_on_used_starts;
        notes.push(format!(
            "The starts are few, so {reused} of the {} after the search had to reuse one of its starts.",
            counted(all, "pair"),
        ));
    }
    notes
}

/// Whether a value of an option was tried, and every candidate with it is clearly worse than the pick.
fn is_ruled_out(name: &str, value: &Value, tuning: &Tuning) -> bool {
    let mut tried =
        tuning.candidates.iter().filter(|it| it.options.get(name) == Some(value)).peekable();
    tried.peek().is_some() && tried.all(|it| !it.tied && it.options != tuning.best)
}

/// What it would take to narrow an interval that is the whole range.
fn outlook(needed: Option<u64>, tuning: &Tuning, figures: &Figures) -> String {
    let each =
        if tuning.tune.method == Method::RoundRobin { " between each two values" } else { "" };
    match needed {
        _ if !figures.complete => String::new(),
        _ if figures.pairings.iter().any(|own| own.replays > own.pairs()) => {
            format!(" More pairs would mostly be replays, so {}.", more_starts(figures))
        }
        Some(pairs) => format!(
            " About {} pairs{each} would probably settle it, if the curve is as fitted. Raise \
             `schedule.pairs` to that.",
            forecast(pairs)
        ),
        None => {
            " The fitted curve is so flat that even a hundred times the pairs might not settle it."
                .to_owned()
        }
    }
}

fn letdown(tuning: &Tuning, figures: &Figures) -> Option<String> {
    let letdown = tuning.letdown.as_ref()?;
    let (figure, show): (_, fn(Option<f64>) -> String) = match letdown.criterion {
        Criterion::Score => ("score", percent),
        Criterion::Margin => ("margin", hundredths),
    };
    let [promised, measured] = [letdown.promised, letdown.measured]
        .map(|it| format!("{} (95%: {})", show(it.value), interval(it.low, it.high, show)));
    Some(format!(
        "The pick did clearly worse {} than the search promised: its {figure} against {} was \
         {measured}, where {promised} was expected. Go by the lower figure, as the search was \
         lucky or misjudged the curve.",
        after_the_search(figures),
        letdown.opponent,
    ))
}

/// The values in which a candidate differs from the best.
fn departure(candidate: &Options, best: &Options) -> String {
    assignments(candidate.iter().filter(|&(name, value)| best.get(name) != Some(value)))
        .join(" with ")
}
