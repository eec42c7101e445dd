//! All that a run has shown. Its JSON form is what `--json` prints.

use std::collections::BTreeMap;

use joust_core::erased::GameInfo;
use joust_core::{Chart, Point, Series, Table};
use serde::Serialize;

use super::ledger::{FirstMover, Ledger, Pairing, Standing};
use super::tuning::Tuning;
use super::workers::{Worker, Workers};
use super::{FORMAT, fixed_seats, prose};
use crate::Registry;
use crate::competition::{Bracket, SprtOutcome, SwissPlace};
use crate::error::Result;
use crate::plan::{Definition, EngineKind};
use crate::store::Store;

const PATH_POINTS: u64 = 400;
const FORFEITS_LISTED: usize = 50;
const MARGIN_BINS: i64 = 20;

#[derive(Debug, Serialize)]
pub(crate) struct Summary {
    format: u32,
    pub(super) name: String,
    pub(super) game: Option<String>,
    pub(crate) complete: bool,
    pub(super) games: u64,
    /// The result in a sentence.
    pub(crate) verdict: String,
    pub(super) standings: Vec<Standing>,
    pub(super) pairings: Vec<Pairing>,
    pub(crate) sprt: Option<SprtOutcome>,
    /// The engine rated 0; none where two engines are rated around their mean.
    pub(super) anchor: Option<String>,
    pub(super) first_mover: Option<FirstMover>,
    pub(super) margin_unit: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) swiss: Option<Vec<SwissPlace>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) knockout: Option<Bracket>,
    #[serde(flatten)]
    pub(super) tuning: Option<Tuning>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) workers: Vec<Worker>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) beliefs: Vec<Belief>,
    pub(super) notes: Vec<String>,
    #[serde(skip)]
    pub(super) first_side: &'static str,
    /// Whether the two games of a pair are judged against each other.
    #[serde(skip)]
    pub(super) duplicate: bool,
    /// Whether the standings go by margin, and not by rating.
    #[serde(skip)]
    pub(super) by_margin: bool,
    #[serde(skip)]
    pub(super) charts: Vec<Chart>,
    /// The first pairs with a forfeit.
    #[serde(skip)]
    pub(super) forfeited_pairs: Vec<u64>,
}

/// What a bot has learnt about an opponent.
#[derive(Debug, Serialize)]
pub(crate) struct Belief {
    pub(super) engine: String,
    pub(super) opponent: String,
    #[serde(flatten)]
    pub(super) table: Table,
}

impl Summary {
    /// The ratings of any results.
    pub(crate) fn of_ledger(
        name: &str,
        ledger: &Ledger,
        anchor: Option<&str>,
        game: Option<&GameInfo>,
    ) -> Self {
        let mut summary = Self::figures(name, ledger, anchor, game);
        summary.notes.extend(prose::caveats(&summary));
        summary.verdict = prose::verdict(&summary);
        summary
    }

    /// A summary with no verdict yet, and no notes but those on its rating groups.
    fn figures(name: &str, ledger: &Ledger, anchor: Option<&str>, game: Option<&GameInfo>) -> Self {
        let ratings = ledger.rate(anchor);
        let anchors = || {
            ratings.groups.iter().filter_map(|group| group.anchor).map(|engine| ledger.name(engine))
        };
        Self {
            format: FORMAT,
            name: name.to_owned(),
            game: game.map(|game| game.name.to_owned()),
            complete: true,
            games: ledger.games,
            verdict: String::new(),
            standings: ledger.standings(&ratings),
            pairings: ledger.pairings(),
            sprt: None,
            anchor: anchors()
                .find(|&it| Some(it) == anchor)
                .or_else(|| anchors().next())
                .map(str::to_owned),
            first_mover: ledger.first_mover(),
            margin_unit: game
                .and_then(|it| if ledger.duplicate { it.duplicate_unit } else { it.margin_unit }),
            swiss: None,
            knockout: None,
            tuning: None,
            workers: Vec::new(),
            beliefs: Vec::new(),
            notes: prose::groups(ledger, &ratings),
            first_side: game.map_or("The first mover", |game| game.sides[0]),
            duplicate: ledger.duplicate,
            by_margin: false,
            charts: Vec::new(),
            forfeited_pairs: Vec::new(),
        }
    }

