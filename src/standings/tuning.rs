//! What a tuning run found.

use std::collections::BTreeMap;

use joust_core::{Options, Value};
use serde::Serialize;

use super::{Figures, Pairing};
use crate::history::{Candidate, Findings, TunerState};
use crate::plan::{Definition, Seating, Tune};
use crate::stats::{Criterion, Estimate};

/// What a tuning run found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Tuning {
    /// The values that the search picked.
    pub best: Options,
    /// The values to use: the pick if it won its confirmation match, and otherwise the starting values.
    pub recommended: Options,
    /// With a model or a round-robin, the interval of each numeric option's optimum.
    pub intervals: BTreeMap<String, [Value; 2]>,
    /// The options whose interval is the whole range. Each has the `schedule.pairs` that would
    /// probably narrow it, unless its curve looks flat.
    pub undetermined: BTreeMap<String, Option<u64>>,
    /// The options whose values all gave the same games.
    pub no_effect: Vec<String>,
    /// All that it tried.
    pub candidates: Vec<Candidate>,
    /// The pick's match against the starting values, on the openings that the search did not play.
    pub confirmation: Option<Pairing>,
    /// The pick against the fixed opponent again, on those openings.
    pub retest: Option<Pairing>,
    /// Set if the pick did clearly worse after the search than the search expected.
    #[serde(skip)]
    pub(crate) letdown: Option<Letdown>,
    #[serde(skip)]
    pub(crate) tune: Tune,
    #[serde(skip)]
    pub(crate) start: Options,
    /// The names under which the candidates played.
    #[serde(skip)]
    pub(crate) entrants: Vec<String>,
}

/// What a search expected of its pick against an opponent, and the clearly worse result afterwards.
#[derive(Clone, Debug)]
pub(crate) struct Letdown {
    pub(crate) opponent: String,
    pub(crate) criterion: Criterion,
    pub(crate) promised: Estimate,
    pub(crate) measured: Estimate,
}

impl Letdown {
    fn of(promise: &Candidate, check: &Pairing) -> Option<Self> {
        let estimate = |value, low, high| Estimate { value, low, high };
        let (criterion, promised, measured) = match promise.margin {
            Some(_) => (
                Criterion::Margin,
                estimate(promise.margin, promise.margin_low, promise.margin_high),
                estimate(check.margin, check.margin_low, check.margin_high),
            ),
            None => (
                Criterion::Score,
                estimate(promise.score, promise.score_low, promise.score_high),
                estimate(check.score, check.score_low, check.score_high),
            ),
        };
        // The two come from different games, so their errors add as squares.
        let error = (promised.value? - promised.low?).hypot(measured.high? - measured.value?);
        let opponent = check.engines[1].clone();
        (promised.value? - measured.value? > error).then_some(Self {
            opponent,
            criterion,
            promised,
            measured,
        })
    }
}

impl Tuning {
    pub(super) fn new(
        tuner: TunerState,
        tune: &Tune,
        definition: &Definition,
        figures: &Figures,
    ) -> Self {
        let find = |names: Option<[String; 2]>| {
            figures
                .pairings
                .iter()
                .find(|pairing| Some(&pairing.engines) == names.as_ref())
                .cloned()
        };
        let TunerState { pick: best, findings, entrants, confirmation, retest } = tuner;
        let Findings { mut candidates, intervals, undetermined, promise, no_effect } = findings;
        let confirmation = find(confirmation);
        let retest = find(retest);
        let opponent = tune.against.as_ref().unwrap_or(&tune.engine);
        let check = confirmation.iter().chain(&retest).find(|check| check.engines[1] == *opponent);
        // The starting values are always met from both sides, which a search from one does not predict.
        let is_one_sided = matches!(definition.schedule.seats, Seating::First | Seating::Second);
        let check = check.filter(|_| !(is_one_sided && *opponent == tune.engine));
        let letdown = match (promise, check) {
            (Some(promise), Some(check)) if figures.complete && promise.options == best => {
                Letdown::of(&promise, check)
            }
            _ => None,
        };
        let own = &definition.engine(&tune.engine).options;
        // A program may have its starting value as text, where the tuner has a number.
        let start = tune.options.iter().filter_map(|dimension| {
            let (name, picked) = (&dimension.name, best.get(&dimension.name)?);
            Some((
                name,
                if dimension.is_start(picked, own) { picked } else { own.get(name)? }.clone(),
            ))
        });
        let start: Options = start.collect();
        let has_won =
            figures.complete && confirmation.as_ref().is_some_and(Pairing::is_first_ahead);
        // The confirmation match may tell apart what the search could not.
        let beats_start = |it: &Pairing| {
            it.engines[1] == tune.engine && it.stronger.as_ref() == Some(&it.engines[0])
        };
        if confirmation.as_ref().is_some_and(beats_start) {
            let is_start = |candidate: &&mut Candidate| {
                tune.options.iter().all(|dimension| {
                    let value = candidate.options.get(&dimension.name);
                    value.is_some_and(|value| dimension.is_start(value, own))
                })
            };
            candidates.iter_mut().filter(is_start).for_each(|start| start.tied = false);
        }
        let recommended = if has_won { &best } else { &start }.clone();
        Self {
            best,
            recommended,
            intervals,
            undetermined,
            no_effect,
            entrants,
            candidates,
            confirmation,
            retest,
            letdown,
            tune: tune.clone(),
            start,
        }
    }
}
