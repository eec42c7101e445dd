//! The result of a run in a sentence or two.

use super::comparison::{
    MAY_BE_OF_SEATS, beside_test, comparison, disagreement, its_margin, more_pairs, more_starts,
    outlook, why_unplanned,
};
use super::prose::{counted, interval, listed, percent, signed};
use crate::competition::SprtState;
use crate::history::SwissPlace;
use crate::plan::Engine;
use crate::report::annotations::period;
use crate::standings::{Doubt, Figures, Pairing};
use crate::stats::Verdict;

const MOST_CLEAR_RESULTS: usize = 3;
const UNKNOWN_SIDES: &str = "The engines had the sides unequally often, in such a way that the first \
                             mover's advantage cannot be told from strength.";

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

pub(crate) fn rated(first: &Pairing, figures: &Figures) -> String {
    let games = counted(figures.games, "game");
    let [top, second, rest @ ..] = &figures.standings[..] else { return strongest(figures) };
    if rest.is_empty() {
        return format!("After {games}, {}.{}", comparison(first, figures), outlook(first));
    }
    let engine = &top.engine;
    let score = match figures.measuring.is_by_margin() {
        true => " by margin".to_owned(),
        false => format!(", scoring {}", percent(top.score)),
    };
    if figures.winner.as_ref() == Some(engine) {
        return format!("After {games}, {engine} is stronger than each of the others{score}.");
    }
    let undecided = format!("After {games}, no engine is clearly ahead of all the others.");
    let head_to_head = |pairing| format!(" Head to head, {}.", comparison(pairing, figures));
    if figures.groups.iter().filter(|group| !group.was_swept).count() > 1 {
        let clear = figures.pairings.iter().filter(|pairing| pairing.stronger.is_some());
        let clear: String = clear.take(MOST_CLEAR_RESULTS).map(head_to_head).collect();
        return format!("{undecided} The games do not put the groups in one order.{clear}");
    }
    if figures.includes_first_move {
        return format!("{undecided} {UNKNOWN_SIDES}");
    }
    if !figures.cycles.is_empty() {
        return undecided;
    }
    let mut top_rating = String::new();
    if top.margin.or(top.elo).is_some() {
        top_rating = format!(" {engine} has the top rating{score}.");
    }
    let own = || figures.pairings.iter().filter(|pairing| pairing.engines.contains(engine));
    let contested = own().find(|it| it.is_contested());
    let lost = own().find(|it| it.stronger.as_ref().is_some_and(|stronger| stronger != engine));
    let direct = own().find(|it| it.stronger.is_none() && it.engines.contains(&second.engine));
    if figures.lead_may_be_of_seats {
        return format!("{undecided}{top_rating} But its lead {MAY_BE_OF_SEATS}.");
    }
    if let (None, Some(objection)) = (contested, figures.objection) {
        return format!("{undecided}{top_rating} But {}.", its_margin(objection, figures));
    }
    let detail = match contested.or(lost).or(direct) {
        _ if figures.has_early_winner => {
            format!(" The lead of {engine} is not clear yet, as {}.", why_unplanned(figures))
        }
        Some(pairing) => head_to_head(pairing) + &outlook(pairing),
        None => String::new(),
    };
    undecided + &top_rating + &detail
}

/// A name says nothing of whether its engine still plays.
pub(crate) fn retired_leader(figures: &Figures) -> String {
    match figures.standings.first() {
        Some(top) if top.retired && figures.winner.as_ref() == Some(&top.engine) => {
            format!(" {} has since been replaced or removed, and plays no more.", top.engine)
        }
        _ => String::new(),
    }
}

/// How the best two challengers of a field compare, which is what a gauntlet is played for.
pub(crate) fn challengers(figures: &Figures) -> String {
    let place = |engine: &String| figures.standings.iter().position(|own| own.engine == *engine);
    let among = figures.pairings.iter().filter(|pairing| pairing.are_challengers);
    let best = among.min_by_key(|pairing| pairing.engines.iter().filter_map(place).sum::<usize>());
    let is_settled =
        |best: &&Pairing| best.engines.iter().any(|own| figures.winner.as_ref() == Some(own));
    best.filter(|best| !is_settled(best)).map_or(String::new(), |best| {
        format!(" Among the challengers, {}.", comparison(best, figures))
    })
}

/// The engines that beat each other in a circle, which no ranking can show.
pub(crate) fn cycles(figures: &Figures) -> String {
    let sentence = |cycle: &Vec<String>| {
        let winners = cycle.iter().zip(cycle.iter().cycle().skip(1));
        let wins = Vec::from_iter(winners.map(|(winner, loser)| format!("{winner} beats {loser}")));
        format!(" The results form a cycle, which no ratings can explain: {}.", wins.join(", "))
    };
    figures.cycles.iter().take(MOST_CLEAR_RESULTS).map(sentence).collect()
}

/// A result from a few starts says nothing of the others.
pub(crate) fn starts(figures: &Figures) -> String {
    let busiest = figures.pairings.iter().max_by_key(|pairing| pairing.openings);
    let has_few = |own: &Pairing| {
        own.holds_only_for_its_starts && Some(own.openings) == busiest.map(|it| it.openings)
    };
    match figures.pairings.iter().find(|own| has_few(own)).map(|own| own.openings) {
        None => String::new(),
        Some(1) if figures.may_have_deals => String::new(),
        // A referee makes its own start from each seed.
        Some(1) if figures.run.is_refereed => String::new(),
        Some(1) => " This holds for the one start that was played.".to_owned(),
        Some(count) => format!(" This holds for the {count} starts that were played."),
    }
}

fn strongest(figures: &Figures) -> String {
    match &figures.winner {
        Some(winner) => {
            format!("The games show that {winner} is stronger than each of the others.")
        }
        None => {
            let contested = figures.pairings.iter().find(|pairing| pairing.is_contested());
            let cause = match contested {
                _ if figures.includes_first_move => format!(" {UNKNOWN_SIDES}"),
                Some(pairing) => format!(" Head to head, {}.", comparison(pairing, figures)),
                None => String::new(),
            };
            format!(
                "The games do not show any engine to be clearly ahead of all the others.{cause}"
            )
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
    if let Some(objection) = sprt.objection {
        let cause = disagreement(pairing, objection, figures);
        return format!("The SPRT has no verdict after {games}: {cause}.");
    }
    let is_in_doubt = test.verdict(sprt.llr).is_some() && pairing.needs_more_than_a_lead();
    if is_in_doubt || pairing.doubt == Some(Doubt::Partners) {
        return format!(
            "The SPRT has no verdict after {games}, since {}.",
            comparison(pairing, figures)
        );
    }
    let measured = beside_test(pairing, figures);
    let of_margin = if figures.measuring.is_by_margin() { " of the margin" } else { "" };
    let unit = format!("{} Elo{of_margin}", test.model.name());
    let h0 = format!("H0 (a gain of at most {} {unit})", test.elo0 + 0.0);
    let h1 = format!("H1 (a gain of at least {} {unit})", test.elo1 + 0.0);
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
        None => format!("The test needs more starts; {}", more_starts(figures)),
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
