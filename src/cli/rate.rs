//! `joust rate`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::Args;
use joust_core::Options;
use joust_core::archive::BadRecords;
use joust_core::erased::{GameKind, Rules};
use joust_core::text::{normal_name, quoted, unknown};
use serde::Serialize;

use super::bots::name_and_options;
use crate::Registry;
use crate::cli::progress::{ProgressLine, say};
use crate::error::{Error, Result};
use crate::import::{Import, NamedColumns, Request};
use crate::plan::largest_margin;
use crate::queue::Queue;
use crate::report::prose::counted;
use crate::report::{Summary, files};
use crate::standings::{Figures, Terms};
use crate::stats::{Criterion, MOST_ELO};

/// Of names that look like one player's.
const MOST_WARNINGS: usize = 5;

/// Make one rating list from run folders and game records
#[derive(Args)]
#[command(
    after_help = "Examples:\n  joust rate logs/monday logs/tuesday --anchor base\n  joust rate games.pgn results.csv"
)]
pub(super) struct Rate {
    /// Run folders, exports, record files such as PGN, folders of them, or tables of results in CSV
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The engine that is rated 0. To give known ratings instead, repeat it with NAME=ELO [default: a single run's own, or the engine with the most games]
    #[arg(long, value_name = "ENGINE")]
    anchor: Vec<String>,
    /// Write the list as a page into this folder
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    /// Rate only this game, with any settings, as in go:size=9 [default: what the files say]
    #[arg(long)]
    game: Option<String>,
    /// Rate builds that share a name as one engine, and allow different games in one list
    #[arg(long)]
    merge: bool,
    /// What the engines are compared by [default: what their runs went by, or else the score]
    #[arg(long, ignore_case = true)]
    measure: Option<Criterion>,
    /// The least and the most points that a player can get from a game, which makes the intervals of margins exact
    #[arg(long, value_name = "LOW,HIGH", value_parser = points_range, allow_hyphen_values = true)]
    points_range: Option<[f64; 2]>,
    /// A table's headings, as in first=Red,second=Blue,result=Outcome. Other keys: winner, first_points, second_points, wins, losses, draws, games, codes [default: the usual ones]
    #[arg(long, value_name = "KEY=HEADING,...")]
    columns: Option<NamedColumns>,
    /// Refuse a bad record, rather than skip it
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    output: super::OutputFlag,
}

#[derive(Serialize)]
struct Json<'a> {
    #[serde(flatten)]
    summary: &'a Summary,
    skipped: u64,
}

impl Rate {
    pub(super) fn execute(self, registry: &Registry) -> Result<()> {
        // A pattern such as logs/* also names the pages and the queue that lie among the runs.
        let mut paths = self.paths.clone();
        paths.retain(|path| !files::is_only_a_page(path) && !Queue::is_own_file(path));
        let request = Request {
            columns: &self.columns.unwrap_or_default(),
            paths: &paths,
            game: self.game.as_ref().map(|text| game(registry, text)).transpose()?,
            merge: self.merge,
            measure: self.measure,
            points_range: self.points_range,
            bad_records: if self.strict { BadRecords::Refuse } else { BadRecords::Skip },
        };
        let import = Import::of(registry, &request)?;
        warn(&import);
        let names = || import.totals.names();
        if names().next().is_none() {
            return Err(Error::input(
                "there is no finished game between two named players to rate",
            ));
        }
        let given = match &self.anchor[..] {
            [] => import.given.clone(),
            anchors => given_ratings(anchors, &import)?,
        };
        if import.measuring.is_by_margin() && given.iter().any(|(_, elo)| *elo != 0.0) {
            return Err(Error::input(
                "known ratings are in Elo, but this list is of margins; give --anchor one name alone",
            ));
        }
        let terms = Terms { given, measuring: import.measuring, rule: import.rule };
        let mut line = ProgressLine::new(0);
        let mut show = |done: f64| line.show((100.0 * done) as u64, 100, "of the fit", "");
        let game = import.rules.as_deref().map(Rules::info);
        let mut figures = Figures::of_totals("ratings", &import.totals, terms, game, &mut show)?;
        figures.game = figures.game.or(import.game.clone());
        figures.may_have_deals = import.game.as_ref().is_some_and(|it| registry.game(it).is_err());
        let mut summary = Summary::of(figures);
        drop(line);
        summary.notes.extend(notes(&import));
        if let Some(folder) = &self.out {
            super::say_written(&files::write_ratings(&summary, &super::command_line(), folder)?);
        }
        let json = Json { summary: &summary, skipped: import.skipped.count() };
        self.output.print_as(&json, &summary)
    }
}

