//! A game or a position on each line: squares from the standard start (`f5d6c3`, `1. f5 d6`), or a
//! board with any moves after it.

use std::iter::Peekable;

use joust_core::archive::{EntrySink, Reading};
use joust_core::{Invalid, Place, text};

use super::{Replay, board, content_lines};
use crate::{Move, Othello, Position};

pub(super) fn read(
    _: &Othello,
    bytes: &[u8],
    reading: Reading,
    sink: &mut EntrySink,
) -> Result<(), Invalid> {
    let text = text::decode(bytes)?;
    let mut lines = content_lines(&text).peekable();
    while let Some((place, line)) = lines.next() {
        let replay = match board::begins(line) {
            true => board_and_moves(line, &mut lines, reading.plies),
            false => game(line, &mut lines, reading.plies),
        };
        sink(replay.map(|replay| replay.entry(place)).map_err(|error| error.at(place)))?;
    }
    Ok(())
}

fn board_and_moves<'a>(
    line: &'a str,
    lines: &mut Peekable<impl Iterator<Item = (Place, &'a str)>>,
    plies: usize,
) -> Result<Replay, Invalid> {
    let (start, rest) = board::read(line, lines)?;
    let (moves, notes) = rest.split_once(';').unwrap_or((rest, ""));
    if moves.trim().is_empty() && words(notes).next().is_some() && words(notes).all(is_move) {
        return Err(Invalid::new(
            "the squares after `;` may be moves or notes; put a space before moves, \
             or give a file with notes the extension `.obf`",
        ));
    }
    let mut replay = Replay::new(start, plies);
    play(&mut replay, moves).map(|()| replay)
}

/// The game on a line, and on those after it that go on with its numbering.
fn game<'a>(
    line: &'a str,
    lines: &mut Peekable<impl Iterator<Item = (Place, &'a str)>>,
    plies: usize,
) -> Result<Replay, Invalid> {
    let (mut replay, mut count) = (Replay::new(Position::START, plies), words(line).count());
    if count == 0 {
        return Err(Invalid::new("the line has no moves"));
    }
    let mut played = play(&mut replay, line);
    // `2.` can also number the second game of a list, but then the first has more than two moves.
    let goes_on = |next: &str, count: usize| {
        number(line).is_some_and(|(first, _)| first == 1)
            && number(next)
                .is_some_and(|(next, _)| next == count + 1 || next > 1 && next == count / 2 + 1)
    };
    while let Some((place, next)) = lines.next_if(|(_, next)| goes_on(next, count)) {
        count += words(next).count();
        played = played.and_then(|()| play(&mut replay, next).map_err(|error| error.at(place)));
    }
    played.map(|()| replay)
}

pub(crate) fn parse(line: &str) -> Result<Replay, Invalid> {
    game(line, &mut std::iter::empty().peekable(), usize::MAX)
}

pub(super) fn play(replay: &mut Replay, moves: &str) -> Result<(), Invalid> {
    words(moves).try_for_each(|word| replay.play_text(word))
}

fn is_move(word: &str) -> bool {
    word.parse::<Move>().is_ok()
}

/// The move number that a text begins with, as in `12.` or `12)`, and the rest.
fn number(text: &str) -> Option<(usize, &str)> {
    let (digits, rest) = text.split_at(text.bytes().take(6).take_while(u8::is_ascii_digit).count());
    Some((digits.parse().ok()?, rest.strip_prefix(['.', ')', ':'])?.trim_start_matches('.')))
}

/// What should be the moves of a line, without their numbers, a final score or a comment.
fn words(line: &str) -> impl Iterator<Item = &str> {
    let is_separator = |c: char| c.is_whitespace() || ",;".contains(c);
    let line = line.split_once('#').map_or(line, |(moves, _comment)| moves);
    let line = line.trim_end_matches(is_separator);
    let mut rest = match line.rsplit_once(is_separator) {
        Some((moves, last)) if super::discs(last).is_some() => moves,
        _ => line,
    };
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(is_separator);
        while let Some((_, after)) = number(rest) {
            rest = after.trim_start_matches(is_separator);
        }
        let is_pass = rest.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("pass"));
        let letters = rest.chars().take(if is_pass { 4 } else { 2 });
        let word;
        (word, rest) =
            rest.split_at(letters.take_while(|&c| !is_separator(c)).map(char::len_utf8).sum());
        Some(word).filter(|word| !word.is_empty())
    })
}
