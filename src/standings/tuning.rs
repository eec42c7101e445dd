//! What a tuning run found.

use std::collections::BTreeMap;

use joust_core::{Options, Value};
use serde::Serialize;

use super::{Figures, Pairing};
use crate::history::{Candidate, Findings, TunerState};
use crate::plan::{Definition, Tune};

/// What a tuning run found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Tuning {
    /// The values that the search picked.
    pub best: Options,
    /// The values to use: the pick if it won its confirmation match, and otherwise the starting values.
    pub recommended: Options,
    /// With a model, the interval of each numeric option's optimum.
    pub intervals: BTreeMap<String, [Value; 2]>,
    /// The options whose values all gave the same games.
    pub no_effect: Vec<String>,
    /// All that it tried.
    pub candidates: Vec<Candidate>,
    /// The pick's match on unused openings.
    pub confirmation: Option<Pairing>,
    /// The pick against the fixed opponent again, on unused openings.
    pub retest: Option<Pairing>,
    #[serde(skip)]
    pub(crate) tune: Tune,
    #[serde(skip)]
    pub(crate) start: Options,
    /// The names under which the candidates played.
    #[serde(skip)]
    pub(crate) entrants: Vec<String>,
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
        let Findings { candidates, intervals, no_effect } = findings;
        let confirmation = find(confirmation);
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
        let has_won = figures.complete
            && confirmation.as_ref().is_some_and(|pairing| {
                let [lost, behind, _, ahead, won] = pairing.pentanomial;
                2 * won + ahead > 2 * lost + behind
            });
        let recommended = if has_won { &best } else { &start }.clone();
        Self {
            best,
            recommended,
            intervals,
            no_effect,
            entrants,
            candidates,
            confirmation,
            retest: find(retest),
            tune: tune.clone(),
            start,
        }
    }
}
