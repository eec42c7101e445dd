//! `report.html`: one file that needs nothing else.

use std::collections::BTreeMap;

use askama::Template;
use joust_core::erased::Rules;
use joust_core::text::printable;
use joust_core::{Chart, Findings, Options, Table};

use super::browser::Selection;
use super::sheets::Sheet;
use super::{charts, sheets, svg};
use crate::error::Result;
use crate::plan::{EngineKind, Protocol};
use crate::report::text::prose::counted;
use crate::report::text::{notes, tables};
use crate::report::{Summary, kinds};
use crate::standings::Figures;
use crate::store::{Launch, Store};
use crate::system::hash::HashedFile;

pub(crate) const FILE_NAME: &str = "report.html";
const MOST_BARS: usize = 40;
const MOST_FILES: usize = 20;
const MOST_LAUNCHES: usize = 10;

/// A longer table gets a box to filter its rows by.
const MOST_UNFILTERED: usize = 30;

/// A rating and its interval, in percent of the width of the plot.
struct Bar {
    engine: String,
    figures: String,
    low: f64,
    high: f64,
    value: Option<f64>,
}

fn bars(figures: &Figures) -> Vec<Bar> {
    let is_one_scale = figures.standings.iter().all(|standing| standing.group == 0);
    if !is_one_scale || !kinds::shows_ratings(figures) {
        return Vec::new();
    }
    let shown = figures.standings.iter().take(MOST_BARS).filter(|standing| standing.games > 0);
    let rated = || shown.clone().map(|own| (own, tables::shown_rating(figures, own)));
    let ends = rated().flat_map(|(_, elo)| [elo.low, elo.value, elo.high]).flatten();
    let (least, most) = ends.fold((f64::MAX, f64::MIN), |(least, most), end| {
        ((end - figures.one_elo).min(least), (end + figures.one_elo).max(most))
    });
    let place = |elo: f64| (3.0 + 94.0 * (elo - least) / (most - least)).round();
    let bars = rated().map(|(standing, elo)| {
        let [value, bounds] = tables::rating_cells(figures, elo);
        Bar {
            engine: standing.label(),
            figures: if elo.value.is_some() { format!("{value} ({bounds})") } else { bounds },
            low: elo.low.map_or(0.0, place),
            high: elo.high.map_or(100.0, place),
            value: elo.value.map(place),
        }
    });
    bars.collect()
}

#[derive(Default, Template)]
#[template(path = "report.html")]
struct Page {
    /// The address of the list of runs that this page belongs to.
    home: Option<String>,
    title: String,
    subtitle: String,
    verdict: String,
    /// Texts that keep their layout, each with its title.
    outputs: Vec<(String, String)>,
    running: bool,
    /// The state of the run, in a page that is served.
    version: String,
    notes: Vec<String>,
    bars: Vec<Bar>,
    charts: Vec<String>,
    sheets: Vec<Sheet>,
    games: Option<Selection>,
    launches: Vec<Launch>,
    engines: Option<Sheet>,
    file: String,
}

impl Page {
    fn of(title: &str, tables: &[Table], charts: &[Chart]) -> Self {
        let (charts, sheets) =
            (charts.iter().map(svg::svg).collect(), tables.iter().map(Sheet::of).collect());
        Self { title: printable(title), charts, sheets, ..Self::default() }
    }

    fn of_summary(summary: &Summary, games: Option<Selection>) -> Self {
        let figures = &summary.figures;
        let mut page = Self {
            verdict: printable(&summary.verdict),
            notes: notes::footnotes(summary).iter().map(|note| printable(note)).collect(),
            bars: bars(figures),
            sheets: sheets::of(figures),
            games,
            ..Self::of(&figures.name, &[], &kinds::charts(figures))
        };
        page.charts.extend(charts::margins(figures).as_ref().map(svg::histogram));
        page.sheets.iter_mut().filter(|_| page.games.is_none()).for_each(Sheet::unlink);
        page
    }

