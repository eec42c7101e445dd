//! `[schedule]` and `[sprt]`.

use joust_core::text::quoted;

use super::engine::{Entry, named};
use crate::config::tree::Node;
use crate::error::Result;
use crate::plan::{Format, Schedule, Seating, defaults};
use crate::stats::Sprt;

pub(crate) fn schedule(root: &Node, entries: &[Entry]) -> Result<Schedule> {
    let implied =
        if root.get("schedule.against").is_some() { "gauntlet" } else { defaults::FORMAT };
    let name = root.text("schedule.format").unwrap_or_else(|| implied.to_owned());
    for (key, owner) in [
        ("against", "gauntlet"),
        ("rounds", "swiss"),
        ("tie_break_pairs", "knockout"),
        ("precision", "league"),
    ] {
        if let Some(stray) = root.get(&format!("schedule.{key}")).filter(|_| name != owner) {
            return Err(
                stray.refuse_key(format!("`{key}` applies only with `format = \"{owner}\"`"))
            );
        }
    }
    let format = match &*name {
        "gauntlet" => Format::Gauntlet { against: gauntlet_opponents(root, entries)? },
        "swiss" => {
            let enough = u64::from(entries.len().next_power_of_two().ilog2());
            Format::Swiss { rounds: root.count("schedule.rounds").unwrap_or(enough) }
        }
        "knockout" => Format::Knockout {
            tie_break_pairs: root
                .count("schedule.tie_break_pairs")
                .unwrap_or(defaults::TIE_BREAK_PAIRS),
        },
        "league" => league(root, entries)?,
        _ => Format::RoundRobin,
    };
    let usual_pairs = match format {
        Format::League { .. } => defaults::LEAGUE_PAIRS,
        _ if root.get("sprt").is_some() => defaults::SPRT_PAIRS,
        _ => defaults::PAIRS,
    };
    let pairs = root.count("schedule.pairs").unwrap_or(usual_pairs);
    Ok(Schedule { format, pairs, seats: root.word("schedule.seats").unwrap_or(defaults::SEATS) })
}

fn league(root: &Node, entries: &[Entry]) -> Result<Format> {
    if root.word("schedule.seats").is_some_and(|seats: Seating| seats != Seating::Swap) {
        return Err(
            root.refuse_at("schedule.seats", "in a league each opening is played from both sides")
        );
    }
    refuse_learners(entries, "a league")?;
    Ok(Format::League {
        precision: root.real("schedule.precision").unwrap_or(defaults::LEAGUE_PRECISION),
    })
}

fn refuse_learners(entries: &[Entry], what: &str) -> Result<()> {
    let Some(Entry { engine, node, .. }) = entries.iter().find(|entry| entry.engine.learns())
    else {
        return Ok(());
    };
    let name = quoted(&engine.name);
    Err(node.refuse(format!(
        "{name} learns, so its games are not independent; {what} needs `frozen = true`"
    )))
}

fn gauntlet_opponents(root: &Node, entries: &[Entry]) -> Result<Vec<String>> {
    let name = |entry: &Entry| entry.engine.name.clone();
    let Some(list) = root.get("schedule.against") else {
        return Ok(entries.iter().skip(1).map(name).collect());
    };
    let against =
        root.each("schedule.against").iter().map(|listed| named(entries, listed).map(name));
    let against = against.collect::<Result<Vec<_>>>()?;
    if against.is_empty() || entries.iter().all(|entry| against.contains(&entry.engine.name)) {
        return Err(
            list.refuse("`against` must name at least one engine, and leave one to challenge it")
        );
    }
    Ok(against)
}

pub(super) fn sprt(root: &Node, entries: &[Entry], schedule: &Schedule) -> Result<Option<Sprt>> {
    let Some(node) = root.get("sprt") else { return Ok(None) };
    let test = Sprt {
        elo0: node.real("elo0").unwrap_or(Sprt::DEFAULT.elo0),
        elo1: node.real("elo1").unwrap_or(Sprt::DEFAULT.elo1),
        model: node.word("model").unwrap_or(Sprt::DEFAULT.model),
        alpha: node.real("alpha").unwrap_or(Sprt::DEFAULT.alpha),
        beta: node.real("beta").unwrap_or(Sprt::DEFAULT.beta),
    };
    test.check().map_err(|error| node.refuse_at(error.key, error))?;
    if root.get("tune").is_some() {
        return Err(node.refuse("a file has [sprt] or [tune], not both"));
    }
    if entries.len() != 2
        || !matches!(schedule.format, Format::RoundRobin | Format::Gauntlet { .. })
    {
        return Err(node.refuse("[sprt] needs exactly two engines, in a round-robin or a gauntlet"));
    }
    refuse_learners(entries, "[sprt]")?;
    Ok(Some(test))
}
