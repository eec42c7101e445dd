//! A folder of runs, as a list, as JSON and as `index.html`.

use std::path::{Path, PathBuf};

use askama::Template;
use joust_core::text::printable;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde::Serialize;

use super::page;
use crate::error::{Error, Result};
use crate::plan::Definition;
use crate::report::Summary;
use crate::report::summary::JSON_FORMAT;
use crate::report::text::narrow::{self, Align};
use crate::report::text::prose::{listed, rounded, short_commit};
use crate::standings::{Clear, RunKind};
use crate::stats::Verdict;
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
    limit: Option<String>,
    games: Option<u64>,
    complete: Option<bool>,
    verdict: Option<String>,
    /// Why it cannot be read.
    error: Option<String>,
    #[serde(skip)]
    link: String,
    #[serde(skip)]
    result: String,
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
        let result = result(&summary);
        let Summary { verdict, figures, .. } = summary;
        let engines = || definition.engines.iter();
        Self {
            result,
            limit: Some(narrow::limit(engines())),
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
        Self {
            error: Some(error.to_string()),
            result: "unreadable".to_owned(),
            ..Self::in_folder(folder)
        }
    }

    /// The folder first, and the verdict last.
    fn cells(&self) -> [String; 7] {
        let unfinished = if self.complete == Some(false) { " so far" } else { "" };
        let minute = self.date.as_deref().and_then(|date| date.get(..16));
        [
            self.folder.clone(),
            minute.unwrap_or_default().replace('T', " "),
            listed(&self.engines),
            listed(self.commits.iter().map(|commit| short_commit(commit))),
            self.limit.clone().unwrap_or_default(),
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
    const HEADINGS: [&str; 7] =
        ["run", "date (UTC)", "engines", "commits", "limit", "games", "verdict"];

    /// Puts the newest run first. Runs of the same second keep their order.
    pub(crate) fn new(folder: &Path, mut runs: Vec<ListedRun>) -> Self {
        runs.sort_by(|a, b| b.date.cmp(&a.date));
        Self { format: JSON_FORMAT, title: printable(&folder.to_string_lossy()), runs }
    }

    pub(crate) fn write(&self, folder: &Path) -> Result<PathBuf> {
        let path = folder.join(INDEX_NAME);
        files::write(&path, self.to_string()).map(|()| path)
    }

    /// A short row for each run, and then why any cannot be read.
    pub(crate) fn text(&self) -> String {
        let columns = [
            ("run", Align::Left),
            ("date (UTC)", Align::Right),
            ("engines", Align::Left),
            ("limit", Align::Left),
            ("games", Align::Right),
            ("result", Align::Left),
        ];
        let row = |run: &ListedRun| {
            let [folder, date, engines, _, limit, games, _] = run.cells();
            [folder, date, engines, limit, games, run.result.clone()]
        };
        let causes = self.runs.iter().filter_map(|run| run.error.as_deref());
        narrow::with_causes(narrow::table(columns, self.runs.iter().map(row)), causes)
    }
}

/// The verdict in a word or two.
fn result(summary: &Summary) -> String {
    let figures = &summary.figures;
    let word = match (&figures.kind, summary.accepted(), &figures.winner) {
        (_, Some(Verdict::H1), _) if summary.disqualification().is_some() => "H1, with faults",
        (_, Some(Verdict::H1), _) => "passed",
        (_, Some(Verdict::H0), _) => "failed",
        (RunKind::Sprt(sprt), ..) => return format!("LLR {}", rounded(sprt.llr, 2)),
        (RunKind::Tuning(_), ..) if !figures.complete => "tuning",
        (RunKind::Tuning(tuning), ..) if tuning.recommended == tuning.start => "values kept",
        (RunKind::Tuning(_), ..) => "new values",
        (RunKind::UntilClear { clear: Some(Clear::Equal), .. }, ..) => "equal",
        (.., Some(winner)) => return format!("winner: {winner}"),
        (.., None) => "no clear winner",
    };
    word.to_owned()
}
