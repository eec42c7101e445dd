//! Engines that are built from git revisions.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use serde_json::Value;

use crate::growth::standing;
use crate::nats::Server;
use crate::support::{Outcome, Running, Sandbox, wait_until};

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

pub(crate) fn git(sandbox: &Sandbox, arguments: &str) -> String {
    git_in(sandbox, "repo", arguments)
}

pub(crate) fn git_in(sandbox: &Sandbox, folder: &str, arguments: &str) -> String {
    let mut git = Command::new("git");
    git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"])
        .args(arguments.split(' '));
    Outcome::of(isolated(&mut git, sandbox).current_dir(sandbox.path(folder)))
        .expect(0, &[])
        .out
        .trim()
        .to_owned()
}

/// Keeps the settings of this machine and of its user from git.
fn isolated<'a>(command: &'a mut Command, sandbox: &Sandbox) -> &'a mut Command {
    command.env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_CONFIG_GLOBAL", sandbox.path("gitconfig"));
    command.env("GIT_TERMINAL_PROMPT", "0").env("no_proxy", "*").env_remove("SUDO_UID")
}

pub(crate) fn commit(sandbox: &Sandbox, resigns: &str) -> String {
    sandbox.write("repo/source.sh", ENGINE.replace("RESIGNS", resigns));
    git(sandbox, "add .");
    git(sandbox, "commit --quiet --allow-empty --message change");
    git(sandbox, "rev-parse HEAD")
}

