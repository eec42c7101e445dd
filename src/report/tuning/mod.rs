//! What is said, shown and written of a tuning run.

mod files;
pub(super) mod starting_values;
pub(super) mod tables;

pub(super) use self::files::{engine_file, options_list};
