//! Outside engines: finding the program, and checking that it answers.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use joust_core::erased::Rules;
use joust_core::text::{printable, quoted};
use joust_core::{Limit, OptionSpec, Options, Value};

use super::engine::{Entry, checked_options};
use super::node::Node;
use super::time::allowance;
use crate::error::Result;
use crate::plan::{Book, Engine, EngineKind, Program, Protocol, defaults};
use crate::player::Player;
use crate::protocol::Outside;
use crate::system::hash::{HashedFile, hashed};

/// Where Debian puts engines. It is often missing from `PATH`.
const GAME_FOLDERS: &str = "/usr/games:/usr/local/games";

pub(super) fn read(node: &Node, name: String, limit: Limit, rules: &dyn Rules) -> Result<Engine> {
    let offered = Protocol::offered(&rules.dialects());
    let listed = || offered.iter().map(|protocol| protocol.name()).collect::<Vec<_>>().join(", ");
    let protocol = match node.word("protocol") {
        Some(protocol) if offered.contains(&protocol) => protocol,
        None if node.each("command").iter().any(|word| is_python(&word.string())) => {
            Protocol::Jsonl
        }
        None => offered[0],
        Some(_) => {
            let game = rules.info().name;
            return Err(node.refuse_at(
                "protocol",
                format!("a {game} program needs a `protocol` out of {}", listed()),
            ));
        }
    };
    if protocol == Protocol::Nboard && limit.depth.is_none() {
        let reason = "NBoard can limit only depth: give this engine `limit = { depth = N }`";
        return Err(node.refuse_at("protocol", reason));
    }
    let (program, options, files) = locate(node, protocol)?;
    let kind = EngineKind::Outside(program);
    let memories = BTreeMap::new();
    Ok(Engine { name, version_of: None, kind, options, limit, overtime: None, files, memories })
}

/// The program that a table names, its options, and the files that it depends on.
pub(super) fn locate(
    node: &Node,
    protocol: Protocol,
) -> Result<(Program, Options, BTreeMap<String, HashedFile>)> {
    let Some((first, arguments)) = node.each("command").split_first() else {
        return Err(node.refuse_at("command", "`command` is empty"));
    };
    let dir = node.get("dir").map_or_else(|| first.location.source.folder.join("."), Node::path);
    let Some(dir) = std::path::absolute(&dir).ok().filter(|dir| dir.is_dir()) else {
        return Err(node.refuse_at("dir", format!("{} is not a folder", dir.display())));
    };
    let values = node.each("options").iter().chain(node.each("env"));
    if let Some(bad) = values.clone().find(|value| {
        value.key.is_empty() || (value.string() + &value.key).contains(char::is_control)
    }) {
        return Err(bad.refuse("a name or value for a program must be text on one line"));
    }

    let path = find(first)?;
    let mut files = BTreeMap::new();
    files.insert(
        Engine::PROGRAM_ROLE.to_owned(),
        hashed(&path).map_err(|error| first.refuse(error))?,
    );
    // A script or a network is as much the engine as the program that loads it. A log is not.
    let named = arguments
        .iter()
        .enumerate()
        .map(|(index, argument)| (format!("argument {}", index + 1), argument));
    let options =
        node.each("options").iter().map(|option| (Engine::file_role(&option.key), option));
    for (role, given) in named.chain(options) {
        let file = dir.join(given.string());
        if file.is_file() && !is_log(&given.key, &file) {
            files.insert(role, hashed(&file).map_err(|error| given.refuse(error))?);
        }
    }
    let program = Program {
        path,
        arguments: arguments.iter().map(Node::string).collect(),
        protocol,
        dir,
        env: node
            .each("env")
            .iter()
            .map(|variable| (variable.key.clone(), variable.string()))
            .collect(),
        restart: node.flag("restart").unwrap_or(false),
        startup_timeout: allowance(node, "startup_timeout")?.unwrap_or(defaults::STARTUP_TIMEOUT),
        move_timeout: allowance(node, "move_timeout")?.unwrap_or(defaults::MOVE_TIMEOUT),
        limit_is_given: false,
        git: None,
        confinement: None,
        identity: String::new(),
    };
    let options = node
        .each("options")
        .iter()
        .filter_map(|option| Some((&option.key, option.value()?.clone())))
        .collect();
    Ok((program, options, files))
}

pub(super) fn is_log(key: &str, file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let words = format!("{key} {name}").to_ascii_lowercase();
    words.split(|c: char| !c.is_ascii_alphabetic()).any(|word| matches!(word, "log" | "logfile"))
}

pub(crate) fn is_python(word: &str) -> bool {
    Path::new(word).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("py"))
}

