//! `joust queue`.

use std::collections::HashSet;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::{Value, json};

use crate::queue_branches::{STAGES, branch, branches, git, multiply, tests};
use crate::support::{Outcome, Sandbox, wait_until};

const ENDLESS: &str = "--stage fixed --set schedule.pairs=1000000 --set sprt.elo1=0.001";
const OTHELLO: &str = "--set game.kind=othello --set referee.move_limit=2";
const TUNING: &str = "game.kind = 'othello'\nschedule.pairs = 30\nlimit.depth = 1\n\
    tune = { method = 'sweep', options.t_middle.values = [1.0, 2.0] }\n[[engine]]\nbot = 'mpc'";

/// Each test's stage and state.
fn states(sandbox: &Sandbox) -> Vec<String> {
    let state = |test: &Value| format!("{} {}", test["stage"], test["state"]).replace('"', "");
    tests(sandbox).iter().map(state).collect()
}

fn sorted_lines(text: &str) -> Vec<&str> {
    let mut lines = Vec::from_iter(text.lines());
    lines.sort_unstable();
    lines
}

#[track_caller]
fn assert_narrow(text: &str) {
    assert!(text.lines().all(|line| line.chars().count() <= 100), "{text}");
}

/// Works through the queue, and gives the lines of the engines' trace, each as its first two words.
fn traced_run(sandbox: &Sandbox, flags: &str) -> Vec<String> {
    let mut command = sandbox.command(&format!("queue run {flags}"));
    Outcome::of(command.env("TRACE", sandbox.path("trace"))).expect(0, &[]);
    let start = |line: &str| Vec::from_iter(line.split(' ').take(2)).join(" ");
    sandbox.read("trace").lines().map(start).collect()
}

#[test]
#[ignore = "needs git"]
fn each_branch_ends_in_its_state_and_only_the_better_reaches_the_second_stage() {
    let sandbox = branches();
    branch(&sandbox, "broken", "error='search.c:7: no such variable'", "Break the build");
    branch(&sandbox, "crashing", "crashes=yes", "Crash");
    sandbox.ok("queue add t.toml broken crashing better equal worse");
    // Against a base that never resigns first, every game is a forfeit.
    sandbox.ok("queue add t.toml crashing --base better");
    branch(&sandbox, "misbenched", "resigns=0", "Forget to run the bench\n\nBench: 1001");
    sandbox.ok("queue add t.toml misbenched");
    let printed = sandbox.ok("queue run");
    assert_eq!(
        states(&sandbox),
        [
            "short error",
            "short failed",
            "long passed",
            "short failed",
            "short failed",
            "short error",
            "short error"
        ]
    );
    let rows = tests(&sandbox);
    for (index, cause) in [
        (0, "no such variable"),
        (1, "by a crash"),
        (5, "games in a row"),
        (6, "searched 1000 nodes, but the commit's message says 1001"),
    ] {
        let row = &rows[index];
        assert!(row["error"].as_str().unwrap().contains(cause), "{row}");
    }
    let builds = sandbox.read("builds");
    assert_eq!(
        sorted_lines(&builds).join(" "),
        "better broken crashing equal main misbenched worse"
    );
    assert!(!sandbox.path("logs/7-misbenched-short").exists());
    assert_eq!(rows[2]["commit"], git(&sandbox, &["rev-parse", "better"]));
    assert_eq!(rows[2]["folder"], "logs/3-better-long");
    let report = sandbox.json("report logs/3-better-long");
    assert_eq!(
        [&rows[2]["games"], &rows[2]["llr"], &rows[2]["elo"]],
        [&report["games"], &report["sprt"]["llr"], &report["pairings"][0]["elo"]]
    );
    assert_eq!([&report["sprt"]["elo1"], &report["sprt"]["alpha"]], [100.0, 0.01]);
    assert_eq!(printed, sandbox.ok("queue list"));
    let runs = sandbox.ok("report logs");
    for text in [&printed, &runs] {
        assert_narrow(text);
        assert!(text.contains("1000 nodes") && text.to_lowercase().contains("passed"), "{text}");
    }
    assert_eq!(runs.matches("-long").count(), 1, "{runs}");
    assert_eq!(sandbox.ok("queue run"), "No tests.\n");
    sandbox.refuses("queue resume 4", &["already ended"]);
}

