//! Chess960 and double Chess960.

use std::collections::HashSet;
use std::sync::Arc;

use joust_core::erased::{GameKind, Rules};
use joust_core::{Detail, Effort, Limit, Options, Seed, Value, conformance};

use crate::{chess, line, random_game};

fn settings(variant: &str) -> Options {
    [("variant", Value::Text(variant.to_owned()))].into_iter().collect()
}

fn rules(variant: &str) -> Arc<dyn Rules> {
    GameKind::from(joust_chess::package()).configure(&settings(variant)).unwrap()
}

#[test]
fn conforms() {
    for variant in ["chess960", "double-chess960"] {
        conformance::check(joust_chess::package(), &settings(variant), Limit::nodes(2));
    }
}

/// The counts are those of the Chess Programming Wiki's "Chess960 Perft Results".
#[test]
fn perft_matches_the_published_counts() {
    for (fen, counts) in [
        (
            "bqnb1rkr/pp3ppp/3ppn2/2p5/5P2/P2P4/NPP1P1PP/BQ1BNRKR w HFhf - 2 9",
            [21, 528, 12_189, 326_672],
        ),
        (
            "2nnrbkr/p1qppppp/8/1ppb4/6PP/3PP3/PPP2P2/BQNNRBKR w HEhe - 1 9",
            [21, 807, 18_002, 667_366],
        ),
        ("b1q1rrkb/pppppppp/3nn3/8/P7/1PPP4/4PPPP/BQNNRKRB w GE - 1 9", [20, 479, 10_471, 273_318]),
        (
            "qbbnnrkr/2pp2pp/p7/1p2pp2/8/P3PP2/1PPP1KPP/QBBNNR1R w hf - 0 9",
            [22, 593, 13_440, 382_958],
        ),
        (
            "1nbbnrkr/p1p1ppp1/3p4/1p3P1p/3Pq2P/8/PPP1P1P1/QNBBNRKR w HFhf - 0 9",
            [28, 1120, 31_058, 1_171_749],
        ),
        (
            "qnbnr1kr/ppp1b1pp/4p3/3p1p2/8/2NPP3/PPP1BPPP/QNB1R1KR w HEhe - 1 9",
            [29, 899, 26_578, 824_055],
        ),
    ] {
        let rules = rules("chess960");
        let board = rules.board(Some(fen)).unwrap();
        assert_eq!([1, 2, 3, 4].map(|depth| board.perft(depth)), counts, "{fen}");
    }
}

#[test]
fn both_kinds_of_fen_are_read_and_x_fen_is_written() {
    let rules = rules("chess960");
    let rights = |given: &str| {
        let board = rules.board(Some(&format!("rr2k1rr/8/8/8/8/8/8/RR2K1RR w {given} -")))?;
        Ok::<_, joust_core::Invalid>(board.position().split(' ').nth(2).unwrap().to_owned())
    };
    assert_eq!(rights("HAha").unwrap(), "KQkq");
    assert_eq!(rights("BKgq").unwrap(), "KBgq");
    assert!(rights("C").unwrap_err().reason.contains("a rook on c1"));
    assert!(rights("GH").unwrap_err().reason.contains("two castling rights"));
    let refusal = chess().board(Some("1r2k3/8/8/8/8/8/8/4K3 w q -")).err().unwrap();
    assert!(refusal.reason.contains("variant = \"chess960\""), "{refusal}");
}

#[test]
fn the_king_castles_onto_its_rook() {
    let rules = rules("chess960");
    for (rank, text, standard, after) in [
        ("R3K2R", "e1h1", "e1h1", "R4RK1"),
        ("R3K2R", "e1g1", "e1h1", "R4RK1"),
        ("R3K2R", "O-O-O", "e1a1", "2KR3R"),
        ("RK5R", "b1c1", "b1c1", "R1K4R"),
        ("RK5R", "O-O-O", "b1a1", "2KR3R"),
        ("RK5R", "b1g1", "b1h1", "R4RK1"),
        ("R5KR", "O-O", "g1h1", "R4RK1"),
        ("R3K1R1", "e1g1", "e1g1", "R4RK1"),
        ("R4KR1", "0-0", "f1g1", "R4RK1"),
    ] {
        let mut board = rules.board(Some(&format!("4k3/8/8/8/8/8/8/{rank} w KQ -"))).unwrap();
        assert!(board.legal_moves().iter().any(|mv| mv == standard), "{rank} {text}");
        assert_eq!(board.play(text, Effort::Unknown).as_deref(), Ok(standard), "{rank} {text}");
        assert!(board.position().contains(&format!("/{after} b")), "{rank} {text}");
    }
}

#[test]
fn the_starts_are_all_960_or_any_two_of_them() {
    let starts: HashSet<_> = rules("chess960").book().into_iter().collect();
    assert_eq!(starts.len(), 960);
    let double = rules("double-chess960");
    let differing = (0..50).filter(|&seed| !starts.contains(&double.deal(Seed(seed)).unwrap()));
    assert!(differing.count() > 45);
}

#[test]
fn games_come_back_from_pgn_which_standard_chess_refuses() {
    let (rules, mut castlings) = (rules("double-chess960"), 0);
    for seed in 0..150 {
        let game = random_game(&*rules, rules.deal(Seed(seed)).unwrap().start.as_deref(), seed);
        let pgn = rules.write("pgn", &game).unwrap();
        assert!(pgn.contains("[Variant \"Chess960\"]"));
        castlings += pgn.matches("O-O").count();
        let mut read = Vec::new();
        let mut keep = |_, record| {
            read.push(record);
            Ok(())
        };
        rules.read("pgn", pgn.as_bytes(), Detail::Moves, &mut keep).unwrap();
        assert_eq!((line(&read[0]), &read[0].start), (line(&game), &game.start));
        assert!(crate::read("pgn", &pgn, Detail::Moves).is_err());
    }
    assert!(castlings > 10);
}
