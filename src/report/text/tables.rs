//! A summary as tables, which the terminal and the page both show.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use joust_core::{Score, Table};

use super::columns::Columns;
use super::prose::{hundredths, interval, percent, rounded, short_commit, signed};
use crate::competition::SprtState;
use crate::history::{Bracket, Decider, SwissPlace};
use crate::report::site::sheets::MOST_ROWS;
use crate::standings::{Figures, Pairing, RunKind, Standing};
use crate::stats::{Estimate, Verdict};

/// Beyond these, the tables would be too large for a terminal; the page has them.
pub(crate) const MOST_IN_CROSSTABLE: usize = 24;
const MOST_PAIRINGS: usize = 50;

/// The titles of the tables that a page adds to.
pub(crate) const CROSSTABLE: &str = "Crosstable";
pub(crate) const PAIRINGS: &str = "Pairings";
pub(crate) const COLLAPSES: &str = "Games worth a look";
pub(crate) const CONFIRMATION: &str = "Confirmation, after the search";
pub(crate) const CANDIDATES: &str = "Candidates";
pub(crate) const FITTED_CURVE: &str = "The fitted curve";
pub(crate) const STANDINGS: &str = "Standings";
pub(crate) const MARGINS: &str = "Mean margins";
const SPRT: &str = "SPRT";
const PENTANOMIAL: &str = "pentanomial";

/// What the headings of the table with this title mean, in whole lines.
pub(crate) fn legend(title: &str) -> &'static str {
    match title {
        PAIRINGS | CONFIRMATION => {
            "W-D-L: the wins, draws and losses of the engine on the left.\n\
             nElo: normalized Elo, which is its lead divided by how much the results vary.\n\
             LOS: the likelihood that it is the stronger engine. 50% means no evidence either way.\n\
             pentanomial: how many pairs of games gave it 0, 0.5, 1, 1.5 and 2 points.\n"
        }
        SPRT => {
            "LLR: the log-likelihood ratio, which sums up the evidence so far.\n\
             elo0, elo1: the two gains that the test chooses between. They are not measurements.\n\
             model: the kind of Elo that they are given in.\n"
        }
        COLLAPSES => {
            "In these games an engine's own evaluation fell sharply after one of its moves.\n\
             A game is named by its pair and its place in the pair. -M3 means mated in 3 moves.\n"
        }
        CROSSTABLE => {
            "A row gives an engine's score against each opponent. Ratings count all the games,\n\
             so they can show a lead that the games between two engines alone do not.\n"
        }
        MARGINS => "The average lead of the engine on the left at the end of a game.\n",
        CANDIDATES => "tied: the games do not rule out that these values are the best.\n",
        _ if title.starts_with(FITTED_CURVE) => {
            "Scores are read from the curve. Values between the listed ones may have played too.\n\
             best: the middle of the values that may be the best, which need not be the peak.\n\
             tied: the games do not rule out that these values are the best.\n"
        }
        _ => "",
    }
}

/// Its legend, without the line on a pentanomial that it does not show.
pub(crate) fn legend_of(table: &Table) -> String {
    let has_pentanomial = table.columns.iter().any(|heading| heading == PENTANOMIAL);
    let lines = legend(&table.title).split_inclusive('\n');
    lines.filter(|line| has_pentanomial || !line.starts_with(PENTANOMIAL)).collect()
}

/// Whether two engines only played each other, so that the verdict gives the one Elo figure.
pub(crate) fn is_match(figures: &Figures) -> bool {
    matches!(figures.kind, RunKind::Ratings | RunKind::Sprt(_) | RunKind::UntilClear { .. })
        && matches!((&figures.standings[..], &figures.pairings[..]), ([_, _], [_]))
        && figures.anchor.is_none()
        && !shows_own_means(figures)
}

