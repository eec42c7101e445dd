//! Tables as a page shows them: with shades, and with links to the games behind a figure.

use std::collections::HashMap;

use joust_core::Table;
use joust_core::text::printable;

use crate::report::kinds;
use crate::report::text::prose::{counted, percent};
use crate::report::text::tables::{self, Medium};
use crate::report::text::terminal::{cell, is_numeric};
use crate::standings::{Figures, Pairing, Standing};

pub(crate) const MOST_ROWS: usize = 2000;
const MOST_IN_CROSSTABLE: usize = 100;
/// A larger crosstable has whole percentages, so that more of it is in view.
const MOST_WITH_DECIMALS: usize = 12;

#[derive(Default)]
pub(super) struct Cell {
    pub(super) text: String,
    /// `figure` lines up on the right, and `name` stays in view.
    pub(super) class: &'static str,
    pub(super) style: String,
    pub(super) link: String,
    pub(super) hint: String,
    pub(super) bar: Option<Bar>,
    /// What it sorts by, if not by its text.
    pub(super) sort_key: Option<u64>,
}

/// A rating and its interval, in percent of the width of a cell.
pub(super) struct Bar {
    pub(super) low: f64,
    pub(super) high: f64,
    pub(super) value: Option<f64>,
}

#[derive(Default)]
pub(super) struct Sheet {
    pub(super) title: String,
    pub(super) class: &'static str,
    /// How much of the whole it has, such as `8 of 20 rows`, if that is not all.
    pub(super) part: String,
    pub(super) remark: String,
    /// Whether it has a box to filter its rows by even if they are few.
    pub(super) has_filter: bool,
    pub(super) headings: Vec<Cell>,
    pub(super) rows: Vec<Vec<Cell>>,
}

/// The address of a view of the game browser.
pub(super) fn link(view: &[(&str, &str)]) -> String {
    format!("#{}", form_urlencoded::Serializer::new(String::new()).extend_pairs(view).finish())
}

fn shade(score: f64) -> String {
    let colour = if score < 0.5 { "second" } else { "first" };
    format!(
        "background:color-mix(in srgb,var(--{colour}) {:.0}%,transparent)",
        110.0 * (score - 0.5).abs()
    )
}

/// Such as `the first 8 of 20 rows`, or nothing if all are shown.
pub(super) fn part(all: usize, most: usize, things: &str) -> String {
    if all > most { format!("the first {most} of {all} {things}") } else { String::new() }
}

/// A game's name, which `12.1` would not be among scores.
fn game_name(id: &str) -> String {
    format!("pair {}", id.replace('.', ", game "))
}

impl Sheet {
    pub(crate) fn of(table: &Table) -> Self {
        let names = table.columns.iter().position(|heading| heading == "engine");
        let class = |column| match Some(column) == names {
            true => "name",
            false if is_numeric(table, column) => "figure",
            false => "",
        };
        let classes: Vec<&'static str> = (0..table.columns.len()).map(class).collect();
        let cells = |texts: Vec<String>| -> Vec<Cell> {
            let classed = texts.into_iter().zip(&classes);
            classed.map(|(text, &class)| Cell { text, class, ..Cell::default() }).collect()
        };
        let rows = table.rows.iter().take(MOST_ROWS);
        Self {
            title: printable(&table.title),
            part: part(table.rows.len(), MOST_ROWS, "rows"),
            headings: cells(table.columns.iter().map(|heading| printable(heading)).collect()),
            rows: rows.map(|row| cells(row.iter().map(cell).collect())).collect(),
            ..Self::default()
        }
    }

    /// Its name in an address.
    pub(crate) fn anchor(&self) -> String {
        let pieces = self.title.split(|letter: char| !letter.is_alphanumeric());
        let words = pieces.filter(|word| !word.is_empty());
        format!("table-{}", words.collect::<Vec<_>>().join("-").to_lowercase())
    }

    /// Gives the first cell of each row a link.
    fn link_rows(&mut self, links: impl Iterator<Item = String>) {
        self.rows.iter_mut().zip(links).for_each(|(row, link)| row[0].link = link);
    }

    /// Links each row to the game whose id is in its first cell.
    pub(super) fn link_games(&mut self) {
        self.headings.iter_mut().take(1).for_each(|heading| heading.class = "");
        for row in &mut self.rows {
            let (text, link) = (game_name(&row[0].text), link(&[("game", &row[0].text)]));
            row[0] = Cell { text, link, ..Cell::default() };
        }
    }

    /// Links each engine's name to its games, unless it leads elsewhere.
    fn link_engines(&mut self, figures: &Figures) {
        let engines: HashMap<String, &String> =
            figures.standings.iter().map(|own| (printable(&own.label()), &own.engine)).collect();
        for cell in self.rows.iter_mut().flatten().filter(|cell| cell.class == "name") {
            if let (Some(engine), "") = (engines.get(&cell.text), cell.link.as_str()) {
                cell.link = link(&[("engine", engine)]);
            }
        }
    }

