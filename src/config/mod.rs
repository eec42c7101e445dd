//! From a tournament file, or from flags, to a [`Plan`], in two phases.
//!
//! - `tree` holds the keys as they were written, each with its place, and checks their shape.
//! - `spec` reads the tree into a [`Spec`], which is what was asked for. It has no side effects.
//! - `prepare` turns a spec into a plan: it reads the book, and builds, finds, hashes and greets
//!   the programs.
//! - `test_file` makes a spec of each stage of a queued test.

pub(crate) mod bundle;
mod prepare;
mod spec;
mod test_file;
mod tree;

use std::path::Path;

pub(crate) use self::prepare::{
    format_of, largest_margin, look_up, mark_filled_places, rearranged, rules_alone,
};
pub(crate) use self::spec::teammate::Expectation;
pub(crate) use self::spec::{CallerGame, Spec, is_python};
pub(crate) use self::test_file::{Revision, TestFile};
pub(crate) use self::tree::{FileKind, Node, schema};
use crate::Registry;
use crate::error::Result;
use crate::plan::Plan;

impl Plan {
    /// Reads a tournament file, or the bundled tournament of that name. Each of `settings` changes
    /// a key as `--set` does, as in `schedule.pairs=100`. Outside engines are started once, to check them.
    pub fn from_file(
        registry: &Registry,
        file: impl AsRef<Path>,
        settings: &[String],
    ) -> Result<Self> {
        Spec::from_file(registry, file.as_ref(), settings)?.prepare(registry)
    }

    /// Reads the text of a tournament file, as [`Plan::from_file`] does. Its paths start at the
    /// working folder. Unless it has a `name`, the run is named `match`.
    pub fn from_text(
        registry: &Registry,
        text: impl Into<String>,
        settings: &[String],
    ) -> Result<Self> {
        Spec::from_text(registry, text.into(), settings)?.prepare(registry)
    }
}
