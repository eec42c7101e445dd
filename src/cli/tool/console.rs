//! What a running tool shows in the terminal.

use std::sync::{Mutex, MutexGuard, PoisonError};

use joust_core::{Observer, Table};

use crate::cli::progress::{ProgressLine, say};
use crate::cli::{Failure, print};
use crate::error::Result;
use crate::report::terminal;

struct State {
    prints_json: bool,
    progress: ProgressLine,
    task: (String, u64, u64),
    /// The widths of the columns, once a row has been printed.
    widths: Option<Vec<usize>>,
}

impl State {
    fn print_row(&mut self, row: &serde_json::Value) -> Result<()> {
        let entries = || row.as_object().into_iter().flatten();
        let headings: Vec<String> = entries().map(|(heading, _)| heading.clone()).collect();
        let cells: Vec<String> = entries().map(|(_, cell)| terminal::cell(cell)).collect();
        let mut text = String::new();
        let widths = self.widths.get_or_insert_with(|| {
            let width = |(heading, cell): (&String, &String)| heading.len().max(cell.len()).max(10);
            let widths: Vec<usize> = headings.iter().zip(&cells).map(width).collect();
            text = aligned(&headings, &widths);
            widths
        });
        if self.prints_json {
            text = format!("{row}\n");
        } else if let Some(table) = inner_table(row) {
            text = terminal::findings(&[table], &[]);
        } else {
            text += &aligned(&cells, widths);
        }
        self.progress.aside(|| print(text))
    }
}

fn aligned(cells: &[String], widths: &[usize]) -> String {
    let widths = widths.iter().chain(std::iter::repeat(&0));
    let padded = cells.iter().zip(widths).map(|(cell, width)| format!(" {cell:>width$}"));
    padded.collect::<String>() + "\n"
}

/// A row that holds an object of objects is a table of its own, titled by the row's other cells.
fn inner_table(row: &serde_json::Value) -> Option<Table> {
    let cells = row.as_object()?;
    let (name, lines) = cells.iter().find_map(|(key, cell)| Some((key, cell.as_object()?)))?;
    let title: Vec<String> =
        cells.values().filter(|cell| !cell.is_object()).map(terminal::cell).collect();
    let headings = lines.values().next()?.as_object()?.keys();
    let columns: Vec<&str> = [name].into_iter().chain(headings).map(String::as_str).collect();
    let mut table = Table::new(title.join(", "), &columns);
    for (label, line) in lines {
        let figures = line.as_object()?.values().cloned();
        table.rows.push([label.as_str().into()].into_iter().chain(figures).collect());
    }
    Some(table)
}

/// Shows a tool's progress, and prints its rows as they come.
pub(super) struct Console(Mutex<State>);

impl Console {
    pub(super) fn new(prints_json: bool) -> Self {
        let progress = ProgressLine::new(0);
        Self(Mutex::new(State { prints_json, progress, task: Default::default(), widths: None }))
    }

    pub(super) fn has_printed_rows(&self) -> bool {
        self.state().widths.is_some()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Observer for Console {
    fn progress(&self, task: &str, done: u64, total: u64) {
        let mut state = self.state();
        if state.task.0 != task {
            state.progress.restart();
        }
        state.task = (task.to_owned(), done, total);
        state.progress.show(done, total, task, "");
    }

    fn status(&self, text: &str) {
        let State { progress, task: (task, done, total), .. } = &mut *self.state();
        progress.show(*done, *total, task, text);
    }

    fn warning(&self, text: &str) {
        self.state().progress.aside(|| say(format_args!("warning: {text}")));
    }

    fn row(&self, row: serde_json::Value) {
        // A tool cannot be told to stop, and with nobody reading there is no point in going on.
        if let Err(error) = self.state().print_row(&row) {
            std::process::exit(Failure::from(error).report().into());
        }
    }
}
