//! Figures for people and for programs: wording, tables, JSON, exports, charts and pages.

pub(crate) mod annotations;
mod browser;
mod charts;
mod entrants;
pub(crate) mod export;
pub(crate) mod files;
mod frames;
mod index;
mod listing;
mod notes;
mod page;
mod prose;
mod sample;
mod server;
mod sheets;
mod starting_values;
mod summary;
mod svg;
mod tables;
pub(crate) mod terminal;
mod tuning;
mod tuning_tables;
mod verdict;

pub(crate) use self::index::{Index, ListedRun};
pub(crate) use self::server::Server;
pub use self::summary::Summary;
