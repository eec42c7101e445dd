//! `--experiment readings`: the paper's claim that a larger p removes the rise in error from 1 to
//! 2 plies, under each reading of its generator.

use std::cmp::Ordering;

use joust_core::study::numbers;
use joust_core::{Chart, Findings, Invalid, Observer, OptionSpec, Point, Series, ToolCall};
use serde_json::json;

use super::cases::{self, AUTO, Case, cases};
use super::census::Census;
use super::is_changed;
use super::reading::READINGS;
use super::report::{INTERVALS, chart, estimates_row, estimates_table, title};
use super::survey::{Survey, censuses};
use super::tree::Model;

const RISE: &str = "error at 2 plies less that at 1";

pub(super) fn options() -> Vec<OptionSpec> {
    vec![OptionSpec::text("p_values", "0.1..0.9:0.2", "In `readings`, the values of `p` to try")]
}

pub(super) fn run(call: &ToolCall, observer: &dyn Observer) -> Result<Findings, Invalid> {
    let cases = cases(&call.options, |name| name == "inside")?;
    let (values, n) = (numbers(&call.options, "p_values", 0.0..=1.0)?, cases[0].model.n);
    if n < 2 {
        return Err(Invalid::new("`n` must be at least 2, to compare searches of 1 and 2 plies"));
    } else if cases::options()
        .iter()
        .any(|spec| spec.name == "p" && is_changed(&call.options, spec))
    {
        return Err(Invalid::new("`readings` varies `p`: list its values in `p_values`"));
    }
    let mut readings = READINGS.to_vec();
    readings.retain(|(name, _)| [AUTO, name].contains(&call.options.text("reading")));
    let mut varied = Vec::new();
    for case in &cases {
        for &(_, reading) in &readings {
            varied.extend(values.iter().map(|&p| case.with(Model { p, reading, ..case.model })));
        }
    }
    let surveys = censuses(call, observer, &varied)?;

    let plain = ["reading", "p", "wins", "clustering", "at_losses", "at_wins"];
    let mut table = estimates_table("The rise from 1 to 2 plies", &plain, &["rise", "oscillation"]);
    let mut findings = Findings::default();
    for (case, surveys) in cases.iter().zip(surveys.chunks(readings.len() * values.len())) {
        let curves: Vec<_> =
            readings.iter().map(|it| it.0).zip(surveys.chunks(values.len())).collect();
        let mut series = Vec::new();
        for &(name, surveys) in &curves {
            let mut points = Vec::new();
            for (&p, survey) in values.iter().zip(surveys) {
                let census = &survey.total;
                let plain = [
                    json!(name),
                    json!(p),
                    json!(census.wins[0].share()),
                    json!(census.clustering.mean()),
                    json!(census.rise_at(false)),
                    json!(census.rise_at(true)),
                ];
                let [rise, oscillation] =
                    [survey.estimate(Census::rise), survey.estimate(|it| it.oscillation(n))];
                table.rows.push(estimates_row(case, &plain, &[&rise, &oscillation]));
                points.extend(rise.point(p));
            }
            series.push(Series { name: name.to_owned(), points });
        }
        let labels = ["p", RISE];
        findings.charts.push(chart(title("The rise by reading", case), labels, series));
        findings.charts.push(clustering_chart(case, surveys));
        findings.notes.extend([trends(case, &values, &curves), cause(case, surveys)]);
    }
    findings.tables = vec![table];
    findings.notes.push(format!(
        "`rise` is the error at 2 plies less that at 1. `at_losses` and `at_wins` are the same at \
         roots that the mover truly loses or wins, and `wins` is the share of the latter. \
         `clustering` is the share of nodes whose children all have one true value. {INTERVALS}"
    ));
    Ok(findings)
}

/// The readings, by what the greatest p does to the rise.
fn trends(case: &Case, values: &[f64], curves: &[(&str, &[Survey<Census>])]) -> String {
    let verbs = ["shrinks, as the paper says,", "does not clearly change", "grows"];
    let verb = |surveys: &[Survey<Census>]| {
        let [before, after] = [0, surveys.len() - 1].map(|it| surveys[it].estimate(Census::rise));
        (&after - &before).words(verbs)
    };
    let clause = |wanted: &&str| {
        let names: Vec<&str> =
            curves.iter().filter(|it| verb(it.1) == *wanted).map(|it| it.0).collect();
        (!names.is_empty()).then(|| format!("{wanted} under {}", names.join(", ")))
    };
    format!(
        "{}, as p goes from {} to {}, the rise in error from 1 to 2 plies {}.",
        case.opening(),
        values[0],
        values[values.len() - 1],
        verbs.iter().filter_map(clause).collect::<Vec<_>>().join("; it "),
    )
}

/// All settings as one series, which is a curve if the reading matters only through the clustering.
fn clustering_chart(case: &Case, surveys: &[Survey<Census>]) -> Chart {
    // No intervals: their band would join unrelated points.
    let point = |it: &Survey<Census>| {
        Some(Point { x: it.total.clustering.mean(), y: it.total.rise()?, interval: None })
    };
    let points = surveys.iter().filter_map(point).collect();
    let series = Series { name: "every reading and p".to_owned(), points };
    chart(title("The rise by clustering", case), ["clustering factor", RISE], vec![series])
}

/// Where the rise comes from.
fn cause(case: &Case, surveys: &[Survey<Census>]) -> String {
    let figures = |survey: &Survey<Census>| {
        [survey.estimate(Census::rise), survey.estimate(|it| it.clustering.checked_mean())]
    };
    let figures: Vec<_> = surveys.iter().map(figures).collect();
    let (mut opposed, mut clear) = (0, 0);
    for (later, one) in figures.iter().enumerate() {
        for other in &figures[..later] {
            let [rise, clustering] = [0, 1].map(|it| (&one[it] - &other[it]).sign());
            if rise.is_ne() && clustering.is_ne() {
                clear += 1;
                opposed += usize::from(rise != clustering);
            }
        }
    }
    let is_split = |survey: &&Survey<Census>| {
        let signs = [false, true].map(|truth| survey.estimate(|it| it.rise_at(truth)).sign());
        signs == [Ordering::Less, Ordering::Greater]
    };
    format!(
        "{}, the second ply clearly lowers the error at lost roots and raises it at won ones in {} \
         of {} settings. Of the {clear} pairs of settings that clearly differ in both rise and \
         clustering, {opposed} have the greater rise where siblings are less often alike.",
        case.opening(),
        surveys.iter().filter(is_split).count(),
        surveys.len()
    )
}
