//! The tournament formats. A format is a file in this folder and a line in [`FORMATS`].

mod all_play;
mod groups;
mod knockout;
mod swiss;
#[cfg(test)]
mod tests;

use super::Competition;
use crate::plan::{Definition, Format};

pub(crate) const FORMATS: &[FormatKind] = &[
    all_play::ROUND_ROBIN,
    all_play::GAUNTLET,
    swiss::FORMAT,
    knockout::FORMAT,
    #[cfg(test)]
    tests::RING,
];

/// What the rest of joust needs to know about a format.
pub(crate) struct FormatKind {
    /// The value of `schedule.format`.
    pub(crate) name: &'static str,
    /// Whether the pairings are known in advance. Such a run can gain pairs and engines later.
    pub(crate) has_fixed_pairings: bool,
    /// Whether it takes `schedule.against`.
    pub(crate) has_challengers: bool,
    /// Whether it is only for games of two seats against each other.
    pub(crate) is_head_to_head: bool,
    pub(crate) settings: &'static [Setting],
    start: fn(&Definition, &Format) -> Box<dyn Competition>,
}

/// A key under `[schedule]` that only one format has.
pub(crate) struct Setting {
    pub(crate) key: &'static str,
    /// Gives the default for so many engines.
    pub(crate) default: fn(usize) -> u64,
}

pub(crate) fn named(name: &str) -> Option<&'static FormatKind> {
    FORMATS.iter().find(|kind| kind.name == name)
}

pub(super) fn start(definition: &Definition, format: &Format) -> Box<dyn Competition> {
    let kind = named(&format.name).expect("a definition names only a known format");
    (kind.start)(definition, format)
}
