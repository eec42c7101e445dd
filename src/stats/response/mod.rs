//! A smooth response of strength to an engine's options, fitted to all results so far.
//!
//! It is a Gaussian process with finitely many features: a quadratic, and bends along each option
//! for whatever a quadratic cannot follow. The results decide how strong each part is.

mod choice;
mod cliff;
mod fit;
mod space;

use joust_core::{Generator, Sample};
use nalgebra::{DMatrix, DVector};
use rand::RngExt;
use rand_distr::StandardNormal;

pub(crate) use self::choice::{Opponent, Trial};
use self::cliff::Regression;
pub(crate) use self::fit::Purpose;
pub(crate) use self::space::{Axis, Space};
use super::Estimate;
use super::elo::{Z_PROBABLE, Z95};

/// The variance of a pair's score over that of a coin, until results tell.
const USUAL_DISPERSION: f64 = 0.4;
/// A lead beyond this, in logits, counts as this in predictions and in choosing where to play.
const LONGEST_LEAD: f64 = 8.0;
const DRAWS_FOR_INTERVALS: usize = 400;

/// What engines are compared by.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    serde::Serialize,
    serde::Deserialize,
    clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Criterion {
    /// Wins, draws and losses
    #[default]
    Score,
    /// By how much games are won and lost
    Margin,
}

impl Criterion {
    pub(crate) fn name(self) -> &'static str {
        if self == Self::Score { "score" } else { "margin" }
    }
}

/// The results of one point against the fixed opponent, or against another point.
pub(crate) struct Observation<'a> {
    pub(crate) places: &'a [f64],
    pub(crate) against: Option<&'a [f64]>,
    pub(crate) results: Sample,
}

pub(crate) struct Response {
    pub(crate) criterion: Criterion,
    /// The margin that stands for one logit, so that one prior serves both kinds of result.
    unit: f64,
    /// Each result is the mean of so many pairs.
    pairs_per_result: f64,
    dispersion: f64,
    /// A feature's variance is the prior's times both of these.
    group_scales: Vec<f64>,
    feature_scales: Vec<f64>,
    weights: Vec<f64>,
    /// The inverse of the Cholesky factor of the weights' precision.
    whitening: DMatrix<f64>,
    /// The results of the last fit.
    regression: Option<Regression>,
    pull: f64,
    pub(crate) best: Vec<usize>,
}

fn dot(one: &[f64], other: &[f64]) -> f64 {
    one.iter().zip(other).map(|(one, other)| one * other).sum()
}

fn minus(one: Vec<f64>, other: &[f64]) -> Vec<f64> {
    one.into_iter().zip(other).map(|(one, other)| one - other).collect()
}

impl Response {
    /// What is believed before any result.
    pub(crate) fn prior(space: &Space, criterion: Criterion) -> Self {
        let spreads = space.features.iter().map(|feature| feature.spread);
        Self {
            criterion,
            unit: 1.0,
            pairs_per_result: 1.0,
            dispersion: USUAL_DISPERSION,
            group_scales: vec![1.0; space.groups],
            feature_scales: vec![1.0; space.features.len()],
            weights: space.features.iter().map(|feature| feature.mean).collect(),
            whitening: DMatrix::from_diagonal(&DVector::from_iterator(
                space.features.len(),
                spreads,
            )),
            regression: None,
            pull: 0.3,
            best: space.start.clone(),
        }
    }

    /// The same for results that are each the mean of so many pairs.
    pub(crate) fn for_means_of(self, pairs: f64) -> Self {
        Self { pairs_per_result: pairs, dispersion: USUAL_DISPERSION / pairs, ..self }
    }

    fn usual_dispersion(&self) -> f64 {
        USUAL_DISPERSION / self.pairs_per_result
    }

    /// The expected result at a lead in logits, its slope, and its variance without the dispersion.
    fn link(&self, lead: f64) -> [f64; 3] {
        self.link_within(lead, LONGEST_LEAD)
    }

    fn link_within(&self, lead: f64, longest: f64) -> [f64; 3] {
        match self.criterion {
            Criterion::Score => {
                let score = 1.0 / (1.0 + (-lead.clamp(-longest, longest)).exp());
                [score, score * (1.0 - score), score * (1.0 - score)]
            }
            Criterion::Margin => [lead * self.unit, self.unit, 4.0 * self.unit * self.unit],
        }
    }

    /// The variance, in logits, of what one result says about a lead.
    fn noise(&self, lead: f64) -> f64 {
        let [_, slope, variance] = self.link(lead);
        self.dispersion * variance / (slope * slope)
    }

