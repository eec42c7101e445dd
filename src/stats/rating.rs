//! One maximum-likelihood rating list for many engines.

use std::f64::consts::LN_10;

use nalgebra::{DMatrix, DVector};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::unionfind::UnionFind;

use super::{Counts, Estimate, Z95};

const ELO_PER_LOGIT: f64 = 400.0 / LN_10;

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
    /// The engine rated 0, or `None` where two engines are rated around their mean.
    pub(crate) anchor: Option<usize>,
    /// Groups with different numbers are not linked by any games.
    pub(crate) island: usize,
    /// Whether it won every game against some other group.
    pub(crate) swept: bool,
    /// Whether it lost every game against some other group.
    pub(crate) was_swept: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct RatingList {
    /// Each engine's Elo within its group.
    pub(crate) elo: Vec<Estimate>,
    /// A group comes before those that it beat.
    pub(crate) groups: Vec<Group>,
}

pub(crate) fn rate(engines: usize, encounters: &[Encounter], anchor: Option<usize>) -> RatingList {
    let (mut groups, group_of) = find_groups(engines, encounters);
    let mut elo = vec![Estimate::default(); engines];
    if let (2, &[Encounter { engines: [first, second], counts }]) = (engines, encounters) {
        // Two engines need no fit, and this way even a clean sweep has its bound.
        for (engine, counts) in [(first, counts), (second, counts.reversed())] {
            elo[engine] = match anchor {
                None => counts.elo().map(|difference| difference / 2.0),
                Some(anchor) if anchor == engine => Estimate::around(0.0, 0.0),
                Some(_) => counts.elo(),
            };
        }
        let whole =
            Group { members: vec![0, 1], anchor, island: 0, swept: false, was_swept: false };
        return RatingList { elo, groups: vec![whole] };
    }

    let mut samples = vec![0; engines];
    let mut inside = vec![Vec::new(); groups.len()];
    for encounter in encounters {
        let [first, second] = encounter.engines.map(|engine| group_of[engine]);
        encounter.engines.iter().for_each(|&engine| samples[engine] += encounter.counts.total());
        if first == second {
            inside[first].push(*encounter);
        }
    }
    for (group, encounters) in
        groups.iter_mut().zip(inside).filter(|(_, inside)| !inside.is_empty())
    {
        let busiest = group.members.iter().rev().copied().max_by_key(|&engine| samples[engine]);
        group.anchor = anchor.filter(|anchor| group.members.contains(anchor)).or(busiest);
        let mut order = group.members.clone();
        order.sort_by_key(|&engine| Some(engine) != group.anchor);
        for (engine, estimate) in order.iter().zip(fit(&order, encounters).unwrap_or_default()) {
            elo[*engine] = estimate;
        }
    }
    RatingList { elo, groups }
}

