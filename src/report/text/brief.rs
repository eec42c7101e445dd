//! A run in a few lines, to paste into a commit message, a pull request or a chat.

use joust_core::text::printable;

use super::comparison::{comparison, disagreement, in_margin};
use super::prose::{counted, hundredths, interval, percent, rounded, short_commit, signed};
use super::tables::{elo_interval, rating_cells, rating_unit, shown_rating};
use super::{narrow, notes, verdict};
use crate::competition::SprtState;
use crate::plan::{Definition, Engine};
use crate::report::{Summary, kinds};
use crate::standings::{Figures, Pairing, Standing, Tuning};
use crate::stats::Verdict;

/// The most engines of a list that are shown.
const MOST_LISTED: usize = 5;
/// The options that are part of a test's conditions wherever results are compared.
const RESOURCES: [&str; 2] = ["Threads", "Hash"];

/// A label and its text.
pub(in crate::report) type Line = (&'static str, String);

/// What `--brief` prints: plain text in whole lines. A list that was rated from records has no
/// `definition`, and so no line for its limit.
pub(crate) fn brief(summary: &Summary, definition: Option<&Definition>) -> String {
    let mut lines = kinds::brief(summary);
    if let Some(definition) = definition {
        lines.insert(1, ("Limit", conditions(definition)));
    }
    lines.extend(notes::all_caveats(&summary.figures).into_iter().map(|note| ("Note", note)));
    let width = lines.iter().map(|(label, _)| label.len()).max().unwrap_or(0);
    lines.iter().map(|(label, text)| format!("{label:width$} | {}\n", printable(text))).collect()
}

/// The limit of the engines, with their threads and hash.
pub(in crate::report) fn conditions(definition: &Definition) -> String {
    if definition.is_refereed() {
        return "the referee's own".to_owned();
    }
    let mut parts = vec![narrow::limit(&definition.engines)];
    for resource in RESOURCES {
        let value = |engine: &Engine| {
            // A built-in bot has a value for every option, whether or not anybody chose it.
            let mut options = engine.program().map(|_| engine.options.iter())?;
            let found = options.find(|(name, _)| name.eq_ignore_ascii_case(resource));
            found.map(|(_, value)| value.to_string())
        };
        let mut values = Vec::from_iter(definition.engines.iter().map(value));
        values.dedup();
        let shown = |value: &Option<String>| value.clone().unwrap_or_else(|| "default".to_owned());
        parts.extend(match &values[..] {
            [] | [None] => None,
            [Some(only)] => Some(format!("{resource}={only}")),
            [one, other] => Some(format!("{resource}={} vs {}", shown(one), shown(other))),
            _ => Some(format!("{resource}=various")),
        });
    }
    if definition.scale {
        parts.push("scaled on workers".to_owned());
    }
    parts.join(", ")
}

/// An engine with its commit, if it has one.
fn with_commit(standing: &Standing) -> String {
    match &standing.commit {
        Some(commit) => format!("{} ({})", standing.label(), short_commit(commit)),
        None => standing.label(),
    }
}

/// The lines of a match of two, whose `answer` is the fourth.
fn of_two(pairing: &Pairing, answer: Line, figures: &Figures) -> Vec<Line> {
    let engines = pairing.engines.each_ref().map(|name| {
        let standing = figures.standings.iter().find(|standing| standing.engine == *name);
        standing.map_or_else(|| name.clone(), with_commit)
    });
    let test = ("Test", engines.join(" vs "));
    let mut lines = vec![test, lead(pairing, figures), answer, games(pairing, figures)];
    let remarks = [verdict::starts(figures), verdict::forfeits(figures)];
    let remarks = remarks.iter().filter(|remark| !remark.is_empty());
    lines.extend(remarks.map(|remark| ("Note", remark.trim_start().to_owned())));
    lines
}

/// The first engine's lead, by the run's measure.
fn lead(pairing: &Pairing, figures: &Figures) -> Line {
    if figures.measuring.is_by_margin() {
        return ("Margin", in_margin(pairing.margin_estimate(), figures));
    }
    let value = match pairing.elo {
        Some(_) => signed(pairing.elo),
        None => format!("none, at a score of {}", percent(pairing.score)),
    };
    ("Elo", format!("{value} (95%: {})", elo_interval(pairing.elo_low, pairing.elo_high)))
}

fn games(pairing: &Pairing, figures: &Figures) -> Line {
    let Pairing { wins, draws, losses, pentanomial, .. } = pairing;
    let text = match pairing.is_head_to_head {
        true => format!("W-D-L {wins}-{draws}-{losses}, pentanomial {pentanomial:?}"),
        false => format!("with {}", counted(figures.players, "seat")),
    };
    ("Games", format!("{}, {text}", figures.games))
}

/// The lines of an SPRT. It has passed only if `--require h1` would say so.
pub(in crate::report) fn of_sprt(
    pairing: &Pairing,
    sprt: &SprtState,
    summary: &Summary,
) -> Vec<Line> {
    let state = match summary.accepted() {
        Some(Verdict::H1) if summary.disqualification().is_some() => "not passed, for its forfeits",
        Some(Verdict::H1) => "passed",
        Some(Verdict::H0) => "failed",
        None if summary.figures.complete => "no verdict",
        None => "no verdict yet",
    };
    let [llr, lower, upper] = [sprt.llr, sprt.lower, sprt.upper].map(|figure| rounded(figure, 2));
    let [elo0, elo1] = [sprt.test.elo0, sprt.test.elo1].map(|elo| elo + 0.0);
    let model = sprt.test.model.name();
    let answer = format!("{llr} ({lower}, {upper}) for [{elo0}, {elo1}] {model} Elo: {state}");
    let mut lines = of_two(pairing, ("LLR", answer), &summary.figures);
    if let Some(objection) = sprt.objection {
        lines.push(("Note", disagreement(pairing, objection, &summary.figures) + "."));
    } else if pairing.needs_more_than_a_lead() {
        lines.push(("Note", comparison(pairing, &summary.figures) + "."));
    }
    lines
}

/// The lines of a match that is no SPRT. One that was played until it was clear may have shown the
/// engines to be `equal_within` so many Elo.
pub(in crate::report) fn of_match(
    pairing: &Pairing,
    equal_within: Option<f64>,
    figures: &Figures,
) -> Vec<Line> {
    let unit = if figures.measuring.is_by_margin() { "normalized Elo" } else { "Elo" };
    let text = match (equal_within, &pairing.stronger) {
        (Some(precision), _) => format!("within {precision} {unit} of each other"),
        (None, Some(engine)) => format!("{engine} is stronger"),
        (None, None) => "neither is shown to be stronger".to_owned(),
    };
    let mut lines = of_two(pairing, ("Result", text), figures);
    // An interval that leaves out 0 would otherwise stand beside no winner, without a reason.
    if pairing.doubt.is_some() {
        lines.push(("Note", comparison(pairing, figures) + "."));
    }
    lines
}

/// The lines of a run that ranks its engines by their ratings.
pub(in crate::report) fn of_ratings(summary: &Summary) -> Vec<Line> {
    let figures = &summary.figures;
    let is_grouped = figures.standings.iter().any(|standing| standing.group > 0);
    let unit = rating_unit(figures);
    let in_words = |standing: &Standing| {
        let rating = shown_rating(figures, standing);
        if rating.value.is_none() {
            return Some(format!("no rating, at a score of {}", percent(standing.score)));
        }
        let [value, interval] = rating_cells(figures, rating);
        let level = if interval == "anchor" { "" } else { "95%: " };
        let group = is_grouped.then(|| format!(", in group {}", standing.group + 1));
        Some(format!("{value} {unit} ({level}{interval}){}", group.unwrap_or_default()))
    };
    of_list(summary, in_words)
}

/// The lines of a run that ranks the challengers of one opponent by their margins.
pub(in crate::report) fn of_challengers(summary: &Summary) -> Vec<Line> {
    let figures = &summary.figures;
    let unit = figures.margin_unit.unwrap_or("points");
    of_list(summary, |standing| {
        let own = figures.pairings.iter().find(|it| it.engines[0] == standing.engine)?;
        let interval = interval(own.margin_low, own.margin_high, hundredths);
        Some(format!("{} {unit} (95%: {interval})", hundredths(own.margin)))
    })
}

/// The top of a list of those engines that have a `figure`, and the verdict.
fn of_list(summary: &Summary, figure: impl Fn(&Standing) -> Option<String>) -> Vec<Line> {
    let figures = &summary.figures;
    let mut run = format!("{}, {}", figures.name, counted(figures.standings.len(), "engine"));
    if !figures.withdrawn.is_empty() {
        run += &format!(" and {} withdrawn", figures.withdrawn.len());
    }
    let mut lines = vec![("Run", run)];
    let played = figures.standings.iter().filter(|standing| standing.games > 0);
    let mut rows = played.filter_map(|own| Some(format!("{}: {}", with_commit(own), figure(own)?)));
    for (index, row) in rows.by_ref().take(MOST_LISTED).enumerate() {
        lines.push((if index == 0 { "Top" } else { "" }, row));
    }
    if let more @ 1.. = rows.count() {
        lines.push(("", format!("and {more} more")));
    }
    lines.push(("Result", summary.verdict.clone()));
    lines.push(("Games", figures.games.to_string()));
    lines
}

/// The lines of a tuning. Its verdict has the values, and how they did in the confirmation match.
pub(in crate::report) fn of_tuning(tuning: &Tuning, summary: &Summary) -> Vec<Line> {
    let figures = &summary.figures;
    let against = tuning.tune.against.as_ref().filter(|name| **name != tuning.tune.engine);
    let mut candidates = figures.standings.iter().filter(|own| Some(&own.engine) != against);
    let commit = candidates.find_map(|own| own.commit.as_deref());
    let commit = commit.map(|commit| format!(" ({})", short_commit(commit))).unwrap_or_default();
    let options = counted(tuning.tune.options.len(), "option");
    let mut games = figures.games.to_string();
    if let Some(Pairing { wins, draws, losses, is_head_to_head: true, .. }) = tuning.confirmation {
        games += &format!(", with W-D-L {wins}-{draws}-{losses} in the confirmation match");
    }
    vec![
        ("Tuning", format!("{options} of {}{commit}", tuning.tune.engine)),
        ("Result", summary.verdict.clone()),
        ("Games", games),
    ]
}
