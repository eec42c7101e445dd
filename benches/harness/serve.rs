//! How long `joust report --serve` takes to answer, with a million games.

use std::time::Instant;

use crate::report_server::ReportServer;
use crate::support::Sandbox;

const PAIRS: u64 = 500_000;
const REQUESTS: u64 = 50;
const TARGET_MS: f64 = 200.0;

pub(crate) fn million(game: &str) {
    let engines = "engine = [{ name = 'a', bot = 'random' }, { name = 'b', bot = 'random' }]";
    let sandbox =
        Sandbox::with(&format!("game.kind = '{game}'\nschedule.pairs = {PAIRS}\n{engines}"));
    sandbox.ok("run t.toml");
    let started = Instant::now();
    let server = ReportServer::start(&sandbox, "logs/t");
    println!("{} games, ready after {:.1?}", server.json("/games")["total"], started.elapsed());
    // The browser asks for the list around a game, and then for its pair.
    for (what, requests) in [
        ("a game", &["/games?game=N.1", "/pairs/N"][..]),
        ("a filtered list", &["/games?engine=a&opponent=b&result=lost&ending=normal&index=N"]),
        ("an empty list", &["/games?ending=crash"]),
    ] {
        let time = |step: u64| {
            let (pair, started) = (step * (PAIRS - 1) / (REQUESTS - 1), Instant::now());
            requests.iter().for_each(|path| _ = server.json(&path.replace('N', &pair.to_string())));
            1e3 * started.elapsed().as_secs_f64()
        };
        let mut times: Vec<f64> = (0..REQUESTS).map(time).collect();
        times.sort_by(f64::total_cmp);
        let (median, worst) = (times[times.len() / 2], times[times.len() - 1]);
        println!(
            "{what}: median {median:.1} ms, worst {worst:.1} ms; the target is {TARGET_MS} ms"
        );
    }
}
