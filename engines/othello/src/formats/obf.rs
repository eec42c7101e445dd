//! A position on each line: 64 cells, the mover, and after a `;` notes that are not read.

use joust_core::{Detail, Invalid, Place, Sink, text};

use super::{Replay, content_lines};
use crate::{Othello, Position};

pub(super) fn read(_: &Othello, bytes: &[u8], _: Detail, sink: &mut Sink) -> Result<(), Invalid> {
    let mut found = positions(bytes)?.into_iter();
    found.try_for_each(|(place, position)| sink(place, Replay::new(position).record()))
}

pub(crate) fn positions(bytes: &[u8]) -> Result<Vec<(Place, Position)>, Invalid> {
    let parse = |(place, line): (Place, &str)| {
        let board = line.split_once([';', '#', '%']).map_or(line, |(board, _notes)| board);
        Ok((place, board.parse().map_err(|error: Invalid| error.at(place))?))
    };
    content_lines(&text::decode(bytes)?).map(parse).collect()
}
