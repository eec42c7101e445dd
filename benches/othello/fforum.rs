//! FForum 40-49, solved exactly by joust and then by Zebra.

use std::path::Path;
use std::process::Command;

use crate::support::{Sandbox, shared};
use crate::{capture, solve};

pub(crate) fn against(zebra: Option<&str>) {
    let sandbox = Sandbox::new();
    let problems = std::fs::read_to_string(shared("othello/fforum-40-59.obf")).unwrap();
    let (boards, answers): (Vec<&str>, Vec<&str>) =
        problems.lines().filter_map(|line| line.split_once(';')).take(10).unzip();
    sandbox.write("boards.obf", boards.join("\n") + "\n");

    let (rows, seconds) = solve(&sandbox, "boards.obf");
    assert_eq!(rows.len(), 10);
    for (row, answers) in rows.iter().zip(answers) {
        let best = answers.split([':', ';']).nth(1).unwrap().parse().unwrap();
        assert_eq!(row["score"].as_i64(), Some(best), "{row}");
    }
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
