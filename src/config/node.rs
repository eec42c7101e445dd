//! A TOML tree in which every value knows its place, even after files and flags are merged.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use joust_core::Value;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::source::{Location, Source};
use crate::error::{self, Error, Result};

#[derive(Clone, Debug)]
pub(super) enum Item {
    Scalar(Value),
    List(Vec<Node>),
    Table(Vec<Node>),
}

/// The typed getters are for trees whose shape has been checked, and give `None` otherwise.
#[derive(Clone, Debug)]
pub(super) struct Node {
    /// Its key; in a list, the list's.
    pub(super) key: String,
    pub(super) key_location: Location,
    pub(super) location: Location,
    pub(super) item: Item,
}

/// What a word processor has put into the line at an offset, which looks right and is not.
fn lookalike(text: &str, offset: usize) -> Option<&'static str> {
    let start = text.get(..offset)?.rfind('\n').map_or(0, |at| at + 1);
    text[start..].lines().next()?.chars().find_map(|c| match c {
        '\u{a0}' | '\u{202f}' => Some("a no-break space"),
        '“' | '”' | '‘' | '’' => Some("curly quotes"),
        '–' | '−' => Some("a dash in place of a minus"),
        _ => None,
    })
}

impl Node {
    pub(super) fn parse(source: Source) -> Result<Self> {
        let source = Rc::new(source);
        let at = |span| Location { source: Rc::clone(&source), span };
        let table = DeTable::parse(&source.text).map_err(|error| {
            let span = error.span().unwrap_or(0..0);
            let hint = lookalike(&source.text, span.start)
                .map(|character| format!("; this line has {character}"));
            at(span).refuse(format!(
                "not valid TOML: {}{}",
                error.message(),
                hint.unwrap_or_default()
            ))
        })?;
        Self::convert("", at(0..0), &Spanned::new(0..0, DeValue::Table(table.into_inner())))
    }

    fn convert(key: &str, key_location: Location, value: &Spanned<DeValue>) -> Result<Self> {
        let at = |span| Location { source: Rc::clone(&key_location.source), span };
        let location = at(value.span());
        let too_large = || location.refuse(format!("`{key}` is too large a number"));
        let item = match value.get_ref() {
            DeValue::String(text) => Item::Scalar(Value::Text(text.to_string())),
            DeValue::Datetime(time) => Item::Scalar(Value::Text(time.to_string())),
            &DeValue::Boolean(flag) => Item::Scalar(Value::Flag(flag)),
            DeValue::Integer(digits) => {
                let integer = i64::from_str_radix(digits.as_str(), digits.radix());
                Item::Scalar(Value::Integer(integer.map_err(|_| too_large())?))
            }
            DeValue::Float(digits) => {
                Item::Scalar(Value::Real(digits.as_str().parse().map_err(|_| too_large())?))
            }
            DeValue::Array(values) => {
                let each = values.iter().map(|value| Self::convert(key, at(value.span()), value));
                Item::List(each.collect::<Result<_>>()?)
            }
            DeValue::Table(table) => {
                let each = table.iter();
                let each =
                    each.map(|(key, value)| Self::convert(key.get_ref(), at(key.span()), value));
                Item::Table(each.collect::<Result<_>>()?)
            }
        };
        Ok(Self { key: key.to_owned(), key_location, location, item })
    }

    pub(super) fn refuse(&self, reason: impl Into<error::Source>) -> Error {
        self.location.refuse(reason)
    }

    /// Points at the value under `key`, or at this table where there is none.
    pub(super) fn refuse_at(&self, key: &str, reason: impl Into<error::Source>) -> Error {
        self.get(key).unwrap_or(self).refuse(reason)
    }

    /// The entries of a table or a list.
    pub(super) fn children(&self) -> &[Self] {
        match &self.item {
            Item::List(children) | Item::Table(children) => children,
            Item::Scalar(_) => &[],
        }
    }

    /// The node under a dotted path of keys.
    pub(super) fn get(&self, path: &str) -> Option<&Self> {
        path.split('.')
            .try_fold(self, |node, key| node.children().iter().find(|child| child.key == key))
    }

    pub(super) fn require(&self, key: &str) -> Result<&Self> {
        self.get(key).ok_or_else(|| match &*self.key {
            "" => self.refuse(format!("`{key}` is missing")),
            table => self.refuse(format!("`{table}` needs `{key}`")),
        })
    }

    /// The entries under `path`; a single value counts as a list of one.
    pub(super) fn each(&self, path: &str) -> &[Self] {
        match self.get(path) {
            Some(node) if node.value().is_some() => std::slice::from_ref(node),
            Some(node) => node.children(),
            None => &[],
        }
    }

    pub(super) fn value(&self) -> Option<&Value> {
        if let Item::Scalar(value) = &self.item { Some(value) } else { None }
    }

    /// The value as text; empty for a table or a list.
    pub(super) fn string(&self) -> String {
        self.value().map(Value::to_string).unwrap_or_default()
    }

    /// The value as a path, relative to the file that holds it.
    pub(super) fn path(&self) -> PathBuf {
        self.location.source.folder.join(self.string())
    }

    /// The same node, with its paths starting at another folder.
    pub(super) fn relative_to(&self, folder: &Path) -> Self {
        let Source { label, text, .. } = &*self.location.source;
        let source =
            Rc::new(Source { label: label.clone(), text: text.clone(), folder: folder.to_owned() });
        let mut node = Self {
            location: Location { source, span: self.location.span.clone() },
            ..self.clone()
        };
        if let Item::List(items) = &mut node.item {
            items
                .iter_mut()
                .for_each(|item| item.location.source = Rc::clone(&node.location.source));
        }
        node
    }

    pub(super) fn text(&self, path: &str) -> Option<String> {
        self.get(path).map(Self::string)
    }

    /// A choice among words, which the shape check has put in lower case.
    pub(super) fn word<T: serde::de::DeserializeOwned>(&self, path: &str) -> Option<T> {
        serde_json::from_value(self.text(path)?.into()).ok()
    }

    pub(super) fn flag(&self, path: &str) -> Option<bool> {
        if let &Value::Flag(flag) = self.get(path)?.value()? { Some(flag) } else { None }
    }

    pub(super) fn count(&self, path: &str) -> Option<u64> {
        if let &Value::Integer(count) = self.get(path)?.value()? {
            count.try_into().ok()
        } else {
            None
        }
    }

    pub(super) fn real(&self, path: &str) -> Option<f64> {
        self.get(path)?.value()?.as_number()
    }

    /// Puts an entry into a table, in place of any with the same key.
    pub(super) fn put(&mut self, entry: Self) {
        let Item::Table(entries) = &mut self.item else { return };
        match entries.iter_mut().find(|old| old.key == entry.key) {
            Some(old) => *old = entry,
            None => entries.push(entry),
        }
    }

    pub(super) fn remove(&mut self, key: &str) -> Option<Self> {
        let Item::Table(entries) = &mut self.item else { return None };
        Some(entries.remove(entries.iter().position(|old| old.key == key)?))
    }
}
