//! Fitting a response to the results.

use joust_core::{Generator, Sample};
use nalgebra::{DMatrix, DVector};

use super::cliff::Regression;
use super::{Axis, Criterion, Observation, Response, Space, dot, minus};
use crate::stats::{Solved, Unsolved};

const FAILURE: Unsolved = Unsolved("the response of strength to the options");
/// The results that the usual dispersion is worth.
const DISPERSION_WEIGHT: f64 = 20.0;
/// The features that the prior's spread is worth in a group, and the group's in one feature.
const GROUP_WEIGHT: f64 = 1.0;
const FEATURE_WEIGHT: f64 = 0.5;
/// The pull towards the starting values after one result, in logits. It falls as the noise does,
/// and keeps an option that matters little from following the noise to an end of its range.
const PULL: f64 = 4.2;
/// With several options, a point a logit below the best counts half after so many results. Far
/// from the top the options' effects do not add up as the model has it.
const LOCAL_AFTER: f64 = 1000.0;
const DRAWS_FOR_BEST: usize = 100;
/// Newton's method takes about a step for each logit that a lead is off by.
const MOST_STEPS: usize = 200;
const MOST_ROUNDS: u32 = 200;
/// The most that a step may change a lead, in logits: while the scales change too, and after that.
const REACHES: [f64; 2] = [2.0, 1.0];
/// Beyond this lead, in logits, the expected score rounds to a certainty.
const LONGEST_ODDS: f64 = 30.0;

/// What a fit is for.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    /// It follows on from the last fit, to choose the next batch.
    Interim,
    /// It must stand by itself.
    Final,
}

impl Purpose {
    /// How often the scales are estimated anew, at the least.
    fn rounds(self) -> u32 {
        match self {
            Self::Interim => 2,
            Self::Final => 6,
        }
    }

    /// How far the weights may lie from the likeliest, in their standard errors, and how far the
    /// last round may move the logarithm of the dispersion. The next batch moves the weights of an
    /// interim fit by about as much as is allowed it.
    fn tolerance(self) -> f64 {
        match self {
            Self::Interim => 1.0,
            Self::Final => 0.05,
        }
    }
}

/// The results as one fit sees them.
struct Data<'a> {
    observations: &'a [Observation<'a>],
    /// A column for each observation: the features of its point less those of any other.
    features: DMatrix<f64>,
}

/// The log-posterior of the weights, to second order around the present ones.
struct Expansion {
    gradient: DVector<f64>,
    /// The features, each column times its observation's information.
    weighted: DMatrix<f64>,
    information: DVector<f64>,
    /// How far each observation lies above the fit, in logits, times its information.
    surplus: DVector<f64>,
    /// The squared misses, in variances without the dispersion.
    misfit: f64,
}

impl Response {
    /// Fits the results, starting from the present fit: Newton's steps on the weights take turns
    /// with MacKay's on the scales, until the dispersion has settled. The weights are then the
    /// likeliest under the scales of the last round.
    pub(crate) fn fit(
        &mut self,
        space: &Space,
        observations: &[Observation],
        purpose: Purpose,
        generator: &mut Generator,
    ) -> Solved<()> {
        let mut all = Sample::default();
        observations.iter().for_each(|seen| all.merge(seen.results));
        let count = all.count() as f64;
        let pairs = count * self.pairs_per_result;
        if observations.is_empty() {
            return Ok(());
        }
        if self.criterion == Criterion::Margin {
            let deviation = all.deviation().filter(|&deviation| deviation > 0.0);
            let unit = deviation.map_or(all.mean().abs().max(1.0), |deviation| {
                deviation / (4.0 * self.usual_dispersion()).sqrt()
            });
            self.unit = unit;
        }
        let sides: Vec<Vec<Vec<f64>>> = observations
            .iter()
            .map(|seen| {
                [seen.places]
                    .into_iter()
                    .chain(seen.against)
                    .map(|places| space.at(places))
                    .collect()
            })
            .collect();
        let rows = sides.iter().flat_map(|sides| {
            sides[1..].iter().fold(sides[0].clone(), |own, against| minus(own, against))
        });
        let features = DMatrix::from_iterator(space.features.len(), observations.len(), rows);
        let locality = if space.axes.len() > 1 { pairs / LOCAL_AFTER } else { 0.0 };
        let data = Data { observations, features };
        for round in 1..=MOST_ROUNDS {
            let top = dot(&space.at_point(&self.best), &self.weights);
            let discount = |sides: &Vec<Vec<f64>>| {
                let shortfall =
                    sides.iter().map(|side| top - dot(side, &self.weights)).fold(0.0, f64::max);
                1.0 + locality * shortfall.powi(2)
            };
            let discounts: Vec<f64> = sides.iter().map(discount).collect();
            let mut misfit = self.step(space, &data, &discounts, REACHES[0])?;
            let may_end = round >= purpose.rounds();
            if may_end {
                misfit = self.converge(space, &data, &discounts, purpose)?.unwrap_or(misfit);
            }
            self.rescale(space);
            let before = self.dispersion;
            self.dispersion = (misfit + DISPERSION_WEIGHT * self.usual_dispersion())
                / (count + DISPERSION_WEIGHT);
            if may_end && (self.dispersion / before).ln().abs() <= purpose.tolerance() {
                self.pick_best(space, pairs, generator);
                self.regression = Some(self.regression(space, data, &discounts));
                return Ok(());
            }
        }
        Err(FAILURE)
    }

