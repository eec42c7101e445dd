//! What the games between two engines show, in words.

use super::prose::{counted, forecast, hundredths, interval, percent, signed};
use crate::competition::{Ground, Objection};
use crate::standings::{Doubt, Figures, Pairing};
use crate::stats::{Estimate, FEWEST_UNBOUNDED, Scale};

/// What a verdict advises when the margin speaks against the score.
const CHOOSE_MEASURE: &str = "set `measure` to \"score\" or \"margin\"";
/// Why a lead by margins is not enough for an engine that gave up more games.
const UNKNOWN_COST: &str = "the lead rests on a guess at what a forfeit or a resignation costs. A verdict \
                            takes a `points_range`, which `joust rate --points-range` can add to these games";
pub(super) const MAY_BE_OF_SEATS: &str =
    "may be due to the seats, which the engines did not have equally often";
/// What a verdict advises when a book has too little to give.
pub(crate) fn more_starts(figures: &Figures) -> &'static str {
    if figures.run.is_refereed {
        "see that the referee uses `{seed}`, or, if its games differ though their results do not, set `game.varies = true`"
    } else if figures.run.is_by_caller {
        "see that `play` varies its games with the seed, or, if they differ though their points do not, give `varies=True`"
    } else {
        "set or raise `openings.random_moves`, or use a larger book"
    }
}

/// A figure of a pairing, from the side of the engine with this index.
fn seen_by(figure: Estimate, side: usize) -> Estimate {
    let [value, low, high] = [figure.value, figure.high, figure.low].map(|it| it.map(|it| -it));
    if side == 0 { figure } else { Estimate { value, low, high } }
}

fn in_elo(Estimate { value, low, high }: Estimate) -> String {
    match value {
        Some(_) => format!("{} Elo (95%: {})", signed(value), interval(low, high, signed)),
        None => format!("a lead of at least {} Elo with 95% confidence", signed(low)),
    }
}

pub(super) fn in_margin(Estimate { value, low, high }: Estimate, figures: &Figures) -> String {
    let unit = figures.margin_unit.unwrap_or("points");
    let sample = if figures.duplicate { "pair" } else { "game" };
    let level = if figures.measuring.largest_margin.is_some() { "95%" } else { "approximate 95%" };
    let bounds = low.map(|_| format!(" ({level}: {})", interval(low, high, hundredths)));
    format!("{} {unit} a {sample}{}", hundredths(value), bounds.unwrap_or_default())
}

/// The lead by the run's measure with its interval, from the side of the engine with this index.
fn lead(pairing: &Pairing, side: usize, figures: &Figures) -> String {
    match pairing.samples.scale {
        Scale::Score if pairing.are_challengers && pairing.elo.is_none() => {
            let score = pairing.score.map(|score| if side == 0 { score } else { 1.0 - score });
            format!(
                "a score of {} (a challenger won or lost every game, so there is no Elo)",
                percent(score)
            )
        }
        Scale::Score => in_elo(seen_by(pairing.elo_estimate(), side)),
        Scale::Margin { .. } => in_margin(seen_by(pairing.margin_estimate(), side), figures),
    }
}

/// Whether one engine took every point of a pairing that goes by scores, which gives no Elo.
fn is_sweep(pairing: &Pairing) -> bool {
    pairing.samples.scale == Scale::Score && pairing.elo.is_none() && !pairing.are_challengers
}

/// What was measured of the first engine.
fn measurement(pairing: &Pairing, figures: &Figures) -> String {
    let [first, second] = &pairing.engines;
    match (is_sweep(pairing), pairing.is_first_ahead()) {
        (false, _) => format!("{first} is measured at {}", lead(pairing, 0, figures)),
        (true, true) => format!("{first} has scored 100% against {second}"),
        (true, false) => format!("{second} has scored 100% against {first}"),
    }
}

/// What was measured, in a test that has a verdict of its own.
pub(super) fn beside_test(pairing: &Pairing, figures: &Figures) -> String {
    let measured = measurement(pairing, figures);
    match pairing.doubt {
        Some(Doubt::OneSided) => format!("{measured}, but {}", one_sided(pairing, figures)),
        Some(Doubt::Margin(objection)) => {
            format!("So far, {}", disagreement(pairing, objection, figures))
        }
        doubt if is_sweep(pairing) && (pairing.stronger.is_some() || doubt.is_some()) => {
            let ahead = usize::from(!pairing.is_first_ahead());
            format!("{measured}, which is {}", lead(pairing, ahead, figures))
        }
        _ => measured,
    }
}

fn one_sided(pairing: &Pairing, figures: &Figures) -> String {
    let engine = &pairing.engines[usize::from(pairing.extra_first_moves < 0)];
    let had =
        figures.first_side.map_or("moved first".to_owned(), |side| format!("had the {side} side"));
    format!(
        "{engine} {had} in every game, so the first mover's advantage cannot be told from strength"
    )
}

