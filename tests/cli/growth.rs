//! Runs whose engines change: round-robins, gauntlets, leagues and folders of entrants.

use serde_json::{Value, json};

use crate::resume::interrupt_until_done;
use crate::support::Sandbox;

/// A tournament of `fallible` players, each named after how often in ten it pays attention.
fn field(schedule: &str, players: &[u32]) -> String {
    let engine = |tenths: &u32| {
        format!(
            "[[engine]]\nname = 'p{tenths}'\nbot = 'fallible'\noptions.attention = 0.{tenths}\n"
        )
    };
    format!(
        "game.kind = 'tictactoe'\nschedule = {{ {schedule} }}\n{}",
        players.iter().map(engine).collect::<String>()
    )
}

/// A run's games without their numbers, in a fixed order.
fn unnumbered(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let game = |game: Value| {
        json!([game["players"], game["seed"], game["opening"], game["moves"], game["score"]])
            .to_string()
    };
    let mut games: Vec<String> = sandbox.games(folder).into_iter().map(game).collect();
    games.sort();
    games
}

/// Runs a changed file, checks that every stored game stays as it is, and gives the new ones.
fn grow(sandbox: &Sandbox, tournament: &str) -> Vec<Value> {
    let timed = || {
        sandbox
            .ok("export logs/t --figures")
            .lines()
            .map(|line| {
                let game: Value = serde_json::from_str(line).unwrap();
                json!([game["pair"], game["players"], game["moves"], game["figures"]])
            })
            .collect::<Vec<_>>()
    };
    let before = timed();
    sandbox.write("t.toml", tournament);
    sandbox.ok("run t.toml");
    assert!(timed().starts_with(&before));
    sandbox.games("logs/t").split_off(before.len())
}

fn plays(game: &Value, engine: &str) -> bool {
    game["players"].as_array().unwrap().contains(&json!(engine))
}

pub(crate) fn standing<'a>(report: &'a Value, engine: &str) -> &'a Value {
    report["standings"]
        .as_array()
        .unwrap()
        .iter()
        .find(|standing| standing["engine"] == engine)
        .unwrap()
}

