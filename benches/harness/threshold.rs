//! Whether the bundled tunings of ProbCut's threshold give an answer, and in how much CPU time.

use std::ops::Range;

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use serde_json::Value;

use crate::support::Sandbox;

/// The tunings' settings were chosen on other seeds.
const SEEDS: Range<u64> = 11..21;

fn cpu_seconds() -> f64 {
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN).unwrap();
    (usage.user_time() + usage.system_time()).num_milliseconds() as f64 / 1000.0
}

/// A tuning's report, and its seconds of CPU time.
fn tune(arguments: &str) -> (Value, f64) {
    let before = cpu_seconds();
    let report = Sandbox::new().json(&format!("tune {arguments} --concurrency 1"));
    (report, cpu_seconds() - before)
}

fn interval(report: &Value) -> [f64; 2] {
    [0, 1].map(|end| report["intervals"]["t"][end].as_f64().unwrap())
}

/// The values that cannot be told apart from the pick, which is one of them.
fn tied(report: &Value) -> Vec<f64> {
    let tied = report["candidates"].as_array().unwrap().iter().filter(|own| own["tied"] == true);
    tied.map(|own| own["options"]["t"].as_f64().unwrap()).collect()
}

fn over_seeds(name: &str) -> Vec<Value> {
    let run = |seed| {
        let (report, seconds) = tune(&format!("{name} --set seed={seed}"));
        let (pick, interval) = (&report["best"]["t"], interval(&report));
        println!("{name}, seed {seed}: {pick} in {interval:?}, {seconds:.1} s");
        report
    };
    SEEDS.map(run).collect()
}

pub(crate) fn over_ten_seeds() {
    let are_ends_worse = |report: &&Value| tied(report).iter().all(|&t| 0.0 < t && t < 4.0);
    let clear = over_seeds("tune-t-round-robin").iter().filter(are_ends_worse).count();
    println!("Both ends are worse than the pick for {clear} seeds.");

    let models = over_seeds("tune-t-model");
    // The sweep has nine values, and two games in a pair.
    let pairs = (20 * models[0]["games"].as_u64().unwrap()).div_ceil(9 * 2);
    let (sweep, seconds) = tune(&format!("tune-t --set seed=0 --set schedule.pairs={pairs}"));
    println!("A sweep of {} games, {seconds:.0} s:", sweep["games"]);
    for own in sweep["candidates"].as_array().unwrap() {
        let [margin, high, score] =
            ["margin", "margin_high", "score"].map(|key| own[key].as_f64().unwrap());
        let (t, pairs, error) = (&own["options"]["t"], &own["pairs"], high - margin);
        println!("  {t}: {margin:+.2} ± {error:.2} discs, {:.1}%, {pairs} pairs", 100.0 * score);
    }
    let best = tied(&sweep);
    let is_answer = |&[low, high]: &[f64; 2]| {
        high - low <= 2.0 + 1e-9 && best.iter().any(|t| (low..=high).contains(t))
    };
    let answers = models.iter().map(interval).filter(is_answer).count();
    println!(
        "The model's interval is at most 2 wide and holds one of {best:?} for {answers} seeds."
    );
}
