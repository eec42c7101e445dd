//! A referee's result: a JSON object, as for psyleague, or bare numbers, as for cg-brutaltester.

use joust_core::text::{excerpt, quoted};
use serde::Deserialize;
use serde_json::Value;

use crate::plan::Players;
use crate::system::words::counted;

/// The score with which CodinGame's referees mark a player that they have put out of the game.
const DISQUALIFIED: f64 = -1.0;
/// The texts in `errors` that stand for no error.
const SOUND: [&str; 7] = ["", "0", "0.0", "false", "null", "none", "ok"];

/// How a referee says that its game went.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Reported {
    /// Each seat's points, or what it did wrong, in words that follow its name.
    pub(crate) seats: Vec<Result<f64, String>>,
    /// Whether the points were made from ranks, and so tell only the order.
    pub(crate) is_only_order: bool,
    pub(crate) reason: Option<String>,
    /// What else it told of the game, by which two games with one result can be told apart.
    pub(crate) particulars: Value,
    /// What may have been misread, in words that follow "the referee".
    pub(crate) warning: Option<String>,
}

/// Keys that are not known are ignored.
#[derive(Deserialize)]
struct Object {
    points: Option<Vec<Value>>,
    ranks: Option<Vec<Value>>,
    errors: Option<Vec<Value>>,
    reason: Option<String>,
    #[serde(default)]
    moves: Value,
    #[serde(default)]
    test_data: Value,
}

impl Reported {
    /// Reads a referee's output, whose lines are trimmed and not empty. The error follows "the
    /// referee".
    pub(crate) fn read(output: &str, players: Players) -> Result<Self, String> {
        let reported = match json_result(output)? {
            Some(object) => Self::of_object(object, players.count)?,
            None => Self::of_numbers(output, players)?,
        };
        if !reported.is_only_order {
            let seats = reported.seats.iter().enumerate();
            let sound = seats.filter_map(|(seat, points)| Some((seat, *points.as_ref().ok()?)));
            players
                .check_points(sound)
                .map_err(|cause| format!("gave a result in which {cause}"))?;
        }
        Ok(reported)
    }

    fn of_object(object: Object, count: usize) -> Result<Self, String> {
        let Object { points, ranks, errors, reason, moves, test_data } = object;
        for (key, list) in [("points", &points), ("ranks", &ranks), ("errors", &errors)] {
            if let Some(list) = list.as_ref().filter(|list| list.len() != count) {
                let seats = counted(count, "seat");
                return Err(format!("gave `{key}` for {}, in a game of {seats}", list.len()));
            }
        }
        let errors = errors.unwrap_or_else(|| vec![Value::Null; count]);
        let failures = errors.iter().map(failure).collect::<Result<Vec<_>, _>>()?;
        let by_ranks = ranks.map(|ranks| numbers("ranks", &ranks, &failures)).transpose()?;
        let by_ranks = by_ranks.map(|ranks| seats_beaten(&ranks));
        let points = points.map(|points| numbers("points", &points, &failures)).transpose()?;
        let warning = points.as_ref().zip(by_ranks.as_ref()).and_then(|(points, by_ranks)| {
            let negated = Vec::from_iter(points.iter().map(|points| -points));
            let warning = "gave `ranks` that do not follow from its `points`; the points count";
            (seats_beaten(&negated) != *by_ranks).then(|| warning.to_owned())
        });
        let is_only_order = points.is_none();
        let points = points.or(by_ranks).ok_or("gave neither `points` nor `ranks`")?;
        let seats = points.into_iter().zip(failures);
        Ok(Self {
            seats: seats.map(|(points, failure)| failure.map_or(Ok(points), Err)).collect(),
            is_only_order,
            reason: reason.filter(|reason| !reason.is_empty()).map(|reason| excerpt(&reason)),
            particulars: Value::from([moves, test_data]),
            warning,
        })
    }

