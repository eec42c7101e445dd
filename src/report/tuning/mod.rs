//! What is said, shown and written of a tuning run.

mod charts;
mod files;
mod tables;
mod text;

pub(super) use self::charts::charts;
pub(super) use self::files::{options_list, write};
pub(super) use self::tables::{START, tables, values_left_out};
pub(super) use self::text::{judgement, notes, verdict};
