//! Whether JSON that an earlier version printed is still printed. Keys may have been added.

use std::mem::discriminant;

use serde_json::Value;

use crate::support::{json_lines, project};

/// The figures that a release got wrong. A line has a file of `tests/fixtures`, a JSON pointer into
/// it, and the right value.
const CORRECTED: &str = include_str!("corrected.txt");

/// The keys that hold sentences, which may be reworded.
const SENTENCES: [&str; 2] = ["verdict", "notes"];

/// The keys that differ whenever a game is played anew.
const TIMES: [&str; 2] = ["standings.seconds_per_move", "figures.seconds"];

/// Sums may be taken in another order, and `ln` and `exp` differ between systems in the last bit.
const ROUNDING: f64 = 1e-9;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Same {
    Values,
    /// For games that were played anew.
    ValuesExceptTimes,
    /// Lists may also have grown, or be in another order.
    Types,
}

/// The file, the pointer and the value of each correction.
fn corrections() -> impl Iterator<Item = (&'static str, &'static str, Value)> {
    CORRECTED.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(|line| {
        let (file, rest) = line.split_once(' ').unwrap();
        let (pointer, value) = rest.split_once(' ').unwrap();
        (file, pointer, serde_json::from_str(value).unwrap())
    })
}

/// A list with an object for each row.
pub(crate) fn csv_rows(text: &str) -> Value {
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let columns = reader.headers().unwrap().clone();
    let object = |row: csv::StringRecord| Value::from_iter(columns.iter().zip(&row));
    reader.records().map(|row| object(row.unwrap())).collect()
}

/// What a release printed into a file of `tests/fixtures`, with its wrong figures put right. A file
/// of JSON lines or of CSV gives a list.
#[track_caller]
pub(crate) fn released(file: &str) -> Value {
    let text = std::fs::read_to_string(project("tests/fixtures").join(file)).unwrap();
    let mut printed = match file.rsplit_once('.') {
        Some((_, "jsonl")) => json_lines(&text).into(),
        Some((_, "csv")) => csv_rows(&text),
        _ => serde_json::from_str(&text).unwrap(),
    };
    for (_, pointer, right) in corrections().filter(|&(corrected, ..)| corrected == file) {
        let figure = printed.pointer_mut(pointer).unwrap_or_else(|| panic!("{file}: no {pointer}"));
        assert_ne!(*figure, right, "{file}: {pointer} needs no correction");
        *figure = right;
    }
    printed
}

/// Checks that `now` has all that `then` had.
#[track_caller]
pub(crate) fn assert_keeps(what: &str, now: &Value, then: &Value, same: Same) {
    let losses = losses("", &within_groups(now), &within_groups(then), same);
    assert!(losses.is_empty(), "{what}:\n{}", losses[..losses.len().min(40)].join("\n"));
}

/// A report with the ratings of each group relative to its own anchor, as the releases had them.
/// They did not list a group above those that it swept, nor carry bounds along a chain of sweeps.
fn within_groups(report: &Value) -> Value {
    let mut report = report.clone();
    let main_anchor = report.get("anchor").cloned().unwrap_or_default();
    let Some(Value::Array(standings)) = report.get_mut("standings") else { return report };
    let has_chain = standings.iter().any(|own| own["group"] == 2);
    for own in standings.iter_mut().filter(|own| has_chain && own["elo"].is_null()) {
        own["elo_low"].take();
        own["elo_high"].take();
    }
    for group in standings.chunk_by_mut(|one, other| one["group"] == other["group"]) {
        let anchor = group.iter().find(|own| own["elo_low"] == own["elo_high"]);
        let is_main = group.iter().any(|own| own["engine"] == main_anchor);
        let Some(offset) = anchor.and_then(|own| own["elo"].as_f64()).filter(|_| !is_main) else {
            continue;
        };
        for own in group {
            for key in ["elo", "elo_low", "elo_high"] {
                own[key] = own[key].as_f64().map(|elo| elo - offset).into();
            }
        }
    }
    report
}

/// A JSON pointer without its indices, as in `pairings.los`.
fn key_path(pointer: &str) -> String {
    let keys = pointer.split('/').skip(1).filter(|key| key.parse::<usize>().is_err());
    keys.collect::<Vec<_>>().join(".")
}

