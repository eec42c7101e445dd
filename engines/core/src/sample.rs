//! A running mean with its interval.

use crate::Point;

/// Student's t at 97.5%, for one to four degrees of freedom.
const FIRST_QUANTILES: [f64; 4] = [12.706_205, 4.302_653, 3.182_446, 2.776_445];

/// The same as a series in the inverse of the degrees of freedom. It is good to 0.02% from five.
/// `statrs` 0.18 cannot stand in: it gives 1.83 for 10⁷ degrees, and does not return for 3 × 10⁷.
const QUANTILE_SERIES: [f64; 5] = [1.959_964, 2.372_271, 2.822_499, 2.555_850, 1.589_534];

/// Independent observations of one quantity.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sample {
    count: u64,
    sum: f64,
    squares: f64,
}

impl Sample {
    /// So many observations with this mean, and this sum of squared distances from it.
    pub fn of(count: u64, mean: f64, scatter: f64) -> Self {
        let sum = count as f64 * mean;
        Self { count, sum, squares: scatter + sum * mean }
    }

    /// Adds an observation.
    pub fn add(&mut self, value: f64) {
        self.merge(Self { count: 1, sum: value, squares: value * value });
    }

    /// Adds all those of another sample.
    pub fn merge(&mut self, other: Self) {
        self.count += other.count;
        self.sum += other.sum;
        self.squares += other.squares;
    }

    /// The number of observations.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The mean, or 0 of nothing.
    pub fn mean(&self) -> f64 {
        self.checked_mean().unwrap_or(0.0)
    }

    /// The mean, given an observation.
    pub fn checked_mean(&self) -> Option<f64> {
        (self.count > 0).then(|| self.sum / self.count as f64)
    }

    /// The sum of squared distances from the mean.
    pub fn scatter(&self) -> f64 {
        (self.squares - self.sum * self.mean()).max(0.0)
    }

    /// The standard deviation, given two observations or more.
    pub fn deviation(&self) -> Option<f64> {
        (self.count > 1).then(|| (self.scatter() / (self.count - 1) as f64).sqrt())
    }

    /// Half the width of the mean's 95% interval, by Student's t.
    pub fn margin(&self) -> Option<f64> {
        let deviation = self.deviation()?;
        Some(Self::quantile(self.count - 1) * deviation / (self.count as f64).sqrt())
    }

    /// Student's t at 97.5%, for so many degrees of freedom.
    pub fn quantile(freedom: u64) -> f64 {
        let series = QUANTILE_SERIES.iter().rfold(0.0, |rest, term| term + rest / freedom as f64);
        *FIRST_QUANTILES.get((freedom as usize).wrapping_sub(1)).unwrap_or(&series)
    }

    /// The mean and its interval as a point of a chart.
    pub fn point(&self, x: f64) -> Point {
        let y = self.mean();
        Point { x, y, interval: self.margin().map(|margin| [y - margin, y + margin]) }
    }
}

impl FromIterator<f64> for Sample {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut sample = Self::default();
        values.into_iter().for_each(|value| sample.add(value));
        sample
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_follow_students_t() {
        for (count, t) in [(2, 12.706), (6, 2.571), (10, 2.262), (101, 1.984)] {
            let sample: Sample = (0..count).map(f64::from).collect();
            let standard_error = (f64::from(count + 1) / 12.0).sqrt();
            assert!((sample.margin().unwrap() / standard_error - t).abs() < 0.001, "{count}");
        }
        assert_eq!(Sample::from_iter([3.0]).point(0.0).interval, None);
    }

    #[test]
    fn the_intervals_of_huge_samples_are_normal() {
        for count in [10_000_000, 30_000_000, 1_000_000_000] {
            let sample = Sample { count, sum: 0.0, squares: (count - 1) as f64 };
            let quantile = sample.margin().unwrap() * (count as f64).sqrt();
            assert!((quantile - 1.959_964).abs() < 1e-6, "{count}: {quantile}");
        }
    }

    #[test]
    fn the_interval_is_that_of_students_sleep_data() {
        let gains = [1.2, 2.4, 1.3, 1.3, 0.0, 1.0, 1.8, 0.8, 4.6, 1.4];
        let [low, high] = Sample::from_iter(gains).point(0.0).interval.unwrap();
        assert!((low - 0.7001).abs() < 1e-4 && (high - 2.4599).abs() < 1e-4, "{low} to {high}");
    }
}