#[test]
#[ignore = "needs git"]
fn neither_an_edit_nor_a_moved_branch_nor_another_folder_changes_a_test() {
    let [edited, untouched] = [branches(), branches()];
    for sandbox in [&edited, &untouched] {
        sandbox.write("book.txt", "f5d6\nf5f6\nf5f4\n");
        sandbox.ok(&format!("queue add t.toml better {OTHELLO} --set openings.file=book.txt"));
    }
    assert_eq!(tests(&edited)[0]["base_moved"], false);
    branch(&edited, "main", "resigns=0", "Move on");
    git(&edited, &["branch", "--force", "better", "worse"]);
    edited.write("t.toml", "not a tournament");
    std::fs::remove_file(edited.path("repo/engine.toml")).unwrap();
    let mut elsewhere = edited.command("queue run --out ../logs");
    Outcome::of(elsewhere.current_dir(edited.path("repo"))).expect(0, &[]);
    untouched.ok("queue run");
    assert_eq!(states(&edited), ["long passed"]);
    assert_eq!(tests(&edited)[0]["base_moved"], true);
    assert!(edited.ok("queue list").contains("moved"));
    let pairings = |sandbox: &Sandbox| sandbox.json("report logs/1-better-long")["pairings"].take();
    assert_eq!(pairings(&edited), pairings(&untouched));
    // A shell's `logs/*` names the queue's file too.
    let rated = untouched.json("rate logs/1-better-long logs/queue.sqlite");
    assert_eq!(rated["games"], tests(&untouched)[0]["games"]);
}

#[test]
#[ignore = "needs git"]
fn a_later_stage_has_other_seeds_and_goes_on_in_the_book() {
    let sandbox = branches();
    branch(&sandbox, "main", "resigns=90", "Weaken the base");
    sandbox.ok(&format!("queue add t.toml better {OTHELLO} --set openings.plies=5"));
    sandbox.ok("queue run");
    assert_eq!(states(&sandbox), ["long passed"]);
    let distinct = |stage: &str, what: fn(&Value) -> String| -> HashSet<String> {
        sandbox.games(&format!("logs/1-better-{stage}")).iter().map(what).collect()
    };
    let seed = |game: &Value| game["seed"].to_string();
    let opening = |game: &Value| game["opening"].to_string();
    for what in [seed, opening] {
        let [short, long] = ["short", "long"].map(|stage| distinct(stage, what));
        assert!(short.len() > 10 && short.is_disjoint(&long), "{short:?} {long:?}");
    }
}

#[test]
#[ignore = "needs git"]
fn a_stage_that_is_undecided_or_only_repeats_an_earlier_one_does_not_pass() {
    let sandbox = branches();
    branch(&sandbox, "main", "resigns=100", "Always resign");
    sandbox.ok("queue add t.toml better --set schedule.pairs=3");
    // The book has enough openings for either stage, but not for both.
    let book = "c4c3e6 e6f4f3 d3e3f6 f5f6e6 e6d6c5 c4c3d3 d3c3f5 f5d6c4 f5d6c6 \
        d3c5f6 c4c3c2 c4c5c6 d3c5e6 d3c5d6 d3e3f2 d3e3f4 e6f6f5 f5d6c5";
    sandbox.write("book.txt", book.replace(' ', "\n"));
    sandbox.ok(&format!("queue add t.toml better {OTHELLO} --set openings.file=book.txt"));
    sandbox.ok("queue run");
    assert_eq!(states(&sandbox), ["short undecided", "long undecided"]);
    assert!(sandbox.ok("queue list").contains("only repeat an earlier stage"));
}

#[test]
#[ignore = "needs git"]
fn a_slow_test_blocks_no_other_and_the_concurrency_holds_for_all_together() {
    let sandbox = branches();
    branch(&sandbox, "slow", "pause=0.3", "Think long");
    let add = "queue add t.toml --stage fixed --set schedule.concurrency=2";
    sandbox.ok(&format!("{add} slow --base slow --set schedule.pairs=8"));
    sandbox.ok(&format!("{add} better worse --set schedule.pairs=6"));
    let trace = traced_run(&sandbox, "");
    let thinking = trace.iter().scan(0, |count, line| {
        *count += if line.starts_with("begin") { 1 } else { -1 };
        Some(*count)
    });
    assert_eq!(thinking.max(), Some(2), "{trace:?}");
    assert_eq!(trace.last().unwrap(), "end slow", "{trace:?}");
}

