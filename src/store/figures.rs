//! The stored form of each move's time, nodes, depth and score.

use std::time::Duration;

use joust_core::{RecordedMove, Score, Thought};
use serde::Deserialize;
use serde_json::Number;

use crate::error::Source;

/// Stored as a list in this order, without the nulls at its end.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Figures {
    microseconds: Option<u64>,
    nodes: Option<u64>,
    depth: Option<u32>,
    score: Option<f64>,
    mate: Option<i32>,
    confidence: Option<f64>,
}

pub(super) fn encode(moves: &[RecordedMove]) -> String {
    let mut text = Vec::with_capacity(8 * moves.len());
    text.push(b'[');
    for (index, RecordedMove { time, thought, .. }) in moves.iter().enumerate() {
        let (score, mate) = thought.score_or_mate();
        let figures = [
            time.map(|time| (time.as_micros() as u64).into()),
            thought.nodes.map(Number::from),
            thought.depth.map(Number::from),
            score.and_then(Number::from_f64),
            mate.map(Number::from),
            thought.confidence.and_then(Number::from_f64),
        ];
        let used = figures.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        text.extend((index > 0).then_some(b','));
        serde_json::to_writer(&mut text, &figures[..used])
            .expect("numbers can be written to memory");
    }
    text.push(b']');
    String::from_utf8(text).expect("JSON is UTF-8")
}

pub(super) fn decode(moves: &str, figures: &str) -> Result<Vec<RecordedMove>, Source> {
    let figures: Vec<Figures> = serde_json::from_str(figures)
        .map_err(|cause| format!("a game's figures cannot be read: {cause}"))?;
    let count = moves.split_whitespace().count();
    if count != figures.len() {
        return Err(format!("a game has {count} moves, and figures for {}", figures.len()).into());
    }
    let decoded = moves.split_whitespace().zip(figures).map(|(text, figures)| {
        let Figures { microseconds, nodes, depth, score, mate, confidence } = figures;
        let score = score.map(Score::Value).or(mate.map(Score::Mate));
        RecordedMove {
            text: text.to_owned(),
            time: microseconds.map(Duration::from_micros),
            thought: Thought { nodes, depth, score, confidence },
        }
    });
    Ok(decoded.collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_figure_comes_back() {
        let time = Some(Duration::from_micros(1500));
        let full = Thought {
            nodes: Some(u64::MAX),
            depth: Some(9),
            score: Some(Score::Value(-0.1)),
            confidence: Some(0.95),
        };
        let mate = Thought { score: Some(Score::Mate(-3)), ..Thought::default() };
        let moves = [("f5", None, Thought::default()), ("d6", time, full), ("c3", time, mate)];
        let moves = moves.map(|(text, time, thought)| RecordedMove {
            text: text.to_owned(),
            time,
            thought,
        });
        assert!(encode(&moves).starts_with("[[],[1500,18446744073709551615,9,-0.1,null,0.95],"));
        assert_eq!(decode("f5 d6 c3", &encode(&moves)).unwrap(), moves);
    }
}
