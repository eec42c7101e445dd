//! `joust report --brief`. The scenario test compares its figures with the JSON in every format.

use crate::queue_branches::{branch, branches, git};
use crate::support::{Sandbox, project};

fn labels(brief: &str) -> String {
    let labels = brief.lines().map(|line| line.split_once(" | ").unwrap().0.trim());
    Vec::from_iter(labels).join(",")
}

#[test]
#[ignore = "needs git"]
fn a_test_has_five_lines_and_a_folder_has_those_of_each_run() {
    let sandbox = branches();
    let keys = sandbox.read("repo/engine.toml") + "options = { Threads = 1, hash = 16 }";
    sandbox.write("repo/engine.toml", keys);
    sandbox.ok("queue add t.toml better --stage short");
    sandbox.ok("queue run");
    let json = sandbox.json("report logs/1-better-short");
    std::fs::remove_file(sandbox.path("logs/1-better-short/report.html")).unwrap();

    let [new, old] = ["better", "main"].map(|it| git(&sandbox, &["rev-parse", "--short=10", it]));
    let pairing = &json["pairings"][0];
    let [elo, low, high] = ["elo", "elo_low", "elo_high"].map(|key| pairing[key].as_f64().unwrap());
    let llr = json["sprt"]["llr"].as_f64().unwrap();
    let expected = format!(
        "Test  | better ({new}) vs main ({old})\n\
         Limit | 100 nodes, Threads=1, Hash=16\n\
         Elo   | {elo:+.1} (95%: {low:+.1} to {high:+.1})\n\
         LLR   | {llr:.2} (-4.60, 4.60) for [0, 120] normalized Elo: passed\n\
         Games | {}, W-D-L {}-{}-{}, pentanomial {}\n",
        json["games"],
        pairing["wins"],
        pairing["draws"],
        pairing["losses"],
        pairing["pentanomial"].to_string().replace(',', ", "),
    );
    let brief = sandbox.ok("report logs/1-better-short --brief");
    let (five, notes) = brief.split_at(expected.len().min(brief.len()));
    assert_eq!(five, expected);
    assert!(notes.lines().all(|line| line.starts_with("Note  | ")), "{notes}");
    assert!(!sandbox.path("logs/1-better-short/report.html").exists());

    // A brief that is pasted into a commit's message must not be taken for its bench.
    branch(&sandbox, "pasted", "resigns=80", &format!("Prune\n\nBench: 1000\n\n{brief}"));
    sandbox.ok("queue add t.toml pasted --stage short");
    sandbox.ok("queue run");
    let other = sandbox.ok("report logs/2-pasted-short --brief");
    assert!(other.contains("normalized Elo: failed\n"), "{other}");
    assert_eq!(sandbox.ok("report logs --brief"), format!("{other}\n{brief}"));
}

#[test]
fn a_brief_never_says_passed_of_an_engine_that_crashed() {
    let sandbox = Sandbox::with(
        "game.kind = 'tictactoe'\nsprt = { elo0 = -200, elo1 = -100 }\nschedule.concurrency = 1\n\
         [[engine]]\nname = 'new'\ncommand = ['sh', 'bot.sh']\nprotocol = 'jsonl'\n\
         env.BEFORE = 'mkdir crashed && exit 1'\nwrites = ['.']\n[[engine]]\nbot = 'random'",
    );
    std::fs::copy(project("tests/cli/bot.sh"), sandbox.path("bot.sh")).unwrap();
    assert_eq!(sandbox.json("run t.toml")["sprt"]["verdict"], "H1");
    let brief = sandbox.ok("report logs/t --brief");
    assert!(brief.contains("Elo: not passed, for its forfeits\n"), "{brief}");
    assert!(brief.contains("Note  | new forfeited 1 of "), "{brief}");
}

#[test]
fn every_kind_of_run_has_a_brief() {
    let seven = "random ".repeat(7);
    for (arguments, expected, text) in [
        ("tictactoe uct random --pairs 20", "Test,Limit,Elo,Result,Games", "| uct is stronger\n"),
        ("othello mpc random --pairs 1", "Test,Limit,Elo,Result,Games", "100.0% (95%: too few"),
        ("othello random mpc --pairs 8", "Test,Limit,Elo,Result,Games", " 0.0% (95%: at most -"),
        ("othello mpc random --pairs 8 --measure margin", "Test,Limit,Margin,", " discs a game"),
        ("othello random random --until-clear 200", "Test,Limit,Elo,Result,", "within 200 Elo"),
        ("othello mpc random --sprt 0,1 --pairs 2", "Test,Limit,Elo,LLR,Games", ": no verdict\n"),
        ("othello mpc uct random --pairs 1", "Run,Limit,Top,,,Result,", "mpc: no rating, at a"),
        (
            &format!("othello {seven} --pairs 2"),
            "Run,Limit,Top,,,,,,Result,Games",
            "| and 2 more\n",
        ),
        (
            "krk optimal random random --pairs 2 --set schedule.seats=first --set schedule.against=[\"random-2\"]",
            "Run,Limit,Top,,Result,Games",
            "| optimal: ",
        ),
    ] {
        let sandbox = Sandbox::new();
        sandbox.ok(&format!("match {arguments} --nodes 300 --out run"));
        let brief = sandbox.ok("report run --brief");
        assert!(labels(&brief).starts_with(expected) && brief.contains(text), "{brief}");
    }
    let sandbox = Sandbox::with_fixtures("race");
    let brief = sandbox.ok("report . --brief");
    assert!(labels(&brief).starts_with("Tuning,Limit,Result,Games"), "{brief}");
    sandbox.refuses("report . --brief --json", &["cannot be used with"]);
    sandbox.refuses("report nowhere --brief", &["nowhere"]);
}
