//! Endings of up to four pieces: `solve endgame` and `study endgame-error`.

use joust_core::conformance::column;
use serde_json::json;

use crate::krk::{solve_with, study};

#[test]
fn the_solver_names_the_winner_the_distance_and_a_move() {
    let lines = "k7/8/1K6/8/8/8/8/2Q5 w - -\n\
                 2q5/8/8/8/8/1k6/8/K7 w - -\n\
                 8/8/8/3kQ3/8/8/8/K7 b - -\n\
                 k1Q5/8/1K6/8/8/8/8/8 b - -\n\
                 k7/8/1Q6/8/8/8/8/7K b - -\n\
                 k7/8/8/8/8/8/8/7K w - -";
    let rows = solve_with("endgame", lines).unwrap().rows;
    let expected = json!([
        ["White", 1, "c1c8"],
        ["Black", 2, "a1b1"],
        [null, null, "d5e5"],
        ["White", 0, null],
        [null, null, null],
        [null, null, "h1g1"],
    ]);
    assert_eq!(json!(rows.iter().map(|row| &row[1..]).collect::<Vec<_>>()), expected);
}

#[test]
fn in_krk_the_study_is_the_papers() {
    let grid = "sigma=1,3 plies=0,2,8 seeds=3";
    let general = study("endgame-error", &format!("material=krk {grid}")).unwrap().tables;
    let rows: Vec<_> = general[0].rows.iter().map(|row| &row[1..]).collect();
    assert_eq!(rows, study("krk-error", grid).unwrap().tables[0].rows);
    // Computed independently of joust.
    let legal: Vec<_> = column(&general[1], "legal").iter().map(|it| format!("{it:.3}")).collect();
    assert_eq!(legal, ["19.317", "4.849"]);
}

#[test]
fn endings_are_compared_in_order_of_their_ratios() {
    let findings =
        study("endgame-error", "material=KQK,KRK,KQK sigma=0,1,3 plies=0,2 seeds=3").unwrap();
    assert_eq!(column(&findings.tables[1], "longest_mate"), [10.0, 10.0, 16.0, 16.0]);
    let [ratios, biases] = ["searched_ratio", "bias"].map(|it| column(&findings.tables[2], it));
    assert_eq!([biases[0], biases[3]], [0.0; 2], "without noise");
    let points = &findings.charts[0].series[1].points;
    let points: Vec<_> = points.iter().map(|point| [point.x, point.y]).collect();
    assert_eq!(points, [[ratios[4], biases[4]], [ratios[1], biases[1]]]);
    let note = &findings.notes[0];
    assert!(note.contains(&format!("the bias is {:+.3} ± ", biases[4])), "{note}");
}

#[test]
fn horizons_end_with_the_longest_mate() {
    let findings = study("endgame-error", "material=KQK sigma=0 plies=0,2,20,22 seeds=1").unwrap();
    assert_eq!(column(&findings.tables[3], "plies"), [2.0, 20.0]);
    assert!(findings.notes.iter().all(|note| !note.contains("correlation")));
    let unsearched = study("endgame-error", "material=KQK sigma=1 plies=0 seeds=1").unwrap();
    assert!(unsearched.tables[3].rows.is_empty());
}

#[test]
fn bad_input_is_refused_with_the_cause() {
    let material = |name: &str| study("endgame-error", &format!("material={name}")).err();
    let position = |fen: &str| solve_with("endgame", fen).err();
    for (error, cause) in [
        (material("KQKBN"), "at most 4 pieces"),
        (material("KRK,KPK"), "`KPK` is not an ending to solve: the solver knows no pawns"),
        (material("KQR"), "as in KQKR"),
        (material(""), "as in KQKR"),
        (material("KéK"), "the pieces are"),
        (material("KNNK"), "KNNK has nothing to study"),
        (material("KBKR"), "whose pieces come first"),
        (position("\nk7/8/8/8/8/8/P7/7K w - -"), ":2: `k7/8/8/8/8/8/P7/7K w - - 0 1` cannot be"),
        (position("kbn5/8/8/8/8/8/8/6QK w - -"), "at most 4 pieces"),
        (position("k7/8/8/8/8/8/8/4K2R w K -"), "no castling"),
    ] {
        let error = error.expect(cause).to_string();
        assert!(error.contains(cause), "{error}");
    }
}
