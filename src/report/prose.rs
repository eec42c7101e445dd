//! A summary in sentences: the verdict, and what the figures do not say by themselves.

use joust_core::Options;

use super::Summary;
use super::ledger::{Ledger, Pairing};
use super::tuning::Tuning;
use crate::plan::{Definition, spelt};
use crate::stats::{RatingList, Verdict};

const MOST_NAMED: usize = 6;

pub(super) fn percent(fraction: Option<f64>) -> String {
    fraction.map_or("-".to_owned(), |it| format!("{:.1}%", 100.0 * it))
}

pub(super) fn signed(figure: Option<f64>) -> String {
    figure.map_or("-".to_owned(), |it| format!("{it:+.1}").replace("-0.0", "+0.0"))
}

pub(super) fn interval(
    low: Option<f64>,
    high: Option<f64>,
    show: fn(Option<f64>) -> String,
) -> String {
    match (low, high) {
        (None, None) => "-".to_owned(),
        (_, None) => format!("at least {}", show(low)),
        (None, _) => format!("at most {}", show(high)),
        _ => format!("{} to {}", show(low), show(high)),
    }
}

fn listed<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    let names: Vec<S> = names.into_iter().collect();
    let shown: Vec<&str> = names.iter().take(MOST_NAMED).map(AsRef::as_ref).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// Which of two engines is stronger, by how much, and how surely.
fn comparison(pairing: &Pairing) -> String {
    let [first, second] = &pairing.engines;
    let negated = |figure: Option<f64>| figure.map(|it| -it);
    let is_behind = pairing.elo_high.is_some_and(|high| high < 0.0) || pairing.score == Some(0.0);
    let (ahead, behind, elo, low, high) = if is_behind {
        (second, first, negated(pairing.elo), negated(pairing.elo_high), negated(pairing.elo_low))
    } else {
        (first, second, pairing.elo, pairing.elo_low, pairing.elo_high)
    };
    let size = elo
        .map_or(format!("a clean sweep for {ahead}"), |elo| format!("{} Elo", signed(Some(elo))));
    let figures = match (low, high) {
        (None, None) => size,
        _ if elo.is_none() => format!("{size} (95%: {} Elo)", interval(low, high, signed)),
        _ => format!("{size} (95%: {})", interval(low, high, signed)),
    };
    if low > Some(0.0) {
        format!("{ahead} is stronger than {behind}: {figures}")
    } else {
        format!("{ahead} and {behind} cannot be told apart: {figures}")
    }
}

/// The values in which a candidate differs from the best.
fn departure(candidate: &Options, best: &Options) -> String {
    spelt(candidate.iter().filter(|&(name, value)| best.get(name) != Some(value))).join(" with ")
}

fn tuning_verdict(tuning: &Tuning, complete: bool) -> String {
    let best = format!(
        "Best for {}{}: {}.",
        tuning.engine,
        if complete { "" } else { " so far" },
        spelt(tuning.best.iter()).join(", ")
    );
    match &tuning.confirmation {
        Some(pairing) => format!("{best} In the confirmation match, {}.", comparison(pairing)),
        None => best,
    }
}

pub(super) fn verdict(summary: &Summary) -> String {
    let Summary { games, complete, .. } = *summary;
    let (Some(first), Some(top)) = (summary.pairings.first(), summary.standings.first()) else {
        return "No game has finished yet.".to_owned();
    };
    if let Some(tuning) = &summary.tuning {
        return tuning_verdict(tuning, complete);
    }
    if let Some(sprt) = &summary.sprt {
        let ([engine, opponent], test) = (&first.engines, sprt.test);
        let hypothesis = |accepted, rejected| {
            let measured = format!(
                "{} Elo (95%: {})",
                signed(first.elo),
                interval(first.elo_low, first.elo_high, signed)
            );
            let measured =
                first.elo.map(|_| format!(". It measures {measured}")).unwrap_or_default();
            format!(
                "the lead of {engine} over {opponent} is {accepted} rather than {rejected} {} Elo{measured}",
                test.model.name()
            )
        };
        return match sprt.verdict {
            Some(Verdict::H1) => {
                format!("H1 accepted after {games} games: {}.", hypothesis(test.elo1, test.elo0))
            }
            Some(Verdict::H0) => {
                format!("H0 accepted after {games} games: {}.", hypothesis(test.elo0, test.elo1))
            }
            None if complete => {
                format!("The SPRT has no verdict: it ran out of pairs after {games} games.")
            }
            None => format!("The SPRT has no verdict yet, after {games} games."),
        };
    }
    if let Some(winner) = summary.knockout.as_ref().and_then(|bracket| bracket.winner.as_ref()) {
        return format!("{winner} wins the knockout.");
    }
    if let Some(place) = summary.swiss.as_ref().and_then(|places| places.first()) {
        return format!(
            "{} {} the Swiss with {} points.",
            place.engine,
            if complete { "wins" } else { "leads" },
            place.points
        );
    }
    if summary.standings.len() == 2 {
        return format!("After {games} games, {}.", comparison(first));
    }
    let leaders = [&top.engine, &summary.standings[1].engine];
    let direct =
        summary.pairings.iter().find(|it| leaders.iter().all(|name| it.engines.contains(name)));
    let direct = direct
        .map(|pairing| format!(" Head to head, {}.", comparison(pairing)))
        .unwrap_or_default();
    format!(
        "{} heads the list after {games} games, scoring {}.{direct}",
        top.engine,
        percent(top.score)
    )
}

