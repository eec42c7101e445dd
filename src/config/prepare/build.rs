//! Engines that are built: from a commit, or in the working tree as it is.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use joust_core::text::{printable, quoted};

use super::files::{Search, is_script};
use super::program::locate;
use crate::config::spec::contest::canonical;
use crate::config::spec::engine::Entry;
use crate::config::tree::{Node, Source};
use crate::error::Result;
use crate::plan::{Build, Engine, EngineKind, Files, Program, Role, defaults};
use crate::system::files::path_text;
use crate::system::git::{Repository, build_in_place, is_tracked, working_tree};
use crate::system::hash::hashed;

/// The repository that an engine's table names, or else the one that its file lies in.
pub(crate) fn repository(node: &Node) -> Result<Repository> {
    let opened = match node.get("git.repo") {
        Some(repo) => Repository::open(&repo.string(), repo.folder()),
        None => Repository::open(".", node.require("command")?.folder()),
    };
    opened.map_err(|error| node.first_of(&["git.repo", "git"]).unwrap_or(node).refuse(error))
}

/// Checks out and builds the revision that an engine's table names, unless it is among `builds`.
pub(super) fn commit(
    node: &Node,
    git: &Node,
    name: &str,
    is_remote: bool,
    builds: &mut Vec<Build>,
) -> Result<Build> {
    let mut repository = repository(node)?;
    let revision = git.text("revision").unwrap_or_else(|| defaults::GIT_REVISION.to_owned());
    if is_remote {
        repository = repository.or_origin_with(&revision)?;
    }
    let commit = repository.commit(&revision).map_err(|error| git.refuse_at("revision", error))?;
    let command = node.strings("build");
    let repo = Some(repository.address.clone());
    if let Some(same) = builds.iter().find(|it| it.commit == commit && it.command == command) {
        return Ok(Build { repo, ..same.clone() });
    }
    let (checkout, lease) = repository
        .build(&commit, &command, &quoted(name))
        .map_err(|error| node.get("build").unwrap_or(git).refuse(error))?;
    let message = repository.message(&commit).map_err(|error| git.refuse(error))?;
    let build = Build { repo, commit, message, command, checkout, _lease: Some(lease) };
    builds.push(build.clone());
    Ok(build)
}

/// Refuses an engine of a revision that would play the code of the working tree.
pub(super) fn check_apart_from_working_tree(Entry { engine, node, .. }: &Entry) -> Result<()> {
    let Some((program, Build { repo: Some(repo), .. })) = engine.program().zip(engine.build())
    else {
        return Ok(());
    };
    let from_top = "give its path from the top of the repository";
    let mut places = vec![("folder", &program.dir, "dir", from_top)];
    for (role, file) in engine.files_apart_from_commit() {
        if Role::Module.is_kind_of(role) {
            let advice = "take that folder off PYTHONPATH or `sys.path`, or give its path from the \
                top of the repository, as in `env = { PYTHONPATH = \"src\" }`";
            places.push(("module", &file.path, "command", advice));
        } else if role == Engine::PROGRAM_ROLE
            || is_script(&file.path) && !Role::Within.is_kind_of(role)
        {
            // A script is named before its modules, which only follow from it.
            places.insert(1, ("program", &file.path, "command", from_top));
        }
    }
    match places.into_iter().find(|(_, path, ..)| is_tracked(Path::new(repo), &canonical(path))) {
        None => Ok(()),
        Some((what, path, key, advice)) => Err(node.refuse_at(
            key,
            printable(&format!(
                "{} is to play a revision, but its {what} {} is in the working tree; {advice}",
                quoted(&engine.name),
                path_text(path)
            )),
        )),
    }
}

/// A note for each engine file that was read in the working tree, and has other keys in the
/// engine's revision. It is no warning, or a strict test against any older revision would be refused.
pub(super) fn other_engine_files(Entry { engine, node, .. }: &Entry) -> Vec<String> {
    let keys = |path: &Path| Source::read(path).ok()?.text.parse::<toml::Table>().ok();
    let note = |file: &String| {
        let (build, path) = (engine.build()?, canonical(Path::new(file)));
        let committed = keys(&build.checkout.join(path.strip_prefix(build.repo.as_ref()?).ok()?))?;
        let used = keys(&path).filter(|used| !used.contains_key("engine"))?;
        (used != committed).then(|| printable(&format!(
            "{} is built and started by {file} as it is in the working tree, and not by the other \
             {file} of its revision; to test a change to that file, give each version a file of its own",
            quoted(&engine.name)
        )))
    };
    let files = node.children().iter().filter_map(|key| key.location.source.label.as_ref());
    BTreeSet::from_iter(files).into_iter().filter_map(note).collect()
}

