//! Lists with one short row for each run or test.

use joust_core::text::printable;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::plan::Engine;
use crate::report::annotations::period;

/// The most columns of a line.
const WIDTH: usize = 100;
const GAP: &str = "  ";

#[derive(Clone, Copy)]
pub(crate) enum Align {
    Left,
    Right,
}

/// A text within so many columns. A longer one ends in an ellipsis.
fn clipped(text: &str, width: usize) -> String {
    if text.width() <= width {
        return text.to_owned();
    }
    let mut used = 0;
    let fits = |character: &char| {
        used += character.width().unwrap_or(0);
        used < width
    };
    text.chars().take_while(fits).chain(['…']).collect()
}

/// The first line of a cause, and the next one if the first only leads up to it.
pub(crate) fn gist(cause: &str) -> String {
    let mut lines = cause.lines().map(str::trim).filter(|line| !line.is_empty());
    let first = lines.next().unwrap_or_default();
    match lines.next() {
        Some(next) if first.ends_with(':') => printable(&format!("{first} {next}")),
        _ => printable(first),
    }
}

/// A table, and below it the gist of each cause, broken between words so that it fits.
pub(crate) fn with_causes(table: String, causes: impl Iterator<Item: AsRef<str>>) -> String {
    let mut lines: Vec<String> = Vec::new();
    for cause in causes {
        for (index, word) in gist(cause.as_ref()).split(' ').enumerate() {
            match lines.last_mut() {
                Some(line) if index > 0 && line.width() + word.width() < WIDTH => {
                    *line += &format!(" {word}");
                }
                _ => lines.push(format!("{}{word}", if index > 0 { GAP } else { "" })),
            }
        }
    }
    let below: String = lines.iter().map(|line| clipped(line, WIDTH) + "\n").collect();
    if below.is_empty() { table } else { format!("{table}\n{below}") }
}

/// A table whose lines fit. The widest columns of text give way, and figures never do.
pub(crate) fn table<const N: usize>(
    columns: [(&str, Align); N],
    rows: impl Iterator<Item = [String; N]>,
) -> String {
    let headings = columns.map(|(heading, _)| heading.to_owned());
    let rows = rows.map(|row| row.map(|cell| printable(&cell)));
    let rows = Vec::from_iter([headings].into_iter().chain(rows));
    let widest = |column: usize| rows.iter().map(|row| row[column].width()).max().unwrap_or(0);
    let mut widths: [usize; N] = std::array::from_fn(widest);
    let excess = (widths.iter().sum::<usize>() + GAP.len() * (N - 1)).saturating_sub(WIDTH);
    for _ in 0..excess {
        let texts = (0..N).filter(|&column| matches!(columns[column].1, Align::Left));
        if let Some(column) = texts.max_by_key(|&column| widths[column]) {
            widths[column] = widths[column].saturating_sub(1);
        }
    }
    let draw = |row: &[String; N]| {
        let cells: [String; N] = std::array::from_fn(|column| {
            let cell = clipped(&row[column], widths[column]);
            let padding = " ".repeat(widths[column].saturating_sub(cell.width()));
            match columns[column].1 {
                Align::Left => cell + &padding,
                Align::Right => padding + &cell,
            }
        });
        cells.join(GAP).trim_end().to_owned() + "\n"
    };
    rows.iter().map(draw).collect()
}

/// The limit of some engines in a few characters, such as `8+0.08`.
pub(crate) fn limit<'a>(engines: impl IntoIterator<Item = &'a Engine>) -> String {
    let mut limits = Vec::from_iter(engines.into_iter().map(own_limit));
    limits.dedup();
    match &limits[..] {
        [_] | [_, _] => limits.join(" vs "),
        _ => "various".to_owned(),
    }
}

fn own_limit(engine: &Engine) -> String {
    let limit = engine.limit_in_force();
    let parts = [
        limit.clock.map(|_| Vec::from_iter(engine.periods().map(period)).join(":")),
        engine.overtime.map(|overtime| overtime.to_string()),
        limit.move_time.map(|time| format!("{time:?}/move")),
        limit.nodes.map(|nodes| format!("{nodes} nodes")),
        limit.depth.map(|depth| format!("depth {depth}")),
    ];
    let parts = parts.into_iter().flatten();
    parts.reduce(|all, part| format!("{all}, {part}")).unwrap_or_else(|| "none".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_names_give_way_to_figures() {
        let columns = [("name", Align::Left), ("stage", Align::Left), ("games", Align::Right)];
        let rows = [["棋".repeat(80), "long".to_owned(), "123456789".to_owned()]];
        let text = table(columns, rows.into_iter());
        assert!(text.lines().all(|line| line.width() == WIDTH), "{text}");
        assert!(text.ends_with("棋…   long   123456789\n"), "{text}");
    }
}
