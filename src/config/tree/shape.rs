//! What a value may look like: the check of a tree, and the JSON schema that says the same.

use joust_core::Value;
use joust_core::text::{quoted, unknown};
use serde_json::json;

use super::node::{Item, Node};
use crate::config::spec::time::parse_clock;
use crate::error::Result;
use crate::system::git::without_logins;
use crate::system::time::parse_duration;

/// The most entries in a table or a list, and so the most engines and options.
pub(crate) const MAX_ENTRIES: usize = 1000;

pub(crate) struct Key {
    name: &'static str,
    shape: Shape,
    /// One line.
    help: &'static str,
    /// Gives the default to show after the help.
    default: Option<fn() -> serde_json::Value>,
}

pub(crate) const fn key(name: &'static str, shape: Shape, help: &'static str) -> Key {
    Key { name, shape, help, default: None }
}

impl Key {
    pub(crate) const fn or(self, default: fn() -> serde_json::Value) -> Self {
        Self { default: Some(default), ..self }
    }

    fn description(&self) -> String {
        match self.default.map(|default| default()) {
            Some(serde_json::Value::String(text)) => format!("{}. Default: {text}", self.help),
            Some(value) => format!("{}. Default: {value}", self.help),
            None => self.help.to_owned(),
        }
    }
}

