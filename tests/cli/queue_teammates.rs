//! A queue that is reached from another machine.

use crate::git::{git, joust, json};
use crate::nats::Server;
use crate::standing::{TESTS, column, machine, origin, push_branches, start};
use crate::support::{Outcome, Sandbox, wait_until};

#[test]
#[ignore = "needs nats-server and git"]
fn a_teammate_adds_lists_stops_and_resumes_but_names_no_command_or_file() {
    let origin = origin();
    let (home, teammate) = (machine(&origin), Sandbox::new());
    push_branches(&origin);
    let server = Server::start(&home, "");
    let cluster = format!("--cluster {}", server.url());
    let ask = |command: &str| teammate.json(&format!("queue {command} {cluster}"));
    teammate.run(&format!("queue list {cluster}")).expect(1, &["no `joust queue run --cluster`"]);
    let _coordinator = start(&home, &format!("queue run repo/tests.toml --watch {cluster}"));
    wait_until("it answers", || teammate.run(&format!("queue list {cluster}")).status == Some(0));
    teammate.refuses(&format!("queue run --watch {cluster}"), &["another queue named `logs`"]);

    // The coordinator's clone is older than the branch.
    let added = ask(
        "add tests.toml better --set sprt.elo1=50 --set engine.dev.options.depth=2 --set stage.short.limit.nodes=7",
    );
    assert_eq!(column(&added, "limit"), ["7 nodes"]);
    assert_eq!(column(&added, "commit"), [git(&origin, "rev-parse better")]);
    assert_eq!(column(&ask("stop 1"), "state"), ["stopped"]);
    assert_eq!(column(&json(&home, "queue list"), "state"), ["stopped"]);
    assert_eq!(column(&ask("resume 1"), "state"), ["waiting"]);

    home.write("repo/private.toml", TESTS);
    git(&origin, "update-ref refs/pull/1/head worse");
    git(&origin, "config core.logAllRefUpdates false");
    git(&origin, "branch --quiet -D worse");
    git(&origin, "reflog expire --expire=all --all");
    let refused = |arguments: &str, text: &str| {
        teammate.refuses(&format!("queue add {arguments} {cluster}"), &[text]);
    };
    refused("private.toml better", "unknown test file");
    refused("repo/private.toml better", "unknown test file");
    refused("tests.toml pull/1/head", "is on no branch or tag");
    for setting in [
        "engine.dev.command=touch",
        "engine.dev.build=touch",
        "engine.base.git.repo=elsewhere",
        "engine.dev.env.LD_PRELOAD=x",
        "engine.dev.from=private.toml",
        "engine.dev.options.log=5",
        "engine.dev.options.depth=private.toml",
        "game.command=touch",
        "openings.file=private.toml",
        "openings={file='private.toml'}",
        "stage.short.openings.file=private.toml",
        "stage.short.options.depth=private.toml",
        "tune.options_file=private.toml",
        "referee.tablebases.path=.",
    ] {
        refused(&format!("tests.toml better --set {setting}"), "over the network");
    }
    assert_eq!(column(&ask("list"), "id"), [1]);
}

#[test]
#[ignore = "needs nats-server and git"]
fn a_teammate_gets_no_other_test_than_their_own_file_and_clone_describe() {
    let origin = origin();
    push_branches(&origin);
    let (home, teammate) = (machine(&origin), machine(&origin));
    let server = Server::start(&home, "");
    let cluster = format!("--cluster {}", server.url());
    let ask =
        |command: &str| Outcome::of(&mut joust(&teammate, &format!("queue {command} {cluster}")));
    // A file with stages in the coordinator's working folder is offered without being named.
    home.write("tests.toml", format!("{TESTS}git.repo = 'repo'"));
    let _coordinator = start(&home, &format!("queue run --watch {cluster}"));
    wait_until("it answers", || ask("list").status == Some(0));

    teammate.write("repo/tests.toml", TESTS.replace("concurrency = 1", "concurrency = 8"));
    ask("add repo/tests.toml better").expect(0, &[]);
    git(&teammate, "checkout --quiet better");
    git(&teammate, "commit --quiet --allow-empty --message unpushed");
    for revisions in ["equal better", "HEAD", "equal --base better"] {
        ask(&format!("add repo/tests.toml {revisions}"))
            .expect(2, &["in your clone", "push or pull"]);
    }
    for (old, new, difference) in [
        ("elo1 = 80", "elo1 = 70", "sprt.elo1 is there 80, and here 70"),
        ("nodes = 100", "nodes = 200", "stage.long.limit.nodes is there 100, and here 200"),
        ("depth = 1", "depth = 2", "options.depth is there 1, and here 2"),
    ] {
        teammate.write("repo/tests.toml", TESTS.replace(old, new));
        ask("add repo/tests.toml equal").expect(2, &["differs from yours", difference]);
    }
    assert_eq!(column(&json(&home, "queue list"), "commit"), [git(&origin, "rev-parse better")]);
}
