//! Whether a plan can go on with a stored run, and from where.

use joust_core::erased::GameInfo;
use serde_json::json;

use super::roster::{self, Roster};
use super::versions::{add_defaults, align_files, assign_versions, options_to_keep, up_to_date};
use super::{Adoption, Extension, History, Outcome, RevisionChange};
use crate::plan::identity::{Scope, differences, identity};
use crate::plan::{Definition, Engine, Goal, Method, Seating};

/// A run as its store has it.
pub(crate) struct StoredRun<'a> {
    /// The definition of its last launch.
    pub(crate) definition: &'a Definition,
    pub(crate) history: &'a History,
    pub(crate) counted: u64,
    /// The numbers of the pairs that are stored and not counted yet, in order.
    pub(crate) early: Vec<u64>,
}

/// What a launch plays, and the history that it starts from.
pub(crate) struct Continuation {
    pub(crate) definition: Definition,
    pub(crate) history: History,
    /// How the definition differs from the one that was asked for.
    pub(crate) adoption: Adoption,
}

impl Continuation {
    /// The first launch of a run.
    pub(crate) fn fresh(asked: &Definition) -> Self {
        Self {
            definition: asked.clone(),
            history: History::default(),
            adoption: Adoption { seed: asked.drawn_seed(), ..Adoption::default() },
        }
    }
}

/// How the stored run goes on under the definition asked for, or the differences that forbid it.
pub(crate) fn reconcile(
    asked: &Definition,
    stored: &StoredRun,
    game: &GameInfo,
) -> Result<Continuation, Vec<String>> {
    let may_grow = stored.may_grow_into(asked);
    let seed = asked.drawn_seed().and(Some(stored.definition.seed));
    // A tuner compares its values on the same openings, so those must not change halfway.
    let repeats_book =
        asked.goal.tune().is_some() && stored.definition.openings.generator.is_none();
    let roster = Roster::of(asked, stored, game);
    let frozen = stored.reached_by_fixed_options(asked);
    let mut adoption = Adoption { seed, repeats_book, roster, frozen, ..Adoption::default() };
    if may_grow && (matches!(asked.goal, Goal::League { .. }) || asked.contest.is_some()) {
        let versions: Vec<&Engine> = stored.engines().collect();
        let engines = adoption.applied_to(asked, game).engines;
        adoption.versions = assign_versions(&engines, &versions, game);
    }
    for engine in &adoption.applied_to(asked, game).engines {
        if let Some(old) = stored.engine(&engine.name) {
            adoption.kept_options.extend(options_to_keep(engine, old));
        }
    }
    let definition = adoption.applied_to(asked, game);

    let allowed = stored.with_allowed_changes(&definition, may_grow, game);
    let [old, new] = [&allowed, &definition].map(|run| identity(run, Scope::OneMachine));
    let mut found = differences(&old, &new, ["was", "is now"]);
    if stored.lacks_pairs_for_new_values(&definition) {
        let advice = "raise `schedule.pairs` as well";
        found.push(format!(
            "tune.options has new values, but the search has used its pairs; {advice}"
        ));
    }
    if !found.is_empty() {
        found.extend(roster::advice(&definition, stored, game));
        return Err(found);
    }
    let history = stored.history_under(&definition);
    Ok(Continuation { definition, history, adoption })
}

