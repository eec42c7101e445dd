//! No engine can hurt a run. Each test sets a misbehaving mock against a sound one.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::{Sandbox, project, wait_until};

/// A match of one pair from the standard position. `keys` are added to the first engine's table.
pub(crate) fn against_mock(keys: &str) -> Sandbox {
    let sandbox = Sandbox::with(&format!(
        "game.kind = 'chess'\nschedule = {{ pairs = 1, concurrency = 1 }}\nopenings.plies = 0\nlimit.nodes = 1\n\
         [[engine]]\nname = 'bad'\ncommand = ['sh', 'mock.sh']\nprotocol = 'uci'\n{keys}\n\
         [[engine]]\nname = 'good'\ncommand = ['sh', 'mock.sh']\nprotocol = 'uci'\n"
    ));
    sandbox.write("mock.sh", include_str!("mock.sh"));
    sandbox
}

/// Plays the match, and gives the games.
pub(crate) fn play(sandbox: &Sandbox, flags: &str) -> Vec<Value> {
    sandbox.ok(&format!("run t.toml {flags}"));
    sandbox.games("logs/t")
}

pub(crate) fn endings(games: &[Value]) -> Vec<&str> {
    games.iter().map(|game| game["termination"].as_str().unwrap()).collect()
}

fn standing_of_bad(sandbox: &Sandbox) -> Value {
    let report = sandbox.json("report logs/t");
    report["standings"].as_array().unwrap().iter().find(|it| it["engine"] == "bad").unwrap().clone()
}

/// Whether any process is left of those whose numbers the mock wrote down.
pub(crate) fn any_survivor(sandbox: &Sandbox) -> bool {
    let is_alive = |pid| {
        std::fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z"))
    };
    let pids = sandbox.read("pids");
    assert!(!pids.trim().is_empty(), "the mock wrote down no process");
    pids.split_whitespace().any(is_alive)
}

#[test]
fn an_engine_that_cannot_start_is_found_before_the_first_game() {
    let faults = [
        (
            "env.AT_START = 'echo no network file >&2; exit 3'",
            ["exit status: 3", "stderr: no network file"],
        ),
        (
            "env.AT_START = 'echo loading >&2; sleep 60'\nstartup_timeout = '1s'",
            ["`startup_timeout`", "stderr: loading"],
        ),
        ("options.Hsah = 1", ["`Hsah`", "did you mean `Hash`"]),
        ("options.Hash = -1", ["`Hash`", "from 1 to 64"]),
    ];
    for (keys, texts) in faults {
        let sandbox = against_mock(keys);
        sandbox.refuses("run t.toml", &texts);
        assert!(!sandbox.path("logs").exists());
    }
    against_mock("").refuses(
        "run t.toml --set engine.bad.command=no-such-engine",
        &["`no-such-engine` was not found"],
    );
    against_mock("env.BEFORE = 'move=e2e5'").refuses("check t.toml", &["trial move", "e2e5"]);
}

#[test]
fn a_slow_start_is_off_the_clock() {
    let sandbox =
        against_mock("env.AT_START = 'sleep 2'\nlimit.clock = '1.5'\nstartup_timeout = '60s'");
    assert_eq!(endings(&play(&sandbox, "")), ["normal"; 2]);
}

#[test]
fn a_crash_forfeits_one_game_and_the_engine_is_restarted() {
    for moment in ["BEFORE", "AFTER"] {
        let sandbox = against_mock(&format!(
            "env.{moment} = '[ -e crashed ] || {{ touch crashed; kill -SEGV $$; }}'"
        ));
        let games = play(&sandbox, "");
        assert_eq!((endings(&games), &games[0]["score"]), (vec!["crash", "normal"], &json!(0.0)));
        assert_eq!(standing_of_bad(&sandbox)["forfeits"], json!({"crash": 1}));
    }
}

#[test]
fn an_engine_that_fails_in_game_after_game_stops_a_run_that_can_resume() {
    let sandbox = against_mock("env.BEFORE = '[ -e mended ] || exit 1'");
    sandbox
        .run("run t.toml --set schedule.pairs=40")
        .expect(1, &["bad forfeited 10 games in a row", "resumes"]);
    assert_eq!(sandbox.stored("logs/t"), 10);
    sandbox.run("run t.toml --out strict --strict").expect(1, &["strict", "crash"]);
    sandbox.write("mended", "");
    assert_eq!(endings(&play(&sandbox, "--set schedule.pairs=40"))[10..], ["normal"; 70]);
}

