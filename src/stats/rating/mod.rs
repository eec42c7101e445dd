//! One maximum-likelihood rating list for many engines.

mod design;
mod fit;
mod matrix;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::unionfind::UnionFind;

pub(crate) use self::design::Design;
use self::fit::ELO_PER_LOGIT;
pub(crate) use self::fit::Fit;
use super::bound::TAIL;
use super::solve::{Solved, Unsolved, root};
use super::{Counts, Estimate};

/// An engine whose rating is given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Anchor {
    pub(crate) engine: usize,
    pub(crate) elo: f64,
}

/// The results between two different engines, from the side of the first.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Encounter {
    pub(crate) engines: [usize; 2],
    pub(crate) counts: Counts,
}

/// Engines that results tie to one scale: each took points from each other, if only through others.
#[derive(Clone, Debug)]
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
}

pub(crate) struct RatingList {
    /// Each engine's Elo within its group.
    pub(crate) elo: Vec<Estimate>,
    /// A group comes before those that it beat.
    pub(crate) groups: Vec<Group>,
    /// The anchor of the group that the bounds of unbeaten and winless engines refer to.
    pub(crate) anchor: Option<usize>,
    /// The engine that is stronger than each of the others, if the results show one to be.
    pub(crate) winner: Option<usize>,
    /// The fit of each group that has one, with the group's index.
    pub(crate) fits: Vec<(usize, Fit)>,
}

/// Rates engines on the scale of the anchors. A group without one is rated around its busiest
/// engine. `progress` gets the fraction done.
pub(crate) fn rate(
    engines: usize,
    encounters: &[Encounter],
    anchors: &[Anchor],
    progress: &mut dyn FnMut(f64),
) -> Solved<RatingList> {
    let mut list = rate_in_groups(engines, encounters, anchors, progress)?;
    if let (2, &[encounter], 0..=1) = (engines, encounters, anchors.len()) {
        list = RatingList { fits: list.fits, ..rate_two(encounter, anchors.first())? };
    }
    Ok(list)
}

/// Rates engines as [`rate`] does, but two of which one has won everything stay in two groups.
pub(crate) fn rate_in_groups(
    engines: usize,
    encounters: &[Encounter],
    anchors: &[Anchor],
    progress: &mut dyn FnMut(f64),
) -> Solved<RatingList> {
    let (mut groups, group_of) = find_groups(engines, encounters, anchors);
    let mut samples = vec![0; engines];
    let mut inside = vec![Vec::new(); groups.len()];
    for encounter in encounters {
        let [first, second] = encounter.engines.map(|engine| group_of[engine]);
        encounter.engines.iter().for_each(|&engine| samples[engine] += encounter.counts.total());
        if first == second {
            inside[first].push(*encounter);
        }
    }
    let (mut elo, mut fits) = (vec![Estimate::default(); engines], Vec::new());
    let mut leader =
        groups.first().filter(|group| group.members.len() == 1).map(|group| group.members[0]);
    for (index, (group, encounters)) in
        groups.iter_mut().zip(inside).enumerate().filter(|(_, (group, _))| group.members.len() > 1)
    {
        let mut held: Vec<Anchor> =
            anchors.iter().copied().filter(|anchor| group_of[anchor.engine] == index).collect();
        if held.is_empty() {
            let busiest = group.members.iter().rev().max_by_key(|&&engine| samples[engine]);
            held.extend(busiest.map(|&engine| Anchor { engine, elo: 0.0 }));
        }
        group.anchor = held.first().map(|anchor| anchor.engine);
        let fit = Fit::new(&group.members, &encounters, &held, progress)?;
        fit.estimates(progress).for_each(|(engine, estimate)| elo[engine] = estimate);
        if index == 0 {
            leader = fit.clear_leader();
        }
        fits.push((index, fit));
    }
    let given = anchors.first().and_then(|anchor| groups[group_of[anchor.engine]].anchor);
    let anchor = given.or_else(|| groups.iter().find_map(|group| group.anchor));
    let mut list = RatingList { elo, groups, anchor, winner: None, fits };
    list.bound_sweeps(encounters, &group_of)?;
    if let Some(leader) = leader
        && list.is_ahead_of_other_groups(leader, encounters, &group_of)?
    {
        list.winner = Some(leader);
    }
    Ok(list)
}

/// Two engines have the interval of their pairing, and so even a clean sweep has its bound.
fn rate_two(
    Encounter { engines: [first, second], counts }: Encounter,
    anchor: Option<&Anchor>,
) -> Solved<RatingList> {
    let (mut elo, mut winner) = (vec![Estimate::default(); 2], None);
    for (engine, lead) in [(first, counts.elo()?), (second, counts.reversed().elo()?)] {
        winner = winner.or((lead.low > Some(0.0)).then_some(engine));
        elo[engine] = match anchor {
            None => lead.map(|difference| difference / 2.0),
            Some(anchor) if anchor.engine == engine => Estimate::around(anchor.elo, 0.0),
            Some(anchor) => lead.map(|difference| anchor.elo + difference),
        };
    }
    let anchor = anchor.map(|anchor| anchor.engine);
    let whole = Group { members: vec![0, 1], anchor, island: 0, swept: false, was_swept: false };
    Ok(RatingList { elo, groups: vec![whole], anchor, winner, fits: Vec::new() })
}

/// Each encounter from both of its sides.
fn both_ways(encounters: &[Encounter]) -> impl Iterator<Item = ([usize; 2], Counts)> {
    encounters.iter().flat_map(|&Encounter { engines: [first, second], counts }| {
        [([first, second], counts), ([second, first], counts.reversed())]
    })
}

