//! Runs during which engines are rebuilt, joust is paused, bots hang, or resources are short.

use std::collections::BTreeSet;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use joust::{Plan, Registry, Run};
use joust_core::{Bot, BotSpec, Decision, Game, Request};
use nix::sys::signal::Signal;
use serde_json::json;

use crate::misbehaving::{against_mock, any_survivor, endings, play};
use crate::store::{exit_status, send};
use crate::support::{JOUST, Outcome, Sandbox, wait_until};

/// Makes the mock wait in its fifth game, until there is a file `go`.
const WAITS: &str = "env.BEFORE = '[ $ply -gt 1 ] || { echo >> begun; \
    [ $(wc -l < begun) != 5 ] || { touch waiting; until [ -e go ]; do sleep 0.05; done; }; }'";

#[test]
fn an_engine_that_is_rebuilt_stops_the_run_and_none_of_its_games_is_stored() {
    let old = include_str!("mock.sh");
    let new = old.replace("move=$1", "move=a2a5");
    for restart in [true, false] {
        let sandbox = against_mock(&format!("{WAITS}\nrestart = {restart}"));
        let command = "run t.toml --set schedule.pairs=8";
        let mut run = sandbox.start_logged(command, &sandbox.path("err"));
        wait_until("the engine waits", || sandbox.path("waiting").exists());
        sandbox.write("built", &new);
        std::fs::rename(sandbox.path("built"), sandbox.path("mock.sh")).unwrap();
        sandbox.write("go", "");
        assert_eq!(exit_status(&mut run), Some(1));
        let err = sandbox.read("err");
        assert!(
            err.contains("`bad`, argument 1: ") && err.contains("mock.sh has changed"),
            "{err}"
        );
        assert!(err.contains("Put the old file back"), "{err}");
        assert_eq!(endings(&sandbox.games("logs/t")), ["normal"; 4]);
        sandbox.write("mock.sh", old);
        sandbox.ok(command);
        assert_eq!(endings(&sandbox.games("logs/t")), ["normal"; 16]);
    }
}

#[test]
fn a_file_that_is_changed_and_put_back_within_a_pair_leaves_no_trace() {
    let sandbox = against_mock(
        "restart = true\nenv.BEFORE = '[ -e swapped ] || { touch swapped; cp mock.sh old; mv new mock.sh; }'",
    );
    let new =
        "mv old mock.sh\n".to_owned() + &sandbox.read("mock.sh").replace("move=$1", "move=a2a5");
    sandbox.write("new", new);
    sandbox.run("run t.toml --strict").expect(0, &[]);
    assert_eq!(endings(&sandbox.games("logs/t")), ["normal"; 2]);
    assert!(!sandbox.path("new").exists() && !sandbox.path("old").exists());
}

#[test]
fn a_game_in_which_joust_was_paused_is_played_again() {
    for limit in ["limit.move_time = '2s'", "move_timeout = '2s'"] {
        let sandbox = against_mock(&format!("{WAITS}\n{limit}"));
        let mut run = sandbox
            .start_logged("run t.toml --set schedule.pairs=6 --strict", &sandbox.path("err"));
        wait_until("the engine waits", || sandbox.path("waiting").exists());
        send(&run, Signal::SIGSTOP);
        sandbox.write("go", "");
        std::thread::sleep(Duration::from_millis(2500));
        send(&run, Signal::SIGCONT);
        assert_eq!(exit_status(&mut run), Some(0), "{}", sandbox.read("err"));
        assert_eq!(endings(&sandbox.games("logs/t")), ["normal"; 12]);
    }
}

