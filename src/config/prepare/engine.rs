//! The files that an engine is made of, and what a bot has learnt.

use std::collections::BTreeMap;
use std::path::Path;

use joust_core::erased::Rules;
use joust_core::text::quoted;
use joust_core::{BotInfo, Invalid, Memory, OptionKind, OptionSpec, Value};

use super::program;
use crate::config::spec::engine::Entry;
use crate::config::spec::folder::{list, name_of};
use crate::config::tree::Node;
use crate::error::Result;
use crate::plan::{Build, Engine, EngineKind, defaults};
use crate::player::build_bot;
use crate::store::Store;
use crate::system::git::Repository;
use crate::system::hash::hashed;

const MOST_FILES: usize = 10_000;

/// Builds an engine if it has `git`, and finds and hashes its files.
pub(super) fn assemble(entry: &mut Entry, rules: &dyn Rules) -> Result<()> {
    let Entry { engine, node, subfolder, .. } = entry;
    match &mut engine.kind {
        EngineKind::Outside(program) => {
            if let Some(git) = node.get("git") {
                program.git = Some(Box::new(build(node, git, &engine.name)?));
            }
            engine.files = program::locate(program, node)?;
        }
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
    if let Some(folder) = subfolder {
        add_folder(engine, folder).map_err(|error| node.refuse(error))?;
    }
    Ok(())
}

/// Checks out and builds the revision that an engine's table names.
fn build(node: &Node, git: &Node, name: &str) -> Result<Build> {
    let repo = git.get("repo");
    let opened = match repo {
        Some(repo) => Repository::open(&repo.string(), repo.folder()),
        None => Repository::open(".", node.require("command")?.folder()),
    };
    let repository = opened.map_err(|error| repo.unwrap_or(git).refuse(error))?;
    let revision = git.text("revision").unwrap_or_else(|| defaults::GIT_REVISION.to_owned());
    let commit = repository.commit(&revision).map_err(|error| git.refuse_at("revision", error))?;
    let command = node.strings("build");
    let checkout = repository
        .build(&commit, &command, &quoted(name))
        .map_err(|error| node.get("build").unwrap_or(git).refuse(error))?;
    Ok(Build { commit, command, checkout })
}

/// Makes the files that a bot's options name a part of it.
fn add_option_files(engine: &mut Engine, node: &Node, bot: &BotInfo) -> Result<()> {
    for given in node.each("options").iter().filter(|given| !given.string().is_empty()) {
        let spec = OptionSpec::find(&bot.options, &given.key)?;
        if spec.kind == OptionKind::File {
            let file = hashed(&given.path()).map_err(|error| given.refuse(error))?;
            engine.options.set(&spec.name, Value::Text(file.path.to_string_lossy().into_owned()));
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

/// Whether running or keeping a program leaves this behind, so that it is no part of the program.
fn is_cache_or_log(path: &Path) -> bool {
    let name = name_of(path).to_ascii_lowercase();
    if path.is_dir() {
        let is_named = matches!(&*name, "log" | "logs" | ".git")
            || name.trim_end_matches('_').ends_with("cache");
        return is_named || path.join("CACHEDIR.TAG").exists();
    }
    // A source file may well be named `log.py`.
    let is_text = path.extension().is_none_or(|extension| {
        ["log", "txt", "out", "old"].iter().any(|known| extension.eq_ignore_ascii_case(known))
            || extension.to_string_lossy().parse::<u32>().is_ok()
    });
    (is_text && program::is_log("", path)) || name.ends_with(".pyc") || name == ".ds_store"
}

/// Makes every file in an entrant's subfolder a part of it.
fn add_folder(engine: &mut Engine, folder: &Path) -> Result<(), Invalid> {
    let mut pending = vec![folder.to_owned()];
    let mut seen = 0;
    let program =
        engine.files.get(Engine::PROGRAM_ROLE).and_then(|program| program.path.canonicalize().ok());
    while let Some(inner) = pending.pop() {
        let paths = list(&inner).map_err(|cause| {
            Invalid::new(format!("cannot read the folder: {cause}")).in_file(&inner)
        })?;
        seen += paths.len();
        if seen > MOST_FILES {
            let reason = format!("the entrant is over the limit of {MOST_FILES} files");
            return Err(Invalid::new(reason).in_file(folder));
        }
        for path in paths.into_iter().filter(|path| !is_cache_or_log(path)) {
            if path.is_dir() && !path.is_symlink() {
                pending.push(path);
            } else if path.is_file() && path.canonicalize().ok() != program {
                let role = format!("file {}", path.strip_prefix(folder).unwrap_or(&path).display());
                engine.files.insert(role, hashed(&path)?);
            }
        }
    }
    Ok(())
}
