//! `[contest]`: which entrants are admitted, and what each may read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytesize::ByteSize;
use joust_core::erased::Rules;
use joust_core::text::quoted;

use super::engine::Entry;
use super::node::Node;
use super::time::allowance;
use crate::error::{Error, Result};
use crate::plan::{Book, Contest, Engine, EngineKind, defaults};
use crate::system::sandbox::{Confinement, check_guards, system_paths, without};

const MEMORY_RANGE: std::ops::RangeInclusive<ByteSize> = ByteSize::mib(16)..=ByteSize::tib(16);
/// These would run a command outside the sandbox, or give an entrant more than the others have.
const ORGANISERS_KEYS: [&str; 4] = ["git", "build", "limit", "memory"];

pub(super) struct Admission {
    pub(super) contest: Contest,
    /// Each entrant that has a subfolder, with that in its canonical form.
    subfolders: Vec<(String, PathBuf)>,
}

impl Admission {
    pub(super) fn read(root: &Node, notes: &mut Vec<String>) -> Result<Option<Self>> {
        let Some(table) = root.get("contest") else { return Ok(None) };
        if let Some(other) = root.get("tune").or(root.get("sprt")) {
            return Err(other
                .key_location
                .refuse(format!("a contest cannot have [{}]", other.key)));
        }
        let memory = table.text("memory").unwrap_or_else(|| defaults::CONTEST_MEMORY.to_owned());
        let Some(memory) = memory.parse().ok().filter(|size| MEMORY_RANGE.contains(size)) else {
            let reason = r#"`memory` must be a size from "16MiB" up, such as "512MiB" or "2GiB""#;
            return Err(table.refuse_at("memory", reason));
        };
        let sandbox = table.flag("sandbox").unwrap_or(true);
        if sandbox {
            check_guards().map_err(|guard| {
                table.refuse_at(
                    "sandbox",
                    format!(
                        "the sandbox needs {guard}, and this machine lacks it\n\
                     With `sandbox = false` the entrants play without it, and have all your rights."
                    ),
                )
            })?;
        } else {
            notes.push(
                "with `sandbox = false`, entrants have all your rights and no cap on memory or processes"
                    .to_owned(),
            );
        }
        let contest = Contest {
            sandbox,
            memory_bytes: ByteSize::as_u64(&memory),
            processes: table.count("processes").unwrap_or(defaults::CONTEST_PROCESSES) as usize,
            max_failures: root.count("referee.max_failures").unwrap_or(defaults::MAX_FAILURES),
            unstarted: Vec::new(),
        };
        Ok(Some(Self { contest, subfolders: Vec::new() }))
    }

    /// Notes an entrant's subfolder, and gives it in its canonical form.
    pub(super) fn note_subfolder(&mut self, name: &str, folder: &Path) -> PathBuf {
        self.subfolders.push((name.to_owned(), canonical(folder)));
        canonical(folder)
    }

    pub(super) fn withdraw(&mut self, name: String, error: &Error) {
        self.contest.unstarted.push((name, format!("could not start: {error}")));
    }

    /// Confines every entrant, and withdraws those that then fail their `handshake`.
    pub(super) fn admit(
        &mut self,
        root: &Node,
        entries: &mut Vec<Entry>,
        mut handshake: impl FnMut(&mut Entry) -> Result<()>,
    ) -> Result<()> {
        if self.contest.sandbox {
            self.confine(root, entries)?;
        }
        entries.retain_mut(|entry| {
            let started = handshake(entry);
            started.map_err(|error| self.withdraw(entry.engine.name.clone(), &error)).is_ok()
        });
        let unstarted = &self.contest.unstarted;
        let needed = root.each("schedule.against").iter().chain(root.get("rating.anchor"));
        for node in needed {
            if let Some((name, reason)) = unstarted.iter().find(|(name, _)| *name == node.string())
            {
                return Err(node.refuse(format!("the contest needs {}\nIt {reason}", quoted(name))));
            }
        }
        if entries.len() < 2 && !unstarted.is_empty() {
            let reasons = unstarted.iter().map(|(name, reason)| format!("\n{name} {reason}"));
            let reasons: String = reasons.collect();
            return Err(Error::input(format!("fewer than two entrants could start{reasons}")));
        }
        Ok(())
    }

