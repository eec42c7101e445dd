//! `report.html`: one file that needs nothing else.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::SystemTime;

use askama::Template;
use joust_core::erased::Rules;
use joust_core::text::printable;
use joust_core::{Findings, Options, Table};

use super::browser::Selection;
use super::headline::Headline;
use super::kept::{Kept, run_id};
use super::sheets::Sheet;
use super::svg::{self, Plot};
use super::{charts, sheets};
use crate::error::Result;
use crate::plan::{Definition, EngineKind, Protocol};
use crate::report::text::prose::counted;
use crate::report::text::{notes, tables};
use crate::report::{Summary, kinds};
use crate::standings::Figures;
use crate::store::{Launch, Store};
use crate::system::hash::HashedFile;

pub(crate) const FILE_NAME: &str = "report.html";
const MOST_FILES: usize = 20;
const MOST_LAUNCHES: usize = 10;

/// A longer table gets a box to filter its rows by.
const MOST_UNFILTERED: usize = 30;

/// The charts and tables that stand before the games, or those after them.
#[derive(Default)]
struct Part {
    charts: Vec<String>,
    sheets: Vec<Sheet>,
}

#[derive(Default, Template)]
#[template(path = "report.html")]
struct Page {
    /// The address of the list of runs that this page belongs to.
    home: Option<String>,
    title: String,
    subtitle: String,
    /// `running`, `stopped` or `unfinished`, and nothing for what is finished.
    state: &'static str,
    /// When a running run's page was saved, in seconds since 1970.
    saved: Option<u64>,
    /// The run's id, by which an open page notices that another is served.
    run: String,
    /// The state of the run, in a page that is served.
    version: String,
    headline: Headline,
    notes: Vec<String>,
    /// Texts that keep their layout, each with its title.
    outputs: Vec<(String, String)>,
    results: Part,
    games: Option<Selection>,
    details: Part,
    launches: Vec<Launch>,
    /// Says so if earlier launches are left out.
    launches_shown: String,
    engines: Option<Sheet>,
    file: String,
}

impl Page {
    fn parts(&self) -> [&Part; 2] {
        [&self.results, &self.details]
    }

    fn of_summary(
        summary: &Summary,
        definition: Option<&Definition>,
        games: Option<Selection>,
    ) -> Self {
        let figures = &summary.figures;
        let mut plots = kinds::charts(figures);
        plots.extend(charts::margins(figures));
        let mut details = Part { charts: svg::draw(&plots), sheets: sheets::of(figures) };
        if games.is_none() {
            details.sheets.iter_mut().for_each(Sheet::unlink);
        }
        // A match has all its result in its headline. Any other run has it in its first table.
        let mut results = Part::default();
        if !tables::is_match(figures) && !details.sheets.is_empty() {
            results.sheets.push(details.sheets.remove(0));
        }
        if kinds::leads_with_charts(figures) {
            results.charts.append(&mut details.charts);
        }
        Self {
            title: printable(&figures.name),
            headline: Headline::of(summary, definition),
            notes: notes::footnotes(summary).iter().map(|note| printable(note)).collect(),
            results,
            games,
            details,
            ..Self::default()
        }
    }

    fn of_run(
        summary: &Summary,
        store: &Store,
        games: Option<Selection>,
        is_running: bool,
    ) -> Result<Self> {
        let figures = &summary.figures;
        let definition = &store.definition;
        let mut launches = store.launches()?;
        let mut launches_shown = String::new();
        if launches.len() > MOST_LAUNCHES {
            launches_shown = format!("the last {MOST_LAUNCHES} of {} launches", launches.len());
            launches.drain(..launches.len() - MOST_LAUNCHES);
        }
        Ok(Self {
            subtitle: format!(
                "{}, {}, seed {}",
                definition.game,
                counted(figures.games, "game"),
                definition.seed.0
            ),
            state: match is_running {
                _ if figures.complete => "",
                true => "running",
                false => "stopped",
            },
            run: run_id(store),
            launches,
            launches_shown,
            engines: Some(engines(store)),
            file: store.file()?,
            ..Self::of_summary(summary, Some(definition), games)
        })
    }
}

