//! The pages of a run, of a folder of runs and of an engine.

mod axis;
pub(super) mod browser;
mod card;
mod cells;
pub(super) mod charts;
mod engine;
mod frames;
mod headline;
mod home;
mod index;
pub(super) mod kept;
mod lineage;
mod listing;
pub(super) mod page;
mod sample;
mod served;
pub(super) mod sheets;
pub(super) mod svg;

pub(crate) use self::card::Card;
pub(crate) use self::engine::{ENGINES_FOLDER, Engines};
pub(crate) use self::home::{Home, INDEX_NAME};
pub(crate) use self::index::Index;
pub(crate) use self::page::{FILE_NAME as PAGE_NAME, waiting_page};
pub(crate) use self::served::{Answer, Refusal, ServedRun};
