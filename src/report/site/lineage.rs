//! An engine's rating over time.
//!
//! Each run has a zero of its own, so the ratings of two runs cannot be compared. All versions are
//! therefore rated anew, in one list of every engine that games link them to.

use std::collections::{BTreeMap, HashMap};

use joust_core::{Chart, Point, Series};
use petgraph::unionfind::UnionFind;

use super::card::{EngineCard, RunCard};
use super::charts;
use super::engine::{Appearance, Career};
use super::sheets::{Cell, Sheet};
use super::svg::Plot;
use crate::report::kinds;
use crate::report::text::prose::{interval, signed};
use crate::standings::Figures;
use crate::stats::{Anchor, Encounter, Estimate, Field, Scale, Solved};

/// The fit takes time by the cube of the players, so it is of this many of the latest runs.
const MOST_RUNS: usize = 500;
const MOST_CHARTS: usize = 4;
const TITLE: &str = "Rating over time";

/// A build under a limit and some rules, whatever it is called.
type Player<'a> = [&'a str; 3];

fn player<'a>(run: &'a RunCard, engine: &'a EngineCard) -> Player<'a> {
    [&run.rules, &engine.build, &engine.limit]
}

/// Whether a run's pairings are independent of each other, and each worth so many Elo.
fn can_be_pooled(figures: &Figures) -> bool {
    figures.seats.is_head_to_head()
        && !figures.measuring.is_by_margin()
        && kinds::shows_ratings(figures)
}

/// The results of many runs.
#[derive(Default)]
struct Pool<'a> {
    numbers: HashMap<Player<'a>, usize>,
    /// Two runs of the same players may have the same games, so only the longer one is taken.
    encounters: BTreeMap<[usize; 2], Encounter>,
}

impl<'a> Pool<'a> {
    fn add(&mut self, run: &'a RunCard) {
        let mut number = |engine: &'a EngineCard| {
            let next = self.numbers.len();
            (engine.name.as_str(), *self.numbers.entry(player(run, engine)).or_insert(next))
        };
        let numbers: HashMap<&str, usize> = run.engines.iter().map(&mut number).collect();
        for pairing in &run.summary.figures.pairings {
            let [Some(&one), Some(&other)] =
                pairing.engines.each_ref().map(|it| numbers.get(&**it))
            else {
                continue;
            };
            let key = [one.min(other), one.max(other)];
            let known = self.encounters.get(&key).map_or(0.0, |it| it.samples.total());
            if one != other && pairing.has_fair_sides() && pairing.samples.total() > known {
                self.encounters.insert(key, Encounter::fair([one, other], pairing.samples.clone()));
            }
        }
    }

    /// The rating of each of these players against the first, where the games give one.
    fn rate(&self, players: &[usize], linked: &UnionFind<usize>) -> Solved<Vec<Estimate>> {
        let near = |encounter: &&Encounter| linked.equiv(encounter.engines[0], players[0]);
        let pairings = self.encounters.values().filter(near).cloned().collect();
        let field = Field::fair(self.numbers.len(), Scale::Score, pairings);
        let list = field.rate(&[Anchor { engine: players[0], rating: 0.0 }], &mut |_| {})?;
        let scale = list.groups.iter().find(|group| group.members.contains(&players[0]));
        let rating = |player: &usize| match scale {
            _ if *player == players[0] => Estimate::around(0.0, 0.0),
            Some(group) if group.members.contains(player) => list.ratings[*player],
            _ => Estimate::default(),
        };
        Ok(players.iter().map(rating).collect())
    }
}

/// Versions that games link, with their ratings against the first of them.
struct Line<'a>(Vec<(&'a Appearance<'a>, Estimate)>);