/// Why the lead in a pairing decides nothing.
pub(super) fn disagreement(pairing: &Pairing, objection: Objection, figures: &Figures) -> String {
    if objection.ground == Ground::GaveUpMore {
        return format!("{}, but {UNKNOWN_COST}", measurement(pairing, figures));
    }
    let side = usize::from(!pairing.is_first_ahead());
    let [by_score, by_margin] = [side, 1 - side].map(|side| &pairing.engines[side]);
    let score = pairing.score.map(|score| if side == 0 { score } else { 1.0 - score });
    let scores =
        format!("{by_score} scores {}, which is {}", percent(score), lead(pairing, side, figures));
    if objection.ground == Ground::MayBeWorse {
        return format!("{scores}, but {}", its_margin(objection, figures));
    }
    format!(
        "score and margin disagree, so there is no winner: {scores}, while {by_margin} gains {}. \
         To choose, {CHOOSE_MEASURE}",
        in_margin(seen_by(objection.margin, 1), figures),
    )
}

/// Why an engine's lead does not make it the winner.
pub(super) fn its_margin(objection: Objection, figures: &Figures) -> String {
    let advice = match objection.ground {
        Ground::GaveUpMore => return UNKNOWN_COST.to_owned(),
        Ground::IsWorse => "To choose,",
        Ground::MayBeWorse => "Play more pairs, or",
    };
    format!(
        "its losses are larger than its wins, so there is no winner: its margin is {}. {advice} \
         {CHOOSE_MEASURE}",
        in_margin(objection.margin, figures),
    )
}

/// Which of two engines is stronger, by how much, and how surely.
pub(crate) fn comparison(pairing: &Pairing, figures: &Figures) -> String {
    let [first, second] = &pairing.engines;
    let measured = measurement(pairing, figures);
    match (&pairing.stronger, pairing.doubt) {
        (Some(engine), _) => {
            let side = usize::from(engine != first);
            let sweep = if is_sweep(pairing) { "it scored 100%, which is " } else { "" };
            let weaker = &pairing.engines[1 - side];
            format!("{engine} is stronger than {weaker}: {sweep}{}", lead(pairing, side, figures))
        }
        (None, Some(Doubt::OneSided)) => format!("{measured}, but {}", one_sided(pairing, figures)),
        (None, Some(Doubt::Margin(objection))) => disagreement(pairing, objection, figures),
        (None, Some(Doubt::Partners)) => format!(
            "{first} and {second} cannot be compared: they tied seat for seat in every game, as they \
             do if each team has both. Set `against` to one of them, so that the other takes one seat at a time"
        ),
        (None, Some(Doubt::Seats)) => format!("{measured}, but that {MAY_BE_OF_SEATS}"),
        (None, Some(Doubt::TooFewMargins)) => format!(
            "{measured}, but margins whose range is not known need {FEWEST_UNBOUNDED} pairs for a verdict"
        ),
        (None, Some(Doubt::UnplannedLength)) => {
            format!("{measured}, but that is not clear yet, as {}", why_unplanned(figures))
        }
        (None, None) if is_sweep(pairing) => {
            format!("{measured}, but {} cannot rule out luck", counted(pairing.pairs(), "pair"))
        }
        (None, None) => format!("{first} and {second} cannot be told apart: {measured}"),
    }
}

/// Why an interval that leaves out 0 is not enough.
pub(super) fn why_unplanned(figures: &Figures) -> &'static str {
    if figures.complete {
        "a run whose length was not fixed in advance needs a larger lead"
    } else {
        "an unfinished run needs a larger lead"
    }
}

pub(super) fn more_pairs(count: u64) -> String {
    let count = forecast(count);
    format!("About {count} more {}", if count == 1 { "pair" } else { "pairs" })
}

/// What it would take to decide a pairing. A run that is played on must pass the any-time test.
pub(super) fn outlook(pairing: &Pairing) -> String {
    if pairing.stronger.is_some() || pairing.needs_more_than_a_lead() {
        return String::new();
    }
    let (needed, effect) = match pairing.samples.samples_to_settle() {
        Some(needed) => (needed, "would probably settle it, if the difference is as measured"),
        None => (4.0 * pairing.effective_pairs, "would halve the interval"),
    };
    let further = (needed - pairing.effective_pairs).max(1.0);
    let is_short = pairing.most_effective_pairs.is_some_and(|most| most < needed);
    if pairing.replays > 0 || is_short {
        return format!(" {}, on new openings, {effect}.", more_pairs(further.ceil() as u64));
    }
    let further = further * pairing.pairs() as f64 / pairing.effective_pairs;
    format!(" {} {effect}.", more_pairs(further.ceil() as u64))
}

/// The verdict of a match that is played until it is clear.
pub(crate) fn until_clear(
    pairing: &Pairing,
    equal_within: Option<f64>,
    figures: &Figures,
) -> String {
    let games = counted(figures.games, "game");
    let [first, second] = &pairing.engines;
    if let Some(precision) = equal_within {
        let unit = if pairing.samples.scale == Scale::Score { "Elo" } else { "normalized Elo" };
        let measured = measurement(pairing, figures);
        return format!(
            "After {games}, {first} and {second} are within {precision} {unit} of each other: {measured}."
        );
    }
    let lacks_starts = pairing.stronger.is_none() && pairing.most_effective_pairs.is_some();
    let advice = match lacks_starts {
        true => {
            format!(" The book cannot supply the evidence for an answer; {}.", more_starts(figures))
        }
        false => outlook(pairing),
    };
    format!("After {games}, {}.{advice}", comparison(pairing, figures))
}
