//! What is in a folder of runs. Each run is read once, and again only when it has changed.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use joust_core::Table;
use joust_core::text::printable;

use super::Pacer;
use crate::Registry;
use crate::error::{Error, Result};
use crate::queue::Queue;
use crate::report::pace::Pace;
use crate::report::{Card, Home, PAGE_NAME};
use crate::store::Stamp;

/// The pace of a running run says how far it is, so its games are read seldom.
const LEAST_REST: Duration = Duration::from_secs(10);
const REST_PER_READING: u32 = 200;

/// The state of a folder's store, or else the date of its page.
#[derive(Clone, Copy, PartialEq)]
struct Version(Stamp, Option<SystemTime>);

impl Version {
    fn of(folder: &Path) -> Self {
        let stamp = Stamp::of(folder);
        if stamp.modified().is_some() {
            return Self(stamp, None);
        }
        Self(stamp, folder.join(PAGE_NAME).metadata().and_then(|page| page.modified()).ok())
    }

    fn modified(self) -> Option<SystemTime> {
        self.0.modified().or(self.1)
    }
}

/// What a folder had when it was last read.
struct Entry {
    version: Version,
    card: Option<Arc<Card>>,
    /// While its run is running, it is not read again before this.
    due: Instant,
}

#[derive(Default)]
struct Known {
    cards: HashMap<OsString, Entry>,
    running: HashMap<OsString, Pace>,
    queue: (Table, Vec<OsString>),
    /// The folders that have no card yet.
    unread: HashSet<OsString>,
    troubles: Vec<String>,
    /// Counts the changes to all the above.
    changes: u64,
}

pub(super) struct Catalogue {
    pub(super) folder: PathBuf,
    known: Mutex<Known>,
    /// Whoever holds this is the one who scans.
    pacer: Mutex<Pacer>,
}

/// The folders in a folder, by name.
pub(super) fn subfolders(folder: &Path) -> Result<Vec<OsString>> {
    let entries = std::fs::read_dir(folder).map_err(|cause| Error::reading(folder, cause))?;
    Ok(entries.flatten().filter(|entry| entry.path().is_dir()).map(|it| it.file_name()).collect())
}

impl Catalogue {
    pub(super) fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), known: Mutex::default(), pacer: Mutex::new(Pacer::new()) }
    }

    /// All that is in a folder now.
    pub(super) fn read(registry: &Registry, folder: &Path) -> Home {
        let catalogue = Self::new(folder);
        catalogue.scan(registry);
        catalogue.home()
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Brings the catalogue up to date, unless that has just been done or is being done.
    pub(super) fn scan(&self, registry: &Registry) {
        let Some(mut pacer) = self.pacer.try_lock().ok().filter(|pacer| pacer.is_due()) else {
            return;
        };
        let started = Instant::now();
        let mut stale = self.look_around();
        pacer.rest_after(started.elapsed());
        // The newest are read first, as the home lists them first.
        stale.sort_by_key(|(_, version)| Reverse(version.modified()));
        let readers = std::thread::available_parallelism().map_or(1, NonZero::get).min(stale.len());
        let stale = Mutex::new(stale.into_iter());
        let next = || stale.lock().unwrap_or_else(PoisonError::into_inner).next();
        let read = || {
            while let Some((name, version)) = next() {
                let started = Instant::now();
                let card = Card::of(registry, &self.folder.join(&name)).map(Arc::new);
                let due = started + LEAST_REST.max(REST_PER_READING * started.elapsed());
                let mut known = self.known();
                known.unread.remove(&name);
                known.cards.insert(name, Entry { version, card, due });
                known.changes += 1;
            }
        };
        std::thread::scope(|scope| (0..readers).for_each(|_| _ = scope.spawn(read)));
    }

    /// Notes all that is quick to find out, and gives the folders that must be read.
    fn look_around(&self) -> Vec<(OsString, Version)> {
        let mut troubles = Vec::new();
        let mut noting = |error: Error| troubles.push(printable(&error.to_string()));
        let names = subfolders(&self.folder).map_err(&mut noting).unwrap_or_default();
        let queue = Queue::in_folder(&self.folder).list().map_err(&mut noting);
        let queue = queue.map(|listing| listing.table()).unwrap_or_default();
        let mut running = HashMap::new();
        let mut versions = HashMap::new();
        for name in names {
            let folder = self.folder.join(&name);
            let version = Version::of(&folder);
            // A queue in a folder below this one has a lock too, but no store.
            if version.0.modified().is_some() {
                running.extend(Pace::in_folder(&folder).map(|pace| (name.clone(), pace)));
            }
            if version.modified().is_some() {
                versions.insert(name, version);
            }
        }

        let known = &mut *self.known();
        let count = known.cards.len();
        known.cards.retain(|name, _| versions.contains_key(name));
        let is_same = count == known.cards.len()
            && (&running, &queue, &troubles) == (&known.running, &known.queue, &known.troubles);
        known.changes += u64::from(!is_same);
        versions.retain(|name, version| {
            known.cards.get(name).is_none_or(|entry| {
                let rests = running.contains_key(name) && Instant::now() < entry.due;
                entry.version != *version && !rests
            })
        });
        let unread = versions.keys().filter(|name| !known.cards.contains_key(*name));
        known.unread = unread.cloned().collect();
        known.running = running;
        known.queue = queue;
        known.troubles = troubles;
        versions.into_iter().collect()
    }

    /// A number that changes whenever the home does.
    pub(super) fn changes(&self) -> u64 {
        self.known().changes
    }

    pub(super) fn home(&self) -> Home {
        let known = self.known();
        let mut cards = Vec::from_iter(known.cards.values().filter_map(|entry| entry.card.clone()));
        Card::sort(&mut cards);
        let mut running = Vec::from_iter(known.running.clone());
        running.sort_by(|(one, _), (other, _)| one.cmp(other));
        Home {
            title: self.folder.to_string_lossy().into_owned(),
            cards,
            running,
            queue: known.queue.clone(),
            unread: known.unread.len(),
            troubles: known.troubles.clone(),
        }
    }
}
