//! The page of an engine: what it was in each run of a folder, and how it did.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::card::{self, Card, EngineCard, RunCard};
use super::page::{self, Overview};
use super::sheets::{self, Cell, Sheet};
use super::{INDEX_NAME, lineage};
use crate::plan::split_version;
use crate::report::kinds;
use crate::report::text::prose::{counted, hundredths, interval, percent, short_commit, signed};
use crate::report::text::tables::{self, elo_interval};
use crate::standings::{Pairing, Standing};
use crate::stats::Estimate;
use crate::system::hash::short_hash;

/// The folder of the engines' pages, beside the home.
pub(crate) const ENGINES_FOLDER: &str = "index-engines";

/// An engine's part in one run.
pub(super) struct Appearance<'a> {
    pub(super) card: &'a Card,
    pub(super) run: &'a RunCard,
    pub(super) engine: &'a EngineCard,
    /// Its builds are numbered from 1, in the order in which they first played.
    pub(super) version: usize,
}

/// All that had one name in the runs of one game.
pub(crate) struct Career<'a> {
    pub(super) game: &'a str,
    pub(super) name: &'a str,
    /// The oldest first.
    pub(super) appearances: Vec<Appearance<'a>>,
    versions: HashMap<&'a str, usize>,
}

/// The engines of a folder.
pub(crate) struct Engines<'a> {
    /// The oldest first.
    runs: Vec<&'a RunCard>,
    /// The one that played last comes first.
    careers: Vec<Career<'a>>,
}

fn file_name(game: &str, entrant: &str) -> String {
    format!("{}.html", short_hash(&format!("{game}\n{}", split_version(entrant).0), 16))
}

impl<'a> Engines<'a> {
    /// The cards are in the order of [`Card::sort`].
    pub(crate) fn of(cards: &'a [Arc<Card>]) -> Self {
        let runs = cards.iter().rev().filter_map(|card| Some((&**card, card.run()?)));
        let mut runs = Vec::from_iter(runs);
        runs.sort_by_key(|(_, run)| &run.dates[0]);
        let mut careers: HashMap<[&str; 2], Career> = HashMap::new();
        for &(card, run) in &runs {
            let game = run.summary.figures.game.as_deref().unwrap_or_default();
            let mut engines = Vec::from_iter(&run.engines);
            engines.sort_by_key(|engine| split_version(&engine.name).1);
            for engine in engines {
                let (name, _) = split_version(&engine.name);
                let career = careers.entry([game, name]).or_insert_with(|| Career {
                    game,
                    name,
                    appearances: Vec::new(),
                    versions: HashMap::new(),
                });
                let next = career.versions.len() + 1;
                let version = *career.versions.entry(&engine.build).or_insert(next);
                career.appearances.push(Appearance { card, run, engine, version });
            }
        }
        let mut careers = Vec::from_iter(careers.into_values());
        careers.sort_by_cached_key(|it| (std::cmp::Reverse(it.last_date()), it.game, it.name));
        Self { runs: runs.into_iter().map(|(_, run)| run).collect(), careers }
    }

    pub(crate) fn latest(&self) -> impl Iterator<Item = &Career<'a>> {
        self.careers.iter()
    }

    /// The page of an engine. It links to those opponents whose files it `finds`.
    pub(crate) fn page(&self, career: &Career, finds: impl Fn(&str) -> bool) -> String {
        let counts = [
            counted(career.version_count(), "version"),
            counted(career.run_count(), "run"),
            counted(career.games(), "game"),
        ];
        let (plots, mut sheets) = lineage::of(career, &self.runs);
        sheets.extend([career.versions(), career.opponents(finds)]);
        sheets.retain(|sheet| !sheet.rows.is_empty());
        page::of_overview(Overview {
            home: Some(format!("../{INDEX_NAME}")),
            title: career.name.to_owned(),
            subtitle: format!("{}, {}", career.game, counts.join(", ")),
            plots,
            sheets,
            ..Overview::default()
        })
    }
}

impl<'a> Appearance<'a> {
    fn standing(&self) -> Option<&'a Standing> {
        let figures = &self.run.summary.figures;
        let mut all = figures.standings.iter().chain(&figures.withdrawn);
        all.find(|own| own.engine == self.engine.name)
    }

    /// The name of its run, which leads to this view of the run's games.
    pub(super) fn run_cell(&self, view: &[(&str, &str)]) -> Cell {
        let view = if view.is_empty() { String::new() } else { sheets::link(view) };
        let link = format!("../{}{view}", card::link(&self.card.folder));
        Cell::text(&self.card.folder.to_string_lossy()).linked(link)
    }

    /// Its rating in the run's own list, and what that is measured from.
    fn rating(&self) -> Option<String> {
        let figures = &self.run.summary.figures;
        let standing = self.standing().filter(|own| own.withdrawn.is_none() && own.games > 0)?;
        if !kinds::shows_ratings(figures) {
            return None;
        }
        let unit = tables::rating_unit(figures);
        let (rating, zero) = match (&figures.anchor, &figures.pairings[..]) {
            _ if tables::shows_own_means(figures) => {
                (tables::shown_rating(figures, standing), None)
            }
            (None, [only]) => {
                let own = Meeting::of(only, &standing.engine)?;
                (own.lead(figures.measuring.is_by_margin()), Some(own.opponent))
            }
            _ => {
                let anchor = figures.groups.get(standing.group)?.anchor?;
                let is_given = figures.given.iter().any(|(_, elo)| *elo != 0.0);
                (standing.rating, (!is_given).then(|| figures.names[anchor].as_str()))
            }
        };
        let [value, bounds] = tables::rating_cells(figures, rating);
        let against = zero.map(|zero| format!(" against {zero}")).unwrap_or_default();
        Some(match rating.value {
            Some(_) if zero == Some(&standing.engine) => "the anchor".to_owned(),
            Some(_) => format!("{value} {unit} ({bounds}){against}"),
            None if rating.low.or(rating.high).is_some() => format!("{bounds} {unit}{against}"),
            None => return None,
        })
    }
}

