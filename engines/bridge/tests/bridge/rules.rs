use joust_bridge::{Contract, Seat, Vulnerability, imps};
use joust_core::{Effort, Limit, MoveError, Options, Request, Seed, Side, Turn, conformance};
use serde_json::json;

use crate::{options, rules};

const BOARD: &str =
    "N:A32.AQ5.5432.432 T98.T98.QJT9.876 KQJ54.J76..AQJT9 -; N NS; P P 1S P 4S P P P; 4S S";

#[test]
fn it_conforms() {
    conformance::check(joust_bridge::package(), &options(&[("tricks", "6")]), Limit::default());
}

#[test]
fn scores_are_those_of_the_laws() {
    for (contract, tricks, scores) in [
        ("1C", 7, [70, 70]),
        ("2H", 10, [170, 170]),
        ("2NT", 8, [120, 120]),
        ("3NT", 10, [430, 630]),
        ("4D", 11, [150, 150]),
        ("5C", 11, [400, 600]),
        ("6S", 13, [1010, 1460]),
        ("7NT", 13, [1520, 2220]),
        ("2DX", 8, [180, 180]),
        ("2SX", 9, [570, 870]),
        ("1CXX", 7, [230, 230]),
        ("1NTXX", 13, [1760, 3160]),
        ("7NTXX", 13, [2280, 2980]),
        ("4S", 7, [-150, -300]),
        ("4SX", 9, [-100, -200]),
        ("4SX", 7, [-500, -800]),
        ("4SX", 5, [-1100, -1400]),
        ("7NTXX", 0, [-7000, -7600]),
    ] {
        let contract = Contract::parse(contract, Seat::West).unwrap();
        let vulnerabilities = [Vulnerability::NorthSouth, Vulnerability::EastWest];
        assert_eq!(vulnerabilities.map(|it| contract.score(tricks, it)), scores, "{contract}");
    }
    let differences = [10, 20, 40, 50, -420, -430, 740, 750, 3990, 4000, 15_200];
    assert_eq!(differences.map(imps), [0, 1, 1, 2, -9, -10, 12, 13, 23, 24, 24]);
    assert_eq!(rules(13).duplicate_margin([-100.0, 620.0]), Some(-12.0));
}

#[test]
fn declarer_plays_dummys_cards_and_each_defender_its_own() {
    let rules = rules(13);
    let mut board = rules.board(Some(BOARD)).unwrap();
    assert_eq!(board.view(0)["dummy"], json!(null));
    for (seat, card) in [(1, "c5"), (0, "C2"), (2, "C6"), (0, "c9"), (0, "S4")] {
        assert_eq!(board.turn(), Turn::Seat(seat));
        board.play(card, Effort::Unknown).unwrap();
    }
    let east = board.view(2);
    assert_eq!(
        (&east["seat"], &east["turn"], &east["hand"][0]),
        (&json!("E"), &json!("W"), &json!("ST"))
    );
    assert_eq!(east["dummy"].as_array().unwrap().len(), 12);
    assert!(!east.to_string().contains("SK") && !east.to_string().contains("HK"));

    let mut refusal = |card| board.play(card, Effort::Unknown).unwrap_err();
    assert_eq!(refusal("HK").to_string(), "illegal: a revoke: West plays HK while holding spades");
    assert_eq!(refusal("SA").to_string(), "illegal: West does not hold SA");
    assert_eq!(refusal("S1"), MoveError::Garbled);
}

#[test]
fn a_view_that_no_deal_gives_is_refused() {
    let rules = rules(13);
    let view = rules.board(Some(&format!("{BOARD}; C5 C2"))).unwrap().view(2);
    let mut bot = rules.bot("monte-carlo", &Options::default()).unwrap();
    for (key, value, cause) in [
        ("played", json!(["C5", "C5"]), "C5 appears twice"),
        ("played", json!(["C5", "H5"]), "H5 appears twice"),
        ("hand", json!(["ST"]), "East shows 1 cards, not 13"),
        ("dummy", json!(null), "North shows 0 cards, not 12"),
        ("seat", json!("N"), "dummy has no view"),
        ("contract", json!("3NT"), "the auction ends in 4S by South"),
    ] {
        let mut view = view.clone();
        view[key] = value;
        let error = rules.ask_view(&mut bot, view, &Request::new(Limit::default())).unwrap_err();
        assert!(error.reason.contains(cause), "{error}");
    }
}

#[test]
fn tricks_sets_where_the_same_board_is_taken_up() {
    let [full, ending] = [13, 7].map(|tricks| rules(tricks).deal(Seed(5)).unwrap());
    assert_eq!((full.moves.len(), ending.moves.len()), (0, 24));
    assert_eq!(full.start, ending.start);
    assert_ne!(full.start, rules(13).deal(Seed(6)).unwrap().start);
}

#[test]
fn tricks_lost_add_up_to_the_distance_from_the_double_dummy_result() {
    let rules = rules(13);
    let mut board = rules.board(Some(BOARD)).unwrap();
    while let Some(card) = board.legal_moves().pop() {
        board.play(&card, Effort::Unknown).unwrap();
    }
    let deal = BOARD.split(';').next().unwrap().parse().unwrap();
    let best = joust_bridge::Solver::new().table(&deal)[0][2];
    let lost = board.measures(0);
    assert_eq!([lost[0].side, lost[1].side], Side::BOTH);
    assert!(lost[0].value > 0.0 && lost[1].value > 0.0);
    let tricks = (f64::from(best) - lost[0].value + lost[1].value) as u8;
    let score =
        Contract::parse("4S", Seat::South).unwrap().score(tricks, Vulnerability::NorthSouth);
    assert!(matches!(board.turn(), Turn::Over(outcome) if outcome.margin == Some(score.into())));
}
