use joust_core::conformance::garble;
use joust_core::{OptionKind, Score, Seed, Thought, Value};

use super::serve::{Served, answers};
use super::*;
use crate::Registry;

fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

fn served(registry: &Registry, game: &str, protocol: Protocol, script: &str) -> String {
    let served = Served::new(
        registry.game(game).unwrap(),
        Options::default(),
        "random",
        &Options::default(),
        Limit::default(),
        Seed(1),
    );
    answers(served.unwrap(), protocol, script)
}

const SCRIPTS: [(&str, Protocol, &str, &str); 4] = [
    (
        "chess",
        Protocol::Uci,
        "uci\nsetoption name Hash value 1\nposition fen 7k/8/8/8/8/8/6q1/7K w - - 0 1\ngo wtime 9 btime 9 movestogo 2\n\
         position startpos moves e2e4 e7e5\ngo depth 1\n",
        "bestmove h1g2\n",
    ),
    (
        "othello",
        Protocol::Gtp,
        "1 boardsize 8\nclear_board\ntime_settings 5 0 0\ntime_left b 3 0\nplay b f5\ngenmove w\nundo\n7 play w a1\nfinal_score\n",
        "?7 illegal move\n\n",
    ),
    (
        "othello",
        Protocol::Nboard,
        "nboard 2\nset depth 2\nset game (;GM[Othello]TY[8]BO[8 ---------------------------O*------*O--------------------------- *]B[F5];)\n\
         move F6/1.5/0.1\ngo\nhint 1\nping 7\n",
        "pong 7\n",
    ),
    (
        "chess",
        Protocol::Jsonl,
        "{\"type\":\"hello\",\"protocol\":1,\"game\":\"chess\",\"settings\":{}}\n{\"type\":\"new_game\",\"seat\":0,\"seed\":1}\n\
         {\"type\":\"move\",\"seat\":0,\"view\":7,\"legal_moves\":[],\"history\":[],\"limit\":{\"clock_ms\":5}}\n",
        "{\"error\":",
    ),
];

#[test]
fn served_bots_answer_their_scripts_and_survive_them_garbled() {
    let (registry, mut generator) = (Registry::builtin(), Seed(1).generator());
    for (game, protocol, script, expected) in SCRIPTS {
        let answers = served(&registry, game, protocol, script);
        assert!(answers.contains(expected), "{answers}");
        for _ in 0..1000 {
            let answers = served(
                &registry,
                game,
                protocol,
                &String::from_utf8_lossy(&garble(script.as_bytes(), &mut generator)),
            );
            assert!(
                !answers.contains("panicked") && (answers.is_empty() || answers.ends_with('\n')),
                "{answers}"
            );
        }
    }
}

#[test]
fn uci_options_are_read_with_spaces_and_empty_defaults() {
    let read = |line| uci::parse_option(&words(line)).map(|it| (it.name, it.kind, it.default));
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
    lines.iter().for_each(|line| uci::read_info(line.split(' '), &mut thought));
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
fn garbled_engine_output_never_panics_a_parser() {
    let mut generator = Seed(2).generator();
    let mut garbled =
        |line: &str| String::from_utf8_lossy(&garble(line.as_bytes(), &mut generator)).into_owned();
    for _ in 0..5000 {
        let option =
            uci::parse_option(&words(&garbled("Hash type spin default 16 min 1 max 9 var a")));
        assert!(option.is_none_or(|it| !it.name.is_empty()));
        uci::read_info(
            garbled("depth 3 score mate -2 nodes 7 pv e2e4").split(' '),
            &mut Thought::default(),
        );
        let line = garbled("= D3");
        assert!(
            gtp::parse_reply(&line).is_none_or(|(accepted, _)| accepted == line.starts_with('='))
        );
        nboard::parse_move(&garbled(" F5/-1.25/0.3"));
        let _ = serde_json::from_str::<jsonl::Reply>(&garbled(
            r#"{"move": "f5", "score": 1e3, "depth": 2}"#,
        ));
    }
}
