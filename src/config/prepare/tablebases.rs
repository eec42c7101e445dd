//! `referee.tablebases`.

use std::path::PathBuf;
use std::sync::Arc;

use joust_core::Tablebases;
use joust_core::erased::Rules;

use crate::config::tree::Node;
use crate::error::Result;
use crate::plan::TablebaseRule;
use crate::system::hash::short_hash;

/// The whole paths of the folders that hold the tables.
pub(super) fn folders(root: &Node) -> Vec<PathBuf> {
    let Some(path) = root.get("referee.tablebases.path") else { return Vec::new() };
    std::env::split_paths(&path.string())
        .filter(|folder| !folder.as_os_str().is_empty())
        .filter_map(|folder| std::path::absolute(path.folder().join(folder)).ok())
        .collect()
}

pub(super) fn open(
    root: &Node,
    rules: &dyn Rules,
) -> Result<Option<(TablebaseRule, Arc<dyn Tablebases>)>> {
    let Some(node) = root.get("referee.tablebases") else { return Ok(None) };
    let path = node.require("path")?;
    let tables = rules.tablebases(&folders(root)).map_err(|error| path.refuse(error))?;
    let most = node.count("pieces").map_or(u32::MAX, |pieces| pieces as u32);
    let used: Vec<_> = tables.tables().iter().filter(|(_, size)| *size <= most).collect();
    let Some(pieces) = used.iter().map(|(_, size)| *size).max() else {
        let reason = format!("none of these tables has {most} pieces or fewer");
        return Err(node.refuse_at("pieces", reason));
    };
    let names: Vec<&str> = used.iter().map(|(name, _)| name.as_str()).collect();
    let results = node.text("results").unwrap_or_default();
    let rule = TablebaseRule {
        tables: format!("{} tables, {}", names.len(), short_hash(&names.join(" "), 8)),
        pieces,
        fifty_moves: node.flag("fifty_moves").unwrap_or(true),
        wins: results != "draws",
        draws: results != "wins",
    };
    Ok(Some((rule, tables)))
}
