//! Charts as SVG, legible on a light or a dark page.

use askama::Template;
use joust_core::text::printable;
use joust_core::{Chart, Point, Series};

const WIDTH: f64 = 560.0;
/// The edges of the plot.
const LEFT: f64 = 68.0;
const RIGHT: f64 = WIDTH - 16.0;
const TOP: f64 = 34.0;
const BOTTOM: f64 = 284.0;
const LEGEND_TOP: f64 = BOTTOM + 56.0;
const LEGEND_LINE: f64 = 18.0;
/// A longer curve is drawn without a dot on each point.
const MOST_DOTS: usize = 60;
const COLOURS: [&str; 8] =
    ["#2f7ed8", "#e2602b", "#1c9e74", "#b765c9", "#c79a00", "#3fb3cf", "#d1477a", "#808a94"];

struct Axis {
    low: f64,
    high: f64,
    step: f64,
    pixels: [f64; 2],
}

impl Axis {
    fn over(values: impl Iterator<Item = f64>, pixels: [f64; 2]) -> Self {
        let (low, high) = values
            .fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
        let (low, high) = match high - low {
            span if span > 1e-9 * high.abs() && span.is_finite() => (low, high),
            span if span >= 0.0 => {
                (low - 0.5 * low.abs().max(1.0), high + 0.5 * high.abs().max(1.0))
            }
            _ => (0.0, 1.0),
        };
        let power = 10_f64.powf(((high - low) / 7.0).log10().floor());
        let step = [1.0, 2.0, 5.0]
            .into_iter()
            .map(|factor| factor * power)
            .find(|step| (high - low) / step <= 7.0)
            .unwrap_or(10.0 * power);
        let padding = 0.03 * (high - low);
        Self { low: low - padding, high: high + padding, step, pixels }
    }

    fn place(&self, value: f64) -> f64 {
        let pixel = self.pixels[0]
            + (value - self.low) / (self.high - self.low) * (self.pixels[1] - self.pixels[0]);
        (pixel * 10.0).round() / 10.0
    }

    fn ticks(&self) -> Vec<(f64, String)> {
        let decimals = (-self.step.log10().floor()).clamp(0.0, 12.0) as usize;
        let indices = (self.low / self.step).ceil() as i64..=(self.high / self.step).floor() as i64;
        indices
            .take(12)
            .map(|index| index as f64 * self.step)
            .map(|at| (self.place(at), format!("{at:.decimals$}")))
            .collect()
    }
}

#[derive(Default)]
struct Curve {
    name: String,
    colour: &'static str,
    dashed: bool,
    line: String,
    band: String,
    dots: Vec<(f64, f64)>,
    scattered: bool,
    /// The left and upper edge, the width and the height of each.
    bars: Vec<(f64, f64, f64, f64)>,
    /// The upper and lower end of the interval of a lone point, which makes no band.
    whisker: Option<String>,
    legend: (f64, f64),
}

#[derive(Default, Template)]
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
}

impl Drawing {
    /// The titles and axes of a chart, with no curve or legend yet.
    fn frame(chart: &Chart, x: &Axis, y: &Axis) -> Self {
        Self {
            title: printable(&chart.title),
            x_label: printable(&chart.x_label),
            y_label: printable(&chart.y_label),
            height: LEGEND_TOP - 10.0,
            x_ticks: x.ticks(),
            y_ticks: y.ticks(),
            ..Self::default()
        }
    }
}

fn finite(series: &Series) -> impl DoubleEndedIterator<Item = &Point> {
    series.points.iter().filter(|point| {
        [point.x, point.y]
            .iter()
            .chain(point.interval.iter().flatten())
            .all(|figure| figure.is_finite())
    })
}

/// The points of one series, evenly spaced, as the bars of counts. The first and last are empty.
pub(super) fn histogram(chart: &Chart) -> String {
    let points = || chart.series.iter().flat_map(finite);
    let x = Axis::over(points().map(|point| point.x), [LEFT, RIGHT]);
    let counts = Axis::over(points().map(|point| point.y), [BOTTOM, TOP]);
    let y = Axis { low: 0.0, step: counts.step.max(1.0), ..counts };
    let places: Vec<f64> = points().map(|point| x.place(point.x)).take(2).collect();
    let width = if let [one, next] = places[..] { (next - one - 1.0).floor() } else { 1.0 };
    let bar = |point: &Point| {
        let top = y.place(point.y).round().min(BOTTOM - 1.0);
        ((x.place(point.x) - width / 2.0).round(), top, width, BOTTOM - top)
    };
    let bars = points().filter(|point| point.y > 0.0).map(bar).collect();
    let mut drawing = Drawing::frame(chart, &x, &y);
    drawing.curves.push(Curve { colour: COLOURS[0], bars, ..Curve::default() });
    drawing.to_string()
}

pub(crate) fn svg(chart: &Chart) -> String {
    let points = || chart.series.iter().flat_map(finite);
    let x = Axis::over(points().map(|point| point.x), [LEFT, RIGHT]);
    let y = Axis::over(
        points().flat_map(|point| point.interval.into_iter().flatten().chain([point.y])),
        [BOTTOM, TOP],
    );
    let mut legend = (LEFT, LEGEND_TOP);
    let curve = |(index, series): (usize, &Series)| {
        let at = |point: &Point, value: f64| format!("{},{} ", x.place(point.x), y.place(value));
        let edge = |point: &Point, end: usize| point.interval.map(|ends| at(point, ends[end]));
        let band: String = finite(series)
            .filter_map(|point| edge(point, 1))
            .chain(finite(series).rev().filter_map(|point| edge(point, 0)))
            .collect();
        let scattered = !finite(series).is_sorted_by(|a, b| a.x <= b.x);
        let width = 36.0 + 6.6 * series.name.chars().count() as f64;
        if legend.0 > LEFT && legend.0 + width > WIDTH {
            legend = (LEFT, legend.1 + LEGEND_LINE);
        }
        legend.0 += width;
        Curve {
            name: printable(&series.name),
            colour: COLOURS[index % COLOURS.len()],
            dashed: index / COLOURS.len() % 2 == 1,
            line: finite(series).filter(|_| !scattered).map(|point| at(point, point.y)).collect(),
            whisker: Some(band.clone()).filter(|_| series.points.len() == 1),
            band,
            dots: finite(series)
                .filter(|_| scattered || series.points.len() <= MOST_DOTS)
                .map(|point| (x.place(point.x), y.place(point.y)))
                .collect(),
            scattered,
            bars: Vec::new(),
            legend: ((legend.0 - width).round(), legend.1),
        }
    };
    let mut drawing = Drawing::frame(chart, &x, &y);
    drawing.curves = chart.series.iter().enumerate().map(curve).collect();
    if chart.series.len() > 1 || chart.series.iter().any(|only| !chart.title.contains(&only.name)) {
        drawing.has_legend = true;
        drawing.height = legend.1 + 12.0;
    }
    drawing.to_string()
}
