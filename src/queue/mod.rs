//! A queue of tests in a folder. Each stage of a test is an ordinary run there.
//!
//! - `test` has what is asked for and what is answered, as plain data.
//! - `store` is the file that holds the tests. Any number of processes may use it at once.
//! - `remote` carries out a command, which may have come from another machine.
//! - `work` starts and stops the stages, and only one process at a time does that.
//! - `stage` plays one stage through the runner, and judges it.

mod list;
mod remote;
mod stage;
mod store;
mod test;
mod work;

use std::path::{Path, PathBuf};

use joust_core::text::quoted;

pub(crate) use self::list::Listing;
pub(crate) use self::remote::Command;
use self::store::QueueStore;
pub(crate) use self::test::{Request, State, Test};
pub(crate) use self::work::{News, Work};
use crate::Registry;
use crate::config::TestFile;
use crate::error::{Error, Result};
use crate::report::narrow;
use crate::store::FolderLock;

pub(crate) struct Queue {
    folder: PathBuf,
}

impl Queue {
    /// The queue in a folder. Nothing is written until a test is added.
    pub(crate) fn in_folder(folder: &Path) -> Self {
        Self { folder: folder.to_owned() }
    }

    /// Whether a path is a queue's file, or the journal that SQLite keeps beside it during a change.
    pub(crate) fn is_own_file(path: &Path) -> bool {
        path.ends_with(store::FILE_NAME) || path.ends_with(format!("{}-journal", store::FILE_NAME))
    }

    /// Adds a test of each revision, or none if any is refused.
    pub(crate) fn add(
        &self,
        registry: &Registry,
        file: &TestFile,
        request: &Request,
    ) -> Result<Listing> {
        let names = file.stages(request.stage.as_deref())?;
        let mut revisions = Vec::from_iter(request.revisions.iter().map(|name| Some(&**name)));
        if revisions.is_empty() {
            revisions.push(None);
        }
        let mut tests = Vec::new();
        for revision in revisions {
            let file = file.clone().pinned(registry, &names, revision, request.base.as_deref())?;
            let stage = |name: &String| {
                let limit = narrow::limit(file.spec(registry, name, 0)?.engines());
                Ok(test::Stage { name: name.clone(), limit })
            };
            let stages = names.iter().map(stage).collect::<Result<_>>()?;
            tests.push((Test::new(file.sides()?, stages, request.priority), file));
        }
        Ok(self.listing(QueueStore::create(&self.folder)?.add(tests)?))
    }

    /// Every test, the oldest first.
    pub(crate) fn list(&self) -> Result<Listing> {
        let tests = QueueStore::find(&self.folder)?.map(|store| store.tests()).transpose()?;
        Ok(self.listing(tests.unwrap_or_default()))
    }

    /// Stops a test, which keeps its games.
    pub(crate) fn stop(&self, id: u64) -> Result<Listing> {
        self.change(id, |state| match state {
            State::Waiting | State::Running | State::Stopped => Some(State::Stopped),
            _ => None,
        })
    }

    /// Lets a test go on that was stopped, or that ended with an error.
    pub(crate) fn resume(&self, id: u64) -> Result<Listing> {
        self.change(id, |state| match state {
            State::Stopped | State::Error => Some(State::Waiting),
            State::Waiting | State::Running => Some(state),
            _ => None,
        })
    }

    fn change(&self, id: u64, next: impl Fn(State) -> Option<State>) -> Result<Listing> {
        let test = QueueStore::open(&self.folder)?.update(id, |test| {
            let state = quoted(test.state.name());
            let ended = || Error::input(format!("test {id} has already ended, as {state}"));
            test.state = next(test.state).ok_or_else(ended)?;
            test.error = None;
            Ok(())
        })?;
        Ok(self.listing(vec![test]))
    }

    fn listing(&self, tests: Vec<Test>) -> Listing {
        Listing::of(&self.folder, tests, FolderLock::seems_held(&self.folder))
    }
}
