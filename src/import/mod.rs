//! Results from run folders and from files of records, for one rating list.

mod cells;
mod copies;
mod files;
mod game;
mod jobs;
mod judging;
mod pairing;
mod players;
mod pool;
mod repeats;
mod samples;
mod seat_headings;
mod seat_sheet;
mod sheet;
mod variant;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use joust_core::archive::{BadRecords, Skipped};
use joust_core::erased::{GameKind, Rules};
use joust_core::{Invalid, Options};

use self::files::Reader;
use self::pool::Pool;
pub(crate) use self::sheet::NamedColumns;
pub use self::sheet::check_table_reader;
use crate::Registry;
use crate::error::{Error, Result};
use crate::plan::Measuring;
use crate::standings::Totals;
use crate::stats::{Criterion, VerdictRule};
use crate::store::Store;

/// Results from any number of paths, and what did not go into them.
pub(crate) struct Import {
    pub(crate) totals: Totals,
    pub(crate) measuring: Measuring,
    pub(crate) rule: VerdictRule,
    /// Their game, if it is known and they have only one.
    pub(crate) game: Option<String>,
    pub(crate) rules: Option<Arc<dyn Rules>>,
    /// The ratings that their run holds fixed, if there is one path.
    pub(crate) given: Vec<(String, f64)>,
    pub(crate) skipped: Skipped,
    /// The records with no result, or without two different players.
    pub(crate) unfinished: usize,
    /// What those had in place of a player.
    pub(crate) placeholders: BTreeSet<String>,
    /// The games that are left out because their pair lacks another of its games.
    pub(crate) halves: usize,
    /// The games of one seat that are left out because no other player had their seed.
    pub(crate) unmatched: usize,
    /// The games that are left out because another run has them too.
    pub(crate) copies: usize,
    /// The paired games that count singly, because many of the same players' have no pair.
    pub(crate) unpaired: usize,
    /// The games of a duplicate game that count although no other table played them.
    pub(crate) uncompared: usize,
    /// For each name with several builds, what the later ones are called.
    pub(crate) later_builds: BTreeMap<String, Vec<String>>,
    /// The first of each kind of doubt about how records were read.
    pub(crate) doubts: Vec<Invalid>,
}

impl Import {
    /// Rates builds that share a name apart, and refuses paths with different games.
    pub(crate) fn of(registry: &Registry, request: &Request) -> Result<Self> {
        let mut pool = Pool::new(registry, request);
        let mut reader = Reader::new(registry, request);
        let mut skipped = Skipped::new(request.bad_records);
        for (path, store) in open_runs(request.paths)? {
            match store {
                Some(store) => pool.read_run(store, path)?,
                None => pool.read_files(path, &mut reader, &mut skipped)?,
            }
            pool.check_size().map_err(|error| error.in_file(path))?;
        }
        if !request.columns.is_empty() && !reader.has_read_table {
            return Err(Error::input("--columns is for tables, but no file is a .csv or a .tsv"));
        }
        pool.finish(skipped, reader.first_doubt.into_iter().chain(reader.table_doubts).collect())
    }
}

/// Each path, with its run if it has one. The runs take each other's places so that the oldest comes
/// first, since that is the order in which an engine's versions are numbered.
fn open_runs(paths: &[PathBuf]) -> Result<Vec<(&Path, Option<Store>)>> {
    let mut seen = HashSet::new();
    let mut sources = Vec::new();
    let mut runs = Vec::new();
    for path in paths {
        if !seen.insert(path.canonicalize().map_err(|cause| Error::reading(path, cause))?) {
            let reason = "is named twice, which would count its games twice";
            return Err(Error::input(format!("{} {reason}", path.display())));
        }
        let is_store =
            path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("sqlite"));
        let store = match (is_store, path.is_dir()) {
            (true, _) => Some(Store::open(path)?),
            (_, true) => Store::find(path)?,
            _ => None,
        };
        sources.push(store.is_none().then_some(path.as_path()));
        if let Some(store) = store {
            // Launches are dated to the second.
            let begun = store.launches()?.into_iter().next().map(|launch| launch.started);
            runs.push(((begun, store.modified()), path.as_path(), store));
        }
    }
    runs.sort_by(|(one, ..), (other, ..)| one.cmp(other));
    let mut runs = runs.into_iter().map(|(_, path, store)| (path, Some(store)));
    let source = |file: Option<_>| file.map(|path| (path, None)).or_else(|| runs.next());
    Ok(sources.into_iter().filter_map(source).collect())
}

/// What to rate, and how.
pub(crate) struct Request<'a> {
    pub(crate) paths: &'a [PathBuf],
    /// The only game to take, with any settings that it must have.
    pub(crate) game: Option<(&'a GameKind, Options)>,
    /// Whether builds that share a name, and different games, are pooled.
    pub(crate) merge: bool,
    /// What the user says of the measure.
    pub(crate) measure: Option<Criterion>,
    /// What the user says of the least and the most points of a seat.
    pub(crate) points_range: Option<[f64; 2]>,
    pub(crate) bad_records: BadRecords,
    pub(crate) columns: &'a NamedColumns,
}
