//! What a contest needs before its first game, once its folder is known.

use std::path::Path;

use joust_core::text::quoted;

use crate::error::{Error, Result};
use crate::executor::{Observer, Warning};
use crate::history::Adoption;
use crate::plan::{EngineKind, NotStarted, Plan};

/// Refuses a folder that an entrant could read.
pub(super) fn check_folder(plan: &Plan, folder: &Path) -> Result<()> {
    let Some(contest) = &plan.definition.contest else { return Ok(()) };
    let whole = folder.canonicalize().map_err(|cause| Error::reading(folder, cause))?;
    for engine in &contest.tried {
        if let EngineKind::Outside(program) = &engine.kind
            && let Some(confinement) = &program.confinement
            && confinement.view.shows(&whole)
        {
            return Err(Error::FolderExposed {
                engine: quoted(&engine.name),
                folder: folder.to_owned(),
            });
        }
    }
    Ok(())
}

pub(super) fn warn_of_failed_starts(plan: &Plan, adoption: &Adoption, observer: &mut Observer) {
    let Some(contest) = &plan.definition.contest else { return };
    for NotStarted { name, reason, .. } in &contest.unstarted {
        observer.warn(Warning::NotStarted { engine: name.clone(), cause: reason.clone() });
    }
    for name in &adoption.roster.kept {
        let remark = format!(
            "{name} did not start this time; it is unchanged and keeps its results, but forfeits any game that it does not start for"
        );
        observer.warn(Warning::Misconduct { remark });
    }
}
