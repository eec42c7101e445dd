//! Typed options, declared once for checking, listing, tuning and serving.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::RangeInclusive;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::Invalid;
use crate::text::{quoted, unknown};

/// An option's value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Value {
    /// True or false.
    Flag(bool),
    /// A whole number.
    Integer(i64),
    /// A real number. JSON has no infinity, so that is written as the text `inf`.
    #[serde(serialize_with = "serialize_real")]
    Real(f64),
    /// Text, a choice or a path.
    Text(String),
}

fn serialize_real<S: serde::Serializer>(real: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    if real.is_finite() { serializer.serialize_f64(*real) } else { serializer.collect_str(real) }
}

impl Value {
    /// The value as a number, if it is one.
    pub fn as_number(&self) -> Option<f64> {
        match *self {
            Self::Integer(integer) => Some(integer as f64),
            Self::Real(real) => Some(real),
            Self::Flag(_) | Self::Text(_) => None,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flag(flag) => flag.fmt(f),
            Self::Integer(integer) => integer.fmt(f),
            Self::Real(real) => real.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

/// The values that an option takes.
#[derive(Clone, Debug, PartialEq)]
pub enum OptionKind {
    /// True or false.
    Flag,
    /// A whole number in a range.
    Integer(RangeInclusive<i64>),
    /// A real number in a range.
    Real(RangeInclusive<f64>),
    /// One of some words, in any letter case.
    Choice(Vec<String>),
    /// Any text.
    Text,
    /// A file to read; empty for none. The harness resolves the path and records the file's hash.
    File,
}

impl fmt::Display for OptionKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flag => f.write_str("true or false"),
            Self::Integer(range) => {
                write!(f, "a whole number from {} to {}", range.start(), range.end())
            }
            Self::Real(range) => write!(f, "a number from {} to {}", range.start(), range.end()),
            Self::Choice(words) => write!(f, "one of {}", words.join(", ")),
            Self::Text => f.write_str("text"),
            Self::File => f.write_str("a file"),
        }
    }
}

/// The declaration of one option.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct OptionSpec {
    /// Its name. Built-in options are in `snake_case`; a tool's flag has hyphens instead.
    pub name: String,
    /// The values that it takes.
    pub kind: OptionKind,
    /// Its value when none is given.
    pub default: Value,
    /// One line of help.
    pub help: String,
    /// For a shorthand, the values that each of its words stands for.
    meanings: Vec<(String, Options)>,
}

impl OptionSpec {
    /// An option of any kind.
    pub fn new(name: &str, kind: OptionKind, default: Value, help: &str) -> Self {
        Self { name: name.to_owned(), kind, default, help: help.to_owned(), meanings: Vec::new() }
    }

    /// An option that is true or false.
    pub fn flag(name: &str, default: bool, help: &str) -> Self {
        Self::new(name, OptionKind::Flag, Value::Flag(default), help)
    }

    /// An option that is a whole number.
    pub fn integer(name: &str, default: i64, range: RangeInclusive<i64>, help: &str) -> Self {
        Self::new(name, OptionKind::Integer(range), Value::Integer(default), help)
    }

    /// An option that is a real number.
    pub fn real(name: &str, default: f64, range: RangeInclusive<f64>, help: &str) -> Self {
        Self::new(name, OptionKind::Real(range), Value::Real(default), help)
    }

    /// An option that is one of some words.
    pub fn choice(name: &str, default: &str, words: &[&str], help: &str) -> Self {
        let words = words.iter().map(|&word| word.to_owned()).collect();
        Self::new(name, OptionKind::Choice(words), Value::Text(default.to_owned()), help)
    }

    /// A word that stands for values of other options. Any of those that is given wins, and
    /// [`Options::resolve`] keeps only them, not the word.
    pub fn shorthand(name: &str, meanings: Vec<(String, Options)>, help: &str) -> Self {
        let words = OptionKind::Choice(meanings.iter().map(|(word, _)| word.clone()).collect());
        Self { meanings, ..Self::new(name, words, Value::Text(String::new()), help) }
    }

    /// What a value stands for, if this is a shorthand and has that word.
    pub fn meaning(&self, value: &Value) -> Option<&Options> {
        let text = value.to_string();
        let found = self.meanings.iter().find(|(word, _)| word.eq_ignore_ascii_case(&text));
        found.map(|(_, values)| values)
    }

    /// An option that is any text.
    pub fn text(name: &str, default: &str, help: &str) -> Self {
        Self::new(name, OptionKind::Text, Value::Text(default.to_owned()), help)
    }

    /// An option that names a file, and none by default.
    pub fn file(name: &str, help: &str) -> Self {
        Self::new(name, OptionKind::File, Value::Text(String::new()), help)
    }

    /// The option `seed` of a tool that uses chance.
    pub fn seed() -> Self {
        Self::integer("seed", 1, 0..=i64::MAX, "The source of all randomness")
    }

