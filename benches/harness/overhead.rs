//! The harness's own cost per move beside fastchess's, with Stockfish at one node a move.

use std::process::Command;

use crate::process::measure;
use crate::support::{JOUST, Sandbox};

const PAIRS: u32 = 200;
const TURNS: usize = 3;

const TOURNAMENT: &str = r#"
game.kind = "chess"
schedule.concurrency = 1
openings = { file = "book.pgn", order = "sequential" }
limit.nodes = 1
engine = [
    { name = "a", command = ["stockfish"], protocol = "uci", options.Hash = 1 },
    { name = "b", command = ["stockfish"], protocol = "uci", options.Hash = 1 },
]
"#;

/// The system calls of a program's own threads.
fn system_calls(sandbox: &Sandbox, program: &str, arguments: &str) -> f64 {
    let mut traced = Command::new("strace");
    traced
        .args(["-f", "-b", "execve", "-c", "-o", "calls", program])
        .args(arguments.split_whitespace());
    measure(traced.current_dir(sandbox.path("")));
    sandbox
        .read("calls")
        .lines()
        .last()
        .unwrap()
        .split_whitespace()
        .nth(3)
        .unwrap()
        .parse()
        .unwrap()
}

pub(crate) fn against(fastchess: &str) {
    let fastchess = std::path::absolute(fastchess).unwrap().display().to_string();
    let stockfish = which::which("stockfish")
        .unwrap_or_else(|_| "/usr/games/stockfish".into())
        .display()
        .to_string();
    let sandbox = Sandbox::with(TOURNAMENT);
    sandbox.ok(&format!("match chess random random --pairs {PAIRS} --set schedule.seats=first --set referee.move_limit=1 --out book"));
    // fastchess ends an opening at a line that begins with a comment.
    let annotated = sandbox.ok("export book --format pgn");
    sandbox.write(
        "book.pgn",
        annotated.split(['{', '}']).step_by(2).collect::<String>().replace("\n ", "\n"),
    );

    // Both keep every game, with each move's score, depth and time.
    let ours = |run: usize, pairs| format!("run t.toml --set schedule.pairs={pairs} --out {run}");
    let theirs = |run: usize, pairs| {
        format!(
            "-engine name=a -engine name=b -each cmd={stockfish} nodes=1 option.Hash=1 -rounds {pairs} -concurrency 1 \
             -openings file=book.pgn format=pgn order=sequential -pgnout file={run}.pgn"
        )
    };
    let our_moves = |run: usize| {
        sandbox
            .games(&run.to_string())
            .iter()
            .map(|it| it["moves"].as_array().unwrap().len())
            .sum::<usize>() as f64
    };
    let their_moves = |run: usize| {
        sandbox
            .read(&format!("{run}.pgn"))
            .split('{')
            .skip(1)
            .filter(|it| !it.starts_with("book"))
            .count() as f64
    };
    for run in 0..TURNS {
        let cpu = |program, arguments: String| {
            1e6 * measure(
                Command::new(program)
                    .args(arguments.split_whitespace())
                    .current_dir(sandbox.path("")),
            )
            .own_cpu
        };
        let (joust, peer) = (
            cpu(JOUST, ours(run, PAIRS)) / our_moves(run),
            cpu(&fastchess, theirs(run, PAIRS)) / their_moves(run),
        );
        let moves = format!("{} and {} moves", our_moves(run), their_moves(run));
        println!(
            "CPU per move: joust {joust:.0} µs, fastchess {peer:.0} µs, ratio {:.2} ({moves})",
            joust / peer
        );
    }
    let joust = system_calls(&sandbox, JOUST, &ours(TURNS, PAIRS / 20)) / our_moves(TURNS);
    let peer = system_calls(&sandbox, &fastchess, &theirs(TURNS, PAIRS / 20)) / their_moves(TURNS);
    println!("system calls per move: joust {joust:.1}, fastchess {peer:.1}");
}
