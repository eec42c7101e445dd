//! The tables and charts that the experiments share.

use joust_core::{Chart, Series, Table};
use serde_json::{Value, json};

use super::cases::Case;
use super::census::Census;
use super::survey::Estimate;

pub(super) const INTERVALS: &str = "Each _ci and ± is half of a 95% interval.";

pub(super) fn table(title: &str, columns: &[&str]) -> Table {
    Table::new(title, &[&["case", "model"], columns].concat())
}

pub(super) fn row(case: &Case, cells: impl IntoIterator<Item = Value>) -> Vec<Value> {
    [json!(case.name), json!(case.model_name)].into_iter().chain(cells).collect()
}

/// A [`table`] with plain columns, and then two for each estimate.
pub(super) fn estimates_table(title: &str, plain: &[&str], estimates: &[&str]) -> Table {
    let mut table = table(title, plain);
    table.columns.extend(estimates.iter().flat_map(|&it| [it.to_owned(), format!("{it}_ci")]));
    table
}

pub(super) fn estimates_row(case: &Case, plain: &[Value], estimates: &[&Estimate]) -> Vec<Value> {
    row(case, plain.iter().cloned().chain(estimates.iter().flat_map(|it| it.cells())))
}

/// A table for [`depth_rows`], in which these columns tell the kinds of tree apart.
pub(super) fn depth_table(labels: &[&str]) -> Table {
    estimates_table("Error by search depth", &[labels, &["plies"]].concat(), &["error"])
}

pub(super) fn depth_rows(case: &Case, labels: &[Value], census: &Census) -> Vec<Vec<Value>> {
    let rows = census.errors.iter().enumerate().map(|(plies, [all, ..])| {
        let cells = [json!(plies), json!(all.share()), json!(all.margin())];
        row(case, labels.iter().cloned().chain(cells))
    });
    rows.collect()
}

pub(super) fn chart(title: String, labels: [&str; 2], mut series: Vec<Series>) -> Chart {
    series.retain(|series| !series.points.is_empty());
    let [x_label, y_label] = labels.map(str::to_owned);
    Chart { title, x_label, y_label, series }
}

pub(super) fn depth_chart(title: String, series: Vec<Series>) -> Chart {
    chart(title, ["search depth (plies)", "probability of error"], series)
}

/// A chart's title for one case.
pub(super) fn title(subject: &str, case: &Case) -> String {
    format!("{subject}, {}, {}", case.name, case.model_name)
}
