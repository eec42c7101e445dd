//! Limits and positions as XBoard's commands.

use std::time::Duration;

use joust_core::{Clock, Limit};

use crate::player::MoveRequest;

/// The protocol has no search without a clock, so one by depth gets more than it will use.
const AMPLE_TIME: Duration = Duration::from_secs(5 * 3600);

/// The clock that stands for a limit.
fn clock(limit: &Limit) -> Clock {
    let period =
        |remaining, moves_to_go| Clock { remaining, increment: Duration::ZERO, moves_to_go };
    // `st` takes only whole seconds, while a period of one move can be of any length.
    let one_move = limit.move_time.map(|time| period(time, Some(1)));
    limit.clock.or(one_move).unwrap_or(period(AMPLE_TIME, None))
}

/// The time control, without any limit on depth.
pub(super) fn time_control(limit: &Limit) -> String {
    match (limit.nodes, limit.move_time) {
        (Some(nodes), _) => format!("st 1\nnps {nodes}\n"),
        (_, Some(time)) if time.subsec_nanos() == 0 => format!("st {}\n", time.as_secs()),
        _ => {
            let Clock { remaining, increment, moves_to_go } = clock(limit);
            let (moves, seconds) = (moves_to_go.unwrap_or(0), remaining.as_secs().max(1));
            let (minutes, seconds, increment) =
                (seconds / 60, seconds % 60, increment.as_secs_f64());
            match seconds {
                0 => format!("level {moves} {minutes} {increment}\n"),
                _ => format!("level {moves} {minutes}:{seconds:02} {increment}\n"),
            }
        }
    }
}

/// A game's start as it is sent. The moves of a period count from there, so a FEN's own move number,
/// which some engines would count from, is left out.
pub(super) fn start_position(fen: String, limit: &Limit) -> String {
    let has_period = limit.clock.is_some_and(|clock| clock.moves_to_go.is_some());
    match fen.rsplit_once(' ') {
        Some((position, number)) if has_period && number.parse::<u32>().is_ok() => {
            format!("{position} 1")
        }
        _ => fen,
    }
}

/// Both clocks, in hundredths of a second.
pub(super) fn clocks(request: &MoveRequest) -> String {
    let own = if request.limit.nodes.is_some() {
        Duration::from_secs(1)
    } else {
        clock(&request.limit).remaining
    };
    let other = request.opponent_clock.map_or(own, |clock| clock.remaining);
    let [own, other] = [own, other].map(|time| (time.as_millis() / 10).max(1));
    format!("time {own}\notim {other}\n")
}

/// Sets up a FEN without `setboard`. `None` if its castling rights are not those that an engine
/// would assume, for it could then make an illegal move.
pub(super) fn edit(fen: &str, move_prefix: &str) -> Option<String> {
    let mut fields = fen.split(' ');
    let (placement, mover, rights) = (fields.next()?, fields.next()?, fields.next()?);
    let mut pieces = Vec::new();
    for (row, rank) in placement.split('/').zip(('1'..='8').rev()) {
        let cells = row.chars().flat_map(|letter| match letter.to_digit(10) {
            Some(gap) => std::iter::repeat_n(None, gap as usize),
            None => std::iter::repeat_n(Some(letter), 1),
        });
        pieces.extend(
            cells.zip('a'..='h').filter_map(|(cell, file)| Some(format!("{}{file}{rank}", cell?))),
        );
    }
    let stands = |piece: &str| pieces.iter().any(|placed| placed == piece);
    let homes =
        [('K', "Ke1", "Rh1"), ('Q', "Ke1", "Ra1"), ('k', "ke8", "rh8"), ('q', "ke8", "ra8")];
    let assumed = homes.iter().filter(|(_, king, rook)| stands(king) && stands(rook));
    if !assumed.map(|(right, ..)| *right).eq(rights.trim_matches('-').chars()) {
        return None;
    }
    let army = |is_own: fn(char) -> bool| -> String {
        let own = pieces.iter().filter(|piece| piece.starts_with(is_own));
        own.map(|piece| format!("{}{}\n", piece[..1].to_uppercase(), &piece[1..])).collect()
    };
    // `edit` keeps the side to move, so Black is given the turn first.
    let turn = if mover == "b" { format!("{move_prefix}a2a3\n") } else { String::new() };
    Some(format!("{turn}edit\n#\n{}c\n{}.\n", army(char::is_uppercase), army(char::is_lowercase)))
}
