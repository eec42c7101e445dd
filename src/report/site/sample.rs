//! Which pairs a saved page holds: a sample within each pairing and outcome.

use std::collections::{BTreeMap, BinaryHeap, HashSet};

use joust_core::Seed;

use super::listing::Names;
use crate::error::Result;
use crate::report::text::prose::counted;
use crate::store::Store;

/// The entrants that met, and the first one's score in quarters.
type Stratum = (Vec<u32>, u8);

/// What a pair adds to those that come before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Adds {
    Engine,
    Pairing,
    /// It has so many before it with the same pairing and outcome.
    Outcome(usize),
}

pub(super) struct Sample {
    /// The pairs, those that are most needed first.
    pub(super) order: Vec<(Adds, u64)>,
    strata: usize,
    pairings: usize,
}

fn stratum(names: &mut Names, engines: Vec<String>, score: f64) -> Stratum {
    let mut pairing = Vec::from_iter(engines.into_iter().map(|name| names.number(name)));
    let quarters = (4.0 * score.clamp(0.0, 1.0)).round() as u8;
    let is_reversed = matches!(pairing[..], [first, second] if first > second);
    pairing.sort_unstable();
    (pairing, if is_reversed { 4 - quarters } else { quarters })
}

impl Sample {
    /// Its order has at least `size` pairs, if the run has.
    pub(crate) fn of(store: &Store, size: usize) -> Result<Self> {
        let mut names = Names::default();
        let mut strata: BTreeMap<Stratum, BinaryHeap<(u64, u64)>> = BTreeMap::new();
        store.each_outcome(|pair, engines, score| {
            // Each other stratum takes at least one place.
            let room = (size + 1).saturating_sub(strata.len()).max(1);
            let kept = strata.entry(stratum(&mut names, engines, score)).or_default();
            // The lowest hashes are a random sample, which changes little as the run grows.
            kept.push((Seed(0).numbered(pair).0, pair));
            while kept.len() > room {
                kept.pop();
            }
        })?;
        let (mut picks, count) = (Vec::new(), strata.len());
        for ((pairing, _), kept) in strata {
            let kept = kept.into_sorted_vec().into_iter().enumerate();
            picks.extend(kept.map(|(rank, (hash, pair))| (rank, hash, pair, pairing.clone())));
        }
        picks.sort_unstable();
        let (mut engines, mut pairings) = (HashSet::new(), HashSet::new());
        let judge = |(rank, _, pair, pairing): (usize, u64, u64, Vec<u32>)| {
            let known = engines.len();
            engines.extend(pairing.iter().copied());
            match (engines.len() > known, pairings.insert(pairing)) {
                (true, _) => (Adds::Engine, pair),
                (false, true) => (Adds::Pairing, pair),
                (false, false) => (Adds::Outcome(rank), pair),
            }
        };
        let mut order: Vec<(Adds, u64)> = picks.into_iter().map(judge).collect();
        order.sort_by_key(|&(adds, _)| adds);
        Ok(Self { order, strata: count, pairings: pairings.len() })
    }

    /// Says what a page with these pairs, each given by its engines and score, leaves out.
    pub(crate) fn statement(&self, shown: Vec<(Vec<String>, f64)>, all: u64) -> String {
        let count = shown.len() as u64;
        if count == all {
            return "Every game is here.".to_owned();
        }
        let mut names = Names::default();
        let strata: HashSet<Stratum> =
            shown.into_iter().map(|(engines, score)| stratum(&mut names, engines, score)).collect();
        let pairings: HashSet<&Vec<u32>> = strata.iter().map(|(pairing, _)| pairing).collect();
        let missing = match (self.pairings - pairings.len(), self.strata - strata.len()) {
            (0, 0) => "Every result of every pairing has an example.".to_owned(),
            (0, outcomes) => format!(
                "Every pairing has an example, but there is none for {outcomes} of their {} different results.",
                self.strata
            ),
            (missing, _) => {
                format!(
                    "No pair is here for {missing} of the {}.",
                    counted(self.pairings as u64, "pairing")
                )
            }
        };
        format!(
            "This page has {count} of the {all} pairs: the first ones with a forfeit, and a sample that \
             favours rare results. {missing} \
             To see every game, run this in the run's folder: joust report . --serve"
        )
    }
}
