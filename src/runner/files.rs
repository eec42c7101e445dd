//! What a launch says of the files that its programs are made of.

use std::collections::BTreeSet;
use std::path::Path;

use crate::executor::Note;
use crate::history::reconcile;
use crate::plan::{Definition, LeftOut, Plan};
use crate::store::{FILE_NAME, Store};
use crate::system::files::path_text;

/// The paths once each, and from the working folder where they lie in it.
fn shown<'a>(paths: impl Iterator<Item = &'a Path>) -> Vec<String> {
    let here = std::env::current_dir().unwrap_or_default();
    let mut seen = BTreeSet::new();
    let paths = paths.map(|path| path_text(path.strip_prefix(&here).unwrap_or(path)));
    let paths = paths.map(|path| if path.is_empty() { "./".to_owned() } else { path });
    paths.filter(|path| seen.insert(path.clone())).collect()
}

pub(super) fn left_out(definition: &Definition) -> Vec<Note> {
    let mut notes = Vec::new();
    for (owner, _, LeftOut { outputs, unread, .. }) in definition.all_files() {
        let paths = |texts: &[String]| shown(texts.iter().map(Path::new));
        if !outputs.is_empty() {
            notes.push(Note::LeftOut { owner: owner.to_owned(), paths: paths(outputs) });
        }
        if !unread.is_empty() {
            notes.push(Note::Unread { owner: owner.to_owned(), paths: paths(unread) });
        }
    }
    notes
}

/// Lists the files that make a launch the same as a finished run, if it has any.
pub(super) fn unchanged(definition: &Definition) -> Option<Note> {
    let mut files = Vec::new();
    for (owner, own, _) in definition.all_files().filter(|(_, own, _)| !own.is_empty()) {
        let build = definition.find_engine(owner).and_then(|engine| engine.build());
        let is_apart = |path: &&Path| build.is_none_or(|build| !path.starts_with(&build.checkout));
        let mut paths = shown(own.values().map(|file| &*file.path).filter(is_apart));
        paths.extend(build.map(|build| format!("commit {}", build.commit)));
        files.push((owner.to_owned(), paths));
    }
    (!files.is_empty()).then_some(Note::Unchanged { files })
}

/// For each program of a store of format 1 or 2, its files of which that has no hash.
fn without_hash<'a>(stored: &Definition, now: &'a Definition) -> Vec<(&'a str, Vec<&'a Path>)> {
    let mut found = Vec::new();
    for (owner, files, _) in now.all_files() {
        let old = stored
            .all_files()
            .find(|&(name, _, left_out)| name == owner && left_out.is_before_format_3);
        let Some((_, old, _)) = old else { continue };
        let new = files.iter().filter(|(role, _)| !old.contains_key(*role));
        found.push((owner, new.map(|(_, file)| &*file.path).collect::<Vec<_>>()));
    }
    found.retain(|(_, paths)| !paths.is_empty());
    found
}

pub(super) fn not_compared(stored: &Definition, now: &Definition) -> Vec<Note> {
    let note = |(owner, paths): (&str, Vec<&Path>)| Note::NotCompared {
        owner: owner.to_owned(),
        paths: shown(paths.into_iter()),
    };
    without_hash(stored, now).into_iter().map(note).collect()
}

/// Whether a folder holds the run of a plan. A file of which it has no hash must be older than it.
pub(super) fn is_run_of(folder: &Path, plan: &Plan) -> bool {
    let Ok(Some(store)) = Store::find(folder) else { return false };
    let modified = |path: &Path| path.metadata().and_then(|it| it.modified()).ok();
    let stored_at = modified(&folder.join(FILE_NAME));
    let unknown = without_hash(&store.definition, &plan.definition);
    unknown.iter().flat_map(|(_, paths)| paths).all(|path| modified(path) <= stored_at)
        && reconcile(&plan.definition, &store.stored_run(), plan.rules.info()).is_ok()
}
