//! `--experiment search`: a quiescence search against fixed depths, at equal nodes.

use std::cmp::Ordering;

use joust_core::{Findings, Generator, Invalid, Observer, OptionSpec, Point, Series, ToolCall};
use rand::RngExt;
use serde_json::json;

use super::cases::{Case, cases};
use super::report::{INTERVALS, chart, estimates_row, estimates_table, title};
use super::survey::{Estimate, Survey, Tally, survey};
use super::tree::{Model, Role, Tree};

pub(super) fn options() -> Vec<OptionSpec> {
    let full_width = "In `search`, the plies before the quiescence search may stop";
    let misjudged = "In `search`, the chance that it mistakes whether a node is quiescent";
    vec![
        OptionSpec::integer("full_width", 0, 0..=99, full_width),
        OptionSpec::real("misjudged", 0.0, 0.0..=1.0, misjudged),
    ]
}

/// Alpha-beta on two values: a node is won by its first winning move.
struct Search<'a> {
    tree: &'a Tree,
    /// The level from which it stops at nodes that seem quiescent, and that at which it must.
    levels: [usize; 2],
    misjudged: f64,
    generator: &'a mut Generator,
    nodes: u64,
}

impl Search<'_> {
    fn value(&mut self, level: usize, index: usize) -> bool {
        self.nodes += 1;
        let (node, branching) = (self.tree.levels[level][index], self.tree.branching);
        let mut seems_quiescent = || {
            let is_misjudged = self.misjudged > 0.0 && self.generator.random_bool(self.misjudged);
            (node.role == Role::Quiescent) != is_misjudged
        };
        if level == self.levels[1] || (level >= self.levels[0] && seems_quiescent()) {
            return node.evaluation;
        }
        (0..branching).any(|child| !self.value(level + 1, index * branching + child))
    }
}

const FIXED: usize = 0;
const QUIESCENCE: usize = 1;

#[derive(Clone)]
struct Costs {
    roots: u64,
    /// By the limit in plies and the kind of search, the nodes and the errors.
    sums: Vec<[[u64; 2]; 2]>,
}

impl Tally for Costs {
    fn merge(&mut self, other: &Self) {
        self.roots += other.roots;
        let others = other.sums.iter().flatten().flatten();
        self.sums.iter_mut().flatten().flatten().zip(others).for_each(|(own, other)| *own += other);
    }
}

impl Costs {
    fn new(model: &Model) -> Self {
        Self { roots: 0, sums: vec![Default::default(); model.n + 1] }
    }

    /// The mean nodes and the error.
    fn means(&self, limit: usize, kind: usize) -> Option<[f64; 2]> {
        (self.roots > 0).then(|| self.sums[limit][kind].map(|sum| sum as f64 / self.roots as f64))
    }

    /// The quiescence search's error less that of fixed depths with its nodes, by some rule.
    fn excess(&self, limit: usize, rule: fn(&[[f64; 2]], f64) -> f64) -> Option<f64> {
        let [nodes, error] = self.means(limit, QUIESCENCE)?;
        let fixed: Option<Vec<_>> = (0..self.sums.len()).map(|it| self.means(it, FIXED)).collect();
        Some(error - rule(&fixed?, nodes))
    }
}

/// The error of tossing a coin between two searches, so as to spend these nodes on average.
fn mixture([few, shallow]: [f64; 2], [many, deep]: [f64; 2], nodes: f64) -> f64 {
    shallow + (deep - shallow) * (nodes - few) / (many - few)
}

/// That of the two depths whose costs lie either side of these nodes, or of the deepest.
fn nearest_depths(fixed: &[[f64; 2]], nodes: f64) -> f64 {
    let pair = fixed.windows(2).find(|pair| nodes < pair[1][0]);
    pair.map_or(fixed[fixed.len() - 1][1], |pair| mixture(pair[0], pair[1], nodes))
}

/// The least of any one depth or two that spend no more.
fn best_depths(fixed: &[[f64; 2]], nodes: f64) -> f64 {
    let (cheap, dear): (Vec<[f64; 2]>, Vec<_>) = fixed.iter().partition(|it| it[0] <= nodes);
    let best =
        |&one: &[f64; 2]| dear.iter().map(|&it| mixture(one, it, nodes)).fold(one[1], f64::min);
    cheap.iter().map(best).fold(f64::INFINITY, f64::min)
}

