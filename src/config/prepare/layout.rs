//! Changes to a program's files that leave the hashed ones as they are.

use std::path::{Path, PathBuf};

use super::outputs::{is_bookkeeping, is_log_in_folder, is_tagged_cache, mark_of};
use crate::config::spec::contest::canonical;
use crate::config::spec::folder::{list, name_of};
use crate::plan::{Layout, LeftOut, Program};

/// A link that now leads elsewhere, or a new file that would be part of the program.
pub(crate) fn rearranged(program: &Program, left_out: &LeftOut) -> Option<(PathBuf, &'static str)> {
    let layout = &program.layout;
    for (path, target) in &layout.targets {
        if path.exists() && path.canonicalize().is_ok_and(|now| Some(&now) != target.as_ref()) {
            let change = if target.is_some() { "now leads to another place" } else { "is new" };
            return Some((path.clone(), change));
        }
    }
    let is_output =
        |path: &Path| left_out.is_output(path) || layout.logs.contains(&canonical(path));
    layout.folders.iter().find_map(|(top, folder, known)| {
        let paths = list(folder).unwrap_or_default();
        let mut new = paths.into_iter().filter(|path| known.binary_search(path).is_err());
        Some((new.find_map(|path| first_part(top, path, &is_output))?, "is new"))
    })
}

/// Remembers each place that was empty at the launch and is no longer, as the program's output.
pub(crate) fn mark_filled_places(program: &Program, layout: &Layout) {
    for (place, may_be_file) in &layout.empty_places {
        if !(place.is_dir() || *may_be_file && place.is_file()) {
            continue;
        }
        let mark = mark_of(program, place);
        if !mark.exists() && first_part(place, place.clone(), &|_| false).is_some() {
            // Without the mark the place counts at the next launch, so no result can be wrong.
            let _ = mark.parent().map(std::fs::create_dir_all);
            let _ = std::fs::write(mark, "");
        }
    }
}

/// The first file at or below a path that counts. A hidden one is taken for an editor's.
fn first_part(top: &Path, path: PathBuf, is_output: &dyn Fn(&Path) -> bool) -> Option<PathBuf> {
    let is_left_out = is_log_in_folder(path.strip_prefix(top).unwrap_or(&path), &path)
        || is_tagged_cache(&path)
        || is_output(&path);
    if is_left_out || is_bookkeeping(&path) || name_of(&path).starts_with('.') {
        return None;
    }
    if path.is_symlink() || path.is_file() {
        return Some(path);
    }
    list(&path).ok()?.into_iter().find_map(|inner| first_part(top, inner, is_output))
}
