//! Owns a run's state: gives the scheduler's jobs to an executor, and stores what comes back.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::time::{Duration, Instant};

use tokio::time::MissedTickBehavior;

use super::complaints::complain;
use super::twins::Twins;
use super::walkover::walkover;
use super::{Ending, Event, Executor, Observer, Progress, Status, Warning};
use crate::competition::{Breach, Scheduler};
use crate::error::{Error, Result};
use crate::job::{Job, PairResult, PlayedPair};
use crate::plan::Plan;
use crate::player::advice_on;
use crate::store::Recorder;
use crate::system::cancel::Canceller;
use crate::system::log::Log;
use crate::system::words::counted;

const COMMIT_INTERVAL: Duration = Duration::from_millis(50);
/// Summing up the competition takes at most one part in this many of the dispatcher's time.
const REST_PER_SUMMARY: u32 = 50;
/// How many jobs may be handed out beyond the oldest unfinished one, on top of those in play.
const RUN_AHEAD: u64 = 4096;

pub(crate) struct Dispatcher<'a, 'o> {
    plan: &'a Plan,
    recorder: &'a mut Recorder,
    scheduler: Scheduler,
    observer: &'a mut Observer<'o>,
    /// The jobs that are handed out and not counted yet.
    open: HashMap<u64, Job>,
    /// The numbers of those that the executor holds.
    in_play: HashSet<u64>,
    /// Stored results that wait for an earlier one.
    early: BTreeMap<u64, PairResult>,
    /// For each pairing with a learner that has a job in play, its further jobs.
    in_line: HashMap<Vec<String>, VecDeque<Job>>,
    /// Whether the competition has asked for another job than the one stored under that number.
    is_off_course: bool,
    next_summary: Instant,
    twins: Twins,
}

impl<'a, 'o> Dispatcher<'a, 'o> {
    /// The scheduler must have followed the recorder's counted pairs.
    pub(crate) fn new(
        plan: &'a Plan,
        scheduler: Scheduler,
        recorder: &'a mut Recorder,
        observer: &'a mut Observer<'o>,
    ) -> Result<Self> {
        observer.tell_earlier_pairs(&recorder.store)?;
        Ok(Self {
            plan,
            early: recorder.store.early_results()?,
            recorder,
            scheduler,
            observer,
            open: HashMap::new(),
            in_play: HashSet::new(),
            in_line: HashMap::new(),
            is_off_course: false,
            next_summary: Instant::now(),
            twins: Twins::default(),
        })
    }

    pub(crate) async fn run(
        mut self,
        mut executor: impl Executor,
        canceller: &Canceller,
        log: &Log,
    ) -> Result<()> {
        let outcome = self.play(&mut executor, canceller, log).await;
        self.next_summary = Instant::now();
        let outcome = match outcome {
            Err(Error::Store { .. } | Error::Write { .. }) => outcome,
            _ => self.commit().and(outcome),
        };
        executor.close(if outcome.is_ok() { Ending::Complete } else { Ending::Stopped }).await;
        outcome
    }

    async fn play(
        &mut self,
        executor: &mut impl Executor,
        canceller: &Canceller,
        log: &Log,
    ) -> Result<()> {
        let mut ticks = tokio::time::interval(COMMIT_INTERVAL);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        self.show(executor.status());
        loop {
            self.advance(executor)?;
            if self.scheduler.is_over() {
                return Ok(());
            }
            tokio::select! {
                biased;
                () = canceller.cancelled() => return Err(Error::Interrupted),
                _ = ticks.tick() => {
                    self.commit()?;
                    executor.committed().await?;
                    log.flush();
                    for note in executor.take_notes() {
                        self.observer.note(note);
                    }
                    self.show(executor.status());
                }
                played = executor.finished() => self.take(&played?, executor)?,
            }
        }
    }

    /// Makes every finished pair safe. The store counts pairs only together with their outcome, so
    /// a reader never sees the one without the other.
    fn commit(&mut self) -> Result<()> {
        let first_new = self.recorder.store.counted;
        let counted = self.scheduler.counted();
        let started = Instant::now();
        let mut summed_up = Ok(());
        if counted > first_new && started >= self.next_summary {
            match self.scheduler.sum_up() {
                Ok(history) => self.recorder.count(counted, history)?,
                Err(unsolved) => summed_up = Err(unsolved.into()),
            }
            self.next_summary = started + REST_PER_SUMMARY * started.elapsed();
        }
        self.recorder.commit()?;
        summed_up.and(self.observer.tell_new_pairs(&self.recorder.store, first_new))
    }

