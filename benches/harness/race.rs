//! How well `race` and `sweep` pick from 21 values on known curves.

use joust_core::Seed;
use rand::RngExt;
use rayon::prelude::*;

use crate::dice;
use crate::support::Sandbox;

const TRIALS: u64 = 200;
const PAIRS: u64 = 150;

/// The Elo by which the value picked falls short of the best one, and the pairs spent on picking.
fn pick(method: &str, pairs: u64, seed: u64, steepness: f64) -> [f64; 2] {
    let peak = f64::from(Seed(seed).generator().random_range(8..=22)) / 10.0;
    let sandbox = Sandbox::with(&format!(
        "seed = {seed}\ngame.kind = 'dice'\nschedule = {{ pairs = {pairs}, concurrency = 1 }}\n\
         tune = {{ method = '{method}', confirmation_pairs = 1, options.t = {{ from = 0.5, to = 2.5, step = 0.1 }} }}\n\
         engine = [{{ bot = 'thrower', options = {{ peak = {peak}, steepness = {steepness} }} }}, {{ name = 'rival', bot = 'thrower' }}]"
    ));
    let report = dice::json(&sandbox, "tune t.toml");
    let spent = report["candidates"]
        .as_array()
        .unwrap()
        .iter()
        .map(|candidate| candidate["pairs"].as_f64().unwrap())
        .sum();
    [-dice::elo(report["best"]["t"].as_f64().unwrap(), peak, steepness), spent]
}

pub(crate) fn against_sweep() {
    for steepness in [40.0, 150.0, 600.0] {
        println!("{steepness} Elo lost at a distance of 1 from the peak, {TRIALS} trials:");
        for (method, pairs) in [("sweep", PAIRS), ("race", PAIRS), ("sweep", PAIRS / 3)] {
            let picks: Vec<[f64; 2]> = (0..TRIALS)
                .into_par_iter()
                .map(|seed| pick(method, pairs, seed, steepness))
                .collect();
            let mean = |term: &dyn Fn(&[f64; 2]) -> f64| {
                picks.iter().map(term).sum::<f64>() / TRIALS as f64
            };
            let loss = mean(&|it| it[0]);
            let error = (mean(&|it| (it[0] - loss).powi(2)) / TRIALS as f64).sqrt();
            println!(
                "  {method:5} {:5.0} pairs: {loss:.1} ± {:.1} Elo below the best value",
                mean(&|it| it[1]),
                1.96 * error
            );
        }
    }
}
