//! When a search stops.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use joust_core::{Clock, Game, Request};

use crate::state::State;

/// A clock is shared among one move for so many empty points, and never fewer moves than this.
const POINTS_PER_MOVE: usize = 4;
const FEWEST_MOVES: usize = 12;
/// For the harness's own delays.
const RESERVE: Duration = Duration::from_millis(10);

pub(super) struct Limits<'a> {
    playouts: u64,
    /// The length of main line that is enough.
    pub(super) depth: Option<usize>,
    started: Instant,
    time: Option<Duration>,
    stop: &'a AtomicBool,
}

impl<'a> Limits<'a> {
    pub(super) fn new(state: &State, request: &Request<'a>) -> Self {
        let limit = request.or_limit(state.rules.default_limit()).limit;
        let moves = (state.now.board.empty().len() / POINTS_PER_MOVE).max(FEWEST_MOVES);
        let share = limit.clock.map(|clock| share(clock, moves as u32));
        let move_time = limit.move_time.map(|time| time - RESERVE.min(time / 8));
        Self {
            playouts: limit.nodes.unwrap_or(u64::MAX),
            depth: limit.depth.map(|depth| depth as usize),
            started: Instant::now(),
            time: move_time.into_iter().chain(share).min(),
            stop: request.stop,
        }
    }

    /// How many more playouts there is room for after so many, at their pace so far.
    pub(super) fn left(&self, done: u64) -> u64 {
        if self.stop.load(Ordering::Relaxed) {
            return 0;
        }
        let by_time = self.time.map_or(u64::MAX, |time| {
            let spent = self.started.elapsed();
            let pace = done.max(1) as f64 / spent.as_secs_f64().max(1e-6);
            (time.saturating_sub(spent).as_secs_f64() * pace).ceil() as u64
        });
        by_time.min(self.playouts.saturating_sub(done))
    }
}

/// The time for one of so many moves.
fn share(clock: Clock, moves: u32) -> Duration {
    let moves = clock.moves_to_go.map_or(moves, |left| left.clamp(1, moves));
    let usable = clock.remaining - clock.remaining / 8 - RESERVE.min(clock.remaining / 2);
    (usable / moves).saturating_add(clock.increment).min(usable / 4 * 3)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clock_is_used_and_lasts() {
        let whole = Duration::from_secs(60);
        for (increment, period) in [(0, false), (0, true), (500, false), (600_000, false)] {
            let (increment, mut remaining) = (Duration::from_millis(increment), whole);
            let mut spent = Duration::ZERO;
            for left in (1..=40).rev() {
                let clock = Clock { remaining, increment, moves_to_go: period.then_some(left) };
                let time = share(clock, left.max(FEWEST_MOVES as u32));
                assert!(time + RESERVE < remaining, "{clock:?}");
                (remaining, spent) = (remaining - time + increment, spent + time);
            }
            assert!(spent > whole / 4 * 3, "{spent:?}");
        }
    }
}
