//! A TOML tree in which every value knows its place, even after files and flags are merged.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use joust_core::Value;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::source::{Location, Source};
use crate::error::{self, Error, Result};

#[derive(Clone, Debug)]
pub(crate) enum Item {
    Scalar(Value),
    List(Vec<Node>),
    Table(Vec<Node>),
}

/// A key with its value. The typed getters are for a tree whose shape has been checked, and give
/// `None` for a value of another type.
#[derive(Clone, Debug)]
pub(crate) struct Node {
    /// Its key; in a list, the list's.
    pub(crate) key: String,
    pub(crate) key_location: Location,
    pub(crate) location: Location,
    pub(crate) item: Item,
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
    pub(crate) fn parse(source: Source) -> Result<Self> {
        let source = Rc::new(source);
        let at = |span| Location { source: Rc::clone(&source), span };
        let table = DeTable::parse(&source.text).map_err(|error| {
            let span = error.span().unwrap_or(0..0);
            let mut reason = format!("not valid TOML: {}", error.message());
            if let Some(character) = lookalike(&source.text, span.start) {
                reason += &format!("; this line has {character}");
            }
            at(span).refuse(reason)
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

    pub(crate) fn refuse(&self, reason: impl Into<error::Source>) -> Error {
        self.location.refuse(reason)
    }

    /// Points at the key, where it is the key that is at fault.
    pub(crate) fn refuse_key(&self, reason: impl Into<error::Source>) -> Error {
        self.key_location.refuse(reason)
    }

    /// Points at the value under `key`, or at this table where there is none.
    pub(crate) fn refuse_at(&self, key: &str, reason: impl Into<error::Source>) -> Error {
        self.get(key).unwrap_or(self).refuse(reason)
    }

    /// A copy whose errors do not quote its file. Its paths still start where they did.
    pub(crate) fn unquoted(&self) -> Self {
        let source = Source { folder: self.folder().to_owned(), ..Source::default() };
        let location = Location { source: Rc::new(source), span: 0..0 };
        Self { key_location: location.clone(), location, ..self.clone() }
    }

    /// The entries of a table or a list.
    pub(crate) fn children(&self) -> &[Self] {
        match &self.item {
            Item::List(children) | Item::Table(children) => children,
            Item::Scalar(_) => &[],
        }
    }

    /// The node under a dotted path of keys.
    pub(crate) fn get(&self, path: &str) -> Option<&Self> {
        path.split('.')
            .try_fold(self, |node, key| node.children().iter().find(|child| child.key == key))
    }

    /// The node under the first of these paths that has one.
    pub(crate) fn first_of(&self, paths: &[&str]) -> Option<&Self> {
        paths.iter().find_map(|path| self.get(path))
    }

    pub(crate) fn require(&self, key: &str) -> Result<&Self> {
        self.get(key).ok_or_else(|| match &*self.key {
            "" => self.refuse(format!("`{key}` is missing")),
            table => self.refuse(format!("`{table}` needs `{key}`")),
        })
    }

    /// The entries under `path`; a single value counts as a list of one.
    pub(crate) fn each(&self, path: &str) -> &[Self] {
        match self.get(path) {
            Some(node) if node.value().is_some() => std::slice::from_ref(node),
            Some(node) => node.children(),
            None => &[],
        }
    }

    pub(crate) fn value(&self) -> Option<&Value> {
        if let Item::Scalar(value) = &self.item { Some(value) } else { None }
    }

    /// The value as text; empty for a table or a list.
    pub(crate) fn string(&self) -> String {
        self.value().map(Value::to_string).unwrap_or_default()
    }

    /// The folder of the file that holds the node.
    pub(crate) fn folder(&self) -> &Path {
        &self.location.source.folder
    }

    /// The value as a path, relative to the file that holds it.
    pub(crate) fn path(&self) -> PathBuf {
        self.folder().join(self.string())
    }

    /// The value as a path without links. It is an error if nothing is there.
    pub(crate) fn canonical_path(&self) -> Result<PathBuf> {
        let path = self.path();
        let unreadable = |cause| self.refuse(format!("cannot read {}: {cause}", path.display()));
        path.canonicalize().map_err(unreadable)
    }

    /// The two parts of a value such as `engine.toml@dev`, unless a file has that very name.
    pub(crate) fn file_and_revision(&self) -> Option<(String, String)> {
        let text = self.string();
        let end = text.to_ascii_lowercase().find(".toml@")? + ".toml".len();
        (!self.path().is_file()).then(|| (text[..end].to_owned(), text[end + 1..].to_owned()))
    }

    /// The name of an engine, as far as its own table tells.
    pub(crate) fn engine_name(&self) -> String {
        let from_path = || {
            let stem =
                |path: &str| Some(Path::new(path).file_stem()?.to_string_lossy().into_owned());
            let given = self.each("command").first().or(self.get("from"))?;
            match given.file_and_revision() {
                Some((file, revision)) => Some(format!("{}@{revision}", stem(&file)?)),
                None => stem(&given.string()),
            }
        };
        self.first_of(&["name", "bot"]).map(Self::string).or_else(from_path).unwrap_or_default()
    }

    /// The texts of the list under `path`.
    pub(crate) fn strings(&self, path: &str) -> Vec<String> {
        self.each(path).iter().map(Self::string).collect()
    }

    /// The keys and values of the table under `path`.
    pub(crate) fn values(&self, path: &str) -> impl Iterator<Item = (&str, Value)> {
        self.each(path).iter().filter_map(|entry| Some((&*entry.key, entry.value()?.clone())))
    }

    pub(crate) fn text(&self, path: &str) -> Option<String> {
        self.get(path).map(Self::string)
    }

    /// A choice among words, which the shape check has put in lower case.
    pub(crate) fn word<T: serde::de::DeserializeOwned>(&self, path: &str) -> Option<T> {
        serde_json::from_value(self.text(path)?.into()).ok()
    }

    pub(crate) fn flag(&self, path: &str) -> Option<bool> {
        if let &Value::Flag(flag) = self.get(path)?.value()? { Some(flag) } else { None }
    }

    /// Whether a flag is given, and is true.
    pub(crate) fn is_true(&self, path: &str) -> bool {
        self.flag(path) == Some(true)
    }

    pub(crate) fn count(&self, path: &str) -> Option<u64> {
        let &Value::Integer(count) = self.get(path)?.value()? else { return None };
        count.try_into().ok()
    }

    pub(crate) fn real(&self, path: &str) -> Option<f64> {
        self.get(path)?.value()?.as_number()
    }

    pub(crate) fn require_real(&self, key: &str) -> Result<f64> {
        self.require(key)?;
        Ok(self.real(key).unwrap_or_default())
    }

    /// Puts an entry into a table, in place of any with the same key.
    pub(crate) fn put(&mut self, entry: Self) {
        let Item::Table(entries) = &mut self.item else { return };
        match entries.iter_mut().find(|old| old.key == entry.key) {
            Some(old) => *old = entry,
            None => entries.push(entry),
        }
    }

    pub(crate) fn remove(&mut self, key: &str) -> Option<Self> {
        let Item::Table(entries) = &mut self.item else { return None };
        Some(entries.remove(entries.iter().position(|old| old.key == key)?))
    }
}
