//! Whatever else a game offers: trainers, solvers and studies. They return data and print nothing.

use serde::Serialize;

use crate::{Invalid, OptionSpec, ToolCall};

/// The command that runs a tool: `joust KIND NAME`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ToolKind {
    /// Fits evaluation weights.
    Train,
    /// Fits search parameters.
    Calibrate,
    /// Generates an opening book.
    Openings,
    /// Finds exact values.
    Solve,
    /// Runs an experiment.
    Study,
    /// Says why a bot would choose its move.
    Explain,
}

/// A game's tool. The harness makes a flag of each option, and adds `--threads`, `--json` and,
/// for a tool with a product, `--out`.
#[derive(Clone, Debug)]
pub struct Tool {
    /// Its command.
    pub kind: ToolKind,
    /// The word after the command, usually the game's name.
    pub name: &'static str,
    /// One line of help.
    pub about: &'static str,
    /// Help for its `FILE...` arguments, if it takes any.
    pub inputs: Option<&'static str>,
    /// The default name of the file that it makes, if it makes one.
    pub product: Option<&'static str>,
    /// Its options.
    pub options: Vec<OptionSpec>,
    /// Runs it. The result must not depend on the number of threads.
    pub run: fn(&ToolCall, &dyn Observer) -> Result<Findings, Invalid>,
}

/// Hears from a tool while it runs. `()` hears and does nothing.
pub trait Observer: Sync {
    /// `done` of a task's `total` steps are finished.
    fn progress(&self, _task: &str, _done: u64, _total: u64) {}

    /// What a long step is doing now.
    fn status(&self, _text: &str) {}

    /// Something that the user should know, such as that bad records were skipped.
    fn warning(&self, _text: &str) {}

    /// One result, as soon as it is known: a JSON object, shown as a table row or a JSON line.
    fn row(&self, _row: serde_json::Value) {}
}

impl Observer for () {}

/// What a tool found.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    /// Its figures.
    pub tables: Vec<Table>,
    /// Its curves, which the harness draws.
    pub charts: Vec<Chart>,
    /// Sentences to print below them.
    pub notes: Vec<String>,
    /// The bytes of the file that it made.
    pub product: Option<Vec<u8>>,
}

/// Figures in rows and columns.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Table {
    /// What it shows.
    pub title: String,
    /// The headings, which are also the keys in JSON.
    pub columns: Vec<String>,
    /// Numbers, text or nulls, one for each column.
    pub rows: Vec<Vec<serde_json::Value>>,
}

impl Table {
    /// A table with no rows yet.
    pub fn new(title: impl Into<String>, columns: &[&str]) -> Self {
        let columns = columns.iter().map(|&column| column.to_owned()).collect();
        Self { title: title.into(), columns, rows: Vec::new() }
    }

    /// A figure for a row, to so many decimals.
    pub fn rounded(figure: impl Into<f64>, decimals: i32) -> serde_json::Value {
        let scale = 10_f64.powi(decimals);
        ((figure.into() * scale).round() / scale).into()
    }
}

/// Curves to plot.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Chart {
    /// What it shows.
    pub title: String,
    /// The label of the horizontal axis.
    pub x_label: String,
    /// The label of the vertical axis.
    pub y_label: String,
    /// The curves.
    pub series: Vec<Series>,
}

/// One curve of a chart.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Series {
    /// Its name in the legend.
    pub name: String,
    /// Its points. From left to right they are joined by a line; in any other order, a scatter.
    pub points: Vec<Point>,
}

/// A point of a curve.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    /// Its horizontal position.
    pub x: f64,
    /// Its value.
    pub y: f64,
    /// The lower and upper end of its interval.
    pub interval: Option<[f64; 2]>,
}