pub(super) fn run(call: &ToolCall, observer: &dyn Observer) -> Result<Findings, Invalid> {
    let is_usual = |name: &str| ["inside", "low-errors", "many-quiescent"].contains(&name);
    let cases = cases(&call.options, is_usual)?;
    let Model { n, reading, .. } = cases[0].model;
    let full_width = call.options.integer("full_width") as usize;
    if full_width >= n {
        return Err(Invalid::new(format!("`full_width` must be less than `n`, which is {n}")));
    } else if reading.deep_roots {
        let cause = "searches of different depths must start from the same roots";
        return Err(Invalid::new(format!("`reading` cannot be `deep-roots` here: {cause}")));
    }
    let misjudged = call.options.real("misjudged");
    let surveys = survey(call, observer, &cases, Costs::new, |costs, model, tree, generator| {
        for level in model.root_levels() {
            for (index, root) in tree.levels[level].iter().enumerate() {
                costs.roots += 1;
                for (limit, sums) in costs.sums.iter_mut().enumerate() {
                    for (kind, from) in [(FIXED, limit), (QUIESCENCE, full_width)] {
                        let levels = [level + from, level + limit];
                        let mut search = Search { tree, levels, misjudged, generator, nodes: 0 };
                        sums[kind][1] += u64::from(search.value(level, index) != root.truth);
                        sums[kind][0] += search.nodes;
                    }
                }
            }
        }
    })?;
    Ok(report(&cases, &surveys, full_width))
}

fn report(cases: &[Case], surveys: &[Survey<Costs>], full_width: usize) -> Findings {
    let figures = ["error", "against_nearest", "against_best"];
    let mut selective = estimates_table("Quiescence search", &["limit", "nodes"], &figures);
    let mut fixed = estimates_table("Fixed depth", &["plies", "nodes"], &["error"]);
    let mut findings = Findings::default();
    for (case, survey) in cases.iter().zip(surveys) {
        let cost = |limit, kind| {
            let nodes = survey.total.means(limit, kind).map_or(0.0, |[nodes, _]| nodes);
            (nodes, survey.estimate(|costs| Some(costs.means(limit, kind)?[1])))
        };
        let mut points: [Vec<Point>; 2] = Default::default();
        for plies in 0..=case.model.n {
            let (nodes, error) = cost(plies, FIXED);
            fixed.rows.push(estimates_row(case, &[json!(plies), json!(nodes)], &[&error]));
            points[FIXED].extend(error.share_point(nodes));
        }
        let mut excesses = Vec::new();
        for limit in full_width + 1..=case.model.n {
            let (nodes, error) = cost(limit, QUIESCENCE);
            let [nearest, best] = [nearest_depths, best_depths]
                .map(|rule| survey.estimate(|costs| costs.excess(limit, rule)));
            let plain = [json!(limit), json!(nodes)];
            selective.rows.push(estimates_row(case, &plain, &[&error, &nearest, &best]));
            points[QUIESCENCE].extend(error.share_point(nodes));
            excesses.push([nearest, best]);
        }
        let names = ["fixed depth", "quiescence search"].map(str::to_owned);
        let series = names.into_iter().zip(points).map(|(name, points)| Series { name, points });
        let labels = ["mean nodes searched", "probability of error"];
        findings.charts.push(chart(title("Error by nodes", case), labels, series.collect()));
        findings.notes.push(finding(case, &excesses));
    }
    findings.tables = vec![selective, fixed];
    findings.notes.push(format!(
        "The quiescence search stops at nodes that were made to be quiescent, and at its limit. \
         Both searches prune. `against_nearest` is its error less that of a mixture of the two \
         fixed depths nearest in cost, with the same mean nodes. `against_best` takes the best \
         depth or mixture with no more. {INTERVALS}"
    ));
    findings
}

fn finding(case: &Case, excesses: &[[Estimate; 2]]) -> String {
    let [fewer, more] = [Ordering::Less, Ordering::Greater]
        .map(|sign| excesses.iter().filter(|[nearest, _]| nearest.sign() == sign).count());
    let [nearest, best] = &excesses[excesses.len() - 1];
    format!(
        "{}, a quiescence search errs clearly less than fixed depths with equal nodes at {fewer} of \
         {} limits, and clearly more at {more}. At {} plies the difference is {nearest}, and {best} \
         against the best depths with no more nodes.",
        case.opening(),
        excesses.len(),
        case.model.n,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fixed_depths_are_mixed_to_equal_nodes() {
        let fixed = [[1.0, 0.4], [3.0, 0.6], [5.0, 0.2]];
        for (nodes, nearest, best) in
            [(1.0, 0.4, 0.4), (2.0, 0.5, 0.35), (4.0, 0.4, 0.25), (9.0, 0.2, 0.2)]
        {
            assert!((nearest_depths(&fixed, nodes) - nearest).abs() < 1e-12, "{nodes}");
            assert!((best_depths(&fixed, nodes) - best).abs() < 1e-12, "{nodes}");
        }
    }
}
