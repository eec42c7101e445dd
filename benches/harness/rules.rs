//! The harness's own cost per move, with a rules program and two outside bots.

use crate::process::measure;
use crate::support::{Sandbox, project};

pub(crate) fn overhead() {
    let examples = project("configs/python").display().to_string();
    for (heap, pairs) in [(21, 3000), (200, 300)] {
        let sandbox = Sandbox::with(&format!(
            "game = {{ command = ['python3', '{examples}/nim.py'], heap = {heap} }}
            schedule = {{ pairs = {pairs}, concurrency = 1 }}
            engine = [
                {{ name = 'a', command = ['python3', '{examples}/bot.py'] }},
                {{ name = 'b', command = ['python3', '{examples}/bot.py'] }},
            ]"
        ));
        let cost = measure(sandbox.command("run t.toml").env("PYTHONPATH", project("python")));
        let games = sandbox.games("logs/t");
        let moves: usize = games.iter().map(|game| game["moves"].as_array().unwrap().len()).sum();
        println!(
            "{:.0} moves a game: joust's own CPU time is {:.0} µs a move ({moves} moves)",
            moves as f64 / games.len() as f64,
            1e6 * cost.own_cpu / moves as f64,
        );
    }
}
