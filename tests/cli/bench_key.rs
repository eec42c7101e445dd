//! The engine key `bench`: a commit's signature, and the speed that times are scaled by.

use crate::git::{git, joust, repository};
use crate::nats::Server;
use crate::support::{Outcome, Sandbox};

const PLAY: &str = "match tictactoe repo/engine.toml@my/branch repo/engine.toml@main --pairs 1";

/// Commits a benchmark, which is a line of shell and counts its runs, with a message.
fn commit_bench(sandbox: &Sandbox, script: &str, message: &str) -> String {
    sandbox.write("repo/bench.sh", format!("echo ran >> \"$BUILDS.bench\"\n{script}\n"));
    sandbox.write("message", message);
    git(sandbox, "add bench.sh");
    git(sandbox, "commit --quiet --allow-empty --file ../message");
    git(sandbox, "rev-parse --short=10 HEAD")
}

fn with_bench_key(sandbox: &Sandbox, more: &str) {
    let keys = sandbox.read("repo/engine.toml");
    sandbox.write("repo/engine.toml", format!("{keys}\nbench = ['sh', 'bench.sh']\n{more}"));
}

#[test]
#[ignore = "needs git"]
fn a_commit_plays_only_if_its_bench_is_that_of_its_message() {
    let (sandbox, _) = repository();
    let play = || Outcome::of(&mut joust(&sandbox, PLAY));
    let commit = commit_bench(&sandbox, "echo 1234 nodes 99 nps", "Prune\n\nBench: 1234\n");
    play().expect(0, &[&commit, "a bench of 1234, which is not checked", "no `bench` key"]);

    // The key is no part of a run's identity, and a check that has passed is not made again.
    with_bench_key(&sandbox, "");
    let checked = play().expect(0, &["running the bench of", "nothing is left to play"]);
    assert!(!checked.err.contains("not checked"), "{}", checked.err);
    play().expect(0, &[]);
    assert_eq!(sandbox.read("builds.bench"), "ran\nran\n");

    let commit = commit_bench(&sandbox, "echo 1235 nodes 99 nps", "Prune more\n\nBench: 1234\n");
    let wrong = format!("at {commit} searched 1235 nodes, but the commit's message says 1234");
    play().expect(2, &[&wrong]);
    play().expect(2, &[&wrong]);
    assert_eq!(std::fs::read_dir(sandbox.path("logs")).unwrap().count(), 1);

    commit_bench(&sandbox, "exit 1", "Make no claim");
    play().expect(0, &[]);
}

#[test]
#[ignore = "needs git"]
fn a_bench_that_fails_in_any_way_stops_its_commit() {
    let (sandbox, _) = repository();
    with_bench_key(&sandbox, "move_timeout = '3s'");
    for (script, texts) in [
        ("echo 7 nodes 9 nps; sleep 100", &["did not end within `move_timeout` (3.0s)"][..]),
        ("echo 7 nodes 9 nps; echo oops >&2; kill -SEGV $$", &["failed (signal: 11", "oops"]),
        ("cat", &["printed no count of nodes"]),
        ("echo 7 nodes 0 nps", &["printed no speed above 0"]),
        ("echo $$ nodes 9 nps", &["is not deterministic", "says 7"]),
    ] {
        commit_bench(&sandbox, script, "Bench: 7");
        Outcome::of(&mut joust(&sandbox, PLAY)).expect(2, texts);
    }
}

#[test]
fn an_entrant_may_not_have_a_bench() {
    let sandbox = Sandbox::with(
        "game.kind = 'tictactoe'\nengines.dir = 'entries'\ncontest.sandbox = false\n\
         schedule.pairs = 1\nengine = [{ bot = 'random' }, { bot = 'uct' }]",
    );
    sandbox.write("entries/sly/engine.toml", "command = ['cat']\nbench = ['touch', 'ran']");
    assert!(sandbox.ok("run t.toml --json").contains("an entrant may not set `bench`"));
    assert!(!sandbox.path("entries/sly/ran").exists());
}

#[test]
#[ignore = "needs nats-server"]
fn both_engines_times_are_scaled_by_one_factor_from_their_benches() {
    let sandbox = Sandbox::new();
    let write = |speeds: [u32; 2]| {
        let engines = [("a", speeds[0]), ("b", speeds[1])].map(|(name, speed)| {
            format!(
                "[[engine]]\nname = '{name}'\ncommand = ['sh', 'clock.sh']\nprotocol = 'jsonl'\n\
                 bench = ['echo', '5 nodes {speed} nps']\n"
            )
        });
        let run = "game.kind = 'tictactoe'\nschedule.pairs = 1\nlimit = { move_time = '10s', scale = true }";
        sandbox.write("t.toml", format!("{run}\n{}", engines.concat()));
    };
    let engine = r#"while read -r line; do case $line in
        *legal_moves*) echo "$line" >> "$XDG_CACHE_HOME.asked"; echo '{"resign": true}' ;;
        *'"quit"'*) exit ;;
        *) echo '{}' ;; esac; done"#;
    sandbox.write("clock.sh", engine);
    let server = Server::start(&sandbox, "");
    let cluster = format!("--cluster {}", server.url());

    // The worker is half as fast with one engine, and an eighth as fast with the other.
    write([500, 250]);
    std::fs::rename(sandbox.path("t.toml"), sandbox.path("slow.toml")).unwrap();
    let _worker = sandbox.start(&format!("worker slow.toml --set name=t {cluster}"));
    write([1000, 2000]);
    assert_eq!(sandbox.json(&format!("run t.toml {cluster}"))["workers"][0]["scale"], 4.0);
    let asked = sandbox.read("cache.asked");
    assert_eq!(asked.lines().filter(|line| line.contains(":40")).count(), 2, "{asked}");
}

#[test]
#[ignore = "needs git and nats-server"]
fn a_worker_whose_build_searches_other_nodes_plays_nothing() {
    let (sandbox, _) = repository();
    commit_bench(&sandbox, "echo ${MISCOMPILED:-1234} nodes 99 nps", "Prune\n\nBench: 1234\n");
    with_bench_key(&sandbox, "");
    let engines = "[{ from = 'repo/engine.toml', git.revision = 'my/branch' }, { bot = 'random' }]";
    sandbox.write("t.toml", format!("game.kind = 'tictactoe'\nengine = {engines}"));
    Outcome::of(&mut joust(&sandbox, "check t.toml")).expect(0, &[]);

    let server = Server::start(&sandbox, "");
    let mut worker =
        joust(&sandbox, &format!("worker t.toml --wait 5s --cluster {}", server.url()));
    worker.env("XDG_CACHE_HOME", sandbox.path("another machine")).env("MISCOMPILED", "1243");
    Outcome::of(&mut worker)
        .expect(2, &["searched 1243 nodes, but the commit's message says 1234"]);
}
