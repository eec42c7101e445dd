//! An engine's `git` and `build`.

use joust_core::text::quoted;

use super::node::{Item, Node};
use crate::error::Result;
use crate::plan::{Build, defaults};
use crate::system::git::Repository;

/// Builds the revision that an engine's table names, if any. Gives the table with its `command`
/// and `dir` relative to the checkout.
pub(super) fn check_out(mut node: Node, name: &str) -> Result<(Node, Option<Build>)> {
    let (Some(git), Some(command)) = (node.get("git"), node.get("command")) else {
        return match node.get("build") {
            Some(stray) => Err(stray
                .key_location
                .refuse("`build` needs `git`, or a revision as in engine.toml@main")),
            None => Ok((node, None)),
        };
    };
    let repo = git.get("repo");
    let (address, base) = repo.map_or((".".to_owned(), command), |repo| (repo.string(), repo));
    let repository = Repository::open(&address, &base.location.source.folder)
        .map_err(|error| repo.unwrap_or(git).refuse(error))?;
    let revision = git.text("revision").unwrap_or_else(|| defaults::GIT_REVISION.to_owned());
    let commit = repository.commit(&revision).map_err(|error| git.refuse_at("revision", error))?;
    let build: Vec<String> = node.each("build").iter().map(Node::string).collect();
    if build.is_empty()
        && node.get("build").is_some_and(|build| matches!(build.item, Item::List(_)))
    {
        return Err(node.refuse_at("build", "`build` is empty"));
    }
    let checkout = repository
        .build(&commit, &build, &quoted(name))
        .map_err(|error| node.get("build").unwrap_or(git).refuse(error))?;
    for key in ["command", "dir"] {
        node.get(key)
            .map(|path| path.relative_to(&checkout))
            .into_iter()
            .for_each(|path| node.put(path));
    }
    Ok((node, Some(Build { commit, command: build, checkout })))
}
