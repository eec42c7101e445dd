//! `--experiment random-n`: each node draws its own n. The paper blames a constant n for the
//! oscillation between odd and even depths.

use joust_core::study::whole_numbers;
use joust_core::{Findings, Invalid, Observer, OptionSpec, ToolCall};
use serde_json::json;

use super::cases::{Case, cases};
use super::census::Census;
use super::report::{
    INTERVALS, depth_chart, depth_rows, depth_table, estimates_row, estimates_table, title,
};
use super::survey::{Estimate, Survey, censuses};
use super::tree::Model;

pub(super) fn options() -> Vec<OptionSpec> {
    let help = "In `random-n`, how far either side of `n` a node's own may lie; 0 is always run";
    vec![OptionSpec::text("spreads", "1,2", help)]
}

pub(super) fn run(call: &ToolCall, observer: &dyn Observer) -> Result<Findings, Invalid> {
    let cases = cases(&call.options, |name| name == "inside")?;
    let n = cases[0].model.n;
    if n < 4 {
        return Err(Invalid::new("`n` must be at least 4, or the error has no room to oscillate"));
    }
    let listed = whole_numbers(&call.options, "spreads", 0..=n as u32 - 1)?;
    let mut spreads: Vec<usize> = [0].into_iter().chain(listed).map(|it| it as usize).collect();
    spreads.dedup();
    let plies = n + spreads[spreads.len() - 1];
    let vary = |case: Case| {
        spreads.iter().map(move |&spread| case.with(Model { spread, plies, ..case.model }))
    };
    let varied: Vec<Case> = cases.iter().copied().flat_map(vary).collect();
    let surveys = censuses(call, observer, &varied)?;

    let mut errors = depth_table(&["spread"]);
    let figures = ["oscillation", "change_at_n", "change_beyond_n"];
    let mut summary = estimates_table("Oscillation", &["spread", "fraction"], &figures);
    let mut findings = Findings::default();
    for (case, surveys) in cases.iter().zip(surveys.chunks(spreads.len())) {
        let mut series = Vec::new();
        for (&spread, survey) in spreads.iter().zip(surveys) {
            errors.rows.extend(depth_rows(case, &[json!(spread)], &survey.total));
            let plain = [json!(spread), json!(survey.total.quiescent.share())];
            summary.rows.push(estimates_row(case, &plain, &measure(survey, n, plies).each_ref()));
            series.push(survey.total.curve(range(n, spread), 0));
        }
        findings.charts.push(depth_chart(title("Error by search depth", case), series));
        findings.notes.push(finding(case, plies, [&surveys[0], &surveys[surveys.len() - 1]]));
    }
    findings.tables = vec![errors, summary];
    findings.notes.push(format!(
        "Oscillation is the mean by which, from 1 to {n} plies, the error at an even depth lies \
         above the line between its neighbours, and at an odd depth below it. The changes are in \
         the error from 0 to {n} plies, and from there to {plies}. {INTERVALS}"
    ));
    Ok(findings)
}

fn range(n: usize, spread: usize) -> String {
    match spread {
        0 => format!("n = {n}"),
        _ => format!("n from {} to {}", n - spread, n + spread),
    }
}

fn measure(survey: &Survey<Census>, n: usize, plies: usize) -> [Estimate; 3] {
    [
        survey.estimate(|census| census.oscillation(n)),
        survey.estimate(|census| census.change(0, n)),
        survey.estimate(|census| census.change(n, plies)),
    ]
}

fn finding(case: &Case, plies: usize, surveys: [&Survey<Census>; 2]) -> String {
    let n = case.model.n;
    let [constant, random] = surveys.map(|survey| measure(survey, n, plies));
    // An oscillation in the opposite phase is no damping.
    let [before, after] = surveys.map(|it| it.estimate(|it| it.oscillation(n).map(f64::abs)));
    let verb = (&after - &before).words(["damps", "does not clearly change", "strengthens"]);
    format!(
        "{}, {} {verb} the oscillation: it is {}, against {} with n = {n}. A {n}-ply search \
         changes the error by {}, against {}.",
        case.opening(),
        range(n, plies - n),
        random[0],
        constant[0],
        random[1],
        constant[1],
    )
}
