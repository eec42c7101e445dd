//! What the samples of one pairing show: an interval, and which engine is stronger.

use joust_core::Sample;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::betting::{is_shown_above, samples_to_show};
use super::bound::{lower_bound, p_value};
use super::elo::{CELL_SCORES, NORMALIZED_SCALE, score_of};
use super::{Counts, Estimate, Solved};

/// Stands in for an empty cell, as in Fishtest, so that every likelihood is finite.
const EMPTY_CELL: f64 = 0.001;

/// Where nothing bounds the margins, fewer samples than this show no engine to be stronger.
pub(crate) const FEWEST_UNBOUNDED: f64 = 30.0;

/// What a sample is measured in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Scale {
    /// A share of the points.
    Score,
    /// The game's own unit. `worst` is the largest loss that the rules allow if it `is_limit`, and
    /// otherwise the largest that was seen.
    Margin { worst: f64, is_limit: bool },
}

impl Scale {
    /// The mean result of equal engines.
    pub(crate) fn even(self) -> f64 {
        if self == Self::Score { 0.5 } else { 0.0 }
    }

    /// How far a result can lie from an even one.
    pub(super) fn reach(self) -> f64 {
        if let Self::Margin { worst, .. } = self { worst } else { 0.5 }
    }

    /// Whether its intervals hold however the results are distributed.
    pub(crate) fn is_bounded(self) -> bool {
        !matches!(self, Self::Margin { is_limit: false, .. })
    }

    /// Whether so many samples may show an engine to be stronger.
    pub(crate) fn is_enough(self, samples: f64) -> bool {
        self.is_bounded() || samples >= FEWEST_UNBOUNDED
    }
}

/// What it takes to call an engine stronger. Each rule is stricter than the one before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum VerdictRule {
    /// The run had the length that was planned, so the 95% interval decides.
    #[default]
    Fixed,
    /// An SPRT has chosen its length. That test limits the chance of wrongly favouring the engine
    /// under test, for which the interval therefore decides. The other engine needs the any-time test.
    Sprt,
    /// The run's length may depend on its results, so a test must be passed that holds at any stopping time.
    AnyTime,
}

/// The results of one engine against another. A sample that is partly a repeat weighs less than 1.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Samples {
    pub(crate) scale: Scale,
    /// Each value with its weight. Scores begin with the five cells of [`Counts`], and those of a
    /// game of more seats may have others after them.
    values: SmallVec<[(f64, f64); 5]>,
    /// A value may be the mean of several that are nearly equal. This is their scatter around it.
    inner_scatter: f64,
}

impl From<Counts> for Samples {
    fn from(counts: Counts) -> Self {
        Self {
            scale: Scale::Score,
            values: SmallVec::from_buf(std::array::from_fn(|cell| {
                (CELL_SCORES[cell], counts.0[cell] as f64)
            })),
            inner_scatter: 0.0,
        }
    }
}

impl Samples {
    /// No samples yet.
    pub(crate) fn new(scale: Scale) -> Self {
        match scale {
            Scale::Score => Counts::default().into(),
            _ => Self { scale, values: SmallVec::new(), inner_scatter: 0.0 },
        }
    }

    /// Adds so many samples with this mean and this scatter around it.
    pub(crate) fn add(&mut self, mean: f64, weight: f64, scatter: f64) {
        self.inner_scatter += scatter;
        if self.scale == Scale::Score && Counts::has_cell_for(mean) {
            self.values[Counts::cell(mean)].1 += weight;
        } else {
            self.values.push((mean, weight));
        }
    }

    pub(crate) fn merged(mut self, other: Self) -> Self {
        self.inner_scatter += other.inner_scatter;
        other.each().for_each(|(value, weight)| self.add(value, weight, 0.0));
        self
    }

    /// The same results, as if they came from `total` samples.
    pub(crate) fn worth(mut self, total: f64) -> Self {
        if self.total() > 0.0 {
            let factor = total / self.total();
            self.values.iter_mut().for_each(|(_, weight)| *weight *= factor);
            self.inner_scatter *= factor;
        }
        self
    }

