//! Engines that are built: from a commit, or in the working tree as it is.

use std::path::PathBuf;

use joust_core::text::quoted;

use crate::config::spec::contest::canonical;
use crate::config::spec::engine::Entry;
use crate::config::tree::Node;
use crate::error::Result;
use crate::plan::{Build, EngineKind, defaults};
use crate::system::git::{Repository, build_in_place, working_tree};

/// Checks out and builds the revision that an engine's table names.
pub(super) fn commit(node: &Node, git: &Node, name: &str) -> Result<Build> {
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
    Ok(Build { repo: Some(repository.address), commit, command, checkout })
}

/// Builds the engines that have `build` and no `git`. All are built before any is hashed, as one
/// build may write another's files.
pub(super) fn working_trees<'a>(entries: impl Iterator<Item = &'a mut Entry>) -> Result<()> {
    // The tree, the build command and the program of each engine so far.
    let mut done: Vec<(PathBuf, Vec<String>, Vec<String>)> = Vec::new();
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
        // An interpreter's arguments tell one program from another. A program's own do not.
        let product = if command[0].contains('/') { &command[..1] } else { &command[..] }.to_vec();
        let mut in_this_tree = done.iter().filter(|(folder, ..)| *folder == tree);
        if in_this_tree.clone().any(|(_, other, made)| *other != words && *made == product) {
            return Err(build.refuse(
                "another engine builds the same program with another command, and one would \
                 overwrite the other; give each its own program, or a revision",
            ));
        }
        if !in_this_tree.any(|(_, other, _)| *other == words) {
            build_in_place(&tree, &words, &quoted(&engine.name))
                .map_err(|error| build.refuse(error))?;
        }
        program.tree = Some(tree.clone());
        done.push((tree, words, product));
    }
    Ok(())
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
