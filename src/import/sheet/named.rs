//! What `--columns` says of a table.

use std::collections::BTreeMap;
use std::str::FromStr;

use joust_core::text::{quoted, unknown};

const KEYS: [&str; 11] = [
    "first",
    "second",
    "result",
    "winner",
    "first_points",
    "second_points",
    "wins",
    "losses",
    "draws",
    "games",
    "codes",
];
/// The ways to give a result, each with the keys that it needs.
const SOURCES: [&[&str]; 4] =
    [&["result"], &["winner"], &["first_points", "second_points"], &["wins", "losses"]];

/// For some of the keys, a heading. An empty one says that the table has no such column.
#[derive(Clone, Debug, Default)]
pub(crate) struct NamedColumns(BTreeMap<&'static str, String>);

impl NamedColumns {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    /// The headings that a table must have.
    pub(super) fn headings(&self) -> impl Iterator<Item = &str> {
        let columns = self.0.iter().filter(|&(&key, name)| key != "codes" && !name.is_empty());
        columns.map(|(_, name)| name.as_str())
    }

    /// What a cell has if the first won, if the second won, and perhaps if they drew.
    pub(super) fn codes(&self) -> Option<Vec<&str>> {
        Some(self.get("codes")?.split('/').map(str::trim).collect())
    }

    fn check(&self) -> Result<(), String> {
        let has = |key: &&str| self.get(key).is_some();
        for keys in [&["first", "second"][..]].into_iter().chain(SOURCES) {
            if let Some(key) = keys.iter().find(|key| self.get(key) == Some("")) {
                return Err(format!("`{key}` needs the heading of a column"));
            }
            if keys.iter().any(has) && !keys.iter().all(has) {
                return Err(format!("`{}` go together", keys.join("` and `")));
            }
        }
        let mut given = SOURCES.iter().map(|keys| keys[0]).filter(has);
        if let (Some(one), Some(other)) = (given.next(), given.next()) {
            return Err(format!("`{one}` and `{other}` each give the result; name only one"));
        }
        let Some(codes) = self.codes() else { return Ok(()) };
        let repeats = (1..codes.len()).any(|index| codes[..index].contains(&codes[index]));
        if repeats || !(2..=3).contains(&codes.len()) {
            return Err(
                "`codes` takes FIRST/SECOND or FIRST/SECOND/DRAW, as in 0/1 or H/A/D".into()
            );
        }
        Ok(())
    }
}

impl FromStr for NamedColumns {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut named = Self::default();
        for part in text.split(',') {
            let Some((key, name)) = part.split_once('=') else {
                return Err(format!("{} is not KEY=HEADING, as in first=Red", quoted(part)));
            };
            let typed = key.trim().to_lowercase().replace('-', "_");
            let known = KEYS.into_iter().find(|&known| known == typed);
            let key = known.ok_or_else(|| unknown("key", key, KEYS).reason)?;
            if named.0.insert(key, name.trim().to_owned()).is_some() {
                return Err(format!("`{key}` is given twice"));
            }
        }
        named.check().map(|()| named)
    }
}
