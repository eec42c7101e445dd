//! The rules and the solver against independently computed values.

use joust_core::{Effort, Game, Invalid, Limit, MoveError, Request, ToolCall, conformance};
use joust_tictactoe::{Position, TicTacToe, package};
use serde_json::{Value, json};

use crate::series::{bot, options, rules, standard};

#[test]
fn conforms_on_several_boards() {
    for settings in ["", "size=3", "size=4,height=3,line=4"] {
        conformance::check(package(), &options(settings), Limit::nodes(500));
    }
}

#[test]
fn perft_matches() {
    let board = standard().board(None).unwrap();
    let counts: Vec<u64> = (1..=7).map(|depth| board.perft(depth)).collect();
    assert_eq!(counts, [16, 240, 3360, 43_680, 524_160, 5_518_656, 52_817_760]);
}

fn reachable_positions(settings: &str) -> usize {
    /// `code` is the position in base 3.
    fn visit(
        game: &TicTacToe,
        cells: &[joust_tictactoe::Cell],
        at: Position,
        ply: usize,
        code: usize,
        seen: &mut [bool],
    ) {
        seen[code] = true;
        let mut moves = game.legal_moves(&at).into_iter().peekable();
        for (digit, &cell) in (0..).zip(cells) {
            let code = code + (1 + ply % 2) * 3_usize.pow(digit);
            if moves.next_if_eq(&cell).is_some() && !seen[code] {
                let mut next = at;
                game.play(&mut next, cell).unwrap();
                visit(game, cells, next, ply + 1, code, seen);
            }
        }
    }
    let game = TicTacToe::new(&options(settings).resolve(&TicTacToe::settings()).unwrap()).unwrap();
    let empty = game.start(None).unwrap();
    let cells = game.legal_moves(&empty);
    let mut seen = vec![false; 3_usize.pow(cells.len() as u32)];
    visit(&game, &cells, empty, 0, 0, &mut seen);
    seen.iter().filter(|&&seen| seen).count()
}

#[test]
fn position_counts_match() {
    assert_eq!(reachable_positions("size=3"), 5478);
    assert_eq!(reachable_positions(""), 6_036_001);
}

fn solve(text: &str) -> Result<Vec<Vec<Value>>, Invalid> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let tool = &standard().info().tools[0];
    let options = options("").resolve(&tool.options).unwrap();
    let call = ToolCall::new(options, vec![file.path().to_owned()], 1);
    (tool.run)(&call, &()).map(|mut findings| findings.tables.remove(0).rows)
}

#[test]
fn game_values_match() {
    let rows = solve(
        "\u{feff}..../..../..../....\r\n\r\n# corner, side, centre\r\nx.../..../..../....\r\n\
         .X../..../..../....\r\n..../.X../..../....\r\n.../.../...\r\nXXX/OO./...\r\n",
    );
    let found: Vec<Value> = rows.as_ref().unwrap().iter().map(|row| json!(row[1..3])).collect();
    // The first player wins in 11, 7 and 5 plies, of which one has been played.
    let expected =
        json!([["win", 5], ["loss", 10], ["loss", 6], ["loss", 4], ["draw", null], ["loss", 0]]);
    assert_eq!(json!(found), expected);
    assert_eq!(rows.unwrap()[0][3], "b2 c2 b3 c3");
}

#[test]
fn bad_positions_are_refused_with_the_cause_and_the_line() {
    for (position, cause) in [
        ("XX./.../...", "2 marks to O's 0"),
        (".O./.../...", "0 marks to O's 1"),
        ("X../../...", "`..` is not as long"),
        ("X?./.../...", "unlike `X?.`"),
        ("XXX/OOO/...", "play went on"),
        ("XXX./OO.O/.O.O/.XXX", "play went on"),
        (".../...", "height must be from 3 to 7"),
        ("...../...../...../.....", "too large to solve"),
    ] {
        let error = solve(&format!(".../.../...\n{position}\n")).unwrap_err().to_string();
        assert!(error.contains(":2: ") && error.contains(cause), "{error}");
    }
    assert!(solve("\n").unwrap_err().reason.contains("no positions"));
    let error = standard().board(Some(".../.../...")).err().unwrap();
    assert!(error.reason.contains("the board is 3x3"), "{error}");
}

#[test]
fn bad_moves_name_the_rule() {
    let mut board = standard().board(None).unwrap();
    let mut play = |text| board.play(text, Effort::Unknown);
    assert_eq!(play("B2").unwrap(), "b2");
    assert_eq!(play("b2"), Err(MoveError::Illegal("b2 is not free".to_owned())));
    assert_eq!(play("e1"), Err(MoveError::Illegal("the board runs from a1 to d4".to_owned())));
    assert_eq!(play("b"), Err(MoveError::Garbled));
}

#[test]
fn a_view_is_plain_json_and_must_fit_the_game() {
    let view = standard().board(Some("..../.X../..../....")).unwrap().view(1);
    assert_eq!(view, json!({"board": ["....", ".X..", "....", "...."], "line": 3, "to_move": "O"}));
    for (key, value, cause) in [
        ("line", json!(4), "the board is 4x4 with 4 in a row"),
        ("board", json!(["...", ".X.", "..."]), "the board is 3x3"),
        ("board", json!([]), "width must be"),
        ("to_move", json!("X"), "O is to move"),
    ] {
        let mut view = view.clone();
        view[key] = value;
        let request = Request::new(Limit::default());
        let error =
            standard().ask_view(&mut bot(standard(), "patient"), view, &request).unwrap_err();
        assert!(error.reason.contains(cause), "{error}");
    }
}

#[test]
fn a_board_too_large_to_solve_is_refused_only_by_the_solving_bots() {
    for settings in ["size=5", "size=6,height=3", "size=7,line=5"] {
        let rules = rules(settings);
        for name in ["minimax", "patient", "bayes"] {
            let error = rules.bot(name, &options("")).err().unwrap();
            assert!(error.reason.contains("too large to solve"), "{error}");
        }
        let (moves, _) = crate::series::Series::new(rules.as_ref(), "fallible", "random", 1).play();
        assert!(moves.len() >= 5);
    }
}