#[test]
#[ignore = "needs git"]
fn tests_are_added_stopped_and_resumed_while_the_queue_runs() {
    let sandbox = branches();
    let games = |index: usize| tests(&sandbox)[index]["games"].as_u64().unwrap();
    let wait_for = |expected: &[&str]| wait_until(expected[0], || states(&sandbox) == expected);
    let mut queue = sandbox.start("queue run --watch --concurrency 1");
    sandbox.write("hold-worse", "");
    sandbox.ok(&format!("queue add t.toml worse equal {ENDLESS}"));
    wait_until("a test plays while another builds", || games(1) > 0);
    sandbox.refuses("queue run", &["another run is using logs"]);

    sandbox.ok(&format!("queue add t.toml better --priority 1 {ENDLESS}"));
    wait_for(&["fixed running", "fixed waiting", "fixed running"]);
    let outranked = sandbox.stored("logs/2-equal-fixed");
    let before = games(2);
    wait_until("the higher priority plays", || games(2) > before + 300);
    // A core that the higher priority has no pair ready for is not left idle.
    assert!(sandbox.stored("logs/2-equal-fixed") < outranked + 60);
    assert!(tests(&sandbox)[2]["seconds_left"].is_u64());

    sandbox.ok("queue stop 3");
    wait_for(&["fixed running", "fixed running", "fixed stopped"]);
    let stopped = sandbox.stored("logs/3-better-fixed") as u64;
    sandbox.ok("queue resume 3");
    wait_until("it goes on", || games(2) > stopped);

    // The first test is still being built, and is not waited for.
    kill(Pid::from_raw(queue.0.id() as i32), Signal::SIGINT).unwrap();
    assert_eq!(queue.0.wait().unwrap().code(), Some(130));
    assert_eq!(states(&sandbox), ["fixed waiting"; 3]);
    assert_eq!(games(2), sandbox.stored("logs/3-better-fixed") as u64);
}

#[test]
#[ignore = "needs git"]
fn a_test_with_an_error_goes_on_once_its_cause_is_mended() {
    let sandbox = branches();
    branch(&sandbox, "needy", "resigns=0; [ -z \"$1\" ] || [ -e \"$1/tool\" ]; set --", "Need");
    sandbox.ok("queue add t.toml needy --stage long");
    sandbox.ok("queue run");
    assert_eq!(states(&sandbox), ["long error"]);
    sandbox.write("tool", "");
    assert_eq!(sandbox.json("queue resume 1")["tests"][0]["error"], Value::Null);
    sandbox.ok("queue run");
    assert_eq!(states(&sandbox), ["long passed"]);
}

#[test]
#[ignore = "needs git"]
fn settings_reach_a_stage_and_one_side_and_a_bad_request_adds_nothing() {
    let sandbox = branches();
    for (arguments, cause) in [
        ("better missing", "no revision `missing`"),
        ("better --base missing", "no revision `missing`"),
        ("", "name the branch"),
        ("better --stage lnog", "did you mean `long`"),
        ("better --set stage.long.sprt.elo1=-5", "elo1"),
        ("better --set openings.file=missing.txt", "missing.txt"),
        ("better --set engine.dev.git.revision=worse", "as arguments"),
        ("better --set engine.dev.env.A=https://me:secret@localhost/", "login"),
        ("better --set engine.dev.name=mine", "named after their revisions"),
        ("better --set contest.sandbox=false", "[contest]"),
        ("better --set stage.long.name=short", "two stages"),
    ] {
        sandbox.refuses(&format!("queue add t.toml {arguments}"), &[cause]);
    }
    sandbox.write("own.toml", STAGES.replace("from =", "limit.depth = 3\nfrom ="));
    sandbox.refuses("queue add own.toml better", &["own `limit`"]);
    assert!(!sandbox.path("logs").exists());
    let limit = |flags: &str| {
        sandbox.json(&format!("queue add t.toml better {flags}"))["tests"][0]["limit"].take()
    };
    assert_eq!(limit("--set stage.short.limit={clock='8+0.08'}"), "8+0.08");
    assert_eq!(limit("--stage long --set limit.nodes=7"), "7 nodes");
    assert_eq!(limit("--set engine.dev.limit.nodes=50"), "50 nodes vs 100 nodes");
}

