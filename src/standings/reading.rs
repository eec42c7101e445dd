//! One pass over a run's results, which can go on when the run has stored more.

use std::collections::HashSet;

use super::withdrawn::Withdrawn;
use super::workers::Workers;
use super::{RunDetails, Totals};
use crate::error::Result;
use crate::job::{Duel, PairResult, Stage};
use crate::plan::Definition;
use crate::store::Store;

/// The most points of an SPRT's path, apart from its ends.
const PATH_POINTS: u64 = 512;
const FORFEITS_LISTED: usize = 50;

/// What has been gathered from the first pairs of a run.
#[derive(Default)]
pub(crate) struct Reading {
    pub(super) totals: Totals,
    pub(super) withdrawn: Withdrawn,
    run: RunDetails,
    workers: Workers,
    /// The starts that a tuner's search has played.
    searched: HashSet<u64>,
    /// The number of the first pair that is not read yet.
    next: u64,
    skips_path: bool,
}

impl Reading {
    /// A reading of no pair yet.
    pub(crate) fn begin(store: &Store) -> Self {
        let mut reading = Self { withdrawn: Withdrawn::of(store), ..Self::default() };
        for engine in store.rated_engines() {
            reading.totals.enter(&engine.name);
        }
        reading.totals.players = store.definition.players;
        reading.run.llr_path.push([0.0; 2]);
        reading
    }

    /// Leaves out an SPRT's path, which takes most of the time for a short test.
    pub(crate) fn without_path(self) -> Self {
        Self { skips_path: true, ..self }
    }

    /// Reads the pairs that are new, and shows each to `visit`. The store must be the one that the
    /// reading began with, or one that [extends](Store::extends) it.
    pub(crate) fn catch_up(
        &mut self,
        store: &Store,
        mut visit: impl FnMut(&PairResult),
    ) -> Result<()> {
        // With a power of two, the points of a longer path are among those of a shorter one.
        let stride = store.counted.div_ceil(PATH_POINTS).next_power_of_two();
        self.run.llr_path.retain(|&[pairs, _]| (pairs as u64).is_multiple_of(stride));
        let is_match = store.rated_engines().count() == 2;
        store.each_result(self.next..store.counted, |pair| {
            self.next = pair.number + 1;
            visit(&pair);
            self.add(pair, store, is_match);
            if !self.skips_path && self.next.is_multiple_of(stride) {
                self.run.llr_path.extend(self.point_of_path(&store.definition)?);
            }
            Ok(())
        })
    }

    fn add(&mut self, mut pair: PairResult, store: &Store, is_match: bool) {
        self.withdrawn.see(store, &pair);
        let counts = |engine: &str| !store.history.is_withdrawn(engine);
        let Some((pairing, score)) = self.totals.add_among(&pair, counts) else { return };
        let run = &mut self.run;
        match pair.stage {
            Stage::Search | Stage::Profile => _ = self.searched.insert(pair.opening_hash),
            Stage::Confirmation => {
                let is_used = self.searched.contains(&pair.opening_hash);
                run.checks_on_used_starts[0] += u64::from(is_used);
                run.checks_on_used_starts[1] += 1;
            }
            Stage::Main | Stage::Round(_) => {}
        }
        let forfeited = pair.has_forfeit();
        if forfeited && run.forfeited_pairs.len() < FORFEITS_LISTED {
            run.forfeited_pairs.push(pair.number);
        }
        if is_match && let duel @ Duel { has_margin: true, .. } = pair.duel() {
            let margin = duel.margin.known;
            *run.margins.entry(i64::from((2.0 * margin).round() as i32)).or_default() += 1;
        }
        if let Some(worker) = pair.worker.take() {
            self.workers.add(worker, pairing, score, forfeited.into(), pair.scale);
        }
    }

    /// The pairs that are read and their log-likelihood ratio, if the run is an SPRT.
    fn point_of_path(&self, definition: &Definition) -> Result<Option<[f64; 2]>> {
        let Some((test, evidence)) = definition.goal.sprt().zip(self.totals.evidence().next())
        else {
            return Ok(None);
        };
        let samples = evidence.samples(definition.measuring.scale(evidence.largest_margin()));
        Ok(Some([self.next as f64, test.llr(&samples, definition.games_of_two())?]))
    }

    /// Those details that come from the results.
    pub(super) fn details(&self, store: &Store) -> Result<RunDetails> {
        let mut run = RunDetails { workers: self.workers.compare(), ..self.run.clone() };
        run.llr_path.extend(self.point_of_path(&store.definition)?);
        run.llr_path.dedup();
        Ok(run)
    }
}