impl StoredRun<'_> {
    /// Whether nothing has been played, so that any plan may take the folder.
    pub(crate) fn is_empty(&self) -> bool {
        self.counted == 0 && self.early.is_empty() && self.history.gaps.is_empty()
    }

    pub(super) fn engines(&self) -> impl Iterator<Item = &Engine> {
        self.history.all_engines(self.definition)
    }

    fn engine(&self, name: &str) -> Option<&Engine> {
        self.engines().find(|engine| engine.name == name)
    }

    /// Whether its engines, or the values that it tunes, may change to those of a definition.
    fn may_grow_into(&self, new: &Definition) -> bool {
        let old = self.definition;
        // A file with none of the run's engines is another run.
        let shares_an_engine =
            self.engines().any(|engine| new.find_engine(engine.name_in_file()).is_some());
        match (&old.goal, &new.goal) {
            (Goal::Schedule(was), Goal::Schedule(now)) => {
                let keeps_sides = new.schedule.seats == Seating::Swap
                    || shared_engine_order(new, old) == shared_engine_order(old, new);
                was.has_fixed_pairings && was.name == now.name && shares_an_engine && keeps_sides
            }
            (Goal::League { .. }, Goal::League { .. }) => shares_an_engine,
            (Goal::Tuning(was), Goal::Tuning(now)) => {
                let [old_options, new_options] =
                    [was, now].map(|tune| tune.options.iter().map(|option| &option.name));
                now.method != Method::Race
                    && old_options.eq(new_options)
                    && old.engine_names().eq(new.engine_names())
            }
            _ => false,
        }
    }

    /// The stored definition, made like a new one in all that may change between launches.
    fn with_allowed_changes(
        &self,
        new: &Definition,
        may_grow: bool,
        game: &GameInfo,
    ) -> Definition {
        let mut allowed = self.definition.clone();
        add_defaults(&mut allowed.settings, &game.settings);
        // A run that began without a generator of openings gains one, but no run may change its own.
        if allowed.openings.generator.is_none() || new.openings.generator.is_none() {
            allowed.openings.generator = new.openings.generator;
        }
        let more_pairs = allowed.schedule.pairs.max(new.schedule.pairs);
        allowed.schedule.pairs = match &allowed.goal {
            Goal::League { .. } => new.schedule.pairs,
            // Here `pairs` is only a cap.
            goal if goal.is_until_clear() || new.goal.is_until_clear() => {
                new.schedule.pairs.max(self.history.pairs_below(self.counted))
            }
            Goal::Tuning(_) if may_grow => more_pairs,
            goal if goal.has_fixed_pairings() => more_pairs,
            _ => allowed.schedule.pairs,
        };
        if may_grow {
            allowed.engines = new.engines.iter().map(|engine| self.as_stored(engine)).collect();
            match (&mut allowed.goal, &new.goal) {
                (Goal::Tuning(was), Goal::Tuning(now)) => {
                    was.options.clone_from(&now.options);
                    was.confirmation_pairs = now.confirmation_pairs;
                }
                (was, now) => was.clone_from(now),
            }
        }
        for engine in &mut allowed.engines {
            *engine = up_to_date(engine, new.find_engine(&engine.name), game);
        }
        if let Some((old, new)) = allowed.rules_program.as_mut().zip(new.rules_program.as_ref()) {
            align_files((&mut old.files, &old.left_out), (&new.files, &new.left_out));
        }
        allowed
    }

    /// The value that SPSA has reached for each option that a definition gives a step of 0.
    fn reached_by_fixed_options(&self, new: &Definition) -> Vec<(String, f64)> {
        let (Goal::Tuning(tune), Outcome::Tuning(tuner)) = (&new.goal, &self.history.outcome)
        else {
            return Vec::new();
        };
        let fixed = tune.options.iter().filter(|it| tune.method == Method::Spsa && it.is_fixed());
        let reached = |name: &String| Some((name.clone(), tuner.pick.get(name)?.as_number()?));
        let stays = |name: &String| {
            let old = self.definition.goal.tune()?.options.iter().find(|it| it.name == *name)?;
            old.is_fixed().then(|| (name.clone(), old.from))
        };
        fixed.filter_map(|option| stays(&option.name).or_else(|| reached(&option.name))).collect()
    }

    /// Whether a model or SPSA would have to judge values that it can no longer try.
    fn lacks_pairs_for_new_values(&self, new: &Definition) -> bool {
        let (Goal::Tuning(was), Goal::Tuning(now), Outcome::Tuning(tuner)) =
            (&self.definition.goal, &new.goal, &self.history.outcome)
        else {
            return false;
        };
        let mut options = was.options.iter().zip(&now.options);
        let has_new_values = match now.method {
            Method::Model => {
                options.any(|(old, new)| new.grid().iter().any(|value| !old.allows(value)))
            }
            Method::Spsa => options
                .any(|(old, new)| [old.from, old.to, old.step] != [new.from, new.to, new.step]),
            _ => false,
        };
        has_new_values
            && tuner.confirmation.is_some()
            && new.schedule.pairs == self.definition.schedule.pairs
    }

    /// What an engine of the file must be. A new version must have the limit of the earlier ones.
    fn as_stored(&self, engine: &Engine) -> Engine {
        self.engine(&engine.name).cloned().unwrap_or_else(|| {
            let earlier = self.engines().find(|old| old.name_in_file() == engine.name_in_file());
            engine.with_limit_of(earlier.unwrap_or(engine))
        })
    }

    /// The history once a definition has taken the place of the stored one.
    fn history_under(&self, new: &Definition) -> History {
        let mut history = self.history.clone();
        history.retired.extend(self.definition.engines.iter().cloned());
        history.retired.retain(|old| new.find_engine(&old.name).is_none());
        history.revision_changes.extend(new.engines.iter().filter_map(|it| self.revision_of(it)));

        if let (Some(was), Some(now)) = (&self.definition.contest, &new.contest)
            && was.max_failures != now.max_failures
        {
            history.max_failures_since = self.counted.max(history.counted_before_repair);
            for withdrawal in &mut history.withdrawals {
                withdrawal.former_limit.get_or_insert(was.max_failures);
            }
        }

        history.earlier_ends = self.history.ends(self.definition, self.counted);
        let has_ended = !history.earlier_ends.is_empty();
        history.has_unplanned_length |= self.has_length_changed_by(new, has_ended);

        history.mark_gaps(self.counted, &self.early);
        for gap in history.gaps.values_mut() {
            gap.take_if(|matchup| {
                matchup.entrants.iter().any(|entrant| new.find_engine(&entrant.engine).is_none())
            });
        }
        if self.has_other_jobs_than(new) {
            history.inherit(self.counted, &self.early);
            if let Goal::Tuning(tune) = &self.definition.goal {
                let first =
                    Extension { openings_kept: tune.confirmation_pairs, ..Extension::default() };
                let extension = history.extension.get_or_insert(first);
                extension.number += 1;
                if let Outcome::Tuning(tuner) = &self.history.outcome {
                    extension.pick = tuner.pick.clone();
                    extension.first_pair = self.counted;
                }
            }
        }
        history
    }

    /// Whether a definition gives the run a length that its results so far may have decided: a longer
    /// one after it `has_ended`, or a shorter one at any time.
    fn has_length_changed_by(&self, new: &Definition, has_ended: bool) -> bool {
        let precision = |run: &Definition| match run.goal {
            Goal::League { precision } => precision,
            _ => 0.0,
        };
        let old = self.definition;
        let is_longer = new.schedule.pairs > old.schedule.pairs || precision(new) < precision(old);
        let is_shorter = new.schedule.pairs < old.schedule.pairs || precision(new) > precision(old);
        old.goal.is_until_clear() || if has_ended { is_longer } else { is_shorter }
    }

    /// The change of an engine's bot, if its revision is not the stored one.
    fn revision_of(&self, engine: &Engine) -> Option<RevisionChange> {
        let (bot, to) = engine.bot_revision()?;
        let (_, from) = self.engine(&engine.name)?.bot_revision()?;
        (from != to).then(|| RevisionChange {
            engine: engine.name.clone(),
            bot: bot.to_owned(),
            from,
            to,
            pair: self.counted,
            stored_later: self.early.len() as u64,
        })
    }

    /// Whether the stored pairs are no longer the first jobs that a definition calls for.
    fn has_other_jobs_than(&self, new: &Definition) -> bool {
        let old = self.definition;
        let is_rescheduled = match new.goal {
            Goal::League { .. } => old.given_ratings() != new.given_ratings(),
            Goal::Tuning(_) => old.schedule.pairs != new.schedule.pairs,
            Goal::Schedule(_) | Goal::Test { .. } => false,
        };
        // The goals are compared as JSON, which holds an infinite number as text.
        is_rescheduled
            || json!(old.goal) != json!(new.goal)
            || !old.engine_names().eq(new.engine_names())
    }
}

/// The engines that another run has too, each with whether it is one that the others challenge.
/// Their order and their roles decide who has which side.
fn shared_engine_order<'a>(run: &'a Definition, other: &Definition) -> Vec<(&'a str, bool)> {
    let against = run.goal.format().map_or(&[][..], |format| &format.against);
    run.engine_names()
        .filter(|name| other.find_engine(name).is_some())
        .map(|name| (name, against.iter().any(|opponent| opponent == name)))
        .collect()
}
