//! How fast a machine plays, so that a slower worker can give its engines more time.

use std::collections::BTreeMap;
use std::hint::black_box;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use joust_core::Seed;
use joust_core::text::quoted;
use serde::{Deserialize, Serialize};
use statrs::statistics::Statistics;
use tokio::sync::oneshot;

use crate::error::{Error, Result};
use crate::plan::{Definition, Engine, Plan};
use crate::protocol::bench;

/// The factors that a worker may apply.
pub(super) const FACTORS: RangeInclusive<f64> = 0.01..=100.0;
const DURATION: Duration = Duration::from_secs(2);
/// A megabyte, which like a search's hot data is beyond the nearest cache.
const TABLE_ENTRIES: usize = 1 << 17;
const STEPS_PER_LOOK: u32 = 1 << 12;

/// The speed of one game's share of a machine, while it plays as many games as it will.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum Speed {
    /// The steps a second of a fixed loop, where no engine has a `bench`.
    Loop(f64),
    /// The nodes a second of each engine that has one, by its name in the file.
    Benches(BTreeMap<String, f64>),
}

/// The coordinator's speed.
pub(super) async fn measure(plan: &Plan) -> Result<Speed> {
    let mut speeds = BTreeMap::new();
    for name in plan.definition.engines.iter().filter(|it| it.has_bench()).map(Engine::name_in_file)
    {
        speeds.insert(name.to_owned(), bench_speed(plan, name).await?);
    }
    if speeds.is_empty() {
        return loop_speed(plan.execution.concurrency).await.map(Speed::Loop);
    }
    Ok(Speed::Benches(speeds))
}

/// What times are multiplied by on this machine, to two decimals. All engines get the same factor,
/// so that one which is faster than another keeps its lead.
pub(super) async fn factor(reference: &Speed, plan: &Plan) -> Result<f64> {
    let ratio = match reference {
        Speed::Loop(speed) => speed / loop_speed(plan.execution.concurrency).await?,
        Speed::Benches(speeds) => {
            let mut ratios = Vec::new();
            for (name, speed) in speeds {
                ratios.push(speed / bench_speed(plan, name).await?);
            }
            ratios.geometric_mean()
        }
    };
    if ratio.is_nan() {
        return Err(Error::input("the coordinator's speed is not a number above 0"));
    }
    Ok(((100.0 * ratio).round() / 100.0).clamp(*FACTORS.start(), *FACTORS.end()))
}

async fn bench_speed(plan: &Plan, name: &str) -> Result<f64> {
    let named = plan.definition.engines.iter().filter(|engine| engine.name_in_file() == name);
    let mut programs = named.filter_map(Engine::program);
    let Some((program, bench)) = programs.find_map(|it| Some((it.clone(), it.bench.clone()?)))
    else {
        return Err(Error::input(format!(
            "the coordinator scales times by the `bench` of {}, which this worker's file lacks",
            quoted(name)
        )));
    };
    let games = plan.execution.concurrency;
    let (sender, readings) = oneshot::channel();
    std::thread::Builder::new()
        .spawn(move || sender.send(bench::run(&program, &bench, games)))
        .map_err(|source| Error::System { action: "start a thread", source })?;
    let readings = readings.await.unwrap_or_else(|lost| Err(std::io::Error::other(lost)));
    let readings = readings.map_err(|cause| bench::failure(name, cause))?;
    Ok(readings.iter().map(|reading| reading.nodes_per_second).mean())
}

/// Does what a search does most: hashing, probing a table, and branching on what it finds.
fn steps_until(end: Instant) -> u64 {
    let (mut table, mut key, mut steps) = (vec![0; TABLE_ENTRIES], Seed(1), 0);
    while Instant::now() < end {
        for _ in 0..STEPS_PER_LOOK {
            let entry = &mut table[key.0 as usize % TABLE_ENTRIES];
            key = key.numbered(*entry);
            if black_box(key.0 % 4 == 0) {
                *entry = key.0;
            }
        }
        steps += u64::from(STEPS_PER_LOOK);
    }
    steps
}

async fn loop_speed(games: usize) -> Result<f64> {
    let end = Instant::now() + DURATION;
    let start = |_| std::thread::Builder::new().spawn(move || steps_until(end));
    let threads: std::io::Result<Vec<_>> = (0..games).map(start).collect();
    let threads = threads.map_err(|source| Error::System { action: "start a thread", source })?;
    tokio::time::sleep_until(end.into()).await;
    let steps: u64 = threads.into_iter().filter_map(|thread| thread.join().ok()).sum();
    Ok(steps.max(1) as f64 / games as f64 / DURATION.as_secs_f64())
}

pub(super) fn scale_times(definition: &mut Definition, factor: f64) {
    for Engine { limit, overtime, later_periods, .. } in &mut definition.engines {
        // Engines take a time of zero for no limit at all.
        let scaled = |time: Duration| time.mul_f64(factor).max(time.min(Duration::from_millis(1)));
        limit.move_time = limit.move_time.map(scaled);
        if let Some(overtime) = overtime {
            overtime.time = scaled(overtime.time);
        }
        for clock in limit.clock.iter_mut().chain(later_periods) {
            (clock.remaining, clock.increment) = (scaled(clock.remaining), scaled(clock.increment));
        }
    }
}