#[test]
fn a_bad_figure_beside_a_legal_move_is_a_warning() {
    let sandbox = Sandbox::with(
        "game.kind = 'tictactoe'\nschedule.pairs = 1\nengine = [\
        { name = 'bot', command = ['sh', 'bot.sh'], protocol = 'jsonl' }, { bot = 'random' }]",
    );
    let bot = r#"while read -r line; do
        move=${line#*legal_moves\":[\"}
        printf '{"move": "%s", FIGURES}\n' "${move%%\"*}"
    done"#;
    for (number, (figures, warning, expected)) in [
        (r#""nodes": 12.0, "score": 1"#, None, json!([12, 1.0])),
        (
            r#""nodes": 12, "score": NaN"#,
            Some("bot sent a `score` that is ignored: `NaN`"),
            json!([12, null]),
        ),
        (
            r#""nodes": -3, "score": 0.5, "depth": "deep""#,
            Some("`nodes` that is ignored: `-3`"),
            json!([null, 0.5]),
        ),
        (r#""nodes": 1e999, "score": -Infinity, "mate": [1]"#, Some("`mate`"), json!([null, null])),
    ]
    .into_iter()
    .enumerate()
    {
        sandbox.write("bot.sh", bot.replace("FIGURES", figures));
        let run = sandbox.run(&format!("run t.toml --out {number}")).expect(0, warning.as_slice());
        assert_eq!(run.err.contains("warning"), warning.is_some(), "{}", run.err);
        let games = crate::support::json_lines(&sandbox.ok(&format!("export {number} --figures")));
        assert_eq!(endings(&games), ["normal"; 2]);
        let first = &games[0]["figures"][0];
        assert_eq!(json!([first["nodes"], first["score"]]), expected, "{figures}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_child_in_a_session_of_its_own_does_not_outlive_the_run() {
    let escapes = "env.AT_START = 'setsid sleep 600 > /dev/null 2>&1 & echo $! >> pids; sleep 0.2'";
    let sandbox = against_mock(escapes);
    play(&sandbox, "");
    wait_until("the children of a finished run are gone", || !any_survivor(&sandbox));

    let sandbox = against_mock(&format!("{escapes}\nenv.BEFORE = 'touch thinking; sleep 600'"));
    let run = sandbox.start("run t.toml");
    wait_until("the engine thinks", || sandbox.path("thinking").exists());
    assert!(any_survivor(&sandbox));
    drop(run);
    wait_until("the children of a killed run are gone", || !any_survivor(&sandbox));
}

/// Thinks until it is told to stop, or if it is deaf, until it is mended.
struct Endless {
    mended: Option<&'static AtomicBool>,
}

impl<G: Game> Bot<G> for Endless {
    fn choose(&mut self, _: &G::View, request: &Request) -> Decision<G::Move> {
        while !self.mended.unwrap_or(request.stop).load(Ordering::Relaxed) {
            std::thread::sleep(Duration::from_millis(2));
        }
        Decision::resign()
    }
}

#[test]
fn a_bot_that_never_returns_forfeits_if_it_can_be_stopped_and_otherwise_stops_the_run() {
    static MENDED: AtomicBool = AtomicBool::new(false);
    let package = joust_othello::package()
        .bot(BotSpec::new("obedient", "", |_, _| Ok(Endless { mended: None })))
        .bot(BotSpec::new("deaf", "", |_, _| Ok(Endless { mended: Some(&MENDED) })));
    let (registry, sandbox) = (Registry::builtin().with(package), Sandbox::new());
    sandbox.write("book.txt", "f5d6\n");
    let run = |folder: &str, engine: &str| {
        let text = format!(
            "game.kind = 'othello'\nschedule.pairs = 1\nopenings.file = {:?}\nengine = [{{ {engine} }}, {{ bot = 'random' }}]",
            sandbox.path("book.txt")
        );
        Run::new(Plan::from_text(&registry, text, &[]).unwrap()).folder(sandbox.path(folder)).play()
    };
    for (folder, limit) in
        [("timed", "limit.move_time = '10ms'"), ("untimed", "move_timeout = '100ms'")]
    {
        run(folder, &format!("bot = 'obedient', {limit}")).unwrap();
        assert_eq!(endings(&sandbox.games(folder)), ["time"; 2]);
    }

    let error = run("deaf", "bot = 'deaf', move_timeout = '100ms'").unwrap_err();
    let told = ["the bot `deaf` did not move within 100", "position: ", "moves: f5 d6"];
    assert!(
        matches!(error, joust::Error::Stopped { .. })
            && told.iter().all(|text| error.to_string().contains(text)),
        "{error}"
    );
    assert_eq!(sandbox.stored("deaf"), 0);
    MENDED.store(true, Ordering::Relaxed);
    assert!(run("deaf", "bot = 'deaf'").unwrap().figures.complete);
}

#[test]
fn the_limit_on_open_files_is_raised_or_the_run_is_refused_before_it_plays() {
    // Each engine waits for all the others, so that they are alive at once.
    let sandbox = against_mock(
        "env.BEFORE = 'touch in-{slot}; set -- in-*; while [ $# -lt 12 ]; do sleep 0.2; set -- in-*; done'",
    );
    let limited = |limit: &str| {
        let script = format!(
            "ulimit {limit}; exec \"$0\" run t.toml --concurrency 12 --set schedule.pairs=12"
        );
        Outcome::of(Command::new("sh").args(["-c", &script, JOUST]).current_dir(sandbox.path("")))
    };
    limited("-n 64").expect(2, &["a concurrency of 12", "the limit is 64", "--concurrency 2"]);
    assert!(!sandbox.path("in-0").exists());
    limited("-Sn 64").expect(0, &[]);
    assert_eq!(endings(&sandbox.games("logs/t")), ["normal"; 24]);
}

#[test]
fn each_concurrent_game_has_its_slot_in_arguments_and_environment() {
    let sandbox = against_mock(
        "env = { GPU = 'gpu{slot}', AT_START = 'echo $1 $GPU >> slots', \
        BEFORE = 'until [ $(sort -u slots | wc -l) = 3 ] && [ $(wc -l < slots) = 4 ]; do sleep 0.05; done' }",
    );
    sandbox.write(
        "t.toml",
        sandbox.read("t.toml").replacen("'mock.sh'", "'mock.sh', '--device={slot}'", 1),
    );
    play(&sandbox, "--concurrency 3 --set schedule.pairs=3");
    let slots = sandbox.read("slots");
    let expected = ["--device=0 gpu0", "--device=1 gpu1", "--device=2 gpu2"];
    assert_eq!(slots.lines().collect::<BTreeSet<_>>(), expected.into());
}

#[test]
fn a_round_robin_of_twelve_reuses_its_engines() {
    let engine = |number| {
        format!(
            "[[engine]]\nname = 'e{number}'\ncommand = ['sh', 'mock.sh']\nprotocol = 'uci'\n\
             env.AT_START = 'echo $$ >> pids; alive=0; for pid in $(cat pids); do \
             kill -0 $pid 2> /dev/null && alive=$((alive + 1)); done; echo $alive >> alive'\n"
        )
    };
    let engines: String = (0..12).map(engine).collect();
    let sandbox = Sandbox::with(&format!(
        "game.kind = 'chess'\nschedule = {{ pairs = 2, concurrency = 1 }}\nopenings.plies = 0\nlimit.nodes = 1\n{engines}"
    ));
    sandbox.write("mock.sh", include_str!("mock.sh"));
    let games = play(&sandbox, "");
    let pairings = (0..12).flat_map(|one| {
        (one + 1..12).map(move |other| json!([format!("e{one}"), format!("e{other}")]))
    });
    assert!(
        games.iter().step_by(2).map(|game| game["players"].clone()).eq(pairings.cycle().take(132))
    );
    // Release 0.1.0 starts 110, and keeps up to 8 idle beside the 2 of a game.
    let starts = sandbox.read("pids").lines().count();
    assert!(starts <= 55, "{starts}");
    assert!(sandbox.read("alive").lines().all(|alive| alive.parse::<u32>().unwrap() <= 10));
}

#[test]
fn options_whose_names_differ_only_in_odd_characters_each_get_a_curve() {
    let sandbox = against_mock("");
    let declared = "option name a/b type spin default 1 min 1 max 2\\noption name a_b type spin default 1 min 1 max 2\\nuciok";
    sandbox.write("mock.sh", sandbox.read("mock.sh").replace("uciok", declared));
    let range = "{ from = 1, to = 2, step = 1 }";
    let tune = format!("[tune]\noptions = {{ 'a/b' = {range}, a_b = {range} }}\n");
    sandbox.write("t.toml", sandbox.read("t.toml") + &tune);
    sandbox.ok("run t.toml");
    assert!(sandbox.read("logs/t/score-a_b.svg").contains("a/b"));
    assert!(sandbox.read("logs/t/score-a_b-2.svg").contains("a_b"));
}
