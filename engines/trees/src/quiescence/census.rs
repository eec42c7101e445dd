//! Searching from the roots of many trees, and counting the errors.

use joust_core::{Point, Sample, Series};

use super::survey::Tally;
use super::tree::{Definition, Model, Tree};

/// A share of the roots, counted tree by tree. The roots of one tree are not independent, so it
/// is the trees that give the interval.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Rate {
    hits: Sample,
    roots: Sample,
    misses: Sample,
}

impl Rate {
    fn add(&mut self, hits: u64, roots: u64) {
        self.hits.add(hits as f64);
        self.roots.add(roots as f64);
        self.misses.add((roots - hits) as f64);
    }

    fn merge(&mut self, other: Self) {
        self.hits.merge(other.hits);
        self.roots.merge(other.roots);
        self.misses.merge(other.misses);
    }

    /// `None` if there was no such root.
    pub(super) fn share(&self) -> Option<f64> {
        (self.roots.mean() > 0.0).then(|| self.hits.mean() / self.roots.mean())
    }

    /// Half the 95% interval of a ratio, from the variance of `hits - share * roots`.
    pub(super) fn margin(&self) -> Option<f64> {
        let share = self.share()?;
        let [hits, roots, misses] =
            [self.hits.margin()?, self.roots.margin()?, self.misses.margin()?].map(|it| it * it);
        let variance = (1.0 - share) * hits + share * misses - share * (1.0 - share) * roots;
        Some(variance.max(0.0).sqrt() / self.roots.mean())
    }

    pub(super) fn point(&self, x: f64) -> Option<Point> {
        let y = self.share()?;
        Some(Point {
            x,
            y,
            interval: self
                .margin()
                .map(|margin| [y - margin, y + margin].map(|end| end.clamp(0.0, 1.0))),
        })
    }
}

/// The rates that a model's trees achieved. Quiescence is judged anew from its definition.
#[derive(Clone, Debug, Default)]
pub(super) struct Census {
    /// By search depth, the error at all roots, at quiescent ones and at the others.
    pub(super) errors: Vec<[Rate; 3]>,
    /// At quiescent roots and at the others, the static error for a loss and for a win.
    pub(super) static_errors: [[Rate; 2]; 2],
    pub(super) quiescent: Rate,
    /// The wins among all roots, and among the quiescent ones.
    pub(super) wins: [Rate; 2],
    pub(super) clustering: Sample,
    /// By search depth, the error at lost roots and at won ones.
    by_truth: Vec<[Rate; 2]>,
}

/// Roots by kind (quiescent first) and by true value (losses first).
type Counts = [[u64; 2]; 2];

impl Census {
    pub(super) fn new(model: &Model) -> Self {
        Self {
            errors: vec![Default::default(); model.plies + 1],
            by_truth: vec![Default::default(); model.plies + 1],
            ..Self::default()
        }
    }