    /// Counts the results that are next in order, and hands out jobs while there is room.
    fn advance(&mut self, executor: &mut impl Executor) -> Result<()> {
        while !self.scheduler.is_over() {
            let has_ended_early = self.scheduler.has_ended_early();
            if !has_ended_early && let Some(result) = self.next_result()? {
                self.count(&result, executor)?;
                continue;
            }
            if has_ended_early || self.is_off_course {
                if !self.in_play.is_empty() {
                    break;
                }
                self.inherit_stored_pairs()?;
                continue;
            }
            let capacity = executor.capacity();
            let is_far_ahead = self.open.len() as u64 >= RUN_AHEAD + 4 * capacity as u64;
            if self.in_play.len() >= capacity || is_far_ahead {
                break;
            }
            let Some(job) = self.scheduler.next() else { break };
            self.hand_out(job, executor)?;
        }
        Ok(())
    }

    /// Begins the schedule anew after every stored pair. A pair that was played again may have ended
    /// differently, and so changed the later jobs, but the games that are stored are as good as any.
    fn inherit_stored_pairs(&mut self) -> Result<()> {
        self.next_summary = Instant::now();
        self.commit()?;
        let mut history = self.scheduler.history().clone();
        // A competition that has ended has no use for pairs that never counted.
        let end = if self.is_off_course { u64::MAX } else { history.counted_before_repair };
        let early: Vec<u64> = self.early.range(..end).map(|(&number, _)| number).collect();
        history.inherit(self.scheduler.counted(), &early);
        let max_failures = self.plan.execution.max_failures;
        self.scheduler =
            self.recorder.store.resume(&self.plan.definition, &history, max_failures)?;
        self.open.clear();
        self.is_off_course = false;
        Ok(())
    }

    /// The result that is to be counted next, if it is in.
    fn next_result(&mut self) -> Result<Option<PairResult>> {
        let number = self.scheduler.counted();
        let history = self.scheduler.history();
        match self.open.get(&number) {
            Some(job) => {
                // Even a pair that was played is a walkover, or the store would depend on timing.
                if history.is_walkover(number, &job.matchup.entrants) {
                    let absent = history.absent_from(number, &job.matchup.entrants);
                    self.store(&walkover(job, &absent, self.plan)?)?;
                }
            }
            None if number < history.inherited => {}
            // A stored pair counts only once it is known to be of the job that is due.
            None => return Ok(None),
        }
        Ok(self.early.remove(&number))
    }

    fn count(&mut self, result: &PairResult, executor: &mut impl Executor) -> Result<()> {
        self.open.remove(&result.number);
        let known = self.scheduler.history().withdrawals.len();
        self.scheduler.count(result)?;
        let withdrawals = self.scheduler.history().withdrawals[known..].to_vec();
        for withdrawal in withdrawals {
            self.go_on_without(&withdrawal.engine, executor)?;
            self.observer
                .warn(Warning::Withdrawn { engine: withdrawal.engine, pair: withdrawal.pair });
        }
        Ok(())
    }

    /// Has the open jobs of an engine that has just been withdrawn played anew without it.
    fn go_on_without(&mut self, engine: &str, executor: &mut impl Executor) -> Result<()> {
        let has_it = |job: &&Job| job.matchup.entrants.iter().any(|own| own.engine == engine);
        let mut jobs = Vec::from_iter(self.open.values().filter(has_it).cloned());
        jobs.sort_by_key(|job| job.number);
        for job in jobs {
            if self.in_play.remove(&job.number) {
                executor.cancel(job.number);
            }
            self.early.remove(&job.number);
            self.submit(job, executor)?;
        }
        Ok(())
    }

    /// Has a job played, unless it is a walkover or its result is stored.
    fn hand_out(&mut self, job: Job, executor: &mut impl Executor) -> Result<()> {
        let is_stored = self.early.get(&job.number).map(|stored| stored.is_of(&job.matchup));
        if is_stored == Some(false) && self.plan.definition.goal.can_inherit() {
            self.is_off_course = true;
            return Ok(());
        }
        self.open.insert(job.number, job.clone());
        // A stored pair may have been played before one of its entrants was withdrawn.
        let absent = self.scheduler.history().absent_from(job.number, &job.matchup.entrants);
        if is_stored == Some(true) && absent.is_empty() {
            return Ok(());
        }
        if self.early.remove(&job.number).is_some() && is_stored == Some(false) {
            self.observer.warn(Warning::Replaced { pair: job.number });
        }
        if let Some(pairing) = self.learning_pairing(&job) {
            if let Some(line) = self.in_line.get_mut(&pairing) {
                line.push_back(job);
                return Ok(());
            }
            self.in_line.insert(pairing, VecDeque::new());
        }
        self.submit(job, executor)
    }