/// Why some ratings cannot be compared.
pub(super) fn groups(ledger: &Ledger, ratings: &RatingList) -> Vec<String> {
    if ratings.groups.len() < 2 || ledger.games == 0 {
        return Vec::new();
    }
    let mut notes = vec!["Ratings can be compared only within a group.".to_owned()];
    for (number, group) in (1..).zip(&ratings.groups).take(2 * MOST_NAMED) {
        let apart = ratings.groups.iter().any(|other| other.island != group.island);
        let facts = [
            (apart, "never met some of the others, even through common opponents"),
            (group.swept, "won every game against a lower group"),
            (group.was_swept, "lost every game against a higher group"),
        ];
        let facts: Vec<&str> =
            facts.into_iter().filter_map(|(holds, fact)| holds.then_some(fact)).collect();
        let anchor = group
            .anchor
            .map(|it| format!("; its anchor is {}", ledger.name(it)))
            .unwrap_or_default();
        let members = listed(group.members.iter().map(|&engine| ledger.name(engine)));
        notes.push(format!("Group {number} ({members}) {}{anchor}.", facts.join(", and ")));
    }
    notes
}

pub(super) fn caveats(summary: &Summary) -> Vec<String> {
    let mut notes = Vec::new();
    let replays: u64 = summary.pairings.iter().map(|pairing| pairing.replays).sum();
    if replays > 0 {
        let count = if replays == 1 {
            "1 pair was a replay".to_owned()
        } else {
            format!("{replays} pairs were replays")
        };
        notes.push(format!(
            "{count}: the same engines repeated the same games from the same opening. \
             Replays are not counted as new evidence; use a book with more openings."
        ));
    }
    if let Some(score @ (0.0 | 1.0)) = summary.first_mover.as_ref().and_then(|it| it.score) {
        let did = if score == 1.0 { "won" } else { "lost" };
        let upshot = if summary.duplicate {
            "the engines are compared by their margins"
        } else {
            "wins alone cannot tell the engines apart"
        };
        let side = summary.first_side;
        notes
            .push(format!("{side} {did} every game, whichever engine had that side, so {upshot}."));
    }
    notes
}

pub(super) fn run_caveats(summary: &Summary, definition: &Definition) -> Vec<String> {
    let mut notes = Vec::new();
    if let Some(tuning) = &summary.tuning {
        let tied = tuning
            .candidates
            .iter()
            .filter(|it| it.tied && it.options != tuning.best)
            .map(|it| departure(&it.options, &tuning.best));
        let tied: Vec<String> = tied.collect();
        if !tuning.candidates.is_empty() {
            notes.push(match tied.len() {
                0 => "Every other value tried is clearly worse than the best.".to_owned(),
                1 => format!("One other value cannot be told apart from the best: {}.", tied[0]),
                count => format!(
                    "{count} other values cannot be told apart from the best: {}.",
                    listed(tied)
                ),
            });
        }
        if definition.openings.count == Some(1) {
            notes.push(
                "The book has one opening, so the confirmation match has no unused ones."
                    .to_owned(),
            );
        }
    }
    let oracles: Vec<&str> =
        definition.engines.iter().filter(|it| it.is_oracle()).map(|it| it.name.as_str()).collect();
    if !oracles.is_empty() {
        notes.push(format!("An oracle sees what is hidden from the others: {}.", listed(oracles)));
    }
    for worker in summary.workers.iter().filter(|worker| worker.flagged) {
        notes.push(format!(
            "The results or forfeits of the worker {} stand out from the others'.",
            worker.worker
        ));
    }
    if !summary.complete {
        notes.push("The run is not finished.".to_owned());
    }
    notes
}
