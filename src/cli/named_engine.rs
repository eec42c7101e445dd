//! An engine as the command line names it: a built-in bot, an engine file or a program.

use std::path::Path;

use joust_core::Options;
use joust_core::text::{decode, quoted, read_file};

use super::bots::name_and_options;
use crate::Registry;
use crate::config::{Node, is_python, look_up};
use crate::error::{Error, Result};

const MAX_NAME_LENGTH: usize = 90;
/// The keys of a program's table that are written among its options.
const PROGRAM_KEYS: [&str; 2] = ["protocol", "notation"];
/// A longer file is taken for a program without a look inside.
const MAX_ENGINE_FILE_BYTES: u64 = 1 << 20;

/// The `[[engine]]` table for `probcut:t=1.2`, `dev.toml`, `./dev:Hash=16` or `gnugo --mode gtp`.
pub(super) fn table(registry: &Registry, text: &str) -> Result<Node> {
    if !is_file(text)
        && let Some(at) = text.to_ascii_lowercase().find(".toml@")
    {
        return at_revision(text, at + ".toml".len());
    }
    // A path may hold a colon too.
    let mut ends = text.match_indices(':').map(|(at, _)| at).chain([text.len()]);
    let end = ends.clone().rfind(|&end| is_file(&text[..end])).or(ends.next());
    let (subject, suffix) = text.split_at(end.unwrap_or(text.len()));
    let given = name_and_options(&format!("{}{suffix}", stem(subject)))?.1;
    let named = |name: &str| shortened(&format!("{name}{suffix}"));

    let mut table = Node::default();
    let options = if is_engine_file(subject) {
        let stem = Path::new(subject).file_stem().unwrap_or_default().to_string_lossy();
        table.set("name", if suffix.is_empty() { stem.into_owned() } else { named(&stem) });
        table.set("from", subject);
        option_table(&given, typed)
    } else if let Some(command) = command(registry, subject)? {
        let script = command.iter().find(|word| is_python(word));
        table.set("name", named(&stem(script.unwrap_or(&command[0]))));
        table.set("command", command);
        let mut options = option_table(&given, typed);
        for key in PROGRAM_KEYS {
            table.set_optional(key, options.remove(key));
        }
        options
    } else {
        table.set("name", named(subject));
        table.set("bot", subject);
        option_table(&given, toml::Value::from)
    };
    table.set_table("options", options);
    Ok(table)
}

/// The command that starts the program which a text names, or `None` if it names a bot.
fn command(registry: &Registry, text: &str) -> Result<Option<Vec<String>>> {
    let words = if is_file(text) { Some(vec![text.to_owned()]) } else { shlex::split(text) };
    let Some(mut command) = words else {
        return Err(Error::input(format!("in {}, a quotation mark is not closed", quoted(text))));
    };
    let is_bot = registry.games().iter().any(|game| game.info().bot(text).is_ok());
    let is_program = |word: &String| {
        word.contains('/') || is_python(word) || look_up(word).is_some() || is_beside(word)
    };
    if is_bot || (command.len() < 2 && !command.iter().any(is_program)) {
        return Ok(None);
    }
    let first = &mut command[0];
    if !first.contains('/') && look_up(first).is_none() && is_beside(first) {
        first.insert_str(0, "./");
    }
    if is_python(first) && Path::new(first).is_file() && !starts_itself(first) {
        command.insert(0, "python3".to_owned());
    }
    Ok(Some(command))
}

/// The table for `engine.toml@main:Hash=16`, whose file ends at this index.
fn at_revision(text: &str, end: usize) -> Result<Node> {
    let file = &text[..end];
    let rest = &text[end + 1..];
    let (revision, options) = name_and_options(rest)?;
    if revision.is_empty() {
        let reason = format!("in {}, the revision is missing after the @", quoted(text));
        return Err(Error::input(reason));
    }
    let mut table = Node::default();
    table.set("name", shortened(&format!("{}@{rest}", stem(file))));
    table.set("from", file);
    table.set("git.revision", revision);
    table.set_table("options", option_table(&options, typed));
    Ok(table)
}

/// The `[game]` table for `go:size=9`, `./nim.py:heap=7` or `python3 -m joust.openspiel hex`.
/// A program that is given the players, as in `./referee {players}`, is a referee.
pub(super) fn game_table(registry: &Registry, text: &str) -> Result<Node> {
    let kind = text.split(':').next().unwrap_or_default();
    if registry.game(kind).is_err() {
        let mut engine = table(registry, text)?;
        if let Some(command) = engine.remove("command") {
            let mut game = engine.remove("options").unwrap_or_default();
            let is_referee = command.children().iter().any(|it| it.string().contains("{player"));
            game.set(if is_referee { "play" } else { "command" }, command);
            for key in PROGRAM_KEYS {
                game.set_optional(key, engine.remove(key));
            }
            return Ok(game);
        }
    }
    let (kind, settings) = name_and_options(text)?;
    let mut game = Node::from(option_table(&settings, toml::Value::from));
    game.set("kind", kind);
    Ok(game)
}

/// Gives the second and later engines of one name a number, after the separator.
pub(super) fn number_namesakes(engines: &mut [Node], separator: char) {
    let names: Vec<String> = engines.iter().map(Node::engine_name).collect();
    for (index, (engine, name)) in engines.iter_mut().zip(&names).enumerate() {
        let earlier = names[..index].iter().filter(|&other| other == name).count();
        if earlier > 0 {
            engine.set("name", format!("{name}{separator}{}", earlier + 1));
        }
    }
}

fn option_table(options: &Options, convert: fn(String) -> toml::Value) -> toml::Table {
    options.iter().map(|(name, value)| (name.to_owned(), convert(value.to_string()))).collect()
}

/// A number or a flag as such, as it would be in a file, since a program may not declare its types.
fn typed(text: String) -> toml::Value {
    match serde_json::from_str(&text) {
        Ok(value @ (toml::Value::Integer(_) | toml::Value::Boolean(_))) => value,
        Ok(value @ toml::Value::Float(_)) if text.contains('.') => value,
        _ => text.into(),
    }
}

fn shortened(name: &str) -> String {
    name.chars().take(MAX_NAME_LENGTH).collect()
}

/// Whether a text is written as a path, and a file is there.
fn is_file(text: &str) -> bool {
    text.contains(['.', '/']) && Path::new(text).is_file()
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
        || (is_file(text) && holds_keys() == Some(true))
}

/// Whether a script is executable and names its own interpreter.
fn starts_itself(script: &str) -> bool {
    which::which(script).is_ok() && std::fs::read(script).is_ok_and(|text| text.starts_with(b"#!"))
}