/// The installed program of this name.
pub(crate) fn look_up(name: &str) -> Option<PathBuf> {
    let installed =
        || which::which(name).or_else(|_| which::which_in(name, Some(GAME_FOLDERS), "/"));
    own_python(name).or_else(|| installed().ok())
}

/// The Python of the virtual environment that joust is installed in. It has joust's package, even
/// if that environment is not the active one.
fn own_python(name: &str) -> Option<PathBuf> {
    let program = std::env::current_exe().ok().filter(|_| ["python", "python3"].contains(&name))?;
    let python = program.with_file_name(name);
    (program.ancestors().nth(2)?.join("pyvenv.cfg").is_file() && python.is_file()).then_some(python)
}

/// A word with a slash is a path from the file that holds it. Any other is looked up on `PATH`.
fn find(word: &Node) -> Result<PathBuf> {
    let text = word.string();
    let found = if text.contains('/') {
        std::path::absolute(word.path()).ok().and_then(|path| which::which(path).ok())
    } else {
        look_up(&text)
    };
    found.and_then(|path| std::path::absolute(path).ok()).ok_or_else(|| {
        let beside = word.path().is_file();
        let advice = match (text.contains('/'), beside) {
            (true, true) => format!("{} is not executable", word.path().display()),
            (false, true) => format!("for the one beside this file, write `./{text}`"),
            _ if text.contains(' ') => {
                "list its arguments one by one, as no shell is used".to_owned()
            }
            (true, false) => format!("there is no file {}", word.path().display()),
            (false, false) => {
                "it is neither on PATH nor in /usr/games or /usr/local/games; is it installed?"
                    .to_owned()
            }
        };
        word.refuse(format!("the program {} was not found: {advice}", quoted(&text)))
    })
}

/// Starts an outside engine once, to learn its name and options and to try its values.
pub(super) fn handshake(
    entry: &mut Entry,
    rules: &Arc<dyn Rules>,
    settings: &Options,
    book: &Book,
    notes: &mut Vec<String>,
) -> Result<()> {
    let Entry { engine, node, specs, untold, has_scores } = entry;
    let EngineKind::Outside(program) = &mut engine.kind else { return Ok(()) };
    let name = quoted(&engine.name);
    if let (Protocol::Gtp, Book::Listed(openings)) = (program.protocol, book)
        && openings.iter().any(|opening| {
            rules.gtp_extension().set_up(&**rules, opening.start.as_deref()).is_none()
        })
    {
        let reason =
            "GTP cannot set up this book's positions; use a book of moves from the standard start";
        return Err(node.refuse_at("protocol", reason));
    }
    let failed = |key, fault| node.refuse_at(key, format!("the engine {name} {fault}"));
    let started = Outside::start(
        &engine.name,
        &program.in_slot(0, &engine.options),
        &engine.options,
        rules,
        settings,
        Arc::default(),
    );
    let (mut outside, greeting) = started.map_err(|fault| failed("command", fault))?;
    outside
        .check_limit(&engine.limit)
        .map_err(|reason| node.refuse_at("protocol", format!("the engine {name} {reason}")))?;
    if let Some(declared) = &greeting.options {
        let (arguments, mut sent): (Vec<_>, Vec<_>) =
            node.each("options").iter().partition(|option| program.takes_as_argument(&option.key));
        if node.flag("skip_invalid_options") == Some(true) {
            sent.retain(|option| {
                objection(&engine.name, option, declared).map(|note| notes.push(note)).is_none()
            });
        }
        let mut options = checked_options(sent, declared)?;
        arguments
            .iter()
            .filter_map(|option| Some((&option.key, option.value()?)))
            .for_each(|(name, value)| options.set(name, value.clone()));
        engine.options = options;
    }
    outside.configure(&engine.options).map_err(|fault| failed("options", fault))?;
    *untold = outside.send_limit(&engine.limit).map_err(|fault| failed("limit", fault))?;
    untold.extend(engine.overtime.filter(|it| !outside.takes_overtime(it)).map(|_| "overtime"));
    *has_scores = outside.has_known_unit();
    (program.identity, *specs) = (greeting.name, greeting.options);
    Ok(())
}

/// Why an engine would not take an option. Fishtest looks for these very words.
fn objection(engine: &str, option: &Node, declared: &[OptionSpec]) -> Option<String> {
    let note = match OptionSpec::find(declared, &option.key) {
        Ok(spec) => {
            let error = spec.check(&Value::Text(option.string())).err()?;
            format!("Invalid value for option {} of {engine}: {error}", option.key)
        }
        Err(_) => format!("{engine} doesn't have option {}", option.key),
    };
    Some(printable(&note))
}
