//! The score and Elo difference of one pairing.

use std::f64::consts::LN_10;

use super::tilt::dot;

/// Half the width of a 95% interval, in standard errors.
pub(super) const Z95: f64 = 1.959_963_984_540_054;

/// The standard errors by which a difference must exceed that to be found four times in five.
pub(super) const Z_PROBABLE: f64 = 0.841_621;

/// Normalized Elo for a score that is one standard deviation of a game above even.
pub(super) const NORMALIZED_SCALE: f64 = 800.0 / LN_10;

/// The score of each cell of [`Counts`].
pub(super) const CELL_SCORES: [f64; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];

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

    /// The distance to the further end of the interval.
    pub(crate) fn radius(self) -> Option<f64> {
        Some((self.value? - self.low?).max(self.high? - self.value?))
    }

    /// The estimate on another scale. `convert` must be increasing.
    pub(crate) fn map(self, convert: impl Fn(f64) -> f64) -> Self {
        // Adding zero turns -0 into 0.
        let each = |x: Option<f64>| x.map(|x| convert(x) + 0.0).filter(|x| x.is_finite());
        Self { value: each(self.value), low: each(self.low), high: each(self.high) }
    }
}

/// The Elo difference that gives this expected score.
pub(crate) fn elo_of(score: f64) -> f64 {
    400.0 * (score / (1.0 - score)).log10()
}

/// The expected score at this Elo difference.
pub(crate) fn score_of(elo: f64) -> f64 {
    1.0 / (1.0 + 10_f64.powf(-elo / 400.0))
}

/// How many samples scored 0, ¼, ½, ¾ and 1. A sample is a pair, or a game that has no partner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Counts(pub(crate) [u64; 5]);

impl Counts {
    /// The nearest cell. A score between two gets the more even one, so that both sides agree.
    pub(crate) fn cell(score: f64) -> usize {
        let from_middle = 4.0 * score - 2.0;
        let steps = (from_middle * (1.0 - 1e-9)).round();
        ((2.0 + steps) as usize).min(4)
    }

    pub(crate) fn has_cell_for(score: f64) -> bool {
        CELL_SCORES.contains(&score)
    }

    pub(crate) fn add(&mut self, score: f64) {
        self.0[Self::cell(score)] += 1;
    }

    /// The mean score of the samples as they are, with nothing added to empty cells.
    pub(crate) fn mean(self) -> f64 {
        self.sum(|score| score) / self.total() as f64
    }

    pub(crate) fn merged(self, other: Self) -> Self {
        Self(std::array::from_fn(|cell| self.0[cell] + other.0[cell]))
    }

    pub(crate) fn total(self) -> u64 {
        self.0.iter().sum()
    }

    /// The sum of `term` over the score of every sample.
    pub(super) fn sum(self, term: impl Fn(f64) -> f64) -> f64 {
        self.0.iter().zip(CELL_SCORES).map(|(&count, score)| count as f64 * term(score)).sum()
    }
}

/// The mean and standard deviation of a distribution over the cells.
pub(super) fn moments(shares: &[f64; 5]) -> (f64, f64) {
    let mean = dot(shares, &CELL_SCORES);
    let squares = CELL_SCORES.map(|score| (score - mean) * (score - mean));
    (mean, dot(shares, &squares).sqrt())
}

#[cfg(test)]
mod tests {
    use joust_core::{Sample, Seed};
    use statrs::distribution::{ContinuousCDF, StudentsT};

    use super::*;
    use crate::stats::VerdictRule::AnyTime;
    use crate::stats::bound::TAIL;
    use crate::stats::simulation::pair_score;
    use crate::stats::{Samples, Solved};

    impl Counts {
        pub(crate) fn reversed(mut self) -> Self {
            self.0.reverse();
            self
        }

        pub(crate) fn score(self) -> Solved<Estimate> {
            Samples::from(self).estimate()
        }

        pub(crate) fn elo(self) -> Solved<Estimate> {
            Ok(self.score()?.map(elo_of))
        }
    }

    #[test]
    fn lopsided_counts_give_one_sided_bounds() {
        let wins = Counts([0, 0, 0, 0, 36]).elo().unwrap();
        assert_eq!((wins.value, wins.high), (None, None));
        // 36 successes in a row are the textbook proof of a rate over 90%, at 97.5%.
        assert!((score_of(wins.low.unwrap()) - 0.9026).abs() < 0.0001);

        let rout = Counts([150, 2, 1, 0, 0]).elo().unwrap();
        assert!(rout.low < rout.value && rout.value < rout.high && rout.high < Some(-500.0));

        let draws = Counts([0, 0, 500, 0, 0]).elo().unwrap();
        assert_eq!(draws.value, Some(0.0));
        assert!((1.0..3.0).contains(&draws.high.unwrap()), "{draws:?}");

        let one_pair = Counts([0, 0, 0, 1, 0]).elo().unwrap();
        assert!(one_pair.low.unwrap() < 0.0 && one_pair.high.unwrap() > 191.0);
        assert_eq!(Counts::default().elo().unwrap(), Estimate::default());
    }

    #[test]
    fn the_interval_of_a_mean_leaves_out_the_tail_of_students_distribution() {
        let mut sample = Sample::from_iter([0.0]);
        for freedom in 1..=10_000 {
            sample.add(f64::from(freedom % 2));
            let error = sample.deviation().unwrap() / f64::from(freedom + 1).sqrt();
            let quantile = sample.margin().unwrap() / error;
            let tail = StudentsT::new(0.0, 1.0, freedom.into()).unwrap().sf(quantile);
            assert!((tail - TAIL).abs() < 1e-5, "{tail} with {freedom} degrees of freedom");
        }
    }

    #[test]
    fn the_pairs_said_to_settle_a_match_mostly_do() {
        let mut generator = Seed(5).generator();
        let mut play = |pairs| {
            let mut counts = Counts::default();
            (0..pairs).for_each(|_| counts.add(pair_score(60.0, &mut generator)));
            Samples::from(counts)
        };
        let pairs = play(100_000).samples_to_settle().unwrap() as u64;
        let settled = (0..500).filter(|_| play(pairs).stronger(AnyTime) == Ok(Some(0))).count();
        assert!((360..=440).contains(&settled), "{settled} of 500 with {pairs} pairs");
        let to_settle = |cells| Samples::from(Counts(cells)).samples_to_settle();
        assert_eq!(to_settle([0, 0, 0, 0, 3]), Some(8.0));
        assert_eq!(to_settle([1, 0, 4, 2, 0]), None);
    }

    #[test]
    fn intervals_of_long_matches_are_no_wider_than_needed() {
        let mut generator = Seed(1).generator();
        for (truth, pairs) in [(0.0, 400), (150.0, 400)] {
            let covered = (0..2000).filter(|_| {
                let mut counts = Counts::default();
                (0..pairs).for_each(|_| counts.add(pair_score(truth, &mut generator)));
                let elo = counts.elo().unwrap();
                (elo.low.unwrap()..=elo.high.unwrap()).contains(&truth)
            });
            let coverage = covered.count() as f64 / 2000.0;
            println!("{truth} Elo, {pairs} pairs: coverage {coverage}");
            assert!((0.93..=0.97).contains(&coverage), "{coverage} at {truth} Elo");
        }
    }
}
