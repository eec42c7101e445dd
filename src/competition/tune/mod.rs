//! Tuning by tournament: a search for the best values, then matches that check them afresh.

mod comparison;
mod curve;
mod effects;
mod model;
mod race;
mod round_robin;
mod scores;
mod spsa;

use std::ops::Range;
use std::rc::Rc;

use joust_core::{Options, Seed};

use self::comparison::Comparison;
use super::gauge::Gauge;
use super::{Batch, Competition, Phase, Played};
use crate::history::{Extension, Findings, History, Outcome, TunerState};
use crate::job::{Entrant, Matchup, PairResult, Stage};
use crate::plan::{Definition, Measuring, Method, Rotation, Tune, assignments};
use crate::stats::Solved;

/// The first rounds of the later stages, far apart so that no stage repeats another's seeds.
const PROFILE_ROUND: u64 = 1 << 39;
const CONFIRMATION_ROUND: u64 = 1 << 40;

/// The stage that a round of a tuning belongs to.
pub(crate) fn tuning_stage(round: u64) -> Stage {
    match round {
        ..PROFILE_ROUND => Stage::Search,
        PROFILE_ROUND..CONFIRMATION_ROUND => Stage::Profile,
        CONFIRMATION_ROUND.. => Stage::Confirmation,
    }
}

/// A way to search for the best values: a competition between candidates that ends with a pick.
trait TuningMethod: Competition {
    /// The best values by the results so far.
    fn pick(&self) -> Options;

    /// Other values to check the pick against, where it is the engine's starting values.
    fn runner_up(&self) -> Options;

    fn findings(&self) -> Solved<Findings>;
}

/// What a tuning method is asked to do.
#[derive(Clone)]
struct Search {
    tune: Tune,
    /// It goes by the tuning's own measure.
    gauge: Gauge,
    pairs: u64,
    rotation: Rotation,
    seed: Seed,
    /// The names of the file's engines, which no candidate may have.
    taken_names: Vec<String>,
    /// The tuned engine's own options.
    start: Options,
    /// The positions in the book that the search plays.
    openings: Range<u64>,
    /// No round of the search from this one on has been played.
    inherited: u64,
    /// Where the run stood when its file last changed.
    extension: Extension,
}

impl Search {
    fn method(&self) -> Box<dyn TuningMethod> {
        match self.tune.method {
            Method::Sweep => Box::new(Comparison::sweep(self)),
            Method::RoundRobin => Box::new(round_robin::RoundRobin::new(self)),
            Method::Race => Box::new(race::Race::new(self)),
            Method::Spsa => Box::new(spsa::Spsa::new(self)),
            Method::Model => Box::new(model::Model::new(self)),
        }
    }

    /// The opponent of every candidate. Without one, they play each other.
    fn opponent(&self) -> Option<Entrant> {
        self.tune.against.as_deref().map(Entrant::plain)
    }

    /// The fixed opponent, unless that is the tuned engine with its starting values.
    fn outsider(&self) -> Option<Entrant> {
        self.opponent().filter(|opponent| opponent.engine != self.tune.engine)
    }

    /// The tuned engine with these values, under its own name and a suffix.
    fn entrant(&self, suffix: &str, options: Options) -> Entrant {
        let mut name = format!("{}{suffix}", self.tune.engine);
        while self.taken_names.contains(&name) {
            name.push('\'');
        }
        Entrant { name, engine: self.tune.engine.clone(), options }
    }

    /// The tuned engine with these values, named after them. With none it is the engine itself.
    fn candidate(&self, options: &Options) -> Entrant {
        if options.is_empty() {
            return Entrant::plain(&self.tune.engine);
        }
        self.entrant(&format!(":{}", assignments(options.iter()).join(",")), options.clone())
    }

    fn is_start(&self, options: &Options) -> bool {
        self.tune.options.iter().all(|dimension| {
            options.get(&dimension.name).is_some_and(|value| dimension.is_start(value, &self.start))
        })
    }

    fn phase(&self, pick: &Options) -> Phase {
        Phase::Searching { pick: self.candidate(pick).name }
    }
}

pub(super) struct Tuner {
    search: Search,
    method: Box<dyn TuningMethod>,
    /// The positions in the book that are kept back from the search.
    kept_openings: Range<u64>,
    /// The confirmation match and then any retest, once the search is over.
    checks: Vec<Batch>,
}

