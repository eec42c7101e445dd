//! Charts as SVG, legible on a light or a dark page.

use std::collections::HashMap;

use askama::Template;
use joust_core::text::printable;
use joust_core::{Chart, Point, Series};
use serde_json::json;

use super::axis::Axis;
use crate::report::text::prose::rounded;
use crate::report::text::terminal::cell;

const WIDTH: f64 = 560.0;
/// The edges of the plot.
const LEFT: f64 = 68.0;
const RIGHT: f64 = WIDTH - 16.0;
const TOP: f64 = 34.0;
const BOTTOM: f64 = 284.0;
const LEGEND_TOP: f64 = BOTTOM + 58.0;
const LEGEND_LINE: f64 = 19.0;
/// A longer curve is drawn without a dot on each point.
const MOST_DOTS: usize = 60;
const COLOURS: [&str; 8] =
    ["#2f7ed8", "#e2602b", "#1c9e74", "#b765c9", "#c79a00", "#3fb3cf", "#d1477a", "#808a94"];
/// Each colour is used for a solid line, and then for a dashed one.
const STYLES: usize = 2 * COLOURS.len();

/// A chart, and how to draw it.
pub(crate) struct Plot {
    pub(crate) chart: Chart,
    pub(crate) shape: Shape,
    pub(crate) marks: Vec<Mark>,
}

#[derive(PartialEq)]
pub(crate) enum Shape {
    Curves,
    /// Curves over a logarithmic axis.
    LogCurves,
    /// A point for each of these names, whose `x` is the name's index.
    Choices(Vec<String>),
    /// Evenly spaced counts, of which the first and the last are 0.
    Histogram,
}

/// A line across a chart.
pub(crate) struct Mark {
    pub(crate) name: String,
    pub(crate) role: Role,
    pub(crate) at: f64,
    pub(crate) interval: Option<[f64; 2]>,
}

/// A tuning's values are upright lines, and a test's bounds are level ones.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Start,
    Pick,
    Fail,
    Pass,
}

impl From<Chart> for Plot {
    fn from(chart: Chart) -> Self {
        Self { chart, shape: Shape::Curves, marks: Vec::new() }
    }
}

#[derive(Default)]
struct Curve {
    name: String,
    class: &'static str,
    colour: &'static str,
    dashed: bool,
    line: String,
    band: String,
    dots: Vec<(f64, f64)>,
    scattered: bool,
    /// The left and upper edge, the width and the height of each.
    bars: Vec<(f64, f64, f64, f64)>,
    /// The intervals of points that make no band.
    whiskers: Vec<String>,
    legend: (f64, f64),
}

#[derive(Template)]
#[template(path = "chart.svg", escape = "html")]
struct Drawing {
    title: String,
    x_label: String,
    y_label: String,
    height: f64,
    x_ticks: Vec<(f64, String)>,
    y_ticks: Vec<(f64, String)>,
    curves: Vec<Curve>,
    has_legend: bool,
    /// JSON with each point's place, and what a page says of it under the pointer.
    values: String,
}

/// Draws charts that are seen together, so that a series has the same colour in all of them.
pub(crate) fn draw(plots: &[Plot]) -> Vec<String> {
    let styles = styles(plots);
    plots.iter().map(|plot| plot.draw(&styles)).collect()
}

/// The style of each series, by its name. A style is used again only when the colours run out, and
/// then in another chart if that can be.
fn styles(plots: &[Plot]) -> HashMap<&str, usize> {
    let all = || plots.iter().map(|plot| &plot.chart.series);
    let mut styles: HashMap<&str, usize> = HashMap::new();
    let mut uses = [0; STYLES];
    for Series { name, .. } in all().flatten() {
        if styles.contains_key(name.as_str()) {
            continue;
        }
        let mut clashes = [0; STYLES];
        let neighbours = all().filter(|own| own.iter().any(|it| it.name == *name)).flatten();
        for &style in neighbours.filter_map(|it| styles.get(it.name.as_str())) {
            clashes[style] += 1;
        }
        let cost = |&style: &usize| (clashes[style], style / COLOURS.len(), uses[style]);
        let style = (0..STYLES).min_by_key(cost).unwrap_or_default();
        uses[style] += 1;
        styles.insert(name.as_str(), style);
    }
    styles
}

