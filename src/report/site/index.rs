//! A folder of runs, as a list and as JSON.

use std::sync::Arc;

use serde::Serialize;

use super::card::{Card, Content, minute};
use crate::report::summary::JSON_FORMAT;
use crate::report::text::narrow::{self, Align};
use crate::report::text::prose::{listed, rounded};
use crate::report::{Summary, kinds};

#[derive(Default, Serialize)]
struct ListedRun {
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
    result: String,
}

impl ListedRun {
    fn of(card: &Card) -> Option<Self> {
        let folder = card.folder.to_string_lossy().into_owned();
        let run = match &card.content {
            Content::Run(run) => run,
            Content::Unreadable(error) => {
                let error = Some(error.clone());
                return Some(Self {
                    folder,
                    error,
                    result: "unreadable".into(),
                    ..Self::default()
                });
            }
            Content::Page(_) => return None,
        };
        let figures = &run.summary.figures;
        Some(Self {
            folder,
            name: Some(figures.name.clone()),
            game: figures.game.clone(),
            date: run.dates[1].clone(),
            engines: run.playing().map(|engine| engine.name.clone()).collect(),
            commits: run.playing().filter_map(|engine| engine.commit.clone()).collect(),
            limit: Some(run.limit.clone()),
            games: Some(figures.games),
            complete: Some(figures.complete),
            verdict: Some(run.summary.verdict.clone()),
            error: None,
            result: result(&run.summary),
        })
    }

    fn cells(&self) -> [String; 6] {
        let unfinished = if self.complete == Some(false) { " so far" } else { "" };
        [
            self.folder.clone(),
            minute(self.date.as_deref()),
            listed(&self.engines),
            self.limit.clone().unwrap_or_default(),
            self.games.map(|games| format!("{games}{unfinished}")).unwrap_or_default(),
            self.result.clone(),
        ]
    }
}

#[derive(Serialize)]
pub(crate) struct Index {
    format: u32,
    runs: Vec<ListedRun>,
}

impl Index {
    pub(crate) fn of(cards: &[Arc<Card>]) -> Self {
        let runs = cards.iter().filter_map(|card| ListedRun::of(card)).collect();
        Self { format: JSON_FORMAT, runs }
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
        let causes = self.runs.iter().filter_map(|run| run.error.as_deref());
        narrow::with_causes(narrow::table(columns, self.runs.iter().map(ListedRun::cells)), causes)
    }
}

/// The outcome as the run's page has it. A test that has none yet gives its ratio.
fn result(summary: &Summary) -> String {
    match kinds::sprt(&summary.figures) {
        Some(sprt) if summary.accepted().is_none() && !summary.figures.complete => {
            format!("LLR {}", rounded(sprt.llr, 2))
        }
        _ => kinds::outcome(summary).0,
    }
}
