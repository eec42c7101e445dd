//! `[rating]`.

use joust_core::text::unknown;

use super::engine::Entry;
use super::node::Node;
use super::source::Location;
use crate::error::Result;
use crate::plan::{Format, Schedule, split_version};

pub(super) struct Rating {
    pub(super) anchor: Option<String>,
    pub(super) anchors: Vec<(String, f64)>,
}

pub(super) fn read(root: &Node, entries: &[Entry], schedule: &Schedule) -> Result<Rating> {
    let names = || entries.iter().map(|entry| &*entry.engine.name);
    // Whether a league has the version named shows only when its folder is opened.
    let is_league = matches!(schedule.format, Format::League { .. });
    let known = |name: String, location: &Location| match names()
        .any(|own| own == name || (is_league && own == split_version(&name).0))
    {
        true => Ok(name),
        false => Err(location.refuse(unknown("engine", &name, names()))),
    };
    let anchor = root.get("rating.anchor");
    if let Some(both) = anchor.filter(|_| root.get("rating.anchors").is_some()) {
        return Err(both.key_location.refuse("[rating] has `anchor` or `anchors`, not both"));
    }
    let given = root.each("rating.anchors").iter().map(|given| {
        let elo = given.value().and_then(joust_core::Value::as_number).unwrap_or_default();
        Ok((known(given.key.clone(), &given.key_location)?, elo))
    });
    Ok(Rating {
        anchor: anchor.map(|name| known(name.string(), &name.location)).transpose()?,
        anchors: given.collect::<Result<_>>()?,
    })
}
