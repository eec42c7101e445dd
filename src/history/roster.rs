//! Who plays in a contest that goes on, whoever happens to start at this launch.

use std::collections::BTreeMap;

use joust_core::erased::GameInfo;
use serde::{Deserialize, Serialize};

use super::StoredRun;
use super::versions::is_version;
use crate::plan::{Definition, Engine, Format, Goal, NotStarted};

const TOO_LATE: &str = "was not ready for the first round, after which nobody can join";

/// How a contest's engines differ from those that have just started.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Roster {
    /// Those that did not start this time, but are unchanged since they did.
    pub(crate) kept: Vec<String>,
    /// Those that came after a Swiss or a knockout had begun.
    late: Vec<String>,
    /// The format's stored settings, where the file leaves them to the number of engines.
    settings: BTreeMap<String, u64>,
}

impl Roster {
    pub(super) fn of(asked: &Definition, stored: &StoredRun, game: &GameInfo) -> Self {
        let Some(contest) = &asked.contest else { return Self::default() };
        let has_played = |engine: &&Engine| {
            let mut versions = stored.engines().filter(|old| old.name_in_file() == engine.name);
            versions.any(|old| is_version(engine, old, game))
        };
        let silent = contest.tried.iter().filter(|it| asked.find_engine(&it.name).is_none());
        let kept = silent.filter(has_played).map(|engine| engine.name.clone()).collect();
        let Some(format) = closed_format(asked, stored) else {
            return Self { kept, ..Self::default() };
        };
        let late = asked.engine_names().filter(|it| stored.definition.find_engine(it).is_none());
        let mut settings = format.settings.clone();
        settings.retain(|key, _| !contest.schedule_keys.contains(key));
        Self { kept, late: late.map(str::to_owned).collect(), settings }
    }

    pub(super) fn apply_to(&self, definition: &mut Definition) {
        let Definition { contest: Some(contest), engines, goal, .. } = definition else { return };
        for engine in contest.tried.iter().filter(|it| self.kept.contains(&it.name)) {
            // It may well have started on a worker.
            if engines.iter().all(|other| other.name != engine.name) {
                engines.push(engine.clone());
            }
        }
        engines.sort_by_key(|engine| contest.tried.iter().position(|it| it.name == engine.name));
        engines.retain(|engine| !self.late.contains(&engine.name));
        contest.unstarted.retain(|entrant| !self.kept.contains(&entrant.name));
        contest.unstarted.extend(self.late.iter().map(|name| NotStarted {
            name: name.clone(),
            reason: TOO_LATE.to_owned(),
            last_words: None,
        }));
        if let Goal::Schedule(format) = goal {
            format.settings.extend(self.settings.clone());
            let names_its_opponents = contest.schedule_keys.iter().any(|key| key == "against");
            if !format.against.is_empty() && !names_its_opponents {
                format.against = engines.iter().skip(1).map(|it| it.name.clone()).collect();
            }
        }
    }
}

/// The stored format, if it is also the one asked for and its rounds depend on who has entered.
fn closed_format<'a>(asked: &Definition, stored: &StoredRun<'a>) -> Option<&'a Format> {
    let (was, now) = stored.definition.goal.format().zip(asked.goal.format())?;
    (was.name == now.name && !was.has_fixed_pairings).then_some(was)
}

/// What to do if the entrants of a Swiss or a knockout are no longer those that it began with.
pub(super) fn advice(new: &Definition, stored: &StoredRun, game: &GameInfo) -> Option<String> {
    let format = new.contest.as_ref().and(closed_format(new, stored))?;
    let is_unchanged =
        |old: &Engine| new.find_engine(&old.name).is_some_and(|now| is_version(now, old, game));
    let changed = stored.definition.engines.iter().filter(|old| !is_unchanged(old));
    let names = Vec::from_iter(changed.map(|old| old.name.as_str())).join(", ");
    (!names.is_empty()).then(|| {
        format!(
            "the format `{}` takes no resubmission once it has begun, so put back the files that it began with for: {names}",
            format.name
        )
    })
}
