//! A summary in sentences: the verdict, and what the figures do not say by themselves.

use joust_core::Options;

use super::Summary;
use crate::competition::SprtState;
use crate::plan::{RevisionChange, assignments};
use crate::standings::{Figures, Pairing, RunKind, Tuning};
use crate::stats::Verdict;

const MOST_NAMED: usize = 6;

pub(super) fn percent(fraction: Option<f64>) -> String {
    fraction.map_or("-".to_owned(), |fraction| format!("{:.1}%", 100.0 * fraction))
}

pub(super) fn signed(figure: Option<f64>) -> String {
    figure.map_or("-".to_owned(), |figure| format!("{figure:+.1}").replace("-0.0", "+0.0"))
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
    let negated = |figure: Option<f64>| figure.map(|figure| -figure);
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
    assignments(candidate.iter().filter(|&(name, value)| best.get(name) != Some(value)))
        .join(" with ")
}

fn tuning_verdict(tuning: &Tuning, figures: &Figures) -> String {
    let best = format!(
        "Best for {}{}: {}.",
        tuning.tune.engine,
        if figures.complete { "" } else { " so far" },
        assignments(tuning.best.iter()).join(", ")
    );
    match &tuning.confirmation {
        Some(pairing) => format!("{best} In the confirmation match, {}.", comparison(pairing)),
        None => best,
    }
}

pub(super) fn verdict(figures: &Figures) -> String {
    let Some(first) = figures.pairings.first() else {
        return "No game has finished yet.".to_owned();
    };
    match &figures.kind {
        RunKind::Tuning(tuning) => tuning_verdict(tuning, figures),
        RunKind::Sprt(sprt) => sprt_verdict(sprt, first, figures),
        RunKind::Knockout(bracket) if let Some(winner) = &bracket.winner => {
            format!("{winner} wins the knockout.")
        }
        RunKind::Swiss(places) => {
            let verb = if figures.complete { "wins" } else { "leads" };
            format!("{} {verb} the Swiss with {} points.", places[0].engine, places[0].points)
        }
        RunKind::FixedSeats { side, opponent } => {
            let best = &figures.standings[0].engine;
            let pairing = figures.pairings.iter().find(|pairing| pairing.engines[0] == *best);
            format!(
                "As {side} against {opponent}, {best} {} a mean of {} {}.",
                if figures.pairings.len() > 1 { "heads the list with" } else { "has" },
                signed(pairing.and_then(|pairing| pairing.margin)),
                figures.margin_unit.unwrap_or("points"),
            )
        }
        RunKind::Ratings | RunKind::Knockout(_) => ratings_verdict(first, figures),
    }
}

fn sprt_verdict(sprt: &SprtState, first: &Pairing, figures: &Figures) -> String {
    let Figures { games, complete, .. } = *figures;
    let ([engine, opponent], test) = (&first.engines, sprt.test);
    let hypothesis = |accepted, rejected| {
        let measured = format!(
            "{} Elo (95%: {})",
            signed(first.elo),
            interval(first.elo_low, first.elo_high, signed)
        );
        let measured = first.elo.map(|_| format!(". It measures {measured}")).unwrap_or_default();
        format!(
            "the lead of {engine} over {opponent} is {accepted} rather than {rejected} {} Elo{measured}",
            test.model.name()
        )
    };
    match sprt.verdict {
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
    }
}

fn ratings_verdict(first: &Pairing, figures: &Figures) -> String {
    let (games, top) = (figures.games, &figures.standings[0]);
    if figures.standings.len() == 2 {
        return format!("After {games} games, {}.", comparison(first));
    }
    let leaders = [&top.engine, &figures.standings[1].engine];
    let direct = figures
        .pairings
        .iter()
        .find(|pairing| leaders.iter().all(|name| pairing.engines.contains(name)));
    let direct = direct
        .map(|pairing| format!(" Head to head, {}.", comparison(pairing)))
        .unwrap_or_default();
    format!(
        "{} heads the list after {games} games, scoring {}.{direct}",
        top.engine,
        percent(top.score)
    )
}

