//! The round-robin and the gauntlet, in which the same pairings play every round.

use super::{FormatKind, groups};
use crate::competition::Competition;
use crate::competition::batch::{Batch, all_pairings};
use crate::job::Stage;
use crate::plan::{Definition, Format};

pub(super) const ROUND_ROBIN: FormatKind = FormatKind {
    name: "round-robin",
    has_fixed_pairings: true,
    has_challengers: false,
    is_head_to_head: false,
    settings: &[],
    start: round_robin,
};

pub(super) const GAUNTLET: FormatKind =
    FormatKind { name: "gauntlet", has_challengers: true, start: gauntlet, ..ROUND_ROBIN };

fn round_robin(definition: &Definition, _: &Format) -> Box<dyn Competition> {
    if !definition.players.is_head_to_head() {
        return Box::new(groups::RoundRobin::new(definition));
    }
    every_round(definition, all_pairings(definition.engines.len()))
}

fn gauntlet(definition: &Definition, format: &Format) -> Box<dyn Competition> {
    let engines = &definition.engines;
    let (opponents, challengers): (Vec<usize>, Vec<usize>) =
        (0..engines.len()).partition(|&engine| format.against.contains(&engines[engine].name));
    // If one side of a contest has nobody who could start, the others must still get their marks.
    if opponents.is_empty() || challengers.is_empty() {
        return round_robin(definition, format);
    }
    if !definition.players.is_head_to_head() {
        return Box::new(groups::Gauntlet::new(definition, challengers, opponents));
    }
    let pairings =
        challengers.iter().flat_map(|&one| opponents.iter().map(move |&other| [one, other]));
    every_round(definition, pairings.collect())
}

pub(super) fn every_round(
    definition: &Definition,
    pairings: Vec<[usize; 2]>,
) -> Box<dyn Competition> {
    let mut batch = Batch::of_engines(definition);
    batch.play_on(pairings, Stage::Main, definition.schedule.pairs);
    Box::new(batch)
}
