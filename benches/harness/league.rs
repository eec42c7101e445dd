//! What a league saves over a round-robin, and what its scheduler costs.

use serde_json::Value;

use crate::dice;
use crate::process::measure;
use crate::support::Sandbox;

const SPREAD: f64 = 2000.0;
const PRECISION: f64 = 50.0;
const TRIALS: u64 = 25;

/// Engines evenly spread from 0 down, in no order, and named after their Elo.
fn field(engines: u32, seed: u64) -> Sandbox {
    let engine = |number: u32| {
        let loss = (SPREAD * f64::from(number * 7 % engines) / f64::from(engines - 1)).round();
        format!(
            "[[engine]]\nname = '{}'\nbot = 'thrower'\noptions = {{ t = {}, steepness = 1 }}\n",
            0.0 - loss,
            loss.sqrt()
        )
    };
    Sandbox::with(&format!(
        "seed = {seed}\ngame.kind = 'dice'\nschedule.concurrency = 1\n{}",
        (0..engines).map(engine).collect::<String>()
    ))
}

fn league() -> String {
    format!(
        "run t.toml --set schedule.format=league --set schedule.precision={PRECISION} --out league"
    )
}

/// Each engine's true Elo against the anchor, with the low end, the rating and the high end.
fn ratings(report: &Value) -> Vec<(f64, [f64; 3])> {
    let truth = |name: &Value| name.as_str().unwrap().parse::<f64>().unwrap();
    let others = report["standings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|standing| standing["engine"] != report["anchor"]);
    let figures = |standing: &Value| {
        ["elo_low", "elo", "elo_high"].map(|key| standing[key].as_f64().unwrap())
    };
    others
        .map(|standing| (truth(&standing["engine"]) - truth(&report["anchor"]), figures(standing)))
        .collect()
}

fn pairs(report: &Value) -> f64 {
    report["games"].as_f64().unwrap() / 2.0
}

pub(crate) fn against_round_robin() {
    let (mut league_pairs, mut round_robin_pairs, mut covered, mut intervals) = (0.0, 0.0, 0, 0);
    for seed in 0..TRIALS {
        let sandbox = field(40, seed);
        let report = dice::json(&sandbox, &league());
        league_pairs += pairs(&report);
        for (truth, [low, _, high]) in ratings(&report) {
            covered += u32::from((low..=high).contains(&truth));
            intervals += 1;
        }
        // The round-robin gets the same anchor, and stops at the first round that is enough.
        let anchor = report["anchor"].as_str().unwrap();
        let reports = (10..).map(|rounds| {
            dice::json(
                &sandbox,
                &format!("run t.toml --set rating.anchor='{anchor}' --set schedule.pairs={rounds}"),
            )
        });
        let is_enough = |report: &Value| {
            ratings(report)
                .iter()
                .all(|(_, [low, elo, high])| (elo - low).max(high - elo) <= PRECISION)
        };
        if seed % 5 == 0 {
            round_robin_pairs += 5.0 * pairs(&reports.into_iter().find(is_enough).unwrap());
        }
    }
    println!(
        "40 engines over {SPREAD} Elo, to ±{PRECISION}: a league takes {:.0} pairs and a round-robin {:.0}, a ratio of {:.2}; \
         {:.1}% of {intervals} intervals cover the truth",
        league_pairs / TRIALS as f64,
        round_robin_pairs / TRIALS as f64,
        league_pairs / round_robin_pairs,
        100.0 * f64::from(covered) / f64::from(intervals),
    );
    for engines in [20, 200] {
        let sandbox = field(engines, 1);
        let seconds = measure(&mut dice::command(&sandbox, &league())).own_cpu;
        let pairs = pairs(&dice::json(&sandbox, "report league"));
        println!(
            "{engines} engines: {pairs} pairs, at {:.3} ms of CPU each, with the games, the store and the report",
            1e3 * seconds / pairs
        );
    }
}
