//! `joust study krk-error`: what minimax does to the error of an evaluation (figures 1 to 4).

use joust_core::{
    Chart, Findings, Invalid, Observer, Point, Series, Table, Tool, ToolCall, ToolKind,
};
use serde_json::json;

use super::{clustering, grid_options};
use crate::endgame::domain::Domain;
use crate::endgame::grid::{
    DEPTH_LABEL, ERRORS, ERRORS_LEGEND, Grid, describe_errors, plot_errors, tabulate,
};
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
    let real = grid.measure("KRK", observer, |_| krk, Domain::errors);
    let random =
        grid.measure("random domain", observer, |seed| krk.randomised(seed), Domain::errors);
    let (unsolved_table, unsolved_chart) = unsolved(krk, &grid.plies);
    let mut findings = Findings {
        charts: vec![unsolved_chart],
        notes: vec![describe_errors("KRK", &real)],
        ..Findings::default()
    };
    for (domain, curves) in [("KRK", real), ("the random domain", random)] {
        let title = format!("Error in {domain}");
        findings.tables.push(tabulate(&title, ERRORS, &curves));
        findings.charts.extend(plot_errors(domain, &curves));
    }
    findings.tables.extend([unsolved_table, clustering::tabulate(krk, &grid.seeds)]);
    findings.notes.push(ERRORS_LEGEND.to_owned());
    Ok(findings)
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
