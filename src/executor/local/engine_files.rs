//! Whether the programs, files and book of a job are still those that the run has hashed.

use std::path::Path;

use joust_core::text::{printable, quoted};

use crate::config::{mark_filled_places, rearranged};
use crate::error::Error;
use crate::job::Job;
use crate::plan::{Book, LeftOut, Plan, Program};
use crate::system::files::path_text;
use crate::system::hash::{FileVersion, HashedFile, hashed};

pub(super) enum Change {
    Rewritten(Error),
    /// As in the middle of a build, or when a disk is away.
    Unreadable(Error),
}

/// The files' versions, which differ between two calls if one was written, even with its old contents.
pub(super) fn verify(plan: &Plan, job: &Job) -> Result<Vec<FileVersion>, Change> {
    let mut versions = Vec::new();
    for entrant in &job.matchup.entrants {
        let engine = plan.definition.engine(&entrant.engine);
        for (role, file) in &engine.files {
            versions.push(version(file, || format!("engine {}, {role}", quoted(&engine.name)))?);
        }
        if let Some(program) = engine.program() {
            check_layout(program, &engine.left_out, || format!("engine {}", quoted(&engine.name)))?;
        }
    }
    if let Some(rules) = &plan.definition.rules_program {
        check_layout(&rules.program, &rules.left_out, || "the rules".to_owned())?;
    }
    for (role, file) in plan.definition.rules_files().into_iter().flatten() {
        versions.push(version(file, || format!("the rules, {role}"))?);
    }
    if let Book::Indexed(book) = &plan.book
        && let Some(contents) = &book.contents
    {
        versions.push(version(contents, || "the book".to_owned())?);
    }
    Ok(versions)
}

fn changed(what: &str, path: &Path, change: &str) -> Error {
    Error::FileChanged { change: printable(&format!("{what}: {} {change}", path_text(path))) }
}

fn check_layout(
    program: &Program,
    left_out: &LeftOut,
    what: impl Fn() -> String,
) -> Result<(), Change> {
    mark_filled_places(program, &program.layout);
    match rearranged(program, left_out) {
        Some((path, change)) => Err(Change::Rewritten(changed(&what(), &path, change))),
        None => Ok(()),
    }
}

fn version(file: &HashedFile, what: impl Fn() -> String) -> Result<FileVersion, Change> {
    let error = |change| changed(&what(), &file.path, change);
    match (hashed(&file.path), file.path.metadata()) {
        (Ok(now), Ok(metadata)) if now.sha256 == file.sha256 => Ok(FileVersion::of(&metadata)),
        (Ok(_), _) => Err(Change::Rewritten(error("has changed"))),
        (Err(_), _) => Err(Change::Unreadable(error("can no longer be read"))),
    }
}
