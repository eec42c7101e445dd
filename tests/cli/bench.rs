//! `joust bench`.

use serde_json::{Value, json};

use crate::queue_branches::{branch, branches, git};
use crate::support::{Outcome, Sandbox, project};

/// An engine file whose benchmark notes its turn, and reports these speeds one after the other.
fn scripted(sandbox: &Sandbox, name: &str, nodes: &str, speeds: &str) {
    std::fs::copy(project("tests/cli/bot.sh"), sandbox.path("bot.sh")).unwrap();
    let bench = format!(
        "echo {name} >> turns; set -- {speeds}; shift $(($(grep -c {name} turns) - 1)); \
         echo {nodes} nodes $1 nps"
    );
    let keys = "command = ['sh', 'bot.sh']\nprotocol = 'jsonl'";
    sandbox.write(&format!("{name}.toml"), format!("{keys}\nbench = ['sh', '-c', '{bench}']"));
    sandbox.write("turns", "");
}

#[track_caller]
fn assert_near(figure: &Value, expected: f64) {
    assert!((figure.as_f64().unwrap() / expected - 1.0).abs() < 1e-5, "{figure} {expected}");
}

#[test]
fn runs_take_turns_and_their_ratio_has_students_interval() {
    let sandbox = Sandbox::new();
    // The machine is half as fast for a while, which only the pairing of runs can see through.
    scripted(&sandbox, "a", "77", "1 1000 500 1010 990");
    scripted(&sandbox, "b", "77", "9 1050 530 1050 1045");
    let command = "bench tictactoe a.toml b.toml --runs 4";
    let json = sandbox.json(command);
    assert_eq!(sandbox.read("turns").replace('\n', ""), "abbaabbaab");
    assert_eq!(json["engines"][0]["runs"], json!([1000.0, 500.0, 1010.0, 990.0]));
    // From `scipy.stats.ttest_rel` on the logarithms.
    assert_near(&json["ratio"], 1.051_262);
    assert_near(&json["ratio_low"], 1.037_329);
    assert_near(&json["ratio_high"], 1.065_383);
    assert_eq!([&json["faster"], &json["workload"]], ["b", "bench"]);
    assert_eq!(json["engines"][1]["signature"], 77);

    let text = |command: &str| {
        sandbox.write("turns", "");
        sandbox.ok(command)
    };
    let verdict = "b is faster than a: +5.1% nodes a second (95%: +3.7% to +6.5%). Their signatures are the same.";
    assert!(text(command).contains(verdict), "{}", text(command));
    assert!(text("bench tictactoe b.toml a.toml --runs 4").contains("a is slower than b: -4.9%"));
    scripted(&sandbox, "b", "78", "9 1050 480 1000 1045");
    let level = text(command);
    assert!(
        level.contains("cannot be told apart") && level.contains("signatures differ"),
        "{level}"
    );
    scripted(&sandbox, "b", "$1", "9 1050 480");
    let alone = text("bench tictactoe b.toml --runs 2");
    assert!(alone.contains("varies") && !alone.contains("b-2"), "{alone}");
    assert_eq!(sandbox.read("turns"), "b\nb\nb\n");
}

#[test]
fn an_engine_without_a_bench_is_timed_on_searches_that_give_its_signature() {
    let sandbox = Sandbox::new();
    let signatures = |engines: &str| {
        let json = sandbox.json(&format!("bench othello {engines} --nodes 300 --runs 2"));
        assert_eq!(json["workload"], "searches");
        [0, 1].map(|index| json["engines"][index]["signature"].as_u64().unwrap())
    };
    let [one, same] = signatures("uct uct");
    assert_eq!(one, same);
    // Under a limit on nodes, their count alone would not tell two searches apart.
    let [other, again] = signatures("full-width uct");
    assert!(other != one && again == one, "{one} {other} {again}");
}

#[test]
fn no_setting_is_ignored_and_no_failure_gives_a_speed() {
    let sandbox = Sandbox::new();
    scripted(&sandbox, "a", "77", "5 5");
    // Its bench would take neither a limit nor an option, and its moves come without nodes.
    sandbox.refuses("bench tictactoe a.toml --depth 2", &["`a` reported no nodes"]);
    sandbox.refuses("bench tictactoe a.toml:Threads=2", &["reported no nodes"]);
    sandbox.refuses("bench tictactoe uct --args bench", &["--args needs programs"]);
    sandbox.refuses("bench tictactoe uct --runs 1", &["--runs"]);
    sandbox.run("bench tictactoe a.toml --runs 2").expect(1, &["the bench of `a`", "no speed"]);
    let mut crashing = sandbox.command("bench tictactoe a.toml --depth 2");
    Outcome::of(crashing.env("BEFORE", "exit 1")).expect(2, &["`a` failed: "]);
}

#[test]
#[ignore = "needs git"]
fn commits_are_built_and_checked_before_they_are_timed() {
    let sandbox = branches();
    let command = "bench tictactoe repo/engine.toml@main repo/engine.toml@better --runs 2";
    let json = sandbox.json(command);
    assert_eq!(json["engines"][1]["commit"], git(&sandbox, &["rev-parse", "better"]));
    assert_eq!([&json["ratio"], &json["faster"]], [&json!(1.0), &Value::Null]);
    branch(&sandbox, "better", "", "Bench: 999");
    sandbox.refuses(command, &["searched 1000 nodes, but the commit's message says 999"]);

    let keys = sandbox.read("repo/engine.toml").replace("bench = ", "# ");
    sandbox.write("repo/engine.toml", keys);
    let alone = sandbox.run("bench tictactoe repo/engine.toml@better");
    assert_eq!(alone.err.matches("a bench of 999, which is not checked").count(), 1, "{alone:?}");
}

#[test]
#[ignore = "needs stockfish"]
fn stockfishs_signature_is_the_one_that_it_prints() {
    let sandbox = Sandbox::new();
    let arguments = "bench 1 1 3";
    let mut own = std::process::Command::new("/usr/games/stockfish");
    let printed = Outcome::of(own.args(arguments.split(' '))).err;
    let mut command = sandbox.command("bench chess stockfish --runs 2 --json --args");
    let out = Outcome::of(command.arg(arguments)).expect(0, &[]).out;
    let signature = &serde_json::from_str::<Value>(&out).unwrap()["engines"][0]["signature"];
    assert!(printed.contains(&format!("Nodes searched  : {signature}\n")), "{signature}");
}