/// Whether the standings give each engine's mean points, and no lead over another engine.
pub(crate) fn shows_own_means(figures: &Figures) -> bool {
    figures.players == 1 && figures.measuring.is_by_margin()
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Medium {
    Terminal,
    Page,
}

impl Standing {
    pub(crate) fn label(&self) -> String {
        let oracle = if self.oracle { " (oracle)" } else { "" };
        let retired = if self.retired { " (retired)" } else { "" };
        format!("{}{oracle}{retired}", self.engine)
    }
}

/// The rating that people are shown for an engine. Of two engines without an anchor, the one that
/// is listed second serves as one, so the other has the whole difference.
pub(crate) fn shown_rating(figures: &Figures, standing: &Standing) -> Estimate {
    if shows_own_means(figures) {
        return Estimate {
            value: standing.margin,
            low: standing.margin_low,
            high: standing.margin_high,
        };
    }
    lead_over_anchor(figures, standing)
}

pub(crate) fn lead_over_anchor(figures: &Figures, standing: &Standing) -> Estimate {
    let is_by_margin = figures.measuring.is_by_margin();
    match (&figures.anchor, &figures.pairings[..]) {
        (None, [only]) if figures.standings.len() == 2 => {
            match only.engines[0] == standing.engine {
                true if is_by_margin => only.margin_estimate(),
                true => only.elo_estimate(),
                false => Estimate::around(0.0, 0.0),
            }
        }
        _ => standing.rating,
    }
}

/// What ratings are in: Elo, or the game's unit.
pub(crate) fn rating_unit(figures: &Figures) -> &'static str {
    match figures.measuring.is_by_margin() {
        true if shows_own_means(figures) => "mean points",
        true => margin_heading(figures),
        false => "Elo",
    }
}

/// Each standing's rank. It counts only the engines that the games put above it.
fn ranks(figures: &Figures) -> Vec<usize> {
    let groups = figures.standings.chunk_by(|one, other| one.group == other.group);
    let ranks_in = |group: &[Standing]| {
        let above = figures.groups[group[0].group].engines_above;
        above + 1..=above + group.len()
    };
    groups.flat_map(ranks_in).collect()
}

/// The ranks of some engines: in a contest its own, which not all have, and otherwise the `usual`.
fn shown_ranks<'a>(
    figures: &Figures,
    engines: impl Iterator<Item = &'a String>,
    usual: impl IntoIterator<Item = usize>,
) -> Vec<Option<usize>> {
    let ranks: HashMap<_, _> = figures.ranked().map(|own| (&own.engine, own.rank)).collect();
    if ranks.is_empty() {
        return engines.zip(usual).map(|(_, rank)| Some(rank)).collect();
    }
    engines.map(|engine| *ranks.get(engine)?).collect()
}

/// A shown rating and its interval, in words.
pub(crate) fn rating_cells(figures: &Figures, elo: Estimate) -> [String; 2] {
    // Ratings on a known scale are no differences, and so have no sign.
    let is_absolute = figures.given.iter().any(|(_, elo)| *elo != 0.0);
    let show = match (figures.measuring.is_by_margin(), is_absolute) {
        (true, _) => hundredths,
        (false, true) => |elo: Option<f64>| signed(elo).replace('+', ""),
        (false, false) => signed,
    };
    [
        show(elo.value),
        if elo.radius() == Some(0.0) && !shows_own_means(figures) {
            "anchor".to_owned()
        } else {
            interval(elo.low, elo.high, show)
        },
    ]
}

/// The standings, the crosstable, and the figures of each pairing.
pub(crate) fn ratings(figures: &Figures, medium: Medium) -> Vec<Table> {
    let listed = match medium {
        Medium::Terminal if figures.pairings.len() > MOST_PAIRINGS => Vec::new(),
        _ => figures.pairings.iter().take(MOST_ROWS).collect(),
    };
    let with_elo = !is_match(figures) && !figures.measuring.is_by_margin();
    let between_two = vec![pairings(PAIRINGS, &listed, with_elo), margins(figures, &listed)];
    if is_match(figures) {
        return between_two;
    }
    [vec![standings(figures), crosstable(figures, medium)], between_two].concat()
}

fn standings(figures: &Figures) -> Table {
    let is_grouped = figures.standings.iter().any(|standing| standing.group > 0);
    let rating = |standing| rating_cells(figures, shown_rating(figures, standing));
    let columns = Columns::new(STANDINGS, &figures.standings)
        .with_ranks(shown_ranks(
            figures,
            figures.standings.iter().map(|own| &own.engine),
            ranks(figures),
        ))
        .text("engine", Standing::label)
        .optional("commit", |standing| standing.commit.as_deref().map(short_commit))
        .optional("group", |standing| is_grouped.then_some(standing.group + 1))
        .text(rating_unit(figures), |standing| rating(standing)[0].clone())
        .text("95% interval", |standing| rating(standing)[1].clone());
    with_results(columns, figures)
}

/// The challengers of one opponent, each with its mean margin.
pub(crate) fn challengers(figures: &Figures) -> Table {
    let by_engine: HashMap<&String, &Pairing> =
        figures.pairings.iter().map(|pairing| (&pairing.engines[0], pairing)).collect();
    let listed = figures.standings.iter().filter(|own| by_engine.contains_key(&own.engine));
    let columns = Columns::new(STANDINGS, listed.clone())
        .with_ranks(shown_ranks(figures, listed.map(|own| &own.engine), 1..))
        .text("engine", Standing::label)
        .text(margin_heading(figures), |own| signed(by_engine[&own.engine].margin))
        .text("95% interval", |own| {
            let pairing = by_engine[&own.engine];
            interval(pairing.margin_low, pairing.margin_high, signed)
        });
    with_results(columns, figures)
}

