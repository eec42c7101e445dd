//! How long `joust report --serve` takes to answer, and what it costs a run.

use std::time::{Duration, Instant};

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
    server.ask("GET /", server.host());
    println!("the first page comes after {:.1?}", started.elapsed());
    server.page("");
    println!("{} games are read after {:.1?}", server.json("/games")["total"], started.elapsed());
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

/// The home of 1,000 SPRTs, each with a seed of its own.
pub(crate) fn folder() {
    let sandbox = Sandbox::new();
    for run in 0..1000 {
        sandbox.write("dev.toml", format!("bot = 'uct'\noptions.playouts = {}", 2 + run % 20));
        let flags = format!("--sprt 0,20 --pairs 200 --seed {run} --out logs/{run}");
        sandbox.ok(&format!("match tictactoe dev.toml random {flags}"));
    }
    let started = Instant::now();
    let server = ReportServer::start(&sandbox, "logs");
    assert!(server.page("").contains("1000 runs"));
    println!("the whole home is served after {:.2?}; the target is 2 s", started.elapsed());
    let started = Instant::now();
    sandbox.ok("report logs");
    println!("the site is saved in {:.2?}", started.elapsed());
}

/// A run on all cores, by turns alone and with its page and the home open.
pub(crate) fn watched() {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("logs")).unwrap();
    let server = ReportServer::start(&sandbox, "logs");
    let get = |path: &str| server.ask(&format!("GET /{path}"), server.host());
    let time = |name: String, is_watched: bool| {
        let started = Instant::now();
        let flags = format!("--depth 4 --pairs 3000 --out logs/{name}");
        let mut run = sandbox.start(&format!("match othello mpc probcut {flags}"));
        let mut due = started;
        while run.0.try_wait().unwrap().is_none() {
            // This is what the two pages ask for each second while they change.
            if is_watched && Instant::now() >= due {
                due += Duration::from_secs(1);
                ["version", ""].into_iter().for_each(|path| _ = get(path));
                for path in ["version", "", "games?index=1000000"] {
                    get(&format!("{name}/{path}"));
                }
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        started.elapsed().as_secs_f64()
    };
    let ratio = |round| time(format!("watched-{round}"), true) / time(format!("{round}"), false);
    let mut ratios = Vec::from_iter((0..5).map(ratio));
    ratios.sort_by(f64::total_cmp);
    println!("a watched run takes {ratios:.3?} of the time; the target for the median is 1.03");
}
