//! The paper's own experiment: the error by search depth, inside its assumptions and outside.

use joust_core::{Chart, Findings, Invalid, Observer, Table, ToolCall};
use serde_json::json;

use super::cases::{Case, cases};
use super::census::{Census, Rate};
use super::report::{depth_chart, row, table};
use super::survey::censuses;
use super::tree::Definition;

pub(super) fn run(call: &ToolCall, observer: &dyn Observer) -> Result<Findings, Invalid> {
    let cases = cases(&call.options, |_| true)?;
    let totals = censuses(call, observer, &cases)?.into_iter().map(|survey| survey.total);
    let results: Vec<Results> = cases.iter().zip(totals).collect();
    let by_case = || results.chunk_by(|a, b| a.0.name == b.0.name);
    let legend = "Rates are those achieved at the roots searched. `over` is a loss evaluated as a \
                  win, and `under` the reverse. Each _ci is half of a 95% interval.";
    Ok(Findings {
        tables: vec![errors(&results), achieved(&results), theorems(&results)],
        charts: by_case().map(plot).collect(),
        notes: by_case().map(finding).chain([legend.to_owned()]).collect(),
        product: None,
    })
}

type Results<'a> = (&'a Case, Census);

/// One case under each definition, in a sentence.
fn finding(results: &[Results]) -> String {
    let clause = |(case, census): &Results| {
        let errors = census.overall_errors();
        let (before, after) = (errors[0], errors[case.model.n]);
        format!("from {before:.2} to {after:.2} with {} quiescence", case.model_name)
    };
    let clauses = results.iter().map(clause).collect::<Vec<_>>().join(", and ");
    let Case { setting, model, .. } = results[0].0;
    format!("{setting}, a {}-ply search takes the chance of error {clauses}.", model.n)
}

fn errors(results: &[Results]) -> Table {
    let columns = ["plies", "error", "error_ci", "quiescent", "quiescent_ci", "other", "other_ci"];
    let mut table = table("Error by search depth", &columns);
    for (case, census) in results {
        for (plies, rates) in census.errors.iter().enumerate() {
            let figures = rates.iter().flat_map(|rate| [json!(rate.share()), json!(rate.margin())]);
            table.rows.push(row(case, [json!(plies)].into_iter().chain(figures)));
        }
    }
    table
}

fn achieved(results: &[Results]) -> Table {
    let columns = [
        "fraction",
        "wins",
        "quiescent_over",
        "quiescent_under",
        "other_over",
        "other_under",
        "clustering",
        "error_per_ply",
    ];
    let mut table = table("Achieved rates", &columns);
    for (case, census) in results {
        let rates = [&census.quiescent, &census.wins[0]]
            .into_iter()
            .chain(census.static_errors.iter().flatten());
        let figures =
            rates.map(Rate::share).chain([census.clustering.mean(), census.slope()].map(Some));
        table.rows.push(row(case, figures.map(|figure| json!(figure))));
    }
    table
}

fn theorems(results: &[Results]) -> Table {
    let mut table =
        table("Theorems on quiescent roots", &["theorem", "plies", "predicted", "measured"]);
    for (case, census) in results {
        let (theorem, first) = match case.model.definition {
            Definition::AtN => ("6.1", case.model.n),
            Definition::UpToN => ("6.2", 1),
        };
        for (plies, [_, quiescent, _]) in census.errors.iter().enumerate().skip(first) {
            let (predicted, measured) = (census.predicted_error(), quiescent.share());
            table
                .rows
                .push(row(case, [json!(theorem), json!(plies), json!(predicted), json!(measured)]));
        }
    }
    table
}

/// One case under each definition.
fn plot(results: &[Results]) -> Chart {
    let mut series = Vec::new();
    for (case, census) in results {
        for (kind, roots) in ["all", "quiescent", "other"].into_iter().enumerate() {
            series.push(census.curve(format!("{}, {roots} roots", case.model_name), kind));
        }
    }
    depth_chart(format!("Error by search depth, {}", results[0].0.name), series)
}
