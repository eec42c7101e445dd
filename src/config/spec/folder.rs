//! `[engines] dir`: a folder of entrants.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use joust_core::Value;
use joust_core::text::{printable, quoted};

use crate::config::tree::{Item, MAX_ENTRIES, Node};
use crate::error::Result;

const ENGINE_FILE: &str = "engine.toml";

pub(super) struct Entrant {
    /// An `[[engine]]` table with its name, and its engine file as `from`.
    pub(super) listed: Node,
    pub(super) subfolder: Option<PathBuf>,
}

/// The entrants in the order of their names.
pub(super) fn entrants(root: &Node, notes: &mut Vec<String>) -> Result<Vec<Entrant>> {
    let Some(table) = root.get("engines") else { return Ok(Vec::new()) };
    let dir = table.require("dir")?;
    let folder = dir.path();
    let shown = folder.display();
    let unreadable = |cause| dir.refuse(format!("cannot read the folder {shown}: {cause}"));
    let mut found = BTreeMap::new();
    for path in list(&folder).map_err(unreadable)? {
        let entry = name_of(&path);
        // Hidden files, and what archives and Python leave behind, are no entrants.
        if entry.starts_with('.') || entry.starts_with("__") {
            continue;
        }
        let (name, file, subfolder) = if path.join(ENGINE_FILE).is_file() {
            (entry.clone(), Path::new(&entry).join(ENGINE_FILE), Some(path))
        } else if path.is_dir() {
            let note = format!("{} has no {ENGINE_FILE}, and is not entered", path.display());
            notes.push(printable(&note));
            continue;
        } else if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
            (name_of(&path.with_extension("")), entry.into(), None)
        } else {
            continue;
        };
        if let Some((other, _)) = found.insert(name.clone(), (file.clone(), subfolder)) {
            let files = format!("{} and {}", other.display(), file.display());
            let reason = format!("two entrants are named {}: {files}", quoted(&name));
            return Err(dir.refuse(printable(&reason)));
        }
    }
    let count = found.len();
    if count == 0 {
        let reason = format!("{shown} holds no engine: each is NAME.toml or NAME/{ENGINE_FILE}");
        return Err(dir.refuse(reason));
    }
    if count + root.each("engine").len() > MAX_ENTRIES {
        let reason = format!("with these {count}, the engines are over the limit of {MAX_ENTRIES}");
        return Err(dir.refuse(reason));
    }
    // Each table has the place of `dir`, where its path starts and its errors point.
    let node = |key: &str, item| Node { key: key.to_owned(), item, ..dir.clone() };
    let entrants = found.into_iter().map(|(name, (file, subfolder))| {
        let from = Path::new(&dir.string()).join(file).to_string_lossy().into_owned();
        let name = node("name", Item::Scalar(Value::Text(name)));
        let from = node("from", Item::Scalar(Value::Text(from)));
        Entrant { listed: node("engine", Item::Table(vec![name, from])), subfolder }
    });
    Ok(entrants.collect())
}

/// The entries of a folder, in the order of their names.
pub(crate) fn list(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = std::fs::read_dir(folder)?
        .map(|entry| Ok(entry?.path()))
        .collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

pub(crate) fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
