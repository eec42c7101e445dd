//! Results of known strength, for tests.

use joust_core::Generator;
use proptest::test_runner::{Config, RngSeed};
use rand::RngExt;

/// The score of a pair at this Elo difference. Up to a fifth of games are drawn, and each opening
/// favours one side, which ties the two games together.
pub(crate) fn pair_score(elo: f64, generator: &mut Generator) -> f64 {
    let expected = 1.0 / (1.0 + 10_f64.powf(-elo / 400.0));
    let room = expected.min(1.0 - expected);
    let bias = room * generator.random_range(-0.6..0.6);
    let [one, other] = [expected + bias, expected - bias].map(|mean| {
        let (half_draw, luck) = (0.2 * room, generator.random::<f64>());
        (f64::from(luck < mean - half_draw) + f64::from(luck < mean + half_draw)) / 2.0
    });
    one.midpoint(other)
}

pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
