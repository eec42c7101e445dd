//! Whether the programs and files of a job are still those that the run has hashed.

use joust_core::text::{printable, quoted};

use crate::error::Error;
use crate::job::Job;
use crate::plan::Definition;
use crate::system::hash::{FileVersion, hashed};

pub(super) enum Change {
    Rewritten(Error),
    /// As in the middle of a build, or when a disk is away.
    Unreadable(Error),
}

/// The files' versions, which differ between two calls if one was written, even with its old contents.
pub(super) fn verify(definition: &Definition, job: &Job) -> Result<Vec<FileVersion>, Change> {
    let engines = job.matchup.entrants.iter().map(|entrant| definition.engine(&entrant.engine));
    let engines = engines.map(|engine| (Some(&engine.name), &engine.files));
    let rules = definition.rules_files().map(|files| (None, files));
    let mut versions = Vec::new();
    for (engine, files) in engines.chain(rules) {
        for (role, file) in files {
            let now = hashed(&file.path);
            if let (Ok(metadata), Ok(now)) = (file.path.metadata(), &now)
                && now.sha256 == file.sha256
            {
                versions.push(FileVersion::of(&metadata));
                continue;
            }
            let owner =
                engine.map_or("the rules".to_owned(), |name| format!("engine {}", quoted(name)));
            let path = printable(&file.path.to_string_lossy());
            let error =
                |what| Error::FileChanged { change: format!("{owner}, {role}: {path} {what}") };
            return Err(match now {
                Ok(_) => Change::Rewritten(error("has changed")),
                Err(_) => Change::Unreadable(error("can no longer be read")),
            });
        }
    }
    Ok(versions)
}
