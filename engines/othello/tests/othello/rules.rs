//! The rules, against published counts and known games.

use joust_core::{Effort, Limit, Options, Side, Turn, conformance};
use serde_json::json;

use crate::{after, rules};

#[test]
fn the_game_and_its_bots_conform() {
    conformance::check(joust_othello::package(), &Options::default(), Limit::nodes(2000));
}

#[test]
fn perft_gives_the_published_counts() {
    let rules = rules();
    let counts: Vec<u64> = (1..=8).map(|depth| after(&*rules, "").perft(depth)).collect();
    assert_eq!(counts, [4, 12, 56, 244, 1396, 8200, 55_092, 390_216]);
}

#[test]
#[ignore = "counts 212 million positions"]
fn perft_11_counts_passes_and_drops_finished_games() {
    assert_eq!(after(&*rules(), "").perft(11), 212_258_216);
}

#[test]
fn a_blocked_player_must_pass() {
    let rules = rules();
    assert_eq!(after(&*rules, "d3 c3 b3 b2 e6 a3 a1 c1").forced_move().as_deref(), Some("pass"));
}

#[test]
fn the_winner_gets_the_empty_squares() {
    let rules = rules();
    let Turn::Over(outcome) = after(&*rules, "e6 f4 e3 f6 g5 d6 e7 f5 c5").turn() else {
        panic!("the game is over");
    };
    assert_eq!((outcome.winner, outcome.margin), (Some(Side::First), Some(64.0)));
}

#[test]
fn a_refused_move_names_the_rule() {
    let rules = rules();
    for (mv, reason) in
        [("d4", "taken"), ("d6", "turns no disc"), ("pass", "may not pass"), ("i9", "not a move")]
    {
        let error = after(&*rules, "").play(mv, Effort::Unknown).unwrap_err().to_string();
        assert!(error.contains(reason), "{mv}: {error}");
    }
}

#[test]
fn a_view_has_the_rows_the_mover_and_the_moves() {
    let rows = [
        "--------", "--------", "--------", "---OX---", "---XXX--", "--------", "--------",
        "--------",
    ];
    let expected = json!({"board": rows, "to_move": "O", "legal_moves": ["f4", "d6", "f6"]});
    assert_eq!(after(&*rules(), "F5").view(1), expected);
}

#[test]
fn a_malformed_board_is_refused_with_the_cause() {
    let rules = rules();
    let start = after(&*rules, "").position();
    for (text, cause) in [
        (start[1..].to_owned(), "has 64 marks"),
        (start.replacen('-', "?", 1), "mark 1 of the board is `?`"),
        (start.replace(" X", " -"), "the mover must be"),
        (start.replacen('O', "-", 1), "centre squares"),
    ] {
        let error = rules.board(Some(&text)).err().unwrap().reason;
        assert!(error.contains(cause), "{error}");
    }
}
