//! Whether one rating for each engine can explain the results, and the cycles where it cannot.

use std::collections::{HashSet, VecDeque};

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::fit::{Fit, Link};
use super::{Field, RatingList};
use crate::stats::elo::Z95;
use crate::stats::{Solved, VerdictRule};

/// The chance that ratings which do explain the results are said not to.
const FALSE_ALARM: f64 = 0.001;
/// No real engines follow the model exactly. A pairing may be off by about this many Elo.
const TOLERATED_ELO: f64 = 10.0;

/// The pairing that the ratings explain worst, from the side of the engine that did better than
/// they expect. The results are scores or margins.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Misfit {
    pub(crate) engines: [usize; 2],
    pub(crate) seen: f64,
    pub(crate) expected: f64,
}

impl Fit {
    /// Pearson's test of the fit. It gives the worst pairing if the fit fails.
    pub(crate) fn misfit(&self) -> Option<Misfit> {
        let tolerated = TOLERATED_ELO * self.one_elo() / self.scale.rating_unit();
        let scatter = |link: &Link| link.scatter + self.surplus(link).powi(2) / link.samples;
        let sum = |term: &dyn Fn(&Link) -> f64| self.links.iter().map(term).sum::<f64>();
        let usual_scatter = sum(&scatter) / sum(&|link| self.weight(link));
        let squared_error = |link: &Link| {
            // A pairing whose results happen to be all alike is taken to scatter as the others do,
            // and one more sample of the largest variance keeps a few results from proving much.
            let noise =
                scatter(link).max(usual_scatter * self.weight(link)) + self.scale.slope(link.gap);
            self.surplus(link).powi(2) / (noise + (tolerated * self.weight(link)).powi(2))
        };
        let fitted = self.free() + usize::from(self.advantage.is_some());
        let chance = ChiSquared::new(self.links.len().checked_sub(fitted)? as f64).ok()?;
        if chance.sf(sum(&squared_error)) >= FALSE_ALARM {
            return None;
        }
        let worst =
            self.links.iter().max_by(|a, b| squared_error(a).total_cmp(&squared_error(b)))?;
        // Among thousands of single games the test is too rough to be trusted by itself.
        if squared_error(worst) < Z95 * Z95 {
            return None;
        }
        let mut engines = worst.places.map(|place| self.engines[place]);
        let mut results = [worst.mean, self.scale.expected(worst.gap)];
        results = results.map(|result| result * self.scale.result_unit());
        if self.surplus(worst) < 0.0 {
            engines.reverse();
            results = results.map(|result| 2.0 * self.scale.even() - result);
        }
        let [seen, expected] = results;
        Some(Misfit { engines, seen, expected })
    }
}

impl RatingList {
    /// Engines that each clearly beat the next, as the last does the first. There is one shortest such
    /// cycle for each set of engines that are tangled in them. Many pairings would show some by chance,
    /// so only groups whose fit fails are searched.
    pub(crate) fn cycles(&self, field: &Field) -> Solved<Vec<Vec<usize>>> {
        let failed = self.fits.iter().filter(|(_, fit)| fit.misfit().is_some());
        let failed: Vec<usize> = failed.map(|&(group, _)| group).collect();
        let mut beats = DiGraph::new();
        let nodes = Vec::from_iter((0..field.engines).map(|_| beats.add_node(())));
        for pairing in &field.pairings {
            if pairing.engines.iter().all(|&engine| failed.contains(&self.group_of[engine]))
                && let Some([winner, loser]) = pairing.clear_result(VerdictRule::Fixed)?
            {
                beats.add_edge(nodes[winner], nodes[loser], ());
            }
        }
        let tangles = kosaraju_scc(&beats).into_iter().filter(|engines| engines.len() > 1);
        let shortest = |mut engines: Vec<NodeIndex>| {
            engines.sort_unstable();
            engines.into_iter().filter_map(|first| cycle_from(first, &beats)).min_by_key(Vec::len)
        };
        let mut cycles: Vec<Vec<usize>> = tangles.filter_map(shortest).collect();
        cycles.sort();
        Ok(cycles)
    }
}

/// The shortest way from an engine back to itself, by a breadth-first search.
fn cycle_from(first: NodeIndex, beats: &DiGraph<(), ()>) -> Option<Vec<usize>> {
    let mut paths = VecDeque::from([vec![first]]);
    let mut reached = HashSet::from([first]);
    while let Some(path) = paths.pop_front() {
        for next in beats.neighbors(*path.last()?) {
            if next == first {
                return Some(path.into_iter().map(NodeIndex::index).collect());
            }
            if reached.insert(next) {
                paths.push_back([&path[..], &[next]].concat());
            }
        }
    }
    None
}
