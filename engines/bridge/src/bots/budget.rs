//! How long a bot may think about one card.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use joust_core::{Limit, Request};

use crate::Solver;

pub(super) struct Budget<'a> {
    request: Request<'a>,
    started: Instant,
    time: Duration,
    first_node: u64,
}

/// The time to spend on a card. The first tricks cost far more than the rest.
fn allowance(limit: &Limit) -> Duration {
    let share = limit.clock.map(|it| (it.remaining / 6 + it.increment / 2).min(it.remaining / 2));
    share.into_iter().chain(limit.move_time).min().unwrap_or(Duration::MAX)
}

impl<'a> Budget<'a> {
    pub(super) fn new(request: &Request<'a>, solver: &Solver) -> Self {
        let (started, time) = (Instant::now(), allowance(&request.limit));
        Self { request: *request, started, time, first_node: solver.nodes() }
    }

    /// Half of it.
    pub(super) fn half(&self) -> Self {
        let mut request = self.request;
        request.limit.nodes = request.limit.nodes.map(|nodes| nodes / 2);
        Self { request, time: self.time / 2, ..*self }
    }

    /// The nodes spent on this card, when the solver's count is `nodes`.
    pub(super) fn spent(&self, nodes: u64) -> u64 {
        nodes - self.first_node
    }

    /// Whether the bot may go on, when the solver's count is `nodes`.
    pub(super) fn allows(&self, nodes: u64) -> bool {
        let Request { limit, stop, .. } = self.request;
        let late = limit.is_timed() && self.started.elapsed() >= self.time;
        self.spent(nodes) < limit.nodes.unwrap_or(u64::MAX)
            && !late
            && !stop.load(Ordering::Relaxed)
    }
}
