//! An engine's `git` and `build`.

use joust_core::text::quoted;

use crate::config::tree::Node;
use crate::error::Result;
use crate::plan::{Build, defaults};
use crate::system::git::Repository;

/// Checks out and builds the revision that an engine's table names.
pub(super) fn build(node: &Node, git: &Node, name: &str) -> Result<Build> {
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
