//! `--experiment traps`: some nodes inside the tree are evaluated without error.

use std::cmp::Ordering;

use joust_core::study::numbers;
use joust_core::{Findings, Invalid, Observer, OptionSpec, Series, ToolCall};
use serde_json::json;

use super::cases::{Case, cases};
use super::report::{
    INTERVALS, chart, depth_chart, depth_rows, depth_table, estimates_row, estimates_table, title,
};
use super::survey::{Estimate, censuses};
use super::tree::{Model, Role};

const KINDS: [(&str, Role); 2] = [("terminal", Role::Terminal), ("exact", Role::Exact)];

pub(super) fn options() -> Vec<OptionSpec> {
    let help = "In `traps`, the shares of the nodes that are traps";
    vec![OptionSpec::text("densities", "0,0.05,0.1..0.4:0.1", help)]
}

pub(super) fn run(call: &ToolCall, observer: &dyn Observer) -> Result<Findings, Invalid> {
    let cases = cases(&call.options, |name| ["inside", "low-errors"].contains(&name))?;
    let (densities, n) = (numbers(&call.options, "densities", 0.0..=1.0)?, cases[0].model.n);
    let mut varied = Vec::new();
    for case in &cases {
        for (_, role) in KINDS {
            let vary = |&density| case.with(Model { traps: (density, role), ..case.model });
            varied.extend(densities.iter().map(vary));
        }
    }
    let surveys = censuses(call, observer, &varied)?;

    let mut errors = depth_table(&["traps", "density"]);
    let plain = ["traps", "density", "fraction", "static_error", "error"];
    let mut summary = estimates_table("The deepest search", &plain, &["change"]);
    let (mut findings, mut depth_charts) = (Findings::default(), Vec::new());
    for (case, surveys) in cases.iter().zip(surveys.chunks(KINDS.len() * densities.len())) {
        let mut by_density = Vec::new();
        for ((kind, _), surveys) in KINDS.into_iter().zip(surveys.chunks(densities.len())) {
            let (mut by_depth, mut changes) = (Vec::new(), Vec::new());
            for (&density, survey) in densities.iter().zip(surveys) {
                let (census, change) = (&survey.total, survey.estimate(|it| it.change(0, n)));
                let rates = [census.quiescent.share(), census.error(0), census.error(n)];
                let plain =
                    [&[json!(kind), json!(density)][..], &rates.map(|it| json!(it))].concat();
                errors.rows.extend(depth_rows(case, &plain[..2], census));
                summary.rows.push(estimates_row(case, &plain, &[&change]));
                by_depth.push(census.curve(format!("density {density}"), 0));
                changes.push((density, change));
            }
            depth_charts
                .push(depth_chart(title(&format!("Error with {kind} traps"), case), by_depth));
            findings.notes.push(finding(case, kind, &changes));
            let points = changes.iter().filter_map(|(density, change)| change.point(*density));
            by_density.push(Series { name: format!("{kind} traps"), points: points.collect() });
        }
        let labels = ["density of traps", &format!("change in error from 0 to {n} plies")];
        findings.charts.push(chart(title("The effect of search", case), labels, by_density));
    }
    findings.tables = vec![errors, summary];
    findings.charts.extend(depth_charts);
    findings.notes.push(format!(
        "A trap is evaluated without error. A terminal one ends the game, and an exact one does \
         not. No search starts at a trap or after the game's end. {INTERVALS}"
    ));
    Ok(findings)
}

fn finding(case: &Case, kind: &str, changes: &[(f64, Estimate)]) -> String {
    let helping = changes.iter().rev().take_while(|(_, it)| it.sign() == Ordering::Less).count();
    let verdict = match changes.len() - helping {
        0 => "lowers the error at every density tried".to_owned(),
        _ if helping == 0 => {
            let verbs = ["lowers", "does not clearly change", "raises"];
            let verb = changes[changes.len() - 1].1.words(verbs);
            format!("{verb} the error at the greatest density")
        }
        first => format!("lowers the error from a density of {} on", changes[first].0),
    };
    let mut ends = [&changes[0], &changes[changes.len() - 1]]
        .map(|(density, change)| format!("{change} at {density}"))
        .to_vec();
    ends.dedup();
    format!(
        "{} with {kind} traps, a {}-ply search {verdict}. The change is {}.",
        case.opening(),
        case.model.n,
        ends.join(", and ")
    )
}
