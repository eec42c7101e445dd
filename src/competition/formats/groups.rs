//! The round-robin and the gauntlet of a game that is not two seats against each other. A job is
//! then a group of engines, and every two that are to meet share about `pairs` jobs.

use std::collections::HashSet;
use std::rc::Rc;

use crate::competition::meetings::Meetings;
use crate::competition::{Competition, Played};
use crate::job::{Entrant, Matchup, PairResult, Stage};
use crate::plan::{Definition, Rotation};
use crate::stats::Solved;

/// What both formats keep.
struct Roster {
    entrants: Vec<Entrant>,
    rotation: Rotation,
    pairs: u64,
    /// These include the jobs that are handed out.
    meetings: Meetings,
}

impl Roster {
    fn of(definition: &Definition) -> Self {
        Self {
            entrants: definition.engine_names().map(Entrant::plain).collect(),
            rotation: definition.rotation(),
            pairs: definition.schedule.pairs,
            meetings: Meetings::new(definition.engines.len()),
        }
    }

    /// The engines of a job that are still in the file.
    fn engines_of(&self, pair: &PairResult) -> Vec<usize> {
        let number = |own: &Entrant| self.entrants.iter().position(|it| it.name == own.name);
        pair.entrants.iter().filter_map(number).collect()
    }

    /// The jobs that two engines have yet to share.
    fn owed(&self, engines: [usize; 2]) -> u64 {
        self.pairs.saturating_sub(self.meetings.between(engines))
    }

    fn hand_out(&mut self, group: &[usize], round: u64) -> Matchup {
        self.meetings.add(group);
        let entrants = Vec::from_iter(group.iter().map(|&engine| self.entrants[engine].clone()));
        Matchup::new(entrants, self.rotation, Stage::Main, round)
    }
}

/// Each job is a round of its own, with the engines that have met least.
pub(super) struct RoundRobin {
    roster: Roster,
    group_size: usize,
    round: u64,
    to_hand_out: u64,
    remaining: u64,
}

impl RoundRobin {
    pub(super) fn new(definition: &Definition) -> Self {
        Self {
            roster: Roster::of(definition),
            group_size: definition.players.group_size(definition.engines.len()),
            round: 0,
            to_hand_out: 0,
            remaining: 0,
        }
    }
}

impl Competition for RoundRobin {
    fn inherit(&mut self, pair: &PairResult) {
        self.roster.meetings.add(&self.roster.engines_of(pair));
        self.round = self.round.max(pair.round + 1);
    }

    fn begin(&mut self, _: &Rc<Played>) -> Solved<()> {
        let engines = 0..self.roster.entrants.len();
        let owed = engines.clone().map(|own| {
            let others = engines.clone().filter(|&other| other != own);
            others.map(|other| u128::from(self.roster.owed([own, other]))).sum::<u128>()
        });
        // A job gives each of its engines a meeting with each of the others.
        let others = self.group_size.max(2) as u128 - 1;
        let for_all = owed.clone().sum::<u128>().div_ceil(others * (others + 1));
        let for_newest = owed.max().unwrap_or(0).div_ceil(others);
        self.remaining = for_all.max(for_newest).try_into().unwrap_or(u64::MAX);
        self.to_hand_out = self.remaining;
        Ok(())
    }

    fn next(&mut self) -> Option<Matchup> {
        self.to_hand_out = self.to_hand_out.checked_sub(1)?;
        let engines = Vec::from_iter(0..self.roster.entrants.len());
        let meetings = &self.roster.meetings;
        let group = meetings.fill(Vec::new(), self.group_size, &engines, self.round, |_, _| 0);
        self.round += 1;
        Some(self.roster.hand_out(&group, self.round - 1))
    }

    fn record(&mut self, _: &PairResult) -> Solved<()> {
        self.remaining -= 1;
        Ok(())
    }

    fn remaining(&self) -> u64 {
        self.remaining
    }
}

/// Each round is one job, in which every challenger takes each seat among the same field. A
/// challenger that is added later plays the same rounds, and so the same seeds.
pub(super) struct Gauntlet {
    roster: Roster,
    challengers: Vec<usize>,
    field: Vec<usize>,
    /// The engines and rounds from before the schedule last changed.
    played: HashSet<(usize, u64)>,
    round: u64,
    in_play: u64,
}

impl Gauntlet {
    pub(super) fn new(definition: &Definition, challengers: Vec<usize>, field: Vec<usize>) -> Self {
        let roster = Roster::of(definition);
        Self { roster, challengers, field, played: HashSet::new(), round: 0, in_play: 0 }
    }

    /// A field that is larger than the seats takes them in turn.
    fn field_in(&self, round: u64) -> Vec<usize> {
        let seated = self.roster.rotation.field;
        let first = (round % self.field.len() as u64) as usize * seated;
        (first..first + seated).map(|place| self.field[place % self.field.len()]).collect()
    }

    /// The rounds that are still to be handed out, or about so many if the field has changed.
    fn rounds_owed(&self) -> u64 {
        let owed = self.field.iter().map(|&opponent| {
            let each = self.challengers.iter().map(|&own| self.roster.owed([own, opponent]));
            each.max().unwrap_or(0)
        });
        let in_all = owed.clone().fold(0, u64::saturating_add);
        owed.fold(in_all.div_ceil(self.roster.rotation.field as u64), u64::max)
    }
}

impl Competition for Gauntlet {
    fn inherit(&mut self, pair: &PairResult) {
        let engines = self.roster.engines_of(pair);
        self.roster.meetings.add(&engines);
        self.played.extend(engines.into_iter().map(|engine| (engine, pair.round)));
    }

    fn next(&mut self) -> Option<Matchup> {
        while self.rounds_owed() > 0 {
            let round = self.round;
            self.round += 1;
            let field = self.field_in(round);
            let is_due = |own: &usize| {
                !self.played.contains(&(*own, round))
                    && field.iter().any(|&opponent| self.roster.owed([*own, opponent]) > 0)
            };
            let due = Vec::from_iter(self.challengers.iter().copied().filter(is_due));
            if !due.is_empty() {
                self.in_play += 1;
                return Some(self.roster.hand_out(&[due, field].concat(), round));
            }
        }
        None
    }

    fn record(&mut self, _: &PairResult) -> Solved<()> {
        self.in_play -= 1;
        Ok(())
    }

    fn remaining(&self) -> u64 {
        self.rounds_owed().saturating_add(self.in_play)
    }
}