/// A pairing from the side of one of its engines.
struct Meeting<'a> {
    pairing: &'a Pairing,
    is_first: bool,
    opponent: &'a str,
}

impl<'a> Meeting<'a> {
    fn of(pairing: &'a Pairing, engine: &str) -> Option<Self> {
        let own = pairing.engines.iter().position(|name| name == engine)?;
        Some(Self { pairing, is_first: own == 0, opponent: &pairing.engines[1 - own] })
    }

    fn lead(&self, is_by_margin: bool) -> Estimate {
        let lead =
            if is_by_margin { self.pairing.margin_estimate() } else { self.pairing.elo_estimate() };
        if self.is_first {
            return lead;
        }
        let [value, low, high] = [lead.value, lead.high, lead.low].map(|it| Some(-it?));
        Estimate { value, low, high }
    }

    fn cells(&self, is_by_margin: bool) -> [Cell; 4] {
        let Pairing { mut wins, draws, mut losses, mut score, .. } = *self.pairing;
        if !self.is_first {
            std::mem::swap(&mut wins, &mut losses);
            score = score.map(|score| 1.0 - score);
        }
        let lead = self.lead(is_by_margin);
        let (value, bounds) = match is_by_margin {
            true => (hundredths(lead.value) + " margin", interval(lead.low, lead.high, hundredths)),
            false => (signed(lead.value) + " Elo", elo_interval(lead.low, lead.high)),
        };
        let value = lead.value.map_or("-".to_owned(), |_| value);
        [format!("{wins}-{draws}-{losses}"), percent(score), value, bounds].map(Cell::figure)
    }
}

impl<'a> Career<'a> {
    /// Of its page, in [`ENGINES_FOLDER`].
    pub(crate) fn file_name(&self) -> String {
        file_name(self.game, self.name)
    }

    /// Of its page, from the home.
    pub(crate) fn address(&self) -> String {
        format!("{ENGINES_FOLDER}/{}", self.file_name())
    }

    pub(super) fn version_count(&self) -> usize {
        self.versions.len()
    }

    pub(super) fn run_count(&self) -> usize {
        HashSet::<_>::from_iter(self.appearances.iter().map(|own| &own.card.folder)).len()
    }

    pub(super) fn games(&self) -> u64 {
        self.appearances.iter().filter_map(Appearance::standing).map(|own| own.games).sum()
    }

    pub(super) fn last_date(&self) -> Option<&'a str> {
        self.appearances.iter().filter_map(|own| own.run.dates[1].as_deref()).max()
    }

    fn versions(&self) -> Sheet {
        let row = |own: &Appearance| {
            vec![
                Cell::figure(own.version),
                own.run_cell(&[]),
                Cell::date(own.run.dates[0].as_deref()),
                Cell::text(own.engine.commit.as_deref().map_or("-", short_commit)),
                Cell { class: "names", ..Cell::text(&own.engine.options) },
                Cell::text(&own.engine.limit),
                Cell::figure(own.standing().map_or("-".to_owned(), |it| it.games.to_string())),
                Cell::text(own.rating().as_deref().unwrap_or("-")),
            ]
        };
        let headings =
            ["version", "run", "date (UTC)", "commit", "options", "limit", "games", "in that run"];
        Sheet::of_rows("Versions", &headings, self.appearances.iter().rev().map(row))
    }

    fn opponents(&self, finds: impl Fn(&str) -> bool) -> Sheet {
        let row = |(own, meeting): (&Appearance, Meeting)| {
            let mut opponent = Cell::name(meeting.opponent);
            let file = file_name(self.game, meeting.opponent);
            // A tuner's candidates are no engines, and have no page.
            if finds(&file) {
                opponent.link = file;
            }
            let view = [("engine", &*own.engine.name), ("opponent", meeting.opponent)];
            let mut row = vec![opponent, Cell::figure(own.version), own.run_cell(&view)];
            row.extend(meeting.cells(own.run.summary.figures.measuring.is_by_margin()));
            row
        };
        let meetings = self.appearances.iter().rev().flat_map(|own| {
            let pairings = own.run.summary.figures.pairings.iter();
            // Challengers of one field never met.
            let met = pairings.filter(|pairing| !pairing.are_challengers);
            met.filter_map(move |pairing| Some((own, Meeting::of(pairing, &own.engine.name)?)))
        });
        let headings = ["opponent", "version", "run", "W-D-L", "score", "lead", "95% interval"];
        Sheet::of_rows("Opponents", &headings, meetings.map(row))
    }
}
