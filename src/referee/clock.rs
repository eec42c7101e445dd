//! One side's time.

use std::time::Duration;

use joust_core::{Clock, Limit};

/// Engines take a time of zero for no limit at all.
const LEAST_SENT: Duration = Duration::from_millis(1);

#[derive(Clone, Copy, Debug)]
pub(super) struct Timer {
    /// Its clock is that of one whole period.
    limit: Limit,
    clock: Option<Clock>,
}

impl Timer {
    pub(super) fn new(limit: Limit) -> Self {
        Self { limit, clock: limit.clock }
    }

    /// The limit as the player is told it.
    pub(super) fn limit(&self) -> Limit {
        let clock =
            self.clock.map(|clock| Clock { remaining: clock.remaining.max(LEAST_SENT), ..clock });
        Limit { clock, ..self.limit }
    }

    /// The time that the next move may take, without the margin.
    pub(super) fn available(&self) -> Option<Duration> {
        self.limit.move_time.into_iter().chain(self.clock.map(|clock| clock.remaining)).min()
    }

    pub(super) fn charge(&mut self, taken: Duration) {
        let (Some(clock), Some(period)) = (&mut self.clock, self.limit.clock) else { return };
        clock.remaining = clock.remaining.saturating_sub(taken) + clock.increment;
        if clock.moves_to_go == Some(1) {
            clock.remaining += period.remaining;
            clock.moves_to_go = period.moves_to_go;
        } else {
            clock.moves_to_go = clock.moves_to_go.map(|moves| moves - 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(
        base: u64,
        increment: u64,
        moves_to_go: Option<u32>,
        taken: &[u64],
    ) -> (u128, Option<u32>) {
        let [remaining, increment] = [base, increment].map(Duration::from_millis);
        let mut timer = Timer::new(Limit {
            clock: Some(Clock { remaining, increment, moves_to_go }),
            ..Limit::default()
        });
        taken.iter().for_each(|&time| timer.charge(Duration::from_millis(time)));
        let clock = timer.limit().clock.unwrap();
        (clock.remaining.as_millis(), clock.moves_to_go)
    }

    #[test]
    fn a_forgiven_overrun_leaves_the_increment_and_never_zero() {
        assert_eq!(after(100, 50, None, &[300]), (50, None));
        assert_eq!(after(100, 0, None, &[300]), (1, None));
    }

    #[test]
    fn a_new_period_adds_its_time_to_what_was_saved() {
        assert_eq!(after(1000, 0, Some(2), &[300]), (700, Some(1)));
        assert_eq!(after(1000, 0, Some(2), &[300, 300]), (1400, Some(2)));
    }
}
