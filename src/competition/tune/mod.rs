//! Tuning by tournament: a search for the best values, then matches that check them afresh.

mod candidate;
mod effects;
mod inherited;
mod model;
mod names;
mod race;
mod scores;
mod spsa;

use std::collections::BTreeMap;

use joust_core::{Options, Value};

pub use self::candidate::Candidate;
use self::effects::Effects;
use self::inherited::Inherited;
use self::model::Model;
use self::names::Names;
use self::race::Race;
use self::scores::CandidateScores;
use self::spsa::Spsa;
use super::batch::{Batch, OpeningRange};
use super::{Competition, Next, State, all_pairings};
use crate::job::{Entrant, PairResult};
use crate::plan::{Definition, Method, RepeatRule, Seating, Tune, grid};
use crate::stats::{Solved, Unsolved};

/// The first rounds of the later stages, far apart so that no stage repeats another's seeds.
const PROFILE_ROUND: u64 = 1 << 39;
const CONFIRMATION_ROUND: u64 = 1 << 40;
/// The values of each option that are tried around SPSA's result.
const PROFILE_VALUES: u32 = 5;

#[derive(Clone, Debug)]
pub(crate) struct TunerState {
    pub(crate) tune: Tune,
    pub(crate) best: Options,
    pub(crate) candidates: Vec<Candidate>,
    /// The names under which they play.
    pub(crate) entrants: Vec<String>,
    pub(crate) intervals: BTreeMap<String, [Value; 2]>,
    pub(crate) no_effect: Vec<String>,
    /// The entrants of the confirmation match, once the search is over.
    pub(crate) confirmation: Option<[String; 2]>,
    /// Those of the match that measures the winner against the fixed opponent again.
    pub(crate) retest: Option<[String; 2]>,
}

enum Stage {
    Spsa(Box<Spsa>),
    Modelling,

    Comparing,
    Confirming,
    Retesting,
}

pub(super) struct Tuner {
    tune: Tune,
    pairs: u64,
    seats: Seating,
    names: Names,
    start: Options,
    repeat_rule: RepeatRule,
    /// The openings of the search, and those kept back from it.
    opening_ranges: [OpeningRange; 2],
    stage: Stage,
    batch: Batch,
    scores: CandidateScores,
    race: Option<Race>,
    model: Option<Model>,
    effects: Effects,
    /// The pairs from before the file changed, which come first.
    inherited_pairs: u64,
    inherited: Inherited,
    confirmation: Option<[String; 2]>,
    retest: Option<[String; 2]>,
    recorded: u64,
}

impl Tuner {
    pub(super) fn new(definition: &Definition, tune: &Tune) -> Self {
        let opening_ranges = match definition.openings.count {
            None => [OpeningRange::WHOLE_BOOK; 2],
            Some(1) => [OpeningRange { first: 0, count: 1 }; 2],
            Some(count) => {
                let kept = tune.openings_kept().min(count / 2);
                [
                    OpeningRange { first: 0, count: count - kept },
                    OpeningRange { first: count - kept, count: kept },
                ]
            }
        };
        let (pairs, seats) = (definition.schedule.pairs, definition.schedule.seats);
        let mut tuner = Self {
            tune: tune.clone(),
            pairs,
            seats,
            names: Names::new(definition, &tune.engine),
            start: definition.engine(&tune.engine).options.clone(),
            opening_ranges,
            repeat_rule: definition.repeat_rule,
            stage: Stage::Comparing,
            batch: Batch::new(Vec::new(), Vec::new(), 0..0, seats),
            scores: CandidateScores::new(
                Vec::new(),
                0,
                opening_ranges[0].count,
                definition.repeat_rule,
                tune.measure,
            ),
            race: None,
            model: None,
            effects: Effects::new(&tune.options),
            inherited_pairs: definition.inherited_pairs,
            inherited: Inherited::default(),
            confirmation: None,
            retest: None,
            recorded: 0,
        };
        if tune.method == Method::Spsa {
            let sides = ["+", "-"].map(|sign| tuner.names.entrant(sign, Options::default()));
            let spsa = Spsa::new(definition, tune, sides, opening_ranges[0]);
            tuner.stage = Stage::Spsa(Box::new(spsa));
        } else if tune.method == Method::Model {
            tuner.model =
                Some(Model::new(definition, tune, tuner.names.clone(), opening_ranges[0]));
            tuner.stage = Stage::Modelling;
        } else {
            tuner.compare(grid(&tune.options), 0, pairs);
            let rounds = 0..pairs.min(2 * tuner.inherited_pairs);
            tuner.inherited = Inherited::new(tuner.batch.entrants(), rounds, definition.seed);
        }
        if tuner.inherited_pairs == 0 {
            tuner.model.iter_mut().for_each(Model::begin);
        }
        tuner
    }

