//! The definition of formats 1 and 2, which also held what little history they kept.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::texts;
use crate::competition::formats;
use crate::error::Source;
use crate::history::History;
use crate::plan::Definition;

pub(super) fn split(mut stored: Map<String, Value>) -> Result<(Definition, History), Source> {
    for list in ["engines", "retired"] {
        let engines = stored.get_mut(list).and_then(Value::as_array_mut);
        for engine in engines.into_iter().flatten().filter_map(Value::as_object_mut) {
            // Format 1 had neither revisions nor a list of the options that the file left unset.
            engine.entry("revision").or_insert(json!(1));
            engine.retain(|key, value| key != "unset" || !value.is_null());
            engine.insert("left_out".to_owned(), json!({"is_before_format_3": true}));
        }
    }
    if let Some(rules) = stored.get_mut("rules_program").and_then(Value::as_object_mut) {
        rules.insert("left_out".to_owned(), json!({"is_before_format_3": true}));
    }
    let mut stored = Value::Object(stored);
    let unstarted = stored.pointer_mut("/contest/unstarted").and_then(Value::as_array_mut);
    for entrant in unstarted.into_iter().flatten() {
        let (name, reason) = <(String, String)>::deserialize(&*entrant)?;
        *entrant =
            json!({"name": name, "reason": reason, "last_words": texts::last_words(&reason)});
    }
    let history = json!({
        "retired": stored.get("retired").unwrap_or(&json!([])),
        "revision_changes": stored.get("revision_changes").unwrap_or(&json!([])),
        "inherited": stored.get("inherited_pairs").unwrap_or(&json!(0)),
        "inherited_anchor": stored["league_anchor"],
        "extension": stored["tune"]["extension"],
    });
    stored["goal"] = goal(&stored)?;
    Ok((Definition::deserialize(stored)?, History::deserialize(history)?))
}

fn goal(stored: &Value) -> Result<Value, Source> {
    let schedule = &stored["schedule"];
    let name = schedule["format"].as_str().unwrap_or_default();
    if !stored["tune"].is_null() {
        return Ok(json!({"tuning": stored["tune"]}));
    }
    if name == "league" {
        return Ok(json!({"league": {"precision": schedule["precision"]}}));
    }
    let kind = formats::named(name).ok_or("its schedule has no known format")?;
    let settings = kind.settings.iter().map(|it| (it.key.to_owned(), schedule[it.key].clone()));
    let format = json!({
        "name": name,
        "has_fixed_pairings": kind.has_fixed_pairings,
        "against": schedule.get("against").unwrap_or(&json!([])),
        "settings": Map::from_iter(settings),
    });
    Ok(match &stored["sprt"] {
        Value::Null => json!({"schedule": format}),
        sprt => json!({"test": {"format": format, "sprt": sprt}}),
    })
}
