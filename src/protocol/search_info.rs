//! The optional search info of a move in JSON. A bad value costs a warning, never the game.

use joust_core::text::quoted;
use joust_core::{Score, Thought};
use serde::de::DeserializeOwned;
use serde_json::Value;

/// Reads an object in which numbers may be `NaN`, `Infinity` or too large, as Python, C and others
/// write them. Such a number is read as a string.
pub(super) fn from_lenient_json<T: DeserializeOwned>(line: &str) -> serde_json::Result<T> {
    serde_json::from_str(line)
        .or_else(|error| serde_json::from_str(&quote_non_finite(line)).map_err(|_| error))
}

fn quote_non_finite(line: &str) -> String {
    let (mut mended, mut in_string) = (String::new(), false);
    for piece in line.split_inclusive(['"', ':', ',', '[', ']', '}']) {
        let word = piece.trim_end_matches([',', ']', '}']);
        if !in_string && word.trim().parse::<f64>().is_ok_and(|number| !number.is_finite()) {
            mended.extend(["\"", word.trim(), "\"", &piece[word.len()..]]);
            continue;
        }
        mended.push_str(piece);
        if let Some(before) = piece.strip_suffix('"') {
            let backslashes = before.bytes().rev().take_while(|&byte| byte == b'\\').count();
            in_string ^= backslashes % 2 == 0;
        }
    }
    mended
}

/// A whole number, even if it is written as `12.0`.
fn whole<T: TryFrom<i128>>(value: &Value) -> Option<T> {
    let number = value.as_number()?;
    let real = || number.as_f64().filter(|real| real.fract() == 0.0).map(|real| real as i128);
    number.as_i128().or_else(real)?.try_into().ok()
}

/// The keys that an engine has sent bad values for, each with the warning about the first.
#[derive(Default)]
pub(super) struct BadValues(Vec<(&'static str, String)>);

impl BadValues {
    /// Reads a move's search info, and notes the values that it has to leave out.
    pub(super) fn read(&mut self, [score, mate, depth, nodes]: &[Value; 4]) -> Thought {
        let score = self.number("score", score, Value::as_f64).map(Score::Value);
        Thought {
            score: self.number("mate", mate, whole).map(Score::Mate).or(score),
            depth: self.number("depth", depth, whole),
            nodes: self.number("nodes", nodes, whole),
            confidence: None,
        }
    }

    fn number<T>(
        &mut self,
        key: &'static str,
        value: &Value,
        read: fn(&Value) -> Option<T>,
    ) -> Option<T> {
        let number = read(value);
        if number.is_none() && !value.is_null() && self.0.iter().all(|(known, _)| *known != key) {
            let shown = value.as_str().map_or_else(|| quoted(&value.to_string()), quoted);
            let cause = format!("{shown} is not a valid number for it");
            self.0.push((key, format!("sent a `{key}` that is ignored: {cause}")));
        }
        number
    }

    pub(super) fn take_warnings(&mut self) -> Vec<String> {
        self.0.drain(..).map(|(_, warning)| warning).collect()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_numbers_outside_strings_are_mended() {
        let line = r#"{"a": NaN, "b\\": [-Infinity,1e999 , 2.5], "c": "x\": NaN, inf", "d":-nan}"#;
        let expected = json!({"a": "NaN", "b\\": ["-Infinity", "1e999", 2.5], "c": "x\": NaN, inf", "d": "-nan"});
        assert_eq!(from_lenient_json::<Value>(line).unwrap(), expected);
        assert!(from_lenient_json::<Value>(r#"{"a": None}"#).is_err());
    }

    #[test]
    fn whole_numbers_may_have_a_point_but_must_fit() {
        let read = |text| whole::<u64>(&serde_json::from_str(text).unwrap());
        assert_eq!(
            ["12.0", "1e3", "18446744073709551615"].map(read),
            [12, 1000, u64::MAX].map(Some)
        );
        assert_eq!(["12.5", "-1", "1e30", "\"12\"", "true"].map(read), [None; 5]);
    }
}