    /// The sorted names of a job's entrants, if one of them learns. Such jobs are played in turn.
    fn learning_pairing(&self, job: &Job) -> Option<Vec<String>> {
        let entrants = &job.matchup.entrants;
        if !entrants.iter().any(|entrant| self.plan.definition.engine(&entrant.engine).learns()) {
            return None;
        }
        let mut names: Vec<String> = entrants.iter().map(|entrant| entrant.name.clone()).collect();
        names.sort();
        Some(names)
    }

    fn submit(&mut self, mut job: Job, executor: &mut impl Executor) -> Result<()> {
        let history = self.scheduler.history();
        let entrants = &job.matchup.entrants;
        if history.is_walkover(job.number, entrants) {
            return Ok(());
        }
        job.absent = history.absent_from(job.number, entrants);
        // Only the bots of built-in games have memories, so each has one opponent.
        let opponents = entrants.iter().rev();
        for (memory, (own, other)) in job.memories.iter_mut().zip(entrants.iter().zip(opponents)) {
            let engine = self.plan.definition.engine(&own.engine);
            let learnt =
                if engine.learns() { self.recorder.memory(&own.name, &other.name)? } else { None };
            *memory = learnt.or_else(|| engine.memories.get(&other.engine).cloned());
        }
        self.in_play.insert(job.number);
        executor.submit(job);
        Ok(())
    }

    fn store(&mut self, played: &PlayedPair) -> Result<()> {
        let revisions = self.scheduler.history().revision_changes.len();
        let result = PairResult::judge(played, self.plan, revisions);
        self.recorder.add(played, &result)?;
        self.early.insert(result.number, result);
        Ok(())
    }

    fn take(&mut self, played: &PlayedPair, executor: &mut impl Executor) -> Result<()> {
        let Job { number, matchup, absent, .. } = &played.job;
        let is_stale = *absent != self.scheduler.history().absent_from(*number, &matchup.entrants);
        if is_stale || !self.in_play.remove(number) {
            return Ok(());
        }
        self.scheduler.add_stand_ins(executor.take_stand_ins());
        self.store(played)?;
        let verdict = self.check_conduct(played);
        if let Some(pairing) = self.learning_pairing(&played.job) {
            match self.in_line.get_mut(&pairing).and_then(VecDeque::pop_front) {
                Some(next) => self.submit(next, executor)?,
                None => drop(self.in_line.remove(&pairing)),
            }
        }
        // The forfeit that stops a run is counted, so that it can be looked up in the report.
        if verdict.is_err() {
            self.advance(executor)?;
        }
        verdict
    }

    /// Warns of a pair's faults, and fails if they must stop the run.
    fn check_conduct(&mut self, played: &PlayedPair) -> Result<()> {
        let result = &self.early[&played.job.number];
        let execution = &self.plan.execution;
        complain(played, result, execution.strict, self.observer)?;
        if let Some(warning) = self.twins.see(played) {
            self.observer.warn(warning);
        }
        let Some(Breach { engine, game }) = self.scheduler.must_stop_at(result) else {
            return Ok(());
        };
        let mut seats = played.games[game].seats.iter().zip(&result.games[game].seats);
        let (last, _) = seats
            .find(|(_, seat)| seat.has_forfeited && result.entrants[seat.entrant].engine == engine)
            .expect("a breach is a forfeit in that game");
        let reason = format!(
            "{engine} forfeited {} in a row (`max_failures`); the last: {}{}",
            counted(execution.max_failures, "game"),
            last.exit_reason().unwrap_or_default(),
            last.exit.as_ref().map_or("", |exit| advice_on(exit.termination())),
        );
        Err(Error::Stopped { reason })
    }

    fn show(&mut self, executor: Option<String>) {
        let games = self.plan.definition.games_per_job();
        let [counted, planned, expected] = self.scheduler.pairs();
        self.observer.tell(Event::Progress(&Progress {
            games: (counted + self.early.len() as u64) * games,
            planned_games: planned.saturating_mul(games),
            expected_games: expected.saturating_mul(games),
            status: Status {
                score: self.scheduler.score(),
                phase: self.scheduler.phase(),
                executor,
            },
        }));
    }
}
