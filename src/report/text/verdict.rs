//! The result of a run in a sentence or two.

use super::prose::{counted, interval, listed, percent, signed};
use crate::competition::SprtState;
use crate::history::SwissPlace;
use crate::standings::{Figures, Pairing};
use crate::stats::Verdict;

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
    format!("{engine} {verb} the Swiss with {points} points. {}", strongest(figures))
}

/// The Elo difference with its interval, from the side of the engine with this index.
fn difference(pairing: &Pairing, side: usize) -> String {
    let [elo, low, high] = match side {
        0 => [pairing.elo, pairing.elo_low, pairing.elo_high],
        _ => [pairing.elo, pairing.elo_high, pairing.elo_low].map(|elo| elo.map(|elo| -elo)),
    };
    let bounds = interval(low, high, signed);
    match (elo, low) {
        (Some(_), _) => format!("{} Elo (95%: {bounds})", signed(elo)),
        (None, Some(_)) => format!("a score of 100% (95%: {bounds} Elo)"),
        (None, None) => format!("a score of 0% (95%: {bounds} Elo)"),
    }
}

/// Which of two engines is stronger, by how much, and how surely.
pub(crate) fn comparison(pairing: &Pairing) -> String {
    let [first, second] = &pairing.engines;
    match &pairing.stronger {
        Some(engine) if engine == first => {
            format!("{first} is stronger than {second}: {}", difference(pairing, 0))
        }
        Some(_) => format!("{second} is stronger than {first}: {}", difference(pairing, 1)),
        None if pairing.elo.is_none() => {
            let side = usize::from(pairing.elo_low.is_none());
            let (ahead, pairs) = (&pairing.engines[side], counted(pairing.pairs(), "pair"));
            format!("{ahead} has {}, but {pairs} cannot rule out luck", difference(pairing, side))
        }
        None => format!(
            "{first} and {second} cannot be told apart: {first} measures {}",
            difference(pairing, 0)
        ),
    }
}

/// A count that is only a forecast, rounded up to two digits.
fn more_pairs(count: u64) -> String {
    let unit = 10_u64.pow(count.max(10).ilog10() - 1);
    let count = count.div_ceil(unit).saturating_mul(unit);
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
    let leaders = [engine, &second.engine];
    let direct = figures
        .pairings
        .iter()
        .find(|pairing| leaders.iter().all(|name| pairing.engines.contains(name)));
    let direct = direct.filter(|pairing| pairing.stronger.is_none());
    let direct = direct
        .map(|pairing| format!(" Head to head, {}.{}", comparison(pairing), outlook(pairing)));
    format!(
        "After {games}, no engine is clearly ahead of all the others. {engine} has the top rating, scoring {score}.{}",
        direct.unwrap_or_default()
    )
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
        "As {side} against {opponent}, {best} {} a mean of {} {}{}.",
        if figures.pairings.len() > 1 { "heads the list with" } else { "has" },
        signed(figure(|pairing| pairing.margin)),
        figures.margin_unit.unwrap_or("points"),
        bounds.unwrap_or_default(),
    )
}

pub(crate) fn tested(sprt: &SprtState, pairing: &Pairing, figures: &Figures) -> String {
    let ([engine, opponent], test, games) =
        (&pairing.engines, sprt.test, counted(figures.games, "game"));
    let measured = format!("{engine} measures {}", difference(pairing, 0));
    let decided = |result: &str, hypothesis: &str, accepted: f64, rejected: f64| {
        format!(
            "{engine} {result} the test against {opponent}. {hypothesis} accepted after {games}: its lead is \
             {accepted} rather than {rejected} {} Elo. {measured}.",
            test.model.name()
        )
    };
    let outlook = match sprt.pairs_to_go {
        Some(pairs) => format!("{} would probably settle it", more_pairs(pairs)),
        None => "It needs more openings".to_owned(),
    };
    match sprt.verdict {
        Some(Verdict::H1) => decided("passed", "H1", test.elo1, test.elo0),
        Some(Verdict::H0) => decided("failed", "H0", test.elo0, test.elo1),
        None if figures.complete => format!(
            "The SPRT has no verdict: it ran out of pairs after {games}. {measured}. {outlook}."
        ),
        None => format!("The SPRT has no verdict yet, after {games}. {measured}. {outlook}."),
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
