//! Rating very many players.

use std::fmt::Write;

use joust_core::Seed;
use rand::RngExt;

use crate::process::measure;
use crate::scale::show;
use crate::support::Sandbox;

const GAMES_EACH: usize = 50;

pub(crate) fn rate() {
    for (players, reach) in [(500, 500), (2000, 2000), (5000, 5000), (5000, 50)] {
        let (mut generator, mut games) = (Seed(1).generator(), String::new());
        for first in (0..players).cycle().take(players * GAMES_EACH / 2) {
            let second = (first + generator.random_range(1..reach)) % players;
            let lead = 800.0 * (first as f64 - second as f64) / players as f64;
            let score = u8::from(generator.random_bool(1.0 / (1.0 + 10_f64.powf(-lead / 400.0))));
            writeln!(games, r#"{{"players": ["p{first}", "p{second}"], "score": {score}}}"#)
                .unwrap();
        }
        let sandbox = Sandbox::new();
        sandbox.write("games.jsonl", games);
        show(
            &format!("{players} players, each meeting the nearest {reach}"),
            measure(&mut sandbox.command("rate games.jsonl")),
        );
    }
}
