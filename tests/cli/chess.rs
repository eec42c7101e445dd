//! Refereeing, recording and books in chess.

use serde_json::{Value, json};

use crate::programs::write_script;
use crate::support::{Sandbox, project, shared};

/// Writes `./NAME`, a UCI engine that shuffles its knights, and runs `before` ahead of each move.
pub(crate) fn write_mock(sandbox: &Sandbox, name: &str, before: &str) {
    let mock = project("tests/cli/mock.sh");
    let before = shlex::try_quote(before).unwrap();
    write_script(sandbox, name, &format!("BEFORE={before} exec sh '{}'", mock.display()));
}

fn endings(sandbox: &Sandbox, folder: &str) -> Vec<Value> {
    sandbox.games(folder).iter().map(|game| json!([game["score"], game["termination"]])).collect()
}

#[test]
fn a_flag_that_falls_against_a_bare_king_is_a_draw() {
    let sandbox = Sandbox::new();
    write_mock(&sandbox, "slow", "sleep 60");
    sandbox.write("book.epd", "4k3/8/8/8/8/8/8/R3K3 w - -\n4k3/p7/8/8/8/8/8/R3K3 w - -");
    let report = sandbox.json(
        "match chess ./slow random --move-time 10ms --openings book.epd --pairs 2 --out run \
         --set schedule.seats=first --set openings.order=sequential",
    );
    assert_eq!(endings(&sandbox, "run"), [json!([0.5, "time"]), json!([0.0, "time"])]);
    let opponent = &report["standings"][0];
    assert_eq!(opponent["engine"], "random");
    assert!(!opponent["forfeits"].to_string().contains('1'), "{opponent}");
}

#[test]
fn an_illegal_variation_is_a_warning() {
    let sandbox = Sandbox::new();
    write_mock(&sandbox, "dev", "echo info depth 2 score cp 1 pv $move e2e5");
    write_mock(
        &sandbox,
        "base",
        "echo info depth 1 score cp 1 pv a1a8; echo info score cp 1 pv $move",
    );
    let play =
        |flags| sandbox.run(&format!("match chess ./dev ./base --openings none --pairs 1 {flags}"));
    let lenient = play("--strict --out last").expect(0, &["Illegal PV move - move e2e5 from dev"]);
    assert!(!lenient.err.contains("from base"), "{}", lenient.err);
    play("--strict --set referee.check_variations=all --out all").expect(1, &["a1a8 from base"]);
    assert!(
        !play("--set referee.check_variations=none --out none").expect(0, &[]).err.contains("PV")
    );
}

#[test]
fn pgn_has_what_chess_tools_expect_and_only_its_times_vary() {
    let sandbox = Sandbox::new();
    write_mock(&sandbox, "dev", "echo info depth 3 seldepth 7 score cp 12 nodes 99 pv $move");
    let play = "match chess ./dev ./dev --openings none --pairs 3 --clock 40/600+0.5";
    let [one, three] = [1, 3].map(|games| {
        sandbox.ok(&format!(
            "{play} --concurrency {games} --out {games} --set referee.record=['pv','seldepth']"
        ));
        sandbox.ok(&format!("export {games} --format pgn --figures"))
    });
    for pattern in [
        r#"\[Date "20\d\d\.\d\d\.\d\d"\]"#,
        r#"\[TimeControl "40/600\+0\.5"\]"#,
        r#"\[Termination "normal"\]"#,
        r#"\[GameStartTime "20\d\d-\d\d-\d\dT\d\d:\d\d:\d\d \+0000"\]\n\[GameEndTime "20"#,
        r#"1\. Nf3 \{\+0\.12/3 [\d.]+s, n=99, sd=7, pv="g1f3"\}"#,
    ] {
        assert_eq!(
            regex::Regex::new(pattern).unwrap().find_iter(&one).count(),
            6,
            "{pattern}\n{one}"
        );
    }
    let times =
        regex::Regex::new(r"\[(Date|Game(Start|End)Time|GameDuration|JoustRun) .*|[\d.]+s,|\s")
            .unwrap();
    assert_eq!(times.replace_all(&one, ""), times.replace_all(&three, ""));
    assert!(!sandbox.ok("export 1 --format pgn").contains("n=99"));
}

