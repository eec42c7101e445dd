//! Noticing that this process did not run for a while.

use std::time::{Duration, Instant, SystemTime};

/// Whoever looks at it often learns of a pause from the time between two looks. Unlike a signal,
/// that also shows a frozen container and a suspended machine.
pub(crate) struct PauseDetector {
    last_look: (Instant, SystemTime),
}

impl PauseDetector {
    pub(crate) fn new() -> Self {
        Self { last_look: (Instant::now(), SystemTime::now()) }
    }

    /// The time since the last look.
    pub(crate) fn look(&mut self) -> Duration {
        let (steady, wall) = std::mem::replace(self, Self::new()).last_look;
        // The steady clock stands still while a machine sleeps.
        steady.elapsed().max(wall.elapsed().unwrap_or_default())
    }
}
