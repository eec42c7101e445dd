//! `[tune]`.

use joust_core::text::quoted;

use super::engine::{Entry, named};
use super::tune_list;
use super::tune_option::TunedOption;
use crate::config::tree::Node;
use crate::error::Result;
use crate::plan::{Method, Schedule, Seating, Tune, defaults};

const MAX_MODEL_OPTIONS: usize = 16;

pub(crate) struct TuneSpec {
    /// It has no options yet, as those depend on what the engine declares.
    pub(crate) tune: Tune,
    pub(crate) options: Vec<TunedOption>,
    /// The key that lists the options, for errors that concern them all.
    pub(crate) listing: Node,
}

pub(super) fn read(
    root: &Node,
    entries: &[Entry],
    schedule: &Schedule,
    notes: &mut Vec<String>,
) -> Result<Option<TuneSpec>> {
    let Some(node) = root.get("tune") else { return Ok(None) };
    let format = root.get("schedule.format").filter(|format| format.string() != "round-robin");
    if let Some(stray) = format.or(root.get("schedule.against")) {
        return Err(stray.refuse("with [tune], its `method` and `against` decide who plays"));
    }
    let list = node.get("options_file");
    let usual_method = if list.is_some() { Method::Spsa } else { defaults::TUNE_METHOD };
    let method = node.word("method").unwrap_or(usual_method);
    let tuned = node.get("engine").map_or(Ok(&entries[0]), |name| named(entries, name))?;
    let against = opponent(node, entries, tuned, method)?;
    if against.is_none() && matches!(schedule.seats, Seating::First | Seating::Second) {
        let reason = "values that play each other must have both sides, or the side's advantage would \
                      pass for theirs; use `swap` or `alternate`, or give a fixed opponent as `against`";
        return Err(root.refuse_at("schedule.seats", reason));
    }
    if method != Method::Spsa
        && let Some(stray) = node.get("rate")
    {
        return Err(stray.refuse_key("`rate` applies only with `method = \"spsa\"`"));
    }

    let listing = list.map_or_else(|| node.require("options"), Ok)?.clone();
    let options = node.each("options").iter().map(|range| TunedOption::read(range, method));
    let mut options = options.collect::<Result<Vec<_>>>()?;
    if let Some(list) = list {
        let listed = tune_list::read(list)?;
        let names = listed.iter().map(|option| &option.dimension.name);
        if let Some(name) = names.into_iter().find(|name| tuned.engine.options.get(name).is_some())
        {
            notes.push(format!(
                "the list's starting values take the place of the engine's own `options`, as for {}",
                quoted(name)
            ));
        }
        options.extend(listed);
        notes.push(
            "the list's R_end is not used: `tune.rate` sets the size of SPSA's steps".to_owned(),
        );
    }
    if options.is_empty() {
        let reason = "name an option to tune, as in `t = { from = 0.5, to = 2.5, step = 0.1 }`";
        return Err(listing.refuse(reason));
    }
    let most = if method == Method::Model { MAX_MODEL_OPTIONS } else { tune_list::MAX_OPTIONS };
    if options.len() > most {
        return Err(listing.refuse(format!("this method takes at most {most} options")));
    }

    let tune = Tune {
        engine: tuned.engine.name.clone(),
        method,
        against: against.map(|entry| entry.engine.name.clone()),
        options: Vec::new(),
        confirmation_pairs: node.count("confirmation_pairs").unwrap_or(schedule.pairs),
        rate: node.real("rate").unwrap_or(defaults::TUNE_RATE),
        measure: node.word("measure").unwrap_or_default(),
    };
    Ok(Some(TuneSpec { tune, options, listing }))
}

/// The engine that every value plays, or `None` where the values play each other.
fn opponent<'a>(
    node: &Node,
    entries: &'a [Entry],
    tuned: &'a Entry,
    method: Method,
) -> Result<Option<&'a Entry>> {
    match (node.get("against"), method) {
        (Some(stray), Method::RoundRobin) => {
            Err(stray.refuse_key("in a round-robin the values play each other, with no `against`"))
        }
        (Some(name), _) => named(entries, name).map(Some),
        (None, Method::RoundRobin | Method::Spsa) => Ok(None),
        (None, Method::Model) if entries.len() == 1 => Ok(None),
        (None, _) if entries.len() > 2 => {
            Err(node.refuse("`tune` needs `against`, the engine that every value plays"))
        }
        // They play the other engine, or else the starting values.
        (None, _) => {
            Ok(entries.iter().find(|entry| entry.engine.name != tuned.engine.name).or(Some(tuned)))
        }
    }
}
