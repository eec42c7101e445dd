//! Bridge through the binary.

use serde_json::{Value, json};

use crate::support::{Sandbox, json_lines, shared};

const BOARD: &str = r#"[Board "1"]
[Deal "N:A32.AQ5.5432.432 T98.T98.QJT9.876 KQJ54.J76..AQJT9 76.K432.AK876.K5"]
[Declarer "S"]
[Contract "4S"]
[Play "W"]
DA D2 D9 S4
S6 S2 S8 SK
*
"#;

fn tournament(first: &str, second: &str, rest: &str) -> String {
    let engines = format!("[[engine]]\nbot = '{first}'\n[[engine]]\nbot = '{second}'\n");
    format!("[game]\nkind = 'bridge'\ntricks = 6\n{engines}{rest}")
}

#[test]
fn a_match_is_scored_in_imps_and_survives_pbn() {
    let rest = "name = '<b>\"a\"]'\n[schedule]\npairs = 150";
    let sandbox = Sandbox::with(&tournament("monte-carlo", "risky", rest));
    let pairing = sandbox.json("run t.toml")["pairings"][0].clone();
    assert!(pairing["margin_low"].as_f64().unwrap() > 0.0, "{pairing}");
    let margin = |game: &Value| game["margin"].as_f64().unwrap() as i32;
    let games = sandbox.games("logs/t");
    let imps: i32 =
        games.chunks(2).map(|it| joust_bridge::imps(margin(&it[0]) - margin(&it[1]))).sum();
    assert!((pairing["margin"].as_f64().unwrap() - f64::from(imps) / 150.0).abs() < 1e-9);
    let report = sandbox.ok("report logs/t");
    assert!(report.contains("IMPs") && report.contains("tricks lost defending"), "{report}");

    sandbox.write("games.pbn", sandbox.ok("export logs/t --format pbn"));
    let rated = sandbox.json("rate games.pbn")["pairings"][0].clone();
    assert_eq!((&rated["engines"], &rated["margin"]), (&pairing["engines"], &pairing["margin"]));
    let players = json_lines(&sandbox.ok("study bridge-styles games.pbn --json"));
    assert_eq!(
        (&players[0]["player"], &players[0]["class"]),
        (&json!("<b>\"a\"]"), &json!("risky"))
    );
}

#[test]
fn a_learner_plays_the_same_at_any_concurrency_and_reports_its_belief() {
    let sandbox = Sandbox::with(&tournament("modelling", "conservative", "[schedule]\npairs = 20"));
    sandbox.ok("run t.toml --concurrency 1 --out one");
    sandbox.ok("run t.toml --concurrency 3 --out three --set schedule.pairs=10");
    let report = sandbox.json("run t.toml --concurrency 3 --out three");
    assert_eq!(sandbox.games("one"), sandbox.games("three"));
    assert!(report["beliefs"].to_string().contains("[\"conservative\",20,"), "{report}");
}

#[test]
fn boards_come_from_pbn_and_a_bad_one_is_refused_with_file_and_line() {
    let rest = "[schedule]\npairs = 1\n[openings]\nfile = 'boards.pbn'";
    let sandbox = Sandbox::with(&tournament("double-dummy", "risky", rest));
    for (right, wrong, place, cause) in [
        ("A32.", "AK2.", "boards.pbn:2", "SK is dealt twice"),
        ("A32.", "A3.", "boards.pbn:2", "lacks S2"),
        ("4S", "8S", "boards.pbn:4", "impossible"),
        ("S6 S2", "H2 S2", "boards.pbn:7", "revoke"),
    ] {
        sandbox.write("boards.pbn", BOARD.replace(right, wrong));
        for command in ["run t.toml", "solve bridge boards.pbn", "study bridge-styles boards.pbn"] {
            sandbox.refuses(command, &[place, cause]);
        }
    }
    sandbox.write("boards.pbn", BOARD);
    assert!(sandbox.ok("run t.toml").contains("oracle"));
    let game = &sandbox.games("logs/t")[0];
    assert_eq!((&game["opening"][4], game["moves"].as_array().unwrap().len()), (&json!("SK"), 24));
}

/// A sandbox with the games of a match in `games.pbn`.
fn with_games(arguments: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("match {arguments} --out run"));
    sandbox.write("games.pbn", sandbox.ok("export run --format pbn"));
    sandbox
}

