//! How the rate grows with workers that sleep, and where the coordinator's own limit lies.

use std::process::Stdio;

use crate::dice;
use crate::nats::Server;
use crate::process::{Cost, measure};
use crate::support::{Running, Sandbox};

/// The cost to the coordinator of a whole run, its start and its report included.
fn run(tournament: &str, pairs: usize, workers: usize) -> Cost {
    let sandbox =
        Sandbox::with(&format!("schedule = {{ pairs = {pairs}, concurrency = 1 }}\n{tournament}"));
    let server = Server::start(&sandbox, "");
    let command =
        |verb| dice::command(&sandbox, &format!("{verb} t.toml --cluster {}", server.url()));
    let _workers: Vec<Running> = (0..workers)
        .map(|_| Running(command("worker").stderr(Stdio::null()).spawn().unwrap()))
        .collect();
    std::thread::sleep(std::time::Duration::from_secs(1));
    measure(&mut command("run"))
}

pub(crate) fn scaling() {
    let sleepers = "game.kind = 'dice'\nengine = [{ name = 'a', bot = 'thrower', options.sleep_ms = 50 }, { bot = 'thrower', options.sleep_ms = 50 }]";
    let [one, many] = [1, 32]
        .map(|workers| (150 * workers) as f64 / run(sleepers, 150 * workers, workers).seconds);
    println!(
        "pairs of 200 ms: 1 worker {one:.2} a second, 32 workers {many:.1}, which is {:.1}% of 32 times one",
        100.0 * many / one / 32.0
    );

    let pairs = 30_000;
    let cost = run(
        "game.kind = 'othello'\nengine = [{ name = 'a', bot = 'random' }, { bot = 'random' }]",
        pairs,
        2,
    );
    let per = |seconds: f64| pairs as f64 / seconds;
    println!(
        "random Othello: {:.0} pairs a second with everything on this machine, {:.0} per CPU second of the coordinator",
        per(cost.seconds),
        per(cost.own_cpu)
    );
}
