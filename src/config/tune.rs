//! `[tune]`.

use joust_core::Options;
use joust_core::erased::Rules;
use joust_core::text::quoted;

use super::engine::{Entry, named};
use super::node::Node;
use super::{tune_list, tune_option};
use crate::error::Result;
use crate::plan::{Dimension, EngineKind, Method, Schedule, Tune, defaults, grid};
use crate::player::build_bot;
use crate::stats::Criterion;

const MAX_CANDIDATES: f64 = 1000.0;
/// The options of a model, and the values of each.
const MODEL_LIMITS: (usize, u64) = (16, 1000);

pub(super) fn read(
    root: &Node,
    entries: &mut [Entry],
    schedule: &Schedule,
    rules: &dyn Rules,
    notes: &mut Vec<String>,
) -> Result<Option<Tune>> {
    let Some(node) = root.get("tune") else { return Ok(None) };
    if let Some(stray) = root
        .get("schedule.format")
        .filter(|format| format.string() != "round-robin")
        .or(root.get("schedule.against"))
    {
        return Err(stray.refuse("with [tune], its `method` and `against` decide who plays"));
    }
    let list = node.get("options_file");
    let method =
        node.word("method").or(list.map(|_| Method::Spsa)).unwrap_or(defaults::TUNE_METHOD);
    let tuned = node.get("engine").map_or(Ok(&entries[0]), |name| named(entries, name))?;
    let against = match (node.get("against"), method) {
        (Some(stray), Method::RoundRobin) => {
            return Err(stray
                .key_location
                .refuse("in a round-robin the values play each other, with no `against`"));
        }
        (Some(name), _) => Some(name).map(|name| named(entries, name)).transpose()?,
        (None, Method::RoundRobin | Method::Spsa) => None,
        (None, Method::Model) if entries.len() == 1 => None,
        (None, _) if entries.len() > 2 => {
            return Err(node.refuse("`tune` needs `against`, the engine that every value plays"));
        }
        // The other engine, or else the starting values.
        (None, _) => {
            entries.iter().find(|entry| entry.engine.name != tuned.engine.name).or(Some(tuned))
        }
    };
    if let Some(stray) = node.get("rate").filter(|_| method != Method::Spsa) {
        return Err(stray.key_location.refuse("`rate` applies only with `method = \"spsa\"`"));
    }

    let measure = node.word("measure").unwrap_or_default();
    if measure == Criterion::Margin && rules.info().margin_unit.is_none() {
        return Err(node.refuse_at("measure", "this game has no margins"));
    }

    let ranges = list.map_or_else(|| node.require("options"), Ok)?;
    let mut given = Vec::new();
    for range in node.each("options") {
        given.push((tune_option::from_table(range, tuned, method)?, range));
    }
    if let Some(list) = list {
        for option in tune_list::read(list)? {
            let checked = tune_option::from_list(&option, tuned);
            given.push((
                checked.map_err(|reason| list.refuse(format!("{}: {reason}", option.place)))?,
                list,
            ));
        }
        notes.push("the list's R_end is not used: `tune.rate` scales SPSA's moves".to_owned());
    }
    let (mut options, mut starts) = (Vec::new(), Options::default());
    for ((dimension, start), place) in given {
        if starts.get(&dimension.name).is_some() {
            return Err(place
                .key_location
                .refuse(format!("{} is listed twice", quoted(&dimension.name))));
        }
        if method == Method::Model
            && (dimension.count() > MODEL_LIMITS.1 || dimension.grid().len() < 2)
        {
            let (name, most) = (quoted(&dimension.name), MODEL_LIMITS.1);
            return Err(place.refuse(format!(
                "a model takes from 2 to {most} values of {name}; change its `step`"
            )));
        }
        starts.set(&dimension.name, start);
        options.push(dimension);
    }
    let most = if method == Method::Model { MODEL_LIMITS.0 } else { super::shape::MAX_ENTRIES };
    if options.len() > most {
        return Err(ranges.refuse(format!("this method takes at most {most} options")));
    }
    let tries_all = !matches!(method, Method::Spsa | Method::Model);
    if options.is_empty() {
        return Err(ranges
            .refuse("name an option to tune, as in `t = { from = 0.5, to = 2.5, step = 0.1 }`"));
    }
    let size: f64 = options.iter().map(|dimension| dimension.count() as f64).product();
    if tries_all && size > MAX_CANDIDATES {
        let advice = "take larger steps, or `method = \"spsa\"`";
        return Err(ranges.refuse(format!(
            "{size} combinations are over the limit of {MAX_CANDIDATES}; {advice}"
        )));
    }
    if size < 2.0 || (tries_all && grid(&options).len() < 2) {
        return Err(ranges.refuse("the range holds only one whole number"));
    }
    if let EngineKind::Builtin { bot, .. } = &tuned.engine.kind {
        for values in if tries_all { grid(&options) } else { ends(&options) } {
            build_bot(rules, bot, &tuned.engine.options_with(&values))
                .map_err(|error| ranges.refuse(error))?;
        }
    }

    let tune = Tune {
        engine: tuned.engine.name.clone(),
        method,
        against: against.map(|entry| entry.engine.name.clone()),
        options,
        confirmation_pairs: node.count("confirmation_pairs").unwrap_or(schedule.pairs),
        rate: node.real("rate").unwrap_or(defaults::TUNE_RATE),
        measure,
        extension: None,
    };
    // Spelling out the starting values lets a running program be set back to them.
    for entry in entries.iter_mut().filter(|entry| entry.engine.name == tune.engine) {
        entry.engine.options = entry.engine.options_with(&starts);
    }
    Ok(Some(tune))
}

/// Each option by itself at each end of its range, or at each listed value.
fn ends(options: &[Dimension]) -> Vec<Options> {
    let both = |dimension: &Dimension| {
        let ends = [dimension.from, dimension.to].map(|end| dimension.value(end));
        let values = if dimension.values.is_empty() { ends.into() } else { dimension.grid() };
        let name = dimension.name.clone();
        values.into_iter().map(move |value| Options::from_iter([(&name, value)]))
    };
    options.iter().flat_map(both).collect()
}