    fn of_numbers(output: &str, players: Players) -> Result<Self, String> {
        let seats = counted(players.count, "seat");
        let mut lines = output.lines().filter_map(|line| {
            line.split_whitespace().map(|word| word.parse().ok()).collect::<Option<Vec<f64>>>()
        });
        let mut points = Vec::new();
        while points.len() < players.count
            && let Some(line) = lines.next()
        {
            points.extend(line);
        }
        if points.is_empty() {
            return Err(
                "printed no result: neither a JSON object with `points` or `ranks` on its \
                        last line, nor lines of numbers"
                    .to_owned(),
            );
        }
        if points.len() != players.count {
            return Err(format!(
                "printed {}, in a game of {seats}",
                counted(points.len(), "number")
            ));
        }
        if let Some(points) = points.iter().find(|points| !points.is_finite()) {
            return Err(format!("gave {points} points"));
        }

        let warning = if lines.next().is_some() {
            Some(format!(
                "printed numbers for more than {seats}; the first ones count as the points"
            ))
        } else if players.points_range.is_none() && points.contains(&DISQUALIFIED) {
            let advice = "if that marks a player that failed, give a `game.points_range` from 0, \
                          and otherwise one that takes it in";
            Some(format!("gave {DISQUALIFIED}, which counts as points; {advice}"))
        } else {
            None
        };
        let has_no_negatives = players.points_range.is_some_and(|[least, _]| least >= 0.0);
        let seat = |points: f64| {
            if has_no_negatives && points < 0.0 {
                Err(format!("failed, as the referee's score of {points} shows"))
            } else {
                Ok(points)
            }
        };
        Ok(Self { seats: points.into_iter().map(seat).collect(), warning, ..Self::default() })
    }
}

/// The JSON result, if the output has one. It is the last line or, as psyleague allows, all of them.
fn json_result(output: &str) -> Result<Option<Object>, String> {
    let names_result = |text: &str| {
        text.starts_with(['{', '['])
            && ["\"points\"", "\"ranks\"", "'points'", "'ranks'"].iter().any(|it| text.contains(it))
    };
    let last = output.lines().next_back().unwrap_or_default();
    let (text, value) = match serde_json::from_str::<Value>(output) {
        Ok(whole) if names_result(output) => (output, Ok(whole)),
        _ if names_result(last) => (last, serde_json::from_str(last)),
        // Its log must not be searched for numbers in place of a result that is merely misplaced.
        _ => {
            return match output.lines().find(|line| names_result(line)) {
                Some(line) => Err(format!("printed {}, but not as its last line", quoted(line))),
                None => Ok(None),
            };
        }
    };
    let object = match value {
        Ok(Value::Array(games)) if games.len() != 1 => {
            return Err(format!("gave a list of {} games, and must play one", games.len()));
        }
        Ok(Value::Array(mut games)) => serde_json::from_value(games.remove(0)),
        value => value.and_then(serde_json::from_value),
    };
    object.map(Some).map_err(|cause| format!("printed {}: {cause}", quoted(text)))
}

/// What an entry of `errors` says that its seat did, if anything.
fn failure(entry: &Value) -> Result<Option<String>, String> {
    let has_failed = match entry {
        Value::Null => false,
        Value::Bool(flag) => *flag,
        Value::Number(count) => count.as_f64() != Some(0.0),
        // A script may have made text of every value.
        Value::String(text) if SOUND.iter().any(|it| it.eq_ignore_ascii_case(text.trim())) => false,
        Value::String(text) => return Ok(Some(format!("failed: {}", excerpt(text)))),
        Value::Array(_) | Value::Object(_) => {
            let entry = quoted(&entry.to_string());
            return Err(format!("gave {entry} in `errors`, which holds flags, numbers or texts"));
        }
    };
    Ok(has_failed.then(|| "failed, as the referee reports".to_owned()))
}

/// The numbers of a list. A seat that has failed needs none, and gets NaN.
fn numbers(key: &str, list: &[Value], failures: &[Option<String>]) -> Result<Vec<f64>, String> {
    let number = |(entry, failure): (&Value, &Option<String>)| match (entry.as_f64(), failure) {
        (_, Some(_)) => Ok(f64::NAN),
        (Some(number), None) => Ok(number),
        (None, None) => {
            Err(format!("gave {} in `{key}`, which is not a number", quoted(&entry.to_string())))
        }
    };
    list.iter().zip(failures).map(number).collect()
}

