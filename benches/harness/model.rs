//! How well `model` picks on known curves, beside `sweep` and `spsa`.

use joust_core::{Sample, Seed};
use rand::RngExt;
use rayon::prelude::*;
use serde_json::Value;

use crate::dice;
use crate::support::Sandbox;

const TRIALS: u64 = 200;
pub(crate) const SIX: [&str; 6] = ["a", "b", "c", "d", "e", "f"];

/// The Elo of a curve in `t`, below its peak.
pub(crate) fn elo(shape: &str, t: f64, peak: f64, steepness: f64) -> f64 {
    match shape {
        "skewed" => steepness * ((t / peak).ln() + 1.0 - t / peak),
        "cliff" if t > peak + 1e-9 => -steepness * (5.0 * (t - peak)).min(1.0),
        "cliff" => 10.0 * (t - peak),
        _ => dice::elo(t, peak, steepness),
    }
}

/// The Elo of six options at these distances from their optimum: two plain, two coupled, two idle.
pub(crate) fn elo_of_six([a, b, c, d, _, _]: [f64; 6]) -> f64 {
    -(300.0 * a * a + 150.0 * b * b + 250.0 * (c - d).powi(2) + 50.0 * (c + d).powi(2))
}

pub(crate) fn optimum_of_six(trial: u64) -> [f64; 6] {
    let mut generator = Seed(trial).labelled("optimum").generator();
    SIX.map(|_| generator.random_range(0.15..0.85))
}

fn tune(method: &str, pairs: u64, seed: u64, options: &str, engines: &str) -> Value {
    let sandbox = Sandbox::with(&format!(
        "seed = {seed}\ngame.kind = 'dice'\nschedule = {{ pairs = {pairs}, concurrency = 1 }}\nengine = [{engines}]\n\
         tune = {{ method = '{method}', confirmation_pairs = 1, options = {{ {options} }} }}"
    ));
    dice::json(&sandbox, "tune t.toml")
}

/// Whether an option's interval covers the truth, and its width.
fn covers(report: &Value, option: &str, truth: f64) -> Option<(bool, f64)> {
    let [low, high] = [0, 1].map(|end| report["intervals"][option][end].as_f64());
    Some(((low?..=high?).contains(&truth), high? - low?))
}

/// A trial gives the Elo lost, and what [`covers`] says of each interval.
fn show(what: &str, trial: impl Fn(u64) -> (f64, Vec<(bool, f64)>) + Sync + Send) {
    let (losses, intervals): (Vec<f64>, Vec<Vec<_>>) =
        (0..TRIALS).into_par_iter().map(trial).unzip();
    let losses: Sample = losses.into_iter().collect();
    let intervals = intervals.concat();
    let covered: Sample = intervals.iter().map(|&(covers, _)| f64::from(covers)).collect();
    let widths: Sample = intervals.iter().map(|&(_, width)| width).collect();
    let coverage = covered
        .checked_mean()
        .map(|share| format!("; {:.1}% covered, {:.2} wide", 100.0 * share, widths.mean()));
    println!(
        "  {what}: {:.1} ± {:.1} Elo lost{}",
        losses.mean(),
        losses.margin().unwrap(),
        coverage.unwrap_or_default()
    );
}

pub(crate) fn against_sweep() {
    for (shape, steepness) in
        [("parabola", 40.0), ("parabola", 600.0), ("skewed", 600.0), ("cliff", 150.0)]
    {
        println!("{shape}, {steepness}:");
        for (method, pairs, in_all) in
            [("sweep", 150, 3150), ("model", 630, 630), ("model", 315, 315)]
        {
            show(&format!("{method}, {in_all} pairs"), |seed| {
                let peak = f64::from(Seed(seed).generator().random_range(8..=22)) / 10.0;
                let engines = format!(
                    "{{ bot = 'thrower', options = {{ t = 1.5, shape = '{shape}', peak = {peak}, steepness = {steepness} }} }}, \
                     {{ name = 'rival', bot = 'thrower' }}"
                );
                let report =
                    tune(method, pairs, seed, "t = { from = 0.5, to = 2.5, step = 0.1 }", &engines);
                let loss = -elo(shape, report["best"]["t"].as_f64().unwrap(), peak, steepness);
                (loss, covers(&report, "t", peak).into_iter().collect())
            });
        }
    }
}

pub(crate) fn against_spsa() {
    println!("six options, from the middle of their ranges:");
    let ranges = SIX.map(|option| format!("{option} = {{ from = 0, to = 1 }}")).join(", ");
    for method in ["spsa", "model"] {
        show(&format!("{method}, 2000 pairs"), |seed| {
            let engine =
                format!("{{ bot = 'thrower', options = {{ shape = 'six', peak = {seed} }} }}");
            let (report, optimum) =
                (tune(method, 2000, seed, &ranges, &engine), optimum_of_six(seed));
            let off = std::array::from_fn(|own| {
                report["best"][SIX[own]].as_f64().unwrap() - optimum[own]
            });
            (
                -elo_of_six(off),
                (0..4).filter_map(|own| covers(&report, SIX[own], optimum[own])).collect(),
            )
        });
    }
}
