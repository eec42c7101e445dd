//! A board in a text file: 64 cells and the mover, on one line or on a line for each row. GGS puts
//! the size first, and its diagrams have the coordinates around them.

use std::iter::Peekable;

use joust_core::{Invalid, Place};

use crate::Position;

const CELLS: usize = 64;

fn is_cell(mark: char) -> bool {
    "XxOo*-.BbWw".contains(mark)
}

fn is_separator(mark: char) -> bool {
    mark.is_whitespace() || ",;|/".contains(mark)
}

fn is_column_letters(line: &str) -> bool {
    line.chars()
        .filter(|&mark| !is_separator(mark))
        .map(|mark| mark.to_ascii_lowercase())
        .eq('a'..='h')
}

/// A line without the board's size or the row's number before its cells.
fn without_label(line: &str) -> &str {
    let labelled = line.strip_prefix(|mark| ('1'..='8').contains(&mark));
    labelled.filter(|rest| rest.is_empty() || rest.starts_with(is_separator)).unwrap_or(line)
}

/// The cells of a line that holds one row.
fn row(line: &str) -> Option<String> {
    let cells = without_label(line).trim_end_matches(|mark: char| mark.is_ascii_digit());
    let cells: String = cells.chars().filter(|&mark| !is_separator(mark)).take(9).collect();
    (cells.len() == 8 && cells.chars().all(is_cell)).then_some(cells)
}

/// Whether a line begins a board rather than a list of moves.
pub(super) fn begins(line: &str) -> bool {
    let mut marks = without_label(line).chars().filter(|&mark| !is_separator(mark));
    line == "8" || is_column_letters(line) || (0..2).all(|_| marks.next().is_some_and(is_cell))
}

/// The position that begins on a line, and what follows its mover.
pub(super) fn read<'a>(
    line: &'a str,
    lines: &mut Peekable<impl Iterator<Item = (Place, &'a str)>>,
) -> Result<(Position, &'a str), Invalid> {
    let (mut marks, mut rest) = (String::new(), "");
    if line == "8" || is_column_letters(line) || row(line).is_some() {
        marks.extend(row(line));
        while marks.len() < CELLS
            && let Some((_, next)) = lines.next_if(|(_, next)| row(next).is_some())
        {
            marks.extend(row(next));
        }
        lines.next_if(|(_, next)| is_column_letters(next));
    } else {
        let cells = line.strip_prefix('8').unwrap_or(line);
        let mut found = cells.char_indices().filter(|&(_, mark)| !is_separator(mark));
        marks.extend(found.by_ref().take(CELLS).map(|(_, mark)| mark));
        rest = found.next().map_or("", |(at, _)| &cells[at..]);
    }
    if rest.is_empty()
        && let Some((_, next)) = lines.next_if(|(_, next)| split_mover(next).1.is_empty())
    {
        rest = next;
    }
    let (mover, rest) = split_mover(rest);
    marks.extend(mover);
    // A board with a cell too many would otherwise be read with the wrong mover.
    if rest.starts_with(is_cell) || rest.trim_start().starts_with(['X', 'x', 'O', 'o', '*', '-']) {
        marks.extend(rest.chars().take_while(|&mark| mark != ';'));
    }
    Ok((marks.parse()?, rest))
}

/// The mover's mark from `X`, `White` or `* to move`, and the rest.
fn split_mover(text: &str) -> (Option<char>, &str) {
    let after = |text: &'_ str, word: &str| {
        text.get(..word.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(word))
            .then_some(word.len())
    };
    let mover = text.chars().next();
    let length = after(text, "black").or(after(text, "white")).or(mover.map(char::len_utf8));
    let rest = &text[length.unwrap_or(0)..];
    (mover, &rest[after(rest, " to move").unwrap_or(0)..])
}
