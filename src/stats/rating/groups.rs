//! The groups within which ratings can be compared, and what the games between them show.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::unionfind::UnionFind;

use super::model::ELO_PER_LOGIT;
use super::{Anchor, Encounter, RatingList};
use crate::stats::bound::TAIL;
use crate::stats::solve::{Solved, Unsolved, root};
use crate::stats::{Estimate, Samples, Scale, elo_of};

/// Engines that results tie to one scale: each took points from each other, if only through others.
#[derive(Clone, Debug, Default)]
pub(crate) struct Group {
    pub(crate) members: Vec<usize>,
    /// The first engine whose rating is held fixed, or `None` where two engines are rated around their mean.
    pub(crate) anchor: Option<usize>,
    /// Groups with different numbers are not linked by any games.
    pub(crate) island: usize,
    /// Whether it won every game against some other group.
    pub(crate) swept: bool,
    /// Whether it lost every game against some other group.
    pub(crate) was_swept: bool,
    /// The engines in the longest chain of groups that the games put above it.
    pub(crate) engines_above: usize,
    /// What is added to its ratings when they are listed beside those of the other groups.
    pub(crate) offset: f64,
}

/// Whether the first engine's rating can be finite beside the other's. Any margins give a finite gap.
fn took_points(samples: &Samples) -> bool {
    samples.scale != Scale::Score || samples.mean() > 0.0
}

/// The groups, and each engine's index among them.
pub(super) fn find(
    engines: usize,
    encounters: &[Encounter],
    anchors: &[Anchor],
) -> (Vec<Group>, Vec<usize>) {
    let mut scored_against = DiGraph::<(), ()>::new();
    let nodes: Vec<NodeIndex> = (0..engines).map(|_| scored_against.add_node(())).collect();
    let mut met = UnionFind::new(engines);
    let both_ways =
        encounters.iter().flat_map(|encounter| [encounter.clone(), encounter.reversed()]);
    let scored = both_ways.filter(|it| took_points(&it.samples)).map(|it| it.engines);
    // Given ratings are on one scale, whether or not their engines met.
    let given = anchors
        .iter()
        .zip(anchors.iter().cycle().skip(1))
        .map(|(one, next)| [one.engine, next.engine]);
    for [from, to] in scored.chain(given) {
        met.union(from, to);
        scored_against.add_edge(nodes[from], nodes[to], ());
    }
    let mut group_of = vec![0; engines];
    let mut groups = Vec::new();
    for component in kosaraju_scc(&scored_against).into_iter().rev() {
        let mut members: Vec<usize> = component.iter().map(|node| node.index()).collect();
        members.sort_unstable();
        members.iter().for_each(|&engine| group_of[engine] = groups.len());
        groups.push(Group { island: met.find(members[0]), members, ..Group::default() });
    }
    (groups, group_of)
}

impl RatingList {
    /// The encounters between groups, from the side of their winners, and the highest winner first.
    pub(super) fn sweeps(&self, encounters: &[Encounter]) -> Vec<Encounter> {
        let from_above = |encounter: &Encounter| {
            let [first, second] = encounter.engines.map(|engine| self.group_of[engine]);
            (first != second)
                .then(|| if first < second { encounter.clone() } else { encounter.reversed() })
        };
        let mut sweeps: Vec<Encounter> = encounters.iter().filter_map(from_above).collect();
        sweeps.sort_by_key(|sweep| self.group_of[sweep.engines[0]]);
        sweeps
    }

