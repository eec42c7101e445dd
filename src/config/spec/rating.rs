//! `[rating]`.

use joust_core::Value;
use joust_core::text::unknown;

use super::engine::Entry;
use crate::config::tree::Node;
use crate::error::Result;
use crate::plan::{Contest, Goal, split_version};

pub(crate) struct Rating {
    pub(crate) anchor: Option<String>,
    pub(crate) anchors: Vec<(String, f64)>,
}

pub(super) fn read(
    root: &Node,
    entries: &[Entry],
    goal: &Goal,
    contest: Option<&Contest>,
) -> Result<Rating> {
    let unstarted = contest.map_or(&[][..], |contest| &contest.unstarted);
    let started = || entries.iter().map(|entry| &*entry.engine.name);
    let names = || started().chain(unstarted.iter().map(|entrant| &*entrant.name));
    // Whether a league has the version named shows only when its folder is opened.
    let is_league = matches!(goal, Goal::League { .. });
    let check = |name: &str| {
        let is_known =
            names().any(|own| own == name || (is_league && own == split_version(name).0));
        if is_known { Ok(()) } else { Err(unknown("engine", name, names())) }
    };
    if let Some(anchor) = root.get("rating.anchor") {
        if root.get("rating.anchors").is_some() {
            return Err(anchor.refuse_key("[rating] has `anchor` or `anchors`, not both"));
        }
        check(&anchor.string()).map_err(|error| anchor.refuse(error))?;
    }
    let mut anchors = Vec::new();
    for given in root.each("rating.anchors") {
        check(&given.key).map_err(|error| given.refuse_key(error))?;
        let elo = given.value().and_then(Value::as_number).unwrap_or_default();
        anchors.push((given.key.clone(), elo));
    }
    Ok(Rating { anchor: root.text("rating.anchor"), anchors })
}
