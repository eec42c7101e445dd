//! Whether two definitions give the same games, and if not, what differs.

use joust_core::erased::GameInfo;
use joust_core::text::printable;
use joust_core::{OptionSpec, Options};
use serde_json::{Value, json};

use super::{Definition, Engine, EngineKind};

/// What stands in the way of going on with a stored run.
pub(crate) fn changes_on_resume(
    stored: &Definition,
    new: &Definition,
    game: &GameInfo,
) -> Vec<String> {
    let mut stored = stored.clone();
    add_defaults(&mut stored.settings, &game.settings);
    for engine in &mut stored.engines {
        if let EngineKind::Builtin { bot, .. } = &engine.kind
            && let Ok(bot) = game.bot(bot)
        {
            add_defaults(&mut engine.options, &bot.options);
        }
    }
    if stored.is_extensible() {
        stored.schedule.pairs = stored.schedule.pairs.max(new.schedule.pairs);
    }
    differences(&essence(&stored, true), &essence(new, true), ["was", "is now"])
}

/// An option that a run's version of joust did not have yet counts as being at its default.
fn add_defaults(options: &mut Options, specs: &[OptionSpec]) {
    // Options that no longer fit stay as they are, and show as a difference.
    if let Ok(resolved) = options.resolve(specs) {
        *options = resolved;
    }
}

/// All that decides the games, without what depends on where files lie. Programs are left out
/// between machines, each of which may have its own build.
pub(crate) fn essence(definition: &Definition, with_programs: bool) -> Value {
    let mut essence = json!(definition);
    forget(&mut essence, &["name", "anchor"]);
    forget(&mut essence["openings"], &["file"]);
    essence["engines"] = definition.engines.iter().map(|engine| engine.name.clone()).collect();
    for engine in &definition.engines {
        let mut own = json!(engine);
        forget(&mut own, &["name", "path", "dir", "identity", "startup_timeout", "move_timeout"]);
        let is_file = |option: &&str| engine.files.contains_key(&Engine::file_role(option));
        forget(
            &mut own["options"],
            &engine.options.iter().map(|(name, _)| name).filter(is_file).collect::<Vec<_>>(),
        );
        let files =
            engine.files.iter().filter(|(role, _)| with_programs || *role != Engine::PROGRAM_ROLE);
        own["files"] = files.map(|(role, file)| (role, json!({"sha256": file.sha256}))).collect();
        essence[format!("engine `{}`", engine.name)] = own;
    }
    essence
}

fn forget(object: &mut Value, keys: &[&str]) {
    if let Some(object) = object.as_object_mut() {
        object.retain(|key, _| !keys.contains(&key.as_str()));
    }
}

/// A line for each difference between two essences. `verbs` introduce the two values.
pub(crate) fn differences(one: &Value, other: &Value, verbs: [&str; 2]) -> Vec<String> {
    let mut found = Vec::new();
    compare("", [one, other], verbs, &mut found);
    found
}

fn compare(path: &str, values: [&Value; 2], verbs: [&str; 2], found: &mut Vec<String>) {
    match values {
        [one, other] if one == other => {}
        [Value::Object(one), Value::Object(other)] if !one.contains_key("nanos") => {
            for key in one.keys().chain(other.keys().filter(|key| !one.contains_key(*key))) {
                let inner = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
                compare(&inner, values.map(|value| &value[key]), verbs, found);
            }
        }
        _ if path == "openings.sha256" => {
            found.push("the book has other openings, or another order".to_owned())
        }
        _ => found.push(printable(&match path.strip_suffix(".sha256") {
            Some(file) => format!("{}: the file has other contents", file.replace(".files.", ", ")),
            None => format!(
                "{path} {} {}, {} {}",
                verbs[0],
                shown(values[0]),
                verbs[1],
                shown(values[1])
            ),
        })),
    }
}

fn shown(value: &Value) -> String {
    let time = serde_json::from_value::<std::time::Duration>(value.clone())
        .ok()
        .filter(|_| value.is_object());
    let text = time.map_or_else(|| value.to_string(), |time| format!("{time:?}"));
    match value {
        Value::Null => "not set".to_owned(),
        _ if text.len() > 200 => format!("{}...", &text[..text.floor_char_boundary(200)]),
        _ => text,
    }
}