    fn of_run(summary: &Summary, store: &Store, games: Option<Selection>) -> Result<Self> {
        let figures = &summary.figures;
        let (definition, mut launches) = (&store.definition, store.launches()?);
        launches.drain(..launches.len().saturating_sub(MOST_LAUNCHES));
        Ok(Self {
            subtitle: format!(
                "{}, {}, seed {}",
                definition.game,
                counted(figures.games, "game"),
                definition.seed.0
            ),
            running: !figures.complete,
            launches,
            engines: Some(engines(store)),
            file: store.file()?,
            ..Self::of_summary(summary, games)
        })
    }
}

fn engines(store: &Store) -> Sheet {
    let definition = &store.definition;
    let mut table = Table::new("", &["engine", "is", "options", "files (SHA-256)"]);
    let mut add = |name: &str, kind: String, options: &Options, files: &BTreeMap<_, HashedFile>| {
        let hashed = files.values().take(MOST_FILES).map(|file| {
            format!("{} ({})", file.path.display(), file.sha256.get(..12).unwrap_or_default())
        });
        let set = options.iter().filter(|(_, value)| !value.to_string().is_empty());
        let options =
            set.map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(", ");
        let row = [name.to_owned(), kind, options, hashed.collect::<Vec<_>>().join(", ")];
        table.rows.push(row.map(Into::into).into());
    };
    for engine in store.engines() {
        let kind = match &engine.kind {
            EngineKind::Builtin { bot, .. } => format!("the bot {bot}"),
            EngineKind::Object { object: Some(version) } => format!("an object, version {version}"),
            EngineKind::Object { object: None } => "an object".to_owned(),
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

/// A run's page. The pairs in `wanted` are sure to be in its browser.
pub(crate) fn of_run(
    summary: &Summary,
    store: &Store,
    rules: Option<&dyn Rules>,
    wanted: &[u64],
) -> Result<String> {
    let games = Selection::of(store, rules, wanted, &summary.figures)?;
    Ok(Page::of_run(summary, store, games)?.to_string())
}

/// A run's page that follows its server.
pub(super) fn served(
    summary: &Summary,
    store: &Store,
    games: Option<Selection>,
    version: &str,
) -> Result<String> {
    let page = Page { version: version.to_owned(), ..Page::of_run(summary, store, games)? };
    Ok(page.to_string())
}

/// The verdict, ratings, charts and tables of a page, to stand within another.
#[derive(Template)]
#[template(path = "notebook.html")]
struct Fragment {
    page: Page,
}

/// A summary as a notebook shows it. It has no script, and styles nothing but itself.
pub(crate) fn for_notebook(summary: &Summary) -> String {
    Fragment { page: Page::of_summary(summary, None) }.to_string()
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
    let mut forfeits = Sheet::of(&forfeits);
    if games.is_some() {
        forfeits.link_games();
    }
    let lines = |text: String| Vec::from_iter(text.lines().map(printable)).join("\n");
    let sheets = [forfeits, Sheet::of(&results)].into_iter();
    let page = Page {
        subtitle: printable(&figures.name),
        verdict: printable(headline),
        outputs: outputs.into_iter().map(|(title, text)| (title, lines(text))).collect(),
        running: !figures.complete,
        sheets: sheets.filter(|sheet| !sheet.rows.is_empty()).collect(),
        games,
        ..Page::of(engine, &[], &[])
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
        ..Page::of_summary(summary, None)
    };
    page.to_string()
}

/// The page of a study or another tool. Its first note is its verdict.
pub(crate) fn of_findings(title: &str, about: &str, command: &str, findings: &Findings) -> String {
    let mut notes =
        findings.notes.iter().map(|note| note.lines().map(printable).collect::<Vec<_>>().join(" "));
    let page = Page {
        subtitle: about.to_owned(),
        verdict: notes.next().unwrap_or_default(),
        notes: notes.collect(),
        launches: vec![launch(command)],
        ..Page::of(title, &findings.tables, &findings.charts)
    };
    page.to_string()
}
