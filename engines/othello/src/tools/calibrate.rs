//! `joust calibrate othello`: the fits behind the selective bots.

use joust_core::{
    Chart, Findings, Invalid, Observer, OptionSpec, Point, Series, Table, Tool, ToolCall, ToolKind,
};
use joust_search::alphabeta::{Calibration, Sampling, Scatter};
use serde_json::json;

use super::rounded;
use crate::domain::DISCS_PER_STEP;
use crate::setup::{self, count, count_option};
use crate::train::games::calibrate_by_self_play;

const MOST_POINTS: usize = 1000;

pub(super) fn tool() -> Tool {
    Tool {
        kind: ToolKind::Calibrate,
        name: "othello",
        about: "Fits how well shallow searches predict deep ones and the final result",
        inputs: None,
        product: Some("othello-calibration.txt"),
        options: vec![
            count_option(
                "positions",
                300,
                20..=100_000,
                "Positions per stage; dear searches get fewer",
            ),
            count_option("depth", 17, 2..=24, "The deepest search to measure"),
            count_option("empties", 22, 10..=34, "The most empty squares to solve from"),
            setup::weights_option(),
            OptionSpec::seed(),
        ],
        run,
    }
}

fn run(call: &ToolCall, observer: &dyn Observer) -> Result<Findings, Invalid> {
    let options = &call.options;
    let evaluation = setup::weights(options)?;
    let sampling = Sampling {
        positions: count(options, "positions") as usize,
        depth: count(options, "depth"),
        endgame: count(options, "empties"),
    };
    let (calibration, scatters) =
        call.on_threads(|| calibrate_by_self_play(&evaluation, sampling, call.seed(), observer))?;
    Ok(Findings {
        tables: vec![summary(&calibration)],
        notes: vec![format!(
            "The file holds {} fits for the weights {}.",
            calibration.fits().len(),
            evaluation.name
        )],
        product: Some(calibration.to_string().into_bytes()),
        charts: scatters.iter().rev().map(chart).collect(),
    })
}

fn chart(Scatter { fit, points }: &Scatter) -> Chart {
    let unit = f64::from(DISCS_PER_STEP as f32);
    let point = |(x, y): (f64, f64), interval| Point { x: x * unit, y: y * unit, interval };
    let on_line = |x: f64| {
        let (y, reach) = (f64::from(fit.a) * x + f64::from(fit.b), 2.0 * f64::from(fit.sigma));
        point((x, y), Some([y - reach, y + reach].map(|end| end * unit)))
    };
    let ends = [f64::min, f64::max]
        .into_iter()
        .filter_map(|pick| points.iter().map(|it| it.0).reduce(pick));
    let shown = points.iter().take(MOST_POINTS).map(|&it| point(it, None));
    Chart {
        title: format!(
            "{} to {} empties: r = {:.3}",
            fit.remaining.start(),
            fit.remaining.end(),
            fit.r
        ),
        x_label: format!("value at depth {}, discs", fit.shallow),
        y_label: format!("value at depth {}, discs", fit.deep.unwrap_or_default()),
        series: vec![
            Series { name: "positions".to_owned(), points: shown.collect() },
            Series { name: "fit, ± 2σ".to_owned(), points: ends.map(on_line).collect() },
        ],
    }
}

/// The paper's two pairs, the deepest pair measured, and the endgame, in discs.
fn summary(calibration: &Calibration) -> Table {
    let columns = ["empties", "shallow", "deep", "a", "b", "sigma", "r", "samples"];
    let mut table = Table::new("deep = a * shallow + b, with b and sigma in discs", &columns);
    let deepest = calibration.fits().iter().filter_map(|fit| fit.deep).max();
    for fit in calibration.fits() {
        let shown = matches!((fit.shallow, fit.deep), (4, Some(8) | None) | (5, Some(17)))
            || (fit.shallow, fit.deep) == (0, deepest);
        if shown {
            table.rows.push(vec![
                json!(format!("{}-{}", fit.remaining.start(), fit.remaining.end())),
                json!(fit.shallow),
                fit.deep.map_or(json!("end"), |deep| json!(deep)),
                rounded(fit.a, 3),
                rounded(fit.b * DISCS_PER_STEP as f32, 2),
                rounded(fit.sigma * DISCS_PER_STEP as f32, 2),
                rounded(fit.r, 3),
                json!(fit.samples),
            ]);
        }
    }
    table
}