/// A value with about four digits.
fn figure(value: f64) -> String {
    let decimals = (3.0 - value.abs().log10().floor()).clamp(0.0, 9.0) as usize;
    cell(&rounded(value, decimals).parse::<f64>().unwrap_or(value).into())
}

/// Gives each curve its place in the legend, and gives the height of the last line.
fn lay_out_legend(curves: &mut [Curve]) -> f64 {
    let (mut left, mut line) = (LEFT, LEGEND_TOP);
    for curve in curves {
        let width = 36.0 + 7.4 * curve.name.chars().count() as f64;
        if left > LEFT && left + width > WIDTH {
            (left, line) = (LEFT, line + LEGEND_LINE);
        }
        curve.legend = (left.round(), line);
        left += width;
    }
    line
}

impl Mark {
    fn is_upright(&self) -> bool {
        matches!(self.role, Role::Start | Role::Pick)
    }

    fn values(&self) -> impl Iterator<Item = f64> {
        self.interval.into_iter().flatten().chain([self.at])
    }

    fn curve(&self, x: &Axis, y: &Axis) -> Curve {
        let (class, colour) = match self.role {
            Role::Start => ("start", "#808a94"),
            Role::Pick => ("pick", "#1c9e74"),
            Role::Fail => ("fail", "#d9453f"),
            Role::Pass => ("pass", "#1c9e74"),
        };
        let line = match self.is_upright() {
            true => format!("{0},{TOP} {0},{BOTTOM}", x.place(self.at)),
            false => format!("{LEFT},{0} {RIGHT},{0}", y.place(self.at)),
        };
        let band = self.interval.map(|ends| {
            let [low, high] = ends.map(|end| x.place(end));
            format!("{low},{TOP} {high},{TOP} {high},{BOTTOM} {low},{BOTTOM}")
        });
        Curve {
            name: printable(&self.name),
            class,
            colour,
            dashed: self.role != Role::Pick,
            line,
            band: band.unwrap_or_default(),
            ..Curve::default()
        }
    }
}

impl Plot {
    fn has_place_for(&self, x: f64) -> bool {
        x.is_finite() && (x > 0.0 || self.shape != Shape::LogCurves)
    }

    /// The points of a series that can be drawn.
    fn points(&self, series: &Series) -> Vec<Point> {
        let is_drawn = |point: &Point| {
            let mut heights = point.interval.into_iter().flatten().chain([point.y]);
            self.has_place_for(point.x) && heights.all(f64::is_finite)
        };
        series.points.iter().copied().filter(is_drawn).collect()
    }

    fn axes(&self, marks: &[&Mark]) -> [Axis; 2] {
        let points = Vec::from_iter(self.chart.series.iter().flat_map(|own| self.points(own)));
        let marked = |is_upright: bool| -> Vec<f64> {
            let own = marks.iter().filter(|mark| mark.is_upright() == is_upright);
            own.flat_map(|mark| mark.values()).collect()
        };
        let xs = points.iter().map(|point| point.x).chain(marked(true));
        let ys = points.iter().flat_map(|it| it.interval.into_iter().flatten().chain([it.y]));
        let x = match &self.shape {
            Shape::Curves | Shape::Histogram => Axis::linear(xs, [LEFT, RIGHT]),
            Shape::LogCurves => Axis::log(xs, [LEFT, RIGHT]),
            Shape::Choices(names) => Axis::of_names(names, [LEFT, RIGHT]),
        };
        let y = match self.shape {
            Shape::Histogram => Axis::of_counts(ys, [BOTTOM, TOP]),
            _ => Axis::linear(ys.chain(marked(false)), [BOTTOM, TOP]),
        };
        [x, y]
    }

