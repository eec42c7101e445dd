//! The result of a run in a sentence or two.

use super::prose::{counted, interval, listed, percent, signed};
use crate::competition::SprtState;
use crate::history::SwissPlace;
use crate::plan::Engine;
use crate::report::annotations::period;
use crate::standings::{Figures, Pairing};
use crate::stats::Verdict;

const MOST_CLEAR_RESULTS: usize = 3;

pub(crate) fn without_games(figures: &Figures) -> &'static str {
    if figures.complete && !figures.withdrawn.is_empty() {
        "No game counts: too many entrants were withdrawn."
    } else {
        "No game has finished yet."
    }
}

pub(crate) fn knockout(winner: &str, figures: &Figures) -> String {
    format!("{winner} wins the knockout. {}", strongest(figures))
}

pub(crate) fn swiss(leader: &SwissPlace, figures: &Figures) -> String {
    let SwissPlace { engine, points, .. } = leader;
    let verb = if figures.complete { "wins" } else { "leads" };
    format!("{engine} {verb} the Swiss with {}. {}", counted(points, "point"), strongest(figures))
}

/// The Elo difference with its interval, from the side of the engine with this index.
fn difference(pairing: &Pairing, side: usize) -> String {
    let [elo, low, high] = match side {
        0 => [pairing.elo, pairing.elo_low, pairing.elo_high],
        _ => [pairing.elo, pairing.elo_high, pairing.elo_low].map(|elo| elo.map(|elo| -elo)),
    };
    match elo {
        Some(_) => format!("{} Elo (95%: {})", signed(elo), interval(low, high, signed)),
        None => {
            format!("a lead of at least {} Elo with 95% confidence", signed(low))
        }
    }
}

/// Which of two engines is stronger, by how much, and how surely.
pub(crate) fn comparison(pairing: &Pairing) -> String {
    let [first, second] = &pairing.engines;
    match &pairing.stronger {
        Some(engine) => {
            let side = usize::from(engine != first);
            let sweep = if pairing.elo.is_none() { "it scored 100%, which is " } else { "" };
            let weaker = &pairing.engines[1 - side];
            format!("{engine} is stronger than {weaker}: {sweep}{}", difference(pairing, side))
        }
        None if pairing.elo.is_none() => {
            let pairs = counted(pairing.pairs(), "pair");
            format!("{}, but {pairs} cannot rule out luck", measurement(pairing))
        }
        None => format!("{first} and {second} cannot be told apart: {}", measurement(pairing)),
    }
}

/// What was measured of the first engine. A score of 0% or 100% has no Elo.
fn measurement(pairing: &Pairing) -> String {
    let [first, second] = &pairing.engines;
    match (pairing.elo, pairing.elo_low) {
        (Some(_), _) => format!("{first} is measured at {}", difference(pairing, 0)),
        (None, Some(_)) => format!("{first} has scored 100% against {second}"),
        (None, None) => format!("{second} has scored 100% against {first}"),
    }
}

fn more_pairs(count: u64) -> String {
    let count = super::prose::forecast(count);
    format!("About {count} more {}", if count == 1 { "pair" } else { "pairs" })
}

/// What it would take to decide a pairing.
fn outlook(pairing: &Pairing) -> String {
    let fresh = if pairing.replays > 0 { ", on new openings," } else { "" };
    match (&pairing.stronger, pairing.pairs_to_settle) {
        (Some(_), _) => String::new(),
        (None, Some(pairs)) => format!(
            " {}{fresh} would probably settle it, if the difference is as measured.",
            more_pairs(pairs)
        ),
        (None, None) => {
            format!(" {}{fresh} would halve the interval.", more_pairs(3 * pairing.pairs()))
        }
    }
}

pub(crate) fn rated(first: &Pairing, figures: &Figures) -> String {
    let games = counted(figures.games, "game");
    let [top, second, rest @ ..] = &figures.standings[..] else { return strongest(figures) };
    if rest.is_empty() {
        return format!("After {games}, {}.{}", comparison(first), outlook(first));
    }
    let (engine, score) = (&top.engine, percent(top.score));
    if figures.winner.as_ref() == Some(engine) {
        return format!(
            "After {games}, {engine} is stronger than each of the others, scoring {score}."
        );
    }
    let undecided = format!("After {games}, no engine is clearly ahead of all the others.");
    if figures.groups.iter().filter(|group| !group.was_swept).count() > 1 {
        let clear = figures.pairings.iter().filter(|pairing| pairing.stronger.is_some());
        let clear = clear.take(MOST_CLEAR_RESULTS);
        let clear: String = clear.map(|it| format!(" Head to head, {}.", comparison(it))).collect();
        return format!("{undecided} The games do not put the groups in one order.{clear}");
    }
    let top_rating = top.elo.map(|_| format!(" {engine} has the top rating, scoring {score}."));
    let leaders = [engine, &second.engine];
    let direct = figures
        .pairings
        .iter()
        .find(|pairing| leaders.iter().all(|name| pairing.engines.contains(name)));
    let direct = direct.filter(|pairing| pairing.stronger.is_none());
    let direct = direct
        .map(|pairing| format!(" Head to head, {}.{}", comparison(pairing), outlook(pairing)));
    undecided + &top_rating.unwrap_or_default() + &direct.unwrap_or_default()
}

