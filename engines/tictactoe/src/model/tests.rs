use std::time::Duration;

use joust_core::conformance::garble;
use joust_core::{Effort, Memory, Seed};
use serde_json::json;

use super::*;
use crate::board::Position;
use crate::notation::parse_cell;

/// X can win at c1, and O at c4.
fn race(cell: &str, effort: Effort) -> Observation {
    let position = Position::parse("XX../..../..../OO..", 3).unwrap();
    Observation::new(&position, parse_cell(position.shape, cell).unwrap(), effort)
}

fn seconds(seconds: u64) -> Effort {
    Effort::Time(Duration::from_secs(seconds))
}

/// A player who used to block after long thought, and now wins at once.
fn convert() -> Model {
    let mut model = Model::new();
    (0..60).for_each(|_| model.learn(&[race("c4", seconds(20))], 1.0));
    (0..200).for_each(|_| model.learn(&[race("c1", seconds(1))], 1.0));
    model
}

#[test]
fn the_moves_of_a_game_and_their_times_are_evidence_of_the_tendency() {
    let model = convert();
    let defence = |seen| model.revised(model.belief(), &seen)[Style::Defence as usize];
    let before = model.belief()[Style::Defence as usize];
    let untimed = defence(race("c4", Effort::Unknown));
    assert!(before < 0.5 && untimed > 0.8, "{before} became {untimed}");
    assert!(defence(race("c4", seconds(20))) > untimed);
    assert_eq!(defence(race("c4", seconds(20))), defence(race("c4", Effort::Nodes(5000))));
    assert!(defence(race("c1", seconds(1))) < before);
}

#[test]
fn nothing_is_believed_of_a_trait_that_was_never_seen() {
    let mut model = Model::new();
    model.learn(&[race("c1", Effort::Unknown)], 1.0);
    let rows = beliefs(&model.to_memory()).unwrap().rows;
    let traits: Vec<_> = rows.iter().map(|row| &row[0]).collect();
    assert_eq!(traits, ["tendency", "when both can win", "when both can win"]);
}

#[test]
fn a_memory_comes_back_exactly_through_json_text() {
    let mut model = convert();
    model.learn(&[race("d2", Effort::Nodes(7))], 0.995);
    let memory = model.to_memory();
    let read: Memory = serde_json::from_str(&memory.to_string()).unwrap();
    assert_eq!(Model::from_memory(&read).unwrap().to_memory(), memory);
}

#[test]
fn a_damaged_memory_is_refused_with_the_cause() {
    let refusal = |pointer: &str, value| {
        let mut memory = convert().to_memory();
        *memory.pointer_mut(pointer).unwrap() = value;
        beliefs(&memory).unwrap_err().reason
    };
    assert!(refusal("/format", json!(2)).contains("format 2"));
    assert!(refusal("/counts/Block/0", json!(-1)).contains("`Block`"));
    assert!(refusal("/counts/Strategy", json!([1, 2])).contains("`Strategy`"));
    assert!(refusal("/chances/1/1", json!(1e300)).contains("`chances`"));
    assert!(refusal("/form/0/0", json!(-1)).contains("`form`"));
    assert!(refusal("", json!("text")).contains("not a memory of `bayes`"));
}

#[test]
fn a_garbled_memory_that_is_accepted_still_gives_a_forecast() {
    let (text, mut generator) = (convert().to_memory().to_string(), Seed(1).generator());
    let mut accepted = 0;
    for _ in 0..2000 {
        let Ok(memory) = serde_json::from_slice(&garble(text.as_bytes(), &mut generator)) else {
            continue;
        };
        let Ok(model) = Model::from_memory(&memory) else { continue };
        let belief = model.revised(model.belief(), &race("d2", seconds(3)));
        let habit = model.forecast(belief)[Situation::AttackedBeforeWin as usize];
        let [quiet, win, block, _] = habit.probabilities([3.0, 1.0, 1.0, 0.0]);
        assert!((3.0 * quiet + win + block - 1.0).abs() < 1e-9);
        accepted += 1;
    }
    assert!(accepted > 10);
}
