//! `[[engine]]` tables and engine files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use joust_core::erased::Rules;
use joust_core::text::{quoted, unknown};
use joust_core::{BotInfo, Limit, Memory, OptionKind, OptionSpec, Options, Value};

use super::contest::{self, Admission};
use super::node::Node;
use super::source::Source;
use super::{folder, git, keys, program, time};
use crate::error::Result;
use crate::plan::{Engine, EngineKind, Overtime};
use crate::player::build_bot;
use crate::store::Store;
use crate::system::hash::hashed;

const MAX_NESTING: usize = 16;
const MAX_NAME_LENGTH: usize = 100;
const BOT_KEYS: &[&str] = &["bot", "memory", "frozen"];
const PROGRAM_KEYS: &[&str] = &[
    "command",
    "git",
    "build",
    "protocol",
    "dir",
    "env",
    "restart",
    "skip_invalid_options",
    "startup_timeout",
];

/// An engine with the table that it came from, for errors that show only later.
pub(super) struct Entry {
    pub(super) engine: Engine,
    pub(super) node: Node,
    /// The options that it declares, or `None` where its protocol has no way to.
    pub(super) specs: Option<Vec<OptionSpec>>,
    /// The keys of its limit that it has no way to be told.
    pub(super) untold: Vec<&'static str>,
    /// Whether it reports scores in the game's unit.
    pub(super) has_scores: bool,
}

/// In a contest, an entrant whose file is at fault is withdrawn.
pub(super) fn read_all(
    root: &Node,
    rules: &dyn Rules,
    mut admission: Option<&mut Admission>,
    notes: &mut Vec<String>,
) -> Result<Vec<Entry>> {
    let shared_limit = time::limit(root)?;
    let mut entries: Vec<Entry> = Vec::new();
    let in_file = root.each("engine").iter().map(|listed| (listed.clone(), None));
    for (index, (listed, own_folder)) in in_file.chain(folder::entrants(root, notes)?).enumerate() {
        let listed = &listed;
        let mut admission = admission.as_deref_mut().filter(|_| index >= root.each("engine").len());
        let is_screened = admission.is_some();
        let bounds = admission.as_deref_mut().zip(own_folder.as_ref());
        let bounds = bounds
            .map(|(admission, folder)| admission.note_subfolder(&listed_name(listed), folder));
        let entry = inherit(listed.clone(), bounds.as_deref(), &mut Vec::new()).and_then(|node| {
            if is_screened {
                contest::screen(&node, rules)?;
            }
            let name = node.text("name").unwrap_or_else(|| listed_name(listed));
            let mut entry = read(node, name, shared_limit, rules)?;
            if let Some(own_folder) = own_folder {
                folder::add_files(&mut entry.engine, &own_folder)
                    .map_err(|error| listed.refuse(error))?;
            }
            Ok(entry)
        });
        let entry = match (entry, admission) {
            (Err(error), Some(admission)) => {
                admission.withdraw(listed_name(listed), &error);
                continue;
            }
            (entry, _) => entry?,
        };
        if entries.iter().any(|other| other.engine.name == entry.engine.name) {
            let name = quoted(&entry.engine.name);
            return Err(listed.refuse_at(
                "name",
                format!("two engines are named {name}; give each its own `name`"),
            ));
        }
        entries.push(entry);
    }
    Ok(entries)
}

/// An engine's name as far as its own table tells.
pub(super) fn listed_name(node: &Node) -> String {
    let stem =
        |node: &Node| Some(Path::new(&node.string()).file_stem()?.to_string_lossy().into_owned());
    let from_path = || stem(node.each("command").first().or_else(|| node.get("from"))?);
    node.text("name").or_else(|| node.text("bot")).or_else(from_path).unwrap_or_default()
}

/// The engine that a value names.
pub(super) fn named<'a>(entries: &'a [Entry], name: &Node) -> Result<&'a Entry> {
    let text = name.string();
    entries.iter().find(|entry| entry.engine.name == text).ok_or_else(|| {
        name.refuse(unknown(
            "engine",
            &text,
            entries.iter().map(|entry| entry.engine.name.as_str()),
        ))
    })
}

/// The table with the keys of its engine file filled in. No file may lie outside `bounds`.
fn inherit(mut node: Node, bounds: Option<&Path>, chain: &mut Vec<PathBuf>) -> Result<Node> {
    let Some(from) = node.remove("from") else { return Ok(node) };
    let path = from.path();
    let identity = path
        .canonicalize()
        .map_err(|cause| from.refuse(format!("cannot read {}: {cause}", path.display())))?;
    if bounds.is_some_and(|folder| !identity.starts_with(folder)) {
        return Err(from.refuse(format!("{} leads out of the entrant's folder", path.display())));
    }
    if chain.contains(&identity) {
        return Err(from.refuse("this `from` leads back to a file that uses it"));
    }
    if chain.len() == MAX_NESTING {
        return Err(from.refuse(format!("`from` is nested over the limit of {MAX_NESTING} files")));
    }
    chain.push(identity);
    let mut base = Node::parse(Source::read(&path, path.display().to_string())?)?;
    keys::ENGINE.check(&mut base)?;
    for mut entry in inherit(base, bounds, chain)?.children().iter().cloned() {
        let replaced =
            |by: &str, keys: &[&str]| node.get(by).is_some() && keys.contains(&&*entry.key);
        match node.get(&entry.key) {
            Some(own) if matches!(&*entry.key, "options" | "env" | "git") => {
                own.children().iter().for_each(|value| entry.put(value.clone()));
                node.put(entry);
            }
            None if !replaced("bot", PROGRAM_KEYS) && !replaced("command", BOT_KEYS) => {
                node.put(entry)
            }
            _ => {}
        }
    }
    Ok(node)
}

