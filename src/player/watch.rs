//! Deadlines for built-in bots. A bot runs on its game's thread, so another has to keep the time.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use joust_core::{GameRecord, Opening};

use crate::plan::defaults;

/// How long a bot has to return once it is told to stop.
pub(crate) const TIME_TO_OBEY: Duration = Duration::from_secs(5);
/// How much longer a search gets after one that `move_timeout`'s default cut short.
const TIMEOUT_GROWTH: u32 = 10;

/// What the bots of one thread are doing.
#[derive(Default)]
pub(crate) struct Watch {
    /// The flag that the bots poll.
    stop: AtomicBool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    call: Option<(Call, Instant)>,
    is_overdue: bool,
    start: Option<String>,
    /// The game's moves so far, each with a space after it, and how many they are.
    moves: (String, usize),
    raised_timeout: Option<Duration>,
    cut_short: Option<Call>,
}

/// A call of a bot's code.
#[derive(Clone)]
pub(crate) struct Call {
    pub(crate) engine: Arc<str>,
    /// Completes "did not ...".
    pub(crate) task: &'static str,
    pub(crate) allowed: Duration,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Timing {
    InTime,
    /// It was told to stop.
    Overdue,
}

impl Watch {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes a call in a game, or before one. `work` must not panic.
    pub(super) fn time<T>(
        &self,
        call: Call,
        record: Option<&GameRecord>,
        work: impl FnOnce(&AtomicBool) -> T,
    ) -> (T, Timing) {
        let mut state = self.state();
        let State { start, moves: (text, count), .. } = &mut *state;
        if record.is_none() {
            text.clear();
            *count = 0;
        }
        if *count == 0 {
            *start = record.and_then(|record| record.start.clone());
        }
        for mv in record.and_then(|record| record.moves.get(*count..)).unwrap_or_default() {
            text.extend([&mv.text, " "]);
            *count += 1;
        }
        let deadline = Instant::now() + call.allowed;
        state.call = Some((call, deadline));
        drop(state);

        let outcome = work(&self.stop);
        let mut state = self.state();
        state.call = None;
        if std::mem::take(&mut state.is_overdue) {
            self.stop.store(false, Ordering::Relaxed);
            return (outcome, Timing::Overdue);
        }
        (outcome, Timing::InTime)
    }

    /// The time for a bot that has no `move_timeout`.
    pub(super) fn default_timeout(&self) -> Duration {
        self.state().raised_timeout.unwrap_or(defaults::MOVE_TIMEOUT)
    }

    /// Notes that a sound search needs more than the default. Its result must not depend on the
    /// machine's speed, so its pair is to be played again.
    pub(crate) fn allow_more_than(&self, call: Call) {
        let mut state = self.state();
        state.raised_timeout = Some(call.allowed * TIMEOUT_GROWTH);
        state.cut_short = Some(call);
    }

    pub(crate) fn take_cut_short(&self) -> Option<Call> {
        self.state().cut_short.take()
    }

    /// Tells a bot that is overdue to stop. Gives its call and its game if it has ignored that.
    pub(crate) fn enforce(&self, now: Instant) -> Option<(Call, Opening)> {
        let mut state = self.state();
        let late = now.checked_duration_since(state.call.as_ref()?.1)?;
        state.is_overdue = true;
        self.stop_bots();
        let (call, _) = state.call.clone().filter(|_| late >= TIME_TO_OBEY)?;
        let moves = state.moves.0.split_whitespace().map(str::to_owned).collect();
        Some((call, Opening { start: state.start.clone(), moves }))
    }

    pub(crate) fn stop_bots(&self) {
        self.stop.store(true, Ordering::Relaxed);
    }

    /// Allows for a time in which nothing ran.
    pub(crate) fn postpone(&self, pause: Duration) {
        if let Some((_, deadline)) = &mut self.state().call {
            *deadline += pause;
        }
    }
}