/// Ends a table of standings with each engine's score, games and means of the game's own figures.
fn with_results(columns: Columns<&Standing>, figures: &Figures) -> Table {
    let columns = columns
        .text("score", |standing| percent(standing.score))
        .text("games", |standing| standing.games);
    with_measures(columns, figures)
}

fn with_measures(mut columns: Columns<&Standing>, figures: &Figures) -> Table {
    let points = |own: &Standing| own.points.filter(|_| !shows_own_means(figures));
    columns = columns.optional("mean points", |own| Some(rounded(points(own)?, 2)));
    let measures = figures.standings.iter().flat_map(|standing| standing.measures.keys());
    for name in BTreeSet::from_iter(measures) {
        columns = columns.optional(name, |own| Some(rounded(*own.measures.get(name)?, 2)));
    }
    columns.table()
}

fn margin_heading(figures: &Figures) -> &'static str {
    figures.margin_unit.unwrap_or("margin")
}

fn crosstable(figures: &Figures, medium: Medium) -> Table {
    let engines = match (figures.standings.len(), medium) {
        _ if figures.games == 0 => &[],
        (3..=MOST_IN_CROSSTABLE, Medium::Terminal) => &figures.standings[..],
        // This only holds the place of the page's own.
        (3.., Medium::Page) => &figures.standings[..1],
        _ => &[],
    };
    let entrants: Vec<_> = engines.iter().map(|own| (&own.engine, own.label())).collect();
    cross_scores([CROSSTABLE, "engine"], &entrants, figures)
}

/// The score of each entrant, which comes with its label, against each other one.
pub(crate) fn cross_scores(
    [title, heading]: [&str; 2],
    entrants: &[(&String, String)],
    figures: &Figures,
) -> Table {
    let mut columns = Columns::new(title, entrants).ranked().text(heading, |(_, label)| label);
    for (rank, &(opponent, _)) in (1_usize..).zip(entrants) {
        let mut scores = HashMap::new();
        for Pairing { engines: [first, second], score, .. } in &figures.pairings {
            if second == opponent {
                scores.insert(first, *score);
            } else if first == opponent {
                scores.insert(second, score.map(|score| 1.0 - score));
            }
        }
        let score = |own| scores.get(own).copied().flatten();
        columns = columns.text(&rank.to_string(), |(own, _)| percent(score(own)));
    }
    columns.table()
}

pub(crate) fn pairings(title: &str, pairings: &[&Pairing], with_elo: bool) -> Table {
    Columns::new(title, pairings)
        .text("engine", |pairing| &pairing.engines[0])
        .text("against", |pairing| &pairing.engines[1])
        .text("W-D-L", |pairing| format!("{}-{}-{}", pairing.wins, pairing.draws, pairing.losses))
        .text("score", |pairing| percent(pairing.score))
        .optional("Elo", |pairing| with_elo.then(|| signed(pairing.elo)))
        .optional("95% interval", |own| with_elo.then(|| elo_interval(own.elo_low, own.elo_high)))
        .text("nElo", |pairing| signed(pairing.nelo))
        .text("LOS", |pairing| percent(pairing.los))
        .optional(PENTANOMIAL, |pairing| {
            let counts = pairing.pentanomial.map(|count| count.to_string());
            pairing.is_head_to_head.then(|| counts.join("/"))
        })
        .table()
}

/// A sweep that may be luck has its one bound on the wrong side of 0, which would only mislead.
pub(crate) fn elo_interval(low: Option<f64>, high: Option<f64>) -> String {
    match (low, high) {
        (Some(..=0.0), None) | (None, Some(0.0..)) => "too few games".to_owned(),
        _ => interval(low, high, signed),
    }
}

pub(crate) fn margins(figures: &Figures, pairings: &[&Pairing]) -> Table {
    Columns::new(MARGINS, pairings.iter().filter(|pairing| pairing.margin.is_some()))
        .text("engine", |pairing| &pairing.engines[0])
        .text("against", |pairing| &pairing.engines[1])
        .text(margin_heading(figures), |pairing| hundredths(pairing.margin))
        .text("95% interval", |own| interval(own.margin_low, own.margin_high, hundredths))
        .table()
}

