//! Starting an outside engine once, to learn its name and options and to try its values.

use std::sync::Arc;

use joust_core::erased::Rules;
use joust_core::text::{printable, quoted};
use joust_core::{OptionKind, OptionSpec, Options, Value};

use crate::config::spec::engine::{Entry, checked_options};
use crate::config::tree::Node;
use crate::error::Result;
use crate::plan::{EngineKind, Program, Protocol};
use crate::player::{Fault, advice_on};
use crate::protocol::Outside;

/// What a program turned out to be unable to do.
pub(super) struct Shortcomings {
    pub(super) engine: String,
    pub(super) protocol: &'static str,
    /// The keys of its limit that it has no way to be told.
    pub(super) untold_limits: Vec<&'static str>,
    /// Whether it gives no scores in the game's unit.
    pub(super) lacks_scores: bool,
}

/// Keeps the fault as its source, from which a contest takes an entrant's standard error.
#[derive(Debug, thiserror::Error)]
#[error("the engine {name} {source}{advice}")]
struct FailedHandshake {
    name: String,
    source: Fault,
    advice: String,
}

/// Greets an engine, unless it is a built-in bot or a referee's player.
pub(super) fn handshake(
    entry: &mut Entry,
    rules: &Arc<dyn Rules>,
    settings: &Options,
    notes: &mut Vec<String>,
) -> Result<Option<Shortcomings>> {
    let Entry { engine, node, upload, remote, .. } = entry;
    let EngineKind::Outside(program) = &mut engine.kind else { return Ok(None) };
    let name = quoted(&engine.name);
    let protocol = program.protocol;
    if protocol == Protocol::Plain {
        return Ok(None);
    }
    let failed = |key, fault| {
        let mut advice = String::new();
        if let Fault::Forfeit(forfeit) = &fault {
            // It may have been joust that chose the file.
            if upload.is_some() {
                advice += if forfeit.stderr.is_empty() { "; it" } else { "\nIt" };
                advice +=
                    &format!(" was started as {}", quoted(&node.strings("command").join(" ")));
            }
            advice += advice_on(forfeit.cause.termination());
            if key == "command" && node.get("protocol").is_none() && protocol != Protocol::Jsonl {
                advice += &format!(
                    "\nIt was greeted in `{}`, since it names no `protocol`. If it speaks JSON lines, \
                     set `protocol = \"jsonl\"`, or write `./bot:protocol=jsonl` in `joust match`.",
                    protocol.name()
                );
            }
        }
        node.refuse_at(key, FailedHandshake { name: name.clone(), source: fault, advice })
    };
    let started = Outside::start(
        &engine.name,
        &program.in_slot(0, &engine.options),
        &engine.options,
        rules,
        settings,
        Arc::default(),
    );
    let (mut outside, greeting) = started.map_err(|fault| failed("command", fault))?;
    outside
        .check_limit(&engine.limit)
        .map_err(|reason| node.refuse_at("protocol", format!("the engine {name} {reason}")))?;
    if let Some(remote) = remote {
        remote.check_options(greeting.options.as_deref().unwrap_or_default())?;
    }
    if let Some(declared) = &greeting.options {
        engine.options = accepted_options(&engine.name, program, node, declared, notes)?;
    }
    outside.configure(&engine.options).map_err(|fault| failed("options", fault))?;
    let mut untold_limits =
        outside.send_limit(&engine.limit).map_err(|fault| failed("limit", fault))?;
    if engine.overtime.is_some_and(|overtime| overtime.time < greeting.shortest_overtime) {
        untold_limits.push("overtime");
    }
    notes.extend(greeting.remarks.iter().map(|remark| format!("the engine {name} {remark}")));
    program.identity = greeting.name;
    entry.declared = greeting.options;
    Ok(Some(Shortcomings {
        engine: engine.name.clone(),
        protocol: protocol.name(),
        untold_limits,
        lacks_scores: greeting.lacks_scores,
    }))
}

/// The table's options, checked against those that the program declares. One that stands in an
/// argument is not sent, and so need not be declared.
fn accepted_options(
    engine: &str,
    program: &Program,
    node: &Node,
    declared: &[OptionSpec],
    notes: &mut Vec<String>,
) -> Result<Options> {
    let is_lenient = node.is_true("skip_invalid_options");
    let mut sent = Vec::new();
    let mut as_written = Vec::new();
    for option in node.each("options").iter().filter(|it| !program.takes_as_argument(&it.key)) {
        match objection(engine, option, declared) {
            Some(note) if is_lenient => match fraction_for(option, declared) {
                Some(spec) => as_written.push((spec.name.as_str(), Value::Text(option.string()))),
                None => notes.push(printable(&note)),
            },
            _ => sent.push(option),
        }
    }
    let mut options = checked_options(sent, declared)?;
    as_written.extend(node.values("options").filter(|(name, _)| program.takes_as_argument(name)));
    for (name, value) in as_written {
        options.set(name, value);
    }
    Ok(options)
}

/// The declaration of an option that takes whole numbers, if it is given a fraction whose whole part
/// is in its range. OpenBench's SPSA gives such values, and leaves it to the engine how to read them.
fn fraction_for<'a>(option: &Node, declared: &'a [OptionSpec]) -> Option<&'a OptionSpec> {
    let spec = OptionSpec::find(declared, &option.key).ok()?;
    let OptionKind::Integer(range) = &spec.kind else { return None };
    let value: f64 = option.string().parse().ok()?;
    (value.is_finite() && range.contains(&(value as i64))).then_some(spec)
}

/// Why an engine would not take an option. Fishtest looks for these very words.
fn objection(engine: &str, option: &Node, declared: &[OptionSpec]) -> Option<String> {
    let Ok(spec) = OptionSpec::find(declared, &option.key) else {
        return Some(format!("{engine} doesn't have option {}", option.key));
    };
    let error = spec.check(&Value::Text(option.string())).err()?;
    Some(format!("Invalid value for option {} of {engine}: {error}", option.key))
}
