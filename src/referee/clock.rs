//! One side's time.

use std::time::Duration;

use joust_core::{Clock, Limit};

use crate::plan::{Engine, Overtime, OvertimeKind};
use crate::player::OvertimeClock;

/// Engines take a time of zero for no limit at all.
const LEAST_SENT: Duration = Duration::from_millis(1);

#[derive(Clone, Debug)]
pub(crate) struct Timer {
    limit: Limit,
    /// The periods of the clock, of which the last is repeated.
    periods: Vec<Clock>,
    periods_ended: usize,
    clock: Option<Clock>,
    /// Takes the place of `clock`.
    pub(super) overtime: Option<OvertimeClock>,
}

impl Timer {
    pub(crate) fn of(engine: &Engine) -> Self {
        Self::new(engine.limit, engine.overtime, &engine.later_periods)
    }

    fn new(limit: Limit, overtime: Option<Overtime>, later_periods: &[Clock]) -> Self {
        let with_main =
            |(clock, rule): (Clock, _)| OvertimeClock { main: clock.remaining, rule, left: rule };
        Self {
            limit,
            periods: limit.clock.iter().chain(later_periods).copied().collect(),
            periods_ended: 0,
            clock: limit.clock,
            overtime: limit.clock.zip(overtime).map(with_main),
        }
    }

    /// [`MoveRequest::period`](crate::player::MoveRequest::period).
    pub(super) fn period(&self) -> usize {
        if self.periods.len() > 1 { self.periods_ended } else { 0 }
    }

    /// The limit as the player is told it.
    pub(super) fn limit(&self) -> Limit {
        let clock = self.overtime.map(imitation).or(self.clock);
        let clock =
            clock.map(|clock| Clock { remaining: clock.remaining.max(LEAST_SENT), ..clock });
        Limit { clock, ..self.limit }
    }

    /// What the clock shows: the main time, and after that what is left of the overtime's period.
    pub(crate) fn reading(&self) -> Option<Duration> {
        match self.overtime {
            Some(OvertimeClock { main, left, .. }) if main.is_zero() => Some(left.time),
            Some(OvertimeClock { main, .. }) => Some(main),
            None => self.clock.map(|clock| clock.remaining),
        }
    }

    /// The time that the next move may take, without the margin.
    pub(super) fn available(&self) -> Option<Duration> {
        let Some(OvertimeClock { main, left, .. }) = self.overtime else {
            let clock = self.clock.map(|clock| clock.remaining);
            return self.limit.move_time.into_iter().chain(clock).min();
        };
        Some(main + left.time * if left.kind == OvertimeKind::Periods { left.count } else { 1 })
    }

    pub(crate) fn charge(&mut self, taken: Duration) {
        if let Some(overtime) = &mut self.overtime {
            return charge_overtime(overtime, taken);
        }
        if let Some(clock) = &mut self.clock {
            clock.remaining = clock.remaining.saturating_sub(taken) + clock.increment;
        }
        self.count_move();
    }

    /// Counts a move towards the end of its period, where the next period's time is added.
    pub(crate) fn count_move(&mut self) {
        let Some(clock) = &mut self.clock else { return };
        clock.moves_to_go = clock.moves_to_go.map(|moves| moves - 1);
        if clock.moves_to_go == Some(0) {
            self.periods_ended += 1;
            let next = self.periods[self.periods_ended.min(self.periods.len() - 1)];
            *clock = Clock { remaining: clock.remaining + next.remaining, ..next };
        }
    }
}

fn charge_overtime(OvertimeClock { main, rule, left }: &mut OvertimeClock, taken: Duration) {
    let over = taken.saturating_sub(*main);
    *main = main.saturating_sub(taken);
    match rule.kind {
        _ if !main.is_zero() => {}
        OvertimeKind::Periods => {
            let outlasted = over.as_nanos().saturating_sub(1) / rule.time.as_nanos().max(1);
            // A forgiven overrun leaves the last period.
            left.count -= outlasted.min((left.count - 1).into()) as u32;
        }
        OvertimeKind::Stones if left.count == 1 => *left = *rule,
        OvertimeKind::Stones => {
            (left.count, left.time) = (left.count - 1, left.time.saturating_sub(over));
        }
    }
}

