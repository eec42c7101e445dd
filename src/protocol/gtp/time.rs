//! A clock in GTP's words, and in those of its extensions.

use std::time::Duration;

use joust_core::Limit;

use crate::plan::{Overtime, OvertimeKind};
use crate::player::OvertimeClock;

const SECOND: Duration = Duration::from_secs(1);

/// The command that announces a clock.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wording {
    /// With increments, and fractions of a second.
    Katago,
    /// With Japanese periods.
    Kgs,
    Plain,
}

impl Wording {
    /// In order of preference.
    pub(super) const ALL: [Self; 3] = [Self::Katago, Self::Kgs, Self::Plain];

    pub(super) fn command(self) -> &'static str {
        match self {
            Self::Katago => "kata-time_settings",
            Self::Kgs => "kgs-time_settings",
            Self::Plain => "time_settings",
        }
    }

    /// Never zero, which engines take for no limit or for the end of the main time.
    fn seconds(self, time: Duration) -> f64 {
        match self {
            Self::Katago => time.as_millis().max(1) as f64 / 1e3,
            _ => time.as_secs().max(1) as f64,
        }
    }

    /// Main time, of which less than can be said counts as none.
    fn main_seconds(self, time: Duration) -> f64 {
        if time.is_zero() || self != Self::Katago && time < SECOND {
            0.0
        } else {
            self.seconds(time)
        }
    }
}

/// A player's time as it stands.
#[derive(Clone, Copy)]
pub(super) enum Time {
    PerMove(Duration),
    Whole { remaining: Duration, increment: Duration },
    Overtime(OvertimeClock),
}

impl Time {
    pub(super) fn of(limit: &Limit, overtime: Option<OvertimeClock>) -> Option<Self> {
        let per_move = limit.move_time.filter(|&time| time >= SECOND);
        let clock = limit.clock.map(|clock| match clock.moves_to_go {
            // So many moves in a period is Canadian overtime with no main time.
            Some(count) => {
                let left = Overtime { kind: OvertimeKind::Stones, count, time: clock.remaining };
                Self::Overtime(OvertimeClock { main: Duration::ZERO, rule: left, left })
            }
            None => Self::Whole { remaining: clock.remaining, increment: clock.increment },
        });
        let per_move = per_move.map(|time| limit.clock.map_or(time, |it| time.min(it.remaining)));
        overtime.map(Self::Overtime).or(per_move.map(Self::PerMove)).or(clock)
    }

    /// The same for an engine that misreads overtime. It errs on the short side.
    pub(super) fn without_overtime(self) -> Self {
        match self {
            Self::Overtime(OvertimeClock { main, left, .. }) => {
                Self::Whole { remaining: main + left.time, increment: Duration::ZERO }
            }
            other => other,
        }
    }

    /// The command that announces it before the first move.
    pub(super) fn settings(self, wording: Wording) -> String {
        let seconds = |time| wording.seconds(time);
        let arguments = match (self, wording) {
            // Edax takes the main time for its time a move.
            (Self::PerMove(time), Wording::Plain) => format!("{0} {0} 1", seconds(time)),
            (Self::PerMove(time), _) => format!("canadian 0 {} 1", seconds(time)),
            (Self::Whole { remaining, .. }, Wording::Plain) => {
                format!("{} 0 0", seconds(remaining))
            }
            (Self::Whole { remaining, increment }, Wording::Katago) if !increment.is_zero() => {
                format!("fischer {} {}", seconds(remaining), seconds(increment))
            }
            (Self::Whole { remaining, .. }, _) => format!("absolute {}", seconds(remaining)),
            (Self::Overtime(OvertimeClock { main, rule, .. }), _) => {
                let kind = match (wording, rule.kind) {
                    (Wording::Plain, _) => "",
                    (_, OvertimeKind::Periods) => "byoyomi ",
                    (_, OvertimeKind::Stones) => "canadian ",
                };
                let main = wording.main_seconds(main);
                format!("{kind}{main} {} {}", seconds(rule.time), count(rule, wording))
            }
        };
        format!("{} {arguments}", wording.command())
    }

    /// The arguments of `time_left` after the colour.
    pub(super) fn left(self, wording: Wording) -> String {
        let (time, count) = match self {
            Self::PerMove(time) => (time, 1),
            Self::Whole { remaining, .. } => (remaining, 0),
            Self::Overtime(clock) if wording.main_seconds(clock.main) > 0.0 => (clock.main, 0),
            Self::Overtime(clock) => (clock.left.time, count(clock.left, wording)),
        };
        format!("{} {count}", wording.seconds(time))
    }
}

/// Plain GTP has only stones, so there a Japanese period is one of a single stone.
fn count(overtime: Overtime, wording: Wording) -> u32 {
    if (wording, overtime.kind) == (Wording::Plain, OvertimeKind::Periods) {
        1
    } else {
        overtime.count
    }
}