#[test]
fn a_replay_finds_the_styles_of_players_who_have_them() {
    let sandbox = with_games("bridge conservative risky --pairs 150");
    let printed = sandbox.ok("study bridge-replay games.pbn --samples 8 --out study");
    for finding in [
        "300 records: 300 with names and play, 290 fit to replay",
        "held-out cards better than `one set of rules`",
    ] {
        assert!(printed.replace('\n', " ").contains(finding), "{printed}");
    }
    // Knowing exactly how the defenders chose their cards should lose fewer tricks than not knowing.
    let table = sandbox.read("study/table-1.csv");
    let worse = |row| table.lines().nth(row).unwrap().split(',').nth(3).unwrap().parse::<u32>();
    assert!(worse(2).unwrap() < worse(1).unwrap(), "{table}");
    assert!(sandbox.read("study/chart-2.svg").contains("bits saved"));
    let on = |threads| {
        sandbox.ok(&format!("study bridge-replay games.pbn --games 9 --json --threads {threads}"))
    };
    assert_eq!(on(1), on(3));
}

#[test]
fn no_replay_beats_perfect_play_against_perfect_defence() {
    let sandbox = with_games("bridge:tricks=6 double-dummy double-dummy --pairs 40");
    let study = "study bridge-replay games.pbn --tricks 6 --samples 2 --defence double-dummy";
    let rows = json_lines(&sandbox.ok(&format!("{study} --json")));
    assert!(rows.iter().all(|row| row["better"] == 0), "{rows:?}");
    assert!(rows[0]["worse"] != 0 && rows[0]["imps"].as_f64() < Some(0.0), "{rows:?}");
    assert_eq!((&rows[4]["declarer"], &rows[4]["worse"]), (&json!("all double dummy"), &json!(0)));
}

#[test]
fn a_replay_says_what_its_games_lack() {
    let sandbox = with_games("bridge conservative risky --pairs 3");
    sandbox.refuses("study bridge-replay games.pbn", &["0 of the 6 games", "--earlier"]);
    sandbox.ok("study bridge-replay games.pbn --earlier 2");
    sandbox.write("nameless.pbn", BOARD);
    sandbox.refuses("study bridge-replay nameless.pbn", &["names and play"]);
}

#[test]
fn solve_prints_tables() {
    let sandbox = Sandbox::new();
    sandbox.write("deals.txt", "# A finesse\nS:32... K6... AQ... 54...\n");
    let solved = sandbox.json("solve bridge deals.txt");
    assert_eq!(solved["deal"], "N:AQ... 54... 32... K6...");
    assert_eq!(solved["tricks"]["NT"], json!({"N": 2, "E": 0, "S": 2, "W": 1}));
    let text = sandbox.ok("solve bridge deals.txt");
    assert!(text.lines().any(|it| it.split_whitespace().eq(["NT", "2", "0", "2", "1"])), "{text}");
    sandbox.write("deals.txt", "\nN:AQ... 54... 32... K...\n");
    sandbox.refuses("solve bridge deals.txt", &["deals.txt:2", "West 1"]);
}

#[test]
fn a_trained_ordering_changes_no_answer() {
    let sandbox = Sandbox::new();
    sandbox.ok("train bridge --deals 20 --tricks 5 --epochs 2 --out order.bin");
    sandbox.write("deals.txt", "N:A32.AQ.54. T9.T9.QJ.8 KQ.J7..AQJ 7.K4.AK.K5");
    let solved = sandbox.ok("solve bridge deals.txt");
    assert_eq!(sandbox.ok("solve bridge deals.txt --weights order.bin"), solved);
    sandbox.write("order.bin", "joust bridge ordering 9\n");
    sandbox.refuses("solve bridge deals.txt --weights order.bin", &["order.bin", "format 1"]);
}

#[test]
fn the_bundled_tournaments_run() {
    for name in ["bridge", "bridge-alpha-mu", "bridge-full", "bridge-modelling"] {
        let report =
            Sandbox::new().json(&format!("run {name} --set schedule.pairs=2 --set game.tricks=5"));
        assert_eq!(report["complete"], true);
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn championship_players_are_classified_and_their_boards_played() {
    let sandbox =
        Sandbox::with(&tournament("conservative", "risky", "[openings]\nfile = 'real.pbn'"));
    std::fs::copy(shared("bridge/championships-pavlicek.pbn"), sandbox.path("real.pbn")).unwrap();
    let study = sandbox.ok("study bridge-styles real.pbn");
    assert!(study.contains("7632 records: 7485 with play, and 20 passed out"), "{study}");
    assert!(study.contains("Balicki") && study.contains("conservative") && study.contains("risky"));
    assert_eq!(sandbox.json("run t.toml --set schedule.pairs=20")["games"], 40);
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_games_of_an_online_qualifier_are_replayed() {
    let sandbox = Sandbox::new();
    std::fs::copy(shared("bridge/online-qualifier-2021.pbn"), sandbox.path("real.pbn")).unwrap();
    let rows = json_lines(&sandbox.ok("study bridge-replay real.pbn --games 20 --json"));
    assert!(rows.len() == 5 && rows.iter().all(|row| row["games"] == 20), "{rows:?}");
}