    /// The samples from the opponent's side.
    pub(crate) fn reversed(&self) -> Self {
        let even = self.scale.even();
        let values = self.values.iter().rev().map(|&(value, weight)| (2.0 * even - value, weight));
        let mut values: SmallVec<_> = values.collect();
        if self.scale == Scale::Score {
            values.rotate_right(CELL_SCORES.len());
        }
        Self { values, ..*self }
    }

    /// Each value with its weight.
    pub(super) fn each(&self) -> impl Iterator<Item = (f64, f64)> + Clone {
        self.values.iter().copied().filter(|&(_, weight)| weight > 0.0)
    }

    /// The weighted sum of `term` over the samples.
    pub(super) fn sum(&self, term: impl Fn(f64) -> f64) -> f64 {
        self.each().map(|(value, weight)| weight * term(value)).sum()
    }

    pub(crate) fn total(&self) -> f64 {
        let total: f64 = self.values.iter().map(|(_, weight)| weight).sum();
        // Weights that were scaled to a whole number must not fall short of it by rounding.
        if (total - total.round()).abs() < 1e-9 { total.round() } else { total }
    }

    pub(crate) fn mean(&self) -> f64 {
        self.sum(|value| value) / self.total()
    }

    /// The sum of squared distances from a value.
    pub(crate) fn scatter_around(&self, centre: f64) -> f64 {
        self.inner_scatter + self.sum(|value| (value - centre).powi(2))
    }

    /// Their count, mean and scatter, with the count rounded.
    pub(crate) fn summary(&self) -> Sample {
        let count = self.total().round();
        let scatter = self.scatter_around(self.mean()) * count / self.total();
        if count == 0.0 {
            Sample::default()
        } else {
            Sample::of(count as u64, self.mean(), scatter)
        }
    }

    /// Whether they are scores that the five cells hold.
    pub(crate) fn is_pentanomial(&self) -> bool {
        self.scale == Scale::Score && self.values.len() == CELL_SCORES.len()
    }

    /// The weight of each of the five scores.
    pub(crate) fn cells(&self) -> [f64; 5] {
        std::array::from_fn(|cell| self.values[cell].1)
    }

    /// The number of scores, and each cell's share of them, with no cell quite empty.
    pub(super) fn shares(&self) -> (f64, [f64; 5]) {
        let weights = self.cells().map(|weight| if weight == 0.0 { EMPTY_CELL } else { weight });
        let total: f64 = weights.iter().sum();
        (total, weights.map(|weight| weight / total))
    }

    /// The mean and standard deviation, given a sample. Those of scores are Fishtest's.
    fn spread(&self) -> Option<(f64, f64)> {
        let (only, _) = self.each().next()?;
        Some(match self.scale {
            Scale::Score if self.each().count() == 1 => (only, 0.0),
            _ if self.is_pentanomial() => super::elo::moments(&self.shares().1),
            _ => (self.mean(), (self.scatter_around(self.mean()) / self.total()).sqrt()),
        })
    }

    /// The mean with its 95% interval.
    pub(crate) fn estimate(&self) -> Solved<Estimate> {
        let Some((mean, _)) = self.spread() else { return Ok(Estimate::default()) };
        if !self.scale.is_bounded() {
            return Ok(match self.standard_error() {
                Some((error, freedom)) => Estimate::around(mean, Sample::quantile(freedom) * error),
                None => Estimate { value: Some(mean), ..Estimate::default() },
            });
        }
        Ok(Estimate {
            value: Some(mean),
            low: Some(lower_bound(self)?),
            high: Some(2.0 * self.scale.even() - lower_bound(&self.reversed())?),
        })
    }

    /// That of the mean, with its degrees of freedom.
    fn standard_error(&self) -> Option<(f64, u64)> {
        let total = self.total();
        let variance = self.scatter_around(self.mean()) / (total - 1.0);
        (total >= 2.0).then(|| ((variance / total).sqrt(), total as u64 - 1))
    }

    /// Gives a mean result in normalized Elo, where a sample is this many games.
    pub(crate) fn normalized(&self, result: Estimate, games_per_sample: u32) -> Estimate {
        // Equal results can differ by their rounding.
        let varies = |&(_, deviation): &(f64, f64)| deviation > 1e-7 * self.scale.reach();
        let Some((_, deviation)) = self.spread().filter(varies) else {
            return Estimate::default();
        };
        let per_game = deviation * f64::from(games_per_sample).sqrt();
        result.map(|result| (result - self.scale.even()) / per_game * NORMALIZED_SCALE)
    }