    fn regression(&self, space: &Space, data: Data, discounts: &[f64]) -> Regression {
        let Expansion { weighted, information, surplus, .. } = self.expand(space, &data, discounts);
        let shifts = self.weights.iter().zip(&space.features).map(|(weight, it)| weight - it.mean);
        let shifts = DVector::from_iterator(self.weights.len(), shifts);
        let places = |seen: &Observation| (seen.places.to_vec(), seen.against.map(<[f64]>::to_vec));
        Regression {
            places: data.observations.iter().map(places).collect(),
            features: data.features,
            information,
            surplus: surplus + weighted.tr_mul(&shifts),
        }
    }

    fn pick_best(&mut self, space: &Space, pairs: f64, generator: &mut Generator) {
        self.pull = PULL / pairs.sqrt();
        self.best = space.climb(&self.weights, self.best.clone(), self.pull / 3.0);
        // The middle of the plausible optima loses less than the top of the mean response.
        let optima = self.plausible_optima(space, DRAWS_FOR_BEST, self.pull, generator);
        for (own, axis) in space.axes.iter().enumerate() {
            if let Axis::Ordered(places) = axis {
                let places: Sample = optima.iter().map(|optimum| places[optimum[own]]).collect();
                self.best[own] = axis.nearest(places.mean());
            }
        }
    }

    fn rescale(&mut self, space: &Space) {
        let mut sums = vec![[GROUP_WEIGHT; 2]; space.groups];
        for (index, feature) in space.features.iter().enumerate().skip(1) {
            let size = ((self.weights[index] - feature.mean) / feature.spread).powi(2);
            let determined = 1.0
                - self.whitening.column(index).norm_squared() / self.prior_variance(space, index);
            sums[feature.group][0] += size / self.feature_scales[index];
            sums[feature.group][1] += determined;
            self.feature_scales[index] = (FEATURE_WEIGHT + size / self.group_scales[feature.group])
                / (FEATURE_WEIGHT + determined);
        }
        self.group_scales = sums.into_iter().map(|[size, determined]| size / determined).collect();
    }

    fn expand(&self, space: &Space, data: &Data, discounts: &[f64]) -> Expansion {
        let leads = data.features.tr_mul(&DVector::from_column_slice(&self.weights));
        let mut weighted = data.features.clone();
        let mut information = DVector::zeros(leads.len());
        let mut surplus = DVector::zeros(leads.len());
        let mut misfit = 0.0;
        for (index, (seen, &lead)) in data.observations.iter().zip(&leads).enumerate() {
            let [expected, slope, variance] = self.link_within(lead, LONGEST_ODDS);
            let count = seen.results.count() as f64;
            let noise = self.dispersion * variance / (slope * slope);
            information[index] = count / noise / discounts[index];
            let miss = seen.results.mean() - expected;
            weighted.column_mut(index).scale_mut(information[index]);
            surplus[index] = information[index] * miss / slope;
            // A surprise at long odds must not pass for noise everywhere.
            misfit +=
                (seen.results.scatter() + count * miss * miss) / variance.max(self.link(2.0)[2]);
        }
        let mut gradient = &data.features * &surplus;
        for (index, feature) in space.features.iter().enumerate() {
            gradient[index] -=
                (self.weights[index] - feature.mean) / self.prior_variance(space, index);
        }
        Expansion { gradient, weighted, information, surplus, misfit }
    }