/// The options that have a value, as `name=value`.
pub(super) fn options(options: &Options) -> String {
    let set = options.iter().filter(|(_, value)| !value.to_string().is_empty());
    Vec::from_iter(set.map(|(name, value)| format!("{name}={value}"))).join(", ")
}

fn engines(store: &Store) -> Sheet {
    let definition = &store.definition;
    let mut table = Table::new("", &["engine", "is", "options", "files (SHA-256)"]);
    let mut add = |name: &str, kind: String, options: &Options, files: &BTreeMap<_, HashedFile>| {
        let hashed = files.values().take(MOST_FILES).map(|file| {
            format!("{} ({})", file.path.display(), file.sha256.get(..12).unwrap_or_default())
        });
        let mut hashed = Vec::from_iter(hashed).join(", ");
        if files.len() > MOST_FILES {
            hashed += &format!(" ({})", sheets::part(files.len(), MOST_FILES, "files"));
        }
        let row = [name.to_owned(), kind, self::options(options), hashed];
        table.rows.push(row.map(Into::into).into());
    };
    for engine in store.engines() {
        let kind = match &engine.kind {
            EngineKind::Builtin { bot, .. } => format!("the bot {bot}"),
            EngineKind::Object { object: Some(version), .. } => {
                format!("an object, version {version}")
            }
            EngineKind::Object { object: None, .. } => "an object".to_owned(),
            EngineKind::Outside(program) => {
                let commit = engine.build().map(|build| format!(", at commit {}", build.commit));
                let protocol = program.protocol.name();
                let kind = match program.protocol {
                    Protocol::Plain => "a program that the referee starts".to_owned(),
                    _ => format!("{} over {protocol}", program.identity),
                };
                kind + &commit.unwrap_or_default()
            }
        };
        add(&engine.name, kind, &engine.options, &engine.files);
    }
    if let Some(files) = definition.rules_files() {
        add(&definition.game, "the rules".to_owned(), &definition.settings, files);
    }
    Sheet::of(&table)
}

/// A run's page, to be saved. The `kept` pairs are sure to be in its browser.
pub(crate) fn of_run(
    summary: &Summary,
    store: &Store,
    rules: Option<&dyn Rules>,
    kept: Kept,
    is_running: bool,
) -> Result<String> {
    let games = Selection::of(store, rules, kept, &summary.figures)?;
    let mut page = Page::of_run(summary, store, games, is_running)?;
    if page.state == "running" {
        page.saved = SystemTime::UNIX_EPOCH.elapsed().ok().map(|time| time.as_secs());
    }
    Ok(page.to_string())
}

/// A run's page that follows its server.
pub(super) fn served(
    summary: &Summary,
    store: &Store,
    games: Option<Selection>,
    version: &str,
    home: Option<String>,
    is_running: bool,
) -> Result<String> {
    let page = Page::of_run(summary, store, games, is_running)?;
    Ok(Page { version: version.to_owned(), home, ..page }.to_string())
}

/// What a page about several runs shows.
#[derive(Default)]
pub(super) struct Overview {
    /// The address of the home, unless this is the home.
    pub(super) home: Option<String>,
    pub(super) title: String,
    pub(super) subtitle: String,
    pub(super) notes: Vec<String>,
    pub(super) plots: Vec<Plot>,
    pub(super) sheets: Vec<Sheet>,
    /// The state of the folder, in a page that follows its server.
    pub(super) version: String,
}

pub(super) fn of_overview(overview: Overview) -> String {
    let Overview { home, title, subtitle, notes, plots, sheets, version } = overview;
    let page = Page {
        home,
        title: printable(&title),
        subtitle: printable(&subtitle),
        notes,
        results: Part { charts: svg::draw(&plots), sheets },
        version,
        ..Page::default()
    };
    page.to_string()
}

