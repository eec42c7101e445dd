//! Tables as plain text.

use comfy_table::{CellAlignment, TableComponent, presets};
use joust_core::Table;
use joust_core::text::printable;
use serde_json::Value;

use super::notes;
use super::prose::rounded;
use super::tables::{Medium, legend_of};
use crate::report::{Summary, kinds};

/// A figure for people: at most four decimals, or three digits of a very small number.
pub(crate) fn cell(value: &Value) -> String {
    match (value, value.as_f64()) {
        (Value::String(text), _) => printable(text),
        (Value::Null, _) => "-".to_owned(),
        (Value::Number(number), Some(real)) if number.is_f64() => match real.abs() {
            size if size > 0.0 && size < 0.001 => format!("{real:.2e}"),
            _ => rounded(real, 4).trim_end_matches('0').trim_end_matches('.').to_owned(),
        },
        _ => printable(&value.to_string()),
    }
}

/// Whether a column holds figures, which line up on the right.
pub(crate) fn is_numeric(table: &Table, column: usize) -> bool {
    let starts = table.rows.iter().filter_map(|row| cell(row.get(column)?).chars().next());
    let votes =
        starts.map(|first| if first.is_ascii_digit() || "+-".contains(first) { 2 } else { -1 });
    votes.sum::<i64>() > 0
}

pub(crate) fn table(table: &Table) -> String {
    let mut drawn = comfy_table::Table::new();
    drawn.load_preset(presets::NOTHING).set_style(TableComponent::HeaderLines, '-');
    drawn.set_header(table.columns.iter().map(|heading| printable(heading)));
    drawn.add_rows(table.rows.iter().map(|row| row.iter().map(cell)));
    for (index, column) in drawn.column_iter_mut().enumerate() {
        if is_numeric(table, index) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    let text = format!("{}\n{}\n", printable(&table.title), drawn.trim_fmt());
    text.trim_start_matches('\n').to_owned()
}

/// Tables, then sentences.
pub(crate) fn findings(tables: &[Table], notes: &[String]) -> String {
    paragraphs(tables.iter().map(table), notes)
}

fn paragraphs(tables: impl Iterator<Item = String>, notes: &[String]) -> String {
    let notes: String =
        notes.iter().flat_map(|note| note.lines()).map(|line| printable(line) + "\n").collect();
    let parts: Vec<String> = tables.chain([notes]).filter(|part| !part.is_empty()).collect();
    parts.join("\n")
}

pub(crate) fn summary(summary: &Summary) -> String {
    let mut notes: Vec<String> =
        notes::footnotes(summary).iter().map(|note| printable(note)).collect();
    notes.push(kinds::closing_lines(&summary.figures));
    let tables = kinds::tables(&summary.figures, Medium::Terminal);
    let tables = tables.iter().map(|shown| table(shown) + &legend_of(shown));
    format!("{}\n{}\n", paragraphs(tables, &notes), printable(&summary.verdict))
}
