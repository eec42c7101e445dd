//! Figures for people and for programs: wording, tables, JSON, exports, charts and pages.

mod contest;
pub(crate) mod export;
pub(crate) mod files;
mod kinds;
pub(crate) mod pace;
mod passing;
mod site;
mod summary;
mod text;
mod tuning;

pub(crate) use self::export::annotations;
pub(crate) use self::site::page::for_notebook;
pub(crate) use self::site::{
    Answer, Card, ENGINES_FOLDER, Engines, Home, INDEX_NAME, Index, PAGE_NAME, Refusal, ServedRun,
    waiting_page,
};
pub use self::summary::Summary;
pub(crate) use self::text::brief::brief;
pub(crate) use self::text::columns::Columns;
pub(crate) use self::text::{narrow, prose, terminal};