    fn inherit(&mut self, pair: &PairResult) {
        self.recorded += 1;
        if let Some(model) = &mut self.model {
            model
                .inherit(pair)
                .iter()
                .for_each(|sides| self.effects.see(sides.each_ref().map(Option::as_ref), pair));
        } else if let Some((pairing, round)) = self.inherited.add(pair) {
            self.count(pairing, round, pair);
        }
        if self.recorded < self.inherited_pairs {
            return;
        }
        self.batch.leave_out(std::mem::take(&mut self.inherited).into_jobs());
        self.model.iter_mut().for_each(Model::begin);
        if self.batch.is_over() && self.model.as_ref().is_none_or(|model| model.remaining() == 0) {
            self.confirm();
        }
    }

    fn count(&mut self, pairing: [usize; 2], round: u64, pair: &PairResult) {
        self.scores.add(pairing, round, pair);
        self.effects.see(self.scores.sides(pairing), pair);
    }

    /// Has these values play the fixed opponent, or each other.
    fn compare(&mut self, candidates: Vec<Options>, first_round: u64, mut rounds: u64) {
        let count = candidates.len();
        let mut entrants: Vec<Entrant> =
            candidates.iter().map(|options| self.names.candidate(options)).collect();
        let pairings = if self.tune.method == Method::RoundRobin {
            all_pairings(count)
        } else {
            entrants.push(Entrant::plain(self.tune.against.as_ref().unwrap_or(&self.tune.engine)));
            (0..count).map(|candidate| [candidate, count]).collect()
        };
        if self.tune.method == Method::Race {
            rounds =
                self.race.insert(Race::new(&self.tune.options, self.pairs)).next_stage().max(1);
        }
        self.scores = CandidateScores::new(
            candidates,
            first_round,
            self.opening_ranges[0].count,
            self.repeat_rule,
            self.tune.measure,
        );
        self.batch = Batch::new(entrants, pairings, first_round..first_round + rounds, self.seats)
            .on(self.opening_ranges[0]);
        self.stage = Stage::Comparing;
    }

    /// The pairs that go into showing how much each option matters around SPSA's result.
    fn profile_pairs(&self) -> u64 {
        self.pairs.div_ceil(4)
    }

    fn profile(&mut self, result: Options) {
        let mut candidates = vec![result.clone()];
        for dimension in &self.tune.options {
            for index in 0..PROFILE_VALUES {
                let mut varied = result.clone();
                varied.set(
                    &dimension.name,
                    dimension.value(dimension.at(f64::from(index) / f64::from(PROFILE_VALUES - 1))),
                );
                if !candidates.contains(&varied) {
                    candidates.push(varied);
                }
            }
        }
        let rounds = self.profile_pairs().div_ceil(candidates.len() as u64);
        self.compare(candidates, PROFILE_ROUND, rounds);
    }

    fn best(&self) -> usize {
        match &self.race {
            Some(race) => race.leader(&self.scores),
            None if self.tune.method == Method::Spsa => 0,
            None => self.scores.highest(|_| true),
        }
    }

    fn pick(&self) -> Options {
        match (&self.stage, &self.model) {
            (Stage::Spsa(spsa), _) => spsa.result(),
            (_, Some(model)) => model.best(),
            _ => self.scores.options(self.best()).clone(),
        }
    }

    fn runner_up(&self) -> Options {
        self.model.as_ref().map_or_else(
            || {
                let best = self.best();
                self.scores.options(self.scores.highest(|candidate| candidate != best)).clone()
            },
            Model::runner_up,
        )
    }

    /// The fixed opponent, unless that is the tuned engine with its starting values.
    fn outsider(&self) -> Option<Entrant> {
        self.tune.against.as_deref().filter(|&name| name != self.tune.engine).map(Entrant::plain)
    }

    fn is_start(&self, options: &Options) -> bool {
        self.tune.options.iter().all(|dimension| {
            options.get(&dimension.name).is_some_and(|value| dimension.is_start(value, &self.start))
        })
    }

    /// Starts a match of the winner on the openings kept back, and gives its entrants' names.
    fn check_winner(&mut self, opponent: Entrant, seats: Seating) -> [String; 2] {
        let earlier = self.tune.extension.map_or(0, |extension| extension.number);
        let suffix =
            if earlier == 0 { " (tuned)".to_owned() } else { format!(" (tuned {})", earlier + 1) };
        let winner = self.names.entrant(&suffix, self.pick());
        let names = [winner.name.clone(), opponent.name.clone()];
        let first = (earlier + 1) * CONFIRMATION_ROUND;
        let rounds = first..first + self.tune.confirmation_pairs;
        self.batch = Batch::new(vec![winner, opponent], vec![[0, 1]], rounds, seats)
            .on(self.opening_ranges[1]);
        names
    }

