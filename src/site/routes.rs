//! What is at each address of a served site. The addresses are those of the saved one.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use percent_encoding::percent_decode_str;
use tokio::task::spawn_blocking;
use tokio::time::timeout;

use super::catalogue::{Catalogue, subfolders};
use super::watched::Watched;
use crate::Registry;
use crate::error::{Error, Result};
use crate::report::{
    Answer, ENGINES_FOLDER, Engines, INDEX_NAME, PAGE_NAME, Refusal, files, waiting_page,
};
use crate::store::{Stamp, Store};
use crate::system::own_files;

/// A page that takes longer is shown as far as it is known, and fills itself in.
const PATIENCE: Duration = Duration::from_millis(1200);
/// So many runs are kept in memory, those that were looked at last.
const MOST_WATCHED: usize = 8;

/// Whoever holds it is answering for the run. The others wait without a thread.
type Turn = Arc<tokio::sync::Mutex<Watched>>;

pub(super) struct Site {
    registry: Arc<Registry>,
    folder: PathBuf,
    /// A site of one run has none.
    catalogue: Option<Catalogue>,
    /// By folder. The one that was asked for last comes last.
    watched: Mutex<Vec<(PathBuf, Turn)>>,
    warn: fn(&Error),
}

/// Does work that would hold up the other requests on a thread of its own.
async fn aside(
    work: impl FnOnce() -> Result<Answer, Refusal> + Send + 'static,
) -> Result<Answer, Refusal> {
    spawn_blocking(work).await.unwrap_or_else(|panic| Err(Refusal(500, panic.to_string())))
}

impl Site {
    /// The site of a run, or of a folder that has runs or is to get some.
    pub(super) fn of(registry: Arc<Registry>, folder: &Path, warn: fn(&Error)) -> Result<Self> {
        let holds_runs = folder.is_dir() && !files::has_page(folder);
        let catalogue = match Store::find(folder)? {
            None if holds_runs => Some(Catalogue::new(folder)),
            None => return Err(Store::missing(folder)),
            Some(_) => None,
        };
        Ok(Self { registry, folder: folder.to_owned(), catalogue, watched: Mutex::default(), warn })
    }

    /// Answers for a path that has no leading slash.
    pub(super) async fn get(self: Arc<Self>, path: &str, query: &str) -> Result<Answer, Refusal> {
        if self.catalogue.is_none() {
            return self.clone().of_run(self.folder.clone(), path, query).await;
        }
        match path.split_once('/') {
            Some((ENGINES_FOLDER, file)) if file.ends_with(".html") && file != PAGE_NAME => {
                self.of_folder(path.to_owned()).await
            }
            Some((name, rest)) => {
                let folder = self.subfolder(name).ok_or_else(|| Refusal::nothing_at(path))?;
                self.of_subfolder(folder, rest, query).await
            }
            None => self.of_folder(path.to_owned()).await,
        }
    }

    /// The folder that a part of an address names. No other than those in the listing can be named.
    fn subfolder(&self, escaped: &str) -> Option<PathBuf> {
        let wanted = Vec::from_iter(percent_decode_str(escaped));
        let is_named = |folder: &&PathBuf| {
            folder.file_name().is_some_and(|name| name.as_encoded_bytes() == wanted)
        };
        let watched = self.watched.lock().unwrap_or_else(PoisonError::into_inner);
        watched.iter().map(|(folder, _)| folder).find(is_named).cloned().or_else(|| {
            let names = subfolders(&self.folder).ok()?.into_iter();
            names.map(|name| self.folder.join(name)).find(|folder| is_named(&folder))
        })
    }

    async fn of_folder(self: Arc<Self>, path: String) -> Result<Answer, Refusal> {
        let site = Arc::clone(&self);
        let scan = spawn_blocking(move || {
            site.catalogue.iter().for_each(|catalogue| catalogue.scan(&site.registry));
        });
        let _ = timeout(PATIENCE, scan).await;
        aside(move || {
            let catalogue = self.catalogue.as_ref().ok_or_else(|| Refusal::nothing_at(&path))?;
            // This comes first, so that the page is never older than its version.
            let version = catalogue.changes().to_string();
            match path.as_str() {
                "version" => Ok(Answer::Text(version)),
                "" | INDEX_NAME => Ok(Answer::Page(catalogue.home().page(usize::MAX, &version))),
                _ => engine_page(catalogue, &path),
            }
        })
        .await
    }

    async fn of_subfolder(
        self: Arc<Self>,
        folder: PathBuf,
        path: &str,
        query: &str,
    ) -> Result<Answer, Refusal> {
        if Stamp::of(&folder).modified().is_some() {
            return self.of_run(folder, path, query).await;
        }
        let page = folder.join(PAGE_NAME);
        let missing = Refusal::nothing_at(path);
        if !["", PAGE_NAME].contains(&path) {
            return Err(missing);
        }
        aside(move || {
            let text =
                own_files::title_of_page(&page).and_then(|_| std::fs::read_to_string(page).ok());
            text.map(Answer::Page).ok_or(missing)
        })
        .await
    }

    async fn of_run(
        self: Arc<Self>,
        folder: PathBuf,
        path: &str,
        query: &str,
    ) -> Result<Answer, Refusal> {
        let is_page = ["", PAGE_NAME].contains(&path);
        let path = if is_page { String::new() } else { path.to_owned() };
        let query = query.to_owned();
        let home = self.home_of_run();
        let turn = self.watch(&folder);
        let answer = async move {
            let mut run = turn.lock_owned().await;
            aside(move || run.get(&self.registry, &path, &query, self.warn)).await
        };
        if !is_page {
            return answer.await;
        }
        // The reading goes on meanwhile.
        let waiting = |_| Ok(Answer::Page(waiting_page(&folder, home)));
        timeout(PATIENCE, answer).await.unwrap_or_else(waiting)
    }

    fn home_of_run(&self) -> Option<String> {
        self.catalogue.as_ref().map(|_| format!("../{INDEX_NAME}"))
    }

    fn watch(&self, folder: &Path) -> Turn {
        let mut watched = self.watched.lock().unwrap_or_else(PoisonError::into_inner);
        let turn = match watched.iter().position(|(own, _)| own == folder) {
            Some(index) => watched.remove(index).1,
            None => Arc::new(Watched::new(folder.to_owned(), self.home_of_run()).into()),
        };
        if watched.len() == MOST_WATCHED {
            watched.remove(0);
        }
        watched.push((folder.to_owned(), Arc::clone(&turn)));
        turn
    }
}

fn engine_page(catalogue: &Catalogue, path: &str) -> Result<Answer, Refusal> {
    let home = catalogue.home();
    if home.unread > 0 {
        let address = Some(format!("../{INDEX_NAME}"));
        return Ok(Answer::Page(waiting_page(&catalogue.folder, address)));
    }
    let engines = Engines::of(&home.cards);
    let names: HashSet<String> = engines.latest().map(|career| career.file_name()).collect();
    let career = engines.latest().find(|career| career.address() == path);
    let career = career.ok_or_else(|| Refusal::nothing_at(path))?;
    Ok(Answer::Page(engines.page(career, |name| names.contains(name))))
}
