//! What a tuning says of its result, and the bundled tunings of ProbCut's threshold.

use serde_json::Value;

use crate::support::{Sandbox, project, wait_until};

const SHORT: &str = "--set schedule.pairs=2 --set tune.confirmation_pairs=2";

fn notes(report: &Value) -> String {
    report["notes"].to_string()
}

/// An engine's cuts per game: those tried, and those made.
fn cuts(report: &Value, engine: &str) -> Option<[f64; 2]> {
    let mut standings = report["standings"].as_array().unwrap().iter();
    let measures = &standings.find(|own| own["engine"] == engine).unwrap()["measures"];
    Some([measures["cuts tried"].as_f64()?, measures["cuts made"].as_f64()?])
}

#[test]
fn the_standings_show_whether_probcut_had_anything_to_cut() {
    let sandbox = Sandbox::with(
        "game.kind = 'othello'\nlimit.depth = 5\nschedule.pairs = 1\nengine = [\n\
         { name = 'bold', bot = 'probcut', options = { s = 0, d = 2, t = 0, table_mb = 1 } },\n\
         { name = 'never', bot = 'probcut', options = { s = 0, d = 2, t = inf, table_mb = 1 } },\n\
         { name = 'idle', bot = 'probcut', options.table_mb = 1 },\n\
         { bot = 'mpc', options.table_mb = 1 }, { bot = 'full-width', options.table_mb = 1 }]",
    );
    // Games that are cut short have counts too.
    for flags in ["--out whole", "--out short --set referee.move_limit=10"] {
        let report = sandbox.json(&format!("run t.toml {flags}"));
        // At a threshold of 0 nearly every try cuts, and at an infinite one none does.
        let [tried, made] = cuts(&report, "bold").unwrap();
        assert!(0.9 * tried < made && made <= tried, "{tried}, {made}");
        let [tried, made] = cuts(&report, "never").unwrap();
        assert!(tried > 10.0 && made == 0.0);
        let [tried, made] = cuts(&report, "mpc").unwrap();
        assert!(0.0 < made && made < tried);
        assert_eq!([cuts(&report, "idle"), cuts(&report, "full-width")], [Some([0.0; 2]), None]);
        assert!(!notes(&report).contains("own statistics"));
    }
    assert!(sandbox.ok("report whole").contains("cuts made  cuts tried"));
}

#[test]
fn the_bundled_tunings_make_cuts_and_say_when_they_are_too_short() {
    let sandbox = Sandbox::new();
    for name in ["tune-t", "tune-t-model", "tune-t-round-robin"] {
        assert!(sandbox.ok(&format!("tune {name} {SHORT}")).contains("cuts made"), "{name}");
        let report = sandbox.json(&format!("report logs/{name}"));
        assert!(cuts(&report, "probcut (tuned)").unwrap()[1] > 100.0, "{name}");
    }
    let report = sandbox.json("report logs/tune-t-model");
    assert!(
        notes(&report).contains("t is not determined") && !notes(&report).contains("probably lies")
    );
    let needed = report["undetermined"]["t"].as_u64().unwrap();
    assert!(needed >= 4 && notes(&report).contains("pairs would probably settle it"), "{report}");
}

#[test]
fn a_run_of_an_earlier_tune_t_opens_and_the_new_file_says_what_to_do() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "earlier/tune-t.toml",
        "game.kind = 'othello'\nlimit.nodes = 100\nengine = [{ bot = 'probcut' }, { bot = 'full-width' }]\n\
         tune.options.t = { from = 0.5, to = 2.5, step = 1 }",
    );
    let earlier = sandbox.json(&format!("tune earlier/tune-t.toml {SHORT}"));
    sandbox.refuses("tune tune-t", &["logs/tune-t holds a run that differs", "bundled", "--out"]);
    assert_eq!(sandbox.json("report logs/tune-t"), earlier);
}

#[test]
fn a_pick_that_does_worse_than_promised_is_named() {
    let sandbox = Sandbox::with(
        "game.kind = 'othello'\nlimit.depth = 1\nschedule.pairs = 30\n\
         openings = { file = 'book.txt', order = 'sequential' }\n\
         engine = [{ bot = 'probcut', options.table_mb = 1 }, { bot = 'random' }]\n\
         tune = { method = 'model', options.t.values = [1, 2, 3] }",
    );
    let book = std::fs::read_to_string(project("engines/othello/data/book.txt")).unwrap();
    let lines = |range: std::ops::Range<usize>| Vec::from_iter(book.lines())[range].join("\n");
    sandbox.write("book.txt", lines(0..60));
    assert!(!notes(&sandbox.json("tune t.toml --out alike")).contains("promised"));

    // The openings that are kept back have one move left, so that skill does not count in them.
    let decided = (0..30).map(|n| format!("-O{}{} X\n", "X".repeat(62 - n), "O".repeat(n)));
    sandbox.write("book.txt", format!("{}\n{}", lines(0..30), String::from_iter(decided)));
    for (method, measure, figure) in [("model", "score", "50.0%"), ("sweep", "margin", "+0.00")] {
        let flags =
            format!("--set tune.method={method} --set tune.measure={measure} --out {method}");
        let notes = notes(&sandbox.json(&format!("tune t.toml {flags}")));
        let due = format!(
            "clearly worse on unused openings than the search promised: its {measure} against \
             random was {figure}"
        );
        assert!(notes.contains(&due), "{notes}");
    }
}

#[test]
fn openings_are_called_unused_only_where_some_were_kept_back() {
    let sandbox = Sandbox::with(
        "game.kind = 'othello'\nlimit.depth = 1\nopenings.file = 'book.txt'\n\
         engine = [{ bot = 'probcut', options.table_mb = 1 }]\ntune.options.t.values = [1, 2]",
    );
    for (book, folder, has_unused) in [("f5d6", "one", false), ("f5d6\nf5f6", "two", true)] {
        sandbox.write("book.txt", book);
        sandbox.ok(&format!("tune t.toml {SHORT} --out {folder}"));
        let page = sandbox.read(&format!("{folder}/report.html"));
        assert_eq!(page.contains("on unused openings"), has_unused, "{book}");
    }
}

#[test]
fn a_long_tuning_soon_says_how_long_it_will_take() {
    let sandbox = Sandbox::new();
    let log = sandbox.path("log");
    let _running =
        sandbox.start_logged("tune tune-t --set schedule.pairs=1000000 --concurrency 1", &log);
    wait_until("the time is told", || sandbox.read("log").contains("games will take about"));
}

#[test]
fn ends_that_are_clearly_worse_are_not_said_to_be_possibly_the_best() {
    let sandbox = Sandbox::with(
        "game.kind = 'tictactoe'\nopenings.random_moves = 2\nreferee.max_failures = 0\nschedule.pairs = 12\n\
         tune = { method = 'round-robin', options.t.values = [0, 1, 2, 3, 4], confirmation_pairs = 1 }\n\
         [[engine]]\nname = 'e'\ncommand = ['sh', 'bot.sh', '{t}']\noptions.t = 0\n\
         env.BEFORE = 'case $1 in 0|4) move=none;; esac'",
    );
    sandbox.write("bot.sh", include_str!("bot.sh"));
    let notes = notes(&sandbox.json("tune t.toml"));
    assert!(notes.contains("not determined: 0 and 4 are clearly worse than the pick"), "{notes}");
    assert!(!notes.contains("no effect"), "{notes}");
}