/// A plain clock for players that know no overtime. Keeping to it loses no period.
fn imitation(OvertimeClock { main, left, .. }: OvertimeClock) -> Clock {
    let moves = if left.kind == OvertimeKind::Stones { left.count } else { 1 };
    if main.is_zero() {
        return Clock { remaining: left.time, increment: Duration::ZERO, moves_to_go: Some(moves) };
    }
    let increment = left.time / moves;
    Clock { remaining: main + increment, increment, moves_to_go: None }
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
        let mut timer = Timer::new(
            Limit { clock: Some(Clock { remaining, increment, moves_to_go }), ..Limit::default() },
            None,
            &[],
        );
        taken.iter().for_each(|&time| timer.charge(Duration::from_millis(time)));
        let clock = timer.limit().clock.unwrap();
        (clock.remaining.as_millis(), clock.moves_to_go)
    }

    /// With 100 ms of main time and periods of 50: the time available, and the clock that a bot sees.
    fn in_overtime(kind: OvertimeKind, taken: &[u64]) -> (u128, u128, Option<u32>) {
        let [remaining, increment, time] = [100, 0, 50].map(Duration::from_millis);
        let clock = Some(Clock { remaining, increment, moves_to_go: None });
        let mut timer = Timer::new(
            Limit { clock, ..Limit::default() },
            Some(Overtime { kind, count: 3, time }),
            &[],
        );
        taken.iter().for_each(|&time| timer.charge(Duration::from_millis(time)));
        let clock = timer.limit().clock.unwrap();
        (timer.available().unwrap().as_millis(), clock.remaining.as_millis(), clock.moves_to_go)
    }

    #[test]
    fn a_japanese_period_is_lost_only_when_it_is_outlasted() {
        let after = |taken| in_overtime(OvertimeKind::Periods, taken);
        assert_eq!(after(&[60]), (190, 90, None));
        assert_eq!(after(&[60, 80, 50, 49]), (150, 50, Some(1)));
        assert_eq!(after(&[151]), (100, 50, Some(1)));
        assert_eq!(after(&[100, 101]), (50, 50, Some(1)));
        assert_eq!(after(&[900]), (50, 50, Some(1)));
    }

    #[test]
    fn a_canadian_period_begins_anew_after_its_stones() {
        let after = |taken| in_overtime(OvertimeKind::Stones, taken);
        assert_eq!(after(&[60]), (90, 56, None));
        assert_eq!(after(&[60, 50]), (40, 40, Some(2)));
        assert_eq!(after(&[60, 50, 30]), (10, 10, Some(1)));
        assert_eq!(after(&[60, 50, 30, 1]), (50, 50, Some(3)));
    }

    #[test]
    fn a_forgiven_overrun_leaves_the_increment_and_never_zero() {
        assert_eq!(after(100, 50, None, &[300]), (50, None));
        assert_eq!(after(100, 0, None, &[300]), (1, None));
    }

    #[test]
    fn periods_follow_in_order_and_the_last_is_repeated() {
        let period = |seconds, increment, moves_to_go| Clock {
            remaining: Duration::from_secs(seconds),
            increment: Duration::from_secs(increment),
            moves_to_go,
        };
        let clocks = |last| {
            let limit = Limit { clock: Some(period(100, 0, Some(2))), ..Limit::default() };
            let mut timer = Timer::new(limit, None, &[period(50, 1, Some(1)), last]);
            [(); 5].map(|()| {
                timer.charge(Duration::from_secs(10));
                let clock = timer.limit().clock.unwrap();
                (clock.remaining.as_secs(), clock.moves_to_go)
            })
        };
        let repeated =
            [(90, Some(1)), (130, Some(1)), (141, Some(2)), (131, Some(1)), (141, Some(2))];
        assert_eq!(clocks(period(20, 0, Some(2))), repeated);
        assert_eq!(clocks(period(20, 3, None))[2..], [(141, None), (134, None), (127, None)]);
    }

    #[test]
    fn a_new_period_adds_its_time_to_what_was_saved() {
        assert_eq!(after(1000, 0, Some(2), &[300]), (700, Some(1)));
        assert_eq!(after(1000, 0, Some(2), &[300, 300]), (1400, Some(2)));
    }
}
