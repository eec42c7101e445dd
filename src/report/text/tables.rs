//! A summary as tables, which the terminal and the page both show.

use std::collections::{BTreeSet, HashMap};

use joust_core::{Score, Table};
use serde_json::Value;

use super::prose::{interval, percent, short_commit, signed};
use crate::competition::SprtState;
use crate::history::{Bracket, Decider, SwissPlace};
use crate::report::site::sheets::MOST_ROWS;
use crate::report::tuning::tables::{candidates, start_table, values_crosstable};
use crate::standings::{Figures, Pairing, RunKind, Standing};
use crate::stats::Estimate;

/// Beyond these, the tables would be too large for a terminal; the page has them.
pub(crate) const MOST_IN_CROSSTABLE: usize = 24;
const MOST_PAIRINGS: usize = 50;

/// The titles of the tables that a page adds to.
pub(crate) const CROSSTABLE: &str = "Crosstable";
pub(crate) const PAIRINGS: &str = "Pairings";
pub(crate) const COLLAPSES: &str = "Games worth a look";
pub(crate) const START: &str = "Against the starting values";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Medium {
    Terminal,
    Page,
}

pub(crate) fn table(
    title: &str,
    columns: &[&str],
    rows: impl IntoIterator<Item = Vec<String>>,
) -> Table {
    let rows: Vec<Vec<String>> = rows.into_iter().collect();
    // A column that says nothing in any row is left out.
    let kept: Vec<usize> = (0..columns.len())
        .filter(|&column| rows.iter().any(|row| !row[column].is_empty()))
        .collect();
    let columns: Vec<&str> = kept.iter().map(|&column| columns[column]).collect();
    let rows = rows
        .iter()
        .map(|row| kept.iter().map(|&column| Value::from(&*row[column])).collect())
        .collect();
    Table { rows, ..Table::new(title, &columns) }
}

pub(crate) fn or_blank(text: Option<impl ToString>) -> String {
    text.map(|text| text.to_string()).unwrap_or_default()
}

pub(crate) fn hundredths(figure: Option<f64>) -> String {
    figure.map_or("-".to_owned(), |figure| format!("{figure:+.2}"))
}

impl Standing {
    pub(crate) fn label(&self) -> String {
        self.engine.clone()
            + &or_blank(self.oracle.then_some(" (oracle)"))
            + &or_blank(self.retired.then_some(" (retired)"))
    }

    fn measured(&self, names: &BTreeSet<&str>) -> Vec<String> {
        let mean = |&name| self.measures.get(name).map(|mean| format!("{mean:.2}"));
        names.iter().map(|name| mean(name).unwrap_or_default()).collect()
    }
}

/// The rating that people are shown for an engine. Of two engines without an anchor, the one that
/// is listed second serves as one, so the other has the whole difference.
pub(crate) fn shown_rating(figures: &Figures, standing: &Standing) -> Estimate {
    match (&figures.anchor, &figures.pairings[..]) {
        (None, [only]) if figures.standings.len() == 2 => {
            match only.engines[0] == standing.engine {
                true => Estimate { value: only.elo, low: only.elo_low, high: only.elo_high },
                false => Estimate::around(0.0, 0.0),
            }
        }
        _ => Estimate { value: standing.elo, low: standing.elo_low, high: standing.elo_high },
    }
}

/// A shown rating and its interval, in words.
pub(crate) fn rating_cells(figures: &Figures, elo: Estimate) -> [String; 2] {
    // Ratings on a known scale are no differences, and so have no sign.
    let is_absolute = figures.given.iter().any(|(_, elo)| *elo != 0.0);
    let show = if is_absolute { |elo: Option<f64>| signed(elo).replace('+', "") } else { signed };
    [
        show(elo.value),
        if elo.radius() == Some(0.0) {
            "anchor".to_owned()
        } else {
            interval(elo.low, elo.high, show)
        },
    ]
}

pub(crate) fn of(figures: &Figures) -> Vec<Table> {
    shown_in(Medium::Terminal, figures)
}

pub(crate) fn shown_in(medium: Medium, figures: &Figures) -> Vec<Table> {
    let ratings = || {
        vec![
            figures.standings_table(),
            figures.crosstable(medium),
            figures.pairings_table(PAIRINGS, medium),
            figures.margins_table(medium),
        ]
    };
    let mut tables = match &figures.kind {
        RunKind::Ratings | RunKind::League(_) => ratings(),
        RunKind::Sprt(sprt) => [ratings(), vec![sprt_table(sprt)]].concat(),
        RunKind::Swiss(places) => [vec![swiss_table(places)], ratings()].concat(),
        RunKind::Knockout(bracket) => [vec![knockout_table(bracket)], ratings()].concat(),
        RunKind::Tuning(tuning) => vec![
            start_table(tuning, medium),
            candidates(tuning, medium),
            values_crosstable(tuning, figures),
            figures.pairings_table("Confirmation, on unused openings", medium),
            figures.margins_table(medium),
        ],
        RunKind::FixedSeats { .. } => vec![figures.challengers_table()],
    };
    tables.extend([
        figures.withdrawn_table(),
        figures.engines_table(),
        figures.workers_table(),
        collapses_table(figures),
    ]);
    tables.extend(figures.run.beliefs.iter().map(|belief| Table {
        title: format!("What {} believes about {}", belief.engine, belief.opponent),
        ..belief.table.clone()
    }));
    tables.retain(|table| !table.rows.is_empty());
    tables
}

