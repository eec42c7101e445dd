//! FForum 40-49, solved exactly: against Zebra, and on several threads.

use std::path::Path;
use std::process::Command;

use crate::support::{Sandbox, shared};
use crate::{capture, solve};

/// Each board with its exact score.
fn problems() -> Vec<(String, i64)> {
    let text = std::fs::read_to_string(shared("othello/fforum-40-59.obf")).unwrap();
    let score = |answers: &str| answers.split([':', ';']).nth(1).unwrap().parse().unwrap();
    let lines = text.lines().filter_map(|line| line.split_once(';')).take(10);
    lines.map(|(board, answers)| (format!("{board}\n"), score(answers))).collect()
}

/// A position at a time, on one thread and then on several.
pub(crate) fn on_threads(threads: u32) {
    let (sandbox, mut totals) = (Sandbox::new(), [(0.0, 0); 2]);
    for (board, score) in problems() {
        sandbox.write("board.obf", board);
        for (threads, (seconds, nodes)) in [1, threads].into_iter().zip(&mut totals) {
            let row = sandbox.json(&format!("solve othello board.obf --threads {threads}"));
            assert_eq!(row["score"], score, "{row}");
            *seconds += row["seconds"].as_f64().unwrap();
            *nodes += row["nodes"].as_u64().unwrap();
        }
    }
    for (threads, (seconds, nodes)) in [1, threads].into_iter().zip(totals) {
        println!("{threads} threads: {seconds:.1} s, {} M nodes", nodes / 1_000_000);
    }
    println!("{:.2} times as fast", totals[0].0 / totals[1].0);
}

pub(crate) fn against(zebra: Option<&str>) {
    let sandbox = Sandbox::new();
    let (boards, scores): (String, Vec<i64>) = problems().into_iter().unzip();
    sandbox.write("boards.obf", boards);

    let (rows, seconds) = solve(&sandbox, "boards.obf");
    assert_eq!(Vec::from_iter(rows.iter().map(|row| row["score"].as_i64().unwrap())), scores);
    let nodes: u64 = rows.iter().map(|row| row["nodes"].as_u64().unwrap()).sum();
    println!("joust: {seconds:.1} s of CPU, {} M nodes", nodes / 1_000_000);

    let Some(zebra) = zebra else { return };
    let zebra = std::path::absolute(Path::new(zebra)).unwrap();
    let mut command = Command::new(&zebra);
    // It looks for its weights in its working folder.
    command.current_dir(zebra.parent().unwrap()).args(["-n", "1", "-b", "0", "-script"]);
    command.args([sandbox.path("boards.obf"), sandbox.path("zebra.txt")]);
    let (output, cost) = capture(&sandbox, &mut command);
    let nodes = output.lines().find_map(|line| line.strip_prefix("Total nodes:")).unwrap();
    let millions = nodes.trim().parse::<u64>().unwrap() / 1_000_000;
    println!("Zebra: {:.1} s of CPU, {millions} M nodes", cost.own_cpu);
    println!("joust is {:.2} times as fast", cost.own_cpu / seconds);
}
