//! What a contest's sandbox adds to an engine's start and to a move.

use std::process::Command;

use crate::process::measure;
use crate::support::{Outcome, Sandbox, project};

const TURNS: usize = 5;

/// The least CPU time of several runs, joust's and its engines', with and without the sandbox.
fn seconds(keys: &str, restart: &str) -> ([f64; 2], Vec<serde_json::Value>) {
    let engine = |name| {
        format!(
            "{{ name = '{name}', command = ['./entrant'], protocol = 'jsonl', restart = {restart} }}"
        )
    };
    let sandbox = Sandbox::with(&format!(
        "seed = 1\ngame.kind = 'othello'\nschedule.concurrency = 1\n{keys}\nengine = [{}, {}]\n[contest]",
        engine("a"),
        engine("b")
    ));
    let mut compiler = Command::new("cc");
    compiler.arg(project("tests/cli/entrant.c")).arg("-o").arg(sandbox.path("entrant"));
    Outcome::of(&mut compiler).expect(0, &[]);
    let mut least = [f64::MAX; 2];
    for turn in 0..TURNS {
        for (least, on) in least.iter_mut().zip([true, false]) {
            let run = format!("run t.toml --strict --set contest.sandbox={on} --out {on}-{turn}");
            let cost = measure(&mut sandbox.command(&run));
            *least = least.min(cost.own_cpu + cost.children_cpu);
        }
    }
    (least, sandbox.games("true-0"))
}

pub(crate) fn overhead() {
    let (times, games) = seconds("schedule.pairs = 100\nreferee.move_limit = 1", "true");
    let [with, without] = times.map(|seconds| 1e3 * seconds / (2 * games.len()) as f64);
    println!("CPU per start: {with:.1} ms with the sandbox, {without:.1} ms without");
    let (times, games) = seconds("schedule.pairs = 1000", "false");
    let moves: usize = games.iter().map(|game| game["moves"].as_array().unwrap().len()).sum();
    let [with, without] = times.map(|seconds| 1e6 * seconds / moves as f64);
    println!(
        "CPU per move: {with:.1} µs with the sandbox, {without:.1} µs without ({moves} moves)"
    );
}
