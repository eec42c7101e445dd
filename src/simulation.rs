//! Players of known strength, for tests.

use joust_core::{Generator, Seed};
use proptest::test_runner::{Config, RngSeed};
use rand::RngExt;

use crate::Registry;
use crate::competition::{self, Next, Outcome};
use crate::config::Plan;
use crate::definition::Definition;
use crate::job::{Entrant, Fixture};
use crate::result::{GameResult, PairResult};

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

/// A pair in which the first entrant scored this much.
pub(crate) fn pair(names: [&str; 2], score: f64) -> PairResult {
    let first = (2.0 * score).min(1.0);
    let game = |score, swapped| GameResult { score, swapped, ..GameResult::default() };
    let games = vec![game(first, false), game(1.0 - (2.0 * score - first), true)];
    PairResult::of_games(names.map(str::to_owned), games)
}

pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// An Othello tournament with these further keys.
pub(crate) fn definition(keys: &str) -> Definition {
    Plan::from_text(&Registry::builtin(), format!("game.kind = 'othello'\n{keys}"), &[])
        .unwrap()
        .definition
}

/// Plays a competition out between entrants of known Elo, with up to `ahead` jobs in play.
pub(crate) fn play_out(
    definition: &Definition,
    ahead: usize,
    elo: impl Fn(&Entrant) -> f64,
) -> (Outcome, Vec<Fixture>) {
    let (mut competition, mut fixtures, mut recorded) =
        (competition::of(definition), Vec::new(), 0);
    while !competition.is_over() {
        while fixtures.len() < recorded + ahead
            && let Next::Play(fixture) = competition.next()
        {
            fixtures.push(*fixture);
        }
        let [first, second] = &fixtures[recorded].entrants;
        let luck = &mut Seed::numbered(definition.seed, recorded as u64).generator();
        competition
            .record(&pair([&first.name, &second.name], pair_score(elo(first) - elo(second), luck)));
        recorded += 1;
    }
    fixtures.truncate(recorded);
    (competition.outcome(), fixtures)
}
