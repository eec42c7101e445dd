//! Settings that are valid, and yet will not do what they seem to.

use joust_core::ScoreScale;
use joust_core::erased::Rules;
use joust_core::text::quoted;

use super::handshake::Shortcomings;
use crate::plan::{Adjudication, Definition, Execution, Protocol};
use crate::system::words::counted;

pub(super) fn of(
    definition: &Definition,
    execution: &Execution,
    programs: &[Shortcomings],
    rules: &dyn Rules,
) -> Vec<String> {
    let adjudications = [("resign", definition.referee.resign), ("draw", definition.referee.draw)];
    let mut warnings = Vec::new();
    for (key, rule) in adjudications {
        let Some(rule) = rule else { continue };
        warnings
            .extend(score_scale(definition, rules).and_then(|scale| wrong_unit(key, rule, &scale)));
        warnings.extend(missing_scores(key, rule, programs, definition.engines.len()));
    }
    warnings.extend(programs.iter().filter_map(untold_limit));
    if definition.referee.illegal_retries > 0 {
        let unasked = programs.iter().filter(|program| program.protocol != Protocol::Jsonl.name());
        warnings.extend(unasked.map(|program| {
            let name = quoted(&program.engine);
            format!("`illegal_retries` works only over JSON lines, so {name} forfeits by its first illegal move")
        }));
    }
    let threads = definition.most_threads();
    if execution.pin && threads > 1 {
        warnings.push(format!(
            "`pin` keeps each game on one CPU, which an engine's {threads} threads must share"
        ));
    }
    warnings
}

/// A rules program has no scale, but the protocols that come from chess count in pawns.
fn score_scale(definition: &Definition, rules: &dyn Rules) -> Option<ScoreScale> {
    let mut programs = definition.engines.iter().filter_map(|engine| engine.program());
    let counts_pawns = programs.any(|it| it.notation.is_some() && it.protocol != Protocol::Gtp);
    rules.score_scale().or(counts_pawns.then_some(ScoreScale::new("pawns", 3.0, 99.0)))
}

fn wrong_unit(key: &str, rule: Adjudication, scale: &ScoreScale) -> Option<String> {
    let score = rule.score;
    let effect = match key {
        "resign" if score > scale.largest => "so no evaluation will reach it",
        "draw" if score > scale.level => "so games that are being won will be drawn",
        _ => return None,
    };
    let amount = counted(score, scale.unit.trim_end_matches('s'));
    let mut warning = format!("the `score` of `{key}` is read as {amount}, {effect}");
    if scale.unit == "pawns" {
        warning += &format!("; for {score} centipawns, write {}", score / 100.0);
    }
    Some(warning)
}

fn missing_scores(
    key: &str,
    rule: Adjudication,
    programs: &[Shortcomings],
    engine_count: usize,
) -> Option<String> {
    let silent: Vec<String> = programs
        .iter()
        .filter(|program| program.lacks_scores)
        .map(|program| format!("{} ({})", quoted(&program.engine), program.protocol))
        .collect();
    let effect = if silent.len() == engine_count {
        "can never end a game"
    } else if rule.two_sided && !silent.is_empty() {
        "needs both engines' scores, and can never end their games; `two_sided = false` needs only one"
    } else {
        return None;
    };
    let silent = silent.join(" and ");
    Some(format!("the protocol of {silent} gives no score in the game's unit, so `{key}` {effect}"))
}

fn untold_limit(program: &Shortcomings) -> Option<String> {
    let untold = &program.untold_limits;
    if untold.is_empty() {
        return None;
    }
    let name = quoted(&program.engine);
    let keys = untold.iter().map(|key| quoted(key)).collect::<Vec<_>>().join(" and ");
    let is_timed = untold.iter().any(|key| matches!(*key, "move_time" | "clock" | "overtime"));
    let effect = if is_timed { ", and will still lose on time" } else { "" };
    Some(format!(
        "the engine {name} will not be told its limit on {keys}, as it has no command for \
         that{effect}; set its strength in its `command` or `options`"
    ))
}
