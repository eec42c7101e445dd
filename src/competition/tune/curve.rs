//! The options' values as the points of a fitted curve, and what such a curve says of the optimum.

use joust_core::{Options, Value};

use super::Search;
use crate::history::{Candidate, Findings};
use crate::plan::Dimension;
use crate::stats::{Axis, Criterion, Estimate, Response, Space};

/// A forecast of the pairs that would settle an option is at least and at most so many times those
/// played. A curve that looks flatter than that may be flat.
const EFFORTS: [f64; 2] = [2.0, 100.0];

/// A point is an index into the values of each option.
pub(super) struct Points {
    dimensions: Vec<Dimension>,
    pub(super) values: Vec<Vec<Value>>,
    pub(super) space: Space,
    /// The places of the starting values, if they lie within the ranges.
    start: Option<Vec<f64>>,
}

impl Points {
    pub(super) fn new(search: &Search) -> Self {
        let dimensions = search.tune.options.clone();
        let values: Vec<Vec<Value>> = dimensions.iter().map(Dimension::grid).collect();
        let axis = |(dimension, values): (&Dimension, &Vec<Value>)| {
            let places = values.iter().map(|value| dimension.place(value));
            let axis = match places.collect() {
                Some(places) if dimension.is_ordered() => Axis::Ordered(places),
                _ => Axis::Unordered(values.len()),
            };
            let start = search.start.get(&dimension.name).and_then(|value| dimension.place(value));
            let start = axis.nearest(start.filter(|place| place.is_finite()).unwrap_or(0.5));
            (axis, start)
        };
        let (axes, start) = dimensions.iter().zip(&values).map(axis).unzip();
        let mut points = Self { dimensions, values, space: Space::new(axes, start), start: None };
        points.start = points.places(&search.start);
        points
    }

    pub(super) fn options(&self, point: &[usize]) -> Options {
        let values = self.values.iter().zip(point).map(|(values, &index)| values[index].clone());
        self.dimensions.iter().map(|dimension| &dimension.name).zip(values).collect()
    }

    /// Where values lie in their ranges, unless one lies outside.
    pub(super) fn places(&self, options: &Options) -> Option<Vec<f64>> {
        let place = |dimension: &Dimension| {
            let place = dimension.place(options.get(&dimension.name)?)?;
            (!dimension.is_ordered() || (-1e-6..=1.0 + 1e-6).contains(&place)).then_some(place)
        };
        self.dimensions.iter().map(place).collect()
    }

    /// What the curve expects of a point against the starting values.
    pub(super) fn against_start(&self, response: &Response, point: &[usize]) -> Option<Candidate> {
        let fitted = response.predict_against(&self.space, point, self.start.as_ref()?);
        Some(with_fitted(Candidate::new(self.options(point), 0), response, fitted))
    }

    /// The interval of each numeric option's optimum, given the indices of the values that may be the
    /// best. The fit rests on as many games as this setting of `schedule.pairs` gives.
    pub(super) fn intervals(
        &self,
        response: &Response,
        contenders: &[Vec<usize>],
        pairs: u64,
    ) -> Findings {
        let mut findings = Findings::default();
        for (own, (dimension, values)) in self.dimensions.iter().zip(&self.values).enumerate() {
            let (Some(&low), Some(&high)) = (contenders[own].first(), contenders[own].last())
            else {
                continue;
            };
            let last = values.len() - 1;
            if !dimension.is_ordered() || last == 0 {
                continue;
            }
            // The optimum may lie between a value and the next.
            let ends = [low.saturating_sub(1), last.min(high + 1)];
            findings.intervals.insert(dimension.name.clone(), ends.map(|end| values[end].clone()));
            // Among very few values, the neighbours of a clear winner are the ends of the range.
            if ends == [0, last] && low < high {
                let effort = self.effort_to_narrow(response, own, [low, high]);
                let needed = (effort <= EFFORTS[1]).then(|| effort.max(EFFORTS[0]) * pairs as f64);
                findings.undetermined.insert(dimension.name.clone(), needed.map(|it| it as u64));
            }
        }
        findings
    }

    /// How many times the results so far would take one end off an option's interval, which has
    /// contenders from `low` to `high`. For that, the value next to the end must be ruled out.
    fn effort_to_narrow(&self, response: &Response, axis: usize, [low, high]: [usize; 2]) -> f64 {
        let last = self.values[axis].len() - 1;
        let sides = [[1, 0], [last - 1, last]];
        let rivals = sides.map(|[next, end]| if next == response.best[axis] { end } else { next });
        let rivals = rivals.into_iter().filter(|rival| (low..=high).contains(rival));
        let effort =
            |rival| response.effort_to_rule_out(&self.space, &response.varied(axis, rival));
        rivals.map(effort).fold(f64::INFINITY, f64::min)
    }
}

/// A candidate with a result that a curve gives for it.
pub(super) fn with_fitted(
    candidate: Candidate,
    response: &Response,
    fitted: Estimate,
) -> Candidate {
    match response.criterion {
        Criterion::Score => candidate.with_score(fitted),
        Criterion::Margin => candidate.with_margin(fitted),
    }
}