    fn prior_variance(&self, space: &Space, index: usize) -> f64 {
        let feature = &space.features[index];
        self.group_scales[feature.group] * self.feature_scales[index] * feature.spread.powi(2)
    }

    /// Features as vectors whose dot products are the covariances of their leads.
    fn whitened(&self, features: &[Vec<f64>]) -> DMatrix<f64> {
        &self.whitening
            * DMatrix::from_iterator(
                self.weights.len(),
                features.len(),
                features.iter().flatten().copied(),
            )
    }

    fn lead(&self, space: &Space, point: &[usize], against: Option<&[usize]>) -> Estimate {
        let features = against
            .iter()
            .fold(space.at_point(point), |own, against| minus(own, &space.at_point(against)));
        self.lead_of(features)
    }

    fn lead_of(&self, features: Vec<f64>) -> Estimate {
        Estimate::around(dot(&features, &self.weights), Z95 * self.whitened(&[features]).norm())
    }

    /// The expected result of a point against the values at these places.
    pub(crate) fn predict_against(
        &self,
        space: &Space,
        point: &[usize],
        places: &[f64],
    ) -> Estimate {
        self.lead_of(minus(space.at_point(point), &space.at(places))).map(|lead| self.link(lead)[0])
    }

    /// How many times the results so far would probably show a point to be worse than the best, if
    /// the response is as fitted. It is infinite for a point that is fitted as no worse.
    pub(crate) fn effort_to_rule_out(&self, space: &Space, point: &[usize]) -> f64 {
        let lead = self.lead(space, point, Some(&self.best));
        match lead.value.zip(lead.radius()) {
            Some((lead, radius)) if lead < 0.0 => {
                ((1.0 + Z_PROBABLE / Z95) * radius / lead).powi(2)
            }
            _ => f64::INFINITY,
        }
    }

    /// The expected result of a point against the fixed opponent, or else against the best.
    pub(crate) fn predict(&self, space: &Space, point: &[usize], opponent: Opponent) -> Estimate {
        let against = (opponent == Opponent::EachOther).then_some(&*self.best);
        self.lead(space, point, against).map(|lead| self.link(lead)[0])
    }

    /// The best point with one option changed.
    pub(crate) fn varied(&self, axis: usize, index: usize) -> Vec<usize> {
        let mut point = self.best.clone();
        point[axis] = index;
        point
    }

    /// For each option, the values that may be the best: those not clearly worse than the pick,
    /// and the middle 95% of the plausible optima, with a cliff and without one.
    pub(crate) fn contenders(&self, space: &Space, generator: &mut Generator) -> Vec<Vec<usize>> {
        let optima = self.plausible_optima(space, DRAWS_FOR_INTERVALS, 0.0, generator);
        let of_axis = |(own, axis): (usize, &Axis)| {
            let is_close = |&index: &usize| {
                let lead = self.lead(space, &self.varied(own, index), Some(&self.best));
                lead.high.is_none_or(|high| high >= 0.0)
            };
            let mut close: Vec<usize> = (0..axis.len()).filter(is_close).collect();
            let Axis::Ordered(places) = axis else { return close };
            let smooth: Vec<usize> = optima.iter().map(|optimum| optimum[own]).collect();
            // Each draw with a cliff takes the place of one without.
            let mut mixed = self
                .optima_at_cliffs(space, own, places, DRAWS_FOR_INTERVALS, generator)
                .unwrap_or_default();
            mixed.extend(&smooth[mixed.len()..]);
            for mut drawn in [smooth, mixed] {
                drawn.sort_unstable();
                let tail = DRAWS_FOR_INTERVALS / 40;
                close.extend([drawn[tail], drawn[DRAWS_FOR_INTERVALS - 1 - tail]]);
            }
            close.sort_unstable();
            (close[0]..=close[close.len() - 1]).collect()
        };
        space.axes.iter().enumerate().map(of_axis).collect()
    }

    /// The tops of so many responses, drawn by how well they fit the results.
    fn plausible_optima(
        &self,
        space: &Space,
        count: usize,
        pull: f64,
        generator: &mut Generator,
    ) -> Vec<Vec<usize>> {
        let luck = DMatrix::from_fn(self.weights.len(), count, |_, _| {
            generator.sample::<f64, _>(StandardNormal)
        });
        let draws = self.whitening.transpose() * luck;
        let top = |draw: &[f64]| {
            let weights: Vec<f64> =
                draw.iter().zip(&self.weights).map(|(luck, mean)| mean + luck).collect();
            space.climb(&weights, self.best.clone(), pull)
        };
        draws.as_slice().chunks(self.weights.len()).map(top).collect()
    }
}
