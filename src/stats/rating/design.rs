//! Which further samples would narrow a rating list most.

use nalgebra::DMatrix;

use super::Fit;
use super::fit::{FAILURE, difference};
use crate::stats::Solved;

/// An interval's weight is this power of its width. The higher, the more only the widest count.
const SHARPNESS: i32 = 6;
/// Engines whose samples tell less than this, about 1,200 Elo apart, tell nothing about each other.
const LEAST_SLOPE: f64 = 0.001;

impl Fit {
    /// Each two places that tell something about each other, with what one sample of theirs tells.
    fn possible_links(&self) -> impl Iterator<Item = ([usize; 2], f64)> {
        let size = self.engines.len();
        let places = (0..size).flat_map(move |one| (one + 1..size).map(move |other| [one, other]));
        let links =
            places.map(|places| (places, self.scale.slope(difference(&self.ratings, places))));
        links.filter(|&(_, slope)| slope > LEAST_SLOPE)
    }

    /// Each engine but the anchors, with the share of its interval that would be left if every two
    /// engines played `further` samples.
    pub(crate) fn least_widths(
        &self,
        further: impl Fn([usize; 2]) -> f64,
    ) -> Solved<Vec<(usize, f64)>> {
        let mut information = self.information();
        for (places, slope) in self.possible_links() {
            let samples = further(places.map(|place| self.engines[place]));
            information.edges.push((places, slope * samples));
        }
        let least = information.inverse(&mut |_| {}).ok_or(FAILURE)?;
        let share = |place: usize| (least[(place, place)] / self.inverse[(place, place)]).sqrt();
        Ok((0..self.free()).map(|place| (self.engines[place], share(place))).collect())
    }
}

/// Chooses samples one after another, each time to lower a weighted sum of variances most.
/// Matrices go by the fit's places, and are symmetric.
pub(crate) struct Design<'a> {
    fit: &'a Fit,
    /// The covariance C of the ratings, with the samples chosen so far.
    covariance: Vec<f64>,
    /// C W C, for the diagonal matrix W of weights.
    weighted: Vec<f64>,
    /// Each engine's squared width over its variance.
    scales: Vec<f64>,
    /// Each two places that may meet, with the variance of the gap that one sample measures.
    candidates: Vec<([usize; 2], f64)>,
}

impl<'a> Design<'a> {
    /// `width` gives an engine's interval as a multiple of the one wanted, or 0 if that does not matter.
    /// `worth` gives the samples that one more pair of two engines adds, or 0 if they may not meet.
    pub(crate) fn new(
        fit: &'a Fit,
        width: impl Fn(usize) -> f64,
        worth: impl Fn([usize; 2]) -> f64,
    ) -> Self {
        let (size, free) = (fit.engines.len(), fit.inverse.nrows());
        let covariance = fit.inverse.clone().resize(size, size, 0.0);
        let widths: Vec<f64> = fit.engines[..free].iter().map(|&engine| width(engine)).collect();
        let widest = widths.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        let mut scaled: DMatrix<f64> = covariance.clone();
        for (place, width) in widths.iter().enumerate() {
            scaled
                .column_mut(place)
                .scale_mut((width / widest).powi(SHARPNESS) / covariance[(place, place)]);
        }
        let candidates = fit.possible_links().filter_map(|(places, slope)| {
            let worth = worth(places.map(|place| fit.engines[place]));
            (worth > 0.0).then(|| (places, 1.0 / (slope * worth)))
        });
        Self {
            fit,
            scales: widths
                .iter()
                .enumerate()
                .map(|(place, width)| width * width / covariance[(place, place)])
                .collect(),
            weighted: (scaled * &covariance).as_slice().to_vec(),
            covariance: covariance.as_slice().to_vec(),
            candidates: candidates.collect(),
        }
    }

    /// Whether the samples chosen should make every interval as narrow as wanted.
    pub(crate) fn is_enough(&self) -> bool {
        let size = self.fit.engines.len();
        self.scales
            .iter()
            .enumerate()
            .all(|(place, scale)| scale * self.covariance[place * (size + 1)] <= 1.0)
    }

    /// The engines that should play so many samples next, unless no two can.
    pub(crate) fn choose(&mut self, samples: u64) -> Option<[usize; 2]> {
        let size = self.fit.engines.len();
        let of_gap = |matrix: &[f64], [a, b]: [usize; 2]| {
            matrix[a * size + a] + matrix[b * size + b] - 2.0 * matrix[a * size + b]
        };
        let mut best = (None, 0.0);
        for (index, &(places, noise)) in self.candidates.iter().enumerate() {
            let gain = of_gap(&self.weighted, places)
                / (noise / samples as f64 + of_gap(&self.covariance, places));
            // The slack keeps rounding, which differs between machines, from deciding between equals.
            if gain > best.1 * (1.0 + 1e-9) {
                best = (Some(index), gain);
            }
        }
        let (places @ [a, b], noise) = self.candidates[best.0?];

        // Sherman and Morrison's update of C, and what follows from it for C W C.
        let column = |matrix: &[f64]| -> Vec<f64> {
            (0..size).map(|row| matrix[a * size + row] - matrix[b * size + row]).collect()
        };
        let (plain, weighted) = (column(&self.covariance), column(&self.weighted));
        let total = noise / samples as f64 + plain[a] - plain[b];
        let gain = (weighted[a] - weighted[b]) / total;
        let rows = self.covariance.chunks_mut(size).zip(self.weighted.chunks_mut(size));
        for (row, (covariances, weighteds)) in rows.enumerate() {
            let (own, cross) = (plain[row] / total, (weighted[row] - gain * plain[row]) / total);
            for column in 0..size {
                covariances[column] -= own * plain[column];
                weighteds[column] -= cross * plain[column] + own * weighted[column];
            }
        }
        Some(places.map(|place| self.fit.engines[place]))
    }
}