    /// The likelihood of superiority: the confidence with which the lead's bound is 0. So it is
    /// over 97.5% just when the interval lies above 0.
    pub(crate) fn los(&self) -> Solved<Option<f64>> {
        if !self.scale.is_bounded() {
            return Ok(self.standard_error().and_then(|(error, freedom)| {
                let student = StudentsT::new(0.0, 1.0, freedom as f64).ok()?;
                Some(student.cdf(self.mean() / error.max(1e-100)))
            }));
        }
        let not_better = p_value(self, self.scale.even())?;
        let not_worse = p_value(&self.reversed(), self.scale.even())?;
        let los = if not_better < 0.5 { 1.0 - not_better } else { not_worse.min(0.5) };
        Ok((self.total() > 0.0).then_some(los))
    }

    /// Whether the interval lies above an even result, with samples enough to trust it.
    fn has_clear_interval(&self) -> Solved<bool> {
        let even = self.scale.even();
        if !(self.scale.is_enough(self.total()) && self.mean() > even) {
            return Ok(false);
        }
        if self.scale.is_bounded() {
            Ok(p_value(self, even)? < super::bound::TAIL)
        } else {
            Ok(self.estimate()?.low > Some(even))
        }
    }

    /// The engine that is shown to be stronger: 0 for the one whose results these are, or 1.
    pub(crate) fn stronger(&self, rule: VerdictRule) -> Solved<Option<usize>> {
        let ahead = usize::from(self.mean() < self.scale.even());
        let own = if ahead == 0 { self } else { &self.reversed() };
        let may_be_named = match rule {
            VerdictRule::Fixed => true,
            VerdictRule::Sprt if ahead == 0 => true,
            VerdictRule::Sprt | VerdictRule::AnyTime => is_shown_above(own, own.scale.even()),
        };
        Ok((may_be_named && own.has_clear_interval()?).then_some(ahead))
    }

    /// Whether a test that holds at any stopping time shows the engines to be within so many Elo of
    /// each other. For margins that is normalized Elo, where a sample is this many games.
    pub(crate) fn are_within(&self, elo: f64, games_per_sample: u32) -> bool {
        let floor = match self.scale {
            Scale::Score => score_of(-elo),
            Scale::Margin { .. } => -elo * self.normalized_unit(games_per_sample),
        };
        // The unit of margins is their deviation, which a few of them would overstate.
        (self.scale == Scale::Score || self.total() >= FEWEST_UNBOUNDED)
            && is_shown_above(self, floor)
            && is_shown_above(&self.reversed(), floor)
    }

    /// Whether the interval of margins lies above a loss of so many normalized Elo. The worst margin
    /// seen is taken for the limit, since Student's interval is too narrow where losses are rare.
    pub(crate) fn is_shown_to_lose_less_than(&self, elo: f64, games: u32) -> Solved<bool> {
        let scale = Scale::Margin { worst: self.scale.reach(), is_limit: true };
        let floor = -elo * self.normalized_unit(games);
        Ok(p_value(&Self { scale, ..self.clone() }, floor)? < super::bound::TAIL)
    }

    /// The margin that is worth one normalized Elo. The deviation includes one more sample with the
    /// worst result, so that it is above 0 even if all margins are the same.
    fn normalized_unit(&self, games_per_sample: u32) -> f64 {
        let scatter = self.scatter_around(self.mean()) + self.scale.reach().powi(2);
        (f64::from(games_per_sample) * scatter / (self.total() + 1.0)).sqrt() / NORMALIZED_SCALE
    }

    /// The samples in all with which the any-time test would probably be passed, if the lead seen
    /// is the true one. `None` without a lead.
    pub(crate) fn samples_to_settle(&self) -> Option<f64> {
        let lead = self.sum(|value| value - self.scale.even());
        let own = if lead > 0.0 { self } else { &self.reversed() };
        let needed = samples_to_show(own)?;
        Some(if self.scale.is_bounded() { needed } else { needed.max(FEWEST_UNBOUNDED) })
    }
}
