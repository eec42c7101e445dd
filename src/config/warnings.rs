//! Settings that are valid, and yet will not do what they seem to.

use joust_core::ScoreScale;
use joust_core::erased::Rules;
use joust_core::text::quoted;

use super::engine::Entry;
use crate::plan::{Adjudication, Definition, EngineKind, Execution, Refereeing};

pub(super) fn of(referee: &Refereeing, entries: &[Entry], rules: &dyn Rules) -> Vec<String> {
    let mut warnings =
        rules.score_scale().map(|scale| wrong_units(referee, &scale)).unwrap_or_default();
    for (key, rule) in [("resign", referee.resign), ("draw", referee.draw)] {
        warnings.extend(rule.and_then(|rule| without_scores(key, rule, entries)));
    }
    warnings.extend(entries.iter().filter_map(untold_limit));
    warnings
}

pub(super) fn pinned_threads(execution: &Execution, definition: &Definition) -> Option<String> {
    let threads = definition.most_threads();
    (execution.pin && threads > 1).then(|| {
        format!("`pin` keeps each game on one CPU, which an engine's {threads} threads must share")
    })
}

fn wrong_units(
    referee: &Refereeing,
    ScoreScale { unit, level, largest, .. }: &ScoreScale,
) -> Vec<String> {
    let resign = referee
        .resign
        .filter(|rule| rule.score > *largest)
        .map(|rule| ("resign", rule.score, "so no evaluation will reach it"));
    let draw = referee
        .draw
        .filter(|rule| rule.score > *level)
        .map(|rule| ("draw", rule.score, "so games that are being won will be drawn"));
    let warn = |(key, score, effect): (&str, f64, &str)| {
        let advice = if *unit == "pawns" {
            format!("; for {score} centipawns, write {}", score / 100.0)
        } else {
            String::new()
        };
        format!("the `score` of `{key}` is read as {score} {unit}, {effect}{advice}")
    };
    resign.into_iter().chain(draw).map(warn).collect()
}

fn without_scores(key: &str, rule: Adjudication, entries: &[Entry]) -> Option<String> {
    let silent = entries.iter().filter_map(|entry| match &entry.engine.kind {
        EngineKind::Outside(program) if !entry.has_scores => {
            Some(format!("{} ({})", quoted(&entry.engine.name), program.protocol.name()))
        }
        _ => None,
    });
    let silent: Vec<String> = silent.collect();
    let effect = match (entries.len() - silent.len(), rule.two_sided) {
        _ if silent.is_empty() => return None,
        (0, _) => "can never end a game",
        (_, true) => {
            "needs both engines' scores, and can never end their games; `two_sided = false` needs only one"
        }
        (_, false) => return None,
    };
    Some(format!(
        "the protocol of {} gives no score in the game's unit, so `{key}` {effect}",
        silent.join(" and ")
    ))
}

fn untold_limit(Entry { engine, untold, .. }: &Entry) -> Option<String> {
    let keys: Vec<String> = untold.iter().map(|key| quoted(key)).collect();
    let is_timed = untold.iter().any(|key| matches!(*key, "move_time" | "clock" | "overtime"));
    (!keys.is_empty()).then(|| {
        format!(
            "the engine {} will not be told its limit on {}, as it has no command for that{}; set its strength in its `command` or `options`",
            quoted(&engine.name), keys.join(" and "), if is_timed { ", and will still lose on time" } else { "" },
        )
    })
}
