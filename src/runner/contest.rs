//! What a contest needs before its first game, once its folder is known.

use std::path::Path;

use joust_core::text::quoted;

use crate::error::{Error, Result};
use crate::executor::{Observer, Warning};
use crate::plan::{EngineKind, NotStarted, Plan};

pub(super) fn prepare(plan: &Plan, folder: &Path, observer: &mut Observer) -> Result<()> {
    let Some(contest) = &plan.definition.contest else { return Ok(()) };
    let whole = folder.canonicalize().map_err(|cause| Error::reading(folder, cause))?;
    for engine in &plan.definition.engines {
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
    for NotStarted { name, reason, .. } in &contest.unstarted {
        observer.warn(Warning::NotStarted { engine: name.clone(), cause: reason.clone() });
    }
    Ok(())
}