    /// Draws the ratings of the standings beside their intervals, if they are all on one scale.
    fn add_bars(&mut self, figures: &Figures) {
        let is_one_scale = figures.standings.iter().all(|standing| standing.group == 0);
        let interval = self.headings.iter().position(|heading| heading.text == "95% interval");
        let (Some(column), true) = (interval, is_one_scale && kinds::shows_ratings(figures)) else {
            return;
        };
        let rating = |own: &Standing| (own.games > 0).then(|| tables::shown_rating(figures, own));
        let ratings = Vec::from_iter(figures.standings.iter().map(rating));
        let ends = ratings.iter().flatten().flat_map(|it| [it.low, it.value, it.high]).flatten();
        let (least, most) = ends.fold((f64::MAX, f64::MIN), |(least, most), end| {
            ((end - figures.one_elo).min(least), (end + figures.one_elo).max(most))
        });
        let place = |elo: f64| (3.0 + 94.0 * (elo - least) / (most - least)).round();
        self.headings.insert(column + 1, Cell { class: "plot", ..Cell::default() });
        for (row, rating) in self.rows.iter_mut().zip(&ratings) {
            let bar = rating.map(|elo| Bar {
                low: elo.low.map_or(0.0, place),
                high: elo.high.map_or(100.0, place),
                value: elo.value.map(place),
            });
            row.insert(column + 1, Cell { class: "plot", bar, ..Cell::default() });
        }
    }

    pub(super) fn unlink(&mut self) {
        self.rows.iter_mut().flatten().for_each(|cell| cell.link.clear());
    }
}

pub(super) fn of(figures: &Figures) -> Vec<Sheet> {
    let sheet = |table: &Table| {
        let mut sheet = Sheet::of(table);
        match &*table.title {
            tables::CROSSTABLE => return crosstable(figures),
            tables::PAIRINGS => {
                let pairings = figures.pairings.iter().map(|pairing| &pairing.engines);
                sheet.link_rows(
                    pairings.map(|[one, other]| link(&[("engine", one), ("opponent", other)])),
                );
                sheet.part = part(figures.pairings.len(), MOST_ROWS, "pairings");
            }
            tables::MARGINS if figures.pairings.len() > MOST_ROWS => {
                sheet.part = part(figures.pairings.len(), MOST_ROWS, "pairings");
            }
            tables::STANDINGS => sheet.add_bars(figures),
            tables::COLLAPSES => {
                sheet.link_games();
                for (row, stored) in sheet.rows.iter_mut().zip(&figures.run.collapses) {
                    row[0].link += &format!("&move={}", stored.collapse.ply);
                }
                let games = counted(figures.games, "game");
                sheet.part = format!("the deepest falls, in {} of {games}", sheet.rows.len());
            }
            title => {
                if let Some(remark) = kinds::remark(figures, title) {
                    sheet.remark = printable(&remark);
                }
                if let Some(part) = kinds::left_out(figures, title) {
                    sheet.part = printable(&part);
                }
            }
        }
        sheet.link_engines(figures);
        sheet.remark.insert_str(0, tables::legend(&table.title));
        sheet
    };
    kinds::tables(figures, Medium::Page).iter().map(sheet).collect()
}

fn crosstable(figures: &Figures) -> Sheet {
    let engines = &figures.standings[..figures.standings.len().min(MOST_IN_CROSSTABLE)];
    let places: HashMap<&String, usize> =
        engines.iter().map(|standing| &standing.engine).zip(0..).collect();
    let mut rows: Vec<Vec<Cell>> = Vec::new();
    let name = |(rank, standing): (usize, &Standing)| {
        let text = printable(&format!("{rank}. {}", standing.label()));
        Cell { hint: text.clone(), text, ..Cell::default() }
    };
    for (rank, standing) in (1..).zip(engines) {
        let own = Cell {
            class: "name",
            link: link(&[("engine", &standing.engine)]),
            ..name((rank, standing))
        };
        rows.push(std::iter::once(own).chain(engines.iter().map(|_| Cell::default())).collect());
    }
    for Pairing { engines: [first, second], score, wins, draws, losses, .. } in &figures.pairings {
        let (Some(&one), Some(&other), Some(score)) =
            (places.get(first), places.get(second), *score)
        else {
            continue;
        };
        let result = |own: &str, opponent: &str, score: f64, [wins, losses]: [&u64; 2]| Cell {
            text: if engines.len() > MOST_WITH_DECIMALS {
                format!("{:.0}", 100.0 * score)
            } else {
                percent(Some(score))
            },
            class: "figure",
            style: shade(score),
            link: link(&[("engine", own), ("opponent", opponent)]),
            hint: printable(&format!("{own} against {opponent}: {wins}-{draws}-{losses}")),
            ..Cell::default()
        };
        rows[one][other + 1] = result(first, second, score, [wins, losses]);
        rows[other][one + 1] = result(second, first, 1.0 - score, [losses, wins]);
    }
    let corner = Cell { text: "score in %".to_owned(), class: "name", ..Cell::default() };
    Sheet {
        title: tables::CROSSTABLE.to_owned(),
        class: "crosstable",
        part: part(figures.standings.len(), MOST_IN_CROSSTABLE, "engines"),
        headings: std::iter::once(corner).chain((1..).zip(engines).map(name)).collect(),
        rows,
        ..Sheet::default()
    }
}