#[test]
fn the_report_names_the_move_after_which_a_score_collapsed() {
    let sandbox = Sandbox::new();
    write_mock(&sandbox, "dev", "echo info score cp $((ply == 5 ? -450 : 30))");
    // Neither a win that shrinks nor a loss that deepens is a collapse.
    write_mock(
        &sandbox,
        "base",
        "echo info score cp $((ply % 2 ? -200 - 100 * ply : 900 - 120 * ply))",
    );
    let play = "match chess ./dev ./base --openings none --pairs 1 --out run";
    let collapse = json!({
        "pair": 0, "game": 1, "engine": "dev", "ply": 4, "move": "2... Ng8",
        "before": {"value": 0.3}, "after": {"value": -4.5}, "fall": 4.8,
    });
    assert_eq!(sandbox.json(play)["collapses"], json!([collapse]));
    assert!(sandbox.ok("report run").contains("2... Ng8"));
    assert!(sandbox.read("run/report.html").contains("Games worth a look"));
}

/// A book that is just too large to be read whole. Its lines differ in their move numbers.
pub(crate) fn large_book() -> Vec<String> {
    let line = |index: usize| {
        format!("4k3/8/8/8/8/8/8/R3K3 {} - - 0 {}", ["w", "b"][index % 2], index / 2 + 1)
    };
    (0..100_001).map(line).collect()
}

pub(crate) fn starts(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let games = sandbox.games(folder).into_iter().step_by(2);
    games.map(|game| game["start"].as_str().unwrap().to_owned()).collect()
}

const FROM_BOOK: &str = "match chess random random --openings book.epd --set referee.move_limit=1";

#[test]
fn a_bad_line_of_a_large_book_is_named_when_it_is_reached() {
    let (sandbox, mut book) = (Sandbox::new(), large_book());
    book[70_002] = "4k3/8/8/8/8/8/8/R3K4 w - -".to_owned();
    sandbox.write("book.epd", format!("\u{feff}# A comment\r\n\r\n{}\r\n", book.join("\r\n")));
    let play = format!(
        "{FROM_BOOK} --set openings.order=sequential --set openings.start=70001 --concurrency 1 --out run"
    );
    sandbox.ok(&format!("{play} --pairs 2"));
    assert_eq!(starts(&sandbox, "run"), book[70_000..70_002]);
    sandbox.run(&format!("{play} --pairs 4")).expect(1, &["book.epd:70005: ", "9 squares"]);

    sandbox.write("t.toml", "game.kind = 'chess'\nopenings.file = 'book.epd'\nengine = [{ bot = 'random' }, { bot = 'uct' }]");
    sandbox.refuses("check t.toml", &["book.epd:70005: "]);

    // Saved in another way it is the same book, and the run can go on past the line.
    sandbox.write("book.epd", book.join("\n"));
    sandbox.ok(&format!("{play} --pairs 4 --set openings.skip_invalid=true"));
    assert_eq!(starts(&sandbox, "run")[3], book[70_003]);
}

#[test]
fn a_run_that_read_a_large_book_whole_keeps_its_order() {
    let sandbox = Sandbox::new();
    sandbox.write("book.epd", large_book().join("\n"));
    let play = |flags| format!("{FROM_BOOK} --out run {flags}");
    sandbox.ok(&play("--pairs 1 --set openings.index=false"));
    sandbox.refuses(&play("--pairs 3"), &["set `index = false` under [openings]"]);
    sandbox.ok(&play("--pairs 3 --set openings.index=false"));
    let starts = starts(&sandbox, "run");
    // The first release played them in this order.
    let numbers: Vec<&str> = starts.iter().map(|start| &start[21..]).collect();
    assert_eq!(numbers, ["b - - 0 37190", "w - - 0 30362", "b - - 0 35894"]);
}

