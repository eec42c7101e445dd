//! `[[engine]]` tables.

use std::path::{Path, PathBuf};

use joust_core::erased::Rules;
use joust_core::text::{quoted, unknown};
use joust_core::{OptionKind, OptionSpec, Options, Value};

use super::caller::CallerGame;
use super::folder::Entrant;
use super::inherit::inherit;
use super::remote::Remote;
use super::submission::{Submission, Terms};
use super::time::{self, GivenLimit};
use super::{contest, play, program};
use crate::config::tree::Node;
use crate::error::{Error, Result};
use crate::plan::{Contest, Engine, EngineKind, Protocol};
use crate::system::upload::Upload;

const MAX_NAME_LENGTH: usize = 100;
pub(super) const BOT_KEYS: &[&str] = &["bot", "memory", "frozen"];
pub(super) const PROGRAM_KEYS: &[&str] = &[
    "command",
    "git",
    "build",
    "bench",
    "protocol",
    "notation",
    "dir",
    "files",
    "writes",
    "env",
    "restart",
    "white_pov",
    "skip_invalid_options",
    "startup_timeout",
];

/// An engine with the table that it came from, for errors that show only later.
pub(crate) struct Entry {
    /// Until it is prepared it has no files or memories, and its paths are as they were written.
    pub(crate) engine: Engine,
    pub(crate) node: Node,
    /// The options that it declares. A program does so when it is greeted, if its protocol can.
    pub(crate) declared: Option<Vec<OptionSpec>>,
    /// Whether it is one of `engines.dir`, and so was not written by the organiser.
    pub(crate) is_entrant: bool,
    /// The folder that an entrant is made of. Preparing an upload makes that a copy in the cache.
    pub(crate) subfolder: Option<PathBuf>,
    /// What it has handed in, if that must be unpacked or built.
    pub(crate) upload: Option<Upload>,
    /// Why its build failed. It is still hashed, since a run may know it from an earlier build.
    pub(crate) failed_build: Option<Error>,
    /// Set if its commit and its options came over the network.
    pub(crate) remote: Option<Remote>,
}

/// Reads the file's own engines and then the entrants. In a contest, an entrant whose files are at
/// fault is withdrawn.
pub(super) fn read_all(
    root: &Node,
    entrants: &[Entrant],
    rules: &dyn Rules,
    caller: Option<&CallerGame>,
    mut contest: Option<(&mut Contest, &Terms)>,
) -> Result<Vec<Entry>> {
    let shared_limit = time::limit(root)?;
    let offered = program::offered_protocols(root, rules);
    let read = |listed: &Node, submission| {
        let entry = read(listed, submission, &shared_limit, &offered, rules)?;
        if play::is_refereed(root) { play::as_command_line(entry) } else { Ok(entry) }
    };
    let read_listed = |listed: &Node| {
        if let Some(caller) = caller {
            return read_object(listed, caller);
        }
        let node = inherit(listed.clone(), None)?;
        read(listed, Submission { node, upload: None })
    };
    let read_submitted = |entrant: &Entrant, terms: &Terms| {
        let submission = terms.submission(entrant)?;
        contest::screen(&submission.node, entrant, rules)?;
        let entry = read(&entrant.listed, submission)?;
        contest::check_format(root, &entry).map(|()| entry)
    };
    let mut entries = Vec::new();
    for listed in root.each("engine") {
        add(&mut entries, read_listed(listed)?, listed)?;
    }
    for entrant @ Entrant { listed, .. } in entrants {
        let entry = match &contest {
            Some((_, terms)) => read_submitted(entrant, terms),
            None => read_listed(listed),
        };
        let subfolder = entrant.subfolder().map(Path::to_owned);
        let entry = entry.map(|entry| Entry { is_entrant: true, subfolder, ..entry });
        match (entry.and_then(|entry| add(&mut entries, entry, listed)), &mut contest) {
            (Ok(()), _) => {}
            (Err(error), Some((contest, _))) => {
                contest::withdraw(contest, listed.engine_name(), &error);
            }
            (Err(error), None) => return Err(error),
        }
    }
    if let Some((contest, _)) = contest {
        contest::check_remaining(contest, &entries)?;
    }
    let needed = if root.get("tune").is_some() { 1 } else { 2 };
    if entries.len() < needed {
        let count = entries.len();
        let reason = format!("this file needs at least {needed} [[engine]], and has {count}");
        return Err(root.refuse_at("engine", reason));
    }
    Ok(entries)
}

fn add(entries: &mut Vec<Entry>, entry: Entry, listed: &Node) -> Result<()> {
    if entries.iter().any(|other| other.engine.name == entry.engine.name) {
        let name = quoted(&entry.engine.name);
        let reason = format!("two engines are named {name}; give each its own `name`");
        return Err(listed.refuse_at("name", reason));
    }
    entries.push(entry);
    Ok(())
}

/// The engine that a value names.
pub(super) fn named<'a>(entries: &'a [Entry], name: &Node) -> Result<&'a Entry> {
    let text = name.string();
    let names = entries.iter().map(|entry| entry.engine.name.as_str());
    let found = entries.iter().find(|entry| entry.engine.name == text);
    found.ok_or_else(|| name.refuse(unknown("engine", &text, names)))
}

