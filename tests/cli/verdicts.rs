//! A verdict is never wrong, and says what it means.

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::{Value, json};

use crate::support::{JOUST, Sandbox, json_lines, wait_until};

fn text<'a>(report: &'a Value, key: &str) -> &'a str {
    report[key].as_str().unwrap()
}

fn has_note(report: &Value, wanted: &str) -> bool {
    report["notes"].as_array().unwrap().iter().any(|note| note.as_str().unwrap().contains(wanted))
}

#[test]
fn random_is_seldom_stronger_than_random_in_a_few_pairs() {
    let sandbox = Sandbox::new();
    let mut named = 0;
    for (seed, pairs) in (0..20).flat_map(|seed| [3, 5, 10].map(|pairs| (seed, pairs))) {
        let report =
            sandbox.json(&format!("match tictactoe random random --pairs {pairs} --seed {seed}"));
        let (pairing, verdict) = (&report["pairings"][0], text(&report, "verdict"));
        let excludes_even =
            pairing["score_low"].as_f64() > Some(0.5) || pairing["score_high"].as_f64() < Some(0.5);
        assert_eq!(
            [
                verdict.contains("is stronger"),
                !pairing["stronger"].is_null(),
                !verdict.contains("more pair")
            ],
            [excludes_even; 3],
            "{report}"
        );
        named += u32::from(excludes_even);
    }
    assert!(named <= 3, "{named} of 60");
}

#[test]
fn a_better_result_has_a_higher_bound() {
    let low = |counts| {
        Sandbox::new().json(&format!("stats --pentanomial {counts}"))["elo_low"].as_f64().unwrap()
    };
    assert!(low("0,0,0,1,2") < low("0,0,0,0,3") && low("0,0,0,0,3") < 0.0);
}

#[test]
fn the_difference_is_shown_whole_and_a_short_sweep_is_no_proof() {
    let sandbox = Sandbox::new();
    let report = sandbox.json("match tictactoe patient random --pairs 30 --out run");
    let elo = report["pairings"][0]["elo"].as_f64().unwrap();
    assert!((report["standings"][0]["elo"].as_f64().unwrap() - elo / 2.0).abs() < 1e-9);
    assert_eq!([&report["winner"], &report["pairings"][0]["stronger"]], ["patient"; 2]);
    for shown in [sandbox.ok("report run"), sandbox.read("run/report.html")] {
        assert!(
            shown.contains(&format!("{elo:+.1}")) && !shown.contains(&format!("{:.1}", elo / 2.0)),
            "{shown}"
        );
    }
    let sweep = sandbox.json("match othello random full-width:table_mb=1 --depth 3 --pairs 3");
    assert_eq!(
        sweep["verdict"],
        "After 6 games, full-width:table_mb=1 has scored 100% against random, but 3 pairs cannot rule out luck. \
         About 5 more pairs would probably settle it, if the difference is as measured. Each engine had a limit of depth 3."
    );
    assert_eq!(format!("{:.1}", sweep["pairings"][0]["elo_high"].as_f64().unwrap()), "153.5");
}

#[test]
fn a_round_robin_names_a_winner_only_when_it_has_one() {
    let sandbox = Sandbox::new();
    let level = sandbox.json("match tictactoe random random random --pairs 20");
    assert!(level["winner"].is_null() && !text(&level, "verdict").contains("stronger"), "{level}");
    let clear = sandbox.json("match tictactoe random patient random --pairs 20");
    assert!(
        clear["winner"] == "patient"
            && text(&clear, "verdict").contains("patient is stronger than each"),
        "{clear}"
    );
}

#[test]
fn an_sprt_says_first_whether_the_change_passed() {
    let sandbox = Sandbox::new();
    let verdict = |engines| {
        text(&sandbox.json(&format!("match tictactoe {engines} --sprt 0,50")), "verdict").to_owned()
    };
    let h0 = "H0 (a gain of at most 0 normalized Elo)";
    let h1 = "H1 (a gain of at least 50 normalized Elo)";
    let passed = verdict("patient random --set sprt.beta=0.07");
    assert!(passed.starts_with("patient passed the test against random after"), "{passed}");
    let reasons = format!(
        "favour {h1} over {h0}. The test's error rates are 5% for a false pass and 7% for a false \
         fail. patient is measured at +"
    );
    assert!(passed.contains(&reasons), "{passed}");
    let failed = verdict("random patient");
    assert!(failed.starts_with("random failed the test against patient after"), "{failed}");
    assert!(failed.contains(&format!("favour {h0} over {h1}.")), "{failed}");
    assert!(verdict("random random --pairs 4").contains("more pairs would probably settle it."));
}