/// An engine that has been built in the working tree.
struct Built {
    name: String,
    tree: PathBuf,
    words: Vec<String>,
    /// The part of its command that tells its program from another.
    product: Vec<String>,
    /// Its files as its own build left them.
    files: Files,
}

impl Built {
    fn is_rival_of(&self, other: &Self) -> bool {
        self.tree == other.tree && self.words != other.words
    }

    /// Whether both have one binary of the tree, which a build that is up to date does not write.
    fn shares_binary_with(&self, other: &Self) -> bool {
        let binaries = |built: &Self| -> BTreeSet<PathBuf> {
            let files = built.files.iter().filter(|(role, file)| {
                file.is_binary && (*role == Engine::PROGRAM_ROLE || Role::Argument.is_kind_of(role))
            });
            files.map(|(_, file)| canonical(&file.path)).collect()
        };
        binaries(self).intersection(&binaries(other)).any(|path| path.starts_with(&self.tree))
    }

    fn changed_file(&self) -> Option<&Path> {
        let mut files = self.files.values();
        let changed =
            files.find(|file| hashed(&file.path).is_ok_and(|now| now.sha256 != file.sha256));
        changed.map(|file| &*file.path)
    }
}

/// Builds the engines that have `build` and no `git`. All are built before any must be whole, as
/// one build may add another's files. It may not change them.
pub(super) fn working_trees<'a>(entries: impl Iterator<Item = &'a mut Entry>) -> Result<()> {
    let mut done: Vec<Built> = Vec::new();
    for Entry { engine, node, subfolder, .. } in entries {
        let (EngineKind::Outside(program), Some(build), None) =
            (&mut engine.kind, node.get("build"), node.get("git"))
        else {
            continue;
        };
        let home = node.require("command")?.folder().join(".");
        let tree = match subfolder {
            Some(folder) => canonical(folder),
            None => working_tree(&home),
        };
        let (words, command) = (node.strings("build"), node.strings("command"));
        if !done.iter().any(|other| other.tree == tree && other.words == words) {
            build_in_place(&tree, &words, &quoted(&engine.name))
                .map_err(|error| build.refuse(error))?;
        }
        program.tree = Some(tree.clone());
        // An interpreter's arguments tell one program from another. A program's own do not.
        let product = if command[0].contains('/') { &command[..1] } else { &command[..] }.to_vec();
        let files = files_so_far(program.clone(), node).unwrap_or_default();
        let own = Built { name: quoted(&engine.name), tree, words, product, files };
        for other in done.iter().filter(|other| other.is_rival_of(&own)) {
            let shared = match other.changed_file() {
                Some(path) => printable(&path_text(path)),
                None if other.product == own.product || other.shares_binary_with(&own) => {
                    "the same program".to_owned()
                }
                None => continue,
            };
            return Err(build.refuse(format!(
                "{} builds {shared} with another command, and one would overwrite the other; \
                 give each its own files, or a revision",
                other.name
            )));
        }
        done.push(own);
    }
    Ok(())
}

fn files_so_far(mut program: Program, node: &Node) -> Result<Files> {
    locate(&mut program, node)?;
    Ok(Search::new(node, Some(&program)).run()?.files)
}

/// The settings that hold each listed engine at the commit that its revision means now.
pub(super) fn pins(root: &Node, entries: &[Entry]) -> Vec<String> {
    let pin = |Entry { engine, node, .. }: &Entry| {
        let commit = &engine.build()?.commit;
        let listed = root.each("engine").iter().filter(|it| it.engine_name() == engine.name);
        if listed.count() != 1 || node.text("git.revision").as_ref() == Some(commit) {
            return None;
        }
        // JSON's strings are also TOML's, and have no single quotes for a shell to escape.
        let [name, commit] = [&engine.name, commit].map(|text| serde_json::json!(text));
        Some(format!("engine.{name}.git.revision={commit}"))
    };
    entries.iter().filter_map(pin).collect()
}
