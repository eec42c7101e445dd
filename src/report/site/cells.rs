//! Tables that are put together cell by cell, for the pages of a folder.

use std::fmt::Display;

use joust_core::text::printable;

use super::card::minute;
use super::sheets::{Cell, MOST_ROWS, Sheet, part};

impl Cell {
    pub(super) fn text(text: &str) -> Self {
        Self { text: printable(text), ..Self::default() }
    }

    pub(super) fn name(text: &str) -> Self {
        Self { class: "name", ..Self::text(text) }
    }

    /// A text that may take several lines.
    pub(super) fn prose(text: &str) -> Self {
        Self { class: "prose", ..Self::text(text) }
    }

    pub(super) fn figure(figure: impl Display) -> Self {
        Self { text: figure.to_string(), class: "figure", ..Self::default() }
    }

    pub(super) fn date(date: Option<&str>) -> Self {
        Self::text(&minute(date))
    }

    pub(super) fn linked(self, link: String) -> Self {
        Self { link, ..self }
    }

    pub(super) fn sorted_by(self, key: Option<u64>) -> Self {
        Self { sort_key: key, ..self }
    }
}

impl Sheet {
    /// A table of all these rows, with a box to filter them by.
    pub(super) fn filtered(title: &str, headings: &[&str], rows: Vec<Vec<Cell>>) -> Self {
        Self { has_filter: true, ..Self::whole(title, headings, rows) }
    }

    /// A table of as many of these rows as a page shows.
    pub(super) fn of_rows(
        title: &str,
        headings: &[&str],
        mut rows: impl Iterator<Item = Vec<Cell>>,
    ) -> Self {
        let shown = Vec::from_iter(rows.by_ref().take(MOST_ROWS));
        let part = part(shown.len() + rows.count(), MOST_ROWS, "rows");
        Self { part, ..Self::whole(title, headings, shown) }
    }

    fn whole(title: &str, headings: &[&str], rows: Vec<Vec<Cell>>) -> Self {
        let heading = |(column, text): (usize, &&str)| {
            let class = rows.first().map(|row| row[column].class);
            let class = class.filter(|class| ["name", "figure"].contains(class));
            Cell { class: class.unwrap_or_default(), ..Cell::text(text) }
        };
        let headings = headings.iter().enumerate().map(heading).collect();
        Self { title: title.to_owned(), headings, rows, ..Self::default() }
    }
}
