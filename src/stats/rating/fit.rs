//! The likeliest ratings of engines that results tie together, and the first mover's advantage.

use std::collections::{HashMap, HashSet};

use nalgebra::{DMatrix, DVector};

use super::matrix::Laplacian;
use super::shared::SharedLuck;
use super::{Anchor, Encounter, Shared, StartResult};
use crate::stats::{Estimate, Scale, Solved, Unsolved};

pub(super) const FAILURE: Unsolved = Unsolved("the ratings");
/// No step changes a gap by more than a logit, and given ratings may be 115 logits apart.
const MOST_STEPS: usize = 1000;
/// How far an engine's mean score may lie from the one that the ratings expect of it.
const RESIDUAL: f64 = 1e-9;
/// The share of a large fit's time that goes into the inverse.
pub(super) const INVERSE_SHARE: f64 = 0.75;
/// The first mover's advantage is unknown once the results say less of it than this share of one sample.
const LEAST_INFORMATION: f64 = 1e-4;

/// What a fit knows of the first mover's advantage.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum FirstMove {
    /// The engines had the sides equally often, so it favoured none of them.
    Shared,
    /// The ratings allow for this advantage.
    Worth(Estimate),
    /// It cannot be told from strength, and so is part of the ratings.
    Unknown,
}

/// An encounter, with its engines by their places in the fit and its results in the fit's unit.
pub(super) struct Link {
    pub(super) places: [usize; 2],
    side: f64,
    pub(super) samples: f64,
    pub(super) mean: f64,
    /// The sum of squared distances from that mean.
    pub(super) scatter: f64,
    /// The first engine's lead as fitted, with any advantage of its side.
    pub(super) gap: f64,
    /// The part of `side` that no ratings can stand in for.
    pub(super) own_side: f64,
}

/// The first mover's advantage in a fit.
pub(super) struct Advantage {
    pub(super) value: f64,
    pub(super) information: f64,
    /// How far each free rating falls when the advantage is taken to be one more.
    pub(super) pull: DVector<f64>,
}

pub(crate) struct Fit {
    pub(super) scale: Scale,
    /// The engine at each place. Anchors come last.
    pub(super) engines: Vec<usize>,
    /// By place.
    pub(super) ratings: Vec<f64>,
    pub(super) anchors: Vec<Anchor>,
    /// The inverse of the information, for the places before the anchors'.
    pub(super) inverse: DMatrix<f64>,
    pub(super) links: Vec<Link>,
    pub(super) advantage: Option<Advantage>,
    pub(super) shared_luck: SharedLuck,
}

/// By how much the first of two places is ahead. Those beyond the vector are anchors, and have 0.
pub(super) fn difference(vector: &[f64], places: [usize; 2]) -> f64 {
    let [first, second] = places.map(|place| vector.get(place).copied().unwrap_or(0.0));
    first - second
}

impl Fit {
    /// The likeliest ratings of `members`, among which are the anchors and all who meet in `encounters`.
    pub(crate) fn new(
        scale: Scale,
        members: &[usize],
        encounters: &[&Encounter],
        anchors: &[Anchor],
        progress: &mut dyn FnMut(f64),
    ) -> Solved<Self> {
        let is_free = |engine: &usize| anchors.iter().all(|anchor| anchor.engine != *engine);
        let mut engines: Vec<usize> = members.iter().copied().filter(is_free).collect();
        engines.extend(anchors.iter().map(|anchor| anchor.engine));
        let place_of: HashMap<usize, usize> = engines.iter().copied().zip(0..).collect();
        let link = |Encounter { engines, samples, side }: &Encounter| Link {
            places: engines.map(|engine| place_of[&engine]),
            side: *side,
            samples: samples.total(),
            mean: samples.mean() / scale.result_unit(),
            scatter: samples.scatter_around(samples.mean()) / scale.result_unit().powi(2),
            gap: 0.0,
            own_side: 0.0,
        };
        let mut fit = Self {
            scale,
            links: encounters.iter().copied().map(link).collect(),
            engines,
            ratings: Vec::new(),
            anchors: anchors.to_vec(),
            inverse: DMatrix::zeros(0, 0),
            advantage: None,
            shared_luck: SharedLuck::default(),
        };
        fit.maximise_likelihood(fit.has_unequal_sides() && !fit.is_one_circle())?;
        let inverse = fit.information().inverse(&mut |done| progress(INVERSE_SHARE * done));
        fit.inverse = inverse.ok_or(FAILURE)?;
        Ok(fit)
    }

    /// Makes the intervals allow for any starts and games that its pairings have shared.
    pub(super) fn allow_for(&mut self, shared: &Shared) {
        let place_of: HashMap<usize, usize> = self.engines.iter().copied().zip(0..).collect();
        let placed = |result: &StartResult| {
            let [first, second] = result.engines.map(|engine| place_of.get(&engine).copied());
            let surplus = result.surplus / self.scale.result_unit();
            Some(StartResult { engines: [first?, second?], surplus, ..*result })
        };
        self.shared_luck = SharedLuck::of(Shared {
            by_start: shared.by_start.iter().filter_map(placed).collect(),
            by_round: shared.by_round.iter().filter_map(placed).collect(),
            ..*shared
        });
    }

