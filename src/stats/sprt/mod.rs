//! The generalized sequential probability ratio test, by Michel Van den Bergh's method: each
//! hypothesis is represented by the likeliest distribution over the cells that satisfies it.

mod hypothesis;
mod normal;

use serde::{Deserialize, Serialize};

use self::hypothesis::Hypothesis;
use super::elo::{NORMALIZED_SCALE, score_of};
use super::tilt::{Tilt, dot};
use super::{Counts, Samples, Solved};

/// The scale on which the hypotheses are stated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Model {
    Normalized,
    Logistic,
}

impl Model {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Normalized => "normalized",
            Self::Logistic => "logistic",
        }
    }
}

/// The hypothesis that an SPRT accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[non_exhaustive]
pub enum Verdict {
    /// The first engine leads by `elo0`: the change failed
    H0,
    /// It leads by `elo1`: the change passed
    H1,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sprt {
    pub(crate) elo0: f64,
    pub(crate) elo1: f64,
    pub(crate) model: Model,
    pub(crate) alpha: f64,
    pub(crate) beta: f64,
}

/// Why a test is not usable.
#[derive(Debug, thiserror::Error)]
#[error("{reason}")]
pub(crate) struct BadSetting {
    pub(crate) key: &'static str,
    reason: String,
}

impl Sprt {
    pub(crate) const DEFAULT: Self =
        Self { elo0: 0.0, elo1: 5.0, model: Model::Normalized, alpha: 0.05, beta: 0.05 };

    pub(crate) fn check(&self) -> Result<(), BadSetting> {
        let refuse = |key, reason| Err(BadSetting { key, reason });
        // Further out, a hypothesis is about results that nearly all fall in one cell.
        let widest = if self.model == Model::Normalized { 200.0 } else { 1000.0 };
        for (key, elo) in [("elo0", self.elo0), ("elo1", self.elo1)] {
            if !(-widest..=widest).contains(&elo) {
                return refuse(
                    key,
                    format!("`{key}` must be from -{widest} to {widest}, not {elo}"),
                );
            }
        }
        for (key, rate) in [("alpha", self.alpha), ("beta", self.beta)] {
            if !(rate > 0.0 && rate < 0.5) {
                return refuse(key, format!("`{key}` must be above 0 and below 0.5, not {rate}"));
            }
        }
        if self.elo0 >= self.elo1 {
            let (elo0, elo1) = (self.elo0, self.elo1);
            return refuse(
                "elo1",
                format!("`elo1` must be above `elo0`, which is {elo0}, not {elo1}"),
            );
        }
        Ok(())
    }

    /// The log-likelihood ratios at which H0 and H1 are accepted.
    pub(crate) fn bounds(&self) -> [f64; 2] {
        [(self.beta / (1.0 - self.alpha)).ln(), ((1.0 - self.beta) / self.alpha).ln()]
    }

    pub(crate) fn verdict(&self, llr: f64) -> Option<Verdict> {
        let [lower, upper] = self.bounds();
        if llr >= upper { Some(Verdict::H1) } else { (llr <= lower).then_some(Verdict::H0) }
    }

    /// The log-likelihood ratio of H1 to H0, where a sample is this many games.
    pub(crate) fn llr(&self, samples: &Samples, games_per_sample: u32) -> Solved<f64> {
        if samples.total() == 0.0 {
            return Ok(0.0);
        }
        if !samples.is_pentanomial() {
            return Ok(normal::llr(samples, self.hypotheses(games_per_sample)));
        }
        let (total, seen) = samples.shares();
        let [h0, h1] = self.fits(&seen, games_per_sample)?;
        Ok(total * (h0.cost - h1.cost))
    }

    /// The mean lead of a sample under each normalized hypothesis, in standard deviations.
    fn t_values(&self, games_per_sample: u32) -> [f64; 2] {
        [self.elo0, self.elo1]
            .map(|elo| elo / NORMALIZED_SCALE * f64::from(games_per_sample).sqrt())
    }

    fn hypotheses(&self, games_per_sample: u32) -> [Hypothesis; 2] {
        match self.model {
            Model::Logistic => [self.elo0, self.elo1].map(score_of).map(Hypothesis::Score),
            Model::Normalized => self.t_values(games_per_sample).map(Hypothesis::TValue),
        }
    }

    fn fits(&self, seen: &[f64; 5], games_per_sample: u32) -> Solved<[Tilt; 2]> {
        let [h0, h1] = self.hypotheses(games_per_sample);
        Ok([h0.fit(seen)?, h1.fit(seen)?])
    }

    /// The further samples that a verdict is expected to take, if results go on as they began.
    /// The ratio is taken for a Brownian motion between the two bounds.
    pub(crate) fn expected_samples(&self, samples: &Samples, games_per_sample: u32) -> Solved<f64> {
        let [drift, variance] = if samples.is_pentanomial() {
            self.steps(samples, games_per_sample)?
        } else {
            normal::steps(samples, self.hypotheses(games_per_sample))
        };
        let llr = self.llr(samples, games_per_sample)?;
        let [lower, upper] = self.bounds();
        Ok(exit_time(drift, variance, [llr - lower, upper - llr]))
    }

    /// The mean and the variance of what a score adds to the ratio.
    fn steps(&self, scores: &Samples, games_per_sample: u32) -> Solved<[f64; 2]> {
        // One sample in each cell keeps the first few from passing for a trend.
        let (_, seen) = scores.clone().merged(Counts([1; 5]).into()).shares();
        let [h0, h1] = self.fits(&seen, games_per_sample)?;
        let steps: [f64; 5] =
            std::array::from_fn(|cell| (h0.divisors[cell] / h1.divisors[cell]).ln());
        let drift = dot(&seen, &steps);
        Ok([drift, dot(&seen, &steps.map(|step| (step - drift).powi(2)))])
    }
}

/// The mean time until a Brownian motion has gone either so far down or so far up.
fn exit_time(drift: f64, variance: f64, [down, up]: [f64; 2]) -> f64 {
    if down <= 0.0 || up <= 0.0 {
        return 0.0;
    }
    let [ahead, behind] = if drift > 0.0 { [up, down] } else { [down, up] };
    // Hypotheses too close to tell apart have neither drift nor variance, and take for ever.
    let steepness = 2.0 * drift.abs() / variance.max(f64::MIN_POSITIVE);
    if steepness * (ahead + behind) < 1e-6 {
        return ahead * behind / variance;
    }
    let ends_ahead = (-steepness * behind).exp_m1() / (-steepness * (ahead + behind)).exp_m1();
    (ends_ahead * ahead - (1.0 - ends_ahead) * behind) / drift.abs()
}

#[cfg(test)]
mod tests;
