//! `endcut` against other programs, on no more CPU time than they use.

use std::path::Path;

use serde_json::Value;

use crate::capture;
use crate::support::{Sandbox, shared};

const PILOT_PAIRS: u32 = 10;

/// About a tenth of the time that it takes.
const RHINO_MILLISECONDS: f64 = 3.0;

pub(crate) fn rhino(path: &str) {
    play(
        &format!("command = [{path:?}, '--level=3']\nprotocol = 'gtp'"),
        100,
        Some(RHINO_MILLISECONDS),
    );
}

/// Its `parameters.txt` must turn its book off.
pub(crate) fn ntest(path: &str, depth: u32) {
    let path = std::path::absolute(Path::new(path)).unwrap();
    let folder = path.parent().unwrap();
    let engine = format!("command = [{path:?}, 'x']\ndir = {folder:?}\nprotocol = 'nboard'");
    play(&format!("{engine}\nlimit.depth = {depth}\nstartup_timeout = '60s'"), 200, None);
}

/// Another build of joust, at the same CPU time a move.
pub(crate) fn other_build(path: &str, milliseconds: f64) {
    let arguments = "'engine', 'othello', '--protocol', 'jsonl', '--bot', 'endcut:cpu_time=true'";
    let engine = format!("command = [{path:?}, {arguments}]\nprotocol = 'jsonl'");
    play(&format!("{engine}\nlimit.move_time = '{milliseconds}ms'"), 500, Some(milliseconds));
}

/// Without a move time, `endcut` gets nine tenths of the peer's.
fn play(peer: &str, pairs: u32, milliseconds: Option<f64>) {
    let book = shared("othello/xot-large.txt");
    let sandbox = Sandbox::with(&format!(
        "game.kind = 'othello'\nopenings.file = {book:?}\nreferee.time_margin = '10s'\n\
         [[engine]]\nbot = 'endcut'\noptions.cpu_time = true\n\
         [[engine]]\nname = 'peer'\n{peer}\n"
    ));
    let run = |name: &str, pairs: u32, milliseconds: f64| {
        let mut command = sandbox.command(&format!(
            "run t.toml --strict --json --concurrency 1 --out {name} --set schedule.pairs={pairs} \
             --set engine.endcut.limit.move_time={milliseconds:.2}ms"
        ));
        capture(&sandbox, &mut command)
    };
    // Two pilots find the move time, since the longer one's extra time is free of start-up costs.
    let milliseconds = milliseconds.unwrap_or_else(|| {
        let pilot = |pairs| run(&format!("pilot-{pairs}"), pairs, 2.0).1;
        let [short, long] = [1, 1 + PILOT_PAIRS].map(pilot);
        0.9 * 2.0 * (long.children_cpu - short.children_cpu) / (long.own_cpu - short.own_cpu)
    });

    let (output, cost) = run("match", pairs, milliseconds);
    let pairing = &serde_json::from_str::<Value>(&output).unwrap()["pairings"][0];
    println!("endcut at {milliseconds:.2} ms a move: {pairing}");
    println!("CPU time: joust {:.1} s, the peer {:.1} s", cost.own_cpu, cost.children_cpu);
}
