//! A board as text.

use anstyle::{AnsiColor, Style};
use joust_core::erased::Board;
use joust_core::{Grid, GridStyle, Picture, Piece, Side};

/// Bold yellow and bold cyan, which show on dark and light backgrounds alike.
const COLOURS: [Style; 2] =
    [AnsiColor::Yellow.on_default().bold(), AnsiColor::Cyan.on_default().bold()];

pub(super) struct Drawing<'a> {
    /// What the two sides are called.
    pub(super) sides: [&'a str; 2],
    /// The side of the person who looks at it.
    pub(super) viewer: Side,
    pub(super) last_move: Option<&'a str>,
    pub(super) coloured: bool,
}

impl Drawing<'_> {
    pub(super) fn of(&self, board: &dyn Board) -> String {
        match board.picture() {
            Some(Picture::Grid(grid)) => self.grid(&grid, &board.legal_moves()),
            _ => board.position(),
        }
    }

    fn grid(&self, grid: &Grid, moves: &[String]) -> String {
        let order = |count: usize| -> Vec<usize> {
            let turned = grid.style == GridStyle::Chess && self.viewer == Side::Second;
            if turned { (0..count).rev().collect() } else { (0..count).collect() }
        };
        let (columns, rows) = (order(grid.columns.len()), order(grid.rows.len()));
        let margin = 1 + grid.rows.iter().map(String::len).max().unwrap_or(0);
        let heading: String =
            columns.iter().map(|&column| format!("{:^3}", grid.columns[column])).collect();
        let heading = format!("{:margin$} {}\n", "", heading.trim_end());
        let row = |&row: &usize| {
            let cells: String =
                columns.iter().map(|&column| self.cell(grid, column, row, moves)).collect();
            format!("{0:>margin$} {cells} {0}\n", grid.rows[row])
        };
        let rows: String = rows.iter().map(row).collect();
        let notes = [grid.caption.clone(), self.legend(grid)];
        format!("{heading}{rows}{heading}{}", notes.join("\n").trim())
    }

    fn cell(&self, grid: &Grid, column: usize, row: usize, moves: &[String]) -> String {
        let name = format!("{}{}", grid.columns[column], grid.rows[row]);
        // A move ends with its cell, unless a promotion's letter follows.
        let lands_here = |mv: &str| mv.trim_end_matches(char::is_alphabetic).ends_with(&name);
        let Some(&Some(Piece { side, symbol })) = grid.cells.get(row * grid.columns.len() + column)
        else {
            let is_open = grid.style == GridStyle::Discs && moves.iter().any(|mv| lands_here(mv));
            return if is_open { " * " } else { " . " }.to_owned();
        };
        let style = if self.coloured { COLOURS[side.index()] } else { Style::new() };
        let (left, right) =
            if self.last_move.is_some_and(lands_here) { ('[', ']') } else { (' ', ' ') };
        format!("{left}{style}{symbol}{style:#}{right}")
    }

    /// Says whose the symbols are, where they do not say so themselves.
    fn legend(&self, grid: &Grid) -> String {
        let key = |side: Side| {
            let piece = grid.cells.iter().flatten().find(|piece| piece.side == side)?;
            Some(format!("{} is {}", piece.symbol, self.sides[side.index()]))
        };
        let keys = || Side::BOTH.into_iter().filter_map(key).collect::<Vec<_>>().join(", ");
        match grid.style {
            GridStyle::Discs => format!("{}, * is a legal move", keys()),

            GridStyle::Chess => format!("Capitals are {}", self.sides[0]),
            GridStyle::Marks => String::new(),
            _ => keys(),
        }
    }
}
