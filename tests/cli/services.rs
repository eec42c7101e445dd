//! Bots that call a service: `retry`, and `referee.illegal_retries`.

use serde_json::{Value, json};

use crate::support::{Sandbox, json_lines, wait_until};

/// A game of `a`, which runs a script ahead of each answer to `move`, against its `twin`.
fn with_bot(before: &str, lines: &str) -> Sandbox {
    let sandbox = Sandbox::with(&format!(
        "game.kind = 'tictactoe'\nopenings.file = 'none'\nschedule.pairs = 1\n{lines}\nengine = [
            {{ name = 'a', command = ['sh', 'bot.sh'], protocol = 'jsonl', env = {{ LOG = 'a.log', BEFORE = '. ./before.sh' }} }},
            {{ name = 'twin', command = ['sh', 'bot.sh'], protocol = 'jsonl' }},
        ]"
    ));
    sandbox.write("before.sh", format!("asked=$((asked + 1)); answer=\n{before}"));
    sandbox.write("bot.sh", include_str!("bot.sh"));
    sandbox
}

fn standing(sandbox: &Sandbox, arguments: &str) -> Value {
    let report = sandbox.json(arguments);
    report["standings"].as_array().unwrap().iter().find(|own| own["engine"] == "a").unwrap().clone()
}

fn requests(sandbox: &Sandbox) -> Vec<Value> {
    let messages = json_lines(&sandbox.read("a.log")).into_iter();
    messages.filter(|message| message["type"] == "move").collect()
}

#[test]
fn a_bot_that_is_rate_limited_plays_as_its_twin_does_and_loses_no_time() {
    // The attempt and the wait are each longer than a move may take.
    let limited = r#"if [ $asked = 2 ]; then sleep 2; answer='{"retry": 3.5}'; fi
        if [ $asked = 3 ]; then sleep 2; answer='{"retry": 0}'; fi"#;
    let sandbox = with_bot(limited, "limit.move_time = '3s'");
    let own = standing(&sandbox, "run t.toml --strict");
    assert_eq!(
        [&own["retries"], &own["score"], &own["forfeits"]],
        [&json!(2), &json!(0.5), &json!({})]
    );
    assert!(own["seconds_per_move"].as_f64() < Some(0.25), "{own}");
    let asked = requests(&sandbox);
    assert!(asked[1] == asked[2] && asked[2] == asked[3] && asked[3] != asked[4]);
    assert!(sandbox.ok("report logs/t").contains("retries"));
}

#[test]
fn a_service_that_stays_away_stops_the_run_without_a_forfeit() {
    for (seconds, flags) in [("0.01", "--set referee.retry_timeout=200ms"), ("1e300", "")] {
        let sandbox = with_bot(&format!(r#"[ -f back ] || answer='{{"retry": {seconds}}}'"#), "");
        sandbox
            .run(&format!("run t.toml {flags}"))
            .expect(1, &["a would put off", "retry_timeout"]);
        sandbox.write("back", "");
        assert_eq!(standing(&sandbox, "run t.toml")["forfeits"], json!({}));
    }
}

#[test]
fn a_wait_to_retry_can_be_interrupted() {
    let sandbox = with_bot(r#"touch waiting; answer='{"retry": 3000}'"#, "");
    let mut run = sandbox.start("run t.toml");
    wait_until("the bot waits", || sandbox.path("waiting").exists());
    let id = nix::unistd::Pid::from_raw(run.0.id() as i32);
    nix::sys::signal::kill(id, nix::sys::signal::SIGINT).unwrap();
    wait_until("the run ends", || run.0.try_wait().unwrap().is_some());
    assert_eq!(run.0.wait().unwrap().code(), Some(130));
}

#[test]
fn a_retry_forfeits_in_a_contest_or_if_it_is_no_time() {
    for (seconds, lines, reason) in [
        ("1", "contest.sandbox = false", "a contest does not allow"),
        ("-1", "", "must be a number of seconds"),
        (r#""soon""#, "", "must be a number of seconds"),
    ] {
        let sandbox = with_bot(&format!(r#"answer='{{"retry": {seconds}}}'"#), lines);
        assert_eq!(standing(&sandbox, "run t.toml")["forfeits"], json!({"protocol": 2}));
        assert!(sandbox.games("logs/t")[0]["reason"].as_str().unwrap().contains(reason));
    }
}

#[test]
fn an_illegal_move_is_asked_for_again_as_often_as_the_file_allows() {
    let clumsy = r#"case $((asked % 3)) in
        1) answer='{"move": "I think b2", "nodes": 100}';;
        2) answer='{"move": "z9", "nodes": 10}';;
        0) answer="{\"move\": \"$move\", \"nodes\": 1}";;
        esac"#;
    let sandbox = with_bot(clumsy, "");
    let own = standing(&sandbox, "run t.toml --strict --set referee.illegal_retries=2");
    // The first side wins with its fifth move, so each engine makes nine in all.
    assert_eq!(
        [&own["illegal_retries"], &own["nodes"], &own["score"]],
        [&json!(18), &json!(999), &json!(0.5)]
    );
    let rejected: Value = requests(&sandbox)[..4].iter().map(|it| it["rejected"].clone()).collect();
    assert_eq!(rejected, json!([null, "I think b2", "z9", null]));
    let report = sandbox.ok("report logs/t");
    assert!(report.contains("illegal retries") && report.contains("999"), "{report}");

    let own = standing(&sandbox, "run t.toml --set referee.illegal_retries=1 --out once");
    assert_eq!([&own["illegal_retries"], &own["score"]], [&json!(2), &json!(0.0)]);
    sandbox.refuses("run t.toml", &["illegal_retries"]);
}

#[test]
fn an_illegal_move_costs_its_time_and_earns_no_increment() {
    let slow = r#"if [ $asked = 1 ]; then sleep 0.3; answer='{"move": "z9"}'; fi"#;
    let sandbox = with_bot(slow, "limit.clock = '100+50'\nreferee.illegal_retries = 1");
    sandbox.ok("run t.toml --strict");
    let clocks = Vec::from_iter(
        requests(&sandbox).iter().map(|it| it["limit"]["clock_ms"].as_u64().unwrap()),
    );
    assert!((50_000..=clocks[0] - 300).contains(&clocks[1]), "{clocks:?}");
    assert!((clocks[1]..=clocks[1] + 50_001).contains(&clocks[2]), "{clocks:?}");
}
