//! Owns a run's state: asks the competition for jobs, and feeds it results in job order.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::time::Duration;

use tokio::time::MissedTickBehavior;

use super::forfeits::ForfeitMonitor;
use super::walkover::{absentee, walkover};
use super::{Ending, Event, Executor, Observer, Progress, Warning};
use crate::competition::{Competition, Next, Withdrawal};
use crate::error::{Error, Result};
use crate::job::{Job, PairResult, PlayedPair};
use crate::plan::Plan;
use crate::store::Recorder;
use crate::system::cancel::Canceller;
use crate::system::log::Log;

const COMMIT_INTERVAL: Duration = Duration::from_millis(50);
/// How many jobs may be handed out beyond the oldest unfinished one, on top of those in play.
const RUN_AHEAD: u64 = 4096;

pub(crate) struct Dispatcher<'a, 'o> {
    plan: &'a Plan,
    recorder: &'a mut Recorder,
    competition: Box<dyn Competition>,
    issued: u64,
    counted: u64,
    /// Stored results that wait for an earlier one.
    early: BTreeMap<u64, PairResult>,
    /// The jobs that the executor holds.
    in_play: HashMap<u64, Job>,
    /// For each pairing with a learner that has a job in play, its further jobs.
    in_line: HashMap<[String; 2], VecDeque<Job>>,
    /// In a contest, the jobs that are not counted yet, which a withdrawal may still settle.
    open: HashMap<u64, Job>,
    forfeits: ForfeitMonitor,
    observer: &'a mut Observer<'o>,
}

impl<'a, 'o> Dispatcher<'a, 'o> {
    pub(crate) fn resume(
        plan: &'a Plan,
        recorder: &'a mut Recorder,
        observer: &'a mut Observer<'o>,
    ) -> Result<Self> {
        let store = &recorder.store;
        let (competition, early) = (store.replay(|_, _| {})?, store.early_results()?);
        let counted = store.counted;
        observer.tell_earlier_pairs(store)?;
        for withdrawal in competition.withdrawals() {
            plan.withdrawn.add(&withdrawal.engine);
        }
        let (in_play, in_line, open, forfeits) = Default::default();
        Ok(Self {
            plan,
            recorder,
            competition,
            issued: counted,
            counted,
            early,
            in_play,
            in_line,
            open,
            forfeits,
            observer,
        })
    }

    pub(crate) fn is_over(&self) -> bool {
        self.competition.is_over()
    }

    pub(crate) fn most_jobs(&self) -> u64 {
        self.competition.planned()
    }

    pub(crate) async fn run(
        mut self,
        mut executor: impl Executor,
        canceller: &Canceller,
        log: &Log,
    ) -> Result<()> {
        let outcome = self.play(&mut executor, canceller, log).await;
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
            if self.is_over() {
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

    fn commit(&mut self) -> Result<()> {
        let first_new = self.recorder.store.counted;
        self.recorder.commit(self.counted)?;
        self.observer.tell_new_pairs(&self.recorder.store, first_new)
    }

    /// Counts the results that are next in order, and hands out jobs while there is room.
    fn advance(&mut self, executor: &mut impl Executor) -> Result<()> {
        while !self.is_over() {
            // Even if it was played, so that the store is the same at any concurrency.
            if let Some(job) = self.open.get(&self.counted)
                && let Some(played) = walkover(job, self.plan)?
            {
                let result = PairResult::judge(&played, self.plan);
                self.recorder.add(&played, &result)?;
                self.early.insert(self.counted, result);
            }
            if self.counted < self.issued
                && let Some(result) = self.early.remove(&self.counted)
            {
                self.open.remove(&self.counted);
                self.competition.record(&result);
                self.competition.failure().map_or(Ok(()), Err)?;
                self.announce_withdrawal();
                self.counted += 1;
                continue;
            }
            let far_ahead =
                self.issued - self.counted >= RUN_AHEAD + 4 * executor.capacity() as u64;
            if self.in_play.len() >= executor.capacity() || far_ahead {
                break;
            }
            let Next::Play(matchup) = self.competition.next() else { break };
            let job = Job::new(self.issued, *matchup, self.plan.definition.seed);
            self.issued += 1;
            if self.plan.definition.contest.is_some() {
                self.open.insert(job.number, job.clone());
                if absentee(&job, self.plan).is_some() {
                    continue;
                }
            }
            // A pair that was played again may have ended differently, and so changed the later jobs.
            if self.early.contains_key(&job.number) && self.recorder.holds(&job)? {
                continue;
            }
            self.early.remove(&job.number);
            match self.learning_pairing(&job) {
                Some(pairing) if self.in_line.contains_key(&pairing) => {
                    self.in_line.entry(pairing).or_default().push_back(job)
                }
                pairing => {
                    self.in_line.extend(pairing.map(|pairing| (pairing, VecDeque::new())));
                    self.submit(job, executor)?;
                }
            }
        }
        Ok(())
    }

    fn announce_withdrawal(&mut self) {
        if let Some(Withdrawal { engine, pair, .. }) = self.competition.withdrawals().last()
            && self.plan.withdrawn.add(engine)
        {
            self.observer.warn(Warning::Withdrawn { engine: engine.clone(), pair: *pair });
        }
    }

    fn learning_pairing(&self, job: &Job) -> Option<[String; 2]> {
        let entrants = &job.matchup.entrants;
        entrants.iter().any(|entrant| self.plan.definition.engine(&entrant.engine).learns()).then(
            || {
                let mut names = entrants.each_ref().map(|entrant| entrant.name.clone());
                names.sort();
                names
            },
        )
    }

    fn submit(&mut self, mut job: Job, executor: &mut impl Executor) -> Result<()> {
        let [first, second] = &job.matchup.entrants;
        for (memory, [own, other]) in
            job.memories.iter_mut().zip([[first, second], [second, first]])
        {
            let engine = self.plan.definition.engine(&own.engine);
            let learnt =
                if engine.learns() { self.recorder.memory(&own.name, &other.name)? } else { None };
            *memory = learnt.or_else(|| engine.memories.get(&other.engine).cloned());
        }
        self.in_play.insert(job.number, job.clone());
        executor.submit(job);
        Ok(())
    }

    fn take(&mut self, played: &PlayedPair, executor: &mut impl Executor) -> Result<()> {
        let Some(job) = self.in_play.remove(&played.job.number) else { return Ok(()) };
        if absentee(&job, self.plan).is_some() {
            return Ok(());
        }
        let result = PairResult::judge(played, self.plan);
        self.recorder.add(played, &result)?;
        let verdict = self.forfeits.see(played, &result, self.plan, self.observer);
        self.early.insert(job.number, result);
        if let Some(pairing) = self.learning_pairing(&job) {
            match self.in_line.get_mut(&pairing).and_then(VecDeque::pop_front) {
                Some(next) => self.submit(next, executor)?,
                None => drop(self.in_line.remove(&pairing)),
            }
        }
        // So that the forfeit that stops a run can be looked up in its report.
        if verdict.is_err() {
            self.advance(executor)?;
        }
        verdict
    }

    fn show(&mut self, executor: Option<String>) {
        let games = u64::from(self.plan.definition.schedule.seats.games());
        let status: Vec<String> = self.competition.status().into_iter().chain(executor).collect();
        self.observer.tell(Event::Progress(&Progress {
            games: (self.counted + self.early.len() as u64) * games,
            planned_games: self.competition.planned().saturating_mul(games),
            expected_games: self.competition.expected().saturating_mul(games),
            status: status.join(", "),
        }));
    }
}
