//! Books and records as people and other programs write them.

use joust_core::{GameRecord, Termination};

use crate::{after, moves, read, rules};

const START: &str = "BO[8 ---------------------------O*------*O--------------------------- *]";
const WIPE_OUT: [u8; 9] = [65, 46, 35, 66, 57, 64, 75, 56, 53];

pub(crate) fn wthor(squares: &[u8]) -> Vec<u8> {
    let mut file = vec![20, 26, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 8, 0, 0, 0, 1, 0, 2, 0, 3, 1, 64, 64];
    file.extend(squares);
    file.resize(16 + 68, 0);
    file
}

#[test]
fn a_transcript_reads_the_same_however_it_was_saved() {
    let clean = read("transcript", "f5d6c3\nd3c3\n").unwrap();
    assert_eq!(moves(&clean[0]), "f5 d6 c3");
    assert_eq!(
        read("transcript", "\u{feff}# mine\r\nF5 D6, C3 # tiger\r\n \r\nd3C3").unwrap(),
        clean
    );
}

#[test]
fn a_pass_may_be_written_or_left_out() {
    for pass in ["", "pass", "PA"] {
        let records = read("transcript", format!("d3c3b3b2e6a3a1c1{pass}e3")).unwrap();
        assert_eq!(moves(&records[0]), "d3 c3 b3 b2 e6 a3 a1 c1 pass e3");
    }
}

#[test]
fn ggf_reads_a_server_record() {
    let board = "-------- -------- -------- ---O*--- ---*O--- -------- -------- -------- O";
    let text = format!(
        "2 (;GM[Othello]PB[ann]PW[bo]RE[-64.000:r]TI[05:00//02:00]TY[8r]\nBO[8 {board}]W[e3//0.01]B[F3/-1.5];) (;B[f5];)"
    );
    let [first, second] = &read("ggf", text).unwrap()[..] else { panic!("there are two games") };
    assert_eq!((moves(first).as_str(), &first.players), ("e3 f3", &["ann".into(), "bo".into()]));
    assert_eq!(
        (first.score, first.margin, first.termination),
        (Some(0.0), None, Termination::Resign)
    );
    assert!(first.start.as_ref().unwrap().ends_with(" O"));
    assert_eq!((moves(second).as_str(), second.score), ("f5", None));
}

#[test]
fn ggf_without_players_or_result_is_one_short_line() {
    let record = &read("transcript", "f5d6").unwrap()[0];
    assert_eq!(
        rules().write("ggf", record).unwrap(),
        format!("(;GM[Othello]TY[8]{START}B[F5]W[D6];)\n")
    );
}

#[test]
fn ggf_keeps_names_inert_and_forfeits_lost() {
    let record = GameRecord {
        players: ["a]B[f5];)\n".to_owned(), "<b>=1+1".to_owned()],
        score: Some(0.0),
        margin: Some(12.0),
        termination: Termination::Time,
        ..GameRecord::default()
    };
    let back = &read("ggf", rules().write("ggf", &record).unwrap()).unwrap()[0];
    assert_eq!(back.players, ["a_B_f5__)_", "<b>=1+1"]);
    assert_eq!((back.moves.len(), back.score, back.termination), (0, Some(0.0), Termination::Time));
}

#[test]
fn wthor_squares_are_row_then_column() {
    let record = &read("wthor", wthor(&WIPE_OUT)).unwrap()[0];
    assert_eq!((moves(record).as_str(), record.margin), ("e6 f4 e3 f6 g5 d6 e7 f5 c5", Some(64.0)));
    assert_eq!(record.players, ["player 2", "player 259"]);
}

#[test]
fn obf_reads_the_position_and_skips_the_notes() {
    let position = after(&*rules(), "f5").position();
    let records =
        read("obf", format!("% a comment\n{}; D6:+0;\n\n", position.replace('X', "*"))).unwrap();
    assert_eq!(Vec::from_iter(records.into_iter().map(|record| record.start)), [Some(position)]);
}

#[test]
fn a_mistake_is_refused_with_its_place() {
    for (format, bytes, expected) in [
        (
            "transcript",
            b"f5\n\nf5d6d6".to_vec(),
            "line 3: move 3, `d6`, is illegal: the square is taken",
        ),
        ("transcript", b"f5d".to_vec(), "line 1: move 2, `d`, is not a move"),
        ("transcript", b"\x1f\x8b\x08".to_vec(), "line 1: this is gzip"),
        ("ggf", b"(;B[f5]\nB[d6];)".to_vec(), "line 2: `B` is `d6`: it is the other colour's turn"),
        ("ggf", b"(;B[f5]".to_vec(), "line 1: expected `;)` in a GGF game, but found the end"),
        ("ggf", b"(;GM[Chess];)".to_vec(), "line 1: `GM` is `Chess`"),
        ("ggf", b"(;BO[10 --- *];)".to_vec(), "line 1: `BO` is `10 --- *`: expected the size 8"),
        ("wthor", wthor(&[56, 99]), "record 1: the move byte 99 is no square"),
        ("wthor", wthor(&[56, 11]), "record 1: move 2, `a1`, is illegal"),
        ("wthor", wthor(&[])[..50].to_vec(), "the WTHOR header promises 1 games"),
        ("obf", b"\nXO- X;".to_vec(), "line 2: a board has 64 cells"),
    ] {
        let error = read(format, bytes).unwrap_err();
        assert!(error.starts_with(expected), "{error}");
    }
}