pub(crate) enum Shape {
    Flag,
    Whole(i64, i64),
    Real(f64, f64),
    Text,
    Word(&'static [&'static str]),
    Duration,
    /// One period of a clock, or a list of them.
    Clock,
    /// Any value but a table or a list.
    Scalar,
    /// One text, or a list of them.
    Texts,
    Table(&'static [Key]),
    /// A table with these keys, and any others of this shape.
    Open(&'static [Key], &'static Shape),
    List(&'static Shape),
}

impl Shape {
    /// Refuses what does not fit, and puts what does in its standard form.
    pub(crate) fn check(&self, node: &mut Node) -> Result<()> {
        if let Some(extra) = node.children().get(MAX_ENTRIES) {
            let key = &node.key;
            return Err(extra.refuse(format!("`{key}` is over the limit of {MAX_ENTRIES} entries")));
        }
        let found = match (self, &mut node.item) {
            (Self::Table(keys), Item::Table(entries)) => return check_entries(entries, keys, None),
            (Self::Open(keys, other), Item::Table(entries)) => {
                return check_entries(entries, keys, Some(other));
            }
            (Self::List(shape), Item::List(items)) => {
                return items.iter_mut().try_for_each(|item| shape.check(item));
            }
            (Self::Texts, Item::List(items)) => {
                return items.iter_mut().try_for_each(|item| Self::Scalar.check(item));
            }
            (Self::Clock, Item::List(periods))
                if !periods.is_empty() && periods.iter().all(|it| it.value().is_some()) =>
            {
                return periods.iter_mut().try_for_each(|period| self.check(period));
            }
            (_, Item::Scalar(value)) => match self.fit(value) {
                Some(standard) => {
                    *value = standard;
                    return Ok(());
                }
                None if matches!(value, Value::Text(_)) => {
                    format!("the text {}", quoted(&without_logins(&value.to_string())))
                }
                None => value.to_string(),
            },
            (_, Item::List(_)) => "a list".to_owned(),
            (_, Item::Table(_)) => "a table".to_owned(),
        };
        let key = &node.key;
        if let (Self::Word(words), Some(Value::Text(text))) = (self, node.value()) {
            return Err(node.refuse(unknown(key, text, words.iter().copied())));
        }
        let mut reason = format!("{} must be {}, not {found}", quoted(key), self.wanted(key));
        if matches!(self, Self::Clock) && found.contains(':') {
            reason += "; a colon stands between minutes and fewer than 60 seconds, not between \
                       periods as in PGN";
        }
        Err(node.refuse(reason))
    }

    /// The value in its standard form, if it has this shape.
    fn fit(&self, value: &Value) -> Option<Value> {
        let fits = match (self, value) {
            (Self::Flag, Value::Flag(_)) | (Self::Text | Self::Texts | Self::Scalar, _) => true,
            (&Self::Whole(low, high), Value::Integer(number)) => (low..=high).contains(number),
            // So that `1e6` is a million nodes.
            (Self::Whole(..), &Value::Real(number))
                if number.fract() == 0.0 && number.abs() < 1e18 =>
            {
                return self.fit(&Value::Integer(number as i64));
            }
            (&Self::Real(low, high), _) => {
                value.as_number().is_some_and(|number| (low..=high).contains(&number))
            }
            (Self::Word(words), Value::Text(text)) => {
                let word = words.iter().find(|word| word.eq_ignore_ascii_case(text.trim()))?;
                return Some(Value::Text((*word).to_owned()));
            }
            (Self::Duration, Value::Text(text)) => parse_duration(text).is_some(),
            (Self::Clock, _) => parse_clock(&value.to_string()).is_some(),
            _ => false,
        };
        fits.then(|| value.clone())
    }

    fn wanted(&self, key: &str) -> String {
        match self {
            Self::Flag => "true or false".to_owned(),
            Self::Whole(low, high) => format!("a whole number from {low} to {high}"),
            Self::Real(low, high) => format!("a number from {low} to {high}"),
            Self::Text => "text".to_owned(),
            Self::Word(words) => format!("one of {}", words.join(", ")),
            Self::Duration => {
                r#"a time from "1ms" to "1000h", such as "100ms" or "1.5s""#.to_owned()
            }
            Self::Clock => {
                r#"seconds and increment, such as "10+0.1", or "40/60" for 40 moves in 60 s, or a list of periods, such as ["40/7200", "3600"]"#
                    .to_owned()
            }
            Self::Scalar => "a number, text, true or false".to_owned(),
            Self::Texts => "text or a list of texts".to_owned(),
            Self::Table(_) | Self::Open(..) => "a table".to_owned(),
            Self::List(_) => format!("a list, each entry under `[[{key}]]`"),
        }
    }

    pub(crate) fn schema(&self) -> serde_json::Value {
        let table = |keys: &[Key], others: serde_json::Value| {
            let property = |key: &Key| {
                let mut schema = key.shape.schema();
                schema["description"] = key.description().into();
                (key.name.to_owned(), schema)
            };
            let properties: serde_json::Map<_, _> = keys.iter().map(property).collect();
            json!({"type": "object", "properties": properties, "additionalProperties": others})
        };
        match self {
            Self::Flag => json!({"type": "boolean"}),
            Self::Whole(low, high) => json!({"type": "integer", "minimum": low, "maximum": high}),
            Self::Real(low, high) => json!({"type": "number", "minimum": low, "maximum": high}),
            Self::Text | Self::Duration => json!({"type": "string"}),
            Self::Clock => {
                json!({"type": ["string", "number", "array"], "items": {"type": ["string", "number"]}})
            }
            Self::Word(words) => json!({"enum": words}),
            Self::Scalar => json!({"type": ["string", "number", "boolean"]}),
            Self::Texts => json!({"type": ["string", "array"], "items": Self::Scalar.schema()}),
            Self::Table(keys) => table(keys, false.into()),
            Self::Open(keys, other) => table(keys, other.schema()),
            Self::List(shape) => {
                json!({"type": "array", "items": shape.schema(), "maxItems": MAX_ENTRIES})
            }
        }
    }
}

/// Checks a table's entries against its keys. Any other entry must have the shape `other`.
fn check_entries(entries: &mut [Node], keys: &[Key], other: Option<&Shape>) -> Result<()> {
    for entry in entries {
        let shape_of = |name| keys.iter().find(|key| key.name == name).map(|key| &key.shape);
        if let (Item::List(_), Some(singular)) = (&entry.item, entry.key.strip_suffix('s'))
            && matches!(shape_of(singular), Some(Shape::List(_)))
        {
            let reason = format!("`{}` is not a list; did you mean `[[{singular}]]`?", entry.key);
            return Err(entry.refuse_key(reason));
        }
        let known = shape_of(&entry.key);
        let names = keys.iter().map(|key| key.name);
        let refusal = || entry.refuse_key(unknown("key", &entry.key, names));
        known.or(other).ok_or_else(refusal)?.check(entry)?;
    }
    Ok(())
}
