//! `[tune]`.

use joust_core::erased::Rules;
use joust_core::text::quoted;
use joust_core::{OptionKind, OptionSpec, Options, Value};

use super::engine::{Entry, named};
use super::node::Node;
use crate::error::Result;
use crate::plan::{Dimension, EngineKind, Method, Schedule, Tune, defaults, grid};
use crate::player::build_bot;

const MAX_CANDIDATES: f64 = 1000.0;

pub(super) fn read(
    root: &Node,
    entries: &mut [Entry],
    schedule: &Schedule,
    rules: &dyn Rules,
) -> Result<Option<Tune>> {
    let Some(node) = root.get("tune") else { return Ok(None) };
    if let Some(stray) = root
        .get("schedule.format")
        .filter(|format| format.string() != "round-robin")
        .or(root.get("schedule.against"))
    {
        return Err(stray.refuse("with [tune], its `method` and `against` decide who plays"));
    }
    let method = node.word("method").unwrap_or(defaults::TUNE_METHOD);
    let tuned = node.get("engine").map_or(Ok(&entries[0]), |name| named(entries, name))?;
    let against = match (node.get("against"), method) {
        (Some(stray), Method::RoundRobin) => {
            return Err(stray
                .key_location
                .refuse("in a round-robin the values play each other, with no `against`"));
        }
        (Some(name), _) => Some(name).map(|name| named(entries, name)).transpose()?,
        (None, Method::RoundRobin | Method::Spsa) => None,
        (None, Method::Sweep | Method::Race) if entries.len() > 2 => {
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

    let ranges = node.require("options")?;
    let mut options = Vec::new();
    let mut starts = Options::default();
    for range in ranges.children() {
        let (dimension, start) = dimension(range, tuned, method)?;
        if starts.get(&dimension.name).is_some() {
            return Err(range
                .key_location
                .refuse(format!("{} is listed twice", quoted(&dimension.name))));
        }
        starts.set(&dimension.name, start);
        options.push(dimension);
    }
    if options.is_empty() {
        return Err(ranges
            .refuse("name an option to tune, as in `t = { from = 0.5, to = 2.5, step = 0.1 }`"));
    }
    let size: f64 = options.iter().map(|dimension| dimension.count() as f64).product();
    if method != Method::Spsa && size > MAX_CANDIDATES {
        let advice = "take larger steps, or `method = \"spsa\"`";
        return Err(ranges.refuse(format!(
            "{size} combinations are over the limit of {MAX_CANDIDATES}; {advice}"
        )));
    }
    if size < 2.0 {
        return Err(ranges.refuse("the range holds only one whole number"));
    }
    if let EngineKind::Builtin { bot, .. } = &tuned.engine.kind {
        for values in if method == Method::Spsa { ends(&options) } else { grid(&options) } {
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
    };
    // Spelling out the starting values lets a running program be set back to them.
    for entry in entries.iter_mut().filter(|entry| entry.engine.name == tune.engine) {
        entry.engine.options = entry.engine.options_with(&starts);
    }
    Ok(Some(tune))
}

/// Each option by itself at each end of its range.
fn ends(options: &[Dimension]) -> Vec<Options> {
    let both = |dimension: &Dimension| {
        [dimension.from, dimension.to]
            .map(|end| Options::from_iter([(&dimension.name, dimension.value(end))]))
    };
    options.iter().flat_map(both).collect()
}

/// An option's range, and the engine's own value.
fn dimension(range: &Node, tuned: &Entry, method: Method) -> Result<(Dimension, Value)> {
    let in_command = matches!(&tuned.engine.kind, EngineKind::Outside(program) if program.takes_as_argument(&range.key));
    let spec = tuned
        .specs
        .as_ref()
        .filter(|_| !in_command)
        .map(|specs| OptionSpec::find(specs, &range.key));
    let spec = spec.transpose().map_err(|error| range.key_location.refuse(error))?;
    let name = spec.map_or(&range.key, |spec| &spec.name).clone();
    let Some(start) = tuned.engine.options.get(&name).or(spec.map(|spec| &spec.default)) else {
        let reason = format!("give {} a starting value in the engine's `options`", quoted(&name));
        return Err(range.key_location.refuse(reason));
    };
    // UCI has no real numbers, so engines declare them as text.
    let Some(number) = start.to_string().trim().parse::<f64>().ok() else {
        return Err(range
            .key_location
            .refuse(format!("{} is not a number, so it cannot be tuned", quoted(&name))));
    };
    let end = |key| range.require(key).map(|_| range.real(key).unwrap_or_default());
    let (from, to) = (end("from")?, end("to")?);
    let integer = match spec {
        Some(spec) => matches!(spec.kind, OptionKind::Integer(_)),
        None => {
            range
                .children()
                .iter()
                .all(|key| key.key == "step" || matches!(key.value(), Some(Value::Integer(_))))
                && matches!(start, Value::Integer(_))
        }
    };
    if from >= to {
        return Err(range.refuse_at(
            "to",
            format!("the range is empty: `to` must be above `from`, which is {from}"),
        ));
    }
    for (key, end) in [("from", from), ("to", to)] {
        spec.map(|spec| spec.check(&Value::Real(end)))
            .transpose()
            .map_err(|error| range.refuse_at(key, error))?;
    }
    let step =
        range.real("step").unwrap_or((to - from) / if method == Method::Spsa { 5.0 } else { 10.0 });
    if step <= 0.0 || step > (to - from) * (1.0 + 1e-9) {
        return Err(
            range.refuse_at("step", format!("`step` must be above 0 and at most {}", to - from))
        );
    }
    Ok((
        Dimension { name, from, to, step, integer, start: number.is_finite().then_some(number) },
        start.clone(),
    ))
}
