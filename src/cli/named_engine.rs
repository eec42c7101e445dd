//! An engine as the command line names it: a built-in bot, an engine file or a program.

use std::path::Path;

use joust_core::text::{decode, quoted, read_file};
use serde_json::{Value, json};

use super::bots::name_and_options;
use crate::Registry;
use crate::config::{is_python, look_up};
use crate::error::{Error, Result};

const MAX_NAME_LENGTH: usize = 90;
/// A longer file is taken for a program without a look inside.
const MAX_ENGINE_FILE_BYTES: u64 = 1 << 20;

/// The `[[engine]]` table for `probcut:t=1.2`, `dev.toml`, `./dev:Hash=16` or `gnugo --mode gtp`.
pub(super) fn table(registry: &Registry, text: &str) -> Result<Value> {
    let is_file = |text: &str| text.contains(['.', '/']) && Path::new(text).is_file();
    if let Some(at) = text.to_ascii_lowercase().find(".toml@").filter(|_| !is_file(text)) {
        return at_revision(text, at + ".toml".len());
    }
    // A path may hold a colon too.
    let mut ends = text.match_indices(':').map(|(at, _)| at).chain([text.len()]);
    let end = ends.clone().rfind(|&end| is_file(&text[..end])).or(ends.next());
    let (subject, suffix) = text.split_at(end.unwrap_or(text.len()));
    let given = name_and_options(&format!("{}{suffix}", stem(subject)))?.1;
    let mut options: Value =
        given.iter().map(|(name, value)| (name, typed(value.to_string()))).collect();
    let named = |name: &str| -> String {
        format!("{name}{suffix}").chars().take(MAX_NAME_LENGTH).collect()
    };

    if is_engine_file(subject) {
        let stem = Path::new(subject).file_stem().unwrap_or_default().to_string_lossy();
        let name = if suffix.is_empty() { stem.into_owned() } else { named(&stem) };
        return Ok(json!({"from": subject, "name": name, "options": options}));
    }
    let words =
        if is_file(subject) { Some(vec![subject.to_owned()]) } else { shlex::split(subject) };
    let mut command = words.ok_or_else(|| {
        Error::input(format!("in {}, a quotation mark is not closed", quoted(text)))
    })?;
    let is_bot = registry.games().iter().any(|game| game.info().bot(subject).is_ok());
    let is_program = |word: &String| {
        word.contains('/') || is_python(word) || look_up(word).is_some() || is_beside(word)
    };
    if is_bot || (command.len() < 2 && !command.iter().any(is_program)) {
        return Ok(json!({"name": named(subject), "bot": subject, "options": given}));
    }

    let name = named(&stem(command.iter().find(|word| is_python(word)).unwrap_or(&command[0])));
    if !command[0].contains('/') && look_up(&command[0]).is_none() && is_beside(&command[0]) {
        command[0].insert_str(0, "./");
    }
    if is_python(&command[0]) && Path::new(&command[0]).is_file() && !starts_itself(&command[0]) {
        command.insert(0, "python3".to_owned());
    }
    let protocol = options.as_object_mut().and_then(|options| options.shift_remove("protocol"));
    Ok(json!({"name": name, "command": command, "protocol": protocol, "options": options}))
}

/// The table for `engine.toml@main:Hash=16`, whose file ends at this index.
fn at_revision(text: &str, end: usize) -> Result<Value> {
    let (file, rest) = (&text[..end], &text[end + 1..]);
    let (revision, options) = name_and_options(rest)?;
    if revision.is_empty() {
        return Err(Error::input(format!(
            "in {}, the revision is missing after the @",
            quoted(text)
        )));
    }
    let name: String = format!("{}@{rest}", stem(file)).chars().take(MAX_NAME_LENGTH).collect();
    Ok(json!({"from": file, "name": name, "git": {"revision": revision}, "options": options}))
}

/// The `[game]` table for `go:size=9`, `./nim.py:heap=7` or `python3 -m joust.openspiel hex`.
pub(super) fn game_table(registry: &Registry, text: &str) -> Result<Value> {
    let kind = text.split(':').next().unwrap_or_default();
    if registry.game(kind).is_err() {
        let named = table(registry, text)?;
        if let Some(command) = named.get("command") {
            let mut game = named["options"].clone();
            game["command"] = command.clone();
            game["protocol"] = named["protocol"].clone();
            return Ok(game);
        }
    }
    let (kind, settings) = name_and_options(text)?;
    let mut game = json!(settings);
    game["kind"] = kind.into();
    Ok(game)
}

/// A number or a flag as such, as it would be in a file, since a program may not declare its types.
fn typed(text: String) -> Value {
    match serde_json::from_str(&text) {
        Ok(Value::Number(number)) if number.is_i64() || text.contains('.') => number.into(),
        Ok(Value::Bool(flag)) => flag.into(),
        _ => text.into(),
    }
}

fn stem(path: &str) -> String {
    // Only an extension is cut: `dev-1.2` and `dev-1.3` are two engines.
    let path = Path::new(path);
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    let is_version = extension.contains(|c: char| c.is_ascii_digit());
    let stem = if is_version { path.file_name() } else { path.file_stem() };
    stem.unwrap_or_default().to_string_lossy().replace(':', "-")
}

fn is_beside(word: &str) -> bool {
    Path::new(word).is_file() && (is_python(word) || which::which(format!("./{word}")).is_ok())
}

fn is_engine_file(text: &str) -> bool {
    let path = Path::new(text);
    let holds_keys = || {
        let text = decode(&read_file(path, MAX_ENGINE_FILE_BYTES).ok()?).ok()?.to_string();
        let table: toml::Table = text.parse().ok()?;
        Some(["bot", "command", "from"].iter().any(|&key| table.contains_key(key)))
    };
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
        || (text.contains(['.', '/']) && path.is_file() && holds_keys() == Some(true))
}

/// Whether a script is executable and names its own interpreter.
fn starts_itself(script: &str) -> bool {
    which::which(script).is_ok() && std::fs::read(script).is_ok_and(|text| text.starts_with(b"#!"))
}
