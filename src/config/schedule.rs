//! `[schedule]` and `[sprt]`.

use joust_core::text::quoted;

use super::engine::{Entry, named};
use super::node::Node;
use crate::error::Result;
use crate::plan::{Format, Schedule, defaults};
use crate::stats::Sprt;

pub(super) fn schedule(root: &Node, entries: &[Entry]) -> Result<Schedule> {
    let implied =
        if root.get("schedule.against").is_some() { "gauntlet" } else { defaults::FORMAT };
    let name = root.text("schedule.format").unwrap_or_else(|| implied.to_owned());
    for (key, owner) in
        [("against", "gauntlet"), ("rounds", "swiss"), ("tie_break_pairs", "knockout")]
    {
        if let Some(stray) = root.get(&format!("schedule.{key}")).filter(|_| name != owner) {
            return Err(stray
                .key_location
                .refuse(format!("`{key}` applies only with `format = \"{owner}\"`")));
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
        _ => Format::RoundRobin,
    };
    let usual_pairs =
        if root.get("sprt").is_some() { defaults::SPRT_PAIRS } else { defaults::PAIRS };
    let pairs = root.count("schedule.pairs").unwrap_or(usual_pairs);
    Ok(Schedule { format, pairs, seats: root.word("schedule.seats").unwrap_or(defaults::SEATS) })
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
    if let Some(Entry { engine, node, .. }) = entries.iter().find(|entry| entry.engine.learns()) {
        let name = quoted(&engine.name);
        return Err(node.refuse(format!(
            "{name} learns, so its games are not independent; [sprt] needs `frozen = true`"
        )));
    }
    Ok(Some(test))
}
