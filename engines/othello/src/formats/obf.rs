//! A position on each line: a board, any moves, and after a `;` notes that are not read.

use joust_core::archive::{EntrySink, Reading};
use joust_core::{Invalid, text};

use super::{Replay, board, content_lines, transcript};
use crate::{Othello, Position};

pub(super) fn read(
    _: &Othello,
    bytes: &[u8],
    reading: Reading,
    sink: &mut EntrySink,
) -> Result<(), Invalid> {
    let text = text::decode(bytes)?;
    let mut lines = content_lines(&text).peekable();
    while let Some((place, line)) = lines.next() {
        let entry = board::read(line, &mut lines).and_then(|(start, rest)| {
            let mut replay = Replay::new(start, reading.plies);
            transcript::play(&mut replay, rest.split([';', '%']).next().unwrap_or_default())?;
            Ok(replay.entry(place))
        });
        sink(entry.map_err(|error| error.at(place)))?;
    }
    Ok(())
}

/// The position at the end of each line.
pub(crate) fn positions(bytes: &[u8]) -> Result<Vec<Position>, Invalid> {
    let mut positions = Vec::new();
    read(&Othello, bytes, Reading::GAMES, &mut |entry| {
        positions.extend(super::positions(&entry?.record)?.pop());
        Ok(())
    })?;
    Ok(positions)
}
