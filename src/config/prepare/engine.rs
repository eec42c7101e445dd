//! The files that an engine is made of, and what a bot has learnt.

use std::collections::BTreeMap;
use std::path::Path;

use joust_core::erased::Rules;
use joust_core::text::quoted;
use joust_core::{BotInfo, Memory, OptionKind, OptionSpec, Value};

use super::files::{Found, Search};
use super::{build, program};
use crate::config::spec::engine::Entry;
use crate::config::tree::Node;
use crate::error::Result;
use crate::plan::{Build, Engine, EngineKind};
use crate::player::build_bot;
use crate::store::Store;
use crate::system::hash::hashed;

/// Builds an engine if it has `git`, and finds and hashes its files. `builds` has this launch's
/// checkouts so far.
pub(super) fn assemble(
    entry: &mut Entry,
    rules: &dyn Rules,
    is_confined: bool,
    builds: &mut Vec<Build>,
) -> Result<()> {
    let Entry { engine, node, failed_build, remote, .. } = entry;
    match &mut engine.kind {
        EngineKind::Outside(program) => {
            if let Some(git) = node.get("git") {
                let build = build::commit(node, git, &engine.name, remote.is_some(), builds)?;
                program.tree = Some(build.checkout.clone());
                program.git = Some(Box::new(build));
            }
            let located = program::locate(program, node);
            if let (Err(_), Some(_), Some(tree)) = (&located, failed_build, program.tree.clone()) {
                return take_sources_only(entry, &tree, is_confined);
            }
            located?;
        }
        EngineKind::Object { .. } => return Ok(()),
        EngineKind::Builtin { bot, .. } => {
            let info = rules.info().bot(bot)?;
            add_option_files(engine, node, info)?;
            build_bot(rules, info.name, &engine.options)
                .map_err(|error| node.refuse_at("options", error))?;
            if let Some(run) = node.get("memory") {
                engine.memories = memories(run, &engine.name, info)?;
            }
        }
    }
    let found = search(entry, is_confined).run()?;
    take(&mut entry.engine, found);
    build::check_apart_from_working_tree(entry)
}

/// Knows an entrant by its sources, as ever, though its build has left no program in the `tree`.
fn take_sources_only(entry: &mut Entry, tree: &Path, is_confined: bool) -> Result<()> {
    if let EngineKind::Outside(program) = &mut entry.engine.kind {
        program.path = tree.join(&entry.node.strings("command")[0]);
        program.dir = tree.to_owned();
    }
    let search =
        Search::new(&entry.node, None).with_folder(entry.subfolder.as_deref(), is_confined);
    take(&mut entry.engine, search.run()?);
    Ok(())
}

fn take(engine: &mut Engine, found: Found) {
    engine.files.extend(found.files);
    engine.left_out = found.left_out;
    if let EngineKind::Outside(program) = &mut engine.kind {
        program.layout = found.layout.into();
    }
}

/// Takes a step that starts an engine and ends it, and learns from that which files it writes.
pub(super) fn watching_files<T>(
    entry: &mut Entry,
    mut start: impl FnMut(&mut Entry) -> Result<T>,
) -> Result<T> {
    if entry.engine.program().is_none_or(|program| program.confinement.is_some()) {
        return start(entry);
    }
    let (started, found) = search(entry, false).run_around(|| start(entry))?;
    entry.engine.files.clear();
    take(&mut entry.engine, found);
    Ok(started)
}

fn search(entry: &Entry, is_confined: bool) -> Search {
    Search::new(&entry.node, entry.engine.program())
        .with_folder(entry.subfolder.as_deref(), is_confined)
}

/// Makes the files that a bot's options name a part of it.
fn add_option_files(engine: &mut Engine, node: &Node, bot: &BotInfo) -> Result<()> {
    for given in node.each("options").iter().filter(|given| !given.string().is_empty()) {
        let spec = OptionSpec::find(&bot.options, &given.key)?;
        if spec.kind == OptionKind::File {
            let file = hashed(&given.path()).map_err(|error| given.refuse(error))?;
            // An option is text, which the name of the working folder need not be.
            let path = if file.path.to_str().is_some() { file.path.clone() } else { given.path() };
            engine.options.set(&spec.name, Value::Text(path.to_string_lossy().into_owned()));
            engine.files.insert(Engine::file_role(&spec.name), file);
        }
    }
    Ok(())
}

/// What a bot had learnt of each opponent by the end of a run.
fn memories(run: &Node, name: &str, bot: &BotInfo) -> Result<BTreeMap<String, Memory>> {
    let stored = Store::open(&run.path()).and_then(|store| store.memories());
    let stored = stored.map_err(|error| run.refuse(error))?;
    // Where only one engine learnt, there is no doubt whose memories are meant.
    let has_one_learner = stored.iter().all(|([learner, _], _)| *learner == stored[0].0[0]);
    let mut own = BTreeMap::new();
    for ([learner, opponent], memory) in stored {
        if has_one_learner || learner == name {
            bot.beliefs.map(|read| read(&memory)).transpose().map_err(|error| run.refuse(error))?;
            own.insert(opponent, memory);
        }
    }
    if own.is_empty() {
        let reason = format!("that run holds no memory of an engine named {}", quoted(name));
        return Err(run.refuse(reason));
    }
    Ok(own)
}
