//! `[engines] dir`: a folder of entrants.

use std::io;
use std::path::{Path, PathBuf};

use joust_core::text::{printable, quoted};
use joust_core::{Invalid, Value};

use super::node::{Item, Node};
use super::program::is_log;
use super::shape::MAX_ENTRIES;
use crate::error::Result;
use crate::plan::Engine;
use crate::system::hash::hashed;

const ENGINE_FILE: &str = "engine.toml";
const MOST_FILES: usize = 10_000;

/// The entries of a folder, in the order of their names.
fn list(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = std::fs::read_dir(folder)?
        .map(|entry| Ok(entry?.path()))
        .collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// An `[[engine]]` table for each entrant, with its subfolder if it has one.
pub(super) fn entrants(
    root: &Node,
    notes: &mut Vec<String>,
) -> Result<Vec<(Node, Option<PathBuf>)>> {
    let Some(dir) = root.get("engines").map(|table| table.require("dir")).transpose()? else {
        return Ok(Vec::new());
    };
    let unreadable =
        |cause| dir.refuse(format!("cannot read the folder {}: {cause}", dir.path().display()));
    let mut found: Vec<(String, PathBuf, Option<PathBuf>)> = Vec::new();
    for path in list(&dir.path()).map_err(unreadable)? {
        let entry = name_of(&path);
        // Hidden files, and what archives and Python leave behind, are no entrants.
        if entry.starts_with('.') || entry.starts_with("__") {
            continue;
        }
        if path.join(ENGINE_FILE).is_file() {
            found.push((entry.clone(), Path::new(&entry).join(ENGINE_FILE), Some(path)));
        } else if path.is_dir() {
            notes.push(printable(&format!(
                "{} has no {ENGINE_FILE}, and is not entered",
                path.display()
            )));
        } else if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
            found.push((name_of(&path.with_extension("")), entry.into(), None));
        }
    }
    found.sort();
    if let Some([(name, one, _), (_, other, _)]) = found.windows(2).find(|two| two[0].0 == two[1].0)
    {
        return Err(dir.refuse(printable(&format!(
            "two entrants are named {}: {} and {}",
            quoted(name),
            one.display(),
            other.display()
        ))));
    }
    match found.len() {
        0 => {
            return Err(dir.refuse(format!(
                "{} holds no engine: each is NAME.toml or NAME/{ENGINE_FILE}",
                dir.path().display()
            )));
        }
        count if count + root.each("engine").len() > MAX_ENTRIES => {
            return Err(dir.refuse(format!(
                "with these {count}, the engines are over the limit of {MAX_ENTRIES}"
            )));
        }
        _ => {}
    }
    let node = |key: &str, item| Node { key: key.to_owned(), item, ..dir.clone() };
    let tables = found.into_iter().map(|(name, file, folder)| {
        let from = Path::new(&dir.string()).join(file).to_string_lossy().into_owned();
        let keys = [("name", name), ("from", from)]
            .map(|(key, text)| node(key, Item::Scalar(Value::Text(text))));
        (node("engine", Item::Table(keys.into())), folder)
    });
    Ok(tables.collect())
}

/// Whether running or keeping a program leaves this behind, so that it is no part of the program.
fn is_cache_or_log(path: &Path) -> bool {
    let name = name_of(path).to_ascii_lowercase();
    if path.is_dir() {
        let is_named = matches!(&*name, "log" | "logs" | ".git")
            || name.trim_end_matches('_').ends_with("cache");
        return is_named || path.join("CACHEDIR.TAG").exists();
    }
    // A source file may well be named `log.py`.
    let is_text = path.extension().is_none_or(|extension| {
        ["log", "txt", "out", "old"].iter().any(|known| extension.eq_ignore_ascii_case(known))
            || extension.to_string_lossy().parse::<u32>().is_ok()
    });
    (is_text && is_log("", path)) || name.ends_with(".pyc") || name == ".ds_store"
}

/// Makes every file in an entrant's subfolder a part of it.
pub(super) fn add_files(engine: &mut Engine, folder: &Path) -> Result<(), Invalid> {
    let (mut pending, mut seen) = (vec![folder.to_owned()], 0);
    let program =
        engine.files.get(Engine::PROGRAM_ROLE).and_then(|program| program.path.canonicalize().ok());
    while let Some(inner) = pending.pop() {
        let paths = list(&inner).map_err(|cause| {
            Invalid::new(format!("cannot read the folder: {cause}")).in_file(&inner)
        })?;
        seen += paths.len();
        if seen > MOST_FILES {
            return Err(Invalid::new(format!(
                "the entrant is over the limit of {MOST_FILES} files"
            ))
            .in_file(folder));
        }
        for path in paths.into_iter().filter(|path| !is_cache_or_log(path)) {
            if path.is_dir() && !path.is_symlink() {
                pending.push(path);
            } else if path.is_file() && path.canonicalize().ok() != program {
                let role = format!("file {}", path.strip_prefix(folder).unwrap_or(&path).display());
                engine.files.insert(role, hashed(&path)?);
            }
        }
    }
    Ok(())
}
