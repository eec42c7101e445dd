//! `--set KEY=VALUE`.

use std::path::PathBuf;

use joust_core::text::{quoted, unknown};

use super::node::{Item, Node};
use super::source::Source;
use crate::error::{Error, Result};

pub(super) fn apply(root: &mut Node, setting: &str) -> Result<()> {
    let Some((key, value)) = setting.split_once('=') else {
        return Err(Error::input(format!("--set needs KEY=VALUE, not {}", quoted(setting))));
    };
    let parse = |value: &str| {
        let (label, text) = (Some("--set".to_owned()), format!("{key}={value}"));
        Node::parse(Source { label, text, folder: PathBuf::new() })
    };
    // The depth of the key alone tells `limit.depth=4`, which adds, from `limit={depth=4}`.
    let depth = std::iter::successors(Some(&parse("0")?), |node| node.children().first()).count();
    let change = parse(value).or_else(|_| parse(&toml::Value::from(value).to_string()))?;
    change.children().iter().try_for_each(|entry| merge(root, entry, depth - 1))
}

/// Merges an entry whose value lies `depth` keys down.
fn merge(parent: &mut Node, entry: &Node, depth: usize) -> Result<()> {
    let inner = entry.children().first().filter(|_| depth > 1);
    let existing = match &mut parent.item {
        Item::Table(entries) => entries.iter_mut().find(|old| old.key == entry.key),
        Item::List(engines) => {
            let names: Vec<String> = engines.iter().map(super::engine::listed_name).collect();
            let Some(index) = names.iter().position(|name| *name == entry.key) else {
                return Err(entry.key_location.refuse(unknown(
                    "engine",
                    &entry.key,
                    names.iter().map(String::as_str),
                )));
            };
            if inner.is_none() {
                return Err(entry
                    .key_location
                    .refuse("name a key of the engine, as in `engine.NAME.options.t`"));
            }
            engines.get_mut(index)
        }
        Item::Scalar(_) => {
            return Err(entry.key_location.refuse(format!("`{}` is not a table", parent.key)));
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
