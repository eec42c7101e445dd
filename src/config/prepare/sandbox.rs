//! What each entrant of a contest may read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::config::spec::Spec;
use crate::config::spec::contest::canonical;
use crate::config::spec::engine::Entry;
use crate::error::Result;
use crate::plan::{Engine, EngineKind, Role, SandboxPaths};
use crate::system::cache;
use crate::system::files::create_folder;
use crate::system::sandbox::{Confinement, View, check_guards};

pub(super) struct Sandbox {
    /// The limits and the readable paths that all entrants have.
    pub(super) shared: Confinement,
    /// How those paths differ from the system's.
    shared_paths: SandboxPaths,
    /// The folder of the tournament file.
    home: PathBuf,
    /// The file or folder of each entrant.
    entrants: Vec<PathBuf>,
    /// The folders that hold the tournament file or an entrant.
    private: Vec<PathBuf>,
}

impl Sandbox {
    /// The sandbox of a contest that wants one. It is an error if this machine cannot have it.
    pub(super) fn of(spec: &Spec) -> Result<Option<Self>> {
        let Some(contest) = spec.contest.as_ref().filter(|contest| contest.sandbox) else {
            return Ok(None);
        };
        let table = spec.root.require("contest")?;
        if let Err(guard) = check_guards() {
            let reason = format!(
                "the sandbox needs {guard}, which this machine does not give\n\
                 The manual's page on contests says how to allow that in Ubuntu or a container. \
                 With `sandbox = false` the entrants play without it, and have all your rights."
            );
            return Err(table.refuse_at("sandbox", reason));
        }
        let home = canonical(&spec.root.folder().join("."));
        let entrants: Vec<_> = spec.entrants_paths.iter().map(|path| canonical(path)).collect();
        let mut private = vec![home.clone()];
        private.extend(spec.root.get("engines.dir").map(|dir| canonical(&dir.path())));
        private.extend(entrants.clone());
        let mut view = View::of_system();
        let secret = [&private[..], &[cache::folder()]].concat();
        let hidden = secret.iter().filter(|path| view.shows(&canonical(path))).cloned().collect();
        let mut shared_paths = SandboxPaths { hidden, shown: Vec::new() };
        secret.iter().for_each(|folder| view.hide(folder));
        for given in table.each("read") {
            let path = given.canonical_path()?;
            if private.iter().any(|secret| secret.starts_with(&path)) {
                return Err(given.refuse(
                    "entrants may not read this, as it holds the tournament file or an entrant",
                ));
            }
            view.show(&given.path());
            shared_paths.shown.extend(std::path::absolute(given.path()));
        }
        // `read` may hold the cache, which is about to get copies of the entrants.
        if view.shows(&canonical(&cache::folder())) {
            create_folder(&cache::folder())?;
            view.hide(&cache::folder());
        }
        let shared =
            Confinement { memory_bytes: contest.memory_bytes, processes: contest.processes, view };
        Ok(Some(Self { shared, shared_paths, home, entrants, private }))
    }

    /// Confines every program to its own files and the shared ones.
    pub(super) fn confine(&self, entries: &mut [Entry]) {
        let named: Vec<_> = entries.iter().map(|entry| named_paths(&entry.engine)).collect();
        for (index, Entry { engine, subfolder, .. }) in entries.iter_mut().enumerate() {
            let readable = match subfolder.as_deref().map(canonical) {
                Some(folder) => {
                    // Naming a file that changes would stop the run.
                    engine.files.retain(|role, file| {
                        role == Engine::PROGRAM_ROLE || canonical(&file.path).starts_with(&folder)
                    });
                    let built = engine.program().and_then(|program| program.tree.clone());
                    [folder].into_iter().chain(built).collect()
                }
                None => self.own_paths(&named, index),
            };
            if let EngineKind::Outside(program) = &mut engine.kind {
                program.sandbox_paths = self.shared_paths.clone();
                program.sandbox_paths.shown.extend(readable);
            }
            engine.confine(&self.shared);
        }
    }

    /// What the engine at `index`, which has no subfolder, may read: the files that it names, and
    /// those of their folders that hold nothing of anybody else.
    fn own_paths(&self, named: &[BTreeSet<PathBuf>], index: usize) -> Vec<PathBuf> {
        let others = named.iter().enumerate().filter(|&(other, _)| other != index);
        let taken: Vec<_> = others.flat_map(|(_, paths)| paths).chain(&self.private).collect();
        let is_its_own = |folder: &Path| taken.iter().all(|path| !path.starts_with(folder));
        let is_a_rivals = |path: &Path| self.entrants.iter().any(|it| path.starts_with(it));
        let paths = named[index].iter().map(PathBuf::as_path);
        let parents =
            paths.clone().filter(|path| path.starts_with(&self.home)).filter_map(Path::parent);
        paths
            .chain(parents)
            .filter(|path| (path.is_file() || is_its_own(path)) && !is_a_rivals(path))
            .map(Path::to_owned)
            .collect()
    }
}

/// An engine's files and its working folder.
fn named_paths(engine: &Engine) -> BTreeSet<PathBuf> {
    let dir = match &engine.kind {
        EngineKind::Outside(program) => Some(&program.dir),
        EngineKind::Builtin { .. } | EngineKind::Object { .. } => None,
    };
    // To reach a file in one of these ways does not give the right to read it.
    let indirect = [Role::Module, Role::Variable, Role::Within];
    let named =
        engine.files.iter().filter(|(role, _)| !indirect.iter().any(|it| it.is_kind_of(role)));
    named.map(|(_, file)| &file.path).chain(dir).map(|path| canonical(path)).collect()
}