    /// Bounds each engine that is alone in its group, by the opponents that it swept and those that
    /// swept it. The bounds go by where the opponents are listed, so the groups must have their offsets.
    pub(super) fn bound_sweeps(&mut self, sweeps: &[Encounter]) -> Solved<()> {
        // A sweep from one side only may be that side's doing.
        let fair = sweeps.iter().filter(|sweep| sweep.side == 0.0);
        let mut opponents = vec![[Vec::new(), Vec::new()]; self.ratings.len()];
        for Encounter { engines: [winner, loser], samples, .. } in fair {
            opponents[*winner][0].push((*loser, samples.total()));
            opponents[*loser][1].push((*winner, samples.total()));
        }
        let alone = self.groups.iter().filter(|group| group.members.len() == 1);
        let alone: Vec<usize> = alone.map(|group| group.members[0]).collect();
        for &engine in alone.iter().rev() {
            let beaten = opponents[engine][0].iter();
            let beaten =
                beaten.filter_map(|&(other, samples)| Some((self.listed(other).low?, samples)));
            self.ratings[engine].low = least_rating_to_sweep(&Vec::from_iter(beaten))?;
        }
        // A winless engine is an unbeaten one on a mirrored scale.
        for &engine in &alone {
            let above = opponents[engine][1].iter();
            let above =
                above.filter_map(|&(other, samples)| Some((-self.listed(other).high?, samples)));
            self.ratings[engine].high =
                least_rating_to_sweep(&Vec::from_iter(above))?.map(|elo| -elo);
        }
        Ok(())
    }

    /// An engine's rating as it is listed beside those of the other groups.
    pub(crate) fn listed(&self, engine: usize) -> Estimate {
        let group = &self.groups[self.group_of[engine]];
        let offset = if group.members.len() > 1 { group.offset } else { 0.0 };
        self.ratings[engine].map(|rating| rating + offset)
    }

    /// Ranks each group below those that swept it. It also gives each an offset, by which every sweep
    /// looks at least as large as it would be after one more sample that was drawn.
    pub(super) fn order_groups(&mut self, sweeps: &[Encounter]) {
        for sweep in sweeps {
            let [upper, lower] = sweep.engines.map(|engine| self.group_of[engine]);
            let above = self.groups[upper].engines_above + self.groups[upper].members.len();
            self.groups[upper].swept = true;
            self.groups[lower].was_swept = true;
            self.groups[lower].engines_above = self.groups[lower].engines_above.max(above);
        }
        let mut offsets: Vec<Option<f64>> = vec![None; self.groups.len()];
        for sweep in sweeps.iter().rev() {
            let [upper, lower] = sweep.engines.map(|engine| self.group_of[engine]);
            let [winner, loser] = sweep.engines.map(|own| self.ratings[own].value.unwrap_or(0.0));
            let gap = elo_of(1.0 - 0.5 / (sweep.samples.total() + 1.0));
            let least = offsets[lower].unwrap_or(0.0) + loser + gap - winner;
            offsets[upper] = Some(offsets[upper].map_or(least, |offset| offset.max(least)));
        }
        let main = self.anchor.map(|anchor| self.group_of[anchor]);
        let main = main.map(|main| (self.groups[main].island, offsets[main].unwrap_or(0.0)));
        for (group, offset) in self.groups.iter_mut().zip(offsets) {
            let base = main.filter(|&(island, _)| island == group.island);
            group.offset = offset.unwrap_or(0.0) - base.map_or(0.0, |(_, offset)| offset);
        }
    }
}

/// The rating below which winning every sample would be too unlikely. Each opponent is its rating
/// and the samples against it.
fn least_rating_to_sweep(opponents: &[(f64, f64)]) -> Solved<Option<f64>> {
    if opponents.is_empty() {
        return Ok(None);
    }
    // A sample's log-chance is written so that it keeps its digits when it is nearly 0.
    let log_chance = |lead: f64| -(-lead / ELO_PER_LOGIT).exp().ln_1p();
    let sides = |rating: f64| {
        let each = opponents.iter().map(|(elo, samples)| samples * log_chance(rating - elo));
        Ok([each.sum(), TAIL.ln()])
    };
    // Even part of a win from 10,000 Elo below is too unlikely, and any number from as far above are likely.
    let strongest = opponents.iter().map(|&(elo, _)| elo).fold(f64::MIN, f64::max);
    let bracket = [strongest - 1e4, strongest + 1e4];
    root(Unsolved("the bound of an unbeaten or winless engine"), bracket, 1e-13, sides).map(Some)
}