fn strongest(figures: &Figures) -> String {
    match &figures.winner {
        Some(winner) => {
            format!("The games show that {winner} is stronger than each of the others.")
        }
        None => {
            "The games do not show any engine to be clearly ahead of all the others.".to_owned()
        }
    }
}

pub(crate) fn by_margin(side: &str, opponent: &str, figures: &Figures) -> String {
    let best = &figures.standings[0].engine;
    let pairing = figures.pairings.iter().find(|pairing| pairing.engines[0] == *best);
    let figure = |figure: fn(&Pairing) -> Option<f64>| pairing.and_then(figure);
    let bounds = figure(|pairing| pairing.margin_low).map(|low| {
        format!(" (95%: {})", interval(Some(low), figure(|pairing| pairing.margin_high), signed))
    });
    format!(
        "Playing {side} against {opponent}, {best} {} a mean margin of {} {}{}.",
        if figures.pairings.len() > 1 { "heads the list with" } else { "has" },
        signed(figure(|pairing| pairing.margin)),
        figures.margin_unit.unwrap_or("points"),
        bounds.unwrap_or_default(),
    )
}

pub(crate) fn tested(sprt: &SprtState, pairing: &Pairing, figures: &Figures) -> String {
    let [engine, opponent] = &pairing.engines;
    let test = sprt.test;
    let games = counted(figures.games, "game");
    let measured = match (pairing.elo, &pairing.stronger) {
        (None, Some(ahead)) => {
            let lead = difference(pairing, usize::from(ahead != engine));
            format!("{}, which is {lead}", measurement(pairing))
        }
        _ => measurement(pairing),
    };
    let h0 = format!("H0 (a gain of at most {} {} Elo)", test.elo0 + 0.0, test.model.name());
    let h1 = format!("H1 (a gain of at least {} {} Elo)", test.elo1 + 0.0, test.model.name());
    // The narrower type hides the error of multiplying by 100.
    let [alpha, beta] = [test.alpha, test.beta].map(|rate| (100.0 * rate) as f32);
    let decided = |result: &str, accepted: &str, rejected: &str| {
        format!(
            "{engine} {result} the test against {opponent} after {games}: the results favour {accepted} \
             over {rejected}. The test's error rates are {alpha}% for a false pass and {beta}% for a \
             false fail. {measured}."
        )
    };
    let outlook = match sprt.pairs_to_go {
        Some(pairs) => format!("{} would probably settle it", more_pairs(pairs)),
        None => "The test needs a book with more openings".to_owned(),
    };
    let supply = if sprt.pairs_to_go.is_some() { "pairs" } else { "openings" };
    match sprt.verdict {
        Some(Verdict::H1) => decided("passed", &h1, &h0),
        Some(Verdict::H0) => decided("failed", &h0, &h1),
        None if figures.complete => format!(
            "The SPRT has no verdict: it ran out of {supply} after {games}. {measured}. {outlook}."
        ),
        None => format!("The SPRT has no verdict yet, after {games}. {measured}. {outlook}."),
    }
}

/// The limits that two engines played each other under, since their result holds only for those.
pub(crate) fn limits(pairing: &Pairing, figures: &Figures) -> String {
    let limits = figures.run.limits.iter().map(in_words);
    let [first, second] = &pairing.engines;
    match &Vec::from_iter(limits)[..] {
        [one, other] if one == other => format!(" Each engine had {one}."),
        [one, other] => format!(" {first} had {one}, and {second} had {other}."),
        _ => String::new(),
    }
}

fn in_words(engine: &Engine) -> String {
    let limit = engine.limit_in_force();
    let periods = Vec::from_iter(engine.periods().map(period)).join("s, then ");
    let parts = [
        limit.depth.map(|depth| format!("depth {depth}")),
        limit.nodes.map(|nodes| format!("{} a move", counted(nodes, "node"))),
        limit.move_time.map(|time| format!("{time:?} a move")),
        limit.clock.map(|_| format!("{periods}s on the clock")),
        engine.overtime.map(|overtime| overtime.to_string()),
    ];
    match Vec::from_iter(parts.into_iter().flatten()).join(" and ") {
        parts if parts.is_empty() => "no limit".to_owned(),
        parts => format!("a limit of {parts}"),
    }
}

/// A result that forfeits had a part in must not pass for one of play alone.
pub(crate) fn forfeits(figures: &Figures) -> String {
    let culprits = figures.standings.iter().filter(|standing| !standing.forfeits.is_empty());
    let counts: Vec<String> = culprits
        .map(|standing| {
            let causes: Vec<&str> = standing.forfeits.keys().copied().collect();
            let forfeits: u64 = standing.forfeits.values().sum();
            format!(
                "{} forfeited {forfeits} of {} ({})",
                standing.engine,
                counted(standing.games, "game"),
                causes.join(", ")
            )
        })
        .collect();
    if counts.is_empty() { String::new() } else { format!(" {}.", listed(counts)) }
}
