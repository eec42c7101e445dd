//! `[engines] dir`: a folder of entrants.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use joust_core::Value;
use joust_core::text::{printable, quoted};

use super::submission::Terms;
use crate::config::tree::{Item, MAX_ENTRIES, Node};
use crate::error::Result;
use crate::system::upload::is_litter;

pub(super) const ENGINE_FILE: &str = "engine.toml";

pub(super) struct Entrant {
    /// An `[[engine]]` table with its name, and as `from` any engine file that is in the usual place.
    pub(super) listed: Node,
    /// Its file or folder.
    pub(super) path: PathBuf,
}

impl Entrant {
    pub(super) fn subfolder(&self) -> Option<&Path> {
        self.path.is_dir().then_some(&self.path)
    }
}

/// The entrants in the order of their names. `passed_over` takes a remark on anything else in the
/// folder that may be meant as one. Only a contest has `terms`.
pub(super) fn entrants(
    root: &Node,
    terms: Option<&Terms>,
    passed_over: &mut Vec<String>,
) -> Result<Vec<Entrant>> {
    let Some(table) = root.get("engines") else { return Ok(Vec::new()) };
    let dir = table.require("dir")?;
    let folder = dir.path();
    let shown = folder.display();
    let unreadable = |cause| dir.refuse(format!("cannot read the folder {shown}: {cause}"));
    let mut paths = list(&folder).map_err(unreadable)?;
    paths.retain(|path| !is_litter(Path::new(&name_of(path))));
    // Of two with one name, this makes it the one with an engine file that is entered.
    paths.sort_by_cached_key(|path| engine_file(path).is_none());

    let own_names = Vec::from_iter(root.each("engine").iter().map(Node::engine_name));
    let mut found = BTreeMap::<String, PathBuf>::new();
    for path in paths {
        let name = name_of(&if path.is_dir() { path.clone() } else { path.with_extension("") });
        let is_hidden = name.starts_with('.') || name.starts_with("__");
        let is_admitted = terms.is_some_and(|terms| terms.admit(&path));
        let fault = match (terms, engine_file(&path), found.get(&name)) {
            (None, ..) if is_hidden => continue,
            (_, None, _) if !is_admitted && has_engine_file(&path) => {
                "has a name that is not UTF-8".to_owned()
            }
            (None, None, _) if !path.is_dir() => continue,
            (None, Some(_), Some(other)) => {
                let files = format!("{} and {}", name_of(other), name_of(&path));
                let reason = format!("two entrants are named {}: {files}", quoted(&name));
                return Err(dir.refuse(printable(&reason)));
            }
            _ if is_hidden => "has the name of a hidden file".to_owned(),
            (_, None, _) if !is_admitted => match path.is_dir() {
                true => format!("has no {ENGINE_FILE}"),
                false => "is no folder or .zip, nor in one of `contest.languages`".to_owned(),
            },
            (.., Some(_)) if path.file_name().and_then(|name| name.to_str()).is_none() => {
                "has a name that is not UTF-8 and that reads like another's".to_owned()
            }
            (.., Some(other)) => format!("has the same name as {}", name_of(other)),
            (Some(_), ..) if own_names.contains(&name) => {
                "has the name of an [[engine]]".to_owned()
            }
            _ => {
                found.insert(name, path);
                continue;
            }
        };
        passed_over.push(printable(&format!("{} {fault}, and is not entered", path.display())));
    }
    let count = found.len();
    if count == 0 {
        let mut reason =
            format!("{shown} holds no engine: each is NAME.toml or NAME/{ENGINE_FILE}");
        if terms.is_some() {
            reason += ", or has a file in one of `contest.languages`";
        }
        return Err(dir.refuse(reason));
    }
    if count + root.each("engine").len() > MAX_ENTRIES {
        let reason = format!("with these {count}, the engines are over the limit of {MAX_ENTRIES}");
        return Err(dir.refuse(reason));
    }
    // Each table has the place of `dir`, where its path starts and its errors point. In a contest
    // the entrants read those errors, which therefore quote nothing of the tournament file.
    let place = if terms.is_some() { dir.unquoted() } else { dir.clone() };
    let node = |key: &str, item| Node { key: key.to_owned(), item, ..place.clone() };
    let text = |key, text| node(key, Item::Scalar(Value::Text(text)));
    let entrants = found.into_iter().map(|(name, path)| {
        let from = engine_file(&path).map(|file| Path::new(&dir.string()).join(file));
        let from = from.map(|file| text("from", file.to_string_lossy().into_owned()));
        let keys = [text("name", name)].into_iter().chain(from).collect();
        Entrant { listed: node("engine", Item::Table(keys)), path }
    });
    Ok(entrants.collect())
}

/// The path from the folder of entrants to the engine file of `NAME.toml` or `NAME/`.
fn engine_file(path: &Path) -> Option<PathBuf> {
    let entry = Path::new(path.file_name()?.to_str()?);
    let file = if path.is_dir() { entry.join(ENGINE_FILE) } else { entry.to_owned() };
    has_engine_file(path).then_some(file)
}

fn has_engine_file(path: &Path) -> bool {
    if path.is_dir() {
        return path.join(ENGINE_FILE).is_file();
    }
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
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
