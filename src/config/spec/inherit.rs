//! `from`: an engine's table takes the keys of an engine file.

use std::path::{Path, PathBuf};

use joust_core::Value;

use super::engine::{BOT_KEYS, PROGRAM_KEYS};
use crate::config::bundle;
use crate::config::tree::{Item, Node, Source, keys};
use crate::error::Result;

const MAX_NESTING: usize = 16;

/// The table with the keys of its engine files filled in. No file may lie outside `bounds`.
pub(crate) fn inherit(mut node: Node, bounds: Option<&Path>) -> Result<Node> {
    let mut files = Vec::new();
    let mut users = Vec::new();
    while let Some(mut from) = node.remove("from") {
        if let Some((file, revision)) = from.file_and_revision() {
            add_revision(&mut node, &from, revision)?;
            from.item = Item::Scalar(Value::Text(file));
        }
        let mut base = Node::parse(read(&from, bounds, &mut files)?)?;
        keys::ENGINE.check(&mut base)?;
        users.push(std::mem::replace(&mut node, base));
    }
    Ok(users.into_iter().rfold(node, |base, user| with_keys_of(&base, user)))
}

/// Puts the revision of a `from` into its table, unless that has `git.revision` itself.
fn add_revision(node: &mut Node, from: &Node, revision: String) -> Result<()> {
    if revision.is_empty() {
        return Err(from.refuse("the revision is missing after the @"));
    }
    let entry = |key: &str, item| Node { key: key.to_owned(), item, ..from.clone() };
    let mut git = node.remove("git").unwrap_or_else(|| entry("git", Item::Table(Vec::new())));
    if git.get("revision").is_none() {
        git.put(entry("revision", Item::Scalar(Value::Text(revision))));
    }
    node.put(git);
    Ok(())
}

/// Reads the file that a `from` names, and adds it to the `files` that led there.
fn read(from: &Node, bounds: Option<&Path>, files: &mut Vec<PathBuf>) -> Result<Source> {
    if from.location.source.is_bundled {
        return bundle::engine_file(&from.string());
    }
    let source = &from.location.source;
    let path = if source.has_pinned(&from.path()) { from.path() } else { from.canonical_path()? };
    if bounds.is_some_and(|folder| !path.starts_with(folder)) {
        let reason = format!("{} leads out of the entrant's folder", from.path().display());
        return Err(from.refuse(reason));
    }
    if files.contains(&path) {
        return Err(from.refuse("this `from` leads back to a file that uses it"));
    }
    if files.len() == MAX_NESTING {
        return Err(from.refuse(format!("`from` is nested over the limit of {MAX_NESTING} files")));
    }
    files.push(path);
    source.read_named(&from.path())
}

/// A table's own keys win, and its `options`, `env` and `git` add to those of the base.
fn with_keys_of(base: &Node, mut node: Node) -> Node {
    let replaced_keys = match (node.get("bot"), node.get("command")) {
        (Some(_), _) => PROGRAM_KEYS,
        (None, Some(_)) => BOT_KEYS,
        (None, None) => &[],
    };
    for mut entry in base.children().iter().cloned() {
        match node.get(&entry.key) {
            Some(own) if matches!(&*entry.key, "options" | "env" | "git") => {
                own.children().iter().for_each(|value| entry.put(value.clone()));
                node.put(entry);
            }
            None if !replaced_keys.contains(&&*entry.key) => node.put(entry),
            _ => {}
        }
    }
    node
}
