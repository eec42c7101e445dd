//! What is derived from a store: standings, verdicts, exports and pages.

mod browser;
pub(crate) mod chart;
pub(crate) mod export;
mod fixed_seats;
mod gathering;
mod ledger;
pub(crate) mod page;
mod prose;
mod refresh;
mod summary;
mod tables;
pub(crate) mod terminal;
mod tuning;
mod workers;

pub(crate) use self::gathering::Gathering;
pub(crate) use self::ledger::Ledger;
pub(crate) use self::refresh::{Refresher, refresh};
pub(crate) use self::summary::Summary;

/// The version of the JSON that reports print.
const FORMAT: u32 = 1;
