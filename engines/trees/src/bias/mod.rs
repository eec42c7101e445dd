//! `joust study tree-bias`: figures 7 to 13 of Sadikov, Bratko and Kononenko, "Bias and pathology
//! in minimax search", and their open question about mixed depths.

mod experiments;
mod findings;
mod tree;

use joust_core::study::trials;
use joust_core::{
    Chart, Findings, Invalid, Observer, OptionSpec, Options, Sample, Series, Table, Tool, ToolCall,
    ToolKind,
};
use serde_json::json;

use experiments::{Axis, Sweep};
use tree::{Model, Tally};

/// Several hours of one core.
const MAX_LEAVES: f64 = 1e12;

/// The leaves that a thread takes on at a time, unless that would make too many batches.
const BATCH_LEAVES: f64 = 2e6;
const MAX_BATCHES: u64 = 1000;

pub(crate) fn tool() -> Tool {
    let count =
        |name, default, help| OptionSpec::integer(name, default, 1..=MAX_LEAVES as i64, help);
    let mut options = experiments::options();
    options.extend([
        count("trees", 100_000, "The trees for each point"),
        count("leaves", 50_000_000, "Large trees are fewer, to keep a point within so many leaves"),
        count("min_trees", 1000, "But no fewer than this"),
        OptionSpec::seed(),
    ]);
    Tool {
        kind: ToolKind::Study,
        name: "tree-bias",
        about: "The bias that minimax gives to noisy evaluations in random trees",
        inputs: None,
        product: None,
        options,
        run,
    }
}

fn run(call: &ToolCall, observer: &dyn Observer) -> Result<Findings, Invalid> {
    let sweeps = experiments::sweeps(&call.options)?;
    let seed = call.seed();
    let mut batches = Vec::new();
    for (curve, sweep) in sweeps.iter().enumerate() {
        for (point, (_, model)) in sweep.models.iter().enumerate() {
            let trees = tree_count(model, &call.options)?;
            let size = ((BATCH_LEAVES / model.leaves()) as u64).max(trees.div_ceil(MAX_BATCHES));
            // The points of a sweep share their random numbers, which steadies its shape.
            let seed = seed.labelled(&sweep.name).numbered(model.depth.into());
            batches.extend(
                (0..trees).step_by(size as usize).map(|first| {
                    (curve, point, model, size.min(trees - first), seed.numbered(first))
                }),
            );
        }
    }
    let results = trials("trees", &batches, call.threads, observer, |&(.., model, trees, seed)| {
        model.sample(trees, &mut seed.generator())
    });
    let mut curves: Vec<Curve> =
        sweeps.iter().map(|sweep| (sweep, vec![Tally::default(); sweep.models.len()])).collect();
    for (&(curve, point, ..), tally) in batches.iter().zip(results) {
        curves[curve].1[point].merge(tally);
    }
    let mut notes = findings::sentences(&curves);
    notes.push(
        "Values are those of the side that moves just above the leaves. Bias is the true value \
         less the backed-up one, so optimism makes it negative. Loss is the true value that the \
         root's choice gives up. Each _ci is half of a 95% interval."
            .to_owned(),
    );
    Ok(Findings {
        tables: vec![tabulate(&curves, &call.options)?],
        charts: curves.chunk_by(|a, b| a.0.axis == b.0.axis).flat_map(plot).collect(),
        notes,
        product: None,
    })
}

fn tree_count(model: &Model, options: &Options) -> Result<u64, Invalid> {
    let [trees, leaves, least] =
        ["trees", "leaves", "min_trees"].map(|it| options.integer(it) as f64);
    let trees = (leaves / model.leaves()).floor().max(least).min(trees);
    if trees * model.leaves() > MAX_LEAVES {
        return Err(Invalid::new(format!(
            "the trees are too big: at depth {} each has {:.1e} leaves, and {trees} of them exceed \
             the limit of {MAX_LEAVES:.0e}; lower the depth, the branching or the number of trees",
            model.depth,
            model.leaves(),
        )));
    }
    Ok(trees as u64)
}

type Curve<'a> = (&'a Sweep, Vec<Tally>);

fn tabulate(curves: &[Curve], options: &Options) -> Result<Table, Invalid> {
    let figures = ["optimistic", "optimistic_ci", "bias", "bias_ci", "loss", "loss_ci"];
    let columns = [&["experiment", "parameter", "value", "trees"][..], &figures].concat();
    let mut table = Table::new("Bias in random trees", &columns);
    for (sweep, tallies) in curves {
        for ((value, model), tally) in sweep.models.iter().zip(tallies) {
            let trees = tree_count(model, options)?;
            let mut row =
                vec![json!(sweep.name), json!(sweep.axis.key()), json!(value), json!(trees)];
            for sample in [tally.optimistic, tally.bias, tally.loss] {
                row.extend([json!(sample.mean()), json!(sample.margin())]);
            }
            table.rows.push(row);
        }
    }
    Ok(table)
}

/// The charts of curves that share an axis.
fn plot(curves: &[Curve]) -> Vec<Chart> {
    let axis = curves[0].0.axis;
    // A band stops where its figure must.
    let chart = |name: &str, [least, most]: [f64; 2], figure: fn(&Tally) -> Sample| {
        let bounded = |mut point: joust_core::Point| {
            point.interval = point.interval.map(|ends| ends.map(|end| end.clamp(least, most)));
            point
        };
        let series = |(sweep, tallies): &Curve| {
            let points = sweep.models.iter().zip(tallies).map(|((x, _), it)| figure(it).point(*x));
            Series { name: sweep.name.clone(), points: points.map(bounded).collect() }
        };
        Chart {
            title: format!("{name} by {}", axis.label()),
            x_label: axis.label().to_owned(),
            y_label: name.to_lowercase(),
            series: curves.iter().map(series).collect(),
        }
    };
    let mut charts = vec![
        chart("Optimistic percentage", [0.0, 100.0], |tally| tally.optimistic),
        chart("Bias level", [f64::MIN, f64::MAX], |tally| tally.bias),
    ];
    charts.extend(
        (axis == Axis::ShortShare).then(|| chart("Loss", [0.0, f64::MAX], |tally| tally.loss)),
    );
    charts
}
