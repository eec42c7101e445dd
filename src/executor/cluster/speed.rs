//! How fast a machine plays, so that a slower worker can give its engines more time.

use std::hint::black_box;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use joust_core::Seed;

use crate::error::{Error, Result};
use crate::plan::{Definition, Engine};

/// The factors that a worker may apply.
pub(super) const FACTORS: RangeInclusive<f64> = 0.01..=100.0;
const DURATION: Duration = Duration::from_secs(2);
/// A megabyte, which like a search's hot data is beyond the nearest cache.
const TABLE_ENTRIES: usize = 1 << 17;
const STEPS_PER_LOOK: u32 = 1 << 12;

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

/// The steps a second of one game's share of this machine, while so many are played at once.
pub(super) async fn measure(games: usize) -> Result<f64> {
    let end = Instant::now() + DURATION;
    let start = |_| std::thread::Builder::new().spawn(move || steps_until(end));
    let threads: std::io::Result<Vec<_>> = (0..games).map(start).collect();
    let threads = threads.map_err(|source| Error::System { action: "start a thread", source })?;
    tokio::time::sleep_until(end.into()).await;
    let steps: u64 = threads.into_iter().filter_map(|thread| thread.join().ok()).sum();
    Ok(steps.max(1) as f64 / games as f64 / DURATION.as_secs_f64())
}

/// What times are multiplied by on a machine with the speed `own`, to two decimals.
pub(super) fn factor(reference: f64, own: f64) -> f64 {
    ((100.0 * reference / own).round() / 100.0).clamp(*FACTORS.start(), *FACTORS.end())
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