impl Figures {
    fn measures(&self) -> BTreeSet<&str> {
        self.standings
            .iter()
            .flat_map(|standing| standing.measures.keys().map(String::as_str))
            .collect()
    }

    /// Each reason in brief. The entrant's own page has all of it.
    fn withdrawn_table(&self) -> Table {
        let rows = self.withdrawn.iter().map(|standing| {
            vec![standing.label(), standing.brief_reason.clone().unwrap_or_default()]
        });
        table("Withdrawn", &["entrant", "why"], rows)
    }

    /// The challengers of one opponent, each with its mean margin.
    fn challengers_table(&self) -> Table {
        let measures = self.measures();
        let rows = (1..).zip(&self.standings).filter_map(|(rank, standing): (usize, _)| {
            let own = self.pairings.iter().find(|pairing| pairing.engines[0] == standing.engine)?;
            let figures = [
                rank.to_string(),
                standing.label(),
                signed(own.margin),
                interval(own.margin_low, own.margin_high, signed),
                percent(standing.score),
                standing.games.to_string(),
            ];
            Some(figures.into_iter().chain(standing.measured(&measures)).collect())
        });
        let unit = self.margin_unit.unwrap_or("margin");
        let columns = ["#", "engine", unit, "95% interval", "score", "games"];
        table(
            "Standings",
            &columns.into_iter().chain(measures.iter().copied()).collect::<Vec<_>>(),
            rows,
        )
    }

    fn standings_table(&self) -> Table {
        let grouped = self.standings.iter().any(|standing| standing.group > 0);
        let measures = self.measures();
        let rows = (1..).zip(&self.standings).map(|(rank, standing): (usize, _)| {
            let [elo, bounds] = rating_cells(self, shown_rating(self, standing));
            let figures = [
                rank.to_string(),
                standing.label(),
                or_blank(standing.commit.as_deref().map(short_commit)),
                or_blank(grouped.then_some(standing.group + 1)),
                elo,
                bounds,
                percent(standing.score),
                standing.games.to_string(),
            ];
            figures.into_iter().chain(standing.measured(&measures)).collect()
        });
        let columns = ["#", "engine", "commit", "group", "Elo", "95% interval", "score", "games"];
        table(
            "Standings",
            &columns.into_iter().chain(measures.iter().copied()).collect::<Vec<_>>(),
            rows,
        )
    }

    fn crosstable(&self, medium: Medium) -> Table {
        let engines = match (self.standings.len(), medium) {
            _ if self.games == 0 => &[],
            (3..=MOST_IN_CROSSTABLE, Medium::Terminal) => &self.standings[..],
            // This only holds the place of the page's own.
            (3.., Medium::Page) => &self.standings[..1],
            _ => &[],
        };
        let entrants: Vec<_> = engines.iter().map(|own| (&own.engine, own.label())).collect();
        cross_scores([CROSSTABLE, "engine"], &entrants, self)
    }

    /// The pairings that get a row of their own.
    fn listed_pairings(&self, medium: Medium) -> Vec<&Pairing> {
        match &self.kind {
            RunKind::Tuning(tuning) => tuning.confirmation.iter().chain(&tuning.retest).collect(),
            _ if medium == Medium::Terminal && self.pairings.len() > MOST_PAIRINGS => Vec::new(),
            _ => self.pairings.iter().take(MOST_ROWS).collect(),
        }
    }

    fn pairings_table(&self, title: &str, medium: Medium) -> Table {
        let rows = self.listed_pairings(medium).into_iter().map(|pairing| {
            let figures = [
                format!("{}-{}-{}", pairing.wins, pairing.draws, pairing.losses),
                percent(pairing.score),
                signed(pairing.elo),
                interval(pairing.elo_low, pairing.elo_high, signed),
                signed(pairing.nelo),
                percent(pairing.los),
                pairing.pentanomial.map(|count| count.to_string()).join("/"),
            ];
            [&pairing.engines[..], &figures].concat()
        });
        table(
            title,
            &[
                "engine",
                "against",
                "W-D-L",
                "score",
                "Elo",
                "95% interval",
                "nElo",
                "LOS",
                "pentanomial",
            ],
            rows,
        )
    }

    fn margins_table(&self, medium: Medium) -> Table {
        let rows = self
            .listed_pairings(medium)
            .into_iter()
            .filter(|pairing| pairing.margin.is_some())
            .map(|pairing| {
                [
                    pairing.engines.clone(),
                    [
                        hundredths(pairing.margin),
                        interval(pairing.margin_low, pairing.margin_high, hundredths),
                    ],
                ]
                .concat()
            });
        table(
            "Mean margins",
            &["engine", "against", self.margin_unit.unwrap_or("margin"), "95% interval"],
            rows,
        )
    }

