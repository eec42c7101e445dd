//! A running mean with its interval.

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::{Estimate, Z95};

/// Welford's running mean and variance.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Mean {
    count: u64,
    mean: f64,
    squares: f64,
}

impl Mean {
    pub(crate) fn add(&mut self, value: f64) {
        self.count += 1;
        let step = value - self.mean;
        self.mean += step / self.count as f64;
        self.squares += step * (value - self.mean);
    }

    pub(crate) fn count(self) -> u64 {
        self.count
    }

    pub(crate) fn value(self) -> Option<f64> {
        (self.count > 0).then_some(self.mean)
    }

    /// The sum of squared distances from the mean.
    pub(crate) fn squares(self) -> f64 {
        self.squares
    }

    /// The mean with Student's 95% interval.
    pub(crate) fn estimate(self) -> Estimate {
        let freedom = self.count as f64 - 1.0;
        let Ok(student) = StudentsT::new(0.0, 1.0, freedom) else {
            return Estimate { value: self.value(), ..Estimate::default() };
        };
        // The quantile is slow and imprecise to compute where it no longer differs.
        let quantile = if freedom > 1000.0 { Z95 } else { student.inverse_cdf(0.975) };
        Estimate::around(self.mean, quantile * (self.squares / freedom / self.count as f64).sqrt())
    }
}

impl FromIterator<f64> for Mean {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut mean = Self::default();
        values.into_iter().for_each(|value| mean.add(value));
        mean
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_is_that_of_students_sleep_data() {
        let gains = [1.2, 2.4, 1.3, 1.3, 0.0, 1.0, 1.8, 0.8, 4.6, 1.4];
        let estimate = Mean::from_iter(gains).estimate();
        assert!((estimate.low.unwrap() - 0.7001).abs() < 1e-4, "{estimate:?}");
        assert!((estimate.high.unwrap() - 2.4599).abs() < 1e-4, "{estimate:?}");
    }

    #[test]
    fn one_value_has_no_interval() {
        let expected = Estimate { value: Some(3.0), low: None, high: None };
        assert_eq!(Mean::from_iter([3.0]).estimate(), expected);
    }
}