fn read(
    node: Node,
    name: String,
    shared_limit: Option<(Limit, Option<Overtime>)>,
    rules: &dyn Rules,
) -> Result<Entry> {
    let (foreign, kind) = match (node.get("bot"), node.get("command")) {
        (Some(_), None) => (PROGRAM_KEYS, "a built-in bot"),
        (None, Some(_)) => (BOT_KEYS, "an outside program"),
        (Some(bot), Some(_)) => {
            return Err(bot.refuse("an engine has `bot` or `command`, not both"));
        }
        (None, None) => return Err(node.refuse("an engine needs `bot`, `command` or `from`")),
    };
    if let Some(stray) = foreign.iter().find_map(|key| node.get(key)) {
        return Err(stray.key_location.refuse(format!("`{}` does not apply to {kind}", stray.key)));
    }
    if name.trim().is_empty()
        || name.chars().count() > MAX_NAME_LENGTH
        || name.contains(char::is_control)
    {
        let rule =
            format!("an engine's name must be 1 to {MAX_NAME_LENGTH} characters on one line");
        return Err(node.refuse_at("name", rule));
    }
    let given_limit = time::limit(&node)?.or(shared_limit);
    let (limit, overtime) = given_limit.unwrap_or_else(|| (rules.default_limit(), None));
    let Some(bot) = node.get("bot") else {
        let (node, build) = git::check_out(node, &name)?;
        let mut engine = Engine { overtime, ..program::read(&node, name, limit, rules)? };
        if let EngineKind::Outside(program) = &mut engine.kind {
            program.limit_is_given = given_limit.is_some();
            program.git = build.map(Box::new);
        }
        return Ok(Entry { engine, node, specs: None, untold: Vec::new(), has_scores: true });
    };

    let info = rules.info().bot(&bot.string()).map_err(|error| bot.refuse(error))?;
    let mut options = checked_options(node.each("options"), &info.options)?;
    let mut files = BTreeMap::new();
    for given in node.each("options").iter().filter(|given| !given.string().is_empty()) {
        let spec = OptionSpec::find(&info.options, &given.key)?;
        if spec.kind == OptionKind::File {
            let file = hashed(&given.path()).map_err(|error| given.refuse(error))?;
            options.set(&spec.name, Value::Text(file.path.to_string_lossy().into_owned()));
            files.insert(Engine::file_role(&spec.name), file);
        }
    }
    // A file option has no default that could change.
    let unset = info
        .options
        .iter()
        .filter(|spec| spec.kind != OptionKind::File && options.get(&spec.name).is_none());
    let unset = Some(unset.map(|spec| spec.name.clone()).collect());
    let options = options.resolve(&info.options)?;
    build_bot(rules, info.name, &options).map_err(|error| node.refuse_at("options", error))?;
    let kind = EngineKind::Builtin {
        bot: info.name.to_owned(),
        oracle: info.oracle,
        randomised: info.randomised,
        learns: info.learns(&options),
        frozen: node.flag("frozen").unwrap_or(false),
        revision: info.revision,
        unset,
        move_timeout: time::allowance(&node, "move_timeout")?,
    };
    let memories = memories(&node, &name, info, &options)?;
    let engine = Engine { name, version_of: None, kind, options, limit, overtime, files, memories };
    Ok(Entry {
        engine,
        specs: Some(info.options.clone()),
        node,
        untold: Vec::new(),
        has_scores: true,
    })
}

/// The values given, each in its declared type and under its declared name.
pub(super) fn checked_options<'a>(
    given: impl IntoIterator<Item = &'a Node>,
    specs: &[OptionSpec],
) -> Result<Options> {
    let check = |node: &Node| {
        let spec =
            OptionSpec::find(specs, &node.key).map_err(|error| node.key_location.refuse(error))?;
        let value = spec.check(&Value::Text(node.string())).map_err(|error| node.refuse(error))?;
        Ok((spec.name.clone(), value))
    };
    given.into_iter().map(check).collect()
}

/// What the bot had learnt by the end of the run that `memory` names, by opponent.
fn memories(
    node: &Node,
    name: &str,
    info: &BotInfo,
    options: &Options,
) -> Result<BTreeMap<String, Memory>> {
    let Some(beliefs) = info.beliefs.filter(|_| info.learns(options)) else {
        let when = if info.beliefs.is_some() { " with these options" } else { "" };
        return match node.get("memory").or(node.get("frozen")) {
            Some(stray) => {
                Err(stray.key_location.refuse(format!("`{}` does not learn{when}", info.name)))
            }
            None => Ok(BTreeMap::new()),
        };
    };
    let Some(folder) = node.get("memory") else { return Ok(BTreeMap::new()) };
    let stored = Store::open(&folder.path()).and_then(|store| store.memories());
    let stored = stored.map_err(|error| folder.refuse(error))?;
    // Where only one engine learnt, there is no doubt whose memories are meant.
    let only = stored.iter().all(|([learner, _], _)| *learner == stored[0].0[0]);
    let own = stored.into_iter().filter(|([learner, _], _)| only || learner == name);
    let own: BTreeMap<_, _> = own.map(|([_, opponent], memory)| (opponent, memory)).collect();
    if own.is_empty() {
        return Err(
            folder.refuse(format!("that run holds no memory of an engine named {}", quoted(name)))
        );
    }
    own.values()
        .try_for_each(|memory| beliefs(memory).map(drop))
        .map_err(|error| folder.refuse(error))?;
    Ok(own)
}