/// The lines of an engine, the latest first.
fn lines<'a>(career: &'a Career, runs: &[&'a RunCard]) -> Vec<Line<'a>> {
    let is_pooled = |run: &&&RunCard| {
        let figures = &run.summary.figures;
        figures.game.as_deref() == Some(career.game) && can_be_pooled(figures)
    };
    let mut pool = Pool::default();
    runs.iter().rev().filter(is_pooled).take(MOST_RUNS).for_each(|run| pool.add(run));
    let mut linked = UnionFind::new(pool.numbers.len());
    pool.encounters.keys().for_each(|&[one, other]| _ = linked.union(one, other));

    let mut groups: Vec<(Vec<usize>, Vec<&Appearance>)> = Vec::new();
    for own in &career.appearances {
        let Some(&number) = pool.numbers.get(&player(own.run, own.engine)) else { continue };
        match groups.iter_mut().find(|(players, _)| linked.equiv(players[0], number)) {
            Some((players, _)) if players.contains(&number) => {}
            Some((players, appearances)) => {
                players.push(number);
                appearances.push(own);
            }
            None => groups.push((vec![number], vec![own])),
        }
    }
    groups.retain(|(_, own)| own.iter().any(|it| it.version != own[0].version));
    let line = |(players, appearances): (Vec<usize>, Vec<&'a Appearance>)| {
        Some(Line(appearances.into_iter().zip(pool.rate(&players, &linked).ok()?).collect()))
    };
    groups.into_iter().rev().take(MOST_CHARTS).filter_map(line).collect()
}

impl Line<'_> {
    fn zero(&self) -> String {
        let (first, _) = self.0[0];
        match &*first.engine.limit {
            "none" => format!("version {}", first.version),
            limit => format!("version {} at {limit}", first.version),
        }
    }

    fn chart(&self) -> Option<Chart> {
        let mut curves: BTreeMap<&str, Vec<Point>> = BTreeMap::new();
        for (own, elo) in &self.0 {
            let interval = elo.low.zip(elo.high).map(Into::into);
            let point = elo.value.map(|y| Point { x: own.version as f64, y, interval });
            curves.entry(&own.engine.limit).or_default().extend(point);
        }
        let series = |(limit, mut points): (&str, Vec<Point>)| {
            points.sort_by(|one, other| one.x.total_cmp(&other.x));
            Series { name: format!("limit {limit}"), points }
        };
        (curves.values().flatten().count() > 1).then(|| Chart {
            title: TITLE.to_owned(),
            x_label: "version".to_owned(),
            y_label: format!("Elo against {}", self.zero()),
            series: curves.into_iter().map(series).collect(),
        })
    }

    fn rows(&self) -> impl Iterator<Item = Vec<Cell>> {
        self.0[1..].iter().rev().map(|(own, elo)| {
            vec![
                Cell::figure(own.version),
                Cell::date(own.run.dates[0].as_deref()),
                Cell::text(&own.engine.limit),
                Cell::figure(signed(elo.value)),
                Cell::figure(interval(elo.low, elo.high, signed)),
                Cell::text(&self.zero()),
            ]
        })
    }
}

/// The chart of an engine's versions that a run has itself, if the run cannot be pooled.
fn chart_of_run(own: &Appearance, engine: &str) -> Option<Chart> {
    let figures = &own.run.summary.figures;
    let is_apart = kinds::shows_ratings(figures) && !can_be_pooled(figures);
    let mut chart = charts::versions(figures).filter(|_| is_apart)?;
    chart.series.retain(|series| series.name == engine);
    chart.title = format!("Rating by version in {}", own.card.folder.to_string_lossy());
    (!chart.series.is_empty()).then_some(chart)
}

/// The charts and the table of an engine's ratings. The `runs` are all those of its folder, the oldest first.
pub(super) fn of<'a>(career: &'a Career, runs: &[&'a RunCard]) -> (Vec<Plot>, Vec<Sheet>) {
    if career.version_count() < 2 {
        return Default::default();
    }
    let lines = lines(career, runs);
    let mut own_runs = Vec::from_iter(career.appearances.iter().rev());
    own_runs.dedup_by_key(|own| &own.card.folder);
    let of_runs = own_runs.into_iter().filter_map(|own| chart_of_run(own, career.name));
    let charts = lines.iter().filter_map(Line::chart).chain(of_runs.take(MOST_CHARTS));
    let headings = ["version", "first run (UTC)", "limit", "Elo", "95% interval", "against"];
    let mut sheet = Sheet::of_rows(TITLE, &headings, lines.iter().flat_map(Line::rows));
    sheet.remark =
        "Versions are compared where games link them, directly or through other engines. \
        A test that stopped when it had passed overstates its gain, and such gains add up."
            .to_owned();
    (charts.map(Plot::from).collect(), vec![sheet])
}
