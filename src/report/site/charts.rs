//! A run's figures as charts.

use std::collections::BTreeMap;

use joust_core::{Chart, Point, Series};

use super::svg::{Mark, Plot, Role, Shape};
use crate::competition::SprtState;
use crate::plan::split_version;
use crate::report::text::tables::{rating_unit, shown_rating};
use crate::standings::Figures;

const MARGIN_BINS: i64 = 20;

pub(crate) fn sprt(sprt: &SprtState, path: &[[f64; 2]]) -> Plot {
    let points = path.iter().map(|&[x, y]| Point { x, y, interval: None }).collect();
    let chart = Chart {
        title: "The SPRT's path".to_owned(),
        x_label: "pairs".to_owned(),
        y_label: "log-likelihood ratio".to_owned(),
        series: vec![Series { name: "LLR".to_owned(), points }],
    };
    let bound = |name: &str, role, at| Mark { name: name.to_owned(), role, at, interval: None };
    let marks = vec![
        bound("passes (H1)", Role::Pass, sprt.upper),
        bound("fails (H0)", Role::Fail, sprt.lower),
    ];
    Plot { marks, ..chart.into() }
}

/// How the margins of a match of two are spread: a point for each bin of a histogram.
pub(crate) fn margins(figures: &Figures) -> Option<Plot> {
    // They come counted by half units.
    let halves = &figures.run.margins;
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
    let engine = &figures.pairings.first().filter(|pairing| pairing.margin.is_some())?.engines[0];
    let chart = Chart {
        title: format!("Margins of {engine}"),
        x_label: figures.margin_unit?.to_owned(),
        y_label: "pairs".to_owned(),
        series: vec![Series {
            name: engine.clone(),
            points: (first - 1..=last + 1).map(point).collect(),
        }],
    };
    Some(Plot { shape: Shape::Histogram, ..chart.into() })
}

/// Rating against version, for the engines that have several on the anchor's scale.
pub(crate) fn versions(figures: &Figures) -> Option<Chart> {
    let anchor =
        figures.standings.iter().find(|standing| Some(&standing.engine) == figures.anchor.as_ref());
    let mut curves: BTreeMap<&str, Vec<Point>> = BTreeMap::new();
    for standing in &figures.standings {
        if anchor.is_some_and(|anchor| anchor.group != standing.group) {
            continue;
        }
        let (name, version) = split_version(&standing.engine);
        let elo = shown_rating(figures, standing);
        let point = elo.value.map(|y| Point {
            x: version.into(),
            y,
            interval: elo.low.zip(elo.high).map(Into::into),
        });
        curves.entry(name).or_default().extend(point);
    }
    curves.retain(|_, points| points.len() > 1);
    curves.values_mut().for_each(|points| points.sort_by(|a, b| a.x.total_cmp(&b.x)));
    let series = curves.into_iter().map(|(name, points)| Series { name: name.to_owned(), points });
    (series.len() > 0).then(|| Chart {
        title: "Rating by version".to_owned(),
        x_label: "version".to_owned(),
        y_label: rating_unit(figures).to_owned(),
        series: series.collect(),
    })
}