/// Reads one engine. `node` is the `listed` table with the keys of its engine files.
fn read(
    listed: &Node,
    Submission { node, upload }: Submission,
    shared_limit: &Option<GivenLimit>,
    offered: &[Protocol],
    rules: &dyn Rules,
) -> Result<Entry> {
    check_kind(&node)?;
    let name = checked_name(listed, &node)?;
    let given_limit = time::limit(&node)?.or_else(|| shared_limit.clone());
    let limit_is_given = given_limit.is_some();
    let default = || GivenLimit { limit: rules.default_limit(), ..GivenLimit::default() };
    let GivenLimit { limit, overtime, later_periods } = given_limit.unwrap_or_else(default);
    let (kind, options, declared) = match node.get("bot") {
        Some(bot) => read_bot(&node, bot, rules)?,
        None => {
            let mut program = program::read(&node, program::protocol(&node, &limit, offered)?)?;
            if upload.is_some() {
                program.build = node.strings("build");
            }
            program.limit_is_given = limit_is_given;
            (EngineKind::Outside(program), node.values("options").collect(), None)
        }
    };
    let engine = Engine {
        limit,
        overtime,
        later_periods,
        own_limit: node.get("limit").map(|limit| serde_json::json!(limit.clone().into_toml())),
        ..Engine::new(name, kind, options)
    };
    Ok(Entry {
        engine,
        node,
        declared,
        is_entrant: false,
        subfolder: None,
        upload,
        failed_build: None,
        remote: None,
    })
}

/// Reads an engine that is an object of the calling program.
fn read_object(node: &Node, caller: &CallerGame) -> Result<Entry> {
    let name = checked_name(node, node)?;
    let kind = caller.engine(node, &name)?;
    let engine = Engine::new(name, kind, node.values("options").collect());
    let node = node.clone();
    Ok(Entry {
        engine,
        node,
        declared: None,
        is_entrant: false,
        subfolder: None,
        upload: None,
        failed_build: None,
        remote: None,
    })
}

fn checked_name(listed: &Node, node: &Node) -> Result<String> {
    let name = node.text("name").unwrap_or_else(|| listed.engine_name());
    if name.trim().is_empty()
        || name.chars().count() > MAX_NAME_LENGTH
        || name.contains(char::is_control)
    {
        let rule =
            format!("an engine's name must be 1 to {MAX_NAME_LENGTH} characters on one line");
        return Err(node.refuse_at("name", rule));
    }
    Ok(name)
}

/// Checks that a table is either a bot's or a program's, and has no key of the other kind.
fn check_kind(node: &Node) -> Result<()> {
    let (foreign, kind) = match (node.get("bot"), node.get("command")) {
        (Some(_), None) => (PROGRAM_KEYS, "a built-in bot"),
        (None, Some(_)) => (BOT_KEYS, "an outside program"),
        (Some(bot), Some(_)) => {
            return Err(bot.refuse("an engine has `bot` or `command`, not both"));
        }
        (None, None) => return Err(node.refuse("an engine needs `bot`, `command` or `from`")),
    };
    match node.first_of(foreign) {
        Some(stray) => Err(stray.refuse_key(format!("`{}` does not apply to {kind}", stray.key))),
        None => Ok(()),
    }
}

/// A bot, the values of all its options, and their declarations.
fn read_bot(
    node: &Node,
    bot: &Node,
    rules: &dyn Rules,
) -> Result<(EngineKind, Options, Option<Vec<OptionSpec>>)> {
    let info = rules.info().bot(&bot.string()).map_err(|error| bot.refuse(error))?;
    let given = checked_options(node.each("options"), &info.options)?;
    let options = given.resolve(&info.options)?;
    let learns = info.learns(&options);
    if !learns && let Some(stray) = node.first_of(&["memory", "frozen"]) {
        let when = if info.beliefs.is_some() { " with these options" } else { "" };
        return Err(stray.refuse_key(format!("`{}` does not learn{when}", info.name)));
    }
    // A file option has no default that could change.
    let unset = info
        .options
        .iter()
        .filter(|spec| spec.kind != OptionKind::File && given.get(&spec.name).is_none());
    let kind = EngineKind::Builtin {
        bot: info.name.to_owned(),
        oracle: info.oracle,
        randomised: info.randomised,
        learns,
        frozen: node.is_true("frozen"),
        revision: info.revision,
        unset: unset.map(|spec| spec.name.clone()).collect(),
        move_timeout: time::allowance(node, "move_timeout")?,
    };
    Ok((kind, options, Some(info.options.clone())))
}

/// The values given, each in its declared type and under its declared name.
pub(crate) fn checked_options<'a>(
    given: impl IntoIterator<Item = &'a Node>,
    specs: &[OptionSpec],
) -> Result<Options> {
    let check = |node: &Node| {
        let spec = OptionSpec::find(specs, &node.key).map_err(|error| node.refuse_key(error))?;
        let value = spec.check(&Value::Text(node.string())).map_err(|error| node.refuse(error))?;
        Ok((spec.name.clone(), value))
    };
    given.into_iter().map(check).collect()
}
