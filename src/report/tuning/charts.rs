//! The curves of a tuning run.

use joust_core::{Chart, Point, Series, Value};

use crate::history::Candidate;
use crate::plan::{Dimension, Scale};
use crate::report::site::svg::{Mark, Plot, Role, Shape};
use crate::standings::Tuning;

/// Score against each option's value, with the other options at their best.
pub(crate) fn charts(tuning: &Tuning) -> Vec<Plot> {
    let varied = tuning.tune.options.iter().filter(|dimension| !dimension.is_fixed());
    varied.filter_map(|dimension| chart(tuning, dimension)).collect()
}

/// Where a value lies on its option's axis: at its number, or else at its index among the choices.
fn place(dimension: &Dimension, value: &Value) -> Option<f64> {
    if dimension.is_ordered() { value.as_number() } else { dimension.place(value) }
}

fn chart(tuning: &Tuning, dimension: &Dimension) -> Option<Plot> {
    let (engine, name) = (&tuning.tune.engine, &dimension.name);
    let by_margin = tuning.candidates.iter().any(|candidate| candidate.margin.is_some());
    let is_in_line = |candidate: &&Candidate| {
        let mut others = tuning.best.iter().filter(|(other, _)| other != name);
        others.all(|(other, value)| candidate.options.get(other) == Some(value))
    };
    let point = |own: &Candidate| {
        let percent = |share: Option<f64>| Some(100.0 * share?.clamp(0.0, 1.0));
        let [y, low, high] = if by_margin {
            [own.margin, own.margin_low, own.margin_high]
        } else {
            [own.score, own.score_low, own.score_high].map(percent)
        };
        let x = place(dimension, own.options.get(name)?)?;
        Some(Point { x, y: y?, interval: low.zip(high).map(Into::into) })
    };
    let mut points = Vec::from_iter(tuning.candidates.iter().filter(is_in_line).filter_map(point));
    if points.is_empty() {
        return None;
    }
    points.sort_by(|a, b| a.x.total_cmp(&b.x));
    let (figure, y_label) = if by_margin { ("Margin", "margin") } else { ("Score", "score, %") };
    let chart = Chart {
        title: format!("{figure} of {engine} by {name}"),
        x_label: name.clone(),
        y_label: y_label.to_owned(),
        series: vec![Series { name: engine.clone(), points }],
    };
    let shape = match dimension.scale {
        _ if !dimension.is_ordered() => {
            Shape::Choices(dimension.values.iter().map(ToString::to_string).collect())
        }
        Scale::Linear => Shape::Curves,
        Scale::Log => Shape::LogCurves,
    };
    let marks = [pick(tuning, dimension), start(tuning, dimension)];
    Some(Plot { chart, shape, marks: marks.into_iter().flatten().collect() })
}

/// The value that the search picked, with the interval in which the best value lies.
fn pick(tuning: &Tuning, dimension: &Dimension) -> Option<Mark> {
    let value = tuning.best.get(&dimension.name)?;
    let at = place(dimension, value)?;
    let mut mark = Mark { name: format!("pick, {value}"), role: Role::Pick, at, interval: None };
    if let Some([low, high]) = tuning.intervals.get(&dimension.name) {
        mark.name = format!("pick, {value} ({low} to {high})");
        mark.interval = place(dimension, low).zip(place(dimension, high)).map(Into::into);
    }
    Some(mark)
}

fn start(tuning: &Tuning, dimension: &Dimension) -> Option<Mark> {
    let (at, value) = if dimension.is_ordered() {
        (dimension.start?, dimension.start?.to_string())
    } else {
        let value = tuning.start.get(&dimension.name)?;
        (dimension.place(value)?, value.to_string())
    };
    Some(Mark { name: format!("starting value, {value}"), role: Role::Start, at, interval: None })
}