impl RatingList {
    /// Bounds each engine that is alone in its group and won, or lost, every game against the anchor's.
    fn bound_sweeps(&mut self, encounters: &[Encounter], group_of: &[usize]) -> Solved<()> {
        let Some(main) = self.anchor.map(|anchor| group_of[anchor]) else { return Ok(()) };
        let mut swept = vec![(1.0, Vec::new()); group_of.len()];
        for ([own, other], counts) in both_ways(encounters) {
            if group_of[other] == main && self.groups[group_of[own]].members.len() == 1 {
                // A winless engine is an unbeaten one on a mirrored scale.
                let (sign, end) = if counts.0[0] == 0 {
                    (1.0, self.elo[other].low)
                } else {
                    (-1.0, self.elo[other].high)
                };
                swept[own].0 = sign;
                swept[own].1.extend(end.map(|elo| (sign * elo, counts.total() as f64)));
            }
        }
        for (elo, (sign, opponents)) in
            self.elo.iter_mut().zip(swept).filter(|(_, (_, opponents))| !opponents.is_empty())
        {
            *(if sign > 0.0 { &mut elo.low } else { &mut elo.high }) =
                Some(sign * least_rating_to_sweep(&opponents)?);
        }
        Ok(())
    }

    /// Whether the clear leader of the top group is also clearly ahead of everyone outside it, and
    /// clearly behind nobody head to head.
    fn is_ahead_of_other_groups(
        &self,
        leader: usize,
        encounters: &[Encounter],
        group_of: &[usize],
    ) -> Solved<bool> {
        let is_clear = |counts: Counts| Ok(counts.los()? > Some(1.0 - TAIL));
        for ([_, loser], counts) in both_ways(encounters) {
            if loser == leader && is_clear(counts)? {
                return Ok(false);
            }
        }
        let on_scale = |engine: usize| {
            self.groups[group_of[engine]].members.len() == 1
                || self.anchor.is_some_and(|anchor| group_of[anchor] == group_of[engine])
        };
        let is_below = |engine: usize| {
            on_scale(leader)
                && on_scale(engine)
                && self.elo[leader]
                    .low
                    .zip(self.elo[engine].high)
                    .is_some_and(|(low, high)| low > high)
        };
        let mut behind: Vec<bool> =
            (0..group_of.len()).map(|engine| group_of[engine] == 0 || is_below(engine)).collect();
        let mut sweeps: Vec<_> = both_ways(encounters)
            .filter(|([winner, loser], _)| group_of[*winner] < group_of[*loser])
            .collect();
        sweeps.sort_by_key(|([winner, _], _)| group_of[*winner]);
        for ([winner, loser], counts) in sweeps {
            behind[loser] = behind[loser] || (behind[winner] && is_clear(counts)?);
        }
        Ok(!behind.contains(&false))
    }
}

/// The rating below which winning every sample would be too unlikely. Each opponent is its rating
/// and the samples against it.
fn least_rating_to_sweep(opponents: &[(f64, f64)]) -> Solved<f64> {
    // A sample's log-chance is written so that it keeps its digits when it is nearly 0.
    let log_chance = |lead: f64| -(-lead / ELO_PER_LOGIT).exp().ln_1p();
    let sides = |rating: f64| {
        let each = opponents.iter().map(|(elo, samples)| samples * log_chance(rating - elo));
        Ok([each.sum(), TAIL.ln()])
    };
    // One win from 1,000 Elo below is too unlikely, and any number from 10,000 above are likely.
    let strongest = opponents.iter().map(|&(elo, _)| elo).fold(f64::MIN, f64::max);
    let bracket = [strongest - 1e3, strongest + 1e4];
    root(Unsolved("the bound of an unbeaten or winless engine"), bracket, 1e-13, sides)
}

/// The groups, and each engine's index among them.
fn find_groups(
    engines: usize,
    encounters: &[Encounter],
    anchors: &[Anchor],
) -> (Vec<Group>, Vec<usize>) {
    let mut took_points = DiGraph::<(), ()>::new();
    let nodes: Vec<NodeIndex> = (0..engines).map(|_| took_points.add_node(())).collect();
    let mut met = UnionFind::new(engines);
    let scored = both_ways(encounters)
        .filter(|(_, counts)| counts.0[0] < counts.total())
        .map(|(engines, _)| engines);
    // Given ratings are on one scale, whether or not their engines met.
    let given = anchors
        .iter()
        .zip(anchors.iter().cycle().skip(1))
        .map(|(one, next)| [one.engine, next.engine]);
    for [from, to] in scored.chain(given) {
        met.union(from, to);
        took_points.add_edge(nodes[from], nodes[to], ());
    }
    let mut group_of = vec![0; engines];
    let mut groups = Vec::new();
    for component in kosaraju_scc(&took_points).into_iter().rev() {
        let mut members: Vec<usize> = component.iter().map(|node| node.index()).collect();
        members.sort_unstable();
        members.iter().for_each(|&engine| group_of[engine] = groups.len());
        let island = met.find(members[0]);
        groups.push(Group { members, anchor: None, island, swept: false, was_swept: false });
    }
    for edge in took_points.raw_edges() {
        let (winner, loser) = (group_of[edge.source().index()], group_of[edge.target().index()]);
        if winner != loser {
            groups[winner].swept = true;
            groups[loser].was_swept = true;
        }
    }
    (groups, group_of)
}

#[cfg(test)]
mod tests;
