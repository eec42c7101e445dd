//! One option to tune: its range or its list of values.

use std::fmt::Display;

use joust_core::Value;
use joust_core::text::quoted;

use crate::config::tree::Node;
use crate::error::{Error, Result};
use crate::plan::{Dimension, Method, Scale};

/// An option to tune as it was written, before it is matched with the engine's own.
pub(crate) struct TunedOption {
    pub(crate) dimension: Dimension,
    /// Its table, or the `options_file` that has it.
    pub(crate) node: Node,
    pub(crate) line: Option<Line>,
}

/// What an option has from its line of an `options_file`.
pub(crate) struct Line {
    /// The file's name and the line's number.
    pub(super) place: String,
    pub(crate) start: Value,
}

impl TunedOption {
    pub(super) fn read(node: &Node, method: Method) -> Result<Self> {
        let scale = node.word("scale").unwrap_or_default();
        let list = node.get("values");
        if method == Method::Spsa && (scale == Scale::Log || list.is_some()) {
            let reason = "SPSA takes only a linear range; for this one, use `method = \"model\"`";
            return Err(node.refuse(reason));
        }
        let mut dimension = Dimension { name: node.key.clone(), scale, ..Dimension::default() };
        if let Some(list) = list {
            if let Some(stray) = node.first_of(&["from", "to", "step"]) {
                return Err(stray.refuse_key("give `values` or a range, not both"));
            }
            dimension.values = distinct_values(list, |value| Ok(value.clone()))?;
            return Ok(Self { dimension, node: node.clone(), line: None });
        }
        let from = node.require_real("from")?;
        let to = node.require_real("to")?;
        let is_whole = |key| matches!(node.get(key).and_then(Node::value), Some(Value::Integer(_)));
        let steps = match method {
            Method::Spsa => 5.0,
            Method::Model => 40.0,
            _ => 10.0,
        };
        let step = node.real("step").unwrap_or(match scale {
            Scale::Linear => (to - from) / steps,
            Scale::Log => (to / from).powf(1.0 / steps),
        });
        // A step of 0.1 asks for fractions, except in SPSA, whose steps are not those of a grid.
        let has_fractions = method != Method::Spsa
            && scale == Scale::Linear
            && node.real("step").is_some_and(|step| step.fract() != 0.0);
        let integer = is_whole("from") && is_whole("to") && !has_fractions;
        let dimension = Dimension { from, to, step, integer, ..dimension };
        Self { dimension, node: node.clone(), line: None }.with_checked_range()
    }

    pub(super) fn with_checked_range(self) -> Result<Self> {
        let Dimension { from, to, step, scale, .. } = self.dimension;
        let has_own_step = self.line.is_some() || self.node.get("step").is_some();
        if step == 0.0 && has_own_step && scale == Scale::Linear {
            return Ok(self);
        }
        if from >= to {
            let reason = format!("the range is empty: `to` must be above `from`, which is {from}");
            return Err(self.refuse_at("to", reason));
        }
        let (least, most) = match scale {
            Scale::Linear => (0.0, to - from),
            Scale::Log if from <= 0.0 => {
                return Err(self.refuse_at("from", "a log scale must begin above 0"));
            }
            Scale::Log => (1.0, to / from),
        };
        if step <= least || step > most * (1.0 + 1e-9) {
            let reason = format!("`step` must be above {least} and at most {most}");
            return Err(self.refuse_at("step", reason));
        }
        Ok(self)
    }

    /// An error that points at the option's name, or names its line.
    pub(crate) fn refuse_name(&self, reason: impl Display) -> Error {
        match &self.line {
            Some(line) => self.node.refuse(format!("{}: {reason}", line.place)),
            None => self.node.refuse_key(reason.to_string()),
        }
    }

    /// An error that points at the value under `key`, if the option has one.
    pub(crate) fn refuse_at(&self, key: &str, reason: impl Display) -> Error {
        match self.node.get(key) {
            Some(value) => value.refuse(reason.to_string()),
            None => self.refuse_name(reason),
        }
    }
}

/// The values of a list as `check` gives them. There must be two or more, and none twice.
pub(crate) fn distinct_values(
    list: &Node,
    check: impl Fn(&Value) -> Result<Value, joust_core::Invalid>,
) -> Result<Vec<Value>> {
    let mut values: Vec<Value> = Vec::new();
    for (item, value) in list.children().iter().filter_map(|item| Some((item, item.value()?))) {
        let value = check(value).map_err(|error| item.refuse(error))?;
        if values.iter().any(|earlier| earlier.to_string() == value.to_string()) {
            return Err(item.refuse(format!("{} is listed twice", quoted(&value.to_string()))));
        }
        values.push(value);
    }
    if values.len() < 2 {
        return Err(list.refuse("list at least two values, as in `values = [1, 2, 4]`"));
    }
    Ok(values)
}