/// The groups, and each engine's index among them.
fn find_groups(engines: usize, encounters: &[Encounter]) -> (Vec<Group>, Vec<usize>) {
    let mut took_points = DiGraph::<(), ()>::new();
    let nodes: Vec<NodeIndex> = (0..engines).map(|_| took_points.add_node(())).collect();
    let mut met = UnionFind::new(engines);
    for &Encounter { engines: [first, second], counts } in encounters {
        met.union(first, second);
        for (from, to, counts) in [(first, second, counts), (second, first, counts.reversed())] {
            if counts.0[0] < counts.total() {
                took_points.add_edge(nodes[from], nodes[to], ());
            }
        }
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

/// Bradley-Terry ratings by Newton's method, with the first member held at 0.
fn fit(members: &[usize], mut encounters: Vec<Encounter>) -> Option<Vec<Estimate>> {
    let size = members.len();
    let mut slot = vec![0; members.iter().max()? + 1];
    members.iter().enumerate().for_each(|(index, &engine)| slot[engine] = index);
    encounters
        .iter_mut()
        .for_each(|encounter| encounter.engines = encounter.engines.map(|engine| slot[engine]));

    let expected = |ratings: &DVector<f64>, encounter: &Encounter| {
        1.0 / (1.0 + (ratings[encounter.engines[1]] - ratings[encounter.engines[0]]).exp())
    };
    let information = |ratings: &DVector<f64>| {
        let mut matrix = laplacian(size, &encounters, |encounter| {
            let p = expected(ratings, encounter);
            encounter.counts.total() as f64 * p * (1.0 - p)
        });
        matrix[(0, 0)] = 1.0;
        matrix.cholesky()
    };

    let mut ratings = DVector::zeros(size);
    for _ in 0..200 {
        let mut gradient = DVector::zeros(size);
        for encounter in &encounters {
            let p = expected(&ratings, encounter);
            let surplus = encounter.counts.sum(|score| score - p);
            gradient[encounter.engines[0]] += surplus;
            gradient[encounter.engines[1]] -= surplus;
        }
        gradient[0] = 0.0;
        let step = information(&ratings)?.solve(&gradient);
        let gaps = encounters
            .iter()
            .map(|encounter| (step[encounter.engines[0]] - step[encounter.engines[1]]).abs());
        let longest = gaps.fold(0.0, f64::max);
        // Far from the optimum a full step overshoots.
        ratings += step / longest.max(1.0);
        if longest < 1e-9 {
            break;
        }
    }

    // The sandwich estimate uses the scatter seen, which draws and paired openings make smaller
    // than a coin's. The fit itself hides some scatter, as much as the encounter's leverage, and
    // that part is put back at its largest possible size.
    let mut inverse = information(&ratings)?.inverse();
    inverse[(0, 0)] = 0.0;
    let scatter = laplacian(size, &encounters, |encounter| {
        let ([a, b], p) = (encounter.engines, expected(&ratings, encounter));
        let coin = p * (1.0 - p);
        let gap_variance = inverse[(a, a)] + inverse[(b, b)] - 2.0 * inverse[(a, b)];
        let leverage = encounter.counts.total() as f64 * coin * gap_variance;
        encounter.counts.sum(|score| (score - p).powi(2)) + leverage * coin
    });
    let half = scatter * &inverse;
    let estimates = (0..size).map(|engine| {
        let variance = inverse.column(engine).dot(&half.column(engine));
        Estimate::around(ratings[engine], Z95 * variance.max(0.0).sqrt()).map(|x| x * ELO_PER_LOGIT)
    });
    Some(estimates.collect())
}

/// The weighted graph Laplacian, with the anchor's row and column zero.
fn laplacian(
    size: usize,
    encounters: &[Encounter],
    weight: impl Fn(&Encounter) -> f64,
) -> DMatrix<f64> {
    let mut matrix = DMatrix::zeros(size, size);
    for encounter in encounters {
        let ([a, b], weight) = (encounter.engines, weight(encounter));
        matrix[(a, a)] += weight;
        matrix[(b, b)] += weight;
        matrix[(a, b)] -= weight;
        matrix[(b, a)] -= weight;
    }
    matrix.row_mut(0).fill(0.0);
    matrix.column_mut(0).fill(0.0);
    matrix
}

#[cfg(test)]
mod tests {
    use joust_core::Seed;

    use super::*;
    use crate::stats::simulation::pair_score;

    fn encounter(first: usize, second: usize, cells: [u64; 5]) -> Encounter {
        Encounter { engines: [first, second], counts: Counts(cells) }
    }

    #[test]
    fn engines_that_never_meet_are_rated_through_the_one_they_both_played() {
        // 75% is 190.85 Elo, and in a tree every gap is fitted exactly.
        let encounters = [encounter(1, 0, [10, 0, 0, 0, 30]), encounter(1, 2, [30, 0, 0, 0, 10])];
        let list = rate(3, &encounters, None);
        assert_eq!(list.groups[0].anchor, Some(1));
        for (estimate, truth) in list.elo.iter().zip([-190.85, 0.0, 190.85]) {
            assert!((estimate.value.unwrap() - truth).abs() < 0.01, "{list:?}");
        }
        let moved = rate(3, &encounters, Some(0));
        assert!((moved.elo[2].value.unwrap() - 381.70).abs() < 0.01, "{moved:?}");
    }

    #[test]
    fn islands_and_unbeaten_engines_form_groups_of_their_own() {
        let even = [1, 2, 3, 2, 1];
        let encounters =
            [encounter(0, 1, even), encounter(2, 0, [0, 0, 0, 0, 9]), encounter(3, 4, even)];
        let list = rate(5, &encounters, None);
        let group =
            |engine| list.groups.iter().find(|group| group.members.contains(&engine)).unwrap();
        assert_eq!(group(0).members, [0, 1]);
        assert!(group(2).swept && !group(2).was_swept && group(0).was_swept);
        assert_eq!(group(2).island, group(0).island);
        assert_ne!(group(3).island, group(0).island);
        assert_eq!(list.elo[2], Estimate::default());
        assert!(list.elo[4].high.unwrap() > 0.0);
    }

    #[test]
    fn true_differences_are_recovered_and_covered() {
        let truth = [0.0, 40.0, -60.0, 150.0, 90.0];
        let mut generator = Seed(3).generator();
        let (mut covered, mut sums) = (0, [0.0; 5]);
        for _ in 0..500 {
            let pairings = [[0, 1], [0, 2], [1, 2], [1, 3], [3, 4], [2, 4]];
            let encounters = pairings.map(|engines: [usize; 2]| {
                let mut counts = Counts::default();
                let gap = truth[engines[0]] - truth[engines[1]];
                (0..150).for_each(|_| counts.add(pair_score(gap, &mut generator)));
                Encounter { engines, counts }
            });
            let list = rate(5, &encounters, Some(0));
            for (engine, elo) in list.elo.iter().enumerate().skip(1) {
                sums[engine] += elo.value.unwrap();
                covered +=
                    u32::from((elo.low.unwrap()..elo.high.unwrap()).contains(&truth[engine]));
            }
        }
        let coverage = f64::from(covered) / 2000.0;
        println!("coverage {coverage}, means {:?}", sums.map(|sum| sum / 500.0));
        assert!((0.93..=0.97).contains(&coverage), "{coverage}");
        assert!(sums.iter().zip(truth).all(|(sum, truth)| (sum / 500.0 - truth).abs() < 3.0));
    }
}
