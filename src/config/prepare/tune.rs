//! Matching the options to tune with those that the engine declares.

use joust_core::erased::Rules;
use joust_core::text::quoted;
use joust_core::{OptionKind, OptionSpec, Options, Value};

use crate::config::spec::engine::Entry;
use crate::config::spec::tune::TuneSpec;
use crate::config::spec::tune_option::{TunedOption, distinct_values};
use crate::error::Result;
use crate::plan::{Dimension, EngineKind, Method, Scale, Tune, grid};
use crate::player::build_bot;

const MAX_CANDIDATES: f64 = 1000.0;
const MAX_MODEL_VALUES: u64 = 1000;

/// If a built-in bot is tuned, builds it with the values that it will get. This needs no program.
pub(super) fn try_with_bot(spec: &TuneSpec, entries: &[Entry], rules: &dyn Rules) -> Result<()> {
    let tuned = &entries[tuned_index(spec, entries)];
    let EngineKind::Builtin { bot, .. } = &tuned.engine.kind else { return Ok(()) };
    let (options, _) = dimensions(spec, tuned)?;
    let tried = if tries_all(spec.tune.method) { grid(&options) } else { ends(&options) };
    for values in tried {
        build_bot(rules, bot, &tuned.engine.options_with(&values))
            .map_err(|error| spec.listing.refuse(error))?;
    }
    Ok(())
}

/// The tuning, once its engine has declared its options.
pub(super) fn finish(spec: TuneSpec, entries: &mut [Entry]) -> Result<Tune> {
    let tuned = &mut entries[tuned_index(&spec, entries)];
    let (options, starts) = dimensions(&spec, tuned)?;
    // Spelling out the starting values lets a running program be set back to them.
    tuned.engine.options = tuned.engine.options_with(&starts);
    Ok(Tune { options, ..spec.tune })
}

fn tuned_index(spec: &TuneSpec, entries: &[Entry]) -> usize {
    let index = entries.iter().position(|entry| entry.engine.name == spec.tune.engine);
    index.expect("only a contest loses engines, and it has no tuning")
}

fn tries_all(method: Method) -> bool {
    !matches!(method, Method::Spsa | Method::Model)
}

/// The options to tune, and their starting values.
fn dimensions(spec: &TuneSpec, tuned: &Entry) -> Result<(Vec<Dimension>, Options)> {
    let method = spec.tune.method;
    let mut options = Vec::new();
    let mut starts = Options::default();
    for option in &spec.options {
        let (dimension, start) = dimension(option, tuned)?;
        let name = quoted(&dimension.name);
        if starts.get(&dimension.name).is_some() {
            return Err(option.refuse_name(format!("{name} is listed twice")));
        }
        if method == Method::Model
            && (dimension.count() > MAX_MODEL_VALUES || dimension.grid().len() < 2)
        {
            let reason = format!(
                "the `model` method needs from 2 to {MAX_MODEL_VALUES} values of {name}; change its `step`"
            );
            return Err(option.refuse_at("step", reason));
        }
        starts.set(&dimension.name, start);
        options.push(dimension);
    }
    let size: f64 = options.iter().map(|dimension| dimension.count() as f64).product();
    if tries_all(method) && size > MAX_CANDIDATES {
        let advice = "take larger steps, or `method = \"spsa\"`";
        let reason =
            format!("{size} combinations are over the limit of {MAX_CANDIDATES}; {advice}");
        return Err(spec.listing.refuse(reason));
    }
    if options.iter().all(Dimension::is_fixed) {
        return Err(spec
            .listing
            .refuse("every option has a step of 0, so nothing is left to tune"));
    }
    if size < 2.0 || (tries_all(method) && grid(&options).len() < 2) {
        return Err(spec.listing.refuse("the range holds only one whole number"));
    }
    Ok((options, starts))
}

/// An option under its declared name and in its declared type, with its starting value.
fn dimension(option: &TunedOption, tuned: &Entry) -> Result<(Dimension, Value)> {
    let mut dimension = option.dimension.clone();
    let declared = declaration(option, tuned)?;
    let check = |value: &Value| declared.map_or_else(|| Ok(value.clone()), |it| it.check(value));
    if let Some(declared) = declared {
        dimension.name.clone_from(&declared.name);
    }
    let name = quoted(&dimension.name);
    let own = tuned.engine.options.get(&dimension.name).or(declared.map(|it| &it.default));
    let start = match (&option.line, own) {
        (Some(line), _) => check(&line.start).map_err(|error| option.refuse_name(error))?,
        (None, Some(own)) => own.clone(),
        (None, None) => {
            let reason = format!("give {name} a starting value in the engine's `options`");
            return Err(option.refuse_name(reason));
        }
    };
    // UCI has no real numbers, so engines declare them as text.
    let number = start.to_string().trim().parse::<f64>().ok();
    dimension.start = number.filter(|number| number.is_finite());

    if let Some(list) = option.node.get("values") {
        if declared.is_some_and(|declared| declared.kind == OptionKind::File) {
            return Err(
                list.refuse("a file cannot be tuned; to compare files, add an [[engine]] for each")
            );
        }
        dimension.values = distinct_values(list, check)?;
        sort_numbers(&mut dimension);
        if dimension.scale == Scale::Log && dimension.from <= 0.0 {
            return Err(option.refuse_at("scale", "a log scale needs numbers above 0"));
        }
        return Ok((dimension, start));
    }
    if number.is_none() {
        return Err(option.refuse_name(format!("{name} is not a number; list its `values`")));
    }
    if dimension.is_fixed() {
        let stays = dimension.start.ok_or_else(|| {
            option.refuse_at("step", format!("{name} has no finite value to stay at"))
        })?;
        dimension.from = stays;
        dimension.to = stays;
    }
    for (key, end) in [("from", dimension.from), ("to", dimension.to)] {
        check(&Value::Real(end)).map_err(|error| option.refuse_at(key, error))?;
    }
    dimension.integer = match declared.map(|declared| &declared.kind) {
        Some(OptionKind::Integer(_)) => true,
        Some(_) => dimension.integer && option.line.is_some(),
        None => dimension.integer && matches!(start, Value::Integer(_)),
    };
    Ok((dimension, start))
}

/// The engine's declaration of an option, unless it declares none or takes this as an argument.
fn declaration<'a>(option: &TunedOption, tuned: &'a Entry) -> Result<Option<&'a OptionSpec>> {
    let name = &option.dimension.name;
    match (&tuned.engine.kind, &tuned.declared) {
        (EngineKind::Outside(program), _) if program.takes_as_argument(name) => Ok(None),
        (EngineKind::Outside(program), None) => {
            program.check_takes(name).map(|()| None).map_err(|reason| option.refuse_name(reason))
        }
        (_, None) => Ok(None),
        (_, Some(declared)) => {
            OptionSpec::find(declared, name).map(Some).map_err(|error| option.refuse_name(error))
        }
    }
}

/// If the listed values are numbers, puts them in order and makes their ends the range.
fn sort_numbers(dimension: &mut Dimension) {
    if dimension.is_ordered() {
        let number = |value: &Value| value.as_number().unwrap_or_default();
        dimension.values.sort_by(|a, b| number(a).total_cmp(&number(b)));
        dimension.from = number(&dimension.values[0]);
        dimension.to = number(&dimension.values[dimension.values.len() - 1]);
    }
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