    pub(super) fn add(&mut self, model: &Model, tree: &Tree) {
        let (mut roots, mut wrong) = (Counts::default(), vec![Counts::default(); model.plies + 1]);
        for level in model.root_levels() {
            let values: Vec<Vec<bool>> =
                (0..=model.plies).map(|depth| tree.search(level, depth)).collect();
            let nodes = tree.levels[level].iter().enumerate();
            for (index, node) in nodes.filter(|(_, node)| !node.role.is_trap()) {
                let n = usize::from(node.n);
                let stable_from = if model.definition == Definition::AtN { n } else { 1 };
                let changes = values[stable_from..=n].iter().any(|it| it[index] != node.evaluation);
                let (kind, truth) = (usize::from(changes), usize::from(node.truth));
                roots[kind][truth] += 1;
                for (wrong, values) in wrong.iter_mut().zip(&values) {
                    wrong[kind][truth] += u64::from(values[index] != node.truth);
                }
            }
        }
        let totals = |counts: Counts| {
            let [quiescent, other] = counts.map(|[losses, wins]| losses + wins);
            [quiescent + other, quiescent, other]
        };
        for (depth, &wrong) in wrong.iter().enumerate() {
            let by_truth = |[quiescent, other]: Counts| [0, 1].map(|it| quiescent[it] + other[it]);
            let (mut all_wrong, mut all_roots) = (by_truth(wrong), by_truth(roots));
            let deeper = model.root_levels().end() + 1..=model.horizon() - depth;
            for level in deeper.filter(|_| model.reading.deep_roots) {
                let results = tree.levels[level].iter().zip(tree.search(level, depth));
                for (node, value) in results.filter(|(node, _)| !node.role.is_trap()) {
                    all_roots[usize::from(node.truth)] += 1;
                    all_wrong[usize::from(node.truth)] += u64::from(value != node.truth);
                }
            }
            self.errors[depth][0].add(all_wrong.iter().sum(), all_roots.iter().sum());
            for kind in [1, 2] {
                self.errors[depth][kind].add(totals(wrong)[kind], totals(roots)[kind]);
            }
            for truth in [0, 1] {
                self.by_truth[depth][truth].add(all_wrong[truth], all_roots[truth]);
            }
        }
        for (kind, truth) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            self.static_errors[kind][truth].add(wrong[0][kind][truth], roots[kind][truth]);
        }
        let [all, quiescent, _] = totals(roots);
        self.quiescent.add(quiescent, all);
        self.wins[0].add(roots[0][1] + roots[1][1], all);
        self.wins[1].add(roots[0][1], quiescent);
        self.clustering.add(tree.clustering());
    }

    /// The error by search depth at all roots (0), at quiescent ones (1) or at the others (2).
    pub(super) fn curve(&self, name: String, kind: usize) -> Series {
        let points = (0..).zip(&self.errors).filter_map(|(plies, it)| it[kind].point(plies.into()));
        Series { name, points: points.collect() }
    }

    /// The error of a search at all roots.
    pub(super) fn error(&self, plies: usize) -> Option<f64> {
        self.errors[plies][0].share()
    }

    /// The change in that error from one depth to another.
    pub(super) fn change(&self, from: usize, to: usize) -> Option<f64> {
        Some(self.error(to)? - self.error(from)?)
    }

    /// The change from 1 to 2 plies.
    pub(super) fn rise(&self) -> Option<f64> {
        self.change(1, 2)
    }

    /// The change from 1 to 2 plies, at won roots if `truth` holds and otherwise at lost ones.
    pub(super) fn rise_at(&self, truth: bool) -> Option<f64> {
        let error = |plies: usize| self.by_truth[plies][usize::from(truth)].share();
        Some(error(2)? - error(1)?)
    }

    /// From 1 to `last` plies, the mean by which even depths lie above the line between their
    /// neighbours and odd ones below it. The first and the last count half, so that a steady
    /// bend cancels out; that needs two.
    pub(super) fn oscillation(&self, last: usize) -> Option<f64> {
        let bump = |plies: usize| {
            let bump = self.error(plies)? - (self.error(plies - 1)? + self.error(plies + 1)?) / 2.0;
            Some(if plies.is_multiple_of(2) { bump } else { -bump })
        };
        let pair = |plies: usize| Some((bump(plies)? + bump(plies + 1)?) / 2.0);
        (2..last - 1).map(pair).collect::<Option<Sample>>()?.checked_mean()
    }

    /// The error at all roots, by search depth.
    pub(super) fn overall_errors(&self) -> Vec<f64> {
        self.errors.iter().filter_map(|[all, ..]| all.share()).collect()
    }

    /// The change in that error per ply: the slope of the paper's line of least squares.
    pub(super) fn slope(&self) -> f64 {
        let errors = self.overall_errors();
        let offsets = (0..errors.len()).map(|it| it as f64 - (errors.len() - 1) as f64 / 2.0);
        let covariance: f64 = offsets.clone().zip(&errors).map(|(x, error)| x * error).sum();
        covariance / offsets.map(|x| x * x).sum::<f64>()
    }

    /// The error at quiescent roots that theorems 6.1 and 6.2 derive from the static rates.
    pub(super) fn predicted_error(&self) -> Option<f64> {
        let p = self.wins[1].share()?;
        let [over, under] = self.static_errors[0].map(|rate| rate.share().unwrap_or(0.0));
        Some(over * (1.0 - p) + under * p)
    }
}

impl Tally for Census {
    fn merge(&mut self, other: &Self) {
        let pairs = self.errors.iter_mut().flatten().zip(other.errors.iter().flatten());
        pairs
            .chain(
                self.static_errors.iter_mut().flatten().zip(other.static_errors.iter().flatten()),
            )
            .chain(self.by_truth.iter_mut().flatten().zip(other.by_truth.iter().flatten()))
            .chain(self.wins.iter_mut().zip(&other.wins))
            .for_each(|(own, &other)| own.merge(other));
        self.quiescent.merge(other.quiescent);
        self.clustering.merge(other.clustering);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn oscillation_is_the_zigzag_without_the_trend() {
        let mut census = Census::default();
        for plies in 0..8 {
            let mut rate = Rate::default();
            rate.add(900 + 9 * plies * plies - 150 * plies - 30 * (plies % 2), 1000);
            census.errors.push([rate; 3]);
        }
        assert_eq!(census.oscillation(3), None);
        assert!((4..8).all(|last| (census.oscillation(last).unwrap() - 0.03).abs() < 1e-12));
    }

    #[test]
    fn a_ratios_interval_is_that_of_its_residuals() {
        let trees = [(1, 4), (5, 6), (0, 2), (3, 9), (2, 2)];
        let mut rate = Rate::default();
        trees.iter().for_each(|&(hits, roots)| rate.add(hits, roots));
        let residual = |&(hits, roots): &(u64, u64)| hits as f64 - 11.0 / 23.0 * roots as f64;
        let expected = trees.iter().map(residual).collect::<Sample>().margin().unwrap() / 4.6;
        assert!((rate.margin().unwrap() - expected).abs() < 1e-12);
    }
}
