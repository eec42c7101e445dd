//! Finds the games of a file with their lines, which the parser does not keep.

use joust_core::{Invalid, Place};

/// The parser's trees are dropped recursively, so a longer line of play could overflow the stack.
const DEEPEST: usize = 5000;

/// The text of each game. Text between games, such as a mail header, is skipped.
pub(super) fn games(text: &str) -> Result<Vec<(Place, &str)>, Invalid> {
    let (mut games, mut line, mut rest) = (Vec::new(), 1, text);
    let opens_game = |rest: &str, at: usize| rest[at + 1..].trim_start().starts_with(';');
    while let Some((at, _)) = rest.match_indices('(').find(|&(at, _)| opens_game(rest, at)) {
        refuse_stray_nodes(&rest[..at], line)?;
        line += rest[..at].matches('\n').count();
        let (game, after) = rest[at..].split_at(game_length(&rest[at..], line)?);
        games.push((Place::Line(line), game));
        line += game.matches('\n').count();
        rest = after;
    }
    refuse_stray_nodes(rest, line)?;
    if games.is_empty() && !text.trim().is_empty() {
        return Err(Invalid::new("not SGF: no game begins with `(;`").at(Place::Line(1)));
    }
    Ok(games)
}

/// A misplaced parenthesis must not shorten a game in silence.
fn refuse_stray_nodes(between: &str, line: usize) -> Result<(), Invalid> {
    let Some(at) = [";B[", ";W["].iter().filter_map(|node| between.find(node)).min() else {
        return Ok(());
    };
    let place = Place::Line(line + between[..at].matches('\n').count());
    Err(Invalid::new("not SGF: a move stands outside any game").at(place))
}

fn game_length(text: &str, first_line: usize) -> Result<usize, Invalid> {
    let refuse = |at: usize, reason: &str| {
        let line = first_line + text[..at].matches('\n').count();
        Err(Invalid::new(format!("not SGF: {reason}")).at(Place::Line(line)))
    };
    let (mut depth, mut branches, mut in_name) = (0, Vec::new(), false);
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        match character {
            '[' => {
                in_name = false;
                let mut escaped = false;
                let closed = characters.any(|(_, inside)| {
                    let closes = inside == ']' && !escaped;
                    escaped = inside == '\\' && !escaped;
                    closes
                });
                if !closed {
                    return refuse(at, "a `[` is never closed");
                }
            }
            _ if character.is_ascii_alphabetic() => in_name = true,
            _ if character.is_ascii_whitespace() => {}
            _ if in_name => return refuse(at, "a property has no value"),
            ';' if depth == DEEPEST => return refuse(at, "the game has over 5000 nodes in a line"),
            ';' => depth += 1,
            '(' => branches.push(depth),
            ')' if branches.len() == 1 => return Ok(at + 1),
            ')' => depth = branches.pop().unwrap_or_default(),
            _ => return refuse(at, &format!("unexpected {character:?}")),
        }
    }
    refuse(0, "the game is never closed with `)`")
}