    /// Takes one of Newton's steps, and gives the misfit from before it.
    fn step(&mut self, space: &Space, data: &Data, discounts: &[f64], reach: f64) -> Solved<f64> {
        let Expansion { gradient, weighted, misfit, .. } = self.expand(space, data, discounts);
        let mut precision = weighted * data.features.transpose();
        for index in 0..space.features.len() {
            precision[(index, index)] += 1.0 / self.prior_variance(space, index);
        }
        let factor = precision.cholesky().ok_or(FAILURE)?;
        let step = factor.solve(&gradient);
        // Far from the optimum a full step overshoots.
        let longest = data.features.tr_mul(&step).amax().max(reach) / reach;
        self.weights.iter_mut().zip(&step).for_each(|(weight, step)| *weight += step / longest);
        self.whitening.fill_with_identity();
        factor.l_dirty().solve_lower_triangular_mut(&mut self.whitening);
        Ok(misfit)
    }

    /// Steps on until the weights are the likeliest, and gives their misfit if that moved them.
    ///
    /// The log-posterior is concave. For scores, a step that changes no lead by more than a logit
    /// always gains, as in a rating list. For margins it is a quadratic, and one full step is exact.
    fn converge(
        &mut self,
        space: &Space,
        data: &Data,
        discounts: &[f64],
        purpose: Purpose,
    ) -> Solved<Option<f64>> {
        let reach = if self.criterion == Criterion::Score { REACHES[1] } else { f64::MAX };
        for steps in 0..MOST_STEPS {
            let Expansion { gradient, misfit, .. } = self.expand(space, data, discounts);
            if (&self.whitening * gradient).norm() <= purpose.tolerance() {
                return Ok((steps > 0).then_some(misfit));
            }
            self.step(space, data, discounts, reach)?;
        }
        Err(FAILURE)
    }
}

#[cfg(test)]
mod tests {
    use joust_core::Seed;

    use super::*;
    use crate::stats::Opponent;

    /// The fitted result in the middle of a range, after the same results at three places in it.
    fn fitted(criterion: Criterion, results: Sample) -> Solved<f64> {
        let space = Space::new(vec![Axis::Ordered(vec![0.0, 0.5, 1.0])], vec![1]);
        let observations =
            [&[0.0], &[0.5], &[1.0]].map(|places| Observation { places, against: None, results });
        let mut response = Response::prior(&space, criterion);
        response.fit(&space, &observations, Purpose::Final, &mut Seed(1).generator())?;
        Ok(response.predict(&space, &[1], Opponent::Fixed).value.unwrap())
    }

    #[test]
    fn a_fit_reaches_results_that_lie_far_from_the_prior() {
        let margins = (0..10_000).map(|pair| 100.0 + f64::from(pair % 2));
        let margin = fitted(Criterion::Margin, margins.collect()).unwrap();
        assert!((margin - 100.5).abs() < 0.5, "{margin}");

        let one_in_2000 = (0..100_000).map(|pair| f64::from(pair % 2000 == 0));
        let score = fitted(Criterion::Score, one_in_2000.collect()).unwrap();
        assert!((score * 2000.0 - 1.0).abs() < 0.01, "{score}");

        for result in [0.0, 1.0] {
            let sweep = std::iter::repeat_n(result, 1_000_000).collect();
            assert!((fitted(Criterion::Score, sweep).unwrap() - result).abs() < 0.001);
        }
    }

    #[test]
    fn a_fit_that_has_no_optimum_is_an_error() {
        assert_eq!(fitted(Criterion::Score, Sample::from_iter([f64::NAN])), Err(FAILURE));
    }
}
