//! Trees that are put together from flags, and so were never text.

use std::rc::Rc;

use joust_core::Value;

use super::node::{Item, Node};
use super::source::{Location, Source};

impl Node {
    /// Sets the value under a dotted path of keys, and makes the tables that lead to it.
    pub(crate) fn set(&mut self, path: &str, value: impl Into<toml::Value>) {
        self.set_optional(path, Some(value));
    }

    /// Sets the value under a dotted path of keys, or removes it. No table is left empty.
    pub(crate) fn set_optional(&mut self, path: &str, value: Option<impl Into<toml::Value>>) {
        let (key, entry) = match path.split_once('.') {
            None => (path, value.map(|value| Self::of_value(path, value.into()))),
            Some((key, rest)) => {
                let mut table = self.get(key).cloned().unwrap_or_default();
                table.key = key.to_owned();
                table.set_optional(rest, value);
                (key, Some(table).filter(|table| !table.children().is_empty()))
            }
        };
        match entry {
            Some(entry) => self.put(entry),
            None => _ = self.remove(key),
        }
    }

    /// Sets a table, unless it is empty. Unlike those of a path, its keys may hold dots.
    pub(crate) fn set_table(&mut self, path: &str, table: toml::Table) {
        self.set_optional(path, Some(table).filter(|table| !table.is_empty()));
    }

    fn of_value(key: &str, value: toml::Value) -> Self {
        let item = match value {
            toml::Value::String(text) => Item::Scalar(Value::Text(text)),
            toml::Value::Datetime(time) => Item::Scalar(Value::Text(time.to_string())),
            toml::Value::Boolean(flag) => Item::Scalar(Value::Flag(flag)),
            toml::Value::Integer(integer) => Item::Scalar(Value::Integer(integer)),
            toml::Value::Float(real) => Item::Scalar(Value::Real(real)),
            toml::Value::Array(values) => {
                Item::List(values.into_iter().map(|value| Self::of_value(key, value)).collect())
            }
            toml::Value::Table(table) => Item::Table(
                table.into_iter().map(|(key, value)| Self::of_value(&key, value)).collect(),
            ),
        };
        let nowhere = Location { source: Rc::new(Source::default()), span: 0..0 };
        Self { key: key.to_owned(), key_location: nowhere.clone(), location: nowhere, item }
    }

    /// The entries of a table. They print as the text of a file that has this tree.
    pub(crate) fn into_toml(self) -> toml::Table {
        self.children().iter().map(|entry| (entry.key.clone(), entry.clone().into())).collect()
    }
}

impl Default for Node {
    fn default() -> Self {
        toml::Table::new().into()
    }
}

impl From<toml::Table> for Node {
    fn from(table: toml::Table) -> Self {
        Self::of_value("", table.into())
    }
}

impl From<Node> for toml::Value {
    fn from(node: Node) -> Self {
        match node.item {
            Item::Scalar(Value::Text(text)) => text.into(),
            Item::Scalar(Value::Flag(flag)) => flag.into(),
            Item::Scalar(Value::Integer(integer)) => integer.into(),
            Item::Scalar(Value::Real(real)) => real.into(),
            Item::List(items) => items.into(),
            Item::Table(_) => node.into_toml().into(),
        }
    }
}
