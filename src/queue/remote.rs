//! What can be asked of a queue, on its own machine or from another one.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use joust_core::text::{quoted, unknown};
use serde::{Deserialize, Serialize};

use super::store::QueueStore;
use super::{Listing, Queue, Request};
use crate::Registry;
use crate::config::{Expectation, TestFile};
use crate::error::{Error, Result};
use crate::executor::cluster::{Access, Inbox, TIME_TO_START};
use crate::executor::{self, Observer};
use crate::system::log;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub(crate) enum Command {
    Add { file: PathBuf, request: Request },
    List {},
    Stop { id: u64 },
    Resume { id: u64 },
}

/// A command on its way to a coordinator.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Letter {
    command: Command,
    expected: Expectation,
}

impl Letter {
    fn of(command: Command) -> Result<Self> {
        let expected = match &command {
            Command::Add { file, request } => {
                Expectation::of(file, request.revisions.iter().chain(&request.base))?
            }
            _ => Expectation::default(),
        };
        Ok(Self { command, expected })
    }
}

/// The files with stages in the working folder.
fn files_at_hand() -> BTreeSet<PathBuf> {
    let entries = std::fs::read_dir(".").into_iter().flatten().flatten();
    let names = entries.map(|entry| PathBuf::from(entry.file_name()));
    let names = names.filter(|name| name.is_file() && name.extension() == Some("toml".as_ref()));
    let files = names.filter_map(|name| TestFile::read(&name, &[]).ok());
    files.filter(TestFile::has_stages).map(TestFile::into_path).collect()
}

fn last_part(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

impl Queue {
    /// Carries a command out here, or has the coordinator on the `cluster` do so.
    pub(crate) fn ask(
        &self,
        registry: &Registry,
        cluster: &Access,
        command: Command,
    ) -> Result<Listing> {
        executor::runtime()?.block_on(async {
            match self.inbox(cluster).await? {
                Some(inbox) => inbox.ask(&Letter::of(command)?).await,
                None => self.carry_out(registry, command, TestFile::read),
            }
        })
    }

    fn carry_out(
        &self,
        registry: &Registry,
        command: Command,
        read: impl FnOnce(&Path, &[String]) -> Result<TestFile>,
    ) -> Result<Listing> {
        match command {
            Command::Add { file, request } => {
                self.add(registry, &read(&file, &request.settings)?, &request)
            }
            Command::List {} => self.list(),
            Command::Stop { id } => self.stop(id),
            Command::Resume { id } => self.resume(id),
        }
    }

    /// On a server, a queue goes by the last part of its folder's path.
    async fn inbox(&self, cluster: &Access) -> Result<Option<Inbox>> {
        let server = cluster.connect(TIME_TO_START, &mut Observer::new(|_| {})).await?;
        Ok(server.map(|server| Inbox::new(server, &last_part(&self.folder))))
    }

    /// Answers other machines from now on, on a thread that ends with the process. They may add
    /// tests of the `offered` files, of those of the queue's tests, and of those at hand.
    pub(super) fn answer_teammates(
        &self,
        registry: Arc<Registry>,
        cluster: &Access,
        offered: &[PathBuf],
    ) -> Result<()> {
        let whole_path = |path: &PathBuf| TestFile::read(path, &[]).map(TestFile::into_path);
        let offered = offered.iter().map(whole_path).collect::<Result<BTreeSet<_>>>()?;
        let runtime = executor::runtime()?;
        let Some(inbox) = runtime.block_on(self.inbox(cluster))? else { return Ok(()) };
        let requests = runtime.block_on(inbox.open())?;
        let queue = Self::in_folder(&self.folder);
        let serve = move || {
            let answer = |Letter { command, expected }| {
                queue.carry_out(&registry, command, |asked, settings| {
                    TestFile::for_teammate(&queue.own_file(asked, &offered)?, settings, expected)
                })
            };
            runtime.block_on(inbox.serve(requests, answer));
        };
        let thread = std::thread::Builder::new().spawn(log::inherit(serve));
        thread.map(drop).map_err(|source| Error::System { action: "start a thread", source })
    }

    /// The file of this machine that has the name of the one asked for. That path is never opened.
    fn own_file(&self, asked: &Path, offered: &BTreeSet<PathBuf>) -> Result<PathBuf> {
        let name = last_part(asked);
        let used = QueueStore::open(&self.folder)?.paths_of_files()?;
        let sources = [offered, &used, &files_at_hand()];
        for files in sources {
            match Vec::from_iter(files.iter().filter(|path| last_part(path) == name))[..] {
                [] => {}
                [file] => return Ok(file.clone()),
                _ => {
                    return Err(Error::input(format!(
                        "the coordinator has several files named {}; name one after `joust queue run`",
                        quoted(&name)
                    )));
                }
            }
        }
        let names = BTreeSet::from_iter(sources.into_iter().flatten().map(|path| last_part(path)));
        let lacking = unknown("test file", &name, names.iter().map(String::as_str));
        Err(Error::input(format!(
            "{lacking}\nTo offer a file, the coordinator names it after `joust queue run`."
        )))
    }
}
