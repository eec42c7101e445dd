//! Standing workers, which play a queue over a real server.

use std::fs::File;
use std::process::Stdio;
use std::time::Duration;

use serde_json::Value;

use crate::cluster::succeeds;
use crate::git::{git, joust, json};
use crate::nats::Server;
use crate::standing_refusals::UCI_ENGINE;
use crate::support::{Outcome, Running, Sandbox, wait_until};

/// Plays its first legal move, and resigns in about one position of `STAMINA`. It waits while the
/// file `$HOLD` exists.
const ENGINE: &str = r#"#!/bin/sh
[ "$1" != bench ] || { cat "$BUILDS.bench"; exit; }
while read -r line; do
    case $line in
    *'"legal_moves"'*)
        while [ -e "$HOLD" ]; do sleep 0.1; done
        moves=${line#*\"legal_moves\":\[}
        moves=${moves%%]*}
        [ $(((${#line} + ${#moves}) % STAMINA)) = 0 ] && resigns=true || resigns=false
        echo "{\"move\": ${moves%%,*}, \"resign\": $resigns}" ;;
    *'"quit"'*) exit ;;
    *) echo '{}' ;;
    esac
done
"#;
const BUILD: &str = r#"git rev-parse HEAD >> "$BUILDS"
[ ! -e "$BUILDS.broken" ] || { echo "no compiler here"; exit 3; }
sh -n source.sh && cp source.sh engine && chmod +x engine
"#;
pub(crate) const TESTS: &str = r#"
game.kind = "othello"
referee.move_limit = 8
schedule = { pairs = 60, concurrency = 1 }
sprt = { elo0 = 0, elo1 = 80 }
stage = [{ name = "short", limit.nodes = 10 }, { name = "long", limit.nodes = 100 }]

[[engine]]
build = ["sh", "build.sh"]
command = ["./engine"]
bench = ["./engine", "bench"]
protocol = "jsonl"
options.depth = 1
"#;
const BRANCHES: &str = "better equal worse broken miscounted";

/// Commits an engine to a branch of `repo` that starts at `main`.
fn branch(origin: &Sandbox, name: &str, source: &str, message: &str) {
    git(origin, &format!("checkout --quiet -B {name} main"));
    origin.write("repo/source.sh", source);
    origin.write("message", message);
    git(origin, "commit --quiet --all --allow-empty --file ../message");
}

/// The repository that the machines clone, which so far has only `main`.
pub(crate) fn origin() -> Sandbox {
    let origin = Sandbox::new();
    origin.write("repo/build.sh", BUILD);
    origin.write("repo/source.sh", ENGINE.replace("STAMINA", "7"));
    origin.write("repo/tests.toml", TESTS);
    origin.write("repo/uci.sh", UCI_ENGINE);
    git(&origin, "init --quiet --initial-branch main");
    git(&origin, "add .");
    git(&origin, "commit --quiet --message start");
    origin
}

pub(crate) fn push_branches(origin: &Sandbox) {
    let with = |stamina: &str| ENGINE.replace("STAMINA", stamina);
    branch(origin, "better", &with("10007"), "Better\n\nBench: 1234");
    branch(origin, "equal", &with("7"), "Equal");
    branch(origin, "worse", &with("2"), "Worse");
    branch(origin, "broken", "if", "Broken");
    branch(origin, "miscounted", &with("10007"), "Miscounted\n\nBench: 4321");
}

/// A machine with its own cache, and its own clone in `repo`.
pub(crate) fn machine(origin: &Sandbox) -> Sandbox {
    let machine = Sandbox::new();
    let mut clone = std::process::Command::new("git");
    clone.args(["clone", "--quiet", "--branch", "main"]).arg(origin.path("repo"));
    Outcome::of(clone.arg(machine.path("repo"))).expect(0, &[]);
    machine.write("builds", "");
    machine.write("builds.bench", "1234 nodes 3000 nps");
    machine
}

/// Starts `joust` with its standard error in the file `err`.
pub(crate) fn start(machine: &Sandbox, arguments: &str) -> Running {
    let mut command = joust(machine, arguments);
    command.env("HOLD", machine.path("hold")).stdout(Stdio::null());
    Running(command.stderr(File::create(machine.path("err")).unwrap()).spawn().unwrap())
}

pub(crate) fn hire(machine: &Sandbox, server: &Server, name: &str) -> Running {
    let url = server.url();
    let worker =
        start(machine, &format!("worker repo/tests.toml --cluster {url} --stay --name {name}"));
    wait_until("the worker is ready", || machine.read("err").contains("waiting for tests"));
    worker
}

/// A key of each test in a list.
pub(crate) fn column(listing: &Value, key: &str) -> Vec<Value> {
    listing["tests"].as_array().unwrap().iter().map(|test| test[key].clone()).collect()
}

/// A key of each test in a machine's queue. It first pauses, as it is asked again and again.
fn listed(machine: &Sandbox, key: &str) -> Vec<Value> {
    std::thread::sleep(Duration::from_millis(200));
    column(&json(machine, "queue list"), key)
}

fn games_played(machine: &Sandbox) -> u64 {
    listed(machine, "games").iter().filter_map(Value::as_u64).sum()
}

/// The commits that a machine has built, none of them twice.
fn built_once(machine: &Sandbox) -> Vec<String> {
    let mut builds = Vec::from_iter(machine.read("builds").lines().map(str::to_owned));
    builds.sort();
    assert!(builds.windows(2).all(|pair| pair[0] != pair[1]), "{builds:?}");
    builds
}

#[test]
#[ignore = "needs nats-server and git"]
fn two_standing_workers_play_the_games_of_a_local_queue_though_the_coordinator_is_killed_twice() {
    let origin = origin();
    // The workers must fetch the branches, which are newer than their clones.
    let (early, late) = (machine(&origin), machine(&origin));
    push_branches(&origin);
    let (home, local) = (machine(&origin), machine(&origin));
    let server = Server::start(&home, "");
    let add = format!("queue add repo/tests.toml {BRANCHES}");
    let coordinate = || start(&home, &format!("queue run --cluster {}", server.url()));
    let joins = |worker: &Sandbox| worker.read("err").matches(" joins ").count();

    json(&home, &add);
    let mut workers = vec![hire(&early, &server, "early")];
    let coordinator = coordinate();
    wait_until("games are played", || games_played(&home) > 0);
    early.write("hold", "");
    wait_until("the tests that do not play have ended", || {
        listed(&home, "state")[3..].iter().all(|state| state == "error")
    });
    drop(coordinator);

    let before = joins(&early);
    let coordinator = coordinate();
    wait_until("the worker joins again", || joins(&early) > before);
    let before = games_played(&home);
    workers.push(hire(&late, &server, "late"));
    wait_until("the late worker plays", || games_played(&home) > before);
    late.write("hold", "");
    drop(coordinator);

    let coordinator = coordinate();
    for worker in [&early, &late] {
        std::fs::remove_file(worker.path("hold")).unwrap();
    }
    succeeds(coordinator);

    json(&local, &add);
    let (expected, listing) = (json(&local, "queue run"), json(&home, "queue list"));
    assert_eq!(column(&listing, "state"), column(&expected, "state"));
    assert_eq!(column(&listing, "stage")[..3], ["long", "short", "short"]);
    let states = column(&listing, "state");
    assert!(states[0] == "passed" && states[1] != "passed" && states[2] == "failed", "{listing}");
    let miscounted = listing["tests"][4]["error"].to_string();
    assert!(miscounted.contains("searched 1234 nodes, but the commit's message says 4321"));
    let mut figures = String::new();
    for run in ["1-better-short", "1-better-long", "2-equal-short", "3-worse-short"] {
        let folder = format!("logs/{run}");
        assert_eq!(home.games(&folder), local.games(&folder), "{run}");
        figures += &home.ok(&format!("export {folder} --figures"));
    }
    assert!(figures.contains(r#""worker":"early""#) && figures.contains(r#""worker":"late""#));
    assert_eq!(built_once(&home), built_once(&local));
    assert_eq!(built_once(&early).len(), 4);
    assert!(built_once(&late).len() >= 2);
    for mut worker in workers {
        assert_eq!(worker.0.try_wait().unwrap(), None);
    }
}

#[test]
#[ignore = "needs nats-server and git"]
fn a_test_that_no_worker_can_play_ends_with_the_cause_and_the_others_go_on() {
    let origin = origin();
    push_branches(&origin);
    let (home, away) = (machine(&origin), machine(&origin));
    git(&home, "commit --quiet --allow-empty --message unpushed");
    let server = Server::start(&home, "");
    let _worker = hire(&away, &server, "w1");
    let run = format!("queue run --cluster {}", server.url());
    json(&home, "queue add repo/tests.toml main origin/worse --base origin/main");
    let listing = json(&home, &run);
    assert_eq!(column(&listing, "state"), ["error", "failed"]);
    let cause = listing["tests"][0]["error"].as_str().unwrap();
    assert!(cause.contains("no worker can play it; on w1") && cause.contains("pushed?"), "{cause}");

    git(&home, "push --quiet origin main:refs/heads/pushed");
    away.write("builds.broken", "");
    json(&home, "queue resume 1");
    let cause = json(&home, &run)["tests"][0]["error"].to_string();
    assert!(cause.contains("no compiler here"), "{cause}");
}

#[test]
#[ignore = "needs nats-server and git"]
fn slow_a_worker_plays_a_higher_priority_first_and_tunes_with_its_file_for_tests() {
    let origin = origin();
    push_branches(&origin);
    let (home, away, local) = (machine(&origin), machine(&origin), machine(&origin));
    let server = Server::start(&home, "");
    let endless = "--set schedule.pairs=100000 --set sprt.elo1=0.01";
    json(&home, &format!("queue add repo/tests.toml equal {endless}"));
    let _worker = hire(&away, &server, "w1");
    let _coordinator = start(&home, &format!("queue run --cluster {}", server.url()));
    wait_until("the first test is played", || games_played(&home) > 0);

    let tune =
        "tune = { method = 'spsa', confirmation_pairs = 4, options.depth = { from = 1, to = 9 } }";
    let keeps = |line: &&str| !line.starts_with("sprt") && !line.starts_with("stage");
    let tuning = format!("{tune}\n{}", Vec::from_iter(TESTS.lines().filter(keeps)).join("\n"));
    for machine in [&home, &local] {
        machine.write("repo/tune.toml", tuning.replace("pairs = 60", "pairs = 10"));
        json(machine, "queue add repo/tune.toml equal");
    }
    wait_until("the tuning has had its share", || {
        !["waiting", "running"].map(Value::from).contains(&listed(&home, "state")[1])
    });
    json(&local, "queue run");
    assert_eq!(home.games("logs/2-equal-tune"), local.games("logs/1-equal-tune"));

    json(&home, &format!("queue add repo/tests.toml equal --priority 1 {endless}"));
    let stored = || {
        ["logs/1-equal-short", "logs/3-equal-short"]
            .map(|run| home.stored_if_begun(run).unwrap_or(0))
    };
    wait_until("the urgent test is played", || stored()[1] > 20);
    let before = stored();
    wait_until("it goes on", || stored()[1] > before[1] + 200);
    assert!(stored()[0] < before[0] + 50, "{before:?}, then {:?}", stored());
}

#[test]
#[ignore = "needs nats-server and git"]
fn a_file_of_the_commit_is_never_played_in_place_of_another() {
    let origin = origin();
    for net in ["old", "new"] {
        origin.write(&format!("repo/{net}.net"), net);
    }
    git(&origin, "add .");
    git(&origin, "commit --quiet --message nets");
    let (home, away) = (machine(&origin), machine(&origin));
    for machine in [&home, &away] {
        let tests = TESTS.replace("pairs = 60", "pairs = 2");
        machine.write("repo/tests.toml", tests + "options.net = 'old.net'");
    }
    let server = Server::start(&home, "");
    let _worker = hire(&away, &server, "w1");
    json(&home, "queue add repo/tests.toml main");
    json(&home, "queue add repo/tests.toml main --set engine.dev.options.net=new.net");
    let listing = json(&home, &format!("queue run --cluster {}", server.url()));
    assert_eq!(column(&listing, "games"), [4, 0]);
    let cause = listing["tests"][1]["error"].to_string();
    assert!(cause.contains("`net` cannot be set to `new.net`"), "{cause}");

    // Nor does a run on one machine go on with the other file.
    let run = |net: &str| {
        let engines = ["a", "b"].map(|name| {
            format!(
                "[[engine]]\nname = '{name}'\ngit.repo = 'repo'\nbuild = ['sh', 'build.sh']\n\
             command = ['./engine']\nprotocol = 'jsonl'\noptions.net = '{net}.net'\n"
            )
        });
        home.write(
            "t.toml",
            format!("game.kind = 'othello'\nschedule.pairs = 1\n{}", engines.concat()),
        );
        Outcome::of(&mut joust(&home, "run t.toml"))
    };
    run("old").expect(0, &[]);
    run("new").expect(2, &["options.net", "old.net", "new.net"]);
}

#[test]
#[ignore = "needs nats-server and git"]
fn only_a_worker_whose_bench_matches_plays_and_its_times_go_by_the_benchs_speed() {
    let origin = origin();
    push_branches(&origin);
    let [home, wrong, lacking, slow] = [(); 4].map(|()| machine(&origin));
    wrong.write("builds.bench", "1235 nodes 3000 nps");
    lacking.write("repo/tests.toml", TESTS.replace("bench =", "# bench ="));
    slow.write("builds.bench", "1234 nodes 1000 nps");
    let server = Server::start(&home, "");
    let _refusing = [hire(&wrong, &server, "wrong"), hire(&lacking, &server, "lacking")];
    // A queued test would not wait for a third worker, but a single run does.
    let engine =
        "build = ['sh', 'build.sh']\ncommand = ['./engine']\nbench = ['./engine', 'bench']";
    let engines = ["better", "main"].map(|name| {
        format!(
            "[[engine]]\nname = '{name}'\ngit.revision = '{name}'\nprotocol = 'jsonl'\n{engine}\n"
        )
    });
    let keys = "game.kind = 'othello'\nreferee.move_limit = 8\nschedule.pairs = 4\n\
                limit = { move_time = '100s', scale = true }\n";
    home.write("repo/run.toml", keys.to_owned() + &engines.concat());
    let coordinator = start(&home, &format!("run repo/run.toml --cluster {}", server.url()));
    for cause in ["searched 1235 nodes, but the commit's message says 1234", "needs one too"] {
        wait_until("a worker refuses", || home.read("err").contains(cause));
    }
    let _playing = hire(&slow, &server, "slow");
    succeeds(coordinator);
    let workers = json(&home, "report logs/run")["workers"].clone();
    assert_eq!(workers.as_array().unwrap().len(), 1, "{workers}");
    assert!(workers[0]["worker"] == "slow" && workers[0]["scale"] == 3.0, "{workers}");

    // So it is in a queue, whose coordinator measures each stage anew.
    home.write("builds.bench", "1234 nodes 2000 nps");
    let timed = "--set limit={move_time='100s',scale=true} --set schedule.pairs=2";
    json(&home, &format!("queue add repo/tests.toml better {timed}"));
    json(&home, &format!("queue run --cluster {}", server.url()));
    let workers = json(&home, "report logs/1-better-short")["workers"].clone();
    assert!(workers[0]["worker"] == "slow" && workers[0]["scale"] == 2.0, "{workers}");
}
