//! Runs that change between launches: in their engines, or in the values that they tune.

use std::collections::HashSet;
use std::mem::discriminant;

use joust_core::erased::GameInfo;

use super::tune::Extension;
use super::{Definition, Engine, Format, Seating};

/// The name that `dev#2` is a version of, and its number. Any other name is its own first version.
pub(crate) fn split_version(name: &str) -> (&str, u32) {
    let later = name.rsplit_once('#').and_then(|(first, number)| {
        Some((first, number.parse().ok().filter(|&number| number > 1)?))
    });
    later.unwrap_or((name, 1))
}

impl Definition {
    /// Whether it may differ from a stored run in its engines. One with none of them is another run.
    pub(crate) fn can_grow_from(&self, stored: &Self) -> bool {
        if let (Some(own), Some(old)) = (&self.tune, &stored.tune) {
            let [names, stored_names] =
                [self, stored].map(|run| run.engines.iter().map(|engine| &engine.name));
            return own.can_go_on_from(old) && names.eq(stored_names);
        }
        let is_open = |run: &Self| run.is_league() || (run.is_extensible() && run.sprt.is_none());
        let known: HashSet<&str> = stored.all_engines().map(Engine::name_in_file).collect();
        is_open(self)
            && is_open(stored)
            && discriminant(&self.schedule.format) == discriminant(&stored.schedule.format)
            && self.engines.iter().any(|engine| known.contains(engine.name_in_file()))
            && (self.schedule.seats == Seating::Swap
                || self.roles_beside(stored) == stored.roles_beside(self))
    }

    /// The engines that another run has too, in the order that decides who has which side.
    fn roles_beside<'a>(&'a self, other: &Self) -> Vec<(&'a str, bool)> {
        let is_opponent = |name| matches!(&self.schedule.format, Format::Gauntlet { against } if against.contains(name));
        let common = self
            .engines
            .iter()
            .filter(|engine| other.engines.iter().any(|own| own.name == engine.name));
        common.map(|engine| (&*engine.name, is_opponent(&engine.name))).collect()
    }

    /// Names each engine of a league as the stored version that it is, or else as a new one.
    pub(crate) fn assign_versions(&mut self, stored: &Self, game: &GameInfo) {
        let mut taken: HashSet<String> =
            stored.all_engines().chain(&self.engines).map(|engine| engine.name.clone()).collect();
        for engine in &mut self.engines {
            let mut versions =
                stored.all_engines().filter(|old| old.name_in_file() == engine.name).peekable();
            if versions.peek().is_none() && stored.all_engines().all(|old| old.name != engine.name)
            {
                continue;
            }
            let known =
                versions.find(|old| engine.is_version(old, game)).map(|old| old.name.clone());
            let name = known.or_else(|| {
                (2..)
                    .map(|number| format!("{}#{number}", engine.name))
                    .find(|name| taken.insert(name.clone()))
            });
            name.into_iter().for_each(|name| engine.rename(name));
        }
    }

    /// Each engine that is a later version, by its name in the file and in the run.
    pub(crate) fn versions(&self) -> Vec<[String; 2]> {
        self.engines
            .iter()
            .filter_map(|engine| Some([engine.version_of.clone()?, engine.name.clone()]))
            .collect()
    }

    /// Names the engines as another copy of the file has, which gave these [`Self::versions`].
    pub(crate) fn take_versions(&mut self, versions: &[[String; 2]]) {
        for engine in &mut self.engines {
            if let Some([_, name]) = versions.iter().find(|[in_file, _]| *in_file == engine.name) {
                engine.rename(name.clone());
            }
        }
    }

    /// The stored run with these engines and this schedule, so that only what may not change differs.
    pub(crate) fn grown_from(&self, stored: &Self) -> Self {
        let as_stored =
            |engine: &Engine| match stored.all_engines().find(|old| old.name == engine.name) {
                Some(old) => old.clone(),
                None => {
                    let earlier = stored
                        .all_engines()
                        .find(|old| old.name_in_file() == engine.name_in_file());
                    engine.with_limit_of(earlier.unwrap_or(engine))
                }
            };
        let mut grown =
            Self { engines: self.engines.iter().map(as_stored).collect(), ..stored.clone() };
        grown.schedule.format = self.schedule.format.clone();
        if let (Some(own), Some(old)) = (&self.tune, &mut grown.tune) {
            (old.options, old.confirmation_pairs) = (own.options.clone(), own.confirmation_pairs);
            grown.schedule.pairs = grown.schedule.pairs.max(self.schedule.pairs);
        }
        grown
    }

    /// Takes over a stored run's past, and says whether its jobs are no longer the ones to go on with.
    pub(crate) fn succeed(&mut self, stored: &Self) -> bool {
        let is_gone = |old: &&Engine| self.engines.iter().all(|engine| engine.name != old.name);
        self.retired =
            stored.retired.iter().chain(&stored.engines).filter(is_gone).cloned().collect();
        (self.inherited_pairs, self.league_anchor) =
            (stored.inherited_pairs, stored.league_anchor.clone());
        if let (Some(own), Some(old)) = (&mut self.tune, &stored.tune) {
            // As JSON, which holds an infinite number as text.
            let has_changed = serde_json::json!(own.options) != serde_json::json!(old.options)
                || own.confirmation_pairs != old.confirmation_pairs
                || self.schedule.pairs != stored.schedule.pairs;
            let number = old.extension.map_or(0, |extension| extension.number) + 1;
            let next = Extension { number, openings_kept: old.openings_kept() };
            own.extension = if has_changed { Some(next) } else { old.extension };
            return has_changed;
        }
        let [names, stored_names] =
            [&*self, stored].map(|run| run.engines.iter().map(|engine| &engine.name));
        !names.eq(stored_names)
            || self.schedule.format != stored.schedule.format
            || (self.is_league() && self.given_ratings() != stored.given_ratings())
    }
}

impl Engine {
    fn rename(&mut self, name: String) {
        if name != self.name {
            self.version_of = Some(std::mem::replace(&mut self.name, name));
        }
    }
}