    fn curve(&self, series: &Series, style: usize, x: &Axis, y: &Axis) -> Curve {
        let points = self.points(series);
        let at = |point: &Point, value: f64| format!("{},{} ", x.place(point.x), y.place(value));
        let edge = |point: &Point, end: usize| point.interval.map(|ends| at(point, ends[end]));
        let mut curve = Curve {
            name: printable(&series.name),
            class: "series",
            colour: COLOURS[style % COLOURS.len()],
            dashed: style >= COLOURS.len(),
            scattered: !points.is_sorted_by(|one, next| one.x <= next.x),
            ..Curve::default()
        };
        if let (Shape::Histogram, [one, next, ..]) = (&self.shape, &points[..]) {
            let width = (x.place(next.x) - x.place(one.x) - 1.0).floor();
            let bar = |point: &Point| {
                let top = y.place(point.y).round().min(BOTTOM - 1.0);
                ((x.place(point.x) - width / 2.0).round(), top, width, BOTTOM - top)
            };
            curve.bars = points.iter().filter(|point| point.y > 0.0).map(bar).collect();
            return curve;
        }
        if curve.scattered || points.len() <= MOST_DOTS {
            curve.dots = points.iter().map(|it| (x.place(it.x), y.place(it.y))).collect();
        }
        if matches!(self.shape, Shape::Choices(_)) || points.len() == 1 {
            let whisker = |point: &Point| Some(edge(point, 0)? + edge(point, 1)?.as_str());
            curve.whiskers = points.iter().filter_map(whisker).collect();
            return curve;
        }
        let upper = points.iter().filter_map(|point| edge(point, 1));
        curve.band = upper.chain(points.iter().rev().filter_map(|point| edge(point, 0))).collect();
        if !curve.scattered {
            curve.line = points.iter().map(|point| at(point, point.y)).collect();
        }
        curve
    }

    /// A point's values, in lines.
    fn describe(&self, series: &Series, point: &Point) -> String {
        let Chart { x_label, y_label, .. } = &self.chart;
        let x = match &self.shape {
            Shape::Choices(names) => names.get(point.x as usize).cloned().unwrap_or_default(),
            _ => figure(point.x),
        };
        let interval = point.interval.map(|ends| format!(" ({})", ends.map(figure).join(" to ")));
        let y = figure(point.y) + interval.unwrap_or_default().as_str();
        let lines = [series.name.clone(), format!("{x_label}: {x}"), format!("{y_label}: {y}")];
        lines.map(|line| printable(&line)).join("\n")
    }

    fn draw(&self, styles: &HashMap<&str, usize>) -> String {
        let Chart { title, x_label, y_label, series } = &self.chart;
        let is_drawn = |mark: &&Mark| mark.values().all(|value| self.has_place_for(value));
        let marks = Vec::from_iter(self.marks.iter().filter(is_drawn));
        let [x, y] = self.axes(&marks);
        let mut curves = Vec::from_iter(marks.iter().map(|mark| mark.curve(&x, &y)));
        let mut values = Vec::new();
        for own in series {
            curves.push(self.curve(own, styles[own.name.as_str()], &x, &y));
            for point in self.points(own) {
                values.push(json!([
                    x.place(point.x),
                    y.place(point.y),
                    self.describe(own, &point)
                ]));
            }
        }
        let has_legend = curves.len() > 1 || series.iter().any(|only| !title.contains(&only.name));
        let last_line = lay_out_legend(&mut curves);
        let drawing = Drawing {
            title: printable(title),
            x_label: printable(x_label),
            y_label: printable(y_label),
            height: if has_legend { last_line + 12.0 } else { LEGEND_TOP - 10.0 },
            x_ticks: x.ticks(),
            y_ticks: y.ticks(),
            curves,
            has_legend,
            values: json!(values).to_string(),
        };
        drawing.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_series_keeps_its_style_between_charts_and_shares_it_with_no_neighbour() {
        let charts = ["a b c", "c a", "d e f g h i j k", "k b l"].map(|names| {
            let series = |name: &str| Series { name: name.to_owned(), points: Vec::new() };
            Chart { series: names.split(' ').map(series).collect(), ..Chart::default() }
        });
        let plots = charts.map(Plot::from);
        let drawn = draw(&plots);
        let colour = |chart: usize, name: &str| {
            let before = drawn[chart].split(&format!(">{name}</text>")).next().unwrap();
            before.rsplit("stroke=\"").next().unwrap()[..7].to_owned()
        };
        assert_eq!(colour(0, "a"), colour(1, "a"));
        assert_eq!(colour(0, "b"), colour(3, "b"));
        assert_eq!(colour(2, "k"), colour(3, "k"));
        let last = ["k", "b", "l"].map(|name| colour(3, name));
        assert_eq!(std::collections::HashSet::from(last).len(), 3);
    }
}
