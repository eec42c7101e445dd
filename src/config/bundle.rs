//! The tournaments and engine files that are built into the program.

use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use joust_core::text::{printable, suggestion};

use super::tree::Source;
use crate::error::{Error, Result};

static TOURNAMENTS: Dir = include_dir!("$CARGO_MANIFEST_DIR/tournaments");
static CONFIGS: Dir = include_dir!("$CARGO_MANIFEST_DIR/configs");

/// Each bundled tournament's name, and the first line of its opening comment.
pub(crate) fn tournaments() -> Vec<(&'static str, &'static str)> {
    let listed = TOURNAMENTS.files().filter_map(|file| {
        let name = file.path().to_str()?.strip_suffix(".toml")?;
        let first_line = file.contents_utf8()?.lines().next()?;
        Some((name, first_line.strip_prefix('#').unwrap_or_default().trim()))
    });
    listed.collect()
}

/// The bundled tournament that the user means by a word which names no file.
pub(super) fn tournament(name: &str) -> Result<Source> {
    source(&TOURNAMENTS, "tournaments", &format!("{name}.toml")).ok_or_else(|| {
        let names = tournaments().into_iter().map(|(name, _)| name);
        let advice = suggestion(name, names);
        let name = printable(name);
        Error::input(format!("no file or bundled tournament is named {name}; {advice}"))
    })
}

/// The bundled engine file that a bundled tournament names in `from`.
pub(super) fn engine_file(from: &str) -> Result<Source> {
    let found = source(&CONFIGS, "configs", from.trim_start_matches("../configs/"));
    found.ok_or_else(|| Error::input(format!("no bundled engine file is named {from}")))
}

fn source(dir: &Dir, top: &str, path: &str) -> Option<Source> {
    let text = dir.get_file(path)?.contents_utf8()?.to_owned();
    Some(Source { is_bundled: true, ..Source::labelled(&format!("{top}/{path}"), text) })
}

/// Copies every bundled file into a folder. Gives those written, and those kept because they differ.
pub(crate) fn unpack(folder: &Path) -> Result<[Vec<PathBuf>; 2]> {
    let mut written = Vec::new();
    let mut kept = Vec::new();
    let mut pending = vec![("configs", &CONFIGS), ("tournaments", &TOURNAMENTS)];
    while let Some((top, dir)) = pending.pop() {
        let inside = folder.join(top).join(dir.path());
        std::fs::create_dir_all(&inside).map_err(|cause| Error::writing(&inside, cause))?;
        pending.extend(dir.dirs().map(|inner| (top, inner)));
        for file in dir.files() {
            let path = folder.join(top).join(file.path());
            if !path.exists() {
                crate::system::files::replace(&path, file.contents())?;
                written.push(path);
            } else if !std::fs::read(&path).is_ok_and(|old| old == file.contents()) {
                kept.push(path);
            }
        }
    }
    Ok([written, kept])
}
