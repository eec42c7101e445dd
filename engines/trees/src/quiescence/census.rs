//! Searching from the roots of many trees, and counting the errors.

use joust_core::{Point, Sample};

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
}

/// Roots by kind (quiescent first) and by true value (losses first).
type Counts = [[u64; 2]; 2];

impl Census {
    pub(super) fn new(model: &Model) -> Self {
        Self { errors: vec![Default::default(); model.n + 1], ..Self::default() }
    }

    pub(super) fn add(&mut self, model: &Model, tree: &Tree) {
        let (mut roots, mut wrong) = (Counts::default(), vec![Counts::default(); model.n + 1]);
        for level in model.root_levels() {
            let values: Vec<Vec<bool>> =
                (0..=model.n).map(|depth| tree.search(level, depth)).collect();
            let stable_from = if model.definition == Definition::AtN { model.n } else { 1 };
            for (index, node) in tree.levels[level].iter().enumerate() {
                let changes = values[stable_from..].iter().any(|it| it[index] != node.evaluation);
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
        for (rates, &wrong) in self.errors.iter_mut().zip(&wrong) {
            for (rate, (wrong, roots)) in
                rates.iter_mut().zip(totals(wrong).into_iter().zip(totals(roots)))
            {
                rate.add(wrong, roots);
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

    pub(super) fn merge(&mut self, other: &Self) {
        let pairs = self.errors.iter_mut().flatten().zip(other.errors.iter().flatten());
        pairs
            .chain(
                self.static_errors.iter_mut().flatten().zip(other.static_errors.iter().flatten()),
            )
            .chain(self.wins.iter_mut().zip(&other.wins))
            .for_each(|(own, &other)| own.merge(other));
        self.quiescent.merge(other.quiescent);
        self.clustering.merge(other.clustering);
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

#[cfg(test)]
mod tests {
    use super::*;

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
