//! When a search must stop, and how a game clock is shared among the moves.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use joust_core::{Clock, Limit, Request};
use nix::time::{ClockId, clock_gettime};

use super::Finding;

/// The nodes between looks at the clock: about 50 microseconds.
const POLL_INTERVAL: u64 = 512;

/// The nodes between reports of progress.
const PULSE_INTERVAL: u64 = 1 << 22;

type Pulse<'a> = dyn FnMut(&Finding, u64) + 'a;

/// The budget ran out, and the value being searched for is unknown.
pub(super) struct Stopped;

/// When the search began.
enum Stopwatch {
    Real(Instant),
    Cpu(Duration),
}

impl Stopwatch {
    fn elapsed(&self) -> Duration {
        match self {
            Self::Real(start) => start.elapsed(),
            Self::Cpu(start) => cpu_time().map_or(Duration::MAX, |now| now.saturating_sub(*start)),
        }
    }
}

/// The time that this thread has run for, if the system tells.
fn cpu_time() -> Option<Duration> {
    clock_gettime(ClockId::CLOCK_THREAD_CPUTIME_ID).ok().map(Duration::from)
}

pub(super) struct Budget<'a> {
    pub(super) limit: Limit,
    stop: &'a AtomicBool,
    watch: Stopwatch,
    /// No pass begins after this time.
    soft: Duration,
    /// The search ends at this time.
    hard: Duration,
    next_poll: u64,
    /// Hears of `latest` at every [`PULSE_INTERVAL`].
    pub(super) pulse: Option<&'a mut Pulse<'a>>,
    pub(super) latest: Finding,
    next_pulse: u64,
}

impl<'a> Budget<'a> {
    /// A budget that stops nothing until it is [armed](Self::arm).
    pub(super) fn new(request: &Request<'a>) -> Self {
        let time = request.limit.move_time.unwrap_or(Duration::MAX);
        let (limit, stop, watch) = (request.limit, request.stop, Stopwatch::Real(Instant::now()));
        Self {
            limit,
            stop,
            watch,
            soft: time,
            hard: time,
            next_poll: u64::MAX,
            pulse: None,
            latest: Finding::default(),
            next_pulse: PULSE_INTERVAL,
        }
    }

    pub(super) fn use_cpu_time(&mut self) {
        if self.limit.clock.is_none()
            && let Some(start) = cpu_time()
        {
            self.watch = Stopwatch::Cpu(start);
        }
    }

    /// Starts enforcing the limits, for a player with `moves` more moves that need thought.
    pub(super) fn arm(&mut self, moves: u32) {
        self.next_poll = 0;
        if let Some(clock) = self.limit.clock {
            let (soft, hard) = allot(clock, moves);
            (self.soft, self.hard) = (self.soft.min(soft), self.hard.min(hard));
        }
    }

    /// Enforces nothing until the search has this many nodes.
    pub(super) fn look_next_at(&mut self, nodes: u64) {
        self.next_poll = nodes;
    }

    #[inline(always)]
    pub(super) fn check(&mut self, nodes: u64) -> Result<(), Stopped> {
        if nodes < self.next_poll { Ok(()) } else { self.poll(nodes) }
    }

    #[cold]
    fn poll(&mut self, nodes: u64) -> Result<(), Stopped> {
        let most = self.limit.nodes.unwrap_or(u64::MAX);
        let late = self.limit.is_timed() && self.watch.elapsed() >= self.hard;
        if nodes >= most || late || self.stop.load(Ordering::Relaxed) {
            return Err(Stopped);
        }
        if nodes >= self.next_pulse
            && let Some(pulse) = &mut self.pulse
        {
            pulse(&self.latest, nodes);
            self.next_pulse = nodes + PULSE_INTERVAL;
        }
        self.next_poll = most.min(nodes + POLL_INTERVAL);
        Ok(())
    }

    /// Stops between passes if the next is not worth beginning.
    pub(super) fn check_pass(&self) -> Result<(), Stopped> {
        if self.limit.is_timed() && self.watch.elapsed() >= self.soft {
            Err(Stopped)
        } else {
            Ok(())
        }
    }

    /// About how many more nodes there is room for, at the pace so far.
    pub(super) fn nodes_left(&self, nodes: u64) -> u64 {
        let left = self.limit.nodes.map_or(u64::MAX, |most| most.saturating_sub(nodes));
        if !self.limit.is_timed() {
            return left;
        }
        let elapsed = self.watch.elapsed().max(Duration::from_micros(1));
        left.min(
            (nodes as f64 * self.hard.saturating_sub(elapsed).div_duration_f64(elapsed)) as u64,
        )
    }
}

/// The soft and hard time for one move.
pub(crate) fn allot(clock: Clock, moves: u32) -> (Duration, Duration) {
    let moves = moves.min(clock.moves_to_go.unwrap_or(u32::MAX)).max(1);
    // The reserve pays for the quick last moves and for delays outside the search.
    let reserve = clock.remaining / 16 + Duration::from_millis(10).min(clock.remaining / 4);
    let usable = clock.remaining - reserve;
    let share = (usable / moves).saturating_add(clock.increment);
    // A pass takes about as long as all before it, so stopping early averages out at the share.
    let hard = share.saturating_mul(3).min(usable / 3 * 2);
    ((share / 3 * 2).min(hard), hard)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clock_lasts_even_if_every_move_takes_its_hard_time() {
        for increment in [0, 100, 60_000].map(Duration::from_millis) {
            let mut clock =
                Clock { remaining: Duration::from_secs(10), increment, moves_to_go: None };
            for moves in (1..=30).rev() {
                let (soft, hard) = allot(clock, moves);
                assert!(Duration::ZERO < soft && soft <= hard && hard < clock.remaining);
                clock.remaining = clock.remaining - hard + increment;
            }
        }
    }

    #[test]
    fn waiting_spends_real_time_but_no_cpu_time() {
        let request = Request::new(Limit::move_time(Duration::from_millis(20)));
        let (real, mut cpu) = (Budget::new(&request), Budget::new(&request));
        cpu.use_cpu_time();
        std::thread::sleep(Duration::from_millis(30));
        assert!(real.check_pass().is_err() && cpu.check_pass().is_ok());
        while cpu.check_pass().is_ok() {}
    }

    #[test]
    fn a_nearer_time_control_gives_a_move_more() {
        let soft = |moves_to_go| {
            let remaining = Duration::from_secs(60);
            allot(Clock { remaining, increment: Duration::ZERO, moves_to_go }, 20).0
        };
        assert!(soft(Some(5)) > 3 * soft(None));
        assert_eq!(soft(Some(40)), soft(None));
    }
}
