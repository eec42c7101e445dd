//! Luck that several pairings share. An engine that does well from one start may do so against every
//! opponent, and one that wins a game of more seats has beaten them all at once. Such results prove
//! less together than they would apart.

use std::collections::HashMap;

use joust_core::Sample;

use crate::stats::elo::Z95;

/// Shared starts are allowed for once their effect is this many standard errors.
const SIGNIFICANT: f64 = 2.0;
const FEWEST_STARTS: usize = 3;

/// How the pairs of one pairing from one start went.
#[derive(Clone, Copy, Debug)]
pub(crate) struct StartResult {
    pub(crate) start: u64,
    /// The engines, or in a fit their places.
    pub(crate) engines: [usize; 2],
    /// As in an [`Encounter`](super::Encounter).
    pub(crate) side: f64,
    /// What the first engine took beyond its mean in the pairing, with each pair weighted as it counts.
    pub(crate) surplus: f64,
}

/// A field's results by what several pairings may have shared.
#[derive(Debug, Default)]
pub(crate) struct Shared {
    pub(crate) by_start: Vec<StartResult>,
    /// Where the pairings share their games. Here a `start` stands for some rounds.
    pub(crate) by_round: Vec<StartResult>,
    /// Whether every pairing has enough rounds for their scatter to be trusted by itself.
    pub(crate) has_many_rounds: bool,
}

/// What a fit's intervals allow for.
pub(super) enum SharedLuck {
    Starts(SharedStarts),
    Games { by_start: Clusters, by_round: Clusters, has_many_rounds: bool },
}

impl Default for SharedLuck {
    fn default() -> Self {
        Self::Starts(SharedStarts::default())
    }
}

impl SharedLuck {
    pub(super) fn of(Shared { by_start, by_round, has_many_rounds }: Shared) -> Self {
        if by_round.is_empty() {
            return Self::Starts(SharedStarts::of(by_start));
        }
        Self::Games {
            by_start: Clusters::of(by_start),
            by_round: Clusters::of(by_round),
            has_many_rounds,
        }
    }

    /// The variance of a figure, from that which it would have if the pairings were independent.
    /// `slope` says how far it moves with a result's surplus.
    pub(super) fn variance(&self, apart: f64, slope: impl Fn(&StartResult) -> f64) -> f64 {
        match self {
            Self::Starts(starts) => starts.variance(apart, slope),
            Self::Games { by_start, by_round, has_many_rounds } => {
                let together = by_start.variance(&slope).max(by_round.variance(&slope));
                if *has_many_rounds { together } else { together.max(apart) }
            }
        }
    }
}

/// Results in the order of their starts. Those of different starts are independent.
pub(super) struct Clusters(Vec<StartResult>);

impl Clusters {
    fn of(mut results: Vec<StartResult>) -> Self {
        results.sort_by_key(|result| result.start);
        Self(results)
    }

    /// The sandwich estimate, or 0 with too few clusters.
    fn variance(&self, slope: impl Fn(&StartResult) -> f64) -> f64 {
        let clusters = self.0.chunk_by(|one, other| one.start == other.start);
        let effect = |own: &[StartResult]| own.iter().map(|it| slope(it) * it.surplus).sum::<f64>();
        let squares = Vec::from_iter(clusters.map(|own| effect(own).powi(2)));
        if squares.len() < FEWEST_STARTS {
            0.0
        } else {
            widening(squares.len()) * squares.iter().sum::<f64>()
        }
    }
}

/// Few clusters show their variance only roughly, as in Student's interval.
fn widening(clusters: usize) -> f64 {
    let freedom = clusters as u64 - 1;
    (Sample::quantile(freedom) / Z95).powi(2) * (1.0 + 1.0 / freedom as f64)
}

/// The results from each start that at least two pairings have played.
#[derive(Default)]
pub(super) struct SharedStarts(Vec<Vec<StartResult>>);

impl SharedStarts {
    /// There are none unless an engine's results from one start go together more than by chance.
    fn of(mut results: Vec<StartResult>) -> Self {
        results.sort_by_key(|result| result.start);
        let starts = || {
            let all = results.chunk_by(|one, other| one.start == other.start);
            all.filter(|own| own.len() > 1)
        };
        let [mut products, mut variance] = [0.0; 2];
        let mut powers: HashMap<usize, [f64; 3]> = HashMap::new();
        for own in starts() {
            for result in own {
                for (engine, sign) in result.engines.into_iter().zip([1.0, -1.0]) {
                    let [sum, squares, fourths] = powers.entry(engine).or_default();
                    *sum += sign * result.surplus;
                    *squares += result.surplus.powi(2);
                    *fourths += result.surplus.powi(4);
                }
            }
            // These are the products of each two surpluses of an engine, and their variance if each
            // surplus could as well have had the other sign.
            for (_, [sum, squares, fourths]) in powers.drain() {
                products += sum * sum - squares;
                variance += 2.0 * (squares * squares - fourths);
            }
        }
        let is_significant = products > SIGNIFICANT * variance.max(0.0).sqrt() + 1e-9;
        if is_significant && starts().count() >= FEWEST_STARTS {
            Self(starts().map(<[_]>::to_vec).collect())
        } else {
            Self::default()
        }
    }

    fn variance(&self, apart: f64, slope: impl Fn(&StartResult) -> f64) -> f64 {
        let products = self.0.iter().map(|own| {
            let effects = own.iter().map(|result| slope(result) * result.surplus);
            let [sum, squares] = effects
                .fold([0.0; 2], |[sum, squares], effect| [sum + effect, squares + effect * effect]);
            sum * sum - squares
        });
        let products: f64 = products.sum();
        if products <= 0.0 {
            return apart;
        }
        apart + widening(self.0.len()) * products
    }
}