/// For each seat, the number of seats with a worse rank, which is a higher one, or with none.
fn seats_beaten(ranks: &[f64]) -> Vec<f64> {
    let beaten = |own| ranks.iter().filter(|&other| other > own || other.is_nan()).count() as f64;
    ranks.iter().map(beaten).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(output: &str, points_range: Option<[f64; 2]>) -> Result<Reported, String> {
        Reported::read(output, Players { count: 3, points_range, ..Players::default() })
    }

    fn points(output: &str, points_range: Option<[f64; 2]>) -> Vec<Option<f64>> {
        read(output, points_range).unwrap().seats.into_iter().map(Result::ok).collect()
    }

    #[test]
    fn every_usual_form_gives_the_same_points() {
        for output in [
            "2\n0\n1\n",
            "2 0\t+1.0\n",
            "WARNING: 4 things\n2\nturn 7\n0\n1\nseed=-123\n",
            "2\n0\n1\n{\"seed\": 5}\n",
            "7\n7\n7\n{\"points\": [2, 0, 1.0], \"more\": 1}\n",
            r#"{"ranks": [0, 2, 1], "errors": [0, 0, 0], "test_data": {}, "player_data": [{}]}"#,
            r#"[{"ranks": [1, 30, 2], "errors": [false, null, ""]}]"#,
            "{\n\"ranks\": [\n0,\n2,\n1\n]\n}\n",
            r#"{"points": [2, 0, 1], "errors": ["0", "False", "None"]}"#,
            r#"{"points": [2, 0, 1], "ranks": [0, 2, 1]}"#,
        ] {
            assert_eq!(points(output, None), [Some(2.0), Some(0.0), Some(1.0)], "{output}");
            assert_eq!(read(output, None).unwrap().warning, None, "{output}");
        }
    }

    #[test]
    fn a_seat_fails_by_its_error_or_by_a_score_below_a_range_from_0() {
        let failed = r#"{"points": [9, null, 1], "errors": [1, "timeout", 0]}"#;
        assert_eq!(points(failed, Some([0.0, 5.0])), [None, None, Some(1.0)]);
        let ranked = r#"{"ranks": [1, 0, 2], "errors": [0, 1, 0]}"#;
        assert_eq!(points(ranked, None), [Some(2.0), None, Some(1.0)]);
        assert_eq!(points("3 -1 0", Some([0.0, 5.0])), [Some(3.0), None, Some(0.0)]);
        assert_eq!(points("3 -1 -2", Some([-5.0, 5.0])), [Some(3.0), Some(-1.0), Some(-2.0)]);
        assert_eq!(points("3 -1 -2", None), [Some(3.0), Some(-1.0), Some(-2.0)]);
    }

    #[test]
    fn what_may_be_misread_is_warned_of() {
        for output in ["3 -1 0", "1\n2\n3\n4\n", r#"{"points": [1, 1, 0], "ranks": [0, 1, 2]}"#] {
            assert!(read(output, None).unwrap().warning.is_some(), "{output}");
        }
    }

    #[test]
    fn what_is_no_result_is_refused_with_the_cause() {
        for (output, cause) in [
            ("", "no result"),
            ("1,5 2,5 3\n{\"score\": 1}", "no result"),
            ("1\n2\n", "2 numbers, in a game of 3 seats"),
            ("1 2\n3 4", "4 numbers"),
            ("1 nan 2", "NaN points"),
            ("1 2 11", "outside the `points_range`"),
            ("1 2 3\n{'points': [1, 2, 3]}", "key must be a string"),
            ("1 2 3\n{\"points\": [1, 2, 3]}\ndone", "not as its last line"),
            (r#"{"points": [1, 2]}"#, "`points` for 2"),
            (r#"{"points": null}"#, "neither"),
            (r#"{"points": [1, 2, "3"]}"#, "not a number"),
            (r#"{"points": [1, 2, 3], "errors": [[], [], []]}"#, "in `errors`"),
            (r#"[{"ranks": [1, 2, 3]}, {"ranks": [1, 2, 3]}]"#, "2 games"),
        ] {
            let error = read(output, Some([0.0, 10.0])).unwrap_err();
            assert!(error.contains(cause), "{output}: {error}");
        }
    }
}
