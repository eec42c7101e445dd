//! The speed of games whose rules and bots are Python programs.

use std::process::Command;

use crate::process::measure;
use crate::support::{Outcome, Sandbox, project};

/// The harness's own cost per move, with two outside bots.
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

/// Plays an example's rules and bot against random moves in one process, and prints games a second.
const PLAIN_LOOP: &str = "
import importlib, random, sys, time, joust
name, games = sys.argv[1], int(sys.argv[2])
game = getattr(importlib.import_module(name), name.title())()
bot = getattr(importlib.import_module(name + '_bot'), name.title() + 'Bot')()
bot.rng = rng = random.Random(1)
started = time.process_time()
for number in range(games):
    game.start(rng)
    while not isinstance(seat := game.turn(), joust.Result):
        moves = list(game.legal_moves(seat))
        if seat == number % 2:
            game.play(seat, bot.choose(joust.Request(seat, game.view(seat), moves, None, None)))
        else:
            game.play(seat, rng.choice(moves))
print(round(games / (time.process_time() - started)))
";

/// The Python examples with their bots against `random`, one game at a time.
pub(crate) fn examples() {
    let folder = project("configs/python");
    let examples = folder.display();
    for (name, pairs, keys) in
        [("kuhn", 100, "restart = true"), ("kuhn", 20_000, ""), ("nim", 10_000, "")]
    {
        let sandbox = Sandbox::with(&format!(
            "game.command = ['python3', '{examples}/{name}.py']
            schedule = {{ pairs = {pairs}, concurrency = 1 }}
            [[engine]]
            bot = 'random'
            [[engine]]
            command = ['python3', '{examples}/{name}_bot.py']
            {keys}"
        ));
        let cost = measure(sandbox.command("run t.toml").env("PYTHONPATH", project("python")));
        let games = f64::from(2 * pairs);
        let mut plain = Command::new("python3");
        plain.args(["-B", "-c", PLAIN_LOOP, name, "50000"]).current_dir(&folder);
        let plain = Outcome::of(plain.env("PYTHONPATH", project("python"))).expect(0, &[]).out;
        println!(
            "{name} {keys}: {:.0} games a second, with {:.0} µs of joust's CPU time and {:.0} µs of \
             Python's for each; a plain loop plays {}",
            games / cost.seconds,
            1e6 * cost.own_cpu / games,
            1e6 * cost.children_cpu / games,
            plain.trim(),
        );
    }
}
