//! The other ways in which people keep boards and games, and archives with bad records.

use joust_core::archive::{Entry, Reading, Tags};
use joust_core::conformance::{check_reader_on_garbled, entries};

use crate::{after, moves, read, rules};

const WIPE_OUT: &str = "1. e6 f4 2. e3 f6 3. g5 d6 4. e7 f5 5. c5";

fn all(format: &str, text: &str, reading: Reading) -> Vec<Result<Entry, String>> {
    entries(&*rules(), format, text.as_bytes(), reading)
}

fn board() -> String {
    after(&*rules(), "f5 d6").position()
}

fn diagram() -> String {
    let cells: Vec<String> = board().replace('X', "*").chars().map(String::from).collect();
    let rows =
        (1..=8).map(|row| format!("{row} {} {row}\n", cells[8 * row - 8..8 * row].join(" ")));
    let letters = "  A B C D E F G H\n";
    format!("{letters}{}{letters}\n* to move\n", rows.collect::<String>())
}

#[test]
fn a_board_may_be_written_in_many_ways() {
    let board = board();
    let rows: Vec<&str> = (0..8).map(|row| &board[8 * row..][..8]).collect();
    let expected = read("obf", format!("{board}\n{board}")).unwrap();
    for text in [
        format!("{board}; C3:+0;"),
        format!("\"{}\",,", board.to_lowercase().replace(' ', ",")),
        format!("8 {} *", rows.join(" ").replace('X', "*")),
        format!("8\n{}\nX", rows.join("\n")),
        format!("{}\nBlack", rows.concat()),
        diagram(),
    ] {
        for format in ["transcript", "obf"] {
            assert_eq!(read(format, format!("{text}\n{text}")).as_ref(), Ok(&expected), "{text}");
        }
    }
}

#[test]
fn moves_may_follow_a_board() {
    for format in ["transcript", "obf"] {
        let record = read(format, format!("{} c3d3 c4", board())).unwrap().remove(0);
        assert_eq!((moves(&record).as_str(), record.start), ("c3 d3 c4", Some(board())));
    }
    assert!(
        read("transcript", format!("{};c3d3", board())).unwrap_err().contains("moves or notes")
    );
    assert!(read("transcript", format!("-{}", board())).unwrap_err().contains("66 marks"));
}

#[test]
fn moves_may_be_numbered() {
    let expected = read("transcript", "f5d6c3d3\nf5f6e6").unwrap();
    for text in [
        "1. f5 d6 2. c3 d3\n1. f5 f6 2. e6",
        "1.f5 2.d6 3.c3 4.d3 34-30\n1) F5 2) F6 3) E6",
        "1. f5 d6\n2. c3 d3\n\n1. f5 f6\n2. e6",
        "1. f5d6c3d3\n2. f5f6e6",
    ] {
        assert_eq!(read("transcript", text).as_ref(), Ok(&expected), "{text}");
    }
}

#[test]
fn pgn_gives_the_discs_of_black_and_white() {
    let result = |tag: &str, moves: &str| {
        let text = format!("[Black \"a\"]\n[White \"b\"]\n[Result \"{tag}\"]\n\n{moves}");
        let record = all("pgn", &text, Reading::RESULTS).remove(0)?.record;
        assert_eq!(record.players, ["a", "b"]);
        Ok::<_, String>((record.score, record.margin))
    };
    assert_eq!(result("26-38", "1. f5 d6 26-38"), Ok((Some(0.0), Some(-12.0))));
    assert_eq!(result("13-0", WIPE_OUT), Ok((Some(1.0), Some(64.0))));
    assert_eq!(result("0-1", WIPE_OUT), Ok((Some(1.0), Some(64.0))));
    assert_eq!(result("?", "32-32"), Ok((Some(0.5), Some(0.0))));
    assert!(result("1-0", "1. f5 1-0").unwrap_err().contains("not the discs of Black and White"));
    let passes = read("pgn", "1. d3 c3 2. b3 b2 3. e6 a3 4. a1 c1 5. e3 *").unwrap();
    assert_eq!(moves(&passes[0]), "d3 c3 b3 b2 e6 a3 a1 c1 pass e3");
}

#[test]
fn a_bad_game_spoils_no_other() {
    for (format, good, bad) in [
        ("ggf", "(;GM[Othello]B[f5];)", "(;GM[Othello]TY[8k]KM[1.5]B[f5];)"),
        ("ggf", "(;GM[Othello]B[f5];)", "(;GM[Othello]TY[10]BO[10 --- *];)"),
        ("ggf", "(;GM[Othello]B[f5];)", "(;GM[Othello]PB[cut"),
        ("ggf", "(;GM[Othello]B[f5];)", "(;GM[Othello]B[f5]"),
        ("transcript", "f5", "f5f5"),
        ("pgn", "[Event \"\"] 1. f5 *", "[Event \"\"] 1. f5 (d6"),
    ] {
        let found = all(format, &format!("{good}\n{bad}\n{good}\n"), Reading::GAMES);
        let [Ok(_), Err(_), Ok(last)] = &found[..] else { panic!("{bad}: {found:?}") };
        assert_eq!(moves(&last.record), "f5");
    }
}

#[test]
fn nothing_after_the_cut_is_a_fault() {
    for (format, text) in
        [("transcript", "f5d6??"), ("ggf", "(;B[f5]W[d6]W[a1];)"), ("pgn", "1. f5 d6 2. a1 (*")]
    {
        assert_eq!(
            moves(&all(format, text, Reading::openings(2)).remove(0).unwrap().record),
            "f5 d6"
        );
        assert!(all(format, text, Reading::openings(3))[0].is_err());
    }
}

#[test]
fn ggf_carries_tags_and_shows_its_opening() {
    let tags = Tags::from([("pair".into(), "3".into()), ("game".into(), "othello".into())]);
    let mut record = read("transcript", "f5d6c3").unwrap().remove(0);
    record.moves[2].time = Some(std::time::Duration::ZERO);
    let text = rules().write_annotated("ggf", &record, &tags, &Default::default()).unwrap();
    let entry = all("ggf", &text, Reading::RESULTS).remove(0).unwrap();
    assert_eq!((entry.tags, entry.transcript.opening_length), (tags, 2));
}

#[test]
fn a_garbled_file_gives_errors_or_legal_games() {
    let boards = format!("{} c3d3; x\n{}8 {}\n", board(), diagram(), board());
    let ggf = format!("2 (;GM[Othello]RE[+2:r]JO[a=b]BO[8 {}]B[c3//1]W[d3];) (;B[f5];)", board());
    let pgn = format!(
        "[Black \"a\"]\n[Result \"13-0\"]\n{WIPE_OUT} {{x}} 13-0\n[FEN \"{}\"] c3 *",
        board()
    );
    let wthor = crate::formats::wthor(&[56, 64, 33, 34]);
    for (format, sample) in [
        ("transcript", format!("{boards}1. f5 d6\n2. c3 40-24\n").as_bytes()),
        ("obf", boards.as_bytes()),
        ("ggf", ggf.as_bytes()),
        ("pgn", pgn.as_bytes()),
        ("wthor", &wthor),
    ] {
        check_reader_on_garbled(&*rules(), format, sample, 2000);
    }
}
