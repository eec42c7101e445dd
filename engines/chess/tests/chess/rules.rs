//! The rules of standard chess.

use std::collections::HashSet;

use joust_core::{Effort, Limit, MoveError, Options, Picture, Side, Turn, conformance};
use serde_json::json;

use crate::chess;

const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
pub(crate) const KIWIPETE: &str =
    "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1";

/// The position after some moves, and how the game ended if it did.
fn after(fen: &str, moves: &str) -> (String, Option<(Option<Side>, &'static str)>) {
    let rules = chess();
    let mut board = rules.board(Some(fen)).unwrap();
    for text in moves.split_whitespace() {
        board.play(text, Effort::Unknown).unwrap_or_else(|error| panic!("{text}: {error}"));
    }
    match board.turn() {
        Turn::Over(outcome) => (board.position(), Some((outcome.winner, outcome.reason))),
        Turn::Seat(_) => (board.position(), None),
    }
}

fn play(fen: &str, text: &str) -> Result<String, MoveError> {
    chess().board(Some(fen)).unwrap().play(text, Effort::Unknown)
}

#[test]
fn conforms() {
    conformance::check(joust_chess::package(), &Options::default(), Limit::nodes(2));
}

#[test]
fn perft_matches_the_standard_positions() {
    for (fen, depth, leaves) in [
        (START, 5, 4_865_609),
        (KIWIPETE, 4, 4_085_603),
        ("8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - -", 5, 674_624),
        ("r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1", 4, 422_333),
        ("rnbq1k1r/pp1Pbppp/2p5/8/2B5/8/PPP1NnPP/RNBQK2R w KQ - 1 8", 4, 2_103_487),
        ("r4rk1/1pp1qppp/p1np1n2/2b1p1B1/2B1P1b1/P1NP1N2/1PP1QPPP/R4RK1 w - - 0 10", 4, 3_894_594),
    ] {
        assert_eq!(chess().board(Some(fen)).unwrap().perft(depth), leaves, "{fen}");
    }
}

#[test]
fn mate_and_stalemate_end_the_game() {
    assert_eq!(after(START, "f3 e5 g4 Qh4#").1, Some((Some(Side::Second), "checkmate")));
    assert_eq!(after("k7/8/8/1Q6/8/8/8/K7 w - -", "b5b6").1, Some((None, "stalemate")));
}

#[test]
fn fifty_moves_draw_unless_the_last_one_mates_or_moves_a_pawn() {
    let fen = "k7/8/1K6/8/8/8/P7/7R w - - 99 80";
    assert_eq!(after(fen, "h1h2").1, Some((None, "fifty-move rule")));
    assert_eq!(after(fen, "h1h8").1, Some((Some(Side::First), "checkmate")));
    assert_eq!(after(fen, "a2a3").1, None);
    assert_eq!(after(&fen.replace("99", "98"), "h1h2").1, None);
}

#[test]
fn the_third_occurrence_draws() {
    let (dance, drawn) = ("g1f3 g8f6 f3g1 f6g8", Some((None, "threefold repetition")));
    assert_eq!(after(START, &format!("{dance} g1f3 g8f6 f3g1")).1, None);
    assert_eq!(after(START, &format!("{dance} {dance}")).1, drawn);
    // A double step that nothing can capture leaves the same position, and one that can does not.
    assert_eq!(after(START, &format!("e4 e5 {dance} {dance}")).1, drawn);
    assert_eq!(after(START, &format!("e4 a6 e5 d5 {dance} {dance}")).1, None);
    let bishop_beside = "4k1n1/3p4/8/4B3/8/8/8/4K1N1 b - -";
    assert_eq!(after(bishop_beside, &format!("d5 {dance} {dance}")).1, drawn);
    // Nor is it the same once a castling right is lost.
    assert_eq!(after(START, "Nf3 Nf6 Rg1 Rg8 Rh1 Rh8 Rg1 Rg8 Rh1 Rh8").1, None);
}

#[test]
fn only_material_that_cannot_mate_is_insufficient() {
    for (pieces, drawn) in [
        ("8", true),
        ("N7", true),
        ("b7", true),
        ("B1b1B3", true),
        ("Bb6", false),
        ("NN6", false),
        ("Nn6", false),
        ("Nb6", false),
        ("P7", false),
    ] {
        let ending = after(&format!("1k6/8/8/8/{pieces}/8/8/7K b - -"), "").1;
        assert_eq!(ending, drawn.then_some((None, "insufficient material")), "{pieces}");
    }
}

#[test]
fn four_fields_become_six_and_keep_en_passant() {
    let fen = "rnbqkbnr/1pp1pppp/p7/3pP3/8/8/PPPP1PPP/RNBQKBNR w KQkq d6";
    assert_eq!(after(fen, "").0, format!("{fen} 0 1"));
    assert_eq!(after(fen, "e5d6").0, "rnbqkbnr/1pp1pppp/p2P4/8/8/8/PPPP1PPP/RNBQKBNR b KQkq - 0 1");
    assert_eq!(
        after(START, "e2e4").0,
        "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq - 0 1"
    );
}

#[test]
fn castling_is_written_as_the_kings_two_steps() {
    for text in ["e1g1", "e1h1", "E1H1", "O-O", "0-0", "o-o"] {
        assert_eq!(play(KIWIPETE, text).unwrap(), "e1g1");
    }
    assert_eq!(play(KIWIPETE, "e1a1").unwrap(), "e1c1");
    let rook_on_e1 = "k7/8/8/8/8/8/8/K3R3 w - -";
    assert_eq!(play(rook_on_e1, "e1h1").unwrap(), "e1h1");
    assert_eq!(play(rook_on_e1, "e1g1").unwrap(), "e1g1");
    assert!(play(rook_on_e1, "O-O").is_err());
    assert!(play("k7/8/8/8/8/8/8/4K2R w - -", "e1h1").is_err());
}

#[test]
fn letter_case_tells_a_bishop_from_the_b_pawn() {
    let both = "k7/8/8/8/8/2p5/1P1B4/7K w - -";
    assert_eq!(play(both, "bxc3").unwrap(), "b2c3");
    assert_eq!(play(both, "Bxc3").unwrap(), "d2c3");
    assert_eq!(play(both, "be3").unwrap(), "d2e3");
    assert!(play(both, "BXC3").unwrap_err().to_string().contains("ambiguous"));
    assert!(play("k7/8/8/8/8/2p5/3B4/7K w - -", "bxc3").is_err());
    assert_eq!(play("k7/8/8/8/8/2p5/1P6/7K w - -", "BXC3").unwrap(), "b2c3");
}

#[test]
fn a_refused_move_names_the_rule() {
    let promoting = "7k/P7/8/8/8/8/8/K7 w - -";
    for (fen, text, cause) in [
        (START, "e7e5", "White has no piece on e7"),
        (START, "e2e5", "the pawn on e2 cannot go to e5"),
        (START, "e1g1", "cannot castle"),
        (START, "e2e4q", "only a pawn that reaches"),
        (START, "0000", "not a move"),
        (START, "(none)", "not a move"),
        (promoting, "a7a8", "must become"),
        (promoting, "a7a8k", "must become"),
        ("k6r/8/8/8/8/8/P7/7K w - -", "a2a3", "White is in check"),
    ] {
        let error = play(fen, text).unwrap_err().to_string();
        assert!(error.contains(cause), "{text}: {error}");
    }
    assert_eq!(play(promoting, "a8=N").unwrap(), "a7a8n");
}

#[test]
fn a_refused_position_names_the_cause() {
    for (fen, cause) in [
        ("8/8/8/8/8/8/8/8 w - -", "White has no king"),
        ("kK6/8/8/8/8/8/8/7R w - -", "adjacent"),
        ("k7/8/8/8/8/8/K7 w - -", "8 ranks, not 7"),
        ("k8/8/8/8/8/8/8/K7 w - -", "rank 8 has 9 squares"),
        ("k6R/8/8/8/8/8/8/K7 w - -", "Black is in check but not to move"),
        ("k6P/8/8/8/8/8/8/K7 w - -", "a pawn stands on rank 8"),
        ("k7/8/8/8/8/8/8/3K3R w K -", "needs the king on e1"),
        ("k7/8/8/8/8/8/8/3K3R w - e6", "passed over `e6`"),
        ("k7/8/8/8/8/8/8/3K3R w - - x 1", "half-move clock"),
        ("k7/8/8/8/8/8/8/3K3R w", "four to six fields"),
    ] {
        let error = chess().board(Some(fen)).err().unwrap().to_string();
        assert!(error.contains(cause), "{fen}: {error}");
    }
}

#[test]
fn the_view_and_the_picture_show_the_board_from_whites_side() {
    let rules = chess();
    let mut board = rules.board(Some("k7/8/8/8/8/8/8/1K5R w - -")).unwrap();
    board.play("h1h8", Effort::Unknown).unwrap();
    let empty = "........";
    let expected = json!({
        "fen": "k6R/8/8/8/8/8/8/1K6 b - - 1 1",
        "board": ["k......R", empty, empty, empty, empty, empty, empty, ".K......"],
        "to_move": "black",
        "check": true,
        "history": ["k7/8/8/8/8/8/8/1K5R w - - 0 1"],
    });
    assert_eq!(board.view(1), expected);
    let Some(Picture::Grid(grid)) = board.picture() else { panic!("no grid") };
    let corner = grid.cells[7].unwrap();
    assert_eq!((corner.side, corner.symbol, grid.rows[0].as_str()), (Side::First, 'R', "8"));
}

#[test]
fn the_book_has_hundreds_of_different_positions() {
    let rules = chess();
    let book = rules.book();
    let placement = |opening| rules.open(opening).unwrap().view(0)["board"].to_string();
    assert_eq!(book.iter().map(placement).collect::<HashSet<_>>().len(), book.len());
    assert!(book.len() >= 300);
}
