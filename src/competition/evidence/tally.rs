//! The scores and margins of some pairs, by who moved first.

use joust_core::Sample;

use crate::job::PairResult;
use crate::stats::{Counts, Samples, Scale};

/// Margins share a bin if their exponents and this many binary digits agree. That keeps whole margins
/// up to 128 apart, and leaves few bins even if no two margins are the same.
const BIN_DIGITS: u32 = 7;

#[derive(Clone, Debug, Default)]
struct Results {
    scores: Counts,
    /// The known parts of the margins, in the order of their bins and of the halves of a worst result that are added.
    margins: Vec<((u64, i8), Sample)>,
}

impl Results {
    fn add(&mut self, pair: &PairResult) {
        self.scores.add(pair.score);
        let margin = pair.full_margin();
        let bin = (margin.known + 0.0).to_bits() >> (f64::MANTISSA_DIGITS - BIN_DIGITS);
        let key = (bin, (2.0 * margin.worsts) as i8);
        let place =
            self.margins.binary_search_by_key(&key, |&(key, _)| key).unwrap_or_else(|place| {
                self.margins.reserve_exact(1);
                self.margins.insert(place, (key, Sample::default()));
                place
            });
        self.margins[place].1.add(margin.known);
    }

    fn samples(&self, scale: Scale) -> Samples {
        let Scale::Margin { worst, .. } = scale else { return self.scores.into() };
        let mut samples = Samples::new(scale);
        for &((_, halves), known) in &self.margins {
            let mean = (known.mean() + worst * f64::from(halves) / 2.0).clamp(-worst, worst);
            samples.add(mean, known.count() as f64, known.scatter());
        }
        samples
    }
}

/// The score of whoever moved first, if both engines did.
pub(super) fn first_side_score(pair: &PairResult) -> Option<f64> {
    let [one, other] = &pair.games[..] else { return None };
    Some(one.score().midpoint(other.score()))
}

#[derive(Clone, Debug, Default)]
pub(super) struct Tally {
    /// The samples that favour neither entrant, the single games in which the first entrant moved
    /// first, and those in which the other did.
    by_side: [Results; 3],
    pub(super) first_side: Counts,
    pub(super) with_margin: u64,
}

impl Tally {
    pub(super) fn add(&mut self, pair: &PairResult) {
        let side = match &pair.games[..] {
            [only] if !pair.has_unknown_sides => 1 + only.seats[0].entrant,
            _ => 0,
        };
        self.by_side[side].add(pair);
        if let Some(score) = first_side_score(pair) {
            self.first_side.add(score);
        }
        self.with_margin += u64::from(pair.margin.is_some());
    }

    pub(super) fn sizes(&self) -> [u64; 3] {
        self.by_side.each_ref().map(|results| results.scores.total())
    }

    pub(super) fn scores(&self) -> Counts {
        self.by_side.iter().map(|results| results.scores).fold(Counts::default(), Counts::merged)
    }

    pub(super) fn by_side(&self, scale: Scale) -> [Samples; 3] {
        self.by_side.each_ref().map(|results| results.samples(scale))
    }

    pub(super) fn samples(&self, scale: Scale) -> Samples {
        let [fair, first, second] = self.by_side(scale);
        fair.merged(first).merged(second)
    }
}