/// What the figures do not say by themselves.
pub(super) fn notes(figures: &Figures) -> Vec<String> {
    let own = match &figures.kind {
        RunKind::Tuning(tuning) => tuning_notes(tuning, figures),
        RunKind::FixedSeats { side, .. } => vec![format!(
            "Every challenger had {side} in the same openings, so the order is by fewest forfeits, \
             then by margin."
        )],
        _ => groups(figures),
    };
    [own, caveats(figures), run_caveats(figures)].concat()
}

/// The lines below the tables.
pub(super) fn footnotes(summary: &Summary) -> Vec<String> {
    let first_mover = summary.figures.first_mover.as_ref().map(|mover| {
        let bounds = interval(mover.elo_low, mover.elo_high, signed);
        let elo = match mover.elo {
            Some(_) => format!("{} Elo, 95%: {bounds}", signed(mover.elo)),
            None => format!("95%: {bounds} Elo"),
        };
        format!("{} scores {} ({elo}).", first_side(&summary.figures), percent(mover.score))
    });
    first_mover.into_iter().chain(summary.notes.iter().cloned()).collect()
}

fn first_side(figures: &Figures) -> &str {
    figures.first_side.unwrap_or("The first mover")
}

/// Why some ratings cannot be compared.
fn groups(figures: &Figures) -> Vec<String> {
    if figures.groups.len() < 2 || figures.games == 0 {
        return Vec::new();
    }
    let mut notes = vec!["Ratings can be compared only within a group.".to_owned()];
    for (number, group) in (1..).zip(&figures.groups).take(2 * MOST_NAMED) {
        let apart = figures.groups.iter().any(|other| other.island != group.island);
        let facts = [
            (apart, "never met some of the others, even through common opponents"),
            (group.swept, "won every game against a lower group"),
            (group.was_swept, "lost every game against a higher group"),
        ];
        let facts: Vec<&str> =
            facts.into_iter().filter_map(|(holds, fact)| holds.then_some(fact)).collect();
        let anchor = group
            .anchor
            .map(|engine| format!("; its anchor is {}", figures.names[engine]))
            .unwrap_or_default();
        let members = listed(group.members.iter().map(|&engine| &figures.names[engine]));
        notes.push(format!("Group {number} ({members}) {}{anchor}.", facts.join(", and ")));
    }
    notes
}

fn caveats(figures: &Figures) -> Vec<String> {
    let mut notes = Vec::new();
    let replays: u64 = figures.pairings.iter().map(|pairing| pairing.replays).sum();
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
    if let Some(score @ (0.0 | 1.0)) = figures.first_mover.as_ref().and_then(|mover| mover.score) {
        let did = if score == 1.0 { "won" } else { "lost" };
        let upshot = if figures.duplicate {
            "the engines are compared by their margins"
        } else {
            "wins alone cannot tell the engines apart"
        };
        let side = first_side(figures);
        notes
            .push(format!("{side} {did} every game, whichever engine had that side, so {upshot}."));
    }
    notes
}

fn tuning_notes(tuning: &Tuning, figures: &Figures) -> Vec<String> {
    let mut notes = Vec::new();

    let tied = tuning
        .candidates
        .iter()
        .filter(|candidate| candidate.tied && candidate.options != tuning.best)
        .map(|candidate| departure(&candidate.options, &tuning.best));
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
    if figures.run.openings == Some(1) {
        notes.push(
            "The book has one opening, so the confirmation match has no unused ones.".to_owned(),
        );
    }
    notes
}

fn run_caveats(figures: &Figures) -> Vec<String> {
    let (mut notes, oracles) = (Vec::new(), &figures.run.oracles);
    if !oracles.is_empty() {
        notes.push(format!("An oracle sees what is hidden from the others: {}.", listed(oracles)));
    }
    for worker in figures.run.workers.iter().filter(|worker| worker.flagged) {
        notes.push(format!(
            "The results or forfeits of the worker {} stand out from the others'.",
            worker.worker
        ));
    }
    for RevisionChange { engine, bot, from, to, pair, stored_later } in
        &figures.run.revision_changes
    {
        let except = match stored_later {
            0 => String::new(),
            count => format!(", except in {count} that had finished early"),
        };
        notes.push(format!("The revision of the bot {bot} changed from {from} to {to}: {engine} plays with the new one from pair {pair} on{except}."));
    }
    if !figures.complete {
        notes.push("The run is not finished.".to_owned());
    }
    notes
}
