//! The limit on open files.

use nix::sys::resource::{Resource, getrlimit, setrlimit};

/// Raises the limit well above what is needed, or gives the hard limit if that is too low.
///
/// It is raised no further, since engines inherit it, and some programs are slow or wrong with a huge one.
pub(crate) fn allow(needed: u64) -> Result<(), u64> {
    let Ok((soft, hard)) = getrlimit(Resource::RLIMIT_NOFILE) else { return Ok(()) };
    let wanted = hard.min(2 * needed);
    let is_raised = soft < wanted && setrlimit(Resource::RLIMIT_NOFILE, wanted, hard).is_ok();
    let limit = if is_raised { wanted } else { soft };
    if limit < needed { Err(limit) } else { Ok(()) }
}
