//! Where the optimum may lie if the response has a cliff, which the smooth fit rounds off.
//!
//! The smooth fit begins to fall well before a cliff, and so rules out the values at its edge. The
//! results are therefore also explained by a curve that hardly bends, with one jump between two
//! values. Each place for the jump is believed as far as it explains the results.

use joust_core::Generator;
use nalgebra::{Cholesky, DMatrix, DVector, Dyn};
use rand::RngExt;
use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use rand_distr::StandardNormal;

use super::{Response, Space};

/// The prior odds of a cliff, against the smooth fit. They are high because that fit has already
/// adapted its scales to the results.
const ODDS: f64 = 20.0;
/// The prior's spread of a cliff's height, in logits.
const HEIGHT: f64 = 1.0;
/// The share of their variance that an option's bends keep beside a cliff.
const BENDING_BESIDE: f64 = 0.002;
const MOST_PLACES: usize = 40;

/// The results as a linear regression, which is accurate near the fit.
pub(super) struct Regression {
    /// For each observation, the places of its point and of any other.
    pub(super) places: Vec<(Vec<f64>, Option<Vec<f64>>)>,
    /// A column for each observation.
    pub(super) features: DMatrix<f64>,
    pub(super) information: DVector<f64>,
    /// How far each observation lies above the prior's mean, in logits, times its information.
    pub(super) surplus: DVector<f64>,
}

/// What the results say of the weights, under one prior.
struct Posterior {
    precision: Cholesky<f64, Dyn>,
    /// The likeliest weights, less the prior's means.
    shift: DVector<f64>,
    /// The logarithm of the results' likelihood, but for a term that all priors share.
    evidence: f64,
}

/// A jump just below one value of an option.
struct Cliff {
    /// The index of the first value beyond it.
    edge: usize,
    height: f64,
    deviation: f64,
    /// How the other weights give way for each logit of height.
    give: DVector<f64>,
    evidence: f64,
}

impl Regression {
    fn posterior(&self, information: &DMatrix<f64>, variances: &[f64]) -> Option<Posterior> {
        let mut precision = information.clone();
        for (index, variance) in variances.iter().enumerate() {
            precision[(index, index)] += 1.0 / variance;
        }
        let precision = precision.cholesky()?;
        let gradient = &self.features * &self.surplus;
        let shift = precision.solve(&gradient);
        let volume: f64 = variances.iter().map(|variance| variance.ln()).sum();
        let evidence = (gradient.dot(&shift) - precision.ln_determinant() - volume) / 2.0;
        Some(Posterior { precision, shift, evidence })
    }

    /// Adds a jump to the features of a posterior, by the Schur complement of their precision.
    fn cliff(&self, beside: &Posterior, axis: usize, places: &[f64], edge: usize) -> Cliff {
        let middle = places[edge - 1].midpoint(places[edge]);
        let is_beyond = |point: &Vec<f64>| f64::from(point[axis] > middle);
        let jumps = self
            .places
            .iter()
            .map(|(own, against)| is_beyond(own) - against.as_ref().map_or(0.0, is_beyond));
        let jumps = DVector::from_iterator(self.places.len(), jumps);
        let weighted = jumps.component_mul(&self.information);
        let overlap = &self.features * &weighted;
        let give = beside.precision.solve(&overlap);
        let precision = HEIGHT.powi(-2) + (jumps.dot(&weighted) - overlap.dot(&give)).max(0.0);
        let height = (jumps.dot(&self.surplus) - overlap.dot(&beside.shift)) / precision;
        let gain = (height * height * precision - (precision * HEIGHT * HEIGHT).ln()) / 2.0;
        Cliff {
            edge,
            height,
            deviation: precision.powf(-0.5),
            give,
            evidence: beside.evidence + gain,
        }
    }
}

