//! The options of `uct`, and how long they let it search.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use joust_core::{OptionSpec, Options, Request};

use crate::alphabeta::allot;

/// For a limit on depth alone, which means nothing to this search.
const PLAYOUTS_WITHOUT_LIMIT: u64 = 1000;

/// What keeps a node's counts within 32 bits.
const MOST_PLAYOUTS: u64 = 2_000_000_000;

/// The moves that a clock is shared among, since the search cannot tell how long a game lasts.
const MOVES_AHEAD: u32 = 20;

pub(super) struct Settings {
    playouts: Option<u64>,
    /// The most playouts that a limit on nodes buys.
    ceiling: Option<u64>,
    exploration: f64,
}

/// What one search may spend.
pub(super) struct Budget<'a> {
    playouts: u64,
    started: Instant,
    time: Option<Duration>,
    stop: &'a AtomicBool,
}

impl Settings {
    pub(super) fn options(ceiling: Option<u64>) -> Vec<OptionSpec> {
        let ceiling = ceiling.map(|most| format!(", up to {most}")).unwrap_or_default();
        let playouts =
            format!("The playouts for a move; 0 is one for each node of the limit{ceiling}");
        let exploration = "c in mean + c * sqrt(ln N / n), where a win is 1 and a loss 0";
        vec![
            OptionSpec::integer("playouts", 0, 0..=MOST_PLAYOUTS as i64, &playouts),
            OptionSpec::real("exploration", 0.7, 0.0..=10.0, exploration),
        ]
    }

    pub(super) fn new(options: &Options, ceiling: Option<u64>) -> Self {
        let playouts = Some(options.integer("playouts") as u64).filter(|&playouts| playouts > 0);
        Self { playouts, ceiling, exploration: options.real("exploration") }
    }

    pub(super) fn budget<'a>(&self, request: Request<'a>) -> Budget<'a> {
        let limit = request.limit;
        let share = limit.clock.map(|clock| allot(clock, MOVES_AHEAD).0);
        let by_nodes = limit.nodes.map(|nodes| nodes.min(self.ceiling.unwrap_or(nodes)));
        let otherwise = if limit.is_timed() { MOST_PLAYOUTS } else { PLAYOUTS_WITHOUT_LIMIT };
        Budget {
            playouts: self.playouts.or(by_nodes).unwrap_or(otherwise).min(MOST_PLAYOUTS),
            started: Instant::now(),
            time: limit.move_time.into_iter().chain(share).min(),
            stop: request.stop,
        }
    }

    /// UCB1, for a move with this mean between 0 and 1.
    pub(super) fn upper_bound(&self, mean: f64, visits: f64, log_parent_visits: f64) -> f64 {
        mean + self.exploration * (log_parent_visits / visits).sqrt()
    }
}

impl Budget<'_> {
    pub(super) fn allows_more_than(&self, playouts: u64) -> bool {
        playouts < self.playouts
            && !self.stop.load(Ordering::Relaxed)
            && self.time.is_none_or(|time| self.started.elapsed() < time)
    }
}
