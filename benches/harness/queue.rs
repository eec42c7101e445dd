//! What the queue costs: idle cores between two tests, and a long list.

use std::process::Stdio;

use crate::nats::Server;
use crate::process::measure;
use crate::queue_branches::{branches, multiply, tests};
use crate::support::{Running, Sandbox};

const LISTED: u32 = 2000;

/// The seconds from the start of each game's first move to that of the next, with one game at a time.
fn gaps(sandbox: &Sandbox, run: &str) -> Vec<f64> {
    sandbox.write("trace", "");
    measure(sandbox.command(run).env("TRACE", sandbox.path("trace")));
    let trace = sandbox.read("trace");
    let times = trace.lines().filter_map(|line| line.split(' ').nth(2)?.parse().ok());
    let times: Vec<f64> = times.collect();
    times.windows(2).map(|two| two[1] - two[0]).collect()
}

fn print_gaps(case: &str, mut gaps: Vec<f64>) {
    gaps.sort_by(f64::total_cmp);
    let (usual, longest) = (gaps[gaps.len() / 2], gaps[gaps.len() - 1]);
    println!("{case}: the longest gap is {longest:.3} s, and the median {usual:.3} s");
}

fn idle_time(sandbox: &Sandbox, place: &str, run: &str) {
    // This builds every commit, so that the rest waits for no build.
    sandbox.ok("queue add t.toml better equal worse");
    sandbox.ok(run);

    // The second stage can be prepared only once the first has ended, which is the worst case.
    for _ in 0..3 {
        sandbox.ok("queue add t.toml better");
        print_gaps(&format!("{place}, two stages of a single test"), gaps(sandbox, run));
        assert_eq!(tests(sandbox).last().unwrap()["stage"], "long");
    }
    for priority in 0..10 {
        sandbox.ok(&format!("queue add t.toml worse --priority {priority}"));
    }
    print_gaps(&format!("{place}, ten tests one after another"), gaps(sandbox, run));
}

fn idle_time_of_worker() {
    let sandbox = branches();
    let server = Server::start(&sandbox, "");
    let cluster = format!("--cluster {}", server.url());
    let mut worker = sandbox.command(&format!("worker t.toml --stay --concurrency 1 {cluster}"));
    worker.env("XDG_CACHE_HOME", sandbox.path("worker-cache")).env("TRACE", sandbox.path("trace"));
    let _worker = Running(worker.stderr(Stdio::null()).spawn().unwrap());
    idle_time(&sandbox, "on a worker", &format!("queue run {cluster}"));
}

pub(crate) fn idle_time_and_list() {
    let sandbox = branches();
    idle_time(&sandbox, "on one machine", "queue run --concurrency 1");
    idle_time_of_worker();

    std::fs::remove_dir_all(sandbox.path("logs")).unwrap();
    sandbox.ok("queue add t.toml better");
    sandbox.ok("queue run");
    multiply(&sandbox, LISTED);
    assert_eq!(tests(&sandbox).len(), LISTED as usize);
    for command in ["queue list", "queue list --json"] {
        let cost = measure(&mut sandbox.command(command));
        let cpu = cost.own_cpu + cost.children_cpu;
        println!("`{command}` of {LISTED} tests: {:.2} s, and {cpu:.2} s of CPU", cost.seconds);
    }
}