impl Tuner {
    pub(super) fn new(definition: &Definition, history: &History, tune: &Tune) -> Self {
        let kept =
            history.extension.as_ref().map_or(tune.confirmation_pairs, |it| it.openings_kept);
        // Where openings have no end, the rounds of each stage are a stream of their own.
        let (openings, kept_openings) = match definition.openings.finite_lines() {
            None => (0..u64::MAX, 0..u64::MAX),
            Some(1) => (0..1, 0..1),
            Some(count) => {
                let first_kept = count - kept.min(count / 2);
                (0..first_kept, first_kept..count)
            }
        };
        let search = Search {
            tune: tune.clone(),
            gauge: Gauge::new(Measuring { measure: Some(tune.measure), ..definition.measuring }),
            pairs: definition.schedule.pairs,
            rotation: definition.rotation(),
            seed: definition.seed,
            taken_names: definition.engine_names().map(str::to_owned).collect(),
            start: definition.engine(&tune.engine).options.clone(),
            openings,
            inherited: history.inherited,
            extension: history.extension.clone().unwrap_or_default(),
        };
        Self { method: search.method(), search, kept_openings, checks: Vec::new() }
    }

    fn check_rounds(&self) -> Range<u64> {
        let first = (self.search.extension.number + 1) * CONFIRMATION_ROUND;
        first..first + self.search.tune.confirmation_pairs
    }

    /// Ends the search with a pick, and sets up the matches that check it.
    fn confirm(&mut self, pick: Options, runner_up: Entrant) {
        let search = &self.search;
        let mut opponents = Vec::new();
        // Starting values that win would only draw with themselves.
        if !search.is_start(&pick) {
            opponents.push((Entrant::plain(&search.tune.engine), search.rotation.among_equals()));
        }
        opponents.extend(search.outsider().map(|outsider| (outsider, search.rotation)));
        if opponents.is_empty() {
            opponents.push((runner_up, search.rotation.among_equals()));
        }
        let suffix = match self.search.extension.number {
            0 => " (tuned)".to_owned(),
            earlier => format!(" (tuned {})", earlier + 1),
        };
        let winner = search.entrant(&suffix, pick);
        for (opponent, rotation) in opponents {
            let mut check = Batch::new(vec![winner.clone(), opponent], rotation);
            check.play(vec![[0, 1]], Stage::Confirmation, self.check_rounds());
            self.checks.push(check);
        }
    }

    fn confirm_if_due(&mut self) {
        if self.checks.is_empty() && self.method.remaining() == 0 {
            let runner_up = self.search.candidate(&self.method.runner_up());
            self.confirm(self.method.pick(), runner_up);
        }
    }

    /// The check that is being played.
    fn open_check(&mut self) -> Option<&mut Batch> {
        self.checks.iter_mut().find(|check| check.remaining() > 0)
    }
}

impl Competition for Tuner {
    fn inherit(&mut self, pair: &PairResult) {
        if pair.stage != Stage::Confirmation {
            return self.method.inherit(pair);
        }
        // A pick that has begun its confirmation stands.
        if self.checks.is_empty() && self.check_rounds().contains(&pair.round) {
            self.confirm(pair.entrants[0].options.clone(), pair.entrants[1].clone());
        }
    }

    fn begin(&mut self, played: &Rc<Played>) -> Solved<()> {
        self.method.begin(played)?;
        self.confirm_if_due();
        self.checks.iter_mut().try_for_each(|check| check.begin(played))
    }

    fn next(&mut self) -> Option<Matchup> {
        if self.checks.is_empty() { self.method.next() } else { self.open_check()?.next() }
    }

    fn record(&mut self, pair: &PairResult) -> Solved<()> {
        if let Some(check) = self.open_check() {
            return check.record(pair);
        }
        self.method.record(pair)?;
        self.confirm_if_due();
        Ok(())
    }

    fn remaining(&self) -> u64 {
        if !self.checks.is_empty() {
            return self.checks.iter().map(Batch::remaining).sum();
        }
        let checks = 1 + u64::from(self.search.outsider().is_some());
        self.method.remaining() + checks * self.search.tune.confirmation_pairs
    }

    fn opening(&self, matchup: &Matchup) -> u64 {
        let is_check = matchup.stage == Stage::Confirmation;
        let openings = if is_check { &self.kept_openings } else { &self.search.openings };
        let count = openings.end - openings.start;
        // Each pass has positions of its own, so that it gets other random moves after the lines.
        let lines = self.kept_openings.end;
        let pass = (matchup.round / count) % (u64::MAX / lines);
        pass * lines + openings.start + matchup.round % count
    }

    fn outcome(&self) -> Solved<Outcome> {
        let findings = self.method.findings()?;
        let entrants = findings.candidates.iter().map(|it| self.search.candidate(&it.options).name);
        let names_in = |check: &Batch| [0, 1].map(|index| check.entrants()[index].name.clone());
        Ok(Outcome::Tuning(Box::new(TunerState {
            pick: match self.checks.first() {
                Some(confirmation) => confirmation.entrants()[0].options.clone(),
                None => self.method.pick(),
            },
            entrants: entrants.collect(),
            findings,
            confirmation: self.checks.first().map(names_in),
            retest: self.checks.get(1).map(names_in),
        })))
    }

    fn phase(&self) -> Option<Phase> {
        if self.checks.is_empty() { self.method.phase() } else { Some(Phase::Confirming) }
    }
}

#[cfg(test)]
mod tests;
