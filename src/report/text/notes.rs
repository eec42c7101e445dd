//! What the figures do not say by themselves.

use super::comparison::more_starts;
use super::prose::{MOST_NAMED, counted, hundredths, interval, listed, percent, signed};
use super::tables::{is_match, lead_over_anchor};
use crate::history::{LeagueState, RevisionChange};
use crate::plan::Payoffs;
use crate::report::Summary;
use crate::standings::{Figures, Pairing, Standing};
use crate::stats::Misfit;

/// Repeated starts get a note once the pairs are worth less than this share of their number.
const NOTABLE_DISCOUNT: f64 = 0.8;
/// Even a book without end repeats a start now and then, which needs no note.
const PAIRS_FOR_EACH_CHANCE_REPLAY: u64 = 50;

/// The notes that every kind of run may need.
pub(crate) fn general(figures: &Figures) -> Vec<String> {
    [seats(figures), halved(figures), withheld(figures), all_caveats(figures)].concat()
}

/// The notes that bear on how far a result can be trusted.
pub(super) fn all_caveats(figures: &Figures) -> Vec<String> {
    [caveats(figures), run_caveats(figures)].concat()
}

/// What the figures mean in a game that is not two seats against each other.
fn seats(figures: &Figures) -> Vec<String> {
    let count = figures.players;
    let note = match figures.seats.payoffs {
        _ if figures.seats.is_head_to_head() || figures.games == 0 => return Vec::new(),
        _ if count == 1 => {
            "The game has one seat. The engines played the same seeds, and are compared by the \
             differences of their points."
                .to_owned()
        }
        Payoffs::Shared => "The seats share their points. So each engine had games of its own on the same \
                            seeds, and the engines are compared by the points of those."
            .to_owned(),
        Payoffs::Own if figures.measuring.is_by_margin() => {
            "The points do not sum to a constant, so each engine goes by its own points. A margin is \
             the difference of two engines' mean points."
                .to_owned()
        }
        Payoffs::Own | Payoffs::Opposed => format!(
            "A game has {count} seats. An engine's score is the share of other engines' seats that it \
             finished ahead of, and W-D-L counts those seats."
        ),
    };
    vec![note]
}

/// With two opposed seats, a margin is the winner's own points only if the points sum to 0.
fn halved(figures: &Figures) -> Vec<String> {
    let is_positive = |own: &Standing| own.points.is_some_and(|points| points > 0.0);
    let shows_margins = figures.pairings.iter().any(|pairing| pairing.margin.is_some());
    let is_halved = figures.seats.is_head_to_head() && figures.standings.iter().all(is_positive);
    let note = "With two seats, a margin is half the difference of their points.";
    Vec::from_iter((is_halved && shows_margins).then(|| note.to_owned()))
}

/// What a sum over the pairings counts. A pair of more than two engines is in several of them.
fn sample(figures: &Figures) -> &'static str {
    if figures.seats.is_head_to_head() || figures.pairings.len() < 2 {
        "pair"
    } else {
        "comparison"
    }
}

/// How the seats count that got no points, in a game that is not two seats against each other.
fn seats_without_points(figures: &Figures) -> String {
    let worst = match figures.seats.points_range {
        Some(_) => "gets the least points that the rules allow",
        None => {
            "counts as behind by the largest difference seen, and in mean points as the least points seen"
        }
    };
    format!("Some seats got no points. One that was resigned or forfeited {worst}.")
}

/// The lines below the tables.
pub(crate) fn footnotes(summary: &Summary) -> Vec<String> {
    // A side that won or lost every game has no Elo, and gets a note of its own.
    let first_mover = summary.figures.first_mover.as_ref().filter(|mover| mover.elo.is_some());
    let first_mover = first_mover.map(|mover| {
        if mover.is_fitted {
            return format!(
                "The engines had the sides unequally often, and the figures allow for that. {} is worth {} Elo (95%: {}).",
                first_side(&summary.figures),
                signed(mover.elo),
                interval(mover.elo_low, mover.elo_high, signed),
            );
        }
        format!(
            "{} scored {}, whichever engine played it. Playing that side is worth {} Elo (95%: {}).",
            first_side(&summary.figures),
            percent(mover.score),
            signed(mover.elo),
            interval(mover.elo_low, mover.elo_high, signed),
        )
    });
    first_mover.into_iter().chain(summary.notes.iter().cloned()).collect()
}

