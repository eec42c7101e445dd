//! What has happened in a run apart from its games, and how a new launch goes on from there.

mod outcome;
mod reconcile;
mod roster;
mod versions;

use std::collections::{BTreeMap, BTreeSet};

use joust_core::Options;
use serde::{Deserialize, Serialize};

pub use self::outcome::{Bracket, Candidate, Decider, KnockoutMatch, LeagueState, SwissPlace};
pub(crate) use self::outcome::{Findings, Outcome, TunerState};
pub(crate) use self::reconcile::{Continuation, StoredRun, reconcile};
pub(crate) use self::versions::{Adoption, KeptOption, RevisionChange};
use crate::job::{Entrant, Matchup};
use crate::plan::{Contest, Definition, Engine};
use crate::stats::VerdictRule;

/// The facts that a store keeps beside the games, so that a reader need not work them out again.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct History {
    /// The engines and versions of earlier launches. They keep their games, and play no more.
    pub(crate) retired: Vec<Engine>,
    pub(crate) revision_changes: Vec<RevisionChange>,
    pub(crate) withdrawals: Vec<Withdrawal>,
    /// The pairs below this number were counted under another `max_failures`.
    pub(crate) max_failures_since: u64,
    /// The binaries of workers that have played in place of the coordinator's.
    pub(crate) stand_ins: BTreeSet<StandIn>,
    /// The pairs below this number were handed out before the schedule last changed.
    pub(crate) inherited: u64,
    /// The anchor that a league had when its schedule last changed.
    pub(crate) inherited_anchor: Option<String>,
    pub(crate) extension: Option<Extension>,
    /// The pair numbers that hold no pair, because it was cut off or damaged. A gap that has a
    /// matchup is filled by playing that matchup again.
    pub(crate) gaps: BTreeMap<u64, Option<Matchup>>,
    /// The pairs below this number must count again, however the repaired ones end.
    pub(crate) counted_before_repair: u64,
    /// Whether nothing is left to play after the counted pairs.
    pub(crate) is_complete: bool,
    /// The number of pairs at which each earlier launch came to the run's end, with the rule then.
    pub(crate) earlier_ends: BTreeMap<u64, VerdictRule>,
    /// Whether its length was changed after such an end, or was ever left to depend on the results.
    pub(crate) has_unplanned_length: bool,
    pub(crate) outcome: Outcome,
}

/// A worker's own build of a program, with the coordinator's. Each is given by its hash.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct StandIn {
    pub(crate) original: String,
    pub(crate) build: String,
}

/// An entrant's withdrawal from a contest, with the game that brought it about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Withdrawal {
    pub(crate) engine: String,
    pub(crate) pair: u64,
    pub(crate) game: u64,
    /// The `max_failures` that it reached, if that has been changed since.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) former_limit: Option<u64>,
}

impl Withdrawal {
    /// The forfeits in a row that it took.
    pub(crate) fn limit(&self, contest: &Contest) -> u64 {
        self.former_limit.unwrap_or(contest.max_failures)
    }
}

/// Marks a tuning that has gone on with other values or more pairs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Extension {
    /// How often that has happened, so that each confirmation is a match of its own.
    pub(crate) number: u64,
    /// The first launch's `confirmation_pairs`, which decided the openings that are kept back.
    pub(crate) openings_kept: u64,
    /// What the search had picked when it last happened, from the pairs below `first_pair`.
    pub(crate) pick: Options,
    pub(crate) first_pair: u64,
}

impl History {
    /// The engines that play, and then the retired ones.
    pub(crate) fn all_engines<'a>(
        &'a self,
        definition: &'a Definition,
    ) -> impl Iterator<Item = &'a Engine> + Clone {
        definition.engines.iter().chain(&self.retired)
    }

    pub(crate) fn is_retired(&self, engine: &str) -> bool {
        self.retired.iter().any(|retired| retired.name == engine)
    }

    pub(crate) fn is_withdrawn(&self, engine: &str) -> bool {
        self.withdrawals.iter().any(|withdrawal| withdrawal.engine == engine)
    }

    /// The indices of the entrants that were withdrawn before a pair, in the order of their going.
    pub(crate) fn absent_from(&self, pair: u64, entrants: &[Entrant]) -> Vec<usize> {
        let earlier = self.withdrawals.iter().filter(|withdrawal| withdrawal.pair < pair);
        let index = |gone: &Withdrawal| entrants.iter().position(|own| own.engine == gone.engine);
        earlier.filter_map(index).collect()
    }

    /// Whether withdrawals before a pair have left it too few entrants to be played.
    pub(crate) fn is_walkover(&self, pair: u64, entrants: &[Entrant]) -> bool {
        let absent = self.absent_from(pair, entrants).len();
        absent > 0 && entrants.len() < absent + 2
    }

    /// Whether withdrawals, before or after a pair, have left it too few entrants to count.
    pub(crate) fn is_void(&self, entrants: &[Entrant]) -> bool {
        self.is_walkover(u64::MAX, entrants)
    }

    /// The ratings that the list holds fixed: those in the file, or else a league's own anchor.
    pub(crate) fn given_ratings(&self, definition: &Definition) -> Vec<(String, f64)> {
        let mut given = definition.given_ratings();
        given.retain(|(engine, _)| !self.is_withdrawn(engine));
        if given.is_empty() {
            given.extend(self.outcome.anchor().map(|anchor| (anchor.to_owned(), 0.0)));
        }
        given
    }

    /// The earlier ends, and the present one if the run is complete after its `counted` pairs. Each
    /// has what it takes to call an engine stronger there.
    pub(crate) fn ends(&self, definition: &Definition, counted: u64) -> BTreeMap<u64, VerdictRule> {
        let rule = match &definition.goal {
            goal if goal.sprt().is_some() => VerdictRule::Sprt,
            goal if goal.is_until_clear() || self.has_unplanned_length => VerdictRule::AnyTime,
            _ => VerdictRule::Fixed,
        };
        let mut ends = self.earlier_ends.clone();
        if self.is_complete {
            ends.insert(counted, rule);
        }
        ends
    }

    /// What it takes to call an engine stronger after the `counted` pairs.
    pub(crate) fn verdict_rule(&self, definition: &Definition, counted: u64) -> VerdictRule {
        self.ends(definition, counted).get(&counted).copied().unwrap_or(VerdictRule::AnyTime)
    }

    /// Whether a pair number will never hold a pair.
    pub(crate) fn stays_empty(&self, pair: u64) -> bool {
        pair < self.inherited && self.gaps.get(&pair) == Some(&None)
    }

    /// How many pairs there are below a number.
    pub(crate) fn pairs_below(&self, end: u64) -> u64 {
        end - self.gaps.range(..end).filter(|&(&pair, _)| self.stays_empty(pair)).count() as u64
    }

    /// Has the schedule begin anew after the `counted` pairs and the `early` ones, which are in order.
    pub(crate) fn inherit(&mut self, counted: u64, early: &[u64]) {
        let last = early.last().max(self.gaps.keys().last());
        self.inherited = last
            .map_or(0, |last| last + 1)
            .max(counted)
            .max(self.inherited)
            .max(self.counted_before_repair);
        self.inherited_anchor = self.outcome.anchor().map(str::to_owned);
        self.mark_gaps(counted, early);
    }

    /// No competition hands out an inherited number again, so one without a pair is a gap.
    fn mark_gaps(&mut self, counted: u64, early: &[u64]) {
        self.gaps.retain(|number, _| early.binary_search(number).is_err());
        for number in counted..self.inherited {
            if early.binary_search(&number).is_err() {
                self.gaps.entry(number).or_default();
            }
        }
    }
}
