//! A game on each line, as squares from the standard start: `f5d6c3`.

use joust_core::{Detail, Invalid, Sink, text};

use super::{Replay, content_lines};
use crate::{Othello, Position};

pub(super) fn read(_: &Othello, bytes: &[u8], _: Detail, sink: &mut Sink) -> Result<(), Invalid> {
    for (place, line) in content_lines(&text::decode(bytes)?) {
        sink(place, parse(line).map_err(|error| error.at(place))?.record())?;
    }
    Ok(())
}

pub(crate) fn parse(line: &str) -> Result<Replay, Invalid> {
    let mut replay = Replay::new(Position::START);
    let moves = line.split_once('#').map_or(line, |(moves, _comment)| moves);
    for mut word in moves.split(|c: char| c.is_whitespace() || c == ',' || c == ';') {
        while !word.is_empty() {
            let is_pass = word.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("pass"));
            let end = word.char_indices().nth(if is_pass { 4 } else { 2 });
            let (mv, rest) = word.split_at(end.map_or(word.len(), |(end, _)| end));
            replay.play_text(mv)?;
            word = rest;
        }
    }
    if replay.moves.is_empty() { Err(Invalid::new("the line has no moves")) } else { Ok(replay) }
}
