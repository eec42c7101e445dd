//! Every game, and every way for one to end, goes through a cluster as it does on one machine.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::cluster::{MOCKS, hire, with_mocks};
use crate::nats::Server;
use crate::store::exit_status;
use crate::support::{Sandbox, json_lines};

/// Plays `t.toml` on a worker and here, and gives the games, which must be the same.
fn played_alike(sandbox: &Sandbox, server: &Server, name: &str, settings: &str) -> Vec<Value> {
    let flags = format!("--set name={name} {settings}");
    let cluster = format!("{flags} --cluster {}", server.url());
    let _worker = hire(sandbox, &cluster, &["w1"]);
    sandbox.ok(&format!("run t.toml {cluster}"));
    assert!(!sandbox.read(&format!("logs/{name}/joust.log")).contains("rejected"), "{name}");
    sandbox.ok(&format!("run t.toml {flags} --out local/{name}"));
    let games = sandbox.games(&format!("logs/{name}"));
    assert_eq!(games, sandbox.games(&format!("local/{name}")), "{name}");
    games
}

#[test]
#[ignore = "needs nats-server"]
fn every_game_is_played_on_a_cluster() {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, "");
    let listed = sandbox.json("list");
    for game in
        listed["games"].as_array().unwrap().iter().map(|game| game["name"].as_str().unwrap())
    {
        sandbox.write(
            "t.toml",
            format!("game.kind = '{game}'\nschedule.pairs = 3\nengine = [{{ bot = 'random', name = 'a' }}, {{ bot = 'random' }}]"),
        );
        assert_eq!(played_alike(&sandbox, &server, game, "").len(), 6);
    }
}

#[test]
#[ignore = "needs nats-server"]
fn go_that_is_counted_by_agreement_is_played_on_a_cluster() {
    let sandbox = Sandbox::with(
        "game = { kind = 'go', size = 5 }\nschedule.pairs = 4\nlimit.nodes = 20\n\
         engine = [{ bot = 'gogol', name = 'a' }, { bot = 'gogol' }, { bot = 'random' }]",
    );
    let games = played_alike(&sandbox, &Server::start(&sandbox, ""), "go", "");
    let dead =
        games.iter().filter_map(|game| Some(game["reason"].as_str()?.split_once("; dead: ")?.1));
    assert_eq!(dead.map(|list| list == "none").collect::<BTreeSet<_>>().len(), 2, "{games:#?}");
}

#[test]
#[ignore = "needs nats-server"]
fn every_ending_is_played_on_a_cluster() {
    let sandbox = with_mocks();
    let server = Server::start(&sandbox, "");
    let resigns = "while read -r line; do echo '{\"resign\": true}'; done";
    sandbox.write("resigns.sh", resigns);
    let mut endings = BTreeSet::new();
    for (number, (keys, settings)) in [
        ("", ""),
        ("env.BEFORE = 'exit 3',", ""),
        ("env.BEFORE = 'move=e2e5',", ""),
        ("env.BEFORE = 'move=what',", ""),
        ("env.BEFORE = 'sleep 600', move_timeout = '200ms',", ""),
        (
            "env.BEFORE = 'echo info depth 1 score cp -900',",
            "--set referee.resign={score=5,two_sided=false}",
        ),
        ("", "--set referee.move_limit=3"),
        ("", "--set engine.a.protocol=jsonl --set engine.a.command=['sh','../resigns.sh']"),
    ]
    .into_iter()
    .enumerate()
    {
        sandbox.write("t.toml", MOCKS.replacen("protocol", &format!("{keys} protocol"), 1));
        let games = played_alike(&sandbox, &server, &format!("r{number}"), settings);
        endings.insert(games[0]["termination"].as_str().unwrap().to_owned());
    }
    assert_eq!(endings, joust_core::Termination::ALL.map(|ending| ending.name().to_owned()).into());
}

#[test]
#[ignore = "needs nats-server"]
fn a_crowded_worker_gives_its_engines_more_time_and_each_pair_says_how_much() {
    let sandbox = with_mocks();
    let timed = "limit = { clock = '10+1', scale = true }\nengine = [";
    let tournament = MOCKS.replace("engine = [", timed);
    sandbox.write(
        "t.toml",
        tournament.replacen("protocol", "env.BEFORE = 'echo $rest >> clocks', protocol", 1),
    );
    let server = Server::start(&sandbox, "");
    let cluster = format!("--cluster {}", server.url());
    let games = 12 * std::thread::available_parallelism().unwrap().get().min(64);
    let _worker = hire(&sandbox, &format!("{cluster} --concurrency {games}"), &["w1"]);
    let factor =
        sandbox.json(&format!("run t.toml {cluster}"))["workers"][0]["scale"].as_f64().unwrap();
    assert!(factor > 1.5, "{factor}");
    let clocks = sandbox.read("home/clocks");
    let sent = |word: usize| clocks.split(' ').nth(word).unwrap().parse::<f64>().unwrap();
    assert!(
        (sent(1) - 10_000.0 * factor).abs() < 1.5 && (sent(5) - 1000.0 * factor).abs() < 1.5,
        "{clocks}"
    );
    assert_eq!(json_lines(&sandbox.ok("export logs/t --figures"))[0]["scale"], factor);
    assert!(sandbox.ok("report logs/t").contains(&format!("{factor:.2}")));

    sandbox.refuses("run t.toml --set limit.scale=false", &["scale"]);
    sandbox
        .run("run t.toml --set schedule.pairs=2")
        .expect(0, &["`limit.scale` applies only to a cluster's workers"]);
    assert_eq!(json_lines(&sandbox.ok("export logs/t --figures --pair 1"))[0]["scale"], 1.0);
}

#[test]
fn scaling_needs_a_time_and_belongs_to_the_whole_run() {
    let sandbox = with_mocks();
    sandbox
        .refuses("run t.toml --set limit.scale=true", &["`scale` needs", "`clock` or `move_time`"]);
    sandbox.refuses("run t.toml --set engine.a.limit={clock='1',scale=true}", &["scale"]);
}

#[test]
#[ignore = "needs nats-server"]
fn an_engine_that_is_rebuilt_on_a_worker_stops_the_run() {
    let (sandbox, elsewhere) = (with_mocks(), with_mocks());
    let server = Server::start(&sandbox, "");
    let cluster = format!("--cluster {}", server.url());
    let mut workers = hire(&elsewhere, &cluster, &["w1"]);
    elsewhere.write("mock.sh", elsewhere.read("mock.sh") + "# a new build\n");
    sandbox
        .run(&format!("run t.toml {cluster}"))
        .expect(1, &["the worker w1", "mock.sh has changed"]);
    assert_eq!((exit_status(&mut workers[0]), sandbox.stored("logs/t")), (Some(1), 0));
}

#[test]
#[ignore = "needs nats-server"]
fn a_referees_games_and_replays_come_back_from_a_cluster() {
    let sandbox = crate::referee::with_referee("game.players = 4\nschedule.pairs = 6");
    let play = r#"['sh', '-c', 'echo "$1" > "$0"; sh referee.sh "$@"', '{replay}', '{seed}'"#;
    sandbox.write("t.toml", sandbox.read("t.toml").replace("['sh', 'referee.sh', '{seed}'", play));
    let games = played_alike(&sandbox, &Server::start(&sandbox, ""), "t", "");
    let seeds: String = games.iter().map(|game| format!("{}\n", game["seed"])).collect();
    assert_eq!(sandbox.ok("export logs/t --format replay"), seeds);
}
