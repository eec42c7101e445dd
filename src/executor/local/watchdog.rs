//! The thread that keeps time for the games: it stops overdue bots, and notices pauses.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use joust_core::Opening;
use joust_core::text::{printable, quoted};

use crate::error::{Error, Result};
use crate::plan::Plan;
use crate::player::watch::{Call, TIME_TO_OBEY, Watch};
use crate::system::panic::catch_panic;

const TICK: Duration = Duration::from_millis(25);
/// A busy machine can keep a thread waiting for nearly this long.
const SHORTEST_PAUSE: Duration = Duration::from_millis(200);

pub(super) struct Watchdog {
    /// Set when the games are to be abandoned.
    pub(super) stop: Arc<AtomicBool>,
    /// By slot.
    watches: Vec<Arc<Watch>>,
    pauses: Mutex<Pauses>,
}

/// A pause shows in the time between two looks. Unlike a signal, that also shows a frozen container
/// and a suspended machine.
struct Pauses {
    last_look: (Instant, SystemTime),
    /// For each slot, since it last asked.
    longest: Vec<Option<Duration>>,
}

impl Watchdog {
    pub(super) fn new(slots: usize) -> Self {
        let last_look = (Instant::now(), SystemTime::now());
        let pauses = Pauses { last_look, longest: vec![None; slots] };
        let watches = (0..slots).map(|_| Arc::default()).collect();
        Self { stop: Arc::default(), watches, pauses: Mutex::new(pauses) }
    }

    pub(super) fn watch(&self, slot: usize) -> &Arc<Watch> {
        &self.watches[slot]
    }

    /// The pauses up to now. Any thread may be the first to run after one.
    fn pauses(&self) -> MutexGuard<'_, Pauses> {
        let mut pauses = self.pauses.lock().unwrap_or_else(PoisonError::into_inner);
        let now = (Instant::now(), SystemTime::now());
        let (steady, wall) = std::mem::replace(&mut pauses.last_look, now);
        // The steady clock stands still while a machine sleeps.
        let gap = steady.elapsed().max(wall.elapsed().unwrap_or_default());
        if gap >= SHORTEST_PAUSE {
            self.watches.iter().for_each(|watch| watch.postpone(gap));
            pauses.longest.iter_mut().for_each(|longest| *longest = Some(gap).max(*longest));
        }
        pauses
    }

    pub(super) fn take_longest_pause(&self, slot: usize) -> Option<Duration> {
        self.pauses().longest[slot].take()
    }

    pub(super) fn stop_games(&self) {
        self.stop.store(true, Ordering::SeqCst);
        self.watches.iter().for_each(|watch| watch.stop_bots());
    }

    /// Keeps time until the games are stopped, or a bot is found to hang.
    pub(super) fn run(&self, plan: &Plan) -> Result<()> {
        while !self.stop.load(Ordering::Relaxed) {
            std::thread::sleep(TICK);
            // In this order, a pause that is not allowed for yet is not counted either.
            let now = Instant::now();
            drop(self.pauses());
            if let Some((call, game)) = self.watches.iter().find_map(|watch| watch.enforce(now)) {
                return Err(Error::Stopped { reason: hung(plan, &call, &game) });
            }
        }
        Ok(())
    }
}

fn hung(plan: &Plan, Call { engine, task, allowed }: &Call, game: &Opening) -> String {
    let position = catch_panic(|| plan.rules.open(game).ok().map(|board| board.position()));
    let details = [
        ("position", position.ok().flatten()),
        ("start", game.start.clone()),
        ("moves", Some(game.moves.join(" ")).filter(|moves| !moves.is_empty())),
    ];
    let lines = details
        .into_iter()
        .filter_map(|(label, text)| Some(format!("\n  {label}: {}", printable(&text?))));
    format!(
        "the bot {} did not {task} within {allowed:.1?}, nor stop within {TIME_TO_OBEY:?} more, and its thread cannot be ended. If it has no time limit, raise `move_timeout` to give it longer.{}",
        quoted(engine),
        lines.collect::<String>()
    )
}