fn points_range(text: &str) -> Result<[f64; 2], String> {
    let ends = text
        .split_once(',')
        .and_then(|(least, most)| Some([least.trim().parse().ok()?, most.trim().parse().ok()?]));
    let ends = ends.ok_or("it takes two numbers, as in -4,4")?;
    largest_margin(ends).map(|_| ends).map_err(|reason| format!("it {reason}"))
}

/// Reads each `--anchor`. A name may itself hold `=`, so an exact name wins.
fn given_ratings(anchors: &[String], import: &Import) -> Result<Vec<(String, f64)>> {
    let names = || import.totals.names();
    let named = |text: &str| names().find(|&name| name == text || name == normal_name(text));
    let mut given: Vec<(String, f64)> = Vec::new();
    for text in anchors {
        let (name, elo) =
            text.rsplit_once('=').filter(|_| named(text).is_none()).unwrap_or((text, "0"));
        let name = named(name).ok_or_else(|| unknown("engine", name, names()))?;
        let Some(elo) = elo.trim().parse().ok().filter(|elo: &f64| elo.abs() <= MOST_ELO) else {
            return Err(Error::input(format!(
                "in --anchor {}, {} is not a rating",
                quoted(text),
                quoted(elo)
            )));
        };
        if given.iter().any(|(other, _)| other == name) {
            return Err(Error::input(format!("--anchor names {} twice", quoted(name))));
        }
        given.push((name.to_owned(), elo));
    }
    Ok(given)
}

/// A game with only the settings that are named, since records may have any others.
fn game<'a>(registry: &'a Registry, text: &str) -> Result<(&'a GameKind, Options)> {
    let (name, given) = name_and_options(text)?;
    let kind = registry.game(name)?;
    let mut settings = Options::default();
    for (name, value) in given.iter() {
        let spec = joust_core::OptionSpec::find(&kind.info().settings, name)?;
        if kind.info().conditions.contains(&&*spec.name) {
            return Err(Error::input(format!(
                "games that differ only in {} are rated together, so --game cannot select by it",
                quoted(name)
            )));
        }
        settings.set(&spec.name, spec.check(value)?);
    }
    Ok((kind, settings))
}

fn warn(import: &Import) {
    if import.skipped.count() > 0 {
        say(format_args!("warning: {}", import.skipped));
    }
    for doubt in &import.doubts {
        say(format_args!("warning: {doubt}"));
    }
    let mut spellings: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for name in import.totals.names() {
        let folded = name.to_lowercase().replace(char::is_whitespace, "");
        spellings.entry(folded.trim_end_matches('.').to_owned()).or_default().push(quoted(name));
    }
    for names in spellings.values().filter(|names| names.len() > 1).take(MOST_WARNINGS) {
        say(format_args!(
            "warning: {} look alike, but are rated as different players",
            names.join(" and ")
        ));
    }
    if import.unfinished > 0 {
        let records = counted(import.unfinished as u64, "record");
        let marks = import.placeholders.iter().filter(|name| !name.is_empty());
        let marks = Vec::from_iter(marks.take(MOST_WARNINGS).map(|name| quoted(name)));
        let marks = match marks.is_empty() {
            true => String::new(),
            false => format!("; no player is meant by {}", marks.join(" or ")),
        };
        say(format_args!(
            "note: left out {records} without a result or without two different players{marks}"
        ));
    }
}

fn notes(import: &Import) -> Vec<String> {
    let builds = import.later_builds.iter().map(|(first, later)| {
        let later: Vec<String> = later.iter().map(|name| quoted(name)).collect();
        format!(
            "{} also played with another program, other files or other options. Those builds are rated separately, as {}. \
             --merge pools them.",
            quoted(first),
            later.join(", ")
        )
    });
    let mut notes = Vec::from_iter(builds);
    let mut note = |games: usize, what: &str| {
        if games > 0 {
            notes.push(format!("{what}: {}.", counted(games as u64, "game")));
        }
    };
    note(
        import.copies,
        "Left out, as another run has played the same seeds, with games that are the same",
    );
    note(import.halves, "Left out, as the other game of the pair is missing");
    note(import.unmatched, "Left out, as no other player had the same seed");
    note(
        import.unpaired,
        "Counted one by one instead of in pairs, as the same players also have unpaired games",
    );
    note(import.uncompared, "Scored only by who won, as no other table played the same board");
    notes
}
