//! Engines that are built from git revisions.

use std::process::Command;

use serde_json::Value;

use crate::growth::standing;
use crate::nats::Server;
use crate::support::{Outcome, Running, Sandbox};

/// Plays its first legal move, or resigns.
const ENGINE: &str = r#"#!/bin/sh
while read -r line; do
    case $line in
    *'"legal_moves"'*) moves=${line#*\"legal_moves\":\[}; echo "{\"move\": ${moves%%[],]*}, \"resign\": RESIGNS}" ;;
    *'"quit"'*) exit ;;
    *) echo '{}' ;;
    esac
done
"#;

fn git(sandbox: &Sandbox, arguments: &str) -> String {
    let mut git = Command::new("git");
    git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"])
        .args(arguments.split(' '));
    Outcome::of(git.current_dir(sandbox.path("repo"))).expect(0, &[]).out.trim().to_owned()
}

fn commit(sandbox: &Sandbox, resigns: &str) -> String {
    sandbox.write("repo/source.sh", ENGINE.replace("RESIGNS", resigns));
    git(sandbox, "add .");
    git(sandbox, "commit --quiet --allow-empty --message change");
    git(sandbox, "rev-parse HEAD")
}

/// A repository whose engine resigns on `main` and plays on `my/branch`, with those two commits.
fn repository() -> (Sandbox, [String; 2]) {
    let sandbox = Sandbox::new();
    sandbox.write("repo/build.sh", "echo built >> \"$BUILDS\"\nsh -n source.sh || exit 3\ncp source.sh engine && chmod +x engine");
    sandbox.write(
        "repo/engine.toml",
        "build = ['sh', 'build.sh']\ncommand = ['./engine']\nprotocol = 'jsonl'",
    );
    git(&sandbox, "init --quiet --initial-branch main");
    let main = commit(&sandbox, "true");
    git(&sandbox, "checkout --quiet -b my/branch");
    let branch = commit(&sandbox, "false");
    (sandbox, [main, branch])
}

fn joust(sandbox: &Sandbox, arguments: &str) -> Command {
    let mut command = sandbox.command(arguments);
    command.env("XDG_CACHE_HOME", sandbox.path("cache")).env("BUILDS", sandbox.path("builds"));
    command
}

fn json(sandbox: &Sandbox, arguments: &str) -> Value {
    serde_json::from_str(&Outcome::of(joust(sandbox, arguments).arg("--json")).expect(0, &[]).out)
        .unwrap()
}

#[test]
#[ignore = "needs git"]
fn two_revisions_are_built_once_and_played_to_a_verdict() {
    let (sandbox, [main, branch]) = repository();
    sandbox.write("repo/source.sh", "not committed");
    let play =
        "match othello repo/engine.toml@my/branch repo/engine.toml@main --sprt 0,100 --require h1";
    let printed =
        Outcome::of(&mut joust(&sandbox, play)).expect(0, &["building `engine@main` at"]).out;
    assert!(
        printed.contains(&main[..10]) && printed.contains("engine@my/branch passed"),
        "{printed}"
    );
    let report = json(&sandbox, play);
    assert_eq!(
        ["engine@main", "engine@my/branch"].map(|name| &standing(&report, name)["commit"]),
        [&main, &branch]
    );
    assert_eq!(sandbox.read("builds"), "built\nbuilt\n");
    assert_eq!(git(&sandbox, "status --porcelain"), "M source.sh");
    assert_eq!(
        json(&sandbox, "report logs")["runs"][0]["commits"],
        serde_json::json!([branch, main])
    );

    std::fs::remove_dir_all(sandbox.path("cache")).unwrap();
    Outcome::of(&mut joust(&sandbox, play)).expect(0, &["building", "nothing is left to play"]);
}

#[test]
#[ignore = "needs git"]
fn a_branch_that_moves_is_a_new_version_in_a_league_and_refused_elsewhere() {
    let (sandbox, [_, first]) = repository();
    sandbox.write("t.toml", format!(
        "game.kind = 'othello'\nschedule.pairs = 2\nengine = [{{ bot = 'random' }}, \
         {{ name = 'dev', from = 'repo/engine.toml', git = {{ repo = 'file://{}', revision = 'my/branch' }} }}]",
        sandbox.path("repo").display()
    ));
    let league = |pairs| {
        json(
            &sandbox,
            &format!(
                "run t.toml --set schedule.format=league --set schedule.pairs={pairs} --out league"
            ),
        )
    };
    json(&sandbox, "run t.toml");
    league(2);
    let second = commit(&sandbox, "false");
    Outcome::of(&mut joust(&sandbox, "run t.toml")).expect(2, &["git.commit was", &first, &second]);
    let report = league(4);
    assert_eq!(["dev", "dev#2"].map(|name| &standing(&report, name)["commit"]), [&first, &second]);
}

#[test]
#[ignore = "needs git"]
fn an_unknown_revision_or_a_failed_build_plays_nothing() {
    let (sandbox, _) = repository();
    commit(&sandbox, "\" ((");
    sandbox.write("outside.toml", "command = ['./engine']");
    for (engine, causes) in [
        ("repo/engine.toml@nowhere", &["has no revision `nowhere`"][..]),
        ("repo/engine.toml@--all", &["has no revision `--all`"]),
        ("repo/engine.toml@", &["the revision is missing"]),
        ("repo/engine.toml", &["`build` needs `git`"]),
        ("outside.toml@main", &["cannot read a git repository"]),
        ("repo/engine.toml@HEAD", &["failed (exit status: 3)", "source.sh"]),
        ("repo/engine.toml@HEAD", &["building", "failed (exit status: 3)"]),
    ] {
        Outcome::of(&mut joust(&sandbox, &format!("match othello {engine} random")))
            .expect(2, causes);
    }
    assert!(!sandbox.path("logs").exists());
}

#[test]
#[ignore = "needs git and nats-server"]
fn a_worker_builds_its_own_copy_and_is_refused_at_another_commit() {
    let (sandbox, _) = repository();
    let file = "game.kind = 'othello'\nschedule = { format = 'league', pairs = 4 }\n\
        engine = [{ bot = 'random' }, { name = 'dev', from = 'repo/engine.toml', git.revision = 'my/branch' }]";
    sandbox.write("t.toml", file);
    json(&sandbox, "run t.toml --set schedule.pairs=2");
    let stale = git(&sandbox, "rev-parse HEAD");
    commit(&sandbox, "false");
    let server = Server::start(&sandbox, "");
    let cluster = format!("t.toml --cluster {}", server.url());
    let quiet = std::process::Stdio::null;
    let mut run = Running(
        joust(&sandbox, &format!("run {cluster}")).stdout(quiet()).stderr(quiet()).spawn().unwrap(),
    );
    let worker = |flags: &str| {
        Outcome::of(
            joust(&sandbox, &format!("worker {cluster} {flags}"))
                .env("XDG_CACHE_HOME", sandbox.path("worker")),
        )
    };
    worker(&format!("--set engine.dev.git.revision={stale}~0"))
        .expect(2, &["git.commit is there", &stale]);
    worker("").expect(0, &["building `dev`", "played 2 pairs"]);
    assert!(run.0.wait().unwrap().success());
    assert_eq!(standing(&json(&sandbox, "report logs/t"), "dev#2")["games"], 4);
}
