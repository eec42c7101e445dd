use joust_core::conformance::garble;
use joust_core::{OptionKind, Score, Seed, Thought, Value};

use super::uci::dialect::{UCCI, UCI, USI};
use super::*;

fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

#[test]
fn uci_options_are_read_with_spaces_and_empty_defaults() {
    let read =
        |line| uci::parse_option(&words(line)).map(|spec| (spec.name, spec.kind, spec.default));
    let spin = ("Move Overhead".to_owned(), OptionKind::Integer(0..=5000), Value::Integer(10));
    assert_eq!(read("Move Overhead type spin default 10 min 0 max 5000"), Some(spin));
    assert_eq!(
        read("SyzygyPath type string default <empty>").unwrap().2,
        Value::Text(String::new())
    );
    assert_eq!(
        read("Style type combo default Very Solid var Very Solid var Risky").unwrap().1,
        OptionKind::Choice(vec!["Very Solid".into(), "Risky".into()])
    );
    assert_eq!(read("type"), None);
}

#[test]
fn the_last_exact_score_of_the_best_line_is_kept() {
    let mut thought = Thought::default();
    let lines = [
        "depth 7 multipv 1 score cp -25 nodes 10 pv e2e4",
        "depth 7 multipv 2 score cp -90 nodes 20 pv a2a3",
        "depth 8 score cp 300 lowerbound nodes 30",
        "string depth 99 score mate 1",
    ];
    lines.iter().for_each(|line| uci::read_info(line.split(' '), &mut thought, &UCI));
    assert_eq!(
        thought,
        Thought {
            nodes: Some(30),
            depth: Some(7),
            score: Some(Score::Value(-0.25)),
            confidence: None
        }
    );
}

#[test]
fn each_dialect_has_its_own_scores() {
    let score = |dialect, line: &str| {
        let mut thought = Thought::default();
        uci::read_info(line.split(' '), &mut thought, dialect);
        thought.score
    };
    for (plies, moves) in [("1", 1), ("5", 3), ("-4", -2), ("+", 1), ("-", -1), ("-0", 0)] {
        assert_eq!(score(&USI, &format!("score mate {plies} pv 7g7f")), Some(Score::Mate(moves)));
    }
    assert_eq!(score(&UCI, "score mate 5"), Some(Score::Mate(5)));
    assert_eq!(score(&UCCI, "depth 6 score -4 pv b0c2"), Some(Score::Value(-0.04)));
    assert_eq!(score(&UCCI, "depth 0 score 900 pv b0c2"), None);
    assert_eq!(score(&UCCI, "message depth 6 score 4"), None);
}

#[test]
fn garbled_engine_output_never_panics_a_parser() {
    let mut generator = Seed(2).generator();
    let mut garbled =
        |line: &str| String::from_utf8_lossy(&garble(line.as_bytes(), &mut generator)).into_owned();
    for _ in 0..5000 {
        let option =
            uci::parse_option(&words(&garbled("Hash type spin default 16 min 1 max 9 var a")));
        assert!(option.is_none_or(|spec| !spec.name.is_empty()));
        uci::read_info(
            garbled("depth 3 score mate -2 nodes 7 pv e2e4").split(' '),
            &mut Thought::default(),
            &USI,
        );
        let line = garbled("= D3");
        assert!(
            gtp::reply::parse_reply(&line)
                .is_none_or(|(accepted, _)| accepted == line.starts_with('='))
        );
        gtp::analysis::parse("", &garbled("info move C3 visits 9 winrate 100 pv C3 D4\nplay C3"));
        nboard::parse_move(&garbled(" F5/-1.25/0.3"));
        let _ = serde_json::from_str::<jsonl::Reply>(&garbled(
            r#"{"move": "f5", "score": 1e3, "depth": 2}"#,
        ));
    }
}