    /// Whether the pairings form just one circle, and none of them was played from both sides. An
    /// advantage would then explain any results exactly, even those of engines that beat each other in turn.
    fn is_one_circle(&self) -> bool {
        let pairings = || self.links.iter().map(|link| link.places);
        self.links.len() == self.free() + 1
            && pairings().collect::<HashSet<_>>().len() == self.links.len()
    }

    /// The number of places before the anchors'.
    pub(super) fn free(&self) -> usize {
        self.engines.len() - self.anchors.len()
    }

    pub(super) fn has_unequal_sides(&self) -> bool {
        self.links.iter().any(|link| link.side != 0.0)
    }

    /// What a link's samples tell of its gap.
    pub(super) fn weight(&self, link: &Link) -> f64 {
        link.samples * self.scale.slope(link.gap)
    }

    /// The points that a link's first engine took beyond those expected.
    pub(super) fn surplus(&self, link: &Link) -> f64 {
        link.samples * self.scale.surplus(link.mean, link.gap)
    }

    pub(super) fn information(&self) -> Laplacian {
        let edges = self.links.iter().map(|link| (link.places, self.weight(link)));
        Laplacian { free: self.free(), edges: edges.collect() }
    }

    /// For each free place, the sum of `term` over its links, as that engine sees them.
    fn sums(&self, term: impl Fn(&Link) -> f64) -> DVector<f64> {
        let mut sums = vec![0.0; self.engines.len()];
        for link in &self.links {
            let term = term(link);
            sums[link.places[0]] += term;
            sums[link.places[1]] -= term;
        }
        DVector::from_column_slice(&sums[..self.free()])
    }

    /// Works out what the results say of the advantage, beyond what they say of the ratings.
    fn separate_advantage(&mut self, information: &Laplacian, value: f64) -> Advantage {
        let pull = information.solve(self.sums(|link| self.weight(link) * link.side));
        for link in &mut self.links {
            link.own_side = link.side - difference(pull.as_slice(), link.places);
        }
        let each = self.links.iter().map(|link| self.weight(link) * link.own_side.powi(2));
        Advantage { value, information: each.sum(), pull }
    }

    /// Newton's method.
    ///
    /// A step is shortened until no gap changes by more than a logit. Over that distance the curvature
    /// grows by a factor of e at most, so each step gains over a quarter of what its slope promises.
    /// The log-likelihood is concave, so the steps converge to its maximum. The advantage may have
    /// none, and then the information on it dwindles, and the fit is made without it.
    fn maximise_likelihood(&mut self, with_advantage: bool) -> Solved<()> {
        let given = self.anchors.iter().map(|anchor| anchor.rating / self.scale.rating_unit());
        self.ratings = vec![given.clone().sum::<f64>() / self.anchors.len() as f64; self.free()];
        self.ratings.extend(given);
        self.advantage = None;
        for link in &mut self.links {
            link.gap = difference(&self.ratings, link.places);
        }
        let mut value = 0.0;
        for _ in 0..MOST_STEPS {
            let information = self.information();
            let mut step = information.solve(self.sums(|link| self.surplus(link)));
            let mut advantage_step = 0.0;
            if with_advantage {
                let advantage = self.separate_advantage(&information, value);
                if advantage.information < LEAST_INFORMATION {
                    return self.maximise_likelihood(false);
                }
                let slopes = self.links.iter().map(|link| self.surplus(link) * link.own_side);
                advantage_step = slopes.sum::<f64>() / advantage.information;
                step.axpy(-advantage_step, &advantage.pull, 1.0);
                self.advantage = Some(advantage);
            }
            let change =
                |link: &Link| difference(step.as_slice(), link.places) + advantage_step * link.side;
            let longest = self.links.iter().map(|link| change(link).abs()).fold(0.0, f64::max);
            value += advantage_step / longest.max(1.0);
            for (rating, step) in self.ratings.iter_mut().zip(&step) {
                *rating += step / longest.max(1.0);
            }
            for link in &mut self.links {
                link.gap = difference(&self.ratings, link.places) + value * link.side;
            }
            if longest < 1e-7 {
                break;
            }
        }
        self.check_residuals()
    }

    fn check_residuals(&self) -> Solved<()> {
        let mut samples = vec![0.0; self.engines.len()];
        for link in &self.links {
            link.places.into_iter().for_each(|place| samples[place] += link.samples);
        }
        if self.advantage.is_some() {
            let surplus = self.links.iter().map(|link| self.surplus(link) * link.side).sum();
            FAILURE.unless_within(surplus, RESIDUAL * samples.iter().sum::<f64>())?;
        }
        let surpluses = self.sums(|link| self.surplus(link));
        let mut each = surpluses.iter().zip(samples);
        each.try_for_each(|(&surplus, samples)| FAILURE.unless_within(surplus, RESIDUAL * samples))
    }

    /// Each engine with its rating.
    pub(crate) fn ratings(&self) -> impl Iterator<Item = (usize, f64)> {
        let ratings = self.ratings.iter().map(|rating| rating * self.scale.rating_unit());
        self.engines.iter().copied().zip(ratings)
    }
}
