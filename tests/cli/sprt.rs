//! Stored tests whose LLR was wrong, and what `--require` makes of forfeits.

use serde_json::{Value, json};

use crate::support::{Sandbox, json_lines};

/// Opens a stored test, and checks that it has all its games and the LLR of the reference.
fn open(sandbox: &Sandbox, name: &str, llr: f64) -> Value {
    let report = sandbox.json(&format!("report {name}"));
    let released = sandbox.read_json(&format!("{name}.json"));
    assert_eq!(report["pairings"][0]["pentanomial"], released["pairings"][0]["pentanomial"]);
    assert_eq!(sandbox.games(name), json_lines(&sandbox.read(&format!("{name}.jsonl"))));
    assert!((report["sprt"]["llr"].as_f64().unwrap() - llr).abs() < 1e-6, "{report}");
    report
}

#[test]
fn a_stored_test_that_passed_on_a_jump_of_the_llr_goes_on_and_fails() {
    let sandbox = Sandbox::with_fixtures("false-verdict");
    assert_eq!(sandbox.read_json("jump.json")["sprt"]["verdict"], "H1");
    let opened = open(&sandbox, "jump", -0.408_428);
    assert_eq!([&opened["sprt"]["verdict"], &opened["complete"]], [&Value::Null, &json!(false)]);

    sandbox.run("run jump.toml --out jump --require h1").expect(3, &["favour H0"]);
    sandbox.ok("run jump.toml --out afresh --require h0");
    assert_eq!(sandbox.games("jump"), sandbox.games("afresh"));
}

#[test]
fn a_stored_test_that_played_on_past_its_verdict_keeps_every_pair() {
    let sandbox = Sandbox::with_fixtures("false-verdict");
    assert_eq!(sandbox.json("run late.toml --out afresh")["sprt"]["pairs"], 21);
    let opened = open(&sandbox, "late", 7.811_606);
    assert_eq!([&opened["sprt"]["pairs"], &opened["complete"]], [&json!(26), &json!(true)]);
    assert_eq!(sandbox.json("run late.toml --out late --require h1")["sprt"], opened["sprt"]);
}

/// A test of the first of these engines. `weak` forfeits every game by an illegal move, except
/// that `strong` runs `fault` before the first move that it ever makes.
fn with_one_fault(engines: [&str; 2], fault: &str) -> Sandbox {
    let [first, second] = engines.map(|name| {
        let before = match name {
            "strong" => format!("[ -e faulted ] || {{ : > faulted; {fault}; }}"),
            _ => "[ $ply -lt 6 ] || move=e1e8".to_owned(),
        };
        format!(
            "[[engine]]\nname = '{name}'\ncommand = ['sh', 'mock.sh']\nprotocol = 'uci'\n\
             env.BEFORE = '{before}'\n"
        )
    });
    let sandbox = Sandbox::with(&format!(
        "game.kind = 'chess'\nschedule = {{ pairs = 6, concurrency = 1 }}\nlimit.nodes = 1\n\
         openings.file = 'book.txt'\nreferee.max_failures = 0\n\
         sprt = {{ elo0 = -200, elo1 = 200 }}\n{first}{second}"
    ));
    let opening = |file| format!("{file}2{file}3 {file}7{file}6 h2h3 h7h6\n");
    sandbox.write("book.txt", ['a', 'b', 'c', 'd', 'e', 'g'].map(opening).concat());
    sandbox.write("mock.sh", include_str!("mock.sh"));
    sandbox
}

#[test]
fn an_engine_that_forfeited_by_a_fault_does_not_meet_require_h1() {
    let faults = [
        ("exit 1", "games by a crash"),
        ("move=e1e8", "games by an illegal move"),
        ("head -c 200000000 /dev/zero", "games by breaking the protocol"),
    ];
    for (fault, cause) in faults {
        let sandbox = with_one_fault(["strong", "weak"], fault);
        let told = ["H1 was required. The test accepted it, but strong forfeited 1 of", cause];
        // The second time, the test is over and the forfeit is only in the store.
        for _ in 0..2 {
            sandbox.run("run t.toml --require h1").expect(3, &told);
        }
        assert_eq!(sandbox.json("run t.toml")["sprt"]["verdict"], "H1");
    }
}

#[test]
fn the_faults_that_count_are_the_challengers_wherever_the_file_lists_it() {
    let run = "run t.toml --require h1 --set schedule.against=weak";
    with_one_fault(["weak", "strong"], "exit 1").run(run).expect(3, &["but strong forfeited 1 of"]);
    with_one_fault(["weak", "strong"], ":").ok(run);
}

#[test]
fn require_overlooks_losses_on_time_and_the_forfeits_of_an_engine_that_need_not_pass() {
    let sandbox = with_one_fault(["strong", "weak"], "sleep 600");
    let report = sandbox.json("run t.toml --require h1 --set engine.strong.move_timeout=2s");
    assert_eq!(report["standings"][0]["forfeits"], json!({"time": 1}));
    assert!(report["standings"][1]["forfeits"]["illegal"].as_u64() > Some(0));

    with_one_fault(["weak", "strong"], ":").ok("run t.toml --require h0");
}

#[test]
fn a_test_ends_once_its_book_has_nothing_new_to_show() {
    let sandbox = Sandbox::new();
    let test = "match othello full-width mpc --depth 1 --sprt 0,5 --set openings.file=none";
    sandbox.ok(&format!("{test} --out run"));
    let report = sandbox.json("report run");
    assert_eq!(report["pairings"][0]["replays"], 30);
    assert!(report["complete"] == true && report["sprt"]["verdict"].is_null());
    assert!(report["verdict"].as_str().unwrap().contains("ran out of openings after 62 games"));
}
