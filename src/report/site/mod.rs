//! The pages of a run and of a folder of runs, and the server that shows every game.

mod axis;
pub(super) mod browser;
pub(super) mod charts;
mod frames;
mod headline;
mod index;
pub(super) mod kept;
mod listing;
pub(super) mod page;
mod sample;
mod server;
pub(super) mod sheets;
pub(super) mod svg;

pub(crate) use self::index::{INDEX_NAME, Index, ListedRun};
pub(crate) use self::server::Server;
