//! The options to tune, and the values to try.

use joust_core::{Options, Value};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Tune {
    pub(crate) engine: String,
    pub(crate) method: Method,
    pub(crate) against: Option<String>,
    pub(crate) options: Vec<Dimension>,
    pub(crate) confirmation_pairs: u64,
    /// Scales SPSA's steps.
    pub(crate) rate: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Method {
    Sweep,
    RoundRobin,
    Race,
    Spsa,
}

/// An option being tuned.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Dimension {
    pub(crate) name: String,
    pub(crate) from: f64,
    pub(crate) to: f64,
    pub(crate) step: f64,
    pub(crate) integer: bool,
    /// The engine's own value, or `None` if that is not finite.
    pub(crate) start: Option<f64>,
}

impl Dimension {
    /// The distance between the values of a grid.
    pub(crate) fn spacing(&self) -> f64 {
        if self.integer { self.step.max(1.0) } else { self.step }
    }

    /// The number of values in a grid.
    pub(crate) fn count(&self) -> u64 {
        (((self.to - self.from) / self.spacing() + 1e-9) as u64).saturating_add(1)
    }

    /// The point at this fraction of the range.
    pub(crate) fn at(&self, fraction: f64) -> f64 {
        self.from + fraction * (self.to - self.from)
    }

    /// The value to send for a point of the range.
    pub(crate) fn value(&self, point: f64) -> Value {
        let point = point.clamp(self.from, self.to);
        if self.integer {
            return Value::Integer(point.round() as i64);
        }
        // Rounding keeps 0.5 + 7 × 0.1 from being shown and sent as 1.2000000000000002.
        let decimals = (8.0 - (self.to - self.from).log10()).clamp(0.0, 300.0) as usize;
        let rounded: f64 = format!("{point:.decimals$}").parse().unwrap_or(point);
        Value::Real(rounded.clamp(self.from, self.to) + 0.0)
    }
}

/// Each value as it is written after a bot's name.
pub(crate) fn assignments<'a>(values: impl Iterator<Item = (&'a str, &'a Value)>) -> Vec<String> {
    values.map(|(name, value)| format!("{name}={value}")).collect()
}

/// Every combination of the options' values, with the last option changing fastest.
pub(crate) fn grid(dimensions: &[Dimension]) -> Vec<Options> {
    dimensions.iter().fold(vec![Options::default()], |so_far, dimension| {
        let values = (0..dimension.count())
            .map(|index| dimension.value(dimension.from + index as f64 * dimension.spacing()));
        let extended = so_far.iter().flat_map(|options| {
            values.clone().map(|value| {
                let mut options = options.clone();
                options.set(&dimension.name, value);
                options
            })
        });
        extended.collect()
    })
}
