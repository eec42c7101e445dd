//! What the queue costs: idle cores between two tests, and a long list.

use crate::process::measure;
use crate::queue_branches::{branches, multiply, tests};
use crate::support::Sandbox;

const LISTED: u32 = 2000;

/// The seconds from the start of each game's first move to that of the next, with one game at a time.
fn gaps(sandbox: &Sandbox) -> Vec<f64> {
    sandbox.write("trace", "");
    measure(sandbox.command("queue run --concurrency 1").env("TRACE", sandbox.path("trace")));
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

pub(crate) fn idle_time_and_list() {
    let sandbox = branches();
    // This builds every commit, so that the rest waits for no build.
    sandbox.ok("queue add t.toml better equal worse");
    sandbox.ok("queue run");

    // The second stage can be prepared only once the first has ended, which is the worst case.
    for _ in 0..3 {
        sandbox.ok("queue add t.toml better");
        print_gaps("two stages of a single test", gaps(&sandbox));
        assert_eq!(tests(&sandbox).last().unwrap()["stage"], "long");
    }
    for priority in 0..10 {
        sandbox.ok(&format!("queue add t.toml worse --priority {priority}"));
    }
    print_gaps("ten tests, one after another", gaps(&sandbox));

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