    fn confine(&self, root: &Node, entries: &mut [Entry]) -> Result<()> {
        let home = canonical(&root.location.source.folder.join("."));
        let mut private = vec![home.clone()];
        private.extend(root.get("engines.dir").map(|dir| canonical(&dir.path())));
        private.extend(self.subfolders.iter().map(|(_, folder)| folder.clone()));
        let mut shared = without(system_paths(), &private);
        for given in root.each("contest.read") {
            let path = given.path().canonicalize().map_err(|cause| {
                given.refuse(format!("cannot read {}: {cause}", given.path().display()))
            })?;
            if private.iter().any(|secret| secret.starts_with(&path)) {
                return Err(given.refuse("this holds the tournament file or an entrant"));
            }
            shared.push(path);
        }
        let named: Vec<BTreeSet<PathBuf>> = entries.iter().map(named_paths).collect();
        for (index, Entry { engine, .. }) in entries.iter_mut().enumerate() {
            let own = match self.subfolders.iter().find(|(name, _)| *name == engine.name) {
                Some((_, folder)) => {
                    // Naming a file that changes would stop the run.
                    engine.files.retain(|role, file| {
                        role == Engine::PROGRAM_ROLE || canonical(&file.path).starts_with(folder)
                    });
                    vec![folder.clone()]
                }
                None => {
                    let others = named.iter().enumerate().filter(|&(other, _)| other != index);
                    let taken: Vec<_> =
                        others.flat_map(|(_, paths)| paths).chain(&private).collect();
                    let is_its_own =
                        |folder: &&Path| taken.iter().all(|path| !path.starts_with(folder));
                    let parents = named[index].iter().filter(|path| path.starts_with(&home));
                    let parents = parents.filter_map(|path| path.parent());
                    let paths = named[index].iter().map(PathBuf::as_path).chain(parents);
                    let is_a_rivals = |path: &&Path| {
                        self.subfolders.iter().any(|(_, folder)| path.starts_with(folder))
                    };
                    let paths = paths.filter(|path| path.is_file() || is_its_own(path));
                    paths.filter(|path| !is_a_rivals(path)).map(Path::to_owned).collect()
                }
            };
            if let EngineKind::Outside(program) = &mut engine.kind {
                let Contest { memory_bytes, processes, .. } = self.contest;
                let readable = [own, shared.clone()].concat();
                program.confinement =
                    Some(Arc::new(Confinement { memory_bytes, processes, readable }));
            }
        }
        Ok(())
    }
}

/// Refuses what an entrant's own file may not say.
pub(super) fn screen(node: &Node, rules: &dyn Rules) -> Result<()> {
    let bots_options = node.get("bot").and(node.get("options"));
    if let Some(key) = ORGANISERS_KEYS.iter().find_map(|key| node.get(key)).or(bots_options) {
        return Err(key.key_location.refuse(format!("an entrant may not set `{}`", key.key)));
    }
    if node.text("bot").is_some_and(|bot| rules.info().bot(&bot).is_ok_and(|bot| bot.oracle)) {
        return Err(node.refuse_at("bot", "an entrant may not be an oracle"));
    }
    let waits =
        [("startup_timeout", defaults::STARTUP_TIMEOUT), ("move_timeout", defaults::MOVE_TIMEOUT)];
    for (key, most) in waits {
        if allowance(node, key)? > Some(most) {
            return Err(node.refuse_at(key, format!("an entrant's `{key}` is at most {most:?}")));
        }
    }
    Ok(())
}

/// Has every program start anew for each game, if the seats see different things.
pub(super) fn restart_if_hidden(
    entries: &mut [Entry],
    declared: Option<bool>,
    rules: &dyn Rules,
    book: &Book,
) {
    let views_differ = || {
        let board = rules.open(&book.opening(rules, 0).ok()?).ok()?;
        Some(board.view(0) != board.view(1))
    };
    if declared.or_else(views_differ).unwrap_or(true) {
        for entry in entries {
            if let EngineKind::Outside(program) = &mut entry.engine.kind {
                program.restart = true;
            }
        }
    }
}

/// An engine's files and its working folder.
fn named_paths(Entry { engine, .. }: &Entry) -> BTreeSet<PathBuf> {
    let dir = match &engine.kind {
        EngineKind::Outside(program) => Some(&program.dir),
        EngineKind::Builtin { .. } => None,
    };
    engine.files.values().map(|file| &file.path).chain(dir).map(|path| canonical(path)).collect()
}

fn canonical(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