/// A repository whose engine resigns on `main` and plays on `my/branch`, with those two commits.
pub(crate) fn repository() -> (Sandbox, [String; 2]) {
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

pub(crate) fn joust(sandbox: &Sandbox, arguments: &str) -> Command {
    let mut command = sandbox.command(arguments);
    command.env("XDG_CACHE_HOME", sandbox.path("cache")).env("BUILDS", sandbox.path("builds"));
    isolated(&mut command, sandbox);
    command
}

pub(crate) fn json(sandbox: &Sandbox, arguments: &str) -> Value {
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
    git(&sandbox, "tag main");
    sandbox.write("outside.toml", "command = ['./engine']");
    for (engine, causes) in [
        ("repo/engine.toml@nowhere", &["has no revision `nowhere`"][..]),
        ("repo/engine.toml@--all", &["has no revision `--all`"]),
        ("repo/engine.toml@", &["the revision is missing"]),
        ("repo/engine.toml", &["the build of the working tree failed (exit status: 3)"]),
        ("repo/engine.toml@main~0", &["`main` is both a tag and a branch", "`heads/main`"]),
        ("outside.toml@main", &["cannot read a git repository"]),
        ("repo/engine.toml@HEAD", &["failed (exit status: 3)", "source.sh"]),
        ("repo/engine.toml@HEAD", &["building", "failed (exit status: 3)"]),
    ] {
        Outcome::of(&mut joust(&sandbox, &format!("match othello {engine} random")))
            .expect(2, causes);
    }
    assert!(!sandbox.path("logs").exists());
    json(&sandbox, "match othello repo/engine.toml@heads/main random --pairs 1");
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
    let quiet = Stdio::null;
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

/// The checkout that a test has built, if it has built only one.
fn checkout(sandbox: &Sandbox) -> PathBuf {
    let entries = std::fs::read_dir(sandbox.path("cache/joust")).unwrap();
    entries.map(|entry| entry.unwrap().path()).find(|path| path.is_dir()).unwrap()
}

#[test]
#[ignore = "needs git"]
fn a_cached_build_that_was_changed_is_made_again() {
    let (sandbox, _) = repository();
    let play = |out: u32| {
        let play = format!("match othello repo/engine.toml@my/branch random --pairs 1 --out {out}");
        json(&sandbox, &play);
        assert!(sandbox.games(&out.to_string()).iter().all(|game| game["termination"] != "resign"));
        sandbox.read("builds").lines().count()
    };
    assert_eq!(play(1), 1);
    let checkout = checkout(&sandbox);
    std::fs::write(checkout.join("trace.txt"), "written by the engine").unwrap();
    assert_eq!(play(2), 1);
    std::fs::write(checkout.join("engine"), ENGINE.replace("RESIGNS", "true ")).unwrap();
    assert_eq!(play(3), 2);
    std::fs::remove_file(checkout.join("engine")).unwrap();
    assert_eq!(play(4), 3);
}

#[test]
#[ignore = "needs git"]
fn a_build_ends_with_a_killed_joust() {
    let (sandbox, _) = repository();
    let slow = "sleep 100 & echo $! > \"$BUILDS.child\"; mv \"$BUILDS.child\" \"$BUILDS\"; wait";
    let script = format!("[ -e \"$BUILDS\" ] || {{ {slow}; }}\n{}", sandbox.read("repo/build.sh"));
    sandbox.write("repo/build.sh", script);
    commit(&sandbox, "false");
    let play = "match othello repo/engine.toml@HEAD random --pairs 1";
    let running = Running(joust(&sandbox, play).stderr(Stdio::null()).spawn().unwrap());
    wait_until("the build has a child", || sandbox.path("builds").exists());
    let child = format!("/proc/{}/cmdline", sandbox.read("builds").trim());
    let is_alive = || std::fs::read(&child).is_ok_and(|command| !command.is_empty());
    assert!(is_alive());
    drop(running);
    json(&sandbox, play);
    assert!(!is_alive());
    assert_eq!(sandbox.read("builds").matches("built").count(), 1);
}

#[test]
#[ignore = "needs git"]
fn the_printed_command_resumes_after_a_branch_has_moved() {
    let (sandbox, [_, first]) = repository();
    let play = "match tictactoe repo/engine.toml@my/branch:a=1 random --pairs 100000000 --json";
    let interrupt = |command: &mut Command, games: usize| {
        let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        wait_until("it has played", || {
            let runs = std::fs::read_dir(sandbox.path("logs")).into_iter().flatten();
            let logged =
                runs.map(|run| sandbox.games_logged(run.unwrap().path().to_str().unwrap()));
            logged.sum::<usize>() > games + 4
        });
        kill(Pid::from_raw(child.id() as i32), Signal::SIGINT).unwrap();
        let output = child.wait_with_output().unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        let resuming = said.split_once("to resume, run: ").expect(&said).1.trim().to_owned();
        (serde_json::from_slice::<Value>(&output.stdout).unwrap(), resuming)
    };
    let (before, resuming) = interrupt(&mut joust(&sandbox, play), 0);
    commit(&sandbox, "true");
    let run = std::fs::read_dir(sandbox.path("logs")).unwrap().next().unwrap().unwrap().path();
    let words = shlex::split(&resuming).unwrap();
    let logged = sandbox.games_logged(run.to_str().unwrap());
    let (after, again) = interrupt(joust(&sandbox, "").args(&words[1..]), logged);
    assert_eq!(again, resuming);
    assert_eq!(standing(&after, "engine@my/branch:a=1")["commit"], first);
    assert!(after["games"].as_u64() >= before["games"].as_u64());
    assert_eq!(std::fs::read_dir(sandbox.path("logs")).unwrap().count(), 1);
}

#[test]
#[ignore = "needs git"]
fn an_engine_file_without_a_revision_plays_the_working_tree() {
    let (sandbox, [main, _]) = repository();
    sandbox.write("repo/tests/engine.toml", sandbox.read("repo/engine.toml"));
    let file = "game.kind = 'othello'\nschedule.pairs = 1\n\
        engine = [{ from = 'repo/tests/engine.toml' }, { from = 'repo/engine.toml@main' }]";
    sandbox.write("t.toml", file);
    let report = json(&sandbox, "run t.toml");
    assert_eq!(standing(&report, "engine")["score"], 1.0);
    assert_eq!(standing(&report, "engine@main")["commit"], main);

    let play = "match othello repo/engine.toml random --pairs 1";
    json(&sandbox, play);
    Outcome::of(&mut joust(&sandbox, play)).expect(0, &["nothing is left to play"]);
    sandbox.write("repo/source.sh", ENGINE.replace("RESIGNS", "true"));
    assert_eq!(standing(&json(&sandbox, play), "engine")["score"], 0.0);
    Outcome::of(&mut joust(&sandbox, "run t.toml")).expect(2, &["the file has other contents"]);

    sandbox.write("repo/other.toml", "from = 'engine.toml'\nbuild = ['sh', 'build.sh', '-O0']");
    Outcome::of(&mut joust(&sandbox, "match othello repo/engine.toml repo/other.toml"))
        .expect(2, &["one would overwrite the other"]);
}

#[test]
#[ignore = "needs git"]
fn the_winner_of_a_tuning_is_built_again_from_its_commit() {
    let (sandbox, [_, tuned]) = repository();
    sandbox.write(
        "t.toml",
        "game.kind = 'tictactoe'\nschedule.pairs = 1\n\
         engine = [{ name = 'dev', from = 'repo/engine.toml@my/branch', files = 'source.sh', options.a = 1, \
         git.repo = 'repo', command = ['sh', 'engine'], limit.nodes = 7 }, { bot = 'random' }]\n\
         tune = { method = 'sweep', against = 'random', confirmation_pairs = 1, options.a.values = [1, 2] }",
    );
    json(&sandbox, "tune t.toml");
    let best = sandbox.read("logs/t/best.toml");
    assert!(!best.contains("cache") && best.contains(r#"["sh", "engine"]"#), "{best}");
    assert!(best.contains("[limit]\nnodes = 7"), "{best}");
    commit(&sandbox, "true");
    std::fs::remove_dir_all(sandbox.path("cache")).unwrap();
    let report = json(&sandbox, "match tictactoe logs/t/best.toml random --pairs 1");
    assert_eq!(standing(&report, "best")["commit"], tuned);
}
