//! A move's limit as the command `go`.

use std::fmt::{Result, Write};
use std::time::Duration;

use joust_core::{Clock, Side};

use super::dialect::{Clocks, Dialect};
use crate::plan::OvertimeKind;
use crate::player::MoveRequest;

pub(super) fn write(command: &mut String, request: &MoveRequest, dialect: &Dialect) -> Result {
    command.push_str("\ngo");
    let limit = &request.limit;
    let mut move_time = limit.move_time;
    let periods = request.overtime.filter(|clock| clock.rule.kind == OvertimeKind::Periods);
    match (limit.clock, dialect.clocks) {
        (_, Clocks::BySide(words)) if dialect.has_byoyomi && periods.is_some() => {
            let own = periods.map_or(Duration::ZERO, |clock| clock.main);
            let other = request.opponent_overtime.map(|clock| clock.main);
            let other = other.or(request.opponent_clock.map(|clock| clock.remaining));
            let mains = by_side(request.side, own, other.unwrap_or(own));
            write_byoyomi(command, words, mains, periods.map(|clock| clock.rule.time))?;
        }
        (None, Clocks::BySide(words)) if dialect.has_byoyomi && move_time.is_some() => {
            write_byoyomi(command, words, [Duration::ZERO; 2], move_time.take())?;
        }
        (Some(own), Clocks::BySide(words)) => {
            // Engines expect both clocks, even where the opponent has none.
            let clocks = by_side(request.side, own, request.opponent_clock.unwrap_or(own));
            write_by_side(command, words, clocks)?;
            own.moves_to_go.map_or(Ok(()), |moves| write!(command, " movestogo {moves}"))?;
        }
        (None, Clocks::BySide(_)) => {}
        (clock, Clocks::ByTurn([own_words, other_words])) => {
            let one_move =
                |remaining| Clock { remaining, increment: Duration::ZERO, moves_to_go: Some(1) };
            if let Some(own) = clock.or(move_time.take().map(one_move)) {
                write_own(command, own_words, "movestogo", own, dialect)?;
                if let Some(other) = request.opponent_clock {
                    write_own(command, other_words, "oppmovestogo", other, dialect)?;
                }
            }
        }
    }
    move_time.map_or(Ok(()), |time| write!(command, " movetime {}", time.as_millis()))?;
    limit.depth.map_or(Ok(()), |depth| write!(command, " depth {depth}"))?;
    limit.nodes.map_or(Ok(()), |nodes| write!(command, " nodes {nodes}"))?;
    writeln!(command)
}

fn by_side<T>(mover: Side, own: T, other: T) -> [T; 2] {
    if mover == Side::First { [own, other] } else { [other, own] }
}

fn write_by_side(command: &mut String, words: [[&str; 2]; 2], clocks: [Clock; 2]) -> Result {
    for ([word, _], clock) in words.iter().zip(clocks) {
        write!(command, " {word} {}", clock.remaining.as_millis())?;
    }
    for ([_, word], clock) in words.iter().zip(clocks) {
        write!(command, " {word} {}", clock.increment.as_millis())?;
    }
    Ok(())
}

/// There is no word for the number of periods, and an engine that keeps to one loses none.
fn write_byoyomi(
    command: &mut String,
    words: [[&str; 2]; 2],
    mains: [Duration; 2],
    period: Option<Duration>,
) -> Result {
    for ([word, _], main) in words.iter().zip(mains) {
        write!(command, " {word} {}", main.as_millis())?;
    }
    write!(command, " byoyomi {}", period.unwrap_or_default().as_millis())
}

/// One clock, which has either a number of moves or an increment.
fn write_own(
    command: &mut String,
    [time, increment]: [&str; 2],
    moves_to_go: &str,
    clock: Clock,
    dialect: &Dialect,
) -> Result {
    let unit = if dialect.counts_seconds { 1000 } else { 1 };
    write!(command, " {time} {}", (clock.remaining.as_millis() / unit).max(1))?;
    match clock.moves_to_go {
        Some(moves) => write!(command, " {moves_to_go} {moves}"),
        None => write!(command, " {increment} {}", clock.increment.as_millis() / unit),
    }
}
