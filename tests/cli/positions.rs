//! `joust export --format positions`. `tests/reference` compares whole games with python-chess.

use crate::support::{Sandbox, project};

/// A run of one game from a line of a book, in which the engines give these answers in turn.
fn played(game: &str, book: (&str, &str), answers: &[&str]) -> Sandbox {
    let engine = "command = ['sh', 'bot.sh']\nprotocol = 'jsonl'\nwrites = ['.']\n\
        env.BEFORE = 'echo >> asked; answer=$(sed -n \"$(wc -l < asked)p\" answers)'";
    let sandbox = Sandbox::with(&format!(
        "game = {{ {game} }}\nschedule = {{ pairs = 1, seats = 'first' }}\nopenings.file = '{}'\n\
         [[engine]]\nname = 'a'\n{engine}\n[[engine]]\nname = 'b'\n{engine}",
        book.0
    ));
    std::fs::copy(project("tests/cli/bot.sh"), sandbox.path("bot.sh")).unwrap();
    sandbox.write(book.0, book.1);
    sandbox.write("answers", answers.join("\n") + "\n");
    sandbox.ok("run t.toml");
    sandbox
}

#[test]
fn chess_has_centipawns_and_results_from_whites_view() {
    // White begins in check, and Black answers a double step by taking en passant.
    let start = "4k3/8/8/8/3p4/8/r3P3/r3K3 w - - 0 1";
    let book = format!("[FEN \"{start}\"]\n[SetUp \"1\"]\n\n1. Kf2 Ra8 *\n");
    let answers = [
        r#"{"move": "e2e4", "score": -9.876}"#,
        r#"{"move": "d4e3", "score": 1234.5}"#,
        r#"{"move": "f2f3", "mate": -7}"#,
        r#"{"move": "e3e2", "score": 0}"#,
        r#"{"move": "f3f4"}"#,
        r#"{"move": "e2e1q", "mate": 3}"#,
        r#"{"resign": true}"#,
    ];
    let sandbox = played("kind = 'chess'", ("book.pgn", &book), &answers);
    let all = [
        "4k3/8/8/8/3p4/8/r3P3/r3K3 w - - 0 1 | - | 0.0",
        "4k3/8/8/8/3p4/8/r3PK2/r7 b - - 1 1 | - | 0.0",
        "r3k3/8/8/8/3p4/8/4PK2/r7 w - - 2 2 | -988 | 0.0",
        "r3k3/8/8/8/3pP3/8/5K2/r7 b - e3 0 2 | -31000 | 0.0",
        "r3k3/8/8/8/8/4p3/5K2/r7 w - - 0 3 | -31993 | 0.0",
        "r3k3/8/8/8/8/4pK2/8/r7 b - - 1 3 | 0 | 0.0",
        "r3k3/8/8/8/8/5K2/4p3/r7 w - - 0 4 | - | 0.0",
        "r3k3/8/8/8/5K2/8/4p3/r7 b - - 1 4 | -31997 | 0.0",
    ];
    for (flags, kept, tally) in [
        ("", &[2, 3, 4, 5, 7][..], "wrote 5 positions; left out 3 without a score"),
        ("--unscored", &[0, 1, 2, 3, 4, 5, 6, 7], "wrote 8 positions\n"),
        ("--unscored --skip book", &[2, 3, 4, 5, 6, 7], "left out 2 in the opening"),
        ("--unscored --skip checks", &[1, 2, 3, 5, 6, 7], "left out 2 in check"),
        ("--skip captures,mates", &[2, 5], "1 before a capture, 2 with a mate score"),
    ] {
        let export = sandbox.run(&format!("export logs/t --format positions {flags}"));
        let expected = Vec::from_iter(kept.iter().map(|&index| all[index]));
        assert_eq!(Vec::from_iter(export.expect(0, &[tally]).out.lines()), expected, "{flags}");
    }
    sandbox.refuses("export logs/t --skip checks", &["only with --format positions"]);
    sandbox.refuses("export logs/t --format positions --split parts", &["do not apply"]);
    sandbox.refuses("export logs/t --format epd", &["use one of jsonl, csv, pgn, positions"]);
}

#[test]
fn another_game_has_its_own_unit_and_its_own_captures() {
    let moves = ["A2", "A1", "B1", "C3"].map(|mv| format!(r#"{{"move": "{mv}", "score": 2.5}}"#));
    let answers = [&moves.each_ref().map(String::as_str)[..], &[r#"{"resign": true}"#]].concat();
    let book = ("book.sgf", "(;GM[1]SZ[5]KM[7];B[ea];W[da])");
    let sandbox = played("kind = 'go', size = 5, komi = 7", book, &answers);
    let ends = |flags: &str| {
        let export = sandbox.ok(&format!("export logs/t --format positions {flags}"));
        Vec::from_iter(export.lines().map(|line| line.split_once(" | ").unwrap().1.to_owned()))
    };
    assert_eq!(ends(""), ["2.5 | 0.0", "-2.5 | 0.0", "2.5 | 0.0", "-2.5 | 0.0"]);
    assert_eq!(ends("--skip captures"), ["2.5 | 0.0", "-2.5 | 0.0", "-2.5 | 0.0"]);
    sandbox.refuses("export logs/t --format positions --skip checks", &["`go` has no checks"]);

    // A disc that is turned over is not taken.
    sandbox.ok("match othello mpc mpc --pairs 1 --depth 1 --out othello");
    let export = "export othello --format positions";
    assert_eq!(sandbox.ok(&format!("{export} --skip captures")), sandbox.ok(export));
}

#[test]
fn a_forfeit_is_no_result_to_learn_from() {
    let answers = [r#"{"move": "e7e5", "score": 0.3}"#, r#"{"move": "a1a8", "score": 9}"#];
    let sandbox = played("kind = 'chess'", ("book.pgn", "1. e4 *\n"), &answers);
    let export = sandbox.run("export logs/t --format positions --unscored");
    assert_eq!(export.expect(0, &["wrote 0 positions; left out 2 of forfeited games"]).out, "");
}
