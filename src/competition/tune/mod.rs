//! Tuning by tournament: a search for the best values, then matches that check them afresh.

mod race;
mod scores;
mod spsa;

use joust_core::Options;
use serde::Serialize;

use self::race::Race;
use self::scores::CandidateScores;
use self::spsa::Spsa;
use super::batch::{Batch, OpeningRange};
use super::{Competition, Next, State, all_pairings};
use crate::job::{Entrant, PairResult};
use crate::plan::{Definition, Method, RepeatRule, Seating, Tune, assignments, grid};

/// The first rounds of the later stages, far apart so that no stage repeats another's seeds.
const PROFILE_ROUND: u64 = 1 << 39;
const CONFIRMATION_ROUND: u64 = 1 << 40;
/// The values of each option that are tried around SPSA's result.
const PROFILE_VALUES: u32 = 5;

/// Values that a tuner tried.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Candidate {
    /// The value of each tuned option.
    pub options: Options,
    /// The pairs that count for it.
    pub pairs: u64,
    /// Its mean score.
    pub score: Option<f64>,
    /// The lower end of the score's 95% interval.
    pub score_low: Option<f64>,
    /// The upper end.
    pub score_high: Option<f64>,
    /// Whether it cannot be told apart from the best.
    pub tied: bool,
    /// Whether the race stopped playing it.
    pub dropped: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct TunerState {
    pub(crate) tune: Tune,
    pub(crate) best: Options,
    pub(crate) candidates: Vec<Candidate>,
    /// The entrants of the confirmation match, once the search is over.
    pub(crate) confirmation: Option<[String; 2]>,
    /// Those of the match that measures the winner against the fixed opponent again.
    pub(crate) retest: Option<[String; 2]>,
}

enum Stage {
    Spsa(Box<Spsa>),
    Comparing,
    Confirming,
    Retesting,
}

pub(super) struct Tuner {
    tune: Tune,
    pairs: u64,
    seats: Seating,
    taken_names: Vec<String>,
    repeat_rule: RepeatRule,
    /// The openings of the search, and those kept back from it.
    opening_ranges: [OpeningRange; 2],
    stage: Stage,
    batch: Batch,
    scores: CandidateScores,
    race: Option<Race>,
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
                let kept = tune.confirmation_pairs.min(count / 2);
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
            taken_names: definition.engines.iter().map(|engine| engine.name.clone()).collect(),
            opening_ranges,
            repeat_rule: definition.repeat_rule,
            stage: Stage::Comparing,
            batch: Batch::new(Vec::new(), Vec::new(), 0..0, seats),
            scores: CandidateScores::new(
                Vec::new(),
                0,
                opening_ranges[0].count,
                definition.repeat_rule,
            ),
            race: None,
            confirmation: None,
            retest: None,
            recorded: 0,
        };
        if tune.method == Method::Spsa {
            let sides = ["+", "-"].map(|sign| tuner.entrant(sign, Options::default()));
            let spsa = Spsa::new(definition, tune, sides, opening_ranges[0]);
            tuner.stage = Stage::Spsa(Box::new(spsa));
        } else {
            tuner.compare(grid(&tune.options), 0, pairs);
        }
        tuner
    }

    fn entrant(&self, suffix: &str, options: Options) -> Entrant {
        let mut name = format!("{}{suffix}", self.tune.engine);
        while self.taken_names.contains(&name) {
            name.push('\'');
        }
        Entrant { name, engine: self.tune.engine.clone(), options }
    }

    fn candidate(&self, options: &Options) -> Entrant {
        self.entrant(&format!(":{}", assignments(options.iter()).join(",")), options.clone())
    }

    /// Has these values play the fixed opponent, or each other.
    fn compare(&mut self, candidates: Vec<Options>, first_round: u64, mut rounds: u64) {
        let count = candidates.len();
        let mut entrants: Vec<Entrant> =
            candidates.iter().map(|options| self.candidate(options)).collect();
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

    /// The fixed opponent, unless that is the tuned engine with its starting values.
    fn outsider(&self) -> Option<Entrant> {
        self.tune.against.as_deref().filter(|&name| name != self.tune.engine).map(Entrant::plain)
    }

    fn is_start(&self, options: &Options) -> bool {
        self.tune.options.iter().all(|dimension| {
            options.get(&dimension.name).and_then(|value| value.as_number()) == dimension.start
        })
    }

    /// Starts a match of the winner on the openings kept back, and gives its entrants' names.
    fn check_winner(&mut self, opponent: Entrant, seats: Seating) -> [String; 2] {
        let winner = self.entrant(" (tuned)", self.scores.options(self.best()).clone());
        let names = [winner.name.clone(), opponent.name.clone()];
        let rounds = CONFIRMATION_ROUND..CONFIRMATION_ROUND + self.tune.confirmation_pairs;
        self.batch = Batch::new(vec![winner, opponent], vec![[0, 1]], rounds, seats)
            .on(self.opening_ranges[1]);
        names
    }

    fn confirm(&mut self) {
        let best = self.best();
        // Starting values that win would only draw with themselves.
        let (opponent, seats) = match self.outsider() {
            _ if !self.is_start(self.scores.options(best)) => {
                (Entrant::plain(&self.tune.engine), Seating::Swap)
            }
            Some(outsider) => (outsider, self.seats),
            None => (
                self.candidate(
                    self.scores.options(self.scores.highest(|candidate| candidate != best)),
                ),
                Seating::Swap,
            ),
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
                if let Some(outsider) =
                    self.outsider().filter(|_| !self.is_start(self.scores.options(self.best())))
                {
                    self.retest = Some(self.check_winner(outsider, self.seats));
                    self.stage = Stage::Retesting;
                }
            }
            Stage::Spsa(_) | Stage::Retesting => {}
        }
    }
}

impl Competition for Tuner {
    fn next(&mut self) -> Next {
        match &mut self.stage {
            Stage::Spsa(spsa) => spsa.next(),
            _ => self.batch.next(),
        }
    }

    fn record(&mut self, pair: &PairResult) {
        self.recorded += 1;
        if let Stage::Spsa(spsa) = &mut self.stage {
            spsa.record(pair.score);
            if spsa.remaining() == 0 {
                let result = spsa.result();
                self.profile(result);
            }
            return;
        }
        let (pairing, round) = self.batch.take_result();
        if matches!(self.stage, Stage::Comparing) {
            self.scores.add(pairing, round, pair);
        }
        if self.batch.is_over() {
            self.finish_batch();
        }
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
            Stage::Confirming => retest,
            Stage::Retesting => 0,
        };
        self.recorded + self.batch.remaining() + later
    }

    fn state(&self) -> State {
        let (best, candidates) = match &self.stage {
            Stage::Spsa(spsa) => (spsa.result(), Vec::new()),
            _ => {
                let best = self.best();
                let dropped =
                    |candidate| self.race.as_ref().is_some_and(|race| !race.is_running(candidate));
                (self.scores.options(best).clone(), self.scores.describe(best, dropped))
            }
        };
        State::Tuning(TunerState {
            tune: self.tune.clone(),
            best,
            candidates,
            confirmation: self.confirmation.clone(),
            retest: self.retest.clone(),
        })
    }

    fn status(&self) -> Option<String> {
        match (&self.stage, &self.race) {
            (Stage::Spsa(spsa), _) => Some(self.candidate(&spsa.result()).name),
            (Stage::Comparing, race) => {
                race.as_ref().map(|race| format!("{} values left", race.runners().count()))
            }
            _ => Some("confirming".to_owned()),
        }
    }
}

#[cfg(test)]
mod tests;