/// What the engines spent on a move, and their faults. A match has no standings, so their other
/// columns come here.
pub(crate) fn engines(figures: &Figures, is_listed: fn(&Standing) -> bool) -> Table {
    let is_match = is_match(figures);
    let listed = figures.standings.iter().filter(|own| {
        let has_moved_columns =
            is_match && (own.commit.is_some() || own.points.is_some() || !own.measures.is_empty());
        let has_figures = own.seconds_per_move.is_some() || !own.forfeits.is_empty();
        is_listed(own) && own.games > 0 && (has_figures || has_moved_columns)
    });
    let columns = Columns::new("Engines", listed)
        .text("engine", Standing::label)
        .optional(
            "commit",
            |own| if is_match { own.commit.as_deref().map(short_commit) } else { None },
        )
        .optional("time/move", |standing| {
            let time = Duration::try_from_secs_f64(standing.seconds_per_move?).ok()?;
            Some(format!("{time:.1?}"))
        })
        .optional("nodes/move", |standing| Some(format!("{:.0}", standing.nodes_per_move?)))
        .optional("nodes", |standing| standing.nodes)
        .optional("overruns", |standing| (standing.overruns > 0).then_some(standing.overruns))
        .optional("retries", |standing| (standing.retries > 0).then_some(standing.retries))
        .optional("illegal retries", |own| (own.illegal_retries > 0).then_some(own.illegal_retries))
        .text("forfeits", |standing| {
            let counts = standing.forfeits.iter().map(|(cause, count)| format!("{count} {cause}"));
            let counts = Vec::from_iter(counts).join(", ");
            if counts.is_empty() { "none".to_owned() } else { counts }
        });
    if is_match { with_measures(columns, figures) } else { columns.table() }
}

pub(crate) fn workers(figures: &Figures) -> Table {
    Columns::new("Workers", &figures.run.workers)
        .text("worker", |worker| &worker.worker)
        .text("pairs", |worker| worker.pairs)
        .text("with a forfeit", |worker| worker.forfeits)
        .optional("time scale", |worker| worker.scale.map(|factor| format!("{factor:.2}")))
        .text("deviation", |worker| signed(worker.deviation))
        .optional("flag", |worker| worker.flagged.then_some("stands out"))
        .table()
}

pub(crate) fn sprt(sprt: &SprtState) -> Table {
    Columns::new(SPRT, [sprt])
        .text("LLR", |sprt| rounded(sprt.llr, 2))
        .text("fails at", |sprt| rounded(sprt.lower, 2))
        .text("passes at", |sprt| rounded(sprt.upper, 2))
        .text("elo0", |sprt| sprt.test.elo0)
        .text("elo1", |sprt| sprt.test.elo1)
        .text("model", |sprt| sprt.test.model.name())
        .text("verdict", |sprt| match sprt.verdict {
            Some(Verdict::H1) => "passed (H1)",
            Some(Verdict::H0) => "failed (H0)",
            None => "none",
        })
        .table()
}

pub(crate) fn swiss(places: &[SwissPlace], figures: &Figures) -> Table {
    Columns::new("Swiss", places)
        .with_ranks(shown_ranks(figures, places.iter().map(|place| &place.engine), 1..))
        .text("engine", |place| &place.engine)
        .text("points", |place| place.points)
        .text("Buchholz", |place| place.buchholz)
        .text("Sonneborn-Berger", |place| place.sonneborn_berger)
        .text("score", |place| percent(place.score))
        .text("byes", |place| place.byes)
        .table()
}

pub(crate) fn knockout(bracket: &Bracket) -> Table {
    Columns::new("Knockout", &bracket.matches)
        .text("round", |played| played.round)
        .text("winner", |played| &played.winner)
        .optional("loser", |played| played.loser.as_ref())
        .text("score", |played| percent(played.score))
        .text("decided by", |played| decider(played.decided_by))
        .table()
}

fn decider(decider: Decider) -> &'static str {
    match decider {
        Decider::Score => "score",
        Decider::TieBreak => "tie-break",
        Decider::Margin => "margin",
        Decider::Seeding => "seeding",
        Decider::Bye => "bye",
    }
}

pub(crate) fn collapses(figures: &Figures) -> Table {
    let score = |score| match score {
        Score::Value(pawns) => hundredths(Some(pawns)),
        Score::Mate(moves @ 1..) => format!("+M{moves}"),
        Score::Mate(moves) => format!("-M{}", moves.unsigned_abs()),
    };
    Columns::new(COLLAPSES, &figures.run.collapses)
        .text("game", |stored| format!("{}.{}", stored.pair, stored.game))
        .text("engine", |stored| &stored.collapse.engine)
        .text("move", |stored| &stored.collapse.mv)
        .text("its score", |stored| score(stored.collapse.before))
        .text("at its next move", |stored| score(stored.collapse.after))
        .table()
}
