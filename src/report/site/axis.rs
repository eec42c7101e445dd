//! The axes of a chart: where a value lies, and which values are labelled.

use crate::report::text::terminal::cell;

const MOST_TICKS: usize = 7;
/// The letters that fit side by side under a chart.
const LETTERS: usize = 60;

pub(super) struct Axis {
    /// The ends, which on a log axis are logarithms.
    ends: [f64; 2],
    is_log: bool,
    pixels: [f64; 2],
    labels: Vec<(f64, String)>,
}

/// The least and the greatest value, moved apart if they are the same.
fn range(values: impl Iterator<Item = f64>) -> [f64; 2] {
    let (low, high) =
        values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
    match high - low {
        span if span > 1e-9 * high.abs() && span.is_finite() => [low, high],
        span if span >= 0.0 => [low - 0.5 * low.abs().max(1.0), high + 0.5 * high.abs().max(1.0)],
        _ => [0.0, 1.0],
    }
}

fn padded([low, high]: [f64; 2]) -> [f64; 2] {
    let padding = 0.03 * (high - low);
    [low - padding, high + padding]
}

/// The multiples of a round step between two ends.
fn round_labels([low, high]: [f64; 2], least_step: f64) -> Vec<(f64, String)> {
    let least_step = least_step.max((high - low) / (MOST_TICKS as f64 + 0.5));
    let power = 10_f64.powf(least_step.log10().floor());
    let mut steps = [1.0, 2.0, 5.0].into_iter().map(|factor| factor * power);
    let step = steps.find(|&step| step >= least_step).unwrap_or(10.0 * power);
    let decimals = (-step.log10().floor()).clamp(0.0, 12.0) as usize;
    let indices = (low / step).ceil() as i64..=(high / step).floor() as i64;
    let values = indices.take(2 * MOST_TICKS).map(|index| index as f64 * step);
    values.map(|value| (value, format!("{value:.decimals$}"))).collect()
}

/// Labels at 1, 2 and 5 times the powers of ten, or at as many of the powers as there is room for.
fn log_labels([low, high]: [f64; 2]) -> Vec<(f64, String)> {
    let within = |factors: &[f64]| -> Vec<f64> {
        let powers = (low.log10().floor() as i32).max(-300)..=(high.log10().ceil() as i32).min(300);
        let values = powers.flat_map(|power| factors.iter().map(move |it| it * 10_f64.powi(power)));
        values.filter(|value| (low..=high).contains(value)).collect()
    };
    let values = match within(&[1.0, 2.0, 5.0]) {
        few if few.len() < 3 => return round_labels([low, high], 0.0),
        many if many.len() > MOST_TICKS + 2 => within(&[1.0]),
        values => values,
    };
    let shown = values.iter().step_by(values.len().div_ceil(MOST_TICKS + 2).max(1));
    shown.map(|&value| (value, cell(&value.into()))).collect()
}

impl Axis {
    pub(super) fn linear(values: impl Iterator<Item = f64>, pixels: [f64; 2]) -> Self {
        let ends = padded(range(values));
        Self { ends, is_log: false, pixels, labels: round_labels(ends, 0.0) }
    }

    /// An axis that begins at 0, and is labelled at whole numbers.
    pub(super) fn of_counts(values: impl Iterator<Item = f64>, pixels: [f64; 2]) -> Self {
        let ends = [0.0, 1.03 * values.fold(1.0, f64::max)];
        Self { ends, is_log: false, pixels, labels: round_labels(ends, 1.0) }
    }

    /// The values must be positive.
    pub(super) fn log(values: impl Iterator<Item = f64>, pixels: [f64; 2]) -> Self {
        let ends = padded(range(values.map(f64::ln)));
        Self { ends, is_log: true, pixels, labels: log_labels(ends.map(f64::exp)) }
    }

    /// An axis on which each name lies at its index.
    pub(super) fn of_names(names: &[String], pixels: [f64; 2]) -> Self {
        let room = (LETTERS / names.len().max(1)).max(2);
        let label = |(index, name): (usize, &String)| {
            let is_cut = name.chars().count() > room;
            let text = if is_cut {
                name.chars().take(room - 1).chain(['…']).collect()
            } else {
                name.clone()
            };
            (index as f64, text)
        };
        let labels = names.iter().enumerate().map(label).collect();
        Self { ends: [-0.5, names.len() as f64 - 0.5], is_log: false, pixels, labels }
    }

    /// The pixel at which a value lies.
    pub(super) fn place(&self, value: f64) -> f64 {
        let ([low, high], [first, last]) = (self.ends, self.pixels);
        let value = if self.is_log { value.ln() } else { value };
        let pixel = first + (value - low) / (high - low) * (last - first);
        (pixel * 10.0).round() / 10.0
    }

    /// The labels, each with its pixel.
    pub(super) fn ticks(&self) -> Vec<(f64, String)> {
        self.labels.iter().map(|(value, label)| (self.place(*value), label.clone())).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_factors_are_equally_far_apart_on_a_log_axis() {
        let axis = Axis::log([0.001, 1000.0].into_iter(), [0.0, 636.0]);
        let (pixels, labels): (Vec<f64>, Vec<String>) = axis.ticks().into_iter().unzip();
        assert_eq!(labels, ["0.001", "0.01", "0.1", "1", "10", "100", "1000"]);
        assert_eq!(pixels, [18.0, 118.0, 218.0, 318.0, 418.0, 518.0, 618.0]);
    }
}
