//! One of the games at once. It plays a pair again if something that is no engine's fault spoilt it.

use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::Duration;

use joust_core::Termination;

use super::engine_files::{self, Change};
use super::watchdog::Watchdog;
use crate::error::{Error, Result};
use crate::executor::{Disturbance, Note};
use crate::job::{Job, PlayedPair};
use crate::plan::Plan;
use crate::referee::Referee;

/// Lesser disturbances are put up with after so many replays, or a busy machine would finish nothing.
const MOST_REPLAYS: u32 = 3;
/// A shorter pause under a clock spoils only a game that it may have decided.
const NOTICEABLE_PAUSE: Duration = Duration::from_millis(500);
/// No deadline that passed in so long a pause is ever held against an engine.
const LONG_PAUSE: Duration = Duration::from_secs(1);

pub(super) struct Slot<'a> {
    index: usize,
    plan: &'a Plan,
    pub(super) referee: Referee<'a>,
    watchdog: &'a Watchdog,
    notes: Sender<Note>,
}

impl<'a> Slot<'a> {
    pub(super) fn new(
        index: usize,
        plan: &'a Plan,
        watchdog: &'a Watchdog,
        notes: Sender<Note>,
    ) -> Self {
        let referee =
            Referee::new(plan, Arc::clone(&watchdog.stop)).in_slot(index, watchdog.watch(index));
        Self { index, plan, referee, watchdog, notes }
    }

    /// After the outer error, no other machine should play the job either.
    pub(super) fn play(&mut self, job: &Job) -> Result<Result<PlayedPair>> {
        match self.play_undisturbed(job) {
            Ok(outcome) => Ok(outcome),
            Err(Change::Unreadable(error)) => Ok(Err(error)),
            Err(Change::Rewritten(error)) => Err(error),
        }
    }

    fn play_undisturbed(&mut self, job: &Job) -> Result<Result<PlayedPair>, Change> {
        let mut versions = engine_files::verify(self.plan, job)?;
        let mut replays = 0;
        loop {
            self.watchdog.take_longest_pause(self.index);
            let outcome = self.referee.play(job.clone());
            let pause = self.watchdog.take_longest_pause(self.index);
            let before = std::mem::replace(&mut versions, engine_files::verify(self.plan, job)?);
            let cause = if let Some(call) = self.watchdog.watch(self.index).take_cut_short() {
                Disturbance::SlowMove { engine: call.engine.to_string(), allowed: call.allowed }
            } else if matches!(outcome, Err(Error::Interrupted)) {
                return Ok(outcome);
            } else if versions != before && replays < MOST_REPLAYS {
                // What was started meanwhile may have met other contents.
                self.referee.end_processes();
                Disturbance::FileWritten
            } else if let Some(pause) =
                pause.filter(|&pause| self.is_spoilt(job, &outcome, pause, replays))
            {
                Disturbance::Pause(pause)
            } else {
                return Ok(outcome);
            };
            let _ = self.notes.send(Note::Replayed { pair: job.number, cause });
            replays += 1;
        }
    }

    fn is_spoilt(
        &self,
        job: &Job,
        outcome: &Result<PlayedPair>,
        pause: Duration,
        replays: u32,
    ) -> bool {
        let missed_deadline = outcome.as_ref().map_or(true, |played| {
            let seats = played.games.iter().flat_map(|game| &game.seats);
            let exits = seats.filter_map(|seat| seat.exit.as_ref());
            let mut causes = played.games.iter().map(|game| &game.cause).chain(exits);
            causes.any(|cause| cause.termination() == Termination::Time)
        });
        let mut entrants = job.matchup.entrants.iter();
        let is_timed =
            entrants.any(|entrant| self.plan.definition.engine(&entrant.engine).is_timed());
        if replays < MOST_REPLAYS {
            missed_deadline || is_timed && pause >= NOTICEABLE_PAUSE
        } else {
            missed_deadline && pause >= LONG_PAUSE
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::Ordering;
    use std::time::Instant;

    use joust_core::{Bot, BotSpec, Decision, Game, Request, Seed};

    use super::*;
    use crate::Registry;
    use crate::plan::Seating;
    use crate::player::watch::Call;

    /// Resigns after a search of 300 ms, or when it is told to stop.
    struct Slow;

    impl<G: Game> Bot<G> for Slow {
        fn choose(&mut self, _: &G::View, request: &Request) -> Decision<G::Move> {
            let started = Instant::now();
            while started.elapsed() < Duration::from_millis(300)
                && !request.stop.load(Ordering::Relaxed)
            {
                std::thread::sleep(Duration::from_millis(1));
            }
            Decision::resign()
        }
    }

    #[test]
    fn a_sound_search_that_outlasts_the_default_timeout_is_played_again_with_a_longer_one() {
        let slow = BotSpec::new("slow", "", |_, _| Ok(Slow));
        let registry = Registry::builtin().with(joust_othello::package().bot(slow));
        let text = "game.kind = 'othello'\nengine = [{ bot = 'slow' }, { bot = 'random' }]";
        let plan = Plan::from_text(&registry, text, &[]).unwrap();
        let (watchdog, (teller, notes)) = (Watchdog::new(1), std::sync::mpsc::channel());
        let allowed = Duration::from_millis(1);
        watchdog.watch(0).allow_more_than(Call { engine: "slow".into(), task: "move", allowed });
        watchdog.watch(0).take_cut_short();
        let played = std::thread::scope(|scope| {
            scope.spawn(|| watchdog.run(&plan));
            let played = Slot::new(0, &plan, &watchdog, teller).play(&Job::trial(
                ["slow", "random"],
                Seating::First,
                Seed(1),
            ));
            watchdog.stop_games();
            played.unwrap().unwrap()
        });
        let record = &played.games[0].record;
        assert_eq!(record.termination, Termination::Resign);
        assert!(notes.recv().unwrap().to_string().contains("`slow` took over 10ms"));
    }
}