#[test]
fn silence_and_endless_chatter_meet_a_deadline_under_any_limit() {
    for behaviour in ["sleep 600", "yes info nodes 1"] {
        for limit in ["limit.clock = '0.1'", "move_timeout = '200ms'"] {
            let (sandbox, started) =
                (against_mock(&format!("env.BEFORE = '{behaviour}'\n{limit}")), Instant::now());
            assert_eq!(endings(&play(&sandbox, "")), ["time"; 2]);
            assert!(
                started.elapsed() < Duration::from_secs(30),
                "it waited for the default time-out"
            );
        }
    }
}

#[test]
fn a_late_answer_is_a_loss_on_time_and_never_reaches_the_next_game() {
    let sandbox = against_mock(
        "limit.move_time = '1s'\nenv.BEFORE = '[ -e late ] || { touch late; sleep 3; move=a2a3; }'",
    );
    assert_eq!(endings(&play(&sandbox, "")), ["time", "normal"]);
}

#[test]
#[cfg(target_os = "linux")]
fn floods_leave_memory_and_logs_bounded() {
    let floods = [
        ("yes info string flood | head -n 1000000", "normal"),
        ("yes flood | head -c 200000000 >&2", "normal"),
        ("head -c 200000000 /dev/zero", "protocol"),
    ];
    for (flood, ending) in floods {
        let sandbox = against_mock(&format!(
            "env.BEFORE = '[ -e flooded ] || {{ touch flooded; {flood}; }}'"
        ));
        let peak = sandbox.start("run t.toml").peak_mib();
        assert_eq!(endings(&sandbox.games("logs/t")), [ending, "normal"]);
        assert!(peak < 100.0 && sandbox.read("logs/t/joust.log").len() < 10_000, "{peak} MiB");
    }
}

#[test]
fn banners_crlf_and_bad_utf8_do_no_harm() {
    let sandbox = against_mock(
        r#"env = { END = '\r', AT_START = 'printf "Mock \377\376 1.0\r\n\r\n"', BEFORE = 'printf "info string \303\n"' }"#,
    );
    let games = play(&sandbox, "--set referee.transcript=true");
    assert_eq!((endings(&games), &games[0]["moves"][0]), (vec!["normal"; 2], &json!("g1f3")));
    let transcript = sandbox.read("logs/t/transcript.log");
    assert!(transcript.contains("bad < go nodes 1") && transcript.contains("bad > bestmove g1f3"));
}

#[test]
fn no_process_outlives_its_run() {
    let leaves_a_child = "env.AT_START = 'sleep 600 & echo $$ $! >> pids'";
    let sandbox = against_mock(leaves_a_child);
    play(&sandbox, "");
    wait_until("the engines of a finished run are gone", || !any_survivor(&sandbox));

    let sandbox =
        against_mock(&format!("{leaves_a_child}\nenv.BEFORE = 'touch thinking; sleep 600'"));
    let run = sandbox.start("run t.toml");
    wait_until("the engine thinks", || sandbox.path("thinking").exists());
    assert!(any_survivor(&sandbox));
    drop(run);
    wait_until("the engines of a killed run are gone", || !any_survivor(&sandbox));
}

#[test]
fn engines_are_reused_unless_they_ask_for_a_restart() {
    let starts = |restart| {
        let sandbox =
            against_mock(&format!("env.AT_START = 'echo $$ >> pids'\nrestart = {restart}"));
        play(&sandbox, "--set schedule.pairs=3");
        sandbox.read("pids").lines().count()
    };
    // One start is the check before the run.
    assert_eq!([starts(false), starts(true)], [2, 7]);
}

#[test]
fn a_program_is_found_from_its_file_and_a_changed_one_is_refused() {
    let sandbox = against_mock("");
    for folder in ["old", "new"] {
        sandbox.write(
            &format!("{folder}/engine.toml"),
            "command = ['./engine']\nprotocol = 'uci'\nenv.AT_START = 'touch ran'",
        );
        std::os::unix::fs::symlink(
            project("tests/cli/mock.sh"),
            sandbox.path(&format!("{folder}/engine")),
        )
        .unwrap();
    }
    sandbox.ok(
        "match chess old/engine.toml new/engine.toml --pairs 1 --set openings.plies=0 --out run",
    );
    let page = sandbox.read("run/report.html");
    assert!(["old", "new"].iter().all(|it| page.contains(&format!("{it}/engine ("))
        && sandbox.path(&format!("{it}/ran")).exists()));

    play(&sandbox, "");
    sandbox.write("mock.sh", sandbox.read("mock.sh") + "# a new build\n");
    sandbox.refuses(
        "run t.toml --set schedule.pairs=2",
        &["engine `bad`, argument 1: the file has other contents"],
    );
}

