//! Which further samples would narrow a rating list most.

use nalgebra::DMatrix;

use super::Fit;
use super::fit::expected_score;

/// An interval's weight is this power of its width. The higher, the more only the widest count.
const SHARPNESS: i32 = 6;
/// Engines further apart than this score, about 1,200 Elo, tell nothing about each other.
const LEAST_SCORE: f64 = 0.001;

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
    pub(crate) fn new(
        fit: &'a Fit,
        width: impl Fn(usize) -> f64,
        may_meet: impl Fn([usize; 2]) -> bool,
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
        let places = (0..size).flat_map(|one| (one + 1..size).map(move |other| [one, other]));
        let candidates = places
            .filter(|places| may_meet(places.map(|place| fit.engines[place])))
            .filter_map(|places| {
                let expected = expected_score(&fit.ratings, places);
                (expected.min(1.0 - expected) > LEAST_SCORE)
                    .then(|| (places, 1.0 / (expected * (1.0 - expected))))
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

    /// The engines that should play so many samples next. `play` is told, and says whether they
    /// may be chosen again. `false` if no two can.
    pub(crate) fn choose(&mut self, samples: u64, play: impl FnOnce([usize; 2]) -> bool) -> bool {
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
        let Some(index) = best.0 else { return false };
        let (places @ [a, b], noise) = self.candidates[index];
        if !play(places.map(|place| self.fit.engines[place])) {
            self.candidates.remove(index);
        }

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
        true
    }
}
