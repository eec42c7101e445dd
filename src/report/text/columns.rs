//! Tables that are written a column at a time, so that each heading stands beside its figure.

use joust_core::Table;
use serde_json::Value;

/// A table with a row for each of some items.
pub(crate) struct Columns<Item> {
    items: Vec<Item>,
    table: Table,
}

impl<Item: Copy> Columns<Item> {
    pub(crate) fn new(title: &str, items: impl IntoIterator<Item = Item>) -> Self {
        let items = Vec::from_iter(items);
        let table = Table { rows: vec![Vec::new(); items.len()], ..Table::new(title, &[]) };
        Self { items, table }
    }

    /// Adds a column that numbers the rows from 1.
    pub(crate) fn ranked(self) -> Self {
        let ranks = 1..=self.items.len();
        self.with_ranks(ranks.map(Some))
    }

    pub(crate) fn with_ranks(self, ranks: impl IntoIterator<Item = Option<usize>>) -> Self {
        let cell = |rank: Option<usize>| rank.map_or(String::new(), |rank| rank.to_string()).into();
        self.with_cells("#", ranks.into_iter().map(cell).collect())
    }

    /// Adds a column of text.
    pub(crate) fn text<T: ToString>(self, heading: &str, cell: impl Fn(Item) -> T) -> Self {
        self.optional(heading, |item| Some(cell(item)))
    }

    /// Adds a column of text, unless it would be blank in every row.
    pub(crate) fn optional<T: ToString>(
        self,
        heading: &str,
        cell: impl Fn(Item) -> Option<T>,
    ) -> Self {
        let text = |item| cell(item).map_or(String::new(), |cell| cell.to_string());
        if self.items.iter().all(|&item| text(item).is_empty()) {
            return self;
        }
        self.value(heading, text)
    }

    /// Adds a column whose cells keep their types, as a file for other programs needs.
    pub(crate) fn value<T: Into<Value>>(self, heading: &str, cell: impl Fn(Item) -> T) -> Self {
        let cells = self.items.iter().map(|&item| cell(item).into()).collect();
        self.with_cells(heading, cells)
    }

    fn with_cells(mut self, heading: &str, cells: Vec<Value>) -> Self {
        self.table.columns.push(heading.to_owned());
        for (row, cell) in self.table.rows.iter_mut().zip(cells) {
            row.push(cell);
        }
        self
    }

    pub(crate) fn table(self) -> Table {
        self.table
    }
}