#[test]
#[ignore = "needs git"]
fn a_new_queue_leaves_the_runs_of_a_deleted_one_alone() {
    let sandbox = branches();
    sandbox.ok("queue add t.toml equal");
    sandbox.ok("queue run");
    std::fs::remove_file(sandbox.path("logs/queue.sqlite")).unwrap();
    sandbox.ok("queue add t.toml equal --base worse");
    sandbox.ok("queue run");
    assert_eq!(tests(&sandbox)[0]["id"], 2);
    let opponent = |run| sandbox.json(&format!("report {run}"))["pairings"][0]["engines"][1].take();
    assert_eq!(["logs/1-equal-short", "logs/2-equal-short"].map(opponent), ["main", "worse"]);
}

#[test]
#[ignore = "needs git"]
fn the_list_says_what_a_state_is_due_to() {
    let sandbox = branches();
    branch(&sandbox, "crashing", "crashes=yes", "Crash");
    sandbox.ok("queue add t.toml crashing --set schedule.pairs=3");
    sandbox.ok("queue add t.toml better --set schedule.seats=first");
    sandbox.ok("queue run");
    assert_eq!(states(&sandbox), ["short failed", "short undecided"]);
    let listed = sandbox.ok("queue list");
    assert!(listed.contains("1: crashing forfeited"), "{listed}");
    assert!(listed.contains("2: The SPRT has no verdict"), "{listed}");
}

#[test]
fn a_tuning_that_keeps_its_starting_values_has_no_gain() {
    let sandbox = Sandbox::with(
        "game.kind = 'tictactoe'\nschedule.pairs = 100\n\
         tune = { method = 'sweep', options.playouts.values = [1, 100] }\n\
         [[engine]]\nbot = 'uct'\noptions.playouts = 100",
    );
    sandbox.ok("queue add t.toml");
    sandbox.ok("queue run");
    assert_eq!(states(&sandbox), ["tune failed"]);
    assert_eq!(tests(&sandbox)[0]["elo"], Value::Null);
}

#[test]
fn a_file_with_stages_is_not_played_as_a_run() {
    let sandbox = Sandbox::with(STAGES);
    for command in ["run t.toml", "check t.toml"] {
        sandbox.refuses(command, &["joust queue add"]);
    }
    sandbox.refuses("queue run", &["holds no queue"]);
    sandbox.refuses("queue stop 1", &["holds no queue"]);
    assert_eq!(sandbox.json("queue list"), json!({"format": 1, "tests": []}));
}

#[test]
fn a_queued_tuning_is_the_run_of_its_file() {
    let sandbox = Sandbox::with(TUNING);
    sandbox.refuses("queue add t.toml --base main", &["no base"]);
    sandbox.refuses("queue add t.toml main", &["no revisions"]);
    sandbox.ok("queue add t.toml");
    sandbox.ok("queue run");
    // At depth 1 the threshold changes no move.
    assert_eq!(states(&sandbox), ["tune undecided"]);
    let alone = sandbox.json("tune t.toml");
    let queued = sandbox.json("report logs/1-tune");
    assert_eq!([&queued["games"], &queued["candidates"]], [&alone["games"], &alone["candidates"]]);
    sandbox.refuses("queue stop 2", &["no test 2"]);

    multiply(&sandbox, 2000);
    let listed = sandbox.ok("queue list");
    assert_narrow(&listed);
    assert_eq!(listed.matches("undecided").count(), 2000);
}

#[test]
fn a_queue_of_a_later_format_or_another_program_is_left_alone() {
    let sandbox = Sandbox::with(TUNING);
    sandbox.ok("queue add t.toml");
    let store = rusqlite::Connection::open(sandbox.path("logs/queue.sqlite")).unwrap();
    for (mark, cause) in [("user_version", "format 99"), ("application_id", "not a queue")] {
        store.pragma_update(None, mark, 99).unwrap();
        for command in ["queue list", "queue add t.toml", "queue run --watch"] {
            sandbox.refuses(command, &[cause]);
        }
    }
}
