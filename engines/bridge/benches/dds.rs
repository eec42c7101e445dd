//! Full double-dummy tables against DDS: one thread each, deal by deal, in CPU time.
//!
//! `cargo bench -p joust-bridge --bench dds -- [FILE] [DEALS]` needs `libdds-dev` and a C compiler.
//! The file is in the form of DDS's test lists.

#[path = "../tests/bridge/dds.rs"]
mod dds;
mod support;

use std::path::PathBuf;

use joust_bridge::Solver;

use self::support::{cpu_seconds, usage};

fn main() {
    let arguments = || std::env::args().skip(1).filter(|it| !it.starts_with("--"));
    let count = arguments().find_map(|it| it.parse().ok()).unwrap_or(usize::MAX);
    let file = arguments().find(|it| it.parse::<usize>().is_err()).map(PathBuf::from);
    let cases = dds::read_list(&file.unwrap_or_else(|| dds::shared("dds-list100.txt")));
    let (mut driver, mut solver) = (dds::Driver::start(), Solver::new());
    let (mut own, mut theirs) = (Vec::new(), Vec::new());
    for case in cases.iter().take(count) {
        let started = cpu_seconds();
        let table = solver.table(&case.deal);
        own.push(cpu_seconds() - started);
        let (their_table, seconds) = driver.table(&case.deal);
        theirs.push(seconds);
        assert_eq!([table, their_table], [case.table; 2], "{}", case.deal);
    }
    let deals = own.len();
    let [own, theirs] = [("joust", own), ("DDS", theirs)].map(|(name, mut times)| {
        times.sort_by(f64::total_cmp);
        let mean = times.iter().sum::<f64>() / deals as f64;
        let [shown, median, most] = [mean, times[deals / 2], times[deals - 1]].map(|it| 1e3 * it);
        println!("{name:>5}: {shown:.1} ms a table, median {median:.1}, slowest {most:.0}");
        mean
    });
    let (nodes, memory) = (solver.nodes() / deals as u64, usage().max_rss() / 1024);
    println!("{deals} tables agree; {nodes} nodes a table; peak memory {memory} MiB");
    println!("speed: {:.2}x DDS", theirs / own);
}
