//! Othello's benchmarks: `cargo bench --bench othello -- NAME [ARGUMENTS]`.

mod fforum;
mod peers;
mod selective;

#[expect(dead_code, reason = "the harness's benchmarks use more of it")]
#[path = "../harness/process.rs"]
mod process;
#[expect(dead_code, reason = "the tests use more of it")]
#[path = "../../tests/cli/support.rs"]
mod support;

use std::fs::File;
use std::process::Command;

use serde_json::Value;

use process::{Cost, measure_into};
use support::{Sandbox, json_lines};

const USAGE: &str = "name one of: fforum [PATH_OF_SCRZEBRA], threads N, selective EMPTIES, \
    rhino PATH_OF_GTP_RHINO, ntest PATH_OF_NTEST DEPTH, joust PATH_OF_OTHER_BUILD MILLISECONDS";

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|it| it != "--bench").collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["fforum"] => fforum::against(None),
        ["fforum", zebra] => fforum::against(Some(zebra)),
        ["threads", threads] => fforum::on_threads(threads.parse().expect(USAGE)),
        ["joust", path, time] => peers::other_build(path, time.parse().expect(USAGE)),
        ["selective", empties] => selective::beyond(empties.parse().expect(USAGE)),
        ["rhino", path] => peers::rhino(path),
        ["ntest", path, depth] => peers::ntest(path, depth.parse().expect(USAGE)),
        [] => println!("{USAGE}"),
        _ => panic!("{USAGE}"),
    }
}

/// What a command prints, and what it cost.
fn capture(sandbox: &Sandbox, command: &mut Command) -> (String, Cost) {
    let cost = measure_into(command, File::create(sandbox.path("output")).unwrap());
    (sandbox.read("output"), cost)
}

/// The rows of `joust solve othello`, and its CPU time.
fn solve(sandbox: &Sandbox, arguments: &str) -> (Vec<Value>, f64) {
    let mut command = sandbox.command(&format!("solve othello --threads 1 --json {arguments}"));
    let (output, cost) = capture(sandbox, &mut command);
    (json_lines(&output), cost.own_cpu)
}
