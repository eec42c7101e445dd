//! Starts that several pairings have played. An engine that does well from one start may do so
//! against every opponent, and then those pairs prove less together than they would apart.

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

/// The results from each start that at least two pairings have played.
#[derive(Default)]
pub(super) struct SharedStarts(Vec<Vec<StartResult>>);

impl SharedStarts {
    /// There are none unless an engine's results from one start go together more than by chance.
    pub(super) fn of(mut results: Vec<StartResult>) -> Self {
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

    /// The variance of a figure, from that which it would have if the pairings were independent.
    /// `slope` says how far it moves with a result's surplus.
    pub(super) fn variance(&self, apart: f64, slope: impl Fn(&StartResult) -> f64) -> f64 {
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
        // Few starts show their variance only roughly, as in Student's interval.
        let freedom = self.0.len() as u64 - 1;
        let widening = (Sample::quantile(freedom) / Z95).powi(2) * (1.0 + 1.0 / freedom as f64);
        apart + widening * products
    }
}
