//! A folder of runs, as a list, as JSON and as `index.html`.

use std::fmt;
use std::path::{Path, PathBuf};

use askama::Template;
use joust_core::Table;
use joust_core::text::printable;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde::Serialize;

use super::page;
use crate::error::{Error, Result};
use crate::plan::Definition;
use crate::report::Summary;
use crate::report::summary::JSON_FORMAT;
use crate::report::text::prose::{listed, short_commit};
use crate::report::text::terminal;
use crate::system::files;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
pub(crate) const INDEX_NAME: &str = "index.html";

#[derive(Default, Serialize)]
pub(crate) struct ListedRun {
    /// The name of its folder.
    folder: String,
    name: Option<String>,
    game: Option<String>,
    /// Of its last launch, in UTC.
    date: Option<String>,
    engines: Vec<String>,
    commits: Vec<String>,
    games: Option<u64>,
    complete: Option<bool>,
    verdict: Option<String>,
    /// Why it cannot be read.
    error: Option<String>,
    #[serde(skip)]
    link: String,
}

impl ListedRun {
    fn in_folder(folder: &Path) -> Self {
        let name = folder.file_name().unwrap_or_default();
        let link =
            format!("{}/{}", percent_encode(name.as_encoded_bytes(), ESCAPED), page::FILE_NAME);
        Self { folder: name.to_string_lossy().into_owned(), link, ..Self::default() }
    }

    pub(crate) fn of(
        folder: &Path,
        date: Option<String>,
        definition: &Definition,
        summary: Summary,
    ) -> Self {
        let (Summary { verdict, figures, .. }, engines) = (summary, || definition.engines.iter());
        Self {
            name: Some(figures.name),
            game: figures.game,
            date,
            engines: engines().map(|engine| engine.name.clone()).collect(),
            commits: engines().filter_map(|engine| Some(engine.build()?.commit.clone())).collect(),
            games: Some(figures.games),
            complete: Some(figures.complete),
            verdict: Some(verdict),
            ..Self::in_folder(folder)
        }
    }

    pub(crate) fn unreadable(folder: &Path, error: &Error) -> Self {
        Self { error: Some(error.to_string()), ..Self::in_folder(folder) }
    }

    /// The folder first, and the verdict last.
    fn cells(&self) -> [String; 6] {
        let unfinished = if self.complete == Some(false) { " so far" } else { "" };
        let minute = self.date.as_deref().and_then(|date| date.get(..16));
        [
            self.folder.clone(),
            minute.unwrap_or_default().replace('T', " "),
            listed(&self.engines),
            listed(self.commits.iter().map(|commit| short_commit(commit))),
            self.games.map(|games| format!("{games}{unfinished}")).unwrap_or_default(),
            self.verdict.clone().or_else(|| self.error.clone()).unwrap_or_default(),
        ]
        .map(|cell| printable(&cell))
    }
}

#[derive(Serialize, Template)]
#[template(path = "index.html")]
pub(crate) struct Index {
    format: u32,
    #[serde(skip)]
    title: String,
    runs: Vec<ListedRun>,
}

impl Index {
    const HEADINGS: [&str; 6] = ["run", "date (UTC)", "engines", "commits", "games", "verdict"];

    /// Puts the newest run first. Runs of the same second keep their order.
    pub(crate) fn new(folder: &Path, mut runs: Vec<ListedRun>) -> Self {
        runs.sort_by(|a, b| b.date.cmp(&a.date));
        Self { format: JSON_FORMAT, title: printable(&folder.to_string_lossy()), runs }
    }

    pub(crate) fn write(&self, folder: &Path) -> Result<PathBuf> {
        let path = folder.join(INDEX_NAME);
        files::write(&path, self.to_string()).map(|()| path)
    }

    pub(crate) fn text(&self) -> impl fmt::Display {
        let rows = self.runs.iter().map(|run| run.cells().map(Into::into).into());
        terminal::table(&Table { rows: rows.collect(), ..Table::new("", &Self::HEADINGS) })
    }
}