    fn engines_table(&self) -> Table {
        // A tuner's many candidates are listed only for their faults.
        let listed = self.standings.iter().filter(|standing| {
            standing.games > 0
                && (!matches!(self.kind, RunKind::Tuning(_)) || !standing.forfeits.is_empty())
        });
        let rows = listed
            .filter(|standing| standing.seconds_per_move.is_some() || !standing.forfeits.is_empty())
            .map(|standing| {
                let forfeits: Vec<String> = standing
                    .forfeits
                    .iter()
                    .map(|(cause, count)| format!("{count} {cause}"))
                    .collect();
                let time = standing
                    .seconds_per_move
                    .and_then(|seconds| std::time::Duration::try_from_secs_f64(seconds).ok());
                vec![
                    standing.label(),
                    time.map(|time| format!("{time:.1?}")).unwrap_or_default(),
                    standing.nodes_per_move.map(|nodes| format!("{nodes:.0}")).unwrap_or_default(),
                    or_blank((standing.overruns > 0).then_some(standing.overruns)),
                    if forfeits.is_empty() { "none".to_owned() } else { forfeits.join(", ") },
                ]
            });
        table("Engines", &["engine", "time/move", "nodes/move", "overruns", "forfeits"], rows)
    }

    fn workers_table(&self) -> Table {
        let rows = self.run.workers.iter().map(|worker| {
            vec![
                worker.worker.clone(),
                worker.pairs.to_string(),
                worker.forfeits.to_string(),
                or_blank(worker.scale.map(|factor| format!("{factor:.2}"))),
                signed(worker.deviation),
                or_blank(worker.flagged.then_some("stands out")),
            ]
        });
        table(
            "Workers",
            &["worker", "pairs", "with a forfeit", "time scale", "deviation", "flag"],
            rows,
        )
    }
}

/// The score of each entrant, which comes with its label, against each other one.
pub(crate) fn cross_scores(
    [title, heading]: [&str; 2],
    entrants: &[(&String, String)],
    figures: &Figures,
) -> Table {
    let mut scores = HashMap::new();
    for Pairing { engines: [first, second], score, .. } in
        figures.pairings.iter().filter(|_| !entrants.is_empty())
    {
        scores
            .extend([([first, second], *score), ([second, first], score.map(|score| 1.0 - score))]);
    }
    let ranks: Vec<String> = (1..=entrants.len()).map(|rank| rank.to_string()).collect();
    let rows = ranks.iter().zip(entrants).map(|(rank, (own, label))| {
        let cells = entrants
            .iter()
            .map(|(other, _)| percent(scores.get(&[*own, *other]).copied().flatten()));
        [rank.clone(), label.clone()].into_iter().chain(cells).collect()
    });
    let columns: Vec<&str> =
        ["#", heading].into_iter().chain(ranks.iter().map(String::as_str)).collect();
    table(title, &columns, rows)
}

fn sprt_table(sprt: &SprtState) -> Table {
    let rows = [sprt].map(|sprt| {
        vec![
            format!("{:.2}", sprt.llr),
            format!("{:.2} to {:.2}", sprt.lower, sprt.upper),
            sprt.test.elo0.to_string(),
            sprt.test.elo1.to_string(),
            sprt.test.model.name().to_owned(),
            sprt.verdict.map_or("none".to_owned(), |verdict| format!("{verdict:?}")),
        ]
    });
    table("SPRT", &["LLR", "bounds", "elo0", "elo1", "model", "verdict"], rows)
}

fn swiss_table(places: &[SwissPlace]) -> Table {
    let rows = (1_usize..).zip(places).map(|(rank, place)| {
        let figures =
            [place.points, place.buchholz, place.sonneborn_berger].map(|figure| figure.to_string());
        [rank.to_string(), place.engine.clone()]
            .into_iter()
            .chain(figures)
            .chain([percent(place.score), place.byes.to_string()])
            .collect()
    });
    table(
        "Swiss",
        &["#", "engine", "points", "Buchholz", "Sonneborn-Berger", "score", "byes"],
        rows,
    )
}

fn knockout_table(bracket: &Bracket) -> Table {
    let rows = bracket.matches.iter().map(|played| {
        vec![
            played.round.to_string(),
            played.winner.clone(),
            played.loser.clone().unwrap_or_default(),
            percent(played.score),
            decider(played.decided_by).to_owned(),
        ]
    });
    table("Knockout", &["round", "winner", "loser", "score", "decided by"], rows)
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

fn collapses_table(figures: &Figures) -> Table {
    let score = |score| match score {
        Score::Value(pawns) => format!("{pawns:+.2}"),
        Score::Mate(moves) => {
            format!("{}M{}", if moves > 0 { '+' } else { '-' }, moves.unsigned_abs())
        }
    };
    let rows = figures.run.collapses.iter().map(|stored| {
        let (game, collapse) =
            (format!("{}.{}", stored.pair, stored.game), stored.collapse.clone());
        vec![game, collapse.engine, collapse.mv, score(collapse.before), score(collapse.after)]
    });
    table(COLLAPSES, &["game", "engine", "move", "its score", "at its next move"], rows)
}
