//! Whether two definitions give the same games, and if not, what differs.

use joust_core::text::printable;
use serde_json::{Value, json};

use super::{Definition, Engine, Files, Goal, LEAGUE, Program, defaults};
use crate::system::hash::HashedFile;

/// What two definitions are compared for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    /// Resuming, which goes on across revisions of a bot.
    OneMachine,
    /// Sharing jobs. Each machine may have its own build of a binary, but not of a bot.
    Cluster,
}

/// All that decides the games, without what depends on where files lie.
///
/// `joust match` names its folders by a hash of this. So a key that is added to a definition must
/// be left out while it has its default.
pub(crate) fn identity(definition: &Definition, scope: Scope) -> Value {
    let mut identity = json!(definition);
    forget(&mut identity, &["name", "goal", "measuring", "anchor", "anchors", "tablebase_folders"]);
    // The same games can be judged by either measure, unless the results decide what is played.
    let is_only_judged = definition.goal.has_fixed_pairings() && definition.goal.sprt().is_none();
    if definition.measuring.is_by_margin() && !is_only_judged {
        identity["measure"] = json!(definition.measuring.measure);
    }
    identity["schedule"] = schedule_identity(definition);
    identity["sprt"] = json!(definition.goal.sprt());
    identity["tune"] = json!(definition.goal.tune());
    forget(&mut identity["openings"], &["file"]);
    if let Some(contest) = identity.get_mut("contest") {
        forget(contest, &["max_failures", "unstarted"]);
    }
    if let Some(rules) = &definition.rules_program {
        let own = &mut identity["rules_program"];
        forget(own, &["path", "dir", "listed", "left_out", "startup_timeout", "move_timeout"]);
        forget(&mut own["game"], &["measure", "largest_margin"]);
        own.get_mut("whole_games").into_iter().for_each(|keys| forget(keys, &["varies"]));
        own["files"] = files_identity(&rules.files, Some(&rules.program), scope);
    }
    identity.get_mut("caller_game").into_iter().for_each(|game| forget(game, &["measure"]));
    identity["engines"] = definition.engine_names().collect();
    for engine in &definition.engines {
        identity[format!("engine `{}`", engine.name)] = engine_identity(engine, scope);
    }
    identity
}

/// The part of an identity that a standing worker must share. It plays each job whatever the goal,
/// and builds a commit in its own way.
pub(crate) fn without_goal_or_build(mut identity: Value) -> Value {
    forget(&mut identity, &["schedule", "sprt", "tune", "measure"]);
    for engine in identity.as_object_mut().into_iter().flat_map(|all| all.values_mut()) {
        engine.get_mut("git").into_iter().for_each(|git| forget(git, &["command"]));
    }
    identity
}

/// The schedule by the keys of the tournament file, so that a difference names the key.
fn schedule_identity(definition: &Definition) -> Value {
    let mut schedule = match &definition.goal {
        Goal::Schedule(format) | Goal::Test { format, .. } => {
            let mut keys = json!({"format": format.name});
            if !format.against.is_empty() {
                keys["against"] = json!(format.against);
            }
            for (key, value) in &format.settings {
                keys[key] = json!(value);
            }
            keys
        }
        Goal::League { precision } => json!({"format": LEAGUE, "precision": precision}),
        Goal::Tuning(_) => json!({"format": defaults::FORMAT}),
    };
    schedule["pairs"] = json!(definition.schedule.pairs);
    schedule["seats"] = json!(definition.schedule.seats);
    schedule
}

pub(crate) fn engine_identity(engine: &Engine, scope: Scope) -> Value {
    let mut own = json!(engine);
    forget(
        &mut own,
        &[
            "name",
            "version_of",
            "path",
            "dir",
            "listed",
            "left_out",
            "identity",
            "sandbox_paths",
            "stays_for_new_deals",
            "startup_timeout",
            "move_timeout",
            "unset",
            "limit_is_given",
            "own_limit",
        ],
    );
    if scope == Scope::OneMachine {
        forget(&mut own, &["revision"]);
    }
    let names = engine.options.iter().map(|(name, _)| name);
    // A file of the commit is known by its path, and any other by its contents.
    let file_options: Vec<&str> = names.filter(|name| engine.names_local_file(name)).collect();
    forget(&mut own["options"], &file_options);
    own.get_mut("git").into_iter().for_each(|git| forget(git, &["checkout", "repo"]));
    let files =
        engine.files_apart_from_commit().map(|(role, file)| (role.clone(), file.clone())).collect();
    own["files"] = files_identity(&files, engine.program(), scope);
    own
}

fn files_identity(files: &Files, program: Option<&Program>, scope: Scope) -> Value {
    let may_differ = |(role, file): &(&String, &HashedFile)| {
        scope == Scope::Cluster && program.is_some_and(|it| it.may_differ_in(role, file))
    };
    // One binary may have two roles, as an argument and as a file of an entrant's folder.
    let own = Vec::from_iter(files.iter().filter(may_differ).map(|(_, file)| &file.sha256));
    let files = files.iter().filter(|(_, file)| !own.contains(&&file.sha256));
    files.map(|(role, file)| (role, json!({"sha256": file.sha256}))).collect()
}

fn forget(object: &mut Value, keys: &[&str]) {
    if let Some(object) = object.as_object_mut() {
        object.retain(|key, _| !keys.contains(&key.as_str()));
    }
}

/// A line for each difference between two identities. `verbs` introduce the two values.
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
        _ if path == "openings.indexed" => found.push(
            "the book is read whole in one run and line by line in the other; to read it whole, set `index = false` under [openings]"
                .to_owned(),
        ),
        [Value::Null, file] | [file, Value::Null] if file.get("sha256").is_some() => {
            let [one, other] = values.map(|it| if it.is_null() { "missing" } else { "present" });
            let file = path.replace(".files.", ", ");
            found.push(printable(&format!("{file} {} {one}, {} {other}", verbs[0], verbs[1])))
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
