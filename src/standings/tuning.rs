//! What a tuning run found.

use joust_core::Options;
use serde::Serialize;

use super::Pairing;
use crate::competition::{Candidate, TunerState};
use crate::plan::Tune;

/// What a tuning run found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Tuning {
    /// The values that the search picked.
    pub best: Options,
    /// All that it tried.
    pub candidates: Vec<Candidate>,
    /// The pick's match on unused openings.
    pub confirmation: Option<Pairing>,
    /// The pick against the fixed opponent again, on unused openings.
    pub retest: Option<Pairing>,
    #[serde(skip)]
    pub(crate) tune: Tune,
}

impl Tuning {
    pub(super) fn new(tuner: TunerState, pairings: &[Pairing]) -> Self {
        let find = |names: Option<[String; 2]>| {
            pairings.iter().find(|pairing| Some(&pairing.engines) == names.as_ref()).cloned()
        };
        let TunerState { tune, best, candidates, confirmation, retest } = tuner;
        Self { best, candidates, confirmation: find(confirmation), retest: find(retest), tune }
    }
}
