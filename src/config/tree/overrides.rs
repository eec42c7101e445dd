//! `--set KEY=VALUE`.

use joust_core::text::{quoted, unknown};

use super::node::{Item, Node};
use super::source::Source;
use crate::error::{Error, Result};
use crate::system::git::without_logins;

pub(crate) fn apply(root: &mut Node, setting: &str) -> Result<()> {
    apply_from(&Source::default(), root, setting)
}

/// Applies a setting whose paths start where those of `origin` do.
pub(crate) fn apply_from(origin: &Source, root: &mut Node, setting: &str) -> Result<()> {
    // A key in quotes may hold a `=`, as the name of an engine with options does.
    let mut splits = setting.match_indices('=').map(|(at, _)| (&setting[..at], &setting[at + 1..]));
    let is_key = |(key, _): &(&str, &str)| format!("{key}=0").parse::<toml::Table>().is_ok();
    let Some((key, value)) = splits.clone().find(is_key).or(splits.next()) else {
        return Err(Error::input(format!(
            "a setting is written KEY=VALUE, not {}",
            quoted(&without_logins(setting))
        )));
    };
    let parse = |value: &str| {
        Node::parse(Source {
            folder: origin.folder.clone(),
            pinned: origin.pinned.clone(),
            ..Source::labelled("--set", format!("{key}={value}"))
        })
    };
    // The depth of the key alone tells `limit.depth=4`, which adds, from `limit={depth=4}`.
    let depth = std::iter::successors(Some(&parse("0")?), |node| node.children().first()).count();
    let change = parse(value).or_else(|_| parse(&toml::Value::from(value).to_string()))?;
    change.children().iter().try_for_each(|entry| merge(root, entry, depth - 1))
}

/// Merges an entry whose value lies `depth` keys down.
fn merge(parent: &mut Node, entry: &Node, depth: usize) -> Result<()> {
    let inner = if depth > 1 { entry.children().first() } else { None };
    let existing = match &mut parent.item {
        Item::Table(entries) => entries.iter_mut().find(|old| old.key == entry.key),
        Item::List(engines) => {
            let names: Vec<String> = engines.iter().map(Node::engine_name).collect();
            let Some(index) = names.iter().position(|name| *name == entry.key) else {
                let names = names.iter().map(String::as_str);
                return Err(entry.refuse_key(unknown(&parent.key, &entry.key, names)));
            };
            if inner.is_none() {
                let list = &parent.key;
                let reason = format!("name a key of the {list}, as in `{list}.NAME.options.t`");
                return Err(entry.refuse_key(reason));
            }
            engines.get_mut(index)
        }
        Item::Scalar(_) => {
            return Err(entry.refuse_key(format!("`{}` is not a table", parent.key)));
        }
    };
    match existing.zip(inner) {
        Some((existing, inner)) => merge(existing, inner, depth - 1),
        None => {
            parent.put(entry.clone());
            Ok(())
        }
    }
}