#[test]
fn a_forgiven_overrun_is_counted_and_the_clock_sent_is_never_zero() {
    let lenient = "--set referee.time_margin=20s";
    let sandbox = against_mock(
        "limit.clock = '0.1'\nenv.BEFORE = 'echo $rest >> clocks; [ $ply -gt 1 ] || sleep 0.3'",
    );
    assert_eq!(endings(&play(&sandbox, lenient)), ["normal"; 2]);
    assert!(
        sandbox.read("clocks").starts_with("wtime 100 btime 100 winc 0 binc 0\nwtime 1 btime 1 ")
    );

    let sandbox = against_mock("limit.move_time = '100ms'\nenv.BEFORE = 'sleep 0.101'");
    assert_eq!(endings(&play(&sandbox, lenient)), ["normal"; 2]);
    assert_eq!(standing_of_bad(&sandbox)["overruns"], 8);
}

#[test]
fn castling_onto_the_rook_is_taken_with_a_warning_and_passed_on_in_standard_form() {
    let sandbox = against_mock("env.BEFORE = 'move=e1h1'");
    sandbox.write("castle.epd", "4k1n1/8/8/8/8/8/8/4K2R w K -\n");
    let flags =
        "--set openings.file=castle.epd --set schedule.seats=first --set referee.transcript=true";
    sandbox.run(&format!("run t.toml {flags}")).expect(0, &["bad wrote `e1h1` for `e1g1`"]);
    assert!(
        sandbox
            .read("logs/t/transcript.log")
            .contains("good < position fen 4k1n1/8/8/8/8/8/8/4K2R w K - 0 1 moves e1g1\n")
    );
}

#[test]
fn illegal_and_garbled_moves_are_told_apart() {
    for (text, ending) in [("e2e5", "illegal"), ("what", "protocol")] {
        let games = play(&against_mock(&format!("env.BEFORE = 'move={text}'")), "");
        assert_eq!(endings(&games), [ending; 2]);
        assert!(games[0]["reason"].as_str().unwrap().contains(text));
    }
}

#[test]
fn adjudication_and_the_move_limit_record_their_rule() {
    let ending = |score, rule: &str| {
        let games = play(
            &against_mock(&format!("env.BEFORE = 'echo info depth 1 score cp {score}'")),
            &format!("--set referee.{rule}"),
        );
        (
            endings(&games)[0].to_owned(),
            games[0]["score"].as_f64().unwrap(),
            games[0]["moves"].as_array().unwrap().len(),
        )
    };
    assert_eq!(
        ending(-900, "resign={score=5,moves=2,two_sided=false}"),
        ("adjudicated".to_owned(), 0.0, 3)
    );
    assert_eq!(ending(-900, "resign={score=5,moves=2}"), ("normal".to_owned(), 0.5, 8));
    assert_eq!(
        ending(5, "draw={score=0.1,moves=1,after=4,two_sided=false}"),
        ("adjudicated".to_owned(), 0.5, 5)
    );
    assert_eq!(ending(0, "move_limit=2"), ("move-limit".to_owned(), 0.5, 2));
}

#[test]
fn a_crash_at_one_tuned_value_is_recorded_with_both_sides_values() {
    let sandbox = against_mock("env.BEFORE = '[ $hash != 3 ] || exit 1'");
    let games =
        play(&sandbox, "--set tune={method='round-robin',options.Hash={from=2,to=4,step=1}}");
    let crashed = games.iter().find(|game| game["termination"] == "crash").unwrap();
    assert_eq!(crashed["options"], json!([{"Hash": 2}, {"Hash": 3}]));
    assert_eq!(sandbox.json("report logs/t")["candidates"][1]["score"], 0.0);
}

#[test]
fn a_pinned_engine_has_one_cpu() {
    let sandbox = against_mock("env.BEFORE = 'grep Cpus_allowed_list /proc/$$/status > cpus'");
    play(&sandbox, "--set referee.pin=true");
    assert!(
        sandbox.read("cpus").trim_start_matches("Cpus_allowed_list:").trim().parse::<u32>().is_ok()
    );
}
