//! One option to tune: its range or its list of values.

use joust_core::text::quoted;
use joust_core::{Invalid, OptionKind, OptionSpec, Value};

use super::engine::Entry;
use super::node::Node;
use super::tune_list::ListedOption;
use crate::error::Result;
use crate::plan::{Dimension, EngineKind, Method, Scale};

/// The engine's declaration of an option, unless it declares none or takes it as an argument.
fn declaration<'a>(name: &str, tuned: &'a Entry) -> Result<Option<&'a OptionSpec>, Invalid> {
    let in_command = matches!(&tuned.engine.kind, EngineKind::Outside(program) if program.takes_as_argument(name));
    tuned
        .specs
        .as_ref()
        .filter(|_| !in_command)
        .map(|specs| OptionSpec::find(specs, name))
        .transpose()
}

/// An option's values, and the engine's own value.
pub(super) fn from_table(
    range: &Node,
    tuned: &Entry,
    method: Method,
) -> Result<(Dimension, Value)> {
    let spec = declaration(&range.key, tuned).map_err(|error| range.key_location.refuse(error))?;
    let name = spec.map_or(&range.key, |spec| &spec.name).clone();
    let Some(start) = tuned.engine.options.get(&name).or(spec.map(|spec| &spec.default)) else {
        let reason = format!("give {} a starting value in the engine's `options`", quoted(&name));
        return Err(range.key_location.refuse(reason));
    };
    // UCI has no real numbers, so engines declare them as text.
    let number = start.to_string().trim().parse::<f64>().ok();
    let scale = range.word("scale").unwrap_or_default();
    if method == Method::Spsa && (scale == Scale::Log || range.get("values").is_some()) {
        return Err(range.refuse("SPSA takes only a linear range; `method = \"model\"` takes this"));
    }
    let dimension = Dimension {
        name,
        start: number.filter(|number| number.is_finite()),
        scale,
        ..Dimension::default()
    };
    if let Some(values) = range.get("values") {
        return Ok((with_values(dimension, range, values, spec)?, start.clone()));
    }
    if number.is_none() {
        let reason = format!("{} is not a number; list its `values`", quoted(&dimension.name));
        return Err(range.key_location.refuse(reason));
    }
    let end = |key| range.require(key).map(|_| range.real(key).unwrap_or_default());
    let (from, to) = (end("from")?, end("to")?);
    let is_whole = |key| matches!(range.get(key).and_then(Node::value), Some(Value::Integer(_)));
    let integer = match spec {
        Some(spec) => matches!(spec.kind, OptionKind::Integer(_)),
        None => is_whole("from") && is_whole("to") && matches!(start, Value::Integer(_)),
    };
    let steps = match method {
        Method::Spsa => 5.0,
        Method::Model => 40.0,
        _ => 10.0,
    };
    let step = range.real("step").unwrap_or(match scale {
        Scale::Linear => (to - from) / steps,
        Scale::Log => (to / from).powf(1.0 / steps),
    });
    let dimension = Dimension { from, to, step, integer, ..dimension };
    check_range(&dimension, spec).map_err(|(key, reason)| range.refuse_at(key, reason))?;
    Ok((dimension, start.clone()))
}

pub(super) fn from_list(
    option: &ListedOption,
    tuned: &Entry,
) -> Result<(Dimension, Value), Invalid> {
    let (spec, [from, to, step]) = (declaration(&option.name, tuned)?, option.range);
    let start = spec.map_or_else(|| Ok(option.start.clone()), |spec| spec.check(&option.start))?;
    let dimension = Dimension {
        name: spec.map_or(&option.name, |spec| &spec.name).clone(),
        from,
        to,
        step,
        integer: option.integer
            || spec.is_some_and(|spec| matches!(spec.kind, OptionKind::Integer(_))),
        start: option.start.as_number(),
        rest_of_line: Some(option.rest.clone()),
        ..Dimension::default()
    };
    check_range(&dimension, spec).map_err(|(_, reason)| reason)?;
    Ok((dimension, start))
}

/// Gives the key at fault with the reason.
fn check_range(
    dimension: &Dimension,
    spec: Option<&OptionSpec>,
) -> Result<(), (&'static str, Invalid)> {
    let &Dimension { from, to, step, scale, .. } = dimension;
    let refuse = |key, reason: String| Err((key, Invalid::new(reason)));
    if from >= to {
        return refuse(
            "to",
            format!("the range is empty: `to` must be above `from`, which is {from}"),
        );
    }
    for (key, end) in [("from", from), ("to", to)] {
        spec.map(|spec| spec.check(&Value::Real(end))).transpose().map_err(|error| (key, error))?;
    }
    let (least, most) = match scale {
        Scale::Linear => (0.0, to - from),
        Scale::Log if from <= 0.0 => {
            return refuse("from", "a log scale must begin above 0".to_owned());
        }
        Scale::Log => (1.0, to / from),
    };
    if step <= least || step > most * (1.0 + 1e-9) {
        return refuse("step", format!("`step` must be above {least} and at most {most}"));
    }
    Ok(())
}

fn with_values(
    mut dimension: Dimension,
    range: &Node,
    list: &Node,
    spec: Option<&OptionSpec>,
) -> Result<Dimension> {
    if let Some(stray) = ["from", "to", "step"].into_iter().find_map(|key| range.get(key)) {
        return Err(stray.key_location.refuse("give `values` or a range, not both"));
    }
    if spec.is_some_and(|spec| matches!(spec.kind, OptionKind::File)) {
        return Err(list.refuse("to compare files, enter an engine with each"));
    }
    for (item, value) in list.children().iter().filter_map(|item| Some((item, item.value()?))) {
        let checked = spec.map_or_else(|| Ok(value.clone()), |spec| spec.check(value));
        let value = checked.map_err(|error| item.refuse(error))?;
        if dimension.values.iter().any(|earlier| earlier.to_string() == value.to_string()) {
            return Err(item.refuse(format!("{} is listed twice", quoted(&value.to_string()))));
        }
        dimension.values.push(value);
    }
    if dimension.values.len() < 2 {
        return Err(list.refuse("list at least two values, as in `values = [1, 2, 4]`"));
    }
    if dimension.is_ordered() {
        let number = |value: &Value| value.as_number().unwrap_or_default();
        dimension.values.sort_by(|a, b| number(a).total_cmp(&number(b)));
        [dimension.from, dimension.to] =
            [0, dimension.values.len() - 1].map(|end| number(&dimension.values[end]));
    }
    if dimension.scale == Scale::Log && dimension.from <= 0.0 {
        return Err(range.refuse_at("scale", "a log scale needs numbers above 0"));
    }
    Ok(dimension)
}
