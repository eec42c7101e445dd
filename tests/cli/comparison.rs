//! Whether JSON that an earlier version printed is still printed. Keys may have been added.

use std::mem::discriminant;

use serde_json::Value;

/// The keys whose stored values were wrong or have been reworded, by their path without indices,
/// as in `pairings.los`. They must still be there, with their type or `null`.
const CORRECTED: &[&str] = &[
    "verdict",
    "notes",
    "first_mover.elo_low",
    "first_mover.elo_high",
    "standings.elo_low",
    "standings.elo_high",
    "candidates.score_low",
    "candidates.score_high",
    "elo_low",
    "elo_high",
    "nelo_low",
    "nelo_high",
    "los",
    "pairings.score_low",
    "pairings.score_high",
    "pairings.elo_low",
    "pairings.elo_high",
    "pairings.los",
    "confirmation.score_low",
    "confirmation.score_high",
    "confirmation.elo_low",
    "confirmation.elo_high",
    "confirmation.los",
    "retest.score_low",
    "retest.score_high",
    "retest.elo_low",
    "retest.elo_high",
    "retest.los",
];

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

/// Checks that `now` has all that `then` had.
#[track_caller]
pub(crate) fn assert_keeps(what: &str, now: &Value, then: &Value, same: Same) {
    let losses = losses("", now, then, same);
    assert!(losses.is_empty(), "{what}:\n{}", losses[..losses.len().min(10)].join("\n"));
}

fn losses(path: &str, now: &Value, then: &Value, same: Same) -> Vec<String> {
    let same_type = then.is_null() || discriminant(now) == discriminant(then);
    let is_kept = match (now, then) {
        _ if CORRECTED.contains(&path) => same_type || now.is_null(),
        (Value::Object(now), Value::Object(then)) => {
            let of_entry = |(key, then): (&String, _)| {
                let path = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
                match now.get(key) {
                    Some(now) => losses(&path, now, then, same),
                    None => vec![format!("`{path}` is missing")],
                }
            };
            return then.iter().flat_map(of_entry).collect();
        }
        (Value::Array(now), Value::Array(then)) if same == Same::Types => {
            let against_closest = |then| {
                let candidates = now.iter().map(|now| losses(path, now, then, same));
                let closest = candidates.min_by_key(Vec::len);
                closest.unwrap_or_else(|| vec![format!("`{path}` is empty")])
            };
            return then.iter().flat_map(against_closest).collect();
        }
        (Value::Array(now), Value::Array(then)) => {
            if now.len() != then.len() {
                return vec![format!("`{path}` had {} items, has {}", then.len(), now.len())];
            }
            let items = now.iter().zip(then);
            return items.flat_map(|(now, then)| losses(path, now, then, same)).collect();
        }
        _ if same == Same::Types => same_type,
        _ if same == Same::ValuesExceptTimes && TIMES.contains(&path) => same_type,
        (Value::Number(now), Value::Number(then)) if now.is_f64() && then.is_f64() => {
            let [now, then] = [now, then].map(|number| number.as_f64().unwrap());
            (now - then).abs() <= ROUNDING * then.abs().max(1.0)
        }
        _ => now == then,
    };
    if is_kept { Vec::new() } else { vec![format!("`{path}` was {then}, is {now}")] }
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
