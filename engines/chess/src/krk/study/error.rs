//! `joust study krk-error`: what minimax does to the error of an evaluation (figures 1 to 4).

use joust_core::{
    Chart, Findings, Invalid, Observer, Point, Series, Table, Tool, ToolCall, ToolKind,
};
use serde_json::json;

use super::{Curve, DEPTH_LABEL, Grid, clustering, example, grid_options, plot, tabulate, trend};
use crate::krk::domain::Domain;
use crate::krk::table::table;

pub(in crate::krk) fn tool() -> Tool {
    Tool {
        kind: ToolKind::Study,
        name: "krk-error",
        about: "The error and bias of a noisy KRK evaluation, by search depth",
        inputs: None,
        product: None,
        options: grid_options(),
        run,
    }
}

fn run(call: &ToolCall, observer: &dyn Observer) -> Result<Findings, Invalid> {
    let (grid, krk) = (Grid::new(call)?, &table().domain);
    let real = grid.measure("KRK", observer, |_| krk, errors);
    let random = grid.measure("random domain", observer, |seed| krk.randomised(seed), errors);
    let (unsolved_table, unsolved_chart) = unsolved(krk, &grid.plies);
    let mut findings = Findings {
        charts: vec![unsolved_chart],
        notes: vec![finding(&real)],
        ..Findings::default()
    };
    for (domain, curves) in [("KRK", real), ("the random domain", random)] {
        let title = format!("Error in {domain}");
        findings.tables.push(tabulate(&title, ["rmse", "bias", "armse"], &curves));
        let figures = [("RMSE", 0.0), ("Bias", f64::NEG_INFINITY), ("ARMSE", 0.0)];
        for (figure, (name, floor)) in figures.into_iter().enumerate() {
            let (title, label) = (format!("{name} in {domain}"), format!("{name} (moves)"));
            findings.charts.extend(plot(&title, &label, figure, floor, &curves));
        }
    }
    findings.tables.extend([unsolved_table, clustering::tabulate(krk, &grid.seeds)]);
    findings.notes.push(
        "Bias is the true value less the backed-up one, so a positive bias flatters White. \
         ARMSE is the error left when the bias is taken out. Each _sd is the standard deviation \
         over the seeds, and the charts show 95% intervals of the means."
            .to_owned(),
    );
    Ok(findings)
}

fn finding(curves: &[Curve<3>]) -> String {
    let (sigma, [(first, _), (last, [rmse, bias, armse])]) = example(curves);
    match trend(0, curves).zip(trend(2, curves)) {
        Some((rmse, armse)) => format!(
            "From {first} to {last} plies in KRK, the error {rmse}; with the bias taken out, it \
             {armse}."
        ),
        None => format!(
            "At {last} plies and σ = {sigma}, the error in KRK is {rmse:.2} moves, with a bias of \
             {bias:.2}, and {armse:.2} without it."
        ),
    }
}

/// RMSE, bias and ARMSE. The paper prints ARMSE with the bias added where it must be taken away.
fn errors(domain: &Domain, evaluation: &[f64]) -> [f64; 3] {
    let errors = || {
        domain.black.to_mate.iter().zip(evaluation).map(|(&truth, value)| f64::from(truth) - value)
    };
    let count = evaluation.len() as f64;
    let bias = errors().sum::<f64>() / count;
    let around = |centre: f64| {
        (errors().map(|it| (it - centre) * (it - centre)).sum::<f64>() / count).sqrt()
    };
    [around(0.0), bias, around(bias)]
}

/// The positions whose mate lies beyond each depth.
fn unsolved(domain: &Domain, depths: &[u32]) -> (Table, Chart) {
    let mut table = Table::new("Unsolved positions", &["plies", "unsolved"]);
    let mut series = Series { name: "KRK".to_owned(), points: Vec::new() };
    for &plies in depths {
        let count = domain.black.to_mate.iter().filter(|&&it| 2 * u32::from(it) > plies).count();
        table.rows.push(vec![json!(plies), json!(count)]);
        series.points.push(Point { x: plies.into(), y: count as f64, interval: None });
    }
    let chart = Chart {
        title: table.title.clone(),
        x_label: DEPTH_LABEL.to_owned(),
        y_label: "positions".to_owned(),
        series: vec![series],
    };
    (table, chart)
}