/// Stands in for the page of a folder that is still being read, and then gives way to it.
pub(crate) fn waiting_page(folder: &Path, home: Option<String>) -> String {
    let page = Page {
        home,
        title: printable(&folder.file_name().unwrap_or(folder.as_os_str()).to_string_lossy()),
        subtitle: "The page will appear as soon as the games are read.".to_owned(),
        state: "reading",
        ..Page::default()
    };
    page.to_string()
}

/// The verdict, ratings, charts and tables of a page, to stand within another.
#[derive(Template)]
#[template(path = "notebook.html")]
struct Fragment {
    page: Page,
}

/// A summary as a notebook shows it. It has no script, and styles nothing but itself.
pub(crate) fn for_notebook(summary: &Summary) -> String {
    Fragment { page: Page::of_summary(summary, None, None) }.to_string()
}

/// What an entrant is told.
pub(crate) struct Feedback<'a> {
    pub(crate) headline: &'a str,
    /// Tracebacks and the like, each with its title.
    pub(crate) outputs: Vec<(String, String)>,
    /// Each row begins with one of the `games`.
    pub(crate) forfeits: Table,
    pub(crate) results: Table,
    pub(crate) games: Option<Selection>,
}

/// A page to hand to an entrant.
pub(crate) fn of_entrant(engine: &str, figures: &Figures, feedback: Feedback) -> String {
    let Feedback { headline, outputs, forfeits, results, games } = feedback;
    let own = figures.standings.iter().chain(&figures.withdrawn).find(|own| own.engine == engine);
    let all: u64 = own.iter().flat_map(|own| own.forfeits.values()).sum();
    let mut forfeits = Sheet::of(&forfeits);
    forfeits.part = sheets::part(all as usize, forfeits.rows.len(), "forfeits");
    if games.is_some() {
        forfeits.link_games();
    }
    let lines = |text: String| Vec::from_iter(text.lines().map(printable)).join("\n");
    let mut sheets = vec![forfeits, Sheet::of(&results)];
    sheets.retain(|sheet| !sheet.rows.is_empty());
    let page = Page {
        title: printable(engine),
        subtitle: printable(&figures.name),
        state: if figures.complete { "" } else { "unfinished" },
        headline: Headline::saying(headline),
        outputs: outputs.into_iter().map(|(title, text)| (title, lines(text))).collect(),
        results: Part { charts: Vec::new(), sheets },
        games,
        ..Page::default()
    };
    page.to_string()
}

fn launch(command: &str) -> Launch {
    Launch {
        started: String::new(),
        version: crate::VERSION.to_owned(),
        command: command.to_owned(),
    }
}

/// The page of a rating list.
pub(crate) fn of_ratings(summary: &Summary, command: &str) -> String {
    let figures = &summary.figures;
    let page = Page {
        subtitle: figures.game.iter().map(|game| format!("{game}, ")).collect::<String>()
            + &counted(figures.games, "game"),
        launches: vec![launch(command)],
        ..Page::of_summary(summary, None, None)
    };
    page.to_string()
}

/// The page of a study or another tool. Its first note is its verdict.
pub(crate) fn of_findings(title: &str, about: &str, command: &str, findings: &Findings) -> String {
    let mut notes =
        findings.notes.iter().map(|note| note.lines().map(printable).collect::<Vec<_>>().join(" "));
    let plots = Vec::from_iter(findings.charts.iter().cloned().map(Plot::from));
    let sheets = findings.tables.iter().map(Sheet::of).collect();
    let page = Page {
        title: printable(title),
        subtitle: about.to_owned(),
        headline: Headline::saying(&notes.next().unwrap_or_default()),
        notes: notes.collect(),
        results: Part { charts: svg::draw(&plots), sheets },
        launches: vec![launch(command)],
        ..Page::default()
    };
    page.to_string()
}