impl Response {
    /// Draws so many responses, and gives the best value of one option under each that has a cliff
    /// in it. Where the results speak against a cliff, these are few or none.
    pub(super) fn optima_at_cliffs(
        &self,
        space: &Space,
        axis: usize,
        places: &[f64],
        draws: usize,
        generator: &mut Generator,
    ) -> Option<Vec<usize>> {
        let results = self.regression.as_ref()?;
        let mut weighted = results.features.clone();
        for (mut column, &information) in weighted.column_iter_mut().zip(&results.information) {
            column *= information;
        }
        let information = weighted * results.features.transpose();
        let mut variances: Vec<f64> =
            (0..space.features.len()).map(|index| self.prior_variance(space, index)).collect();
        let smooth = results.posterior(&information, &variances)?;
        for (variance, feature) in variances.iter_mut().zip(&space.features) {
            if feature.is_bend_of(axis) {
                *variance *= BENDING_BESIDE;
            }
        }
        let beside = results.posterior(&information, &variances)?;

        let edges = (1..places.len()).step_by(places.len().div_ceil(MOST_PLACES + 1));
        let cliffs: Vec<Cliff> =
            edges.map(|edge| results.cliff(&beside, axis, places, edge)).collect();
        let highest = cliffs.iter().map(|cliff| cliff.evidence).fold(smooth.evidence, f64::max);
        let odds_of_each = ODDS / cliffs.len() as f64;
        let beliefs = cliffs.iter().map(|cliff| odds_of_each * (cliff.evidence - highest).exp());
        let beliefs =
            WeightedIndex::new(beliefs.chain([(smooth.evidence - highest).exp()])).ok()?;

        let points = (0..places.len()).flat_map(|index| space.at_point(&self.varied(axis, index)));
        let points = DMatrix::from_iterator(variances.len(), places.len(), points);
        let means = space.features.iter().map(|feature| feature.mean);
        let likeliest = DVector::from_iterator(variances.len(), means) + &beside.shift;
        let draw = |_| {
            let cliff = cliffs.get(beliefs.sample(generator))?;
            let mut luck = || generator.sample::<f64, _>(StandardNormal);
            let height = cliff.height + cliff.deviation * luck();
            let mut weights = DVector::from_fn(variances.len(), |_, _| luck());
            beside.precision.l_dirty().tr_solve_lower_triangular_mut(&mut weights);
            weights += &likeliest - height * &cliff.give;
            let mut leads = points.tr_mul(&weights);
            leads.iter_mut().skip(cliff.edge).for_each(|lead| *lead += height);
            Some(leads.imax())
        };
        Some((0..draws).filter_map(draw).collect())
    }
}

#[cfg(test)]
mod tests {
    use joust_core::{Sample, Seed};

    use super::*;
    use crate::stats::{Axis, Criterion, Observation, Purpose};

    /// The fit to so many results at each of 21 places, whose scores are just as a curve expects.
    fn fit(
        pairs: impl Fn(usize) -> u32,
        score: impl Fn(usize) -> f64,
    ) -> (Space, Vec<f64>, Response) {
        let places: Vec<f64> = (0..21).map(|index| f64::from(index) / 20.0).collect();
        let space = Space::new(vec![Axis::Ordered(places.clone())], vec![10]);
        let observation = |index: usize| {
            let results =
                (0..pairs(index)).map(|pair| score(index) + [-0.33, 0.33][pair as usize % 2]);
            Observation {
                places: &places[index..=index],
                against: None,
                results: Sample::from_iter(results),
            }
        };
        let observations: Vec<Observation> = (0..21).map(observation).collect();
        let mut response = Response::prior(&space, Criterion::Score);
        response.fit(&space, &observations, Purpose::Final, &mut Seed(1).generator()).unwrap();
        (space, places, response)
    }

    #[test]
    fn the_edge_of_a_cliff_is_a_contender_though_the_smooth_fit_rules_it_out() {
        let pairs = |index| if (9..=13).contains(&index) { 4 } else { 60 };
        let (space, _, mut response) = fit(pairs, |index| if index <= 12 { 0.5 } else { 0.25 });
        assert!(response.contenders(&space, &mut Seed(2).generator())[0].contains(&12));
        response.regression = None;
        assert!(!response.contenders(&space, &mut Seed(2).generator())[0].contains(&12));
    }

    #[test]
    fn a_well_measured_peak_is_not_taken_for_a_cliff() {
        let peak = |index: usize| 0.5 - 0.02 * (index as f64 - 8.0).abs();
        let (space, places, response) = fit(|_| 4000, peak);
        let optima = response.optima_at_cliffs(&space, 0, &places, 400, &mut Seed(2).generator());
        assert_eq!(optima, Some(Vec::new()));
    }

    #[test]
    fn a_jump_has_the_height_and_the_evidence_of_a_regression_with_that_feature() {
        let (space, places, response) = fit(|_| 20, |index| if index < 7 { 0.3 } else { 0.6 });
        let results = response.regression.unwrap();
        let posterior = |results: &Regression, variances: &[f64]| {
            let weighted = &results.features * DMatrix::from_diagonal(&results.information);
            results.posterior(&(weighted * results.features.transpose()), variances).unwrap()
        };
        let mut variances = vec![0.3; space.features.len()];
        let cliff = results.cliff(&posterior(&results, &variances), 0, &places, 7);

        let last = variances.len();
        let mut features = results.features.clone().insert_row(last, 0.0);
        features.view_mut((last, 7), (1, 14)).fill(1.0);
        variances.push(HEIGHT * HEIGHT);
        let whole = posterior(&Regression { features, ..results }, &variances);
        assert!((cliff.height - whole.shift[last]).abs() < 1e-9);
        assert!((cliff.deviation.powi(2) - whole.precision.inverse()[(last, last)]).abs() < 1e-9);
        assert!((cliff.evidence - whole.evidence).abs() < 1e-9);
    }
}