#[test]
fn one_crash_does_not_make_replays_count() {
    let sandbox = Sandbox::with_fixtures("0.1.0/runs/repeats");
    let report = sandbox.json("run t.toml");
    assert!(text(&report, "verdict").contains("first forfeited 1 of 64 games (crash)"), "{report}");
    assert_eq!(
        [&report["sprt"]["verdict"], &report["sprt"]["pairs"], &report["pairings"][0]["replays"]],
        [&Value::Null, &json!(3), &json!(29)]
    );

    // The release accepted H1 on the same games.
    let stored = json_lines(&sandbox.read("games.jsonl"));
    let opened = sandbox.json("report finished");
    assert_eq!((&opened["games"], &opened["complete"]), (&json!(stored.len()), &json!(false)));
    assert_eq!((&opened["sprt"]["verdict"], &opened["sprt"]["pairs"]), (&Value::Null, &json!(3)));
    assert!(sandbox.json("run t.toml --out finished")["sprt"]["verdict"].is_null());
    // The games added to the release's also say that `full-width` has been revised since.
    let mut resumed = sandbox.games("finished");
    resumed.iter_mut().for_each(|game| drop(game.as_object_mut().unwrap().remove("revisions")));
    assert!(
        resumed.len() >= stored.len()
            && sandbox.games("logs/t").starts_with(&resumed[..stored.len()])
    );
}

#[test]
fn no_mean_margin_is_given_over_some_of_the_pairs() {
    let sandbox = Sandbox::new();
    let play = "match othello full-width:table_mb=1 mpc:table_mb=1 --depth 1 --pairs 12";
    let whole = sandbox.json(play);
    assert!(whole["pairings"][0]["margin"].is_f64() && whole["pairings"][0]["margins"] == 12);
    let cut = sandbox.json(&format!("{play} --set referee.resign.score=30 --out cut"));
    let with_margin = sandbox
        .games("cut")
        .chunks(2)
        .filter(|pair| pair.iter().all(|game| game["margin"].is_f64()))
        .count();
    assert!(
        (1..12).contains(&with_margin) && cut["pairings"][0]["margins"] == with_margin,
        "{cut}"
    );
    assert!(
        ["margin", "margin_low", "margin_high"].iter().all(|key| cut["pairings"][0][key].is_null())
    );
    assert!(
        has_note(&cut, &format!("{} of 12 pairs ended without a margin", 12 - with_margin)),
        "{cut}"
    );
    assert!(!sandbox.read("cut/report.html").contains("Margins of"));
}

#[test]
fn an_engine_that_always_forfeits_has_no_margin_and_the_verdict_says_why() {
    let sandbox = Sandbox::new();
    sandbox.write("mute.sh", "while read -r line; do echo '{}'; done");
    sandbox.write("mute.toml", "command = ['sh', 'mute.sh']\nprotocol = 'jsonl'");
    for game in ["othello", "go", "bridge", "krk", "chess", "tictactoe"] {
        for seats in ["swap", "first"] {
            let report = sandbox.json(&format!(
                "match {game} mute.toml random --pairs 2 --set schedule.seats={seats}"
            ));
            let (pairing, games) = (&report["pairings"][0], &report["games"]);
            assert!(pairing["margin"].is_null() && pairing["margins"] == 0, "{report}");
            assert!(
                text(&report, "verdict")
                    .ends_with(&format!("mute forfeited {games} of {games} games (protocol).")),
                "{report}"
            );
        }
    }
}

#[test]
fn a_threshold_in_the_wrong_unit_draws_a_warning() {
    let sandbox = Sandbox::new();
    for (game, rule, warning) in [
        (
            "chess",
            "resign.score=600",
            "600 pawns, so no evaluation will reach it; for 600 centipawns, write 6",
        ),
        ("krk", "draw.score=10", "10 pawns, so games that are being won"),
        ("othello", "resign.score=65", "65 discs"),
        ("go:size=5", "resign.score=50", "50 points"),
        ("bridge", "draw.score=400", "400 points"),
        ("tictactoe", "resign.score=2", "2 wins"),
    ] {
        let play = format!(
            "match {game} random random --pairs 1 --set referee.move_limit=2 --set referee.{rule}"
        );
        sandbox.refuses(&format!("{play} --strict --out refused"), &["in strict mode", warning]);
        assert!(!sandbox.path("refused").exists());
        sandbox.run(&play).expect(0, &["warning: the `score` of", warning]);
    }
    sandbox.ok("match chess random random --pairs 1 --strict --set referee.resign.score=6 --set referee.draw.score=0.1");
}

/// A GTP engine that lists these further commands, accepts everything, passes and logs what it is sent.
fn with_gtp_engine(commands: &str) -> Sandbox {
    let sandbox = Sandbox::with(
        "game.kind = 'go'\nschedule.pairs = 1\nreferee.move_limit = 4\n\
         engine = [{ name = 'e', command = ['sh', 'e.sh'], protocol = 'gtp' }, { bot = 'random' }]",
    );
    sandbox.write("e.sh", format!(
        "while read -r line; do echo \"$line\" >> sent.log; case $line in\n\
         list_commands) printf '= time_settings {commands}\\n\\n';;\ngenmove*) printf '= pass\\n\\n';;\n\
         quit) exit;;\n*) printf '=\\n\\n';; esac; done"
    ));
    sandbox
}

