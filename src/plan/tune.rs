//! The options to tune, and the values to try.

use joust_core::{Options, Value};
use serde::{Deserialize, Serialize};

use super::definition::is_default;
use crate::stats::Criterion;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tune {
    pub(crate) engine: String,
    pub(crate) method: Method,
    pub(crate) against: Option<String>,
    pub(crate) options: Vec<Dimension>,
    pub(crate) confirmation_pairs: u64,
    /// Scales SPSA's steps.
    pub(crate) rate: f64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) measure: Criterion,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Method {
    Sweep,
    RoundRobin,
    Race,
    Spsa,
    Model,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Scale {
    #[default]
    Linear,
    Log,
}

/// An option being tuned.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Dimension {
    pub(crate) name: String,
    pub(crate) from: f64,
    pub(crate) to: f64,
    /// A factor, on a log scale. With 0, the option is not changed.
    pub(crate) step: f64,
    pub(crate) integer: bool,
    /// The engine's own value, or `None` if that is not finite.
    pub(crate) start: Option<f64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) scale: Scale,
    /// The values, if they are listed. Numbers are in order, from `from` to `to`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) values: Vec<Value>,
    /// What follows the value in its line of an `options_file`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) rest_of_line: Option<String>,
}

impl Dimension {
    /// Whether it stays at its starting value, which is then its whole range.
    pub(crate) fn is_fixed(&self) -> bool {
        self.step == 0.0 && self.values.is_empty()
    }

    /// The distance between the values of a grid.
    pub(crate) fn spacing(&self) -> f64 {
        if self.integer { self.step.max(1.0) } else { self.step }
    }

    /// The number of values in a grid, at most.
    pub(crate) fn count(&self) -> u64 {
        let steps = match self.scale {
            _ if !self.values.is_empty() => return self.values.len() as u64,
            _ if self.is_fixed() => 0.0,
            Scale::Linear => (self.to - self.from) / self.spacing(),
            Scale::Log => (self.to / self.from).ln() / self.step.ln(),
        };
        ((steps + 1e-9) as u64).saturating_add(1)
    }

    pub(crate) fn grid(&self) -> Vec<Value> {
        let point = |index: u64| match self.scale {
            Scale::Linear => self.value(self.from + index as f64 * self.spacing()),
            Scale::Log => {
                // Four digits, as people would write them.
                let point = self.from * self.step.powf(index as f64);
                self.value(format!("{point:.3e}").parse().unwrap_or(point))
            }
        };
        if !self.values.is_empty() {
            return self.values.clone();
        }
        let mut values: Vec<Value> = (0..self.count()).map(point).collect();
        if self.scale == Scale::Log {
            values.dedup();
        }
        values
    }

    /// Whether its values are numbers, so that neighbours are alike.
    pub(crate) fn is_ordered(&self) -> bool {
        self.values.iter().all(|value| value.as_number().is_some_and(f64::is_finite))
    }

    /// The fraction of the range at which a number lies, or else a value's index in the list.
    pub(crate) fn place(&self, value: &Value) -> Option<f64> {
        let text = value.to_string();
        if !self.is_ordered() {
            return self
                .values
                .iter()
                .position(|own| own.to_string() == text)
                .map(|index| index as f64);
        }
        let scaled = |number: f64| if self.scale == Scale::Log { number.ln() } else { number };
        let [own, from, to] = [text.trim().parse().ok()?, self.from, self.to].map(scaled);
        Some(if own == from { 0.0 } else { (own - from) / (to - from) })
    }

    /// Whether a number is the first or the last of three or more.
    pub(crate) fn is_at_edge(&self, value: &Value) -> bool {
        // The grid of a range is rounded, and need not reach `to`.
        let grid = if self.count() <= 1000 { self.grid() } else { Vec::new() };
        let first = grid.first().and_then(Value::as_number).unwrap_or(self.from);
        let last = grid.last().and_then(Value::as_number).unwrap_or(self.to);
        // SPSA gives the mean of a path, which comes only near an edge that it is held at.
        let near = match self.scale {
            Scale::Linear => (0.02 * (last - self.from)).min(self.step / 2.0),
            Scale::Log => 0.0,
        };
        let is_near = |number: f64| number <= first + near || number >= last - near;
        self.is_ordered() && self.count() > 2 && value.as_number().is_some_and(is_near)
    }

    /// Whether a tuner may send this value.
    pub(crate) fn allows(&self, value: &Value) -> bool {
        if self.values.is_empty() {
            value.as_number().is_some_and(|number| (self.from..=self.to).contains(&number))
        } else {
            // As text, since JSON holds an infinite number as text.
            self.values.iter().any(|own| own.to_string() == value.to_string())
        }
    }

    /// Whether a value is the one in the engine's own options.
    pub(crate) fn is_start(&self, value: &Value, own: &Options) -> bool {
        match (value.as_number(), self.start) {
            (Some(number), Some(start)) => number == start,
            _ => own.get(&self.name).is_some_and(|start| start.to_string() == value.to_string()),
        }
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
        let values = dimension.grid();
        let extended = so_far.iter().flat_map(|options| {
            values.iter().cloned().map(|value| {
                let mut options = options.clone();
                options.set(&dimension.name, value);
                options
            })
        });
        extended.collect()
    })
}
