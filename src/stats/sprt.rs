//! The generalized sequential probability ratio test, by Michel Van den Bergh's method: each
//! hypothesis is represented by the likeliest distribution over the cells that satisfies it.

use serde::{Deserialize, Serialize};

use super::Counts;
use super::elo::{CELL_SCORES, NORMALIZED_SCALE, moments, score_of};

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
        // Further out, no distribution over the cells that the search can find fits the hypothesis.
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
    pub(crate) fn llr(&self, counts: Counts, games_per_sample: u32) -> f64 {
        if counts.total() == 0 {
            return 0.0;
        }
        let (total, seen) = counts.shares();
        let ratios = self.log_ratios(&seen, games_per_sample);
        total * (0..5).map(|cell| seen[cell] * ratios[cell]).sum::<f64>()
    }

    /// What a sample in each cell adds to the ratio.
    fn log_ratios(&self, seen: &[f64; 5], games_per_sample: u32) -> [f64; 5] {
        let [h0, h1] = [self.elo0, self.elo1].map(|elo| match self.model {
            Model::Logistic => likeliest(seen, CELL_SCORES.map(|score| score - score_of(elo))),
            Model::Normalized => likeliest_at_ratio(
                seen,
                elo / NORMALIZED_SCALE * f64::from(games_per_sample).sqrt(),
            ),
        });
        std::array::from_fn(|cell| (h1[cell] / h0[cell]).ln())
    }

    /// The further samples that a verdict is expected to take, if results go on as they began.
    /// The ratio is taken for a Brownian motion between the two bounds.
    pub(crate) fn expected_samples(&self, counts: Counts, games_per_sample: u32) -> f64 {
        // One sample in each cell keeps the first few from passing for a trend.
        let (_, seen) = counts.merged(Counts([1; 5])).shares();
        let ratios = self.log_ratios(&seen, games_per_sample);
        let drift: f64 = (0..5).map(|cell| seen[cell] * ratios[cell]).sum();
        let variance: f64 = (0..5).map(|cell| seen[cell] * (ratios[cell] - drift).powi(2)).sum();
        let (llr, [lower, upper]) = (self.llr(counts, games_per_sample), self.bounds());
        let distances = [upper - llr, llr - lower].map(|distance| distance.max(0.0));
        let [ahead, behind] = if drift > 0.0 { distances } else { [distances[1], distances[0]] };
        let steepness = 2.0 * drift.abs() / variance;
        if steepness < 1e-6 {
            return ahead * behind / variance;
        }
        let ends_ahead = (-steepness * behind).exp_m1() / (-steepness * (ahead + behind)).exp_m1();
        (ends_ahead * ahead - (1.0 - ends_ahead) * behind) / drift.abs()
    }
}

/// The distribution likeliest to give `seen`, among those under which `terms` average zero.
fn likeliest(seen: &[f64; 5], terms: [f64; 5]) -> [f64; 5] {
    let x = multiplier(seen, terms);
    std::array::from_fn(|cell| seen[cell] / (1.0 + x * terms[cell]))
}

/// The Lagrange multiplier that tilts `seen` so that `terms` average zero.
pub(super) fn multiplier(seen: &[f64; 5], terms: [f64; 5]) -> f64 {
    // It lies between the poles, where the average falls monotonically.
    let mut low = -1.0 / terms.into_iter().fold(f64::MIN_POSITIVE, f64::max);
    let mut high = -1.0 / terms.into_iter().fold(-f64::MIN_POSITIVE, f64::min);
    let mut x = 0.0;
    for _ in 0..200 {
        let (mut average, mut slope) = (0.0, 0.0);
        for (share, term) in seen.iter().zip(terms) {
            let ratio = term / (1.0 + x * term);
            average += share * ratio;
            slope -= share * ratio * ratio;
        }
        *(if average > 0.0 { &mut low } else { &mut high }) = x;
        let newton = x - average / slope;
        if (newton - x).abs() <= 1e-15 * (1.0 + x.abs()) {
            break;
        }
        x = if low < newton && newton < high { newton } else { low.midpoint(high) };
    }
    x
}

