//! Unpacking and building an entrant, in the cache.

use std::io::{self, ErrorKind};
use std::path::Path;

use joust_core::text::quoted;

use crate::config::spec::engine::Entry;
use crate::error::{Error, Result};
use crate::plan::EngineKind;
use crate::system::build::build;
use crate::system::cache::{BUILDING, CacheEntry};
use crate::system::hash::short_hash;
use crate::system::sandbox::Confinement;

/// Gives an entrant a copy of what it has handed in, and builds that if it has a `build`.
pub(super) fn unpack(entry: &mut Entry, confinement: Option<&Confinement>) -> Result<()> {
    let Entry { engine, upload: Some(upload), subfolder, failed_build, .. } = entry else {
        return Ok(());
    };
    let unusable = |cause| format!("its files cannot be read: {cause}");
    let digest = upload.digest().map_err(|cause| Error::input(unusable(cause)))?;
    // Without a sandbox, an entrant can change its copy.
    let kind = if confinement.is_some() { "entrant" } else { "free-entrant" };
    let source = CacheEntry::open(&format!("{kind}-{digest}"))?;
    source.fill_unless_intact(|| {
        upload.copy_to(&source.path).map_err(blame(&source.path, unusable))
    })?;
    *subfolder = Some(source.path.clone());

    let EngineKind::Outside(program) = &mut engine.kind else { return Ok(()) };
    program.tree = Some(source.path.clone());
    if !program.build.is_empty() {
        let command = short_hash(&program.build.join("\0"), 12);
        let built = CacheEntry::open(&format!("{kind}-{digest}-{command}"))?;
        let outcome = built.fill_unless_intact(|| {
            tracing::info!(target: BUILDING, "building {}", quoted(&engine.name));
            let outcome = build(&program.build, &source.path, &built.path, confinement);
            outcome.map_err(blame(&built.path, |cause| cause.to_string()))
        });
        match outcome {
            Err(error) if !matches!(error, Error::Write { .. }) => *failed_build = Some(error),
            outcome => outcome?,
        }
        program.tree = Some(built.path);
    }
    Ok(())
}

/// A full disk is the machine's fault, and any other failure the entrant's.
fn blame(folder: &Path, reason: impl Fn(io::Error) -> String) -> impl Fn(io::Error) -> Error {
    move |cause| match cause.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Error::writing(folder, cause),
        _ => Error::input(reason(cause)),
    }
}