#[test]
fn a_gtp_engine_is_sent_its_limit_or_the_user_is_told() {
    let plain = with_gtp_engine("");
    plain.ok("run t.toml --strict");
    plain.ok("run t.toml --strict --set limit.move_time=2s --out seconds");
    for (limit, key) in
        [("nodes=9", "`nodes`"), ("depth=2", "`depth`"), ("move_time=500ms", "`move_time`")]
    {
        let warning = format!("the engine `e` will not be told its limit on {key}");
        plain.run(&format!("check t.toml --set limit.{limit}")).expect(0, &[&warning]);
        plain.refuses(
            &format!("run t.toml --strict --set limit.{limit} --out refused"),
            &[&warning],
        );
    }
    plain.refuses(
        "run t.toml --strict --set referee.resign.score=20",
        &["`e` (gtp) gives no score", "`resign` needs both"],
    );

    let katago = with_gtp_engine("kata-set-param");
    katago.ok("run t.toml --strict");
    assert!(
        !katago.read("sent.log").contains("kata-set-param"),
        "the default limit is for built-in bots"
    );
    katago.ok("run t.toml --strict --set limit.nodes=9 --set limit.move_time=900ms --out limited");
    assert!(
        katago
            .read("sent.log")
            .contains("kata-set-param maxVisits 9\nkata-set-param maxTime 0.9\n")
    );
    let leela = with_gtp_engine("lz-setoption");
    leela.ok("run t.toml --strict --set limit.nodes=9");
    assert!(leela.read("sent.log").contains("lz-setoption name visits value 9\n"));
}

#[test]
fn a_bot_served_over_gtp_searches_as_deep_as_the_file_says() {
    let sandbox = Sandbox::new();
    sandbox.write("served.toml", format!("command = ['{JOUST}', 'engine', 'othello', '--bot', 'full-width', '--protocol', 'gtp']\nprotocol = 'gtp'"));
    let moves = |engine| {
        sandbox.ok(&format!(
            "match othello {engine} mpc --depth 2 --pairs 1 --strict --out run-{engine}"
        ));
        sandbox
            .games(&format!("run-{engine}"))
            .iter()
            .map(|game| game["moves"].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(moves("served.toml"), moves("full-width"));
}

#[test]
fn a_pick_that_does_not_win_its_confirmation_is_not_recommended() {
    // These values differ far less than eight pairs can show, so every pick is luck.
    let sandbox = Sandbox::with(
        "game.kind = 'tictactoe'\nschedule.pairs = 8\ntune.options.bias = { from = 0.1, to = 0.4, step = 0.1 }\n\
         engine = [{ bot = 'fallible', options = { attention = 0.5, bias = 0.25 } }, { bot = 'random' }]",
    );
    let kept: Vec<bool> = (0..8)
        .map(|seed| {
            let report = sandbox.json(&format!("tune t.toml --set seed={seed} --out {seed}"));
            let keeps = report["confirmation"]["score"].as_f64() <= Some(0.5);
            assert_eq!(
                report["recommended"],
                if keeps { json!({"bias": 0.25}) } else { report["best"].clone() }
            );
            assert_ne!(report["best"]["bias"], 0.25);
            assert_eq!(
                text(&report, "verdict").starts_with("Keep the starting values"),
                keeps,
                "{report}"
            );
            assert!(
                sandbox
                    .read(&format!("{seed}/best.toml"))
                    .contains(&format!("bias = {}\n", report["recommended"]["bias"]))
            );
            keeps
        })
        .collect();
    assert!(kept.contains(&true) && kept.contains(&false), "{kept:?}");
}

#[test]
fn a_run_shows_its_score_as_it_goes_and_its_standings_at_ctrl_c() {
    let sandbox = Sandbox::new();
    let command = "match tictactoe random random --sprt 0,0.01 --pairs 1000000000 --out run";
    let file = |name| std::fs::File::create(sandbox.path(name)).unwrap();
    let mut run = crate::support::Running(
        sandbox.command(command).stdout(file("out")).stderr(file("err")).spawn().unwrap(),
    );
    wait_until("it shows a score", || sandbox.read("err").contains("W-D-L"));
    kill(Pid::from_raw(run.0.id() as i32), Signal::SIGINT).unwrap();
    assert_eq!(run.0.wait().unwrap().code(), Some(130));
    let err = sandbox.read("err");
    for wanted in [
        "games expected",
        ", Elo ",
        " to ",
        "LLR",
        "to resume, run: joust match tictactoe random random --sprt",
    ] {
        assert!(err.contains(wanted), "no {wanted:?} in {err}");
    }
    assert_eq!(sandbox.read("out"), sandbox.ok("report run"));
}
