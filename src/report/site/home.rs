//! The home of a folder: its queue, what is running, its runs, lists and studies, and its engines.

use std::ffi::{OsStr, OsString};
use std::sync::Arc;
use std::time::SystemTime;

use indicatif::HumanDuration;
use joust_core::Table;
use joust_core::text::printable;

use super::card::{self, Card, Content, EngineCard, minute};
use super::engine::{Career, Engines};
use super::page::{self, Overview};
use super::sheets::{Bar, Cell, Sheet, part};
use crate::report::kinds;
use crate::report::pace::Pace;
use crate::report::text::prose::{counted, hundredths, listed, rounded, short_commit, signed};
use crate::report::text::tables::is_match;
use crate::standings::Figures;

pub(crate) const INDEX_NAME: &str = "index.html";

/// A folder at one moment.
#[derive(Default)]
pub(crate) struct Home {
    pub(crate) title: String,
    /// In the order of [`Card::sort`].
    pub(crate) cards: Vec<Arc<Card>>,
    /// The folders whose runs are running.
    pub(crate) running: Vec<(OsString, Pace)>,
    /// A row for each test, the oldest first, and the folder of each one's latest stage.
    pub(crate) queue: (Table, Vec<OsString>),
    /// The folders that are still to be read.
    pub(crate) unread: usize,
    /// What could not be read.
    pub(crate) troubles: Vec<String>,
}

/// Tests that have ended are among the runs too, so the queue shows only the latest of them.
const MOST_ENDED_TESTS: usize = 10;

fn folder_cell(folder: &OsStr) -> Cell {
    Cell::name(&folder.to_string_lossy()).linked(card::link(folder))
}

fn date(time: SystemTime) -> String {
    minute(Some(&humantime::format_rfc3339_seconds(time).to_string()))
}

/// The first engine's lead in a match of two, with half the width of its 95% interval.
fn lead(figures: &Figures) -> Option<String> {
    let pairing = figures.pairings.first().filter(|_| is_match(figures))?;
    let (lead, show, unit): (_, fn(Option<f64>) -> String, _) = match figures
        .measuring
        .is_by_margin()
    {
        true => (pairing.margin_estimate(), hundredths, figures.margin_unit.unwrap_or("points")),
        false => (pairing.elo_estimate(), signed, "Elo"),
    };
    let reach = lead.low.zip(lead.high).map(|(low, high)| show(Some((high - low) / 2.0)));
    let reach = reach.map(|reach| reach.replace('+', " ±")).unwrap_or_default();
    lead.value.map(|_| format!("{}{reach} {unit}", show(lead.value)))
}

impl Home {
    /// The page, which lists at most so many engines. One that is served has a `version`.
    pub(crate) fn page(&self, most_engines: usize, version: &str) -> String {
        let engines = Engines::of(&self.cards);
        let mut sheets = vec![
            self.running(),
            self.queue(),
            self.runs(),
            self.other_pages(),
            engine_list(&engines, most_engines),
        ];
        sheets.retain(|sheet| !sheet.rows.is_empty());
        let runs = self.cards.iter().filter(|card| !card.is_only_a_page()).count();
        let mut subtitle = counted(runs, "run");
        if self.unread > 0 {
            subtitle += &format!(" so far, with {} still to read", counted(self.unread, "folder"));
        }
        if version.is_empty() && !self.running.is_empty() {
            subtitle += &format!(", as of {} UTC", date(SystemTime::now()));
        }
        page::of_overview(Overview {
            title: format!("Runs in {}", self.title),
            subtitle,
            notes: self.troubles.clone(),
            sheets,
            version: version.to_owned(),
            ..Overview::default()
        })
    }

    fn is_running(&self, folder: &OsStr) -> bool {
        self.running.iter().any(|(running, _)| running == folder)
    }

    fn card(&self, folder: &OsStr) -> Option<&Card> {
        self.cards.iter().find(|card| card.folder == folder).map(Arc::as_ref)
    }

    fn running(&self) -> Sheet {
        let row = |(folder, pace): &(OsString, Pace)| {
            let run = self.card(folder).and_then(Card::run);
            let done = (100 * pace.games / pace.expected_games.max(1)) as f64;
            let bar = Bar { low: 0.0, high: done, value: None };
            let rate = pace.games_per_second.map(|rate| rounded(60.0 * rate, 1));
            let left = pace.time_left();
            let words = left.map(|time| HumanDuration(time).to_string());
            vec![
                folder_cell(folder),
                Cell { class: "plot", bar: Some(bar), hint: format!("{done}%"), ..Cell::default() },
                Cell::figure(match pace.expected_games {
                    0 => "starting".to_owned(),
                    expected => format!("{} of {expected}", pace.games),
                }),
                Cell::figure(rate.as_deref().unwrap_or("-")),
                Cell::figure(words.as_deref().unwrap_or("-"))
                    .sorted_by(left.map(|time| time.as_secs())),
                Cell::text(pace.workers.as_deref().unwrap_or("its own machine")),
                Cell::text(run.map_or("", |run| &run.limit)),
                Cell::prose(&pace.standing),
            ]
        };
        let headings = [
            "run",
            "progress",
            "games",
            "games a minute",
            "time left",
            "workers",
            "limit",
            "so far",
        ];
        Sheet::of_rows("Running", &headings, self.running.iter().map(row))
    }

