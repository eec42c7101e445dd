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
        Some((minutes, seconds)) => {
            // PGN puts a colon between periods, and such a clock must not be read as minutes.
            let seconds = parse_scaled(seconds, 1.0).filter(|seconds| seconds.as_secs() < 60)?;
            Some(parse_scaled(minutes, 60.0)? + seconds)
        }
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

/// A `limit` table, as the fields of an engine with the same names.
#[derive(Clone, Default)]
pub(super) struct GivenLimit {
    pub(super) limit: Limit,
    pub(super) overtime: Option<Overtime>,
    pub(super) later_periods: Vec<Clock>,
}

/// The periods of a `limit` table's clock.
fn periods(limit: &Node) -> Result<Vec<Clock>> {
    let mut periods: Vec<Clock> = Vec::new();
    for period in limit.each("clock") {
        if periods.last().is_some_and(|last| last.moves_to_go.is_none()) {
            return Err(period.refuse(
                r#"this period would never begin; give the one before it a number of moves, as in "40/7200""#,
            ));
        }
        periods.extend(parse_clock(&period.string()));
    }
    Ok(periods)
}

/// The `limit` of a table, unless it has none or an empty one.
pub(super) fn limit(table: &Node) -> Result<Option<GivenLimit>> {
    let Some(node) = table
        .get("limit")
        .filter(|limit| limit.children().iter().any(|entry| entry.key != "scale"))
    else {
        return Ok(None);
    };
    let mut periods = periods(node)?.into_iter();
    let mut limit = Limit {
        depth: node.count("depth").map(|depth| depth as u32),
        nodes: node.count("nodes"),
        move_time: allowance(node, "move_time")?,
        clock: periods.next(),
    };
    let later_periods = periods.collect();
    let Some(given) = node.get("overtime") else {
        return Ok(Some(GivenLimit { limit, overtime: None, later_periods }));
    };
    let none = Clock { remaining: Duration::ZERO, increment: Duration::ZERO, moves_to_go: None };
    let main = limit.clock.get_or_insert(none);
    if !main.increment.is_zero() || main.moves_to_go.is_some() || limit.move_time.is_some() {
        return Err(given.refuse(
            "`overtime` follows a plain `clock`, and cannot be combined with an increment, a number of moves or `move_time`",
        ));
    }
    Ok(Some(GivenLimit { limit, overtime: Some(overtime(given)?), later_periods }))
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
        for wrong in [
            "",
            "0",
            "-1+1",
            "0/5",
            "nan",
            "inf",
            "1e99",
            "10+",
            "1+2+3",
            "1:60",
            "40/7200:3600",
            "1+0:90",
        ] {
            assert_eq!(read(wrong), None, "{wrong}");
        }
    }
}
