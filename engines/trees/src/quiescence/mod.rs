//! `joust study quiescence`: Scheucher and Kaindl, "The reason for the benefits of minimax search".

mod cases;
mod census;
mod tree;

use joust_core::study::trials;
use joust_core::{
    Chart, Findings, Invalid, Observer, OptionSpec, Series, Table, Tool, ToolCall, ToolKind,
};
use serde_json::{Value, json};

use cases::Case;
use census::{Census, Rate};
use tree::Definition;

const MIB: f64 = (1 << 20) as f64;

/// The pieces into which each case's trees are split for the threads.
const BATCHES: u64 = 100;

pub(crate) fn tool() -> Tool {
    let mut options = cases::options();
    options.extend([
        OptionSpec::integer("trees", 5000, 1..=100_000_000, "The trees for each case"),
        OptionSpec::integer("memory_mb", 1024, 1..=1 << 20, "The MiB that trees may take at once"),
        OptionSpec::seed(),
    ]);
    Tool {
        kind: ToolKind::Study,
        name: "quiescence",
        about: "When deeper search lowers the error, in trees with quiescent nodes",
        inputs: None,
        product: None,
        options,
        run,
    }
}

fn run(call: &ToolCall, observer: &dyn Observer) -> Result<Findings, Invalid> {
    let cases = cases::cases(&call.options)?;
    let (needed, allowed) =
        (cases[0].model.bytes() / MIB, call.options.integer("memory_mb") as f64);
    if needed > allowed {
        let needed = if needed < 1e9 {
            format!("{:.0}", needed.ceil())
        } else {
            "over a billion".to_owned()
        };
        return Err(Invalid::new(format!(
            "a tree is too big for memory: it needs {needed} MiB, and `memory_mb` allows {allowed}; \
             lower `depth` or `branching`"
        )));
    }
    let threads = call.threads.min((allowed / needed) as usize);
    let (trees, seed) = (call.options.integer("trees") as u64, call.seed());
    let batches: Vec<(&Case, u64)> =
        cases.iter().flat_map(|case| (0..BATCHES).map(move |batch| (case, batch))).collect();
    let parts = trials("trees", &batches, threads, observer, |&(Case { model, .. }, batch)| {
        let mut census = Census::new(model);
        for number in (batch..trees).step_by(BATCHES as usize) {
            census.add(model, &model.grow(&mut seed.numbered(number).generator()));
        }
        census
    });
    let total = |(case, parts): (_, &[Census])| {
        let mut census = parts[0].clone();
        parts[1..].iter().for_each(|part| census.merge(part));
        (case, census)
    };
    let results: Vec<Results> =
        cases.iter().zip(parts.chunks(BATCHES as usize)).map(total).collect();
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

fn row(case: &Case, cells: impl IntoIterator<Item = Value>) -> Vec<Value> {
    [json!(case.name), json!(case.model_name)].into_iter().chain(cells).collect()
}

fn table(title: &str, columns: &[&str]) -> Table {
    Table::new(title, &[&["case", "model"], columns].concat())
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
            let points =
                (0..).zip(&census.errors).filter_map(|(plies, it)| it[kind].point(plies.into()));
            series.push(Series {
                name: format!("{}, {roots} roots", case.model_name),
                points: points.collect(),
            });
        }
    }
    series.retain(|series| !series.points.is_empty());
    Chart {
        title: format!("Error by search depth, {}", results[0].0.name),
        x_label: "search depth (plies)".to_owned(),
        y_label: "probability of error".to_owned(),
        series,
    }
}