/// The releases left the order of equally rated engines to the rounding of the fit.
fn with_ties_by_name(pointer: &str, items: &[Value]) -> Vec<Value> {
    let is_tied = |one: &Value, other: &Value| {
        let gap = one["elo"].as_f64().zip(other["elo"].as_f64()).map(|(one, other)| one - other);
        one["group"] == other["group"] && gap.is_some_and(|gap| gap.abs() < 1e-6)
    };
    let mut items = items.to_vec();
    if pointer.ends_with("/standings") {
        for tie in items.chunk_by_mut(is_tied) {
            tie.sort_by_key(|standing| standing["engine"].to_string());
        }
    }
    items
}

fn losses(pointer: &str, now: &Value, then: &Value, same: Same) -> Vec<String> {
    let same_type = then.is_null() || discriminant(now) == discriminant(then);
    let is_under = |keys: &[&str]| keys.contains(&key_path(pointer).as_str());
    let is_kept = match (now, then) {
        _ if is_under(&SENTENCES) => same_type && now != "",
        (Value::Object(now), Value::Object(then)) => {
            let of_entry = |(key, then): (&String, _)| {
                let pointer = format!("{pointer}/{key}");
                match now.get(key) {
                    Some(now) => losses(&pointer, now, then, same),
                    None => vec![format!("{pointer} is missing")],
                }
            };
            return then.iter().flat_map(of_entry).collect();
        }
        (Value::Array(now), Value::Array(then)) if same == Same::Types => {
            let against_closest = |(index, then)| {
                let pointer = format!("{pointer}/{index}");
                let candidates = now.iter().map(|now| losses(&pointer, now, then, same));
                let closest = candidates.min_by_key(Vec::len);
                closest.unwrap_or_else(|| vec![format!("{pointer} is missing")])
            };
            return then.iter().enumerate().flat_map(against_closest).collect();
        }
        (Value::Array(now), Value::Array(then)) => {
            if now.len() != then.len() {
                return vec![format!("{pointer} had {} items, has {}", then.len(), now.len())];
            }
            let [now, then] = [now, then].map(|items| with_ties_by_name(pointer, items));
            let of_item = |index: usize| {
                losses(&format!("{pointer}/{index}"), &now[index], &then[index], same)
            };
            return (0..then.len()).flat_map(of_item).collect();
        }
        _ if same == Same::Types => same_type,
        _ if same == Same::ValuesExceptTimes && is_under(&TIMES) => same_type,
        (Value::Number(now), Value::Number(then)) if now.is_f64() && then.is_f64() => {
            let [now, then] = [now, then].map(|number| number.as_f64().unwrap());
            (now - then).abs() <= ROUNDING * then.abs().max(1.0)
        }
        _ => now == then,
    };
    if is_kept { Vec::new() } else { vec![format!("{pointer} was {then}, is {now}")] }
}

#[test]
fn every_correction_changes_a_released_figure() {
    for (file, pointer, right) in corrections() {
        assert_eq!(released(file).pointer(pointer), Some(&right), "{file}");
    }
}

#[test]
fn a_corrected_figure_is_held_to_its_right_value() {
    let file = "0.1.0/runs/sprt/finished.json";
    let right = released(file);
    assert!(corrections().any(|(it, pointer, _)| it == file && pointer == "/pairings/0/los"));
    for wrong in [Value::Null, 0.25.into()] {
        let mut now = right.clone();
        now["pairings"][0]["los"] = wrong;
        assert_eq!(losses("", &now, &right, Same::Values).len(), 1);
    }
}

#[test]
fn a_lost_key_type_value_or_item_is_noticed() {
    use serde_json::json;
    let then = json!({"a": null, "b": [{"c": 0.5}], "seed": u64::MAX});
    let with = |key: &str, value: Value| {
        let mut now = then.clone();
        now[key] = value;
        now
    };
    let counts = |now: Value| [Same::Values, Same::Types].map(|same| losses("", &now, &then, same));
    let counts = |now| counts(now).map(|losses| losses.len());
    assert_eq!(counts(with("new", json!(1))), [0, 0]);
    assert_eq!(counts(with("seed", json!(u64::MAX - 1))), [1, 0]);
    assert_eq!(counts(with("b", json!([{"c": 0.500_001}]))), [1, 0]);
    assert_eq!(counts(with("b", json!([{}, {"c": 0.5}]))), [1, 0]);
    assert_eq!(counts(with("b", json!([{"c": "0.5"}]))), [1, 1]);
    assert_eq!(counts(with("b", json!([]))), [1, 1]);
    assert_eq!(counts(json!({"b": [{"c": 0.5}], "seed": u64::MAX})), [1, 1]);
}
