//! The scores and margins of some pairs, by who moved first.

use joust_core::Sample;

use crate::job::{Duel, Sides};
use crate::stats::{Counts, Samples, Scale};

/// Margins share a bin if their exponents and this many binary digits agree. That keeps whole margins
/// up to 128 apart, and leaves few bins even if no two margins are the same.
const BIN_DIGITS: u32 = 7;

#[derive(Clone, Debug, Default)]
struct Results {
    /// Each score in its nearest cell.
    scores: Counts,
    /// The scores that lie between two cells, in order, each with how often it came.
    odd_scores: Vec<(u64, u64)>,
    /// The known parts of the margins, in the order of their bins and of the shares of a worst result that are added.
    margins: Vec<([u64; 2], Sample)>,
}

/// The value under a key in a sorted list, which gains the key if it is new.
fn entry<K: Ord + Copy, V: Default>(list: &mut Vec<(K, V)>, key: K) -> &mut V {
    let place = list.binary_search_by_key(&key, |(key, _)| *key).unwrap_or_else(|place| {
        list.reserve_exact(1);
        list.insert(place, (key, V::default()));
        place
    });
    &mut list[place].1
}

impl Results {
    fn add(&mut self, pair: &Duel) {
        self.scores.add(pair.score);
        if !Counts::has_cell_for(pair.score) {
            *entry(&mut self.odd_scores, pair.score.to_bits()) += 1;
        }
        let bin = (pair.margin.known + 0.0).to_bits() >> (f64::MANTISSA_DIGITS - BIN_DIGITS);
        entry(&mut self.margins, [bin, (pair.margin.worsts + 0.0).to_bits()])
            .add(pair.margin.known);
    }

    fn samples(&self, scale: Scale) -> Samples {
        let Scale::Margin { worst, .. } = scale else { return self.exact_scores() };
        let mut samples = Samples::new(scale);
        for &([_, worsts], known) in &self.margins {
            let mean = (known.mean() + worst * f64::from_bits(worsts)).clamp(-worst, worst);
            samples.add(mean, known.count() as f64, known.scatter());
        }
        samples
    }

    fn exact_scores(&self) -> Samples {
        let odd = self.odd_scores.iter().map(|&(bits, count)| (f64::from_bits(bits), count));
        let mut in_cells = self.scores;
        odd.clone().for_each(|(score, count)| in_cells.0[Counts::cell(score)] -= count);
        let mut samples = Samples::from(in_cells);
        odd.for_each(|(score, count)| samples.add(score, count as f64, 0.0));
        samples
    }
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
    pub(super) fn add(&mut self, pair: &Duel) {
        let side = if let Sides::First(entrant) = pair.sides { 1 + entrant } else { 0 };
        self.by_side[side].add(pair);
        if let Sides::Both(score) = pair.sides {
            self.first_side.add(score);
        }
        self.with_margin += u64::from(pair.has_margin);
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