    pub(crate) fn of_run(store: &Store, registry: &Registry) -> Result<Self> {
        let (definition, mut ledger, mut workers) =
            (&store.definition, Ledger::default(), Workers::default());
        if definition.tune.is_none() {
            definition.engines.iter().for_each(|engine| _ = ledger.enter(&engine.name));
        }
        let (stride, mut path) = (store.counted.div_ceil(PATH_POINTS).max(1), vec![[0.0; 2]]);
        let (mut forfeited_pairs, mut margins) = (Vec::new(), BTreeMap::new());
        let competition = store.replay(|mut pair, competition| {
            let seen = pair.number + 1;
            if definition.sprt.is_some() && (seen % stride == 0 || seen == store.counted) {
                path.extend(competition.outcome().sprt.map(|sprt| [seen as f64, sprt.llr]));
            }
            let (worker, forfeited) =
                (pair.worker.take(), pair.games.iter().any(|it| it.termination.is_forfeit()));
            if forfeited && forfeited_pairs.len() < FORFEITS_LISTED {
                forfeited_pairs.push(pair.number);
            }
            if let Some(margin) =
                pair.margin.filter(|_| definition.engines.len() == 2 && definition.tune.is_none())
            {
                *margins.entry(i64::from((2.0 * margin).round() as i32)).or_default() += 1;
            }
            let (pairing, score) = ledger.add(pair);
            if let Some(worker) = worker {
                workers.add(worker, pairing, score, forfeited);
            }
        })?;

        // A run of a game that this program lacks still has its figures.
        let game = registry.game(&definition.game).ok().map(|kind| kind.info());
        let anchor = definition
            .anchor
            .as_ref()
            .or(definition.tune.as_ref().and_then(|tune| tune.against.as_ref()));
        let outcome = competition.outcome();
        let mut summary = Self {
            game: Some(definition.game.clone()),
            complete: competition.is_over(),
            charts: outcome.sprt.iter().map(|sprt| sprt_chart(sprt, &path)).collect(),
            forfeited_pairs,
            sprt: outcome.sprt,
            swiss: outcome.swiss,
            knockout: outcome.knockout,
            workers: workers.compare(),
            beliefs: game.map(|game| beliefs(store, game)).transpose()?.unwrap_or_default(),
            ..Self::figures(&definition.name, &ledger, anchor.map(String::as_str), game)
        };
        summary.charts.extend(margin_chart(&summary, &margins));
        if let Some((outcome, tune)) = outcome.tune.zip(definition.tune.as_ref()) {
            let tuning = Tuning::new(outcome, tune, &summary.pairings);
            summary.charts.extend(tuning.charts(tune));
            summary.tuning = Some(tuning);
            // Its stages never meet, which says nothing about the values.
            summary.notes.clear();
        }
        for standing in &mut summary.standings {
            standing.oracle = engine_behind(definition, &standing.engine)
                .is_some_and(|it| definition.is_oracle(it));
        }
        summary.verdict = fixed_seats::rank_by_margin(&mut summary, definition, registry)
            .unwrap_or_else(|| prose::verdict(&summary));
        summary.notes.extend(prose::caveats(&summary));
        summary.notes.extend(prose::run_caveats(&summary, definition));
        Ok(summary)
    }
}

/// The engine that played under a name. Any name but an engine's own was made up by the tuner.
fn engine_behind<'a>(definition: &'a Definition, entrant: &'a str) -> Option<&'a str> {
    let own = definition.engines.iter().any(|engine| engine.name == entrant);
    if own { Some(entrant) } else { definition.tune.as_ref().map(|tune| tune.engine.as_str()) }
}

fn beliefs(store: &Store, game: &GameInfo) -> Result<Vec<Belief>> {
    let read = |([engine, opponent], memory): ([String; 2], _)| {
        let behind = store.definition.engine(engine_behind(&store.definition, &engine)?);
        let EngineKind::Builtin { bot, .. } = &behind.kind else { return None };
        let table = game.bot(bot).ok()?.beliefs?(&memory).map_err(|error| store.damaged(error));
        Some(table.map(|table| Belief { engine, opponent, table }))
    };
    store.memories()?.into_iter().filter_map(read).collect()
}

fn sprt_chart(sprt: &SprtOutcome, path: &[[f64; 2]]) -> Chart {
    let series = |name: &str, points: &[[f64; 2]]| Series {
        name: name.to_owned(),
        points: points.iter().map(|&[x, y]| Point { x, y, interval: None }).collect(),
    };
    let end = path.last().map_or(1.0, |[pairs, _]| pairs.max(1.0));
    let bound = |name, level| series(name, &[[0.0, level], [end, level]]);
    Chart {
        title: "The SPRT's path".to_owned(),
        x_label: "pairs".to_owned(),
        y_label: "log-likelihood ratio".to_owned(),
        series: vec![
            series("LLR", path),
            bound("accept H0", sprt.lower),
            bound("accept H1", sprt.upper),
        ],
    }
}

/// How the margins of a match of two are spread. They come counted by half units.
fn margin_chart(summary: &Summary, halves: &BTreeMap<i64, u64>) -> Option<Chart> {
    let (&least, &most) = halves.keys().next().zip(halves.keys().next_back())?;
    let width = 2 * ((most - least) / (2 * MARGIN_BINS) + 1);
    let point = |bin: i64| {
        let pairs: u64 = halves
            .range(bin * width - width / 2..bin * width + width / 2)
            .map(|(_, pairs)| pairs)
            .sum();
        Point { x: (bin * width) as f64 / 2.0, y: pairs as f64, interval: None }
    };
    let [first, last] = [least, most].map(|half| (half + width / 2).div_euclid(width));
    let engine = &summary.pairings.first()?.engines[0];
    Some(Chart {
        title: format!("Margins of {engine}"),
        x_label: summary.margin_unit?.to_owned(),
        y_label: "pairs".to_owned(),
        series: vec![Series {
            name: engine.clone(),
            points: (first - 1..=last + 1).map(point).collect(),
        }],
    })
}