fn first_side(figures: &Figures) -> String {
    figures
        .first_side
        .map_or("The side that moves first".to_owned(), |side| format!("The {side} side"))
}

/// Where the ratings are not to be taken as they stand.
pub(crate) fn ratings(figures: &Figures) -> Vec<String> {
    let misfit = figures.misfit.map(|Misfit { engines, seen, expected }| {
        let [engine, opponent] = engines.map(|engine| &figures.names[engine]);
        let (verb, show): (_, fn(_) -> _) = match figures.measuring.is_by_margin() {
            true => ("has a mean margin of", hundredths),
            false => ("scored", percent),
        };
        let side = if figures.first_mover.as_ref().is_some_and(|it| it.is_fitted) { " from one side" } else { "" };
        format!(
            "One rating for each engine does not explain the results, so the ranks depend on who \
             played whom. For instance, {engine} {verb} {} against {opponent}{side}, where the ratings expect {}.",
            show(Some(seen)),
            show(Some(expected)),
        )
    });
    misfit.into_iter().chain(groups(figures)).collect()
}

/// Why some ratings cannot be compared.
fn groups(figures: &Figures) -> Vec<String> {
    if figures.groups.len() < 2 || figures.games == 0 || is_match(figures) {
        return Vec::new();
    }
    let mut notes = vec!["Ratings can be compared only within a group.".to_owned()];
    if figures.groups.iter().any(|group| group.anchor.is_some() && group.offset != 0.0) {
        notes[0] += " Where one group won every game against another, they are listed as far apart as \
                     one further drawn pair would leave them. The true gap may be far larger.";
    }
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
    let others: u64 = figures.pairings.iter().map(Pairing::pairs).sum();
    if PAIRS_FOR_EACH_CHANCE_REPLAY * replays > others {
        let count = counted(replays, sample(figures));
        let were = if replays == 1 { "was a replay" } else { "were replays" };
        notes.push(format!(
            "{count} {were}: the same engines met the same opening again, and did not vary their play. \
             Replays are not counted as new evidence; {}.",
            more_starts(figures)
        ));
    }
    let is_discounted = |own: &&Pairing| {
        own.extra_first_moves == 0 && own.effective_pairs < NOTABLE_DISCOUNT * own.pairs() as f64
    };
    let discounted = || figures.pairings.iter().filter(is_discounted);
    if discounted().next().is_some() {
        notes.push(format!(
            "Pairs from the same start ended alike so often that {} count as {:.0} independent ones; {}.",
            counted(discounted().map(Pairing::pairs).sum::<u64>(), sample(figures)),
            discounted().map(|own| own.effective_pairs).sum::<f64>(), more_starts(figures),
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
        notes.push(format!("{side} {did} every game, whichever engine played it, so {upshot}."));
    }
    notes
}

fn run_caveats(figures: &Figures) -> Vec<String> {
    let (mut notes, oracles) = (Vec::new(), &figures.run.oracles);
    if !oracles.is_empty() {
        notes.push(format!(
            "An oracle sees what the game hides from other engines. This run has: {}.",
            listed(oracles)
        ));
    }
    for anchor in &figures.run.withdrawn_anchors {
        let stand_in =
            figures.anchor.as_ref().map(|own| format!(" The ratings are against {own}."));
        notes.push(format!(
            "The anchor {anchor} was withdrawn.{} You can name another under [rating].",
            stand_in.unwrap_or_default()
        ));
    }
    for worker in figures.run.workers.iter().filter(|worker| worker.flagged) {
        notes.push(format!(
            "The worker {} has results or forfeits unlike those of the other workers; check that machine.",
            worker.worker
        ));
    }
    for RevisionChange { engine, bot, from, to, pair, stored_later } in
        &figures.run.revision_changes
    {
        let except = match stored_later {
            0 => String::new(),
            count => format!(", except in {} already played", counted(count, "pair")),
        };
        notes.push(format!("The revision of the bot {bot} changed from {from} to {to}: {engine} plays with the new one from pair {pair} on{except}."));
    }
    if !figures.complete {
        notes.push("The run is not finished.".to_owned());
    }
    notes
}

/// Why some means are not given.
fn withheld(figures: &Figures) -> Vec<String> {
    let mut notes = Vec::new();
    let partial: Vec<_> =
        figures.pairings.iter().filter(|pairing| pairing.margins < pairing.pairs()).collect();
    // Results alone, as read from some records, have no margins to miss.
    let cut_short =
        figures.pairings.iter().any(|pairing| pairing.margins > 0) || figures.run.is_stored;
    if figures.measuring.is_by_margin() {
        let worst = match figures.measuring.largest_margin {
            Some(_) => "the worst result that the rules allow",
            None => "the worst result seen in any game",
        };
        if !partial.is_empty() && !figures.seats.is_head_to_head() {
            notes.push(seats_without_points(figures));
        } else if !partial.is_empty() {
            let pairs: u64 = partial.iter().map(|pairing| pairing.pairs() - pairing.margins).sum();
            notes.push(format!(
                "In {}, a game ended without a margin. One that was resigned or forfeited counts as \
                 {worst}, and one that was drawn, as by `move_limit`, counts as 0.",
                counted(pairs, "pair"),
            ));
        }
        if figures.measuring.largest_margin.is_none() && figures.games > 0 {
            notes.push(
                "The range of points is not known, so the intervals are approximate: rare large \
                 losses may not have shown yet."
                    .to_owned(),
            );
        }
    } else if figures.margin_unit.is_some() && cut_short && !partial.is_empty() {
        let (all, with_margin) = partial
            .iter()
            .fold((0, 0), |(all, with), pairing| (all + pairing.pairs(), with + pairing.margins));
        let which = match figures.pairings.len() {
            1 => String::new(),
            _ => format!(
                " for {}",
                listed(partial.iter().map(|pairing| pairing.engines.join(" against ")))
            ),
        };
        notes.push(format!(
            "No mean margin is given{which}: {} of {} ended without a margin, because a game was resigned, \
             adjudicated or forfeited. A mean of the others would be biased.",
            all - with_margin,
            counted(all, sample(figures)),
        ));
    }
    if !figures.partial_measures.is_empty() {
        notes.push(format!(
            "The game's own statistics are not given for {}, because games that were cut short have none.",
            listed(&figures.partial_measures)
        ));
    }
    notes
}

pub(crate) fn league(league: &LeagueState, figures: &Figures) -> Vec<String> {
    let (precision, playing) =
        (league.precision, || figures.standings.iter().filter(|standing| !standing.retired));
    let unplayed = Vec::from_iter(playing().filter(|own| own.games == 0).map(|own| &own.engine));
    if figures.complete && league.capped && !unplayed.is_empty() {
        return vec![format!(
            "No game was left for {}, because the league has played all its `pairs`. Raise \
             `schedule.pairs` and run it again.",
            listed(unplayed)
        )];
    }
    let wanted = Some(precision * figures.one_elo);
    let too_wide =
        playing().filter(|standing| lead_over_anchor(figures, standing).radius() > wanted);
    let too_wide: Vec<&String> = too_wide.map(|standing| &standing.engine).collect();
    if !figures.complete || too_wide.is_empty() {
        return Vec::from_iter(
            (league.capped && figures.complete)
                .then(|| "The league has played all its `pairs`.".to_owned()),
        );
    }
    let anchor_plays = playing().any(|standing| Some(&standing.engine) == figures.anchor.as_ref());
    let cause = match (league.capped, anchor_plays) {
        (true, _) => "the league has played all its `pairs`; raise `schedule.pairs` to go on",
        (_, true) => &format!(
            "the openings are used up against every opponent of similar strength; {}",
            more_starts(figures)
        ),
        (_, false) => {
            "the anchor has retired and plays no more games; name another anchor under [rating]"
        }
    };
    let unit = if figures.measuring.is_by_margin() { "normalized Elo" } else { "Elo" };
    vec![format!(
        "These ratings are not known to ±{precision} {unit}: {}. That is because {cause}.",
        listed(too_wide)
    )]
}
