//! The curves of a tuning run.

use joust_core::{Chart, Point, Series};

use crate::history::Candidate;
use crate::plan::Dimension;
use crate::standings::Tuning;

/// Score against each option's value, with the other options at their best.
pub(crate) fn charts(tuning: &Tuning) -> Vec<Chart> {
    let tune = &tuning.tune;
    let by_margin = tuning.candidates.iter().any(|candidate| candidate.margin.is_some());
    let (figure, y_label, factor, even) =
        if by_margin { ("Margin", "margin", 1.0, 0.0) } else { ("Score", "score, %", 100.0, 50.0) };
    let chart = |Dimension { name, start, .. }: &Dimension| {
        let is_in_line = |candidate: &&Candidate| {
            let mut others = tuning.best.iter().filter(|(other, _)| other != name);
            others.all(|(other, value)| candidate.options.get(other) == Some(value))
        };
        let point = |own: &Candidate| {
            let [y, low, high] = if by_margin {
                [own.margin, own.margin_low, own.margin_high]
            } else {
                [own.score, own.score_low, own.score_high]
            };
            Some(Point {
                x: own.options.get(name)?.as_number().filter(|x| x.is_finite())?,
                y: factor * y?,
                interval: low.zip(high).map(|(low, high)| [factor * low, factor * high]),
            })
        };
        let mut points: Vec<Point> =
            tuning.candidates.iter().filter(is_in_line).filter_map(point).collect();
        if points.is_empty() {
            return None;
        }
        points.sort_by(|a, b| a.x.total_cmp(&b.x));
        let heights = || points.iter().flat_map(|point| point.interval.unwrap_or([point.y; 2]));
        let ends = [heights().fold(even, f64::min), heights().fold(even, f64::max)];
        let mut series = vec![Series { name: tune.engine.clone(), points }];
        series.extend(start.map(|x| Series {
            name: format!("starting value, {x}"),
            points: ends.map(|y| Point { x, y, interval: None }).into(),
        }));
        let title = format!("{figure} of {} by {name}", tune.engine);
        Some(Chart { title, x_label: name.clone(), y_label: y_label.to_owned(), series })
    };
    tune.options.iter().filter(|dimension| !dimension.is_fixed()).filter_map(chart).collect()
}
