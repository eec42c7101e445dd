//! What a GUI may ask of `joust engine` beyond a plain move.

use std::io::Write;
use std::process::Stdio;

use crate::support::Sandbox;

fn answers(arguments: &str, script: &str) -> Vec<String> {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(&format!("engine {arguments}"));
    let mut engine = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    engine.stdin.take().unwrap().write_all(script.as_bytes()).unwrap();
    let output = engine.wait_with_output().unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap().lines().map(str::to_owned).collect()
}

fn best_move(game: &str, position: &str, go: &str) -> String {
    let script = format!("position startpos\nposition {position}\ngo {go}\n");
    let lines = answers(&format!("{game} --protocol uci"), &script);
    lines.last().unwrap().strip_prefix("bestmove ").unwrap().to_owned()
}

#[test]
fn uci_plays_on_after_a_draw_that_was_not_claimed_and_never_from_an_old_position() {
    // In each, White has one legal move.
    let checked = "fen 7k/8/8/8/8/8/6q1/7K w - - 100 90";
    assert_eq!(best_move("chess --bot random", checked, "depth 1"), "h1g2");
    let forth_and_back = "h1g1 a8b8 g1h1 b8a8 ".repeat(3);
    let repeated = format!("fen k7/8/8/8/8/8/r7/7K w - - 0 1 moves {forth_and_back}");
    assert_eq!(best_move("chess --bot random", &repeated, "depth 1"), "h1g1");
    assert_eq!(best_move("chess --bot random", "startpos moves e2e4 e2e4", "depth 1"), "0000");
}

#[test]
fn uci_chooses_the_best_of_searchmoves() {
    let best = |go| best_move("krk --bot optimal", "fen 7k/8/6K1/8/8/8/8/R7 w - - 0 1", go);
    assert_eq!(best("depth 1"), "a1a8");
    assert_eq!(best("depth 1 searchmoves a1a2 a1a8 g6g5"), "a1a8");
    assert_eq!(best("searchmoves g6g5 depth 1"), "g6g5");
    // A waiting move mates next, whereas the king's retreat lets Black out.
    assert_eq!(best("movetime 50 searchmoves g6g5 a1b1 g6f5"), "a1b1");
}

#[test]
fn nboard_hints_at_as_many_moves_as_are_asked_for() {
    let hints = |count: usize| -> Vec<(String, f64)> {
        let script = format!("nboard 2\nset depth 3\nmove F5\nmove D6\nhint {count}\n");
        let lines = answers("othello --bot full-width --protocol nboard", &script);
        let hint = |line: &String| {
            let words: Vec<&str> = line.strip_prefix("search ")?.split(' ').collect();
            assert_eq!(words[3], "3", "{line}");
            Some((words[0].to_owned(), words[1].parse().unwrap()))
        };
        lines.iter().filter_map(hint).collect()
    };
    let all = hints(60);
    let mut moves: Vec<&str> = all.iter().map(|(mv, _)| mv.as_str()).collect();
    moves.sort_unstable();
    assert_eq!(moves, ["C3", "C4", "C5", "C6", "C7"]);
    assert!(all.is_sorted_by(|one, other| one.1 >= other.1) && all[0].1 > all[4].1, "{all:?}");
    assert_eq!(hints(3), all[..3]);
    // One search of the whole position is the reference for the best.
    assert_eq!(hints(1), all[..1]);
}
