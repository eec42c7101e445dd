//! How much less samples prove when they come in clusters, as the pairs from one start do.

use joust_core::Sample;
use statrs::distribution::{ContinuousCDF, FisherSnedecor};

use super::elo::Z95;

/// Clusters are taken to be alike beyond doubt if chance would make them so this seldom. A test asks
/// after every pair, so it is far below the usual levels.
const BEYOND_DOUBT: f64 = 1e-5;
/// A scatter below this share of the whole is rounding.
const ROUNDING: f64 = 1e-12;

/// A one-way analysis of variance. It needs two clusters, and more samples than clusters.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clusters {
    pub(crate) samples: f64,
    pub(crate) clusters: f64,
    /// The sum of the squares of the clusters' sizes.
    pub(crate) squared_sizes: f64,
    /// The sum of squared distances of the samples from their mean.
    pub(crate) scatter: f64,
    /// The same, of each sample from the mean of its own cluster.
    pub(crate) scatter_within: f64,
}

impl Clusters {
    /// The mean squares between the clusters and within them.
    fn mean_squares(&self) -> [f64; 2] {
        let between = (self.scatter - self.scatter_within).max(0.0);
        [between / (self.clusters - 1.0), self.scatter_within / (self.samples - self.clusters)]
    }

    /// The correlation of two samples from one cluster, from 0 to 1.
    fn correlation(&self) -> f64 {
        let [between, within] = self.mean_squares();
        // Few clusters show their own variance only roughly. This widens an interval to Student's.
        let between = between * (Sample::quantile(self.clusters as u64 - 1) / Z95).powi(2);
        if between <= within {
            return 0.0;
        }
        let size = (self.samples - self.squared_sizes / self.samples) / (self.clusters - 1.0);
        (between - within) / (between + (size - 1.0) * within)
    }

    /// The number of independent samples that would prove as much: theirs over the design effect.
    pub(crate) fn effective_samples(&self) -> f64 {
        let others_in_cluster = self.squared_sizes / self.samples - 1.0;
        self.samples / (1.0 + others_in_cluster * self.correlation())
    }

    /// The most that they could be worth, however large the clusters grew, if there is surely a limit.
    pub(crate) fn most_effective_samples(&self) -> Option<f64> {
        let [between, within] = self.mean_squares();
        let ratios = FisherSnedecor::new(self.clusters - 1.0, self.samples - self.clusters).ok()?;
        let is_sure = between > within
            && (within < ROUNDING * between || ratios.sf(between / within) < BEYOND_DOUBT);
        is_sure.then(|| self.clusters / self.correlation())
    }
}
