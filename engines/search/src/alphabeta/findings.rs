//! A calibration as `joust calibrate` shows it.

use joust_core::{Chart, Findings, Point, Series, Table};
use serde_json::json;

use super::calibration::Fit;
use super::{Calibration, Scatter};

const MOST_POINTS: usize = 1000;

/// The words and the scale in which a game shows its fits.
#[derive(Clone, Copy, Debug)]
pub struct Units {
    stage: &'static str,
    value: &'static str,
    per_step: f32,
}

impl Units {
    /// What a stage counts and what values are in, both in the plural, and how many of the latter
    /// make a step.
    pub const fn new(stage: &'static str, value: &'static str, per_step: f32) -> Self {
        Self { stage, value, per_step }
    }

    /// The file, a chart of each scatter, and a table. That has the deepest search against the
    /// shallowest, and these pairs of a shallow and a deep depth, where `None` is the result.
    pub fn findings(
        self,
        calibration: &Calibration,
        scatters: &[Scatter],
        pairs: &[(u32, Option<u32>)],
    ) -> Findings {
        Findings {
            tables: vec![self.summary(calibration, pairs)],
            notes: vec![format!(
                "The file holds {} fits for the weights {}.",
                calibration.fits().len(),
                calibration.evaluation()
            )],
            product: Some(calibration.to_string().into_bytes()),
            charts: scatters.iter().rev().map(|scatter| self.chart(scatter)).collect(),
        }
    }

    fn chart(self, Scatter { fit, points }: &Scatter) -> Chart {
        let unit = f64::from(self.per_step);
        let point = |(x, y): (f64, f64), interval| Point { x: x * unit, y: y * unit, interval };
        let on_line = |x: f64| {
            let (y, reach) = (f64::from(fit.a) * x + f64::from(fit.b), 2.0 * f64::from(fit.sigma));
            point((x, y), Some([y - reach, y + reach].map(|end| end * unit)))
        };
        let ends = [f64::min, f64::max]
            .into_iter()
            .filter_map(|pick| points.iter().map(|it| it.0).reduce(pick));
        let shown = points.iter().take(MOST_POINTS).map(|&it| point(it, None));
        let (from, to) = (fit.remaining.start(), fit.remaining.end());
        Chart {
            title: format!("{from} to {to} {}: r = {:.3}", self.stage, fit.r),
            x_label: format!("value at depth {}, {}", fit.shallow, self.value),
            y_label: format!("value at depth {}, {}", fit.deep.unwrap_or_default(), self.value),
            series: vec![
                Series { name: "positions".to_owned(), points: shown.collect() },
                Series { name: "fit, ± 2σ".to_owned(), points: ends.map(on_line).collect() },
            ],
        }
    }

    fn summary(self, calibration: &Calibration, pairs: &[(u32, Option<u32>)]) -> Table {
        let columns = [self.stage, "shallow", "deep", "a", "b", "sigma", "r", "samples"];
        let title = format!("deep = a * shallow + b, with b and sigma in {}", self.value);
        let deepest = calibration.fits().iter().filter_map(|fit| fit.deep).max();
        let is_shown = |&&Fit { shallow, deep, .. }: &&Fit| {
            pairs.contains(&(shallow, deep)) || (shallow, deep) == (0, deepest)
        };
        let row = |fit: &Fit| {
            vec![
                json!(format!("{}-{}", fit.remaining.start(), fit.remaining.end())),
                json!(fit.shallow),
                fit.deep.map_or(json!("end"), |deep| json!(deep)),
                Table::rounded(fit.a, 3),
                Table::rounded(fit.b * self.per_step, 2),
                Table::rounded(fit.sigma * self.per_step, 2),
                Table::rounded(fit.r, 3),
                json!(fit.samples),
            ]
        };
        let rows = calibration.fits().iter().filter(is_shown).map(row).collect();
        Table { rows, ..Table::new(title, &columns) }
    }
}