    /// The option with this name, or an error with the nearest one.
    pub fn find<'a>(specs: &'a [Self], name: &str) -> Result<&'a Self, Invalid> {
        let found = specs.iter().find(|spec| spec.name == name);
        let found =
            found.or_else(|| specs.iter().find(|spec| spec.name.eq_ignore_ascii_case(name)));
        found.ok_or_else(|| unknown("option", name, specs.iter().map(|spec| spec.name.as_str())))
    }

    /// The value in this option's own type, or an error with the range.
    /// Text is read as that type, since flags and protocols have nothing else.
    pub fn check(&self, value: &Value) -> Result<Value, Invalid> {
        let text = value.to_string();
        let checked = match &self.kind {
            OptionKind::Flag => text.trim().to_ascii_lowercase().parse().ok().map(Value::Flag),
            OptionKind::Integer(range) => {
                text.trim().parse().ok().filter(|it| range.contains(it)).map(Value::Integer)
            }
            OptionKind::Real(range) => {
                text.trim().parse().ok().filter(|it| range.contains(it)).map(Value::Real)
            }
            OptionKind::Choice(words) => {
                words.iter().find(|word| word.eq_ignore_ascii_case(&text)).cloned().map(Value::Text)
            }
            OptionKind::Text | OptionKind::File => Some(Value::Text(text.clone())),
        };
        checked.ok_or_else(|| {
            Invalid::new(format!("`{}` must be {}, not {}", self.name, self.kind, quoted(&text)))
        })
    }
}

/// Option values by name.
///
/// The typed getters are for options that [`Options::resolve`] has checked. They panic if no
/// option of that name and type was declared, which is a mistake in the program and not its input.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Options(BTreeMap<String, Value>);

impl Options {
    /// These values checked against their declarations, with the defaults for the rest.
    pub fn resolve(&self, specs: &[OptionSpec]) -> Result<Self, Invalid> {
        let plain = specs.iter().filter(|spec| spec.meanings.is_empty());
        let mut resolved: Self =
            plain.map(|spec| (spec.name.as_str(), spec.default.clone())).collect();
        let mut given = Self::default();
        for (name, value) in self.iter() {
            let spec = OptionSpec::find(specs, name)?;
            let value = spec.check(value)?;
            match spec.meaning(&value) {
                Some(values) => resolved.0.extend(values.0.clone()),
                None => given.set(&spec.name, value),
            }
        }
        resolved.0.extend(given.0);
        Ok(resolved)
    }

    /// Sets a value.
    pub fn set(&mut self, name: &str, value: Value) {
        self.0.insert(name.to_owned(), value);
    }

    /// A value, if it is set.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(name)
    }

    /// The values in order of name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value))
    }

    /// Whether no value is set.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A declared flag.
    pub fn flag(&self, name: &str) -> bool {
        match self.get(name) {
            Some(&Value::Flag(flag)) => flag,
            _ => undeclared("flag", name),
        }
    }

    /// A declared whole number.
    pub fn integer(&self, name: &str) -> i64 {
        match self.get(name) {
            Some(&Value::Integer(integer)) => integer,
            _ => undeclared("integer", name),
        }
    }

    /// A declared real number.
    pub fn real(&self, name: &str) -> f64 {
        match self.get(name) {
            Some(&Value::Real(real)) => real,
            _ => undeclared("real", name),
        }
    }

    /// A declared text or choice.
    pub fn text(&self, name: &str) -> &str {
        match self.get(name) {
            Some(Value::Text(text)) => text,
            _ => undeclared("text", name),
        }
    }

    /// A declared file, if one was given.
    pub fn file(&self, name: &str) -> Option<&Path> {
        Some(self.text(name)).filter(|path| !path.is_empty()).map(Path::new)
    }
}

fn undeclared(kind: &str, name: &str) -> ! {
    panic!("no {kind} option `{name}` was declared")
}

impl<S: Into<String>> FromIterator<(S, Value)> for Options {
    fn from_iter<I: IntoIterator<Item = (S, Value)>>(values: I) -> Self {
        Self(values.into_iter().map(|(name, value)| (name.into(), value)).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolve(name: &str, value: Value) -> Result<Options, String> {
        let specs = [
            OptionSpec::real("t", 1.5, 0.0..=f64::INFINITY, ""),
            OptionSpec::integer("Hash", 16, 1..=1024, ""),
        ];
        Options::from_iter([(name, value)]).resolve(&specs).map_err(|error| error.reason)
    }

    #[test]
    fn values_take_the_declared_type_and_spelling() {
        assert_eq!(resolve("t", Value::Integer(2)).unwrap().real("t"), 2.0);
        let options = resolve("hash", Value::Text("32".into())).unwrap();
        assert_eq!((options.integer("Hash"), options.real("t")), (32, 1.5));
    }

    #[test]
    fn refusals_give_the_range_or_the_nearest_name() {
        assert!(resolve("Hash", Value::Integer(-1)).unwrap_err().contains("from 1 to 1024"));
        assert!(resolve("Hash", Value::Real(1.5)).unwrap_err().contains("whole number"));
        assert!(resolve("t", Value::Real(f64::NAN)).unwrap_err().contains("from 0 to inf"));
        assert!(resolve("Hsah", Value::Integer(1)).unwrap_err().contains("did you mean `Hash`"));
    }

    #[test]
    fn infinity_survives_json() {
        let json = serde_json::to_string(&Value::Real(f64::INFINITY)).unwrap();
        let options = resolve("t", serde_json::from_str(&json).unwrap()).unwrap();
        assert_eq!(options.real("t"), f64::INFINITY);
    }
}
