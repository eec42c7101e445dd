//! The score and Elo difference of one pairing.

use std::f64::consts::LN_10;

use joust_core::Sample;
use statrs::distribution::{ContinuousCDF, Normal};

/// Half the width of a 95% interval, in standard errors.
pub(crate) const Z95: f64 = 1.959_963_984_540_054;

/// Normalized Elo for a score that is one standard deviation of a game above even.
pub(super) const NORMALIZED_SCALE: f64 = 800.0 / LN_10;

/// The score of each cell of [`Counts`].
pub(super) const CELL_SCORES: [f64; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];

/// Stands in for an empty cell, as in Fishtest, so that every likelihood is finite.
const EMPTY_CELL: f64 = 0.001;

/// A figure with its 95% interval. What is unbounded or unknown is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Estimate {
    pub(crate) value: Option<f64>,
    pub(crate) low: Option<f64>,
    pub(crate) high: Option<f64>,
}

impl Estimate {
    pub(crate) fn around(value: f64, radius: f64) -> Self {
        Self { value: Some(value), low: Some(value - radius), high: Some(value + radius) }
    }

    /// A sample's mean, with Student's interval.
    pub(crate) fn of_mean(sample: Sample) -> Self {
        match sample.margin() {
            Some(margin) => Self::around(sample.mean(), margin),
            None => Self { value: sample.checked_mean(), ..Self::default() },
        }
    }

    /// The estimate on another scale. `convert` must be increasing.
    pub(crate) fn map(self, convert: impl Fn(f64) -> f64) -> Self {
        // Adding zero turns -0 into 0.
        let each = |x: Option<f64>| x.map(|x| convert(x) + 0.0).filter(|x| x.is_finite());
        Self { value: each(self.value), low: each(self.low), high: each(self.high) }
    }
}

/// The Elo difference that gives this expected score.
pub(super) fn elo_of(score: f64) -> f64 {
    400.0 * (score / (1.0 - score)).log10()
}

/// The expected score at this Elo difference.
pub(super) fn score_of(elo: f64) -> f64 {
    1.0 / (1.0 + 10_f64.powf(-elo / 400.0))
}

/// How many samples scored 0, ¼, ½, ¾ and 1. A sample is a pair, or a game that has no partner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Counts(pub(crate) [u64; 5]);

impl Counts {
    pub(crate) fn add(&mut self, score: f64) {
        self.0[((score * 4.0).round() as usize).min(4)] += 1;
    }

    pub(crate) fn merged(self, other: Self) -> Self {
        Self(std::array::from_fn(|cell| self.0[cell] + other.0[cell]))
    }

    /// The counts from the opponent's side.
    pub(crate) fn reversed(mut self) -> Self {
        self.0.reverse();
        self
    }

    pub(crate) fn total(self) -> u64 {
        self.0.iter().sum()
    }

    /// The sum of `term` over the score of every sample.
    pub(super) fn sum(self, term: impl Fn(f64) -> f64) -> f64 {
        self.0.iter().zip(CELL_SCORES).map(|(&count, score)| count as f64 * term(score)).sum()
    }

    /// The number of samples, and each cell's share of them, with no cell quite empty.
    pub(super) fn shares(self) -> (f64, [f64; 5]) {
        let counts = self.0.map(|count| if count == 0 { EMPTY_CELL } else { count as f64 });
        let total: f64 = counts.iter().sum();
        (total, counts.map(|count| count / total))
    }

    fn spread(self) -> Spread {
        let mut filled = (0..5).filter(|&cell| self.0[cell] > 0);
        match (filled.next(), filled.next()) {
            (None, _) => Spread::Empty,
            (Some(cell), None) => Spread::Uniform { score: CELL_SCORES[cell] },
            _ => {
                let (total, shares) = self.shares();
                let (mean, deviation) = moments(&shares);
                Spread::Varied { mean, deviation, error: deviation / total.sqrt() }
            }
        }
    }

    /// The mean score.
    pub(crate) fn score(self) -> Estimate {
        match self.spread() {
            Spread::Empty => Estimate::default(),
            Spread::Uniform { score } => {
                // With no variance to go by, bound the chance of any other result (the exact
                // rule of three), and let all of that chance be the worst or the best case.
                let same = 0.05_f64.powf(1.0 / self.total() as f64);
                let low = score * same;
                Estimate { value: Some(score), low: Some(low), high: Some(low + (1.0 - same)) }
                    .map(|x| if x > 1.0 - 1e-15 { 1.0 } else { x })
            }
            Spread::Varied { mean, error, .. } => {
                Estimate::around(mean, Z95 * error).map(|x| x.clamp(0.0, 1.0))
            }
        }
    }