fn widest(report: &Value) -> f64 {
    let playing = report["standings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|standing| standing["retired"] == false);
    let figures = playing
        .map(|standing| ["elo_low", "elo", "elo_high"].map(|key| standing[key].as_f64().unwrap()));
    figures.map(|[low, elo, high]| (elo - low).max(high - elo)).fold(0.0, f64::max)
}

#[test]
fn a_ninth_engine_plays_only_its_own_pairings() {
    for (format, new_games) in [("round-robin", 8 * 6), ("gauntlet", 6)] {
        let schedule = format!("pairs = 3, format = '{format}'");
        let sandbox = Sandbox::with(&field(&schedule, &[1, 2, 3, 4, 6, 7, 8, 9]));
        sandbox.ok("run t.toml");
        let added = grow(&sandbox, &field(&schedule, &[1, 2, 3, 4, 5, 6, 7, 8, 9]));
        assert!(added.len() == new_games && added.iter().all(|game| plays(game, "p5")));
        for pairs in [3, 4] {
            sandbox.ok(&format!("run t.toml --set schedule.pairs={pairs}"));
            sandbox.ok(&format!("run t.toml --set schedule.pairs={pairs} --out fresh"));
            assert_eq!(unnumbered(&sandbox, "logs/t"), unnumbered(&sandbox, "fresh"));
        }
    }
}

#[test]
fn a_removed_engine_keeps_its_games_and_can_come_back() {
    let sandbox = Sandbox::with(&field("pairs = 2", &[1, 5, 9]));
    sandbox.ok("run t.toml");
    let added = grow(&sandbox, &field("pairs = 4", &[9, 1]));
    assert!(added.len() == 4 && !added.iter().any(|game| plays(game, "p5")));
    let report = sandbox.json("report logs/t");
    assert_eq!(
        [&standing(&report, "p5")["games"], &standing(&report, "p5")["retired"]],
        [&json!(8), &json!(true)]
    );
    assert_eq!(sandbox.json("rate logs/t")["pairings"], report["pairings"]);
    assert_eq!(grow(&sandbox, &field("pairs = 4", &[5, 9, 1])).len(), 8);
    sandbox.write("whole.toml", field("pairs = 4", &[1, 5, 9]));
    sandbox.ok("run whole.toml");
    assert_eq!(unnumbered(&sandbox, "logs/t"), unnumbered(&sandbox, "logs/whole"));
}

#[test]
fn pairs_that_finished_early_and_pairs_that_are_repaired_fit_a_grown_run() {
    let sandbox = Sandbox::with(&field("pairs = 4", &[1, 5, 9]));
    sandbox.ok("run t.toml");
    let change = |statements| {
        rusqlite::Connection::open(sandbox.path("logs/t/games.sqlite"))
            .unwrap()
            .execute_batch(statements)
            .unwrap()
    };
    // As a kill leaves it while pair 4 is still in play.
    change(
        "UPDATE run SET counted = 4; DELETE FROM pairs WHERE pair = 4; DELETE FROM games WHERE pair = 4; DELETE FROM moves WHERE id / 65536 = 4",
    );
    sandbox.write("t.toml", field("pairs = 4", &[1, 5, 7, 9]));
    sandbox.ok("run t.toml");
    assert_eq!(sandbox.games_logged("logs/t"), 2 * (12 + 1 + 12));
    sandbox.ok("run t.toml --out fresh");
    assert_eq!(unnumbered(&sandbox, "logs/t"), unnumbered(&sandbox, "fresh"));
    change("UPDATE games SET termination = 'x' WHERE pair IN (1, 20)");
    sandbox.ok("run t.toml --repair");
    assert_eq!(unnumbered(&sandbox, "logs/t"), unnumbered(&sandbox, "fresh"));
}

#[test]
fn runs_of_the_release_can_be_grown() {
    for (name, folder) in [
        ("gauntlet", "finished"),
        ("gauntlet", "stopped"),
        ("go", "finished"),
        ("bridge", "stopped"),
    ] {
        let sandbox = Sandbox::with_fixtures(&format!("0.1.0/runs/{name}"));
        let mut file: toml::Table = sandbox.read("t.toml").parse().unwrap();
        file["engine"].as_array_mut().unwrap().push(
            toml::toml! { name = "new"
            bot = "random" }
            .into(),
        );
        sandbox.write("t.toml", file.to_string());
        let stored = sandbox.stored(folder);
        sandbox.ok(&format!("run t.toml --out {folder}"));
        sandbox.ok("run t.toml --out fresh");
        let games = sandbox.games(folder);
        assert!(
            games.len() == sandbox.stored("fresh")
                && !games[..stored].iter().any(|game| plays(game, "new")),
            "{name}"
        );
    }
}

#[test]
fn a_league_ends_at_its_precision_with_the_same_games_however_it_is_played() {
    let sandbox = Sandbox::with(&field("format = 'league', precision = 25", &[0, 3, 6, 9]));
    let report = sandbox.json("run t.toml --concurrency 1");
    assert!((20.0..=25.0).contains(&widest(&report)), "{report}");
    interrupt_until_done(&sandbox, "run t.toml", "stopped");
    assert_eq!(sandbox.games("stopped"), sandbox.games("logs/t"));

    let capped = sandbox.json("run t.toml --set schedule.pairs=30 --out capped");
    assert!(
        capped["games"] == 60 && capped["notes"].to_string().contains("played all its `pairs`"),
        "{capped}"
    );
    sandbox.ok("run t.toml --out capped");
    assert_eq!(sandbox.games("capped"), sandbox.games("logs/t"));

    assert!(
        !grow(&sandbox, &field("format = 'league', precision = 20", &[0, 1, 2, 3, 6, 9]))
            .is_empty()
    );
    let finer = sandbox.json("report logs/t");
    assert!(widest(&finer) <= 20.0 && finer["anchor"] == report["anchor"], "{finer}");
    sandbox.run("run t.toml").expect(0, &["nothing is left to play"]);
}

#[test]
fn a_league_of_engines_that_never_vary_ends_with_its_book() {
    let sandbox = Sandbox::with(
        "game.kind = 'othello'\nschedule.format = 'league'\nopenings.file = 'book.txt'\nlimit.depth = 1\nengine = [\n\
         { bot = 'full-width', options.table_mb = 1 }, { bot = 'mpc', options.table_mb = 1 }]",
    );
    sandbox.write("book.txt", "f5d6\nf5f6\nf5f4\n");
    let report = sandbox.json("run t.toml");
    assert!(
        report["games"].as_u64() < Some(100)
            && report["pairings"][0]["effective_pairs"] == 3.0
            && report["notes"].to_string().contains("the openings are used up"),
        "{report}"
    );
}

#[test]
fn a_resubmission_enters_a_league_as_a_new_version() {
    let sandbox = Sandbox::with(
        "game.kind = 'tictactoe'\nschedule = { format = 'league', precision = 70 }\nengines.dir = 'entrants'",
    );
    sandbox.write("entrants/ada.toml", "bot = 'fallible'\noptions.attention = 0.2");
    sandbox.write("entrants/bo/engine.toml", "bot = 'fallible'\noptions.attention = 0.5");
    sandbox.write("entrants/bo/src/log.py", "first");
    sandbox.write("entrants/cy.TOML", "bot = 'random'");
    sandbox.write("entrants/._ada.toml", "\0");
    sandbox.write("entrants/late/notes.txt", "");
    sandbox.run("run t.toml").expect(0, &["late has no engine.toml"]);
    let tournament = sandbox.read("t.toml");
    for left_behind in ["__pycache__/bot.pyc", "bot.log", "logs/1.txt", ".pytest_cache/x"] {
        sandbox.write(&format!("entrants/bo/{left_behind}"), "");
    }
    assert_eq!(grow(&sandbox, &tournament).len(), 0);

    sandbox.write("entrants/bo/src/log.py", "second");
    sandbox.write("entrants/ada.toml", "bot = 'fallible'");
    let added = grow(&sandbox, &tournament);
    assert!(!added.is_empty() && !added.iter().any(|game| plays(game, "ada") || plays(game, "bo")));
    let report = sandbox.json("report logs/t");
    let retired = |report: &Value, names: [&str; 5]| {
        names.map(|name| standing(report, name)["retired"] == true)
    };
    let names = ["ada", "ada#2", "bo", "bo#2", "cy"];
    assert_eq!(retired(&report, names), [true, false, true, false, false]);
    assert!(names.iter().all(|name| standing(&report, name)["elo"].is_f64()));
    assert_eq!(grow(&sandbox, &tournament).len(), 0);

    sandbox.write("entrants/bo/src/log.py", "first");
    grow(&sandbox, &tournament);
    let report = sandbox.json("report logs/t");
    assert_eq!(retired(&report, names), [true, false, false, true, false]);
    sandbox.write("games.jsonl", sandbox.ok("export logs/t"));
    let rated = sandbox.json("rate games.jsonl --out ratings");
    for name in names {
        let gap = |list: &Value| {
            standing(list, name)["elo"].as_f64().unwrap()
                - standing(list, "cy")["elo"].as_f64().unwrap()
        };
        assert!((gap(&rated) - gap(&report)).abs() < 1e-6, "{rated}");
    }
    assert_eq!(sandbox.json("rate logs/t")["anchor"], report["anchor"]);
    assert!(["ratings", "logs/t"].iter().all(|folder| {
        sandbox.read(&format!("{folder}/report.html")).contains("Rating by version")
    }));
    sandbox.refuses("rate games.jsonl --out logs/t", &["holds a run"]);
}

#[test]
fn bad_changes_are_refused_and_leave_the_run_as_it_was() {
    for schedule in ["pairs = 2", "format = 'league', pairs = 6"] {
        let sandbox = Sandbox::with(&field(schedule, &[1, 5, 9]));
        sandbox.ok("run t.toml");
        let stored = std::fs::read(sandbox.path("logs/t/games.sqlite")).unwrap();
        sandbox.write("t.toml", field(schedule, &[1, 5, 7, 9]));
        sandbox.write("empty/readme.txt", "");
        sandbox.write("twice/a.toml", "bot = 'random'");
        sandbox.write("twice/a/engine.toml", "bot = 'random'");
        sandbox.write("taken/p1.toml", "bot = 'random'");
        for (setting, cause) in [
            ("limit.nodes=9", "limit.nodes was"),
            ("limit.nodes=9 --set engine.p1.options.attention=0.2", "limit.nodes was"),
            ("game.size=3", "settings.size was 4"),
            ("schedule.format=swiss", "schedule.format was"),
            ("engines.dir=empty", "empty holds no engine"),
            ("engines.dir=missing", "cannot read the folder missing"),
            ("engines.dir=twice", "two entrants are named `a`"),
            ("engines.dir=taken", "two engines are named `p1`"),
            ("rating.anchor=p1#2", "unknown engine `p1#2`"),
        ] {
            sandbox.refuses(&format!("run t.toml --set {setting}"), &[cause]);
        }
        sandbox.write("t.toml", field(schedule, &[2, 3]));
        sandbox.refuses("run t.toml", &["differs from this one"]);
        assert!(std::fs::read(sandbox.path("logs/t/games.sqlite")).unwrap() == stored);
    }
    let sandbox = Sandbox::with(&field("pairs = 2", &[1, 5]));
    sandbox.ok("run t.toml");
    sandbox.refuses("run t.toml --set engine.p1.options.attention=0.2", &["attention was 0.1"]);
    sandbox.refuses("run t.toml --set schedule.precision=9", &["only with `format = \"league\"`"]);
    sandbox.refuses(
        "match tictactoe bayes random --set schedule.format=league",
        &["a league needs `frozen = true`"],
    );
}

#[test]
fn a_list_is_pinned_to_known_ratings() {
    let sandbox = Sandbox::with(&field("pairs = 20", &[1, 5, 9]).replace("'p5'", "'t=5'"));
    let elo = |list: &Value| {
        ["p1", "t=5", "p9"]
            .map(|name| (standing(list, name)["elo"].as_f64().unwrap() * 1e3).round() / 1e3)
    };
    let plain = elo(&sandbox.json("run t.toml --set rating.anchor=t=5"));
    assert_eq!(elo(&sandbox.json("rate logs/t --anchor t=5")), plain);
    let shifted = elo(&sandbox.json("rate logs/t --anchor t=5=2150"));
    assert!(
        shifted.iter().zip(plain).all(|(shifted, plain)| (shifted - plain - 2150.0).abs() < 0.01)
    );
    let pinned = elo(&sandbox.json("rate logs/t --anchor p1=1000 --anchor p9=1400"));
    assert!(pinned[0] == 1000.0 && pinned[2] == 1400.0 && (1000.0..1400.0).contains(&pinned[1]));
    assert_eq!(elo(&sandbox.json("run t.toml --set rating.anchors={p1=1000,p9=1400}")), pinned);
    assert_eq!(elo(&sandbox.json("rate logs/t")), pinned);
    assert_eq!(sandbox.ok("report logs/t").matches(" anchor ").count(), 2);
    sandbox.refuses("rate logs/t --anchor p1=strong", &["`strong` is not a rating"]);
    sandbox.refuses("rate logs/t --anchor p2=100", &["unknown engine `p2`"]);
    sandbox.refuses("rate logs/t --anchor p1=1 --anchor p1=2", &["twice"]);
}

#[test]
fn a_folder_of_runs_is_listed_newest_first_with_links() {
    let sandbox = Sandbox::new();
    for folder in ["b<i>#1", "a", "c"] {
        sandbox.ok(&format!("match tictactoe random patient --pairs 2 --out logs/{folder}"));
    }
    sandbox.write(
        "logs/broken/games.sqlite",
        "This is no database, but it is long enough to be read as one.",
    );
    sandbox.write("logs/study/table-1.csv", "");
    std::fs::remove_file(sandbox.path("logs/a/report.html")).unwrap();
    let runs = sandbox.json("report logs")["runs"].clone();
    assert_eq!(
        [0, 1, 2, 3].map(|run| runs[run]["folder"].as_str().unwrap()),
        ["c", "a", "b<i>#1", "broken"]
    );
    assert_eq!(
        [&runs[0]["engines"], &runs[0]["games"]],
        [&json!(["random", "patient"]), &json!(4)]
    );
    assert!(
        runs[0]["verdict"] == sandbox.json("report logs/c")["verdict"]
            && runs[3]["error"].is_string()
            && runs[4].is_null()
    );
    let index = sandbox.read("logs/index.html");
    assert!(
        index.contains("href=\"b%3Ci%3E%231/report.html?home\"") && !index.contains("b<i>"),
        "{index}"
    );
    assert!(sandbox.path("logs/a/report.html").exists());
    assert!(sandbox.ok("report logs --out site").contains("random, patient"));
    assert!(
        sandbox.read("site/index.html") == index && sandbox.path("site/c/report.html").exists()
    );
    sandbox.refuses("report logs --pair 1", &["--pair"]);
    sandbox.refuses("report logs/study", &["holds no run"]);
}