/// The same, among those whose mean lies `ratio` standard deviations above an even score.
fn likeliest_at_ratio(seen: &[f64; 5], ratio: f64) -> [f64; 5] {
    let mut fitted = [0.2; 5];
    for _ in 0..20 {
        // The constraint is not linear, so it is linearised at the last solution.
        let (mean, deviation) = moments(&fitted);
        let terms = CELL_SCORES.map(|score| {
            score - 0.5 - ratio * deviation * (1.0 + ((score - mean) / deviation).powi(2)) / 2.0
        });
        let last = std::mem::replace(&mut fitted, likeliest(seen, terms));
        if last.iter().zip(fitted).all(|(before, after)| (before - after).abs() < 1e-10) {
            break;
        }
    }
    fitted
}

#[cfg(test)]
mod tests {
    use joust_core::{Generator, Seed};
    use proptest::prelude::*;

    use super::*;
    use crate::stats::simulation::{pair_score, seeded};

    fn test(model: Model, elo0: f64, elo1: f64) -> Sprt {
        Sprt { elo0, elo1, model, alpha: 0.05, beta: 0.1 }
    }

    #[test]
    fn wins_and_losses_alone_give_walds_binomial_ratio() {
        let (p0, p1) = (score_of(0.0), score_of(20.0));
        let wald = 600.0 * (p1 / p0).ln() + 400.0 * ((1.0 - p1) / (1.0 - p0)).ln();
        let llr = test(Model::Logistic, 0.0, 20.0).llr(Counts([400, 0, 0, 0, 600]), 1);
        assert!((llr - wald).abs() < 1e-3, "{llr} against {wald}");
    }

    fn run(sprt: &Sprt, truth: f64, generator: &mut Generator) -> Verdict {
        let mut counts = Counts::default();
        loop {
            counts.add(pair_score(truth, generator));
            if let Some(verdict) = sprt.verdict(sprt.llr(counts, 2)) {
                return verdict;
            }
        }
    }

    #[test]
    fn error_rates_agree_with_alpha_and_beta() {
        let mut generator = Seed(2).generator();
        let mut large = Counts::default();
        (0..400_000).for_each(|_| large.add(pair_score(30.0, &mut generator)));
        let normalized = large.normalized_elo(2).value.unwrap();
        for sprt in [test(Model::Logistic, 0.0, 30.0), test(Model::Normalized, 0.0, normalized)] {
            let mut rate = |truth, wrong| {
                let errors = (0..1000).filter(|_| run(&sprt, truth, &mut generator) == wrong);
                errors.count() as f64 / 1000.0
            };
            let (alpha, beta) = (rate(0.0, Verdict::H1), rate(30.0, Verdict::H0));
            println!("{:?}: alpha {alpha}, beta {beta}", sprt.model);
            // Three standard errors of 1,000 trials either way.
            assert!((0.029..=0.071).contains(&alpha), "{alpha} for {sprt:?}");
            assert!((0.071..=0.129).contains(&beta), "{beta} for {sprt:?}");
        }
    }

    #[test]
    fn the_expected_length_is_that_of_simulated_tests() {
        let (sprt, mut generator) = (test(Model::Logistic, 0.0, 30.0), Seed(3).generator());
        for truth in [-20.0, 15.0, 60.0] {
            let mut large = Counts::default();
            (0..60_000).for_each(|_| large.add(pair_score(truth, &mut generator)));
            let start = Counts(large.0.map(|count| (count + 500) / 1000));
            let mut taken = 0;
            for _ in 0..300 {
                let mut counts = start;
                while sprt.verdict(sprt.llr(counts, 2)).is_none() {
                    counts.add(pair_score(truth, &mut generator));
                    taken += 1;
                }
            }
            let (expected, taken) = (sprt.expected_samples(start, 2), f64::from(taken) / 300.0);
            assert!((0.7..1.4).contains(&(expected / taken)), "{expected} for {taken} at {truth}");
        }
    }

    proptest! {
        #![proptest_config(seeded(2000))]

        #[test]
        fn the_ratio_is_finite_and_changes_sign_with_the_sides(
            cells in prop::array::uniform5(prop_oneof![Just(0), 0..5_u64, 0..1_000_000_u64]),
            elo0 in -200.0..199.0,
            width in 0.5..400.0_f64,
            model in prop_oneof![Just(Model::Normalized), Just(Model::Logistic)],
        ) {
            let elo1 = f64::min(elo0 + width, 200.0);
            let llr = test(model, elo0, elo1).llr(Counts(cells), 2);
            let mirrored = test(model, -elo1, -elo0).llr(Counts(cells).reversed(), 2);
            prop_assert!(llr.is_finite());
            prop_assert!((llr + mirrored).abs() <= 1e-3 * (1.0 + llr.abs()), "{llr} {mirrored}");
        }
    }
}
