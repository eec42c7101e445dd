//! A run's jobs in order: first those that it inherited, and then those of its competition.

use std::collections::VecDeque;
use std::rc::Rc;

use joust_core::Seed;

use super::forfeits::{ForfeitPolicy, Penalty};
use super::running_score::RunningScore;
use super::{Breach, Competition, Phase, Played, Score};
use crate::history::{History, StandIn, Withdrawal};
use crate::job::{Job, Matchup, PairResult};
use crate::plan::{Definition, Players};
use crate::stats::Solved;

/// Numbers the jobs, counts their results in that order, and keeps the run's history up to date.
pub(crate) struct Scheduler {
    competition: Box<dyn Competition>,
    history: History,
    seed: Seed,
    players: Players,
    /// The lines of the book that come before its generated openings, or 0 if it has none.
    lines: u64,
    forfeits: ForfeitPolicy,
    score: Option<RunningScore>,
    /// The inherited jobs so far. The competition gets them once they are all in.
    played: Option<Played>,
    /// The inherited jobs that are to be played again.
    owed: VecDeque<(u64, Matchup)>,
    issued: u64,
    counted: u64,
}

impl Scheduler {
    /// A scheduler before the run's first pair. The stored pairs go to [`Self::follow`].
    pub(crate) fn new(
        definition: &Definition,
        history: History,
        max_failures: u64,
    ) -> Solved<Self> {
        let gaps = history.gaps.range(..history.inherited);
        let owed = gaps.filter_map(|(&number, gap)| Some((number, gap.clone()?))).collect();
        let mut scheduler = Self {
            competition: super::of(definition, &history),
            seed: definition.seed,
            players: definition.players,
            lines: definition.openings.first_generated().unwrap_or(0),
            forfeits: ForfeitPolicy::new(definition, max_failures),
            score: RunningScore::of(definition),
            played: Some(Played::default()),
            owed,
            issued: history.inherited,
            counted: 0,
            history,
        };
        scheduler.pass_gaps()?;
        Ok(scheduler)
    }

    /// The next job, unless there is none or it depends on results that are still out.
    pub(crate) fn next(&mut self) -> Option<Job> {
        let (number, matchup) = match self.owed.pop_front() {
            Some(owed) => owed,
            None if self.played.is_some() => return None,
            None => {
                let matchup = self.competition.next()?;
                self.issued += 1;
                (self.issued - 1, matchup)
            }
        };
        let mut opening = self.competition.opening(&matchup);
        // Wherever in the book two entrants begin, they play all its lines first.
        if matchup.round < self.lines {
            opening %= self.lines;
        }
        Some(Job::new(number, matchup, opening, self.seed, self.players))
    }

    /// Counts the next stored pair, unless it is not of the job that is due.
    pub(crate) fn follow(&mut self, pair: &PairResult) -> Solved<bool> {
        if pair.number >= self.history.inherited
            && !self.next().is_some_and(|job| pair.is_of(&job.matchup))
        {
            return Ok(false);
        }
        self.count(pair).map(|()| true)
    }

    /// Counts the result that is next in order.
    pub(crate) fn count(&mut self, pair: &PairResult) -> Solved<()> {
        self.owed.retain(|&(number, _)| number != pair.number);
        self.history.gaps.remove(&pair.number);
        self.withdraw_for_forfeits(pair);
        self.tell_withdrawals();
        if let Some(score) = &mut self.score {
            score.add(pair);
        }
        match &mut self.played {
            Some(played) => {
                self.competition.inherit(pair);
                played.add(pair);
            }
            None => self.competition.record(pair)?,
        }
        self.counted += 1;
        self.pass_gaps()
    }

    /// Passes the numbers that stay empty, and begins the competition after the inherited pairs.
    fn pass_gaps(&mut self) -> Solved<()> {
        while self.counted < self.history.inherited {
            if !self.history.stays_empty(self.counted) {
                return Ok(());
            }
            self.tell_withdrawals();
            self.counted += 1;
        }
        match self.played.take() {
            Some(played) => self.competition.begin(&Rc::new(played)),
            None => Ok(()),
        }
    }

    fn withdraw_for_forfeits(&mut self, pair: &PairResult) {
        if self.forfeits.penalty == Penalty::Withdraw
            && !self.history.is_walkover(pair.number, &pair.entrants)
            && let Some(Breach { engine, game }) = self.forfeits.see(pair)
            && pair.number >= self.history.max_failures_since
            && !self.history.is_withdrawn(&engine)
        {
            let withdrawal =
                Withdrawal { engine, pair: pair.number, game: game as u64, former_limit: None };
            self.history.withdrawals.push(withdrawal);
        }
    }

    fn tell_withdrawals(&mut self) {
        for withdrawal in &self.history.withdrawals {
            if withdrawal.pair == self.counted {
                self.competition.withdraw(&withdrawal.engine);
            }
        }
    }

    /// Sees a pair as soon as it has finished, and gives the forfeit that must stop the run, if any.
    pub(crate) fn must_stop_at(&mut self, pair: &PairResult) -> Option<Breach> {
        if self.forfeits.penalty == Penalty::Stop { self.forfeits.see(pair) } else { None }
    }

    /// The number of the pair that is to be counted next.
    pub(crate) fn counted(&self) -> u64 {
        self.counted
    }

    fn has_ended(&self) -> bool {
        self.played.is_none() && self.competition.remaining() == 0
    }

    pub(crate) fn is_over(&self) -> bool {
        self.has_ended() && self.counted >= self.history.counted_before_repair
    }

    /// Whether the competition has ended before pairs that counted until a repair.
    pub(crate) fn has_ended_early(&self) -> bool {
        self.has_ended() && !self.is_over()
    }

    /// The pairs that it has counted, and how many it will have at most and probably.
    pub(crate) fn pairs(&self) -> [u64; 3] {
        let inherited = self.history.pairs_below(self.counted.max(self.history.inherited));
        [
            self.history.pairs_below(self.counted),
            inherited.saturating_add(self.competition.remaining()),
            inherited.saturating_add(self.competition.expected()),
        ]
    }

    pub(crate) fn score(&self) -> Option<Score> {
        self.score.as_ref()?.so_far()
    }

    pub(crate) fn phase(&self) -> Option<Phase> {
        self.competition.phase()
    }

    /// The history so far. Its outcome is as old as the last call of [`Self::sum_up`].
    pub(crate) fn add_stand_ins(&mut self, stand_ins: Vec<StandIn>) {
        self.history.stand_ins.extend(stand_ins);
    }

    pub(crate) fn history(&self) -> &History {
        &self.history
    }

    /// Brings the history's outcome up to the counted pairs. For a tuner this takes some time.
    pub(crate) fn sum_up(&mut self) -> Solved<&History> {
        self.history.is_complete = self.is_over();
        self.history.outcome = self.competition.outcome()?;
        Ok(&self.history)
    }
}
