//! The test of margins. Each hypothesis is represented by the likeliest normal distribution whose
//! mean is so many standard deviations.

use crate::stats::Samples;

/// With only one, margins of +1 and -4 passed a test in 6.8% of simulations, where 5% is allowed.
const FURTHER_SAMPLES: f64 = 2.0;

/// The log-likelihood of one sample, less a constant. `lead` is the samples' mean over their root
/// mean square.
fn log_likelihood(t_value: f64, lead: f64) -> f64 {
    // This is the root mean square over the likeliest standard deviation.
    let size = (t_value * lead + (t_value * lead).hypot(2.0)) / 2.0;
    size.ln() - size * size / 2.0 + t_value * lead * size - t_value * t_value / 2.0
}

/// The log-likelihood ratio of the samples and some `further` ones.
fn ratio_with(samples: &Samples, further: f64, [t0, t1]: [f64; 2]) -> f64 {
    let total = samples.total() + FURTHER_SAMPLES;
    let sum = samples.sum(|margin| margin) + FURTHER_SAMPLES * further;
    let squares = samples.scatter_around(0.0) + FURTHER_SAMPLES * further * further;
    let lead = sum / (total * squares).sqrt();
    total * (log_likelihood(t1, lead) - log_likelihood(t0, lead))
}

/// Rare large losses may not have shown yet. So the evidence for either hypothesis is what would be
/// left of it after a few more samples with the worst result for it.
pub(super) fn llr(samples: &Samples, t_values: [f64; 2]) -> f64 {
    if !samples.scale.is_enough(samples.total()) {
        return 0.0;
    }
    let worst = samples.scale.reach();
    let [for_h1, for_h0] = [-worst, worst].map(|further| ratio_with(samples, further, t_values));
    for_h1.max(0.0) + for_h0.min(0.0)
}

/// The mean and the variance of what a sample adds to the ratio.
pub(super) fn steps(samples: &Samples, [t0, t1]: [f64; 2]) -> [f64; 2] {
    // One further win and loss keep the first few samples from passing for a trend.
    let squares = samples.scatter_around(0.0) + 2.0 * samples.scale.reach().powi(2);
    let lead = samples.sum(|margin| margin) / ((samples.total() + 2.0) * squares).sqrt();
    [log_likelihood(t1, lead) - log_likelihood(t0, lead), (t1 - t0).powi(2)]
}
