//! Clocks and limits as people write them.

use std::time::Duration;

use joust_core::{Clock, Limit};

use super::engine::Entry;
use crate::config::tree::Node;
use crate::error::Result;
use crate::plan::{Overtime, OvertimeKind};
use crate::system::time::{parse_duration, parse_scaled};

/// `[moves/]time[+increment]`, where a time is seconds, `minutes:seconds`, or has its unit.
pub(crate) fn parse_clock(text: &str) -> Option<Clock> {
    let time = |text: &str| match text.split_once(':') {
        Some((minutes, rest)) => Some(parse_scaled(minutes, 60.0)? + parse_scaled(rest, 1.0)?),
        None => parse_scaled(text, 1.0).or_else(|| parse_duration(text)),
    };
    let (moves_to_go, text) = match text.split_once('/') {
        Some((moves, rest)) => (Some(moves.trim().parse().ok().filter(|&moves| moves > 0)?), rest),
        None => (None, text),
    };
    let (base, increment) = text.split_once('+').unwrap_or((text, "0"));
    let (base, increment) = (time(base)?, time(increment)?);
    // With no time of its own, the first move has the increment.
    let remaining = if base.is_zero() { increment } else { base };
    (!remaining.is_zero()).then_some(Clock { remaining, increment, moves_to_go })
}

/// A time that something must be done in.
pub(super) fn allowance(table: &Node, key: &str) -> Result<Option<Duration>> {
    match table.text(key).and_then(|text| parse_duration(&text)) {
        Some(time) if time < Duration::from_millis(1) => {
            Err(table.refuse_at(key, format!("`{key}` must be at least 1ms")))
        }
        time => Ok(time),
    }
}

/// The `limit` of a table with its overtime, unless it has none or an empty one.
pub(super) fn limit(table: &Node) -> Result<Option<(Limit, Option<Overtime>)>> {
    let Some(node) = table
        .get("limit")
        .filter(|limit| limit.children().iter().any(|entry| entry.key != "scale"))
    else {
        return Ok(None);
    };
    let mut limit = Limit {
        depth: node.count("depth").map(|depth| depth as u32),
        nodes: node.count("nodes"),
        move_time: allowance(node, "move_time")?,
        clock: node.text("clock").and_then(|text| parse_clock(&text)),
    };
    let Some(given) = node.get("overtime") else { return Ok(Some((limit, None))) };
    let none = Clock { remaining: Duration::ZERO, increment: Duration::ZERO, moves_to_go: None };
    let main = limit.clock.get_or_insert(none);
    if !main.increment.is_zero() || main.moves_to_go.is_some() || limit.move_time.is_some() {
        return Err(given.refuse(
            "`overtime` follows a plain `clock`, and cannot be combined with an increment, a number of moves or `move_time`",
        ));
    }
    Ok(Some((limit, Some(overtime(given)?))))
}

fn overtime(table: &Node) -> Result<Overtime> {
    let (kind, count) = match (table.count("periods"), table.count("stones")) {
        (Some(periods), None) => (OvertimeKind::Periods, periods),
        (None, Some(stones)) => (OvertimeKind::Stones, stones),
        _ => return Err(table.refuse("`overtime` needs either `periods` or `stones`")),
    };
    let time = allowance(table, "time")?;
    let time =
        time.ok_or_else(|| table.refuse("`overtime` needs `time`, the length of a period"))?;
    Ok(Overtime { kind, count: count as u32, time })
}

/// Whether times are scaled to each worker's speed.
pub(super) fn scale(root: &Node, entries: &[Entry]) -> Result<bool> {
    if let Some(own) = entries.iter().find_map(|entry| entry.node.get("limit.scale")) {
        return Err(
            own.refuse_key("`scale` applies to all engines; put it in the tournament's [limit]")
        );
    }
    match root.get("limit.scale").filter(|_| root.flag("limit.scale") == Some(true)) {
        Some(flag) if !entries.iter().any(|entry| entry.engine.is_timed()) => {
            Err(flag.refuse("`scale` needs an engine with a `clock` or `move_time`"))
        }
        flag => Ok(flag.is_some()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clocks_are_read_in_every_usual_form() {
        let read = |text| {
            let clock = parse_clock(text)?;
            Some((clock.moves_to_go, clock.remaining.as_millis(), clock.increment.as_millis()))
        };
        assert_eq!(read("10+0.1"), Some((None, 10_000, 100)));
        assert_eq!(read("40/1:30"), Some((Some(40), 90_000, 0)));
        assert_eq!(read(" 2m + 50MS "), Some((None, 120_000, 50)));
        assert_eq!(read("0+1"), Some((None, 1000, 1000)));
        for wrong in ["", "0", "-1+1", "0/5", "nan", "inf", "1e99", "10+", "1+2+3"] {
            assert_eq!(read(wrong), None, "{wrong}");
        }
    }
}
