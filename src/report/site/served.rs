//! A run as a server shows it: its page, and every one of its games.

use std::path::Path;
use std::sync::Arc;

use joust_core::Termination;
use joust_core::erased::Rules;
use joust_core::text::quoted;

use super::browser::{self, Selection};
use super::listing::{Around, Filter, Listing};
use super::page;
use crate::Registry;
use crate::error::Result;
use crate::report::Summary;
use crate::standings::{Figures, Reading};
use crate::store::{FolderLock, Store};

/// What is at an address.
pub(crate) enum Answer {
    Page(String),
    Json(String),
    Text(String),
}

/// An HTTP status, and the reason for it.
pub(crate) struct Refusal(pub(crate) u16, pub(crate) String);

impl Refusal {
    pub(crate) fn nothing_at(path: &str) -> Self {
        Self(404, format!("there is nothing at {}", quoted(path)))
    }

    fn failed(error: impl ToString) -> Self {
        Self(500, error.to_string())
    }
}

/// A run as it was when it was last read.
pub(crate) struct ServedRun {
    store: Store,
    rules: Option<Arc<dyn Rules>>,
    reading: Reading,
    listing: Listing,
    /// The address of the site's home, if it has one.
    home: Option<String>,
    /// Changes with whatever the page shows.
    version: String,
    page: String,
}

impl ServedRun {
    pub(crate) fn open(registry: &Registry, folder: &Path, home: Option<String>) -> Result<Self> {
        let is_running = FolderLock::seems_held(folder);
        let store = Store::open(folder)?;
        let mut run = Self {
            rules: store.definition.rules(registry),
            reading: Reading::begin(&store),
            listing: Listing::default(),
            store,
            home,
            version: String::new(),
            page: String::new(),
        };
        run.read(is_running).map(|()| run)
    }

    /// Reads what the run has stored since, or all of it anew if it has been launched again.
    pub(crate) fn catch_up(&mut self, registry: &Registry) -> Result<()> {
        let folder = self.store.folder();
        // The lock is looked at first, so that a run which has just ended is not called stopped.
        let is_running = FolderLock::seems_held(folder);
        let store = Store::open(folder)?;
        if version(&store, is_running)? == self.version {
            return Ok(());
        }
        if !store.extends(&self.store) {
            *self = Self::open(registry, folder, self.home.clone())?;
            return Ok(());
        }
        self.store = store;
        self.read(is_running)
    }

    fn read(&mut self, is_running: bool) -> Result<()> {
        let Self { store, reading, listing, .. } = self;
        reading.catch_up(store, |pair| listing.add(pair))?;
        let rules = self.rules.as_deref();
        let summary = Summary::of(Figures::of_reading(reading, store, rules)?);
        let games = rules.map(|rules| Selection::served(store, rules, listing));
        let version = version(store, is_running)?;
        self.page = page::served(&summary, store, games, &version, self.home.clone(), is_running)?;
        self.version = version;
        Ok(())
    }

    /// Answers for an address below that of the page.
    pub(crate) fn get(&self, path: &str, query: &str) -> Result<Answer, Refusal> {
        let pair = path.strip_prefix("pairs/").and_then(|number| number.parse::<u64>().ok());
        match (path, pair.zip(self.rules.as_deref())) {
            ("", _) => Ok(Answer::Page(self.page.clone())),
            ("version", _) => Ok(Answer::Text(self.version.clone())),
            ("games", _) => {
                let (filter, around) = read_query(query)?;
                let list = serde_json::to_string(&self.listing.page(&filter, around));
                list.map(Answer::Json).map_err(Refusal::failed)
            }
            (_, Some((pair, rules))) if self.store.require_pair(pair).is_ok() => {
                let games = browser::pair_json(&self.store, rules, pair);
                games.map(Answer::Json).map_err(Refusal::failed)
            }
            _ => Err(Refusal::nothing_at(path)),
        }
    }
}

/// A repair counts as a launch.
fn version(store: &Store, is_running: bool) -> Result<String> {
    Ok(format!("{:x}-{}-{}-{is_running}", store.id, store.counted, store.launches()?.len()))
}

fn read_query(query: &str) -> Result<(Filter, Around), Refusal> {
    let (mut filter, mut around) = (Filter::default(), Around::Index(0));
    for (key, value) in form_urlencoded::parse(query.as_bytes()) {
        let mut read = || {
            match &*key {
                "engine" => filter.engine = Some(value.to_string()),
                "opponent" => filter.opponent = Some(value.to_string()),
                "result" => {
                    let halves = ["lost", "drawn", "won"].iter().position(|word| *word == value)?;
                    filter.result = Some(halves as f32 / 2.0);
                }
                "ending" => {
                    filter.ending =
                        Some(Termination::ALL.into_iter().find(|ending| ending.name() == value)?);
                }
                "pair" => filter.pair = Some(value.parse().ok()?),
                "index" => around = Around::Index(value.parse().ok()?),
                "game" => {
                    let (pair, game) = value.split_once('.')?;
                    around = Around::Game(pair.parse().ok()?, game.parse().ok()?);
                }
                _ => return None,
            }
            Some(())
        };
        read().ok_or_else(|| {
            Refusal(400, format!("{} cannot be {}", quoted(&key), quoted(&value)))
        })?;
    }
    Ok((filter, around))
}