    /// The Elo difference.
    pub(crate) fn elo(self) -> Estimate {
        self.score().map(elo_of)
    }

    /// The normalized Elo difference, where a sample is this many games.
    pub(crate) fn normalized_elo(self, games_per_sample: u32) -> Estimate {
        let Spread::Varied { mean, deviation, error } = self.spread() else {
            return Estimate::default();
        };
        let per_game = deviation * f64::from(games_per_sample).sqrt();
        Estimate::around(mean - 0.5, Z95 * error).map(|lead| lead / per_game * NORMALIZED_SCALE)
    }

    /// The likelihood of superiority.
    pub(crate) fn los(self) -> Option<f64> {
        match self.spread() {
            Spread::Empty => None,
            Spread::Uniform { score: 0.5 } => Some(0.5),
            Spread::Uniform { score } => {
                // The chance that a coin with a flat prior is biased the way that it always fell.
                let doubt = 0.5_f64.powf(self.total() as f64 + 1.0);
                Some(if score > 0.5 { 1.0 - doubt } else { doubt })
            }
            Spread::Varied { mean, error, .. } => {
                Some(Normal::standard().cdf((mean - 0.5) / error))
            }
        }
    }
}

enum Spread {
    Empty,
    Uniform { score: f64 },
    Varied { mean: f64, deviation: f64, error: f64 },
}

/// The mean and standard deviation of a distribution over the cells.
pub(super) fn moments(shares: &[f64; 5]) -> (f64, f64) {
    let expect = |term: &dyn Fn(f64) -> f64| -> f64 {
        shares.iter().zip(CELL_SCORES).map(|(share, score)| share * term(score)).sum()
    };
    let mean = expect(&|score| score);
    (mean, expect(&|score| (score - mean).powi(2)).sqrt())
}

#[cfg(test)]
mod tests {
    use joust_core::Seed;

    use super::*;
    use crate::stats::simulation::pair_score;

    #[test]
    fn even_counts_match_a_calculation_by_hand() {
        // The variance of five equal cells is 1/8, so the score is 0.5 ± 1.96 · sqrt(1/40).
        let elo = Counts([1; 5]).elo();
        assert!((elo.high.unwrap() - 251.777).abs() < 0.001, "{elo:?}");
        assert!((elo.low.unwrap() + 251.777).abs() < 0.001, "{elo:?}");
    }

    #[test]
    fn lopsided_counts_give_one_sided_bounds() {
        let wins = Counts([0, 0, 0, 0, 59]).elo();
        assert_eq!((wins.value, wins.high), (None, None));
        // 59 successes in a row are the textbook proof of a rate over 95%.
        assert!((score_of(wins.low.unwrap()) - 0.9505).abs() < 0.0001);

        let rout = Counts([150, 2, 1, 0, 0]).elo();
        assert_eq!(rout.low, None);
        assert!(rout.value.unwrap() < rout.high.unwrap() && rout.high.unwrap() < -600.0);

        let draws = Counts([0, 0, 500, 0, 0]).elo();
        assert_eq!(draws.value, Some(0.0));
        assert!((1.0..3.0).contains(&draws.high.unwrap()), "{draws:?}");

        let one_pair = Counts([0, 0, 0, 1, 0]).elo();
        assert!(one_pair.low.unwrap() < 0.0 && one_pair.high.unwrap() > 191.0);
        assert_eq!(Counts::default().elo(), Estimate::default());
    }

    #[test]
    fn intervals_cover_the_truth_95_times_in_100() {
        let mut generator = Seed(1).generator();
        for (truth, pairs) in [(0.0, 50), (30.0, 200), (150.0, 100)] {
            let covered = (0..4000).filter(|_| {
                let mut counts = Counts::default();
                (0..pairs).for_each(|_| counts.add(pair_score(truth, &mut generator)));
                let elo = counts.elo();
                (elo.low.unwrap()..=elo.high.unwrap()).contains(&truth)
            });
            let coverage = covered.count() as f64 / 4000.0;
            println!("{truth} Elo, {pairs} pairs: coverage {coverage}");
            assert!((0.93..=0.97).contains(&coverage), "{coverage} at {truth} Elo");
        }
    }
}