#[test]
fn single_games_can_alternate_their_colours() {
    let sandbox = Sandbox::new();
    sandbox.ok(
        "match tictactoe random uct --nodes 5 --pairs 3 --set schedule.seats=alternate --out run",
    );
    let first: Vec<Value> =
        sandbox.games("run").iter().map(|game| game["players"][0].clone()).collect();
    assert_eq!(first, ["random", "uct", "random"]);
}

#[test]
fn keys_for_chess_are_refused_in_other_games() {
    let sandbox = Sandbox::new();
    for (setting, reason) in [
        ("draw={score=1,reset=true}", "`reset` does not apply to othello"),
        ("record=['pv']", "`record` does not apply to othello"),
        ("tablebases.path=.", "has no tablebases"),
    ] {
        sandbox.refuses(&format!("match othello random uct --set referee.{setting}"), &[reason]);
    }
}

#[test]
fn chess960_needs_an_engine_that_knows_it() {
    let sandbox = Sandbox::new();
    write_mock(&sandbox, "plain", "");
    sandbox.refuses("match chess:variant=chess960 ./plain random", &["no option `UCI_Chess960`"]);
    let joust = crate::support::JOUST;
    write_script(
        &sandbox,
        "served",
        &format!("exec '{joust}' engine chess:variant=chess960 --bot random"),
    );
    sandbox.ok("match chess:variant=double-chess960 ./served random --pairs 2 --strict --out run");
    sandbox.write("games.pgn", sandbox.ok("export run --format pgn"));
    assert_eq!(sandbox.json("rate games.pgn")["games"], 4);
}

#[test]
#[ignore = "needs stockfish and ethereal-chess"]
fn stockfish_and_ethereal_castle_in_double_chess960() {
    let sandbox = Sandbox::new();
    sandbox.ok("match chess:variant=double-chess960 stockfish:Hash=2 ethereal-chess:Hash=2 --depth 3 --pairs 15 --strict --out run");
    assert!(sandbox.ok("export run --format pgn").matches("O-O").count() > 10);
}

#[test]
#[ignore = "needs ../shared"]
fn tablebases_end_a_game_as_the_krk_table_says() {
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink(shared("chess/syzygy"), sandbox.path("syzygy")).unwrap();
    let book = [
        "8/8/8/8/8/2k5/1R6/7K w - - 0 1",
        "8/8/8/8/8/2k5/1R6/7K b - - 0 1",
        "8/8/8/8/8/3k4/1R6/7K b - - 0 1",
    ];
    sandbox.write("book.epd", book.join("\n"));
    let solved = crate::support::json_lines(&sandbox.ok("solve krk book.epd --json"));
    let play = |folder: &str, rule: &str| {
        sandbox.ok(&format!(
            "match chess random random --openings book.epd --pairs 3 --out {folder} --set schedule.seats=first \
             --set openings.order=sequential --set referee.move_limit=1 --set referee.tablebases={{path='syzygy'{rule}}}"
        ));
        endings(&sandbox, folder)
    };
    let expected = solved.iter().map(|position| {
        json!([if position["moves_to_mate"].is_null() { 0.5 } else { 1.0 }, "adjudicated"])
    });
    assert_eq!(play("both", ""), expected.collect::<Vec<_>>());
    assert_eq!(play("draws", ",results='draws'")[0], json!([0.5, "move-limit"]));

    sandbox.write("book.epd", "q7/8/8/8/8/3k4/1R6/6K1 b - - 0 1");
    assert_eq!(play("four", ",fifty_moves=false")[0], json!([0.0, "adjudicated"]));
    assert_eq!(play("three", ",pieces=3")[0], json!([0.5, "move-limit"]));
}
