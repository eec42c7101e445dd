//! The options' values as points, and the functions of them that a response is a sum of.

/// The prior's spreads, in logits over half an option's range. A tenth of a logit is 17 Elo.
const SLOPE: f64 = 0.25;
const CURVATURE: f64 = 0.5;
const COUPLING: f64 = 0.25;
/// That of all the bends of a lone option. With more options, the results allow fewer.
const BENDING: f64 = 6.0;
/// People choose ranges around a peak.
const USUAL_CURVATURE: f64 = -0.3;
/// The width of a bend, in distances between bends.
const BEND_WIDTH: f64 = 0.7;

/// The groups of features that all options share.
const LEVEL: usize = 0;
const BENDS: usize = 1;
const COUPLINGS: usize = 2;
const FINE_COUPLINGS: usize = 3;
const SHARED_GROUPS: usize = 4;

/// The values of one option.
#[derive(Clone, Debug)]
pub(crate) enum Axis {
    /// Their places from 0 to 1, in order.
    Ordered(Vec<f64>),
    /// So many choices, whose places are 0, 1, 2 and so on.
    Unordered(usize),
}

impl Axis {
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Ordered(places) => places.len(),
            Self::Unordered(count) => *count,
        }
    }

    fn place(&self, index: usize) -> f64 {
        if let Self::Ordered(places) = self { places[index] } else { index as f64 }
    }

    /// The index of the value nearest to a place.
    pub(crate) fn nearest(&self, place: f64) -> usize {
        let distance = |index: &usize| (self.place(*index) - place).abs();
        (0..self.len()).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(0)
    }

    /// The constant 1, and then a line, a parabola and bends, or else an indicator of each choice.
    fn basis(&self, place: f64, bends: usize) -> Vec<f64> {
        let (centred, spacing) = (2.0 * place - 1.0, 1.0 / bends as f64);
        let bend = |bend| (place - (bend as f64 + 0.5) * spacing).hypot(BEND_WIDTH * spacing);
        match self {
            Self::Ordered(_) => {
                [1.0, centred, centred * centred].into_iter().chain((0..bends).map(bend)).collect()
            }
            Self::Unordered(count) => [1.0]
                .into_iter()
                .chain((0..*count).map(|choice| f64::from(choice as f64 == place)))
                .collect(),
        }
    }
}

/// The product of two axes' basis functions, with the prior of its weight.
pub(super) struct Feature {
    /// An axis and one of its basis functions, twice.
    factors: [(usize, usize); 2],
    pub(super) mean: f64,
    pub(super) spread: f64,
    /// The results scale the spreads of a group together.
    pub(super) group: usize,
}

impl Feature {
    pub(super) fn is_bend_of(&self, axis: usize) -> bool {
        self.group == BENDS && self.factors[0].0 == axis
    }
}

/// A point is an index into each axis.
pub(crate) struct Space {
    pub(crate) axes: Vec<Axis>,
    pub(crate) start: Vec<usize>,
    bends: usize,
    /// By axis, value and basis function.
    bases: Vec<Vec<Vec<f64>>>,
    pub(super) features: Vec<Feature>,
    pub(super) groups: usize,
}

impl Space {
    pub(crate) fn new(axes: Vec<Axis>, start: Vec<usize>) -> Self {
        let bends = (20 / axes.len()).max(3);
        let bending = BENDING / (bends as f64).sqrt() / (axes.len() as f64).powf(1.5);
        let mut features = Vec::new();
        let mut add =
            |factors, mean, spread, group| features.push(Feature { factors, mean, spread, group });
        // The strength of a fixed opponent is anyone's guess.
        add([(0, 0); 2], 0.0, 2.0, LEVEL);
        for (own, axis) in axes.iter().enumerate() {
            let (alone, shape) = (|basis| [(own, basis), (own, 0)], SHARED_GROUPS + own);
            if let Axis::Unordered(count) = axis {
                (1..=*count).for_each(|choice| add(alone(choice), 0.0, SLOPE, shape));
                continue;
            }
            add(alone(1), 0.0, SLOPE, shape);
            add(alone(2), USUAL_CURVATURE, CURVATURE, shape);
            (0..bends).for_each(|bend| add(alone(3 + bend), 0.0, bending, BENDS));
            for other in (0..own).filter(|&other| matches!(axes[other], Axis::Ordered(_))) {
                add([(own, 1), (other, 1)], 0.0, COUPLING, COUPLINGS);
                // With few options there are results enough to follow a ridge that turns.
                for bases in [[1, 2], [2, 1], [2, 2]].into_iter().filter(|_| axes.len() <= 4) {
                    add([(own, bases[0]), (other, bases[1])], 0.0, COUPLING / 2.0, FINE_COUPLINGS);
                }
            }
        }
        let bases = axes.iter().map(|axis| {
            (0..axis.len()).map(|index| axis.basis(axis.place(index), bends)).collect()
        });
        Self {
            bases: bases.collect(),
            groups: SHARED_GROUPS + axes.len(),
            axes,
            start,
            bends,
            features,
        }
    }

    /// The features at these places, which need not be those of values.
    pub(super) fn at(&self, places: &[f64]) -> Vec<f64> {
        let bases: Vec<Vec<f64>> = self
            .axes
            .iter()
            .zip(places)
            .map(|(axis, &place)| axis.basis(place, self.bends))
            .collect();
        self.features
            .iter()
            .map(|Feature { factors: [(a, i), (b, j)], .. }| bases[*a][*i] * bases[*b][*j])
            .collect()
    }

    pub(super) fn at_point(&self, point: &[usize]) -> Vec<f64> {
        let value = |&(axis, basis): &(usize, usize)| self.bases[axis][point[axis]][basis];
        self.features.iter().map(|feature| feature.factors.iter().map(value).product()).collect()
    }

    /// Climbs the response with these weights from a point, one axis at a time, to its top. Half a
    /// range away from the start, a point counts for `pull` less.
    pub(super) fn climb(&self, weights: &[f64], mut point: Vec<usize>, pull: f64) -> Vec<usize> {
        // No move leads down, and the points are finitely many, so one soon comes round again.
        let mut visited = Vec::new();
        while !visited.contains(&point) {
            visited.push(point.clone());
            for (own_axis, (axis, values)) in self.axes.iter().zip(&self.bases).enumerate() {
                let mut along = vec![0.0; values[0].len()];
                for (Feature { factors: [one, other], .. }, weight) in
                    self.features.iter().zip(weights)
                {
                    let (own, rest) = if one.0 == own_axis { (one, other) } else { (other, one) };
                    if own.0 == own_axis {
                        along[own.1] += weight * self.bases[rest.0][point[rest.0]][rest.1];
                    }
                }
                let start = self.start[own_axis];
                let distance = |index: usize| match axis {
                    Axis::Ordered(places) => 4.0 * (places[index] - places[start]).powi(2),
                    Axis::Unordered(_) => 0.0,
                };
                let heights = values.iter().enumerate().map(|(index, bases)| {
                    (index, super::dot(bases, &along) - pull * distance(index))
                });
                point[own_axis] =
                    heights.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(index, _)| index);
            }
            if self.axes.len() == 1 {
                break;
            }
        }
        point
    }
}