    fn confirm(&mut self) {
        // Starting values that win would only draw with themselves.
        let (opponent, seats) = match self.outsider() {
            _ if !self.is_start(&self.pick()) => (Entrant::plain(&self.tune.engine), Seating::Swap),
            Some(outsider) => (outsider, self.seats),
            None => (self.names.candidate(&self.runner_up()), Seating::Swap),
        };
        self.confirmation = Some(self.check_winner(opponent, seats));
        self.stage = Stage::Confirming;
    }

    fn finish_batch(&mut self) {
        match self.stage {
            Stage::Comparing => {
                let further = self.race.as_mut().map(|race| {
                    race.drop_trailing(&self.scores);
                    (
                        race.next_stage(),
                        race.runners().map(|runner| [runner, self.scores.len()]).collect(),
                    )
                });
                match further {
                    Some((rounds @ 1.., pairings)) => {
                        let first = self.batch.rounds().end;
                        self.batch.restart(pairings, first..first + rounds);
                    }
                    _ => self.confirm(),
                }
            }
            Stage::Confirming => {
                if let Some(outsider) = self.outsider().filter(|_| !self.is_start(&self.pick())) {
                    self.retest = Some(self.check_winner(outsider, self.seats));
                    self.stage = Stage::Retesting;
                }
            }
            Stage::Spsa(_) | Stage::Modelling | Stage::Retesting => {}
        }
    }
}

impl Competition for Tuner {
    fn next(&mut self) -> Next {
        match (&mut self.stage, &mut self.model) {
            (Stage::Spsa(spsa), _) => spsa.next(),
            (Stage::Modelling, Some(model)) => model.next(),
            _ => self.batch.next(),
        }
    }

    fn resume(&mut self, pair: &PairResult) -> bool {
        if self.recorded < self.inherited_pairs {
            self.inherit(pair);
            return true;
        }
        let Next::Play(matchup) = self.next() else { return false };
        // Another machine may round differently, and the model learns from whatever was played.
        let is_due = pair.is_of(&matchup) || matches!(self.stage, Stage::Modelling);
        is_due.then(|| self.record(pair)).is_some()
    }

    fn record(&mut self, pair: &PairResult) {
        self.recorded += 1;
        if let (Stage::Modelling, Some(model)) = (&self.stage, &mut self.model) {
            model
                .record(pair)
                .iter()
                .for_each(|sides| self.effects.see(sides.each_ref().map(Option::as_ref), pair));
            if model.remaining() == 0 {
                self.confirm();
            }
            return;
        }
        if let Stage::Spsa(spsa) = &mut self.stage {
            spsa.record(pair);
            if spsa.remaining() == 0 {
                let result = spsa.result();
                self.profile(result);
            }
            return;
        }
        let (pairing, round) = self.batch.take_result();
        if matches!(self.stage, Stage::Comparing) {
            self.count(pairing, round, pair);
        }
        if self.batch.is_over() {
            self.finish_batch();
        }
    }

    fn failure(&self) -> Option<Unsolved> {
        self.model.as_ref()?.failure
    }

    fn is_over(&self) -> bool {
        matches!(self.stage, Stage::Confirming | Stage::Retesting) && self.batch.is_over()
    }

    fn planned(&self) -> u64 {
        let confirmation = self.tune.confirmation_pairs;
        let retest = if self.outsider().is_some() && !self.is_over() { confirmation } else { 0 };
        let later = match &self.stage {
            Stage::Spsa(spsa) => spsa.remaining() + self.profile_pairs() + confirmation + retest,
            Stage::Comparing => self.race.as_ref().map_or(0, Race::unspent) + confirmation + retest,
            Stage::Modelling => {
                self.model.as_ref().map_or(0, Model::remaining) + confirmation + retest
            }
            Stage::Confirming => retest,
            Stage::Retesting => 0,
        };
        self.recorded + self.batch.remaining() + later
    }

    fn state(&self) -> Solved<State> {
        let dropped =
            |candidate| self.race.as_ref().is_some_and(|race| !race.is_running(candidate));
        let (candidates, intervals) = match &self.model {
            Some(model) => model.describe(),
            None => (self.scores.describe(self.best(), dropped)?, BTreeMap::new()),
        };
        let entrants =
            candidates.iter().map(|candidate| self.names.candidate(&candidate.options).name);
        Ok(State::Tuning(Box::new(TunerState {
            tune: self.tune.clone(),
            best: self.pick(),
            entrants: entrants.collect(),
            candidates,
            intervals,
            no_effect: self.effects.options_without(),
            confirmation: self.confirmation.clone(),
            retest: self.retest.clone(),
        })))
    }

    fn status(&self) -> Option<String> {
        match (&self.stage, &self.race) {
            (Stage::Spsa(_) | Stage::Modelling, _) => Some(self.names.candidate(&self.pick()).name),
            (Stage::Comparing, race) => {
                race.as_ref().map(|race| format!("{} values left", race.runners().count()))
            }
            _ => Some("confirming".to_owned()),
        }
    }
}

#[cfg(test)]
mod tests;