    fn queue(&self) -> Sheet {
        let (table, folders) = &self.queue;
        let column = |heading| table.columns.iter().position(|own| own == heading);
        let (Some(branch), Some(state)) = (column("branch"), column("state")) else {
            return Sheet::default();
        };
        let has_ended =
            |row: &[serde_json::Value]| row[state] != "running" && row[state] != "waiting";
        let tests = table.rows.iter().zip(folders);
        let (ended, mut shown): (Vec<_>, Vec<_>) = tests.partition(|(row, _)| has_ended(row));
        shown.extend(ended.into_iter().rev().take(MOST_ENDED_TESTS));
        let rows = shown.iter().map(|(row, _)| (*row).clone()).collect();
        let (title, columns) = ("Queue".to_owned(), table.columns.clone());
        let mut sheet = Sheet::of(&Table { title, columns, rows });
        for (row, (_, folder)) in sheet.rows.iter_mut().zip(&shown) {
            if self.card(folder).is_some() {
                row[branch].link = card::link(folder);
            }
            row[state].class = match row[state].text.as_str() {
                "passed" => "good",
                "failed" | "error" => "bad",
                "undecided" | "stopped" => "open",
                _ => "",
            };
            row.last_mut().into_iter().for_each(|cause| cause.class = "prose");
        }
        if sheet.rows.len() < folders.len() {
            sheet.part = format!("{} of {} tests", sheet.rows.len(), folders.len());
        }
        sheet
    }

    fn runs(&self) -> Sheet {
        let row = |card: &Arc<Card>| match &card.content {
            Content::Page(_) => None,
            Content::Unreadable(error) => {
                let mut row = Vec::from_iter((0..8).map(|_| Cell::default()));
                row[0] = Cell::name(&card.folder.to_string_lossy());
                row[1] = Cell { class: "bad", ..Cell::text("Unreadable") };
                row[5] = Cell::prose(error);
                Some(row)
            }
            Content::Run(run) => {
                let figures = &run.summary.figures;
                let (word, tone) = match figures.complete {
                    true => kinds::outcome(&run.summary),
                    false => ("Stopped".to_owned(), "open"),
                };
                let label = |engine: &EngineCard| match &engine.commit {
                    Some(commit) => format!("{} ({})", engine.name, short_commit(commit)),
                    None => engine.name.clone(),
                };
                Some(vec![
                    folder_cell(&card.folder),
                    Cell {
                        class: tone,
                        hint: printable(&run.summary.verdict),
                        ..Cell::text(&word)
                    },
                    Cell::figure(lead(figures).as_deref().unwrap_or("-")),
                    Cell::figure(figures.games),
                    Cell::text(&run.limit),
                    Cell { class: "names", ..Cell::text(&listed(run.playing().map(label))) },
                    Cell::text(figures.game.as_deref().unwrap_or_default()),
                    Cell::date(run.dates[1].as_deref()),
                ])
            }
        };
        let headings = ["run", "result", "lead", "games", "limit", "engines", "game", "date (UTC)"];
        let ended = self.cards.iter().filter(|card| !self.is_running(&card.folder));
        // The filter is how an old run is found, so none is left out.
        let rows = Vec::from_iter(ended.filter_map(row));
        Sheet::filtered("Runs", &headings, rows)
    }

    fn other_pages(&self) -> Sheet {
        let row = |card: &Arc<Card>| {
            let Content::Page(title) = &card.content else { return None };
            let written = card.modified.map(date);
            Some(vec![folder_cell(&card.folder), Cell::text(title), Cell::date(written.as_deref())])
        };
        let rows = self.cards.iter().filter_map(row);
        Sheet::of_rows("Lists and studies", &["folder", "has", "date (UTC)"], rows)
    }
}

fn engine_list(engines: &Engines, most: usize) -> Sheet {
    let row = |career: &Career| {
        vec![
            Cell::name(career.name).linked(career.address()),
            Cell::text(career.game),
            Cell::figure(career.version_count()),
            Cell::figure(career.run_count()),
            Cell::figure(career.games()),
            Cell::date(career.last_date()),
        ]
    };
    let headings = ["engine", "game", "versions", "runs", "games", "last run (UTC)"];
    let rows = Vec::from_iter(engines.latest().take(most).map(row));
    let part = part(engines.latest().count(), most, "engines");
    Sheet { part, ..Sheet::filtered("Engines", &headings, rows) }
}
