//! Measuring the speed of one or two engines, in runs that take turns.

use std::sync::Arc;

use joust_core::text::quoted;
use joust_core::{Sample, Seed};

use crate::error::{Error, Result};
use crate::job::Job;
use crate::plan::{Engine, Plan, Seating};
use crate::player::advice_on;
use crate::protocol::bench;
use crate::referee::Referee;
use crate::stats::Estimate;

/// An engine without a benchmark plays itself from so many openings, for so many plies.
pub(crate) const OPENINGS: u64 = 4;
pub(crate) const PLIES: u64 = 12;

/// What is timed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Workload {
    /// The engine's `bench`, at the speed that it reports.
    OwnBench,
    /// Its searches in a few short games against itself, by the referee's clock.
    Searches,
}

/// One run of an engine.
#[derive(Clone, Copy)]
struct Timed {
    /// It is the same for the same search.
    signature: u64,
    nodes_per_second: f64,
}

/// An engine's runs.
pub(crate) struct Speed<'a> {
    pub(crate) engine: &'a Engine,
    runs: Vec<Timed>,
}

impl Speed<'_> {
    /// The signature of its runs, unless they differ.
    pub(crate) fn signature(&self) -> Option<u64> {
        let first = self.runs.first()?.signature;
        self.runs.iter().all(|run| run.signature == first).then_some(first)
    }

    pub(crate) fn each_run(&self) -> impl Iterator<Item = f64> {
        self.runs.iter().map(|run| run.nodes_per_second)
    }

    pub(crate) fn nodes_per_second(&self) -> Estimate {
        geometric_mean(self.each_run())
    }

    /// Its speed divided by another's. Each run is set against the other's run next to it, so that a
    /// machine which slows down for a while adds little to the interval.
    pub(crate) fn ratio_to(&self, other: &Self) -> Estimate {
        geometric_mean(self.each_run().zip(other.each_run()).map(|(own, other)| own / other))
    }
}

fn geometric_mean(figures: impl Iterator<Item = f64>) -> Estimate {
    let logarithms = Sample::from_iter(figures.map(f64::ln));
    let radius = logarithms.margin().unwrap_or(f64::INFINITY);
    Estimate::around(logarithms.mean(), radius).map(f64::exp)
}

/// Times the first `count` engines of a plan so many times each, one run at a time. `progress` gets
/// the runs done and all that there are.
pub(crate) fn measure(
    plan: &Plan,
    count: usize,
    workload: Workload,
    runs: u64,
    mut progress: impl FnMut(u64, u64),
) -> Result<Vec<Speed<'_>>> {
    let engines = plan.definition.engines.iter().take(count);
    let mut speeds = Vec::from_iter(engines.map(|engine| Speed { engine, runs: Vec::new() }));
    let mut order = Vec::from_iter(0..speeds.len());
    let mut done = 0;
    for round in 0..=runs {
        for &index in &order {
            let engine = speeds[index].engine;
            let timed = match workload {
                Workload::OwnBench => own_bench(engine)?,
                Workload::Searches => searches(plan, engine)?,
            };
            // The first round only brings the programs and their files into memory.
            if round > 0 {
                speeds[index].runs.push(timed);
            }
            done += 1;
            progress(done, (runs + 1) * count as u64);
        }
        // Neither engine always goes first, so that a steady drift favours neither.
        order.reverse();
    }
    Ok(speeds)
}

fn own_bench(engine: &Engine) -> Result<Timed> {
    let Some((program, command)) = engine.program().and_then(|it| Some((it, it.bench.as_ref()?)))
    else {
        return Err(Error::input(format!("{} has no `bench`", quoted(&engine.name))));
    };
    let readings = bench::run(program, command, 1);
    let reading = readings.map_err(|cause| bench::failure(&engine.name, cause))?[0];
    Ok(Timed { signature: reading.nodes, nodes_per_second: reading.nodes_per_second })
}

/// Each run has new processes, since where one happens to lie in memory bears on its speed.
fn searches(plan: &Plan, engine: &Engine) -> Result<Timed> {
    let mut referee = Referee::new(plan, Arc::default());
    let name = quoted(&engine.name);
    let mut digest = Seed::default();
    let mut nodes = 0.0;
    let mut seconds = 0.0;
    for opening in 0..OPENINGS {
        let mut job = Job::trial([&engine.name; 2], Seating::First, plan.definition.seed);
        job.matchup.lineups[0].resize(plan.definition.players.count, 1);
        // An engine's name must not bear on its luck, or no two would search the same.
        job.seed = plan.definition.seed.numbered(opening);
        job.opening = opening;
        let played = referee.play(job)?;
        let record = &played.games[0].record;
        if record.termination.is_forfeit() {
            let advice = advice_on(record.termination);
            return Err(Error::input(format!("{name} failed: {}{advice}", record.reason)));
        }
        for mv in &record.moves {
            digest = digest.labelled(&mv.text).numbered(mv.thought.nodes.unwrap_or(0));
            digest = digest.labelled(&serde_json::json!(mv.thought.score).to_string());
            if let Some((searched, time)) = mv.thought.nodes.zip(mv.time) {
                nodes += searched as f64;
                seconds += time.as_secs_f64();
            }
        }
    }
    if nodes == 0.0 || seconds == 0.0 {
        return Err(Error::input(format!(
            "{name} reported no nodes, so its speed is not known; give it a `bench` of its own"
        )));
    }
    Ok(Timed { signature: digest.0 % 10_000_000_000, nodes_per_second: nodes / seconds })
}
