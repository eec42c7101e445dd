//! What the pages of a folder know of each thing in it.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::time::SystemTime;

use joust_core::Options;
use joust_core::erased::GameInfo;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

use super::page;
use crate::Registry;
use crate::error::{Error, Result};
use crate::job::EngineVersion;
use crate::plan::{Definition, Engine};
use crate::report::text::narrow;
use crate::report::{Summary, brief};
use crate::standings::{Figures, Reading};
use crate::store::Store;
use crate::system::own_files;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// A folder that holds a run, a rating list or a study.
pub(crate) struct Card {
    /// The name of that folder.
    pub(crate) folder: OsString,
    pub(super) modified: Option<SystemTime>,
    pub(super) content: Content,
}

pub(super) enum Content {
    Run(Box<RunCard>),
    /// Why the run cannot be read.
    Unreadable(String),
    /// The title of a page that has no run.
    Page(String),
}

pub(super) struct RunCard {
    /// When it was first launched and when last, in UTC.
    pub(super) dates: [Option<String>; 2],
    pub(super) summary: Summary,
    brief: String,
    pub(super) limit: String,
    /// What makes its game the one that it is: the settings, and the files of any rules program.
    pub(super) rules: String,
    /// Those that play, and then the retired ones.
    pub(super) engines: Vec<EngineCard>,
}

/// An engine as a run has it.
pub(super) struct EngineCard {
    pub(super) name: String,
    /// A hash that is the same for the same program and options, under any name.
    pub(super) build: String,
    pub(super) commit: Option<String>,
    pub(super) options: String,
    pub(super) limit: String,
    pub(super) is_retired: bool,
}

/// The address of the page in a folder, from the folder above it.
pub(super) fn link(folder: &OsStr) -> String {
    format!("{}/{}?home", percent_encode(folder.as_encoded_bytes(), ESCAPED), page::FILE_NAME)
}

impl Card {
    /// The card of a folder, unless that holds neither a run nor a page of joust's.
    pub(crate) fn of(registry: &Registry, folder: &Path) -> Option<Self> {
        let unreadable = |error: Error| Content::Unreadable(error.to_string());
        let (modified, content) = match Store::find(folder) {
            Ok(Some(store)) => {
                let run = RunCard::of(registry, &store).map(Box::new);
                (store.modified(), run.map_or_else(unreadable, Content::Run))
            }
            Ok(None) => {
                let page = folder.join(page::FILE_NAME);
                let title = own_files::title_of_page(&page)?;
                (page.metadata().and_then(|file| file.modified()).ok(), Content::Page(title))
            }
            Err(error) => (None, unreadable(error)),
        };
        Some(Self { folder: folder.file_name()?.to_owned(), modified, content })
    }

    /// Puts the run that was launched last first.
    pub(crate) fn sort(cards: &mut [impl AsRef<Self>]) {
        // Launches are dated to the second.
        let age = |card: &Self| (card.run().and_then(|run| run.dates[1].clone()), card.modified);
        cards.sort_by_cached_key(|card| {
            (std::cmp::Reverse(age(card.as_ref())), card.as_ref().folder.clone())
        });
    }

    /// The summary of its run, if it has one that can be read.
    pub(crate) fn summary(&self) -> Option<&Summary> {
        self.run().map(|run| &run.summary)
    }

    /// The brief of its run, or why that cannot be read.
    pub(crate) fn brief(&self) -> Option<Result<&str, &str>> {
        match &self.content {
            Content::Run(run) => Some(Ok(&run.brief)),
            Content::Unreadable(error) => Some(Err(error)),
            Content::Page(_) => None,
        }
    }

    pub(crate) fn is_only_a_page(&self) -> bool {
        matches!(self.content, Content::Page(_))
    }

    pub(super) fn run(&self) -> Option<&RunCard> {
        match &self.content {
            Content::Run(run) => Some(run),
            Content::Unreadable(_) | Content::Page(_) => None,
        }
    }
}

impl RunCard {
    fn of(registry: &Registry, store: &Store) -> Result<Self> {
        let definition = &store.definition;
        let rules = definition.rules(registry);
        let mut reading = Reading::begin(store).without_path();
        reading.catch_up(store, |_| {})?;
        let summary = Summary::of(Figures::of_reading(&reading, store, rules.as_deref())?);
        let launches = store.launches()?;
        let game = rules.as_deref().map(|rules| rules.info());
        let card = |engine: &Engine| EngineCard {
            is_retired: store.history.is_retired(&engine.name),
            ..EngineCard::of(engine, game)
        };
        Ok(Self {
            dates: [launches.first(), launches.last()].map(|it| Some(it?.started.clone())),
            brief: brief(&summary, Some(definition)),
            summary,
            limit: narrow::limit(&definition.engines),
            rules: rules_of(definition),
            engines: store.engines().map(card).collect(),
        })
    }

    pub(super) fn playing(&self) -> impl Iterator<Item = &EngineCard> {
        self.engines.iter().filter(|engine| !engine.is_retired)
    }
}

fn rules_of(definition: &Definition) -> String {
    let files = definition.rules_files().into_iter().flat_map(|files| files.values());
    files.fold(page::options(&definition.settings), |rules, file| rules + &file.sha256)
}

impl EngineCard {
    fn of(engine: &Engine, game: Option<&GameInfo>) -> Self {
        Self {
            name: engine.name.clone(),
            build: EngineVersion::of(engine).build(&Options::default(), game),
            commit: engine.build().map(|build| build.commit.clone()),
            options: page::options(&engine.options),
            limit: narrow::limit([engine]),
            is_retired: false,
        }
    }
}

/// A date and a time to the minute, from one in the form of RFC 3339.
pub(super) fn minute(date: Option<&str>) -> String {
    date.and_then(|date| date.get(..16)).unwrap_or_default().replace('T', " ")
}
