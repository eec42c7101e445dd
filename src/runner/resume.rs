//! Finding a plan's stored run, and deciding whether it can go on.

use std::path::Path;

use joust_core::text::unknown;

use super::default_folder;
use crate::competition::State;
use crate::error::{Error, Result};
use crate::executor::{Note, Observer};
use crate::plan::identity::{Scope, identity};
use crate::plan::{Definition, KeptOption, Plan, RevisionChange, defaults};
use crate::store::Store;
use crate::system::files::safe_name;
use crate::system::hash::short_hash;

/// Whether a plan's jobs are those of the stored run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Jobs {
    Same,
    Changed,
}

/// Refuses a plan that differs from the folder's run, and otherwise takes over what that run fixed.
pub(super) fn reconcile(plan: &mut Plan, folder: &Path, observer: &mut Observer) -> Result<Jobs> {
    let jobs = match Store::find(folder)? {
        Some(store) if store.stored_pairs()? > 0 => go_on_from(&store, plan, observer)?,
        _ => Jobs::Same,
    };
    let names = || plan.definition.all_engines().map(|engine| &*engine.name);
    match plan
        .definition
        .given_ratings()
        .iter()
        .find(|(anchor, _)| names().all(|name| name != anchor))
    {
        Some((anchor, _)) => Err(unknown("engine", anchor, names()).into()),
        None => Ok(jobs),
    }
}

fn go_on_from(store: &Store, plan: &mut Plan, observer: &mut Observer) -> Result<Jobs> {
    let (stored, stored_pairs) = (&store.definition, store.stored_pairs()?);
    if !stored.openings.indexed {
        plan.read_book_whole()?;
    }
    let (definition, game) = (&mut plan.definition, plan.rules.info());
    let can_grow = definition.can_grow_from(stored);
    if can_grow && definition.is_league() {
        definition.assign_versions(stored, game);
    }
    plan.kept_options = definition.options_to_keep(stored);
    definition.keep_options(&plan.kept_options, game);
    let grown = can_grow.then(|| definition.grown_from(stored));
    let changes = definition.changes_since(grown.as_ref().unwrap_or(stored), game);
    if !changes.is_empty() {
        return Err(Error::RunDiffers { folder: store.folder().to_owned(), changes });
    }
    let jobs = if definition.succeed(stored) { Jobs::Changed } else { Jobs::Same };
    let [entering, retiring] =
        [[&*definition, stored], [stored, definition]].map(|[own, other]| {
            own.engines
                .iter()
                .filter(|engine| other.engines.iter().all(|same| same.name != engine.name))
        });
    for engine in entering {
        observer.note(Note::Enters { engine: engine.name.clone() });
    }
    for engine in retiring {
        observer.note(Note::Retires { engine: engine.name.clone() });
    }
    for KeptOption { engine, option, value } in plan.kept_options.clone() {
        observer.note(Note::KeptOption { engine, option, value: value.to_string() });
    }
    definition.repeat_rule = stored.repeat_rule;
    let (pair, stored_later) = (store.counted, stored_pairs - store.counted);
    let newer = definition.revisions_since(stored).into_iter().map(|change| RevisionChange {
        pair,
        stored_later,
        ..change
    });
    definition.revision_changes = stored.revision_changes.iter().cloned().chain(newer).collect();
    Ok(jobs)
}

/// Has the plan inherit every stored pair, if its jobs have changed or a repair has taken out a
/// pair that it inherited before.
pub(super) fn inherit_pairs(plan: &mut Plan, folder: &Path, jobs: Jobs) -> Result<()> {
    let definition = &mut plan.definition;
    let is_due =
        |store: &Store| jobs == Jobs::Changed || store.counted < definition.inherited_pairs;
    let Some(store) = Store::find(folder)?.filter(is_due) else { return Ok(()) };
    // Damage must be found before the store is changed.
    let (competition, early) = (store.replay(|_, _| {})?, store.early_results()?);
    if let State::League(league) = competition.state()? {
        definition.league_anchor = league.anchor;
    }
    definition.inherited_pairs = store.counted + early.len() as u64;
    Ok(())
}

/// Names a plan so that the same match gets the same folder, and so resumes or extends, while any
/// other gets its own.
pub(crate) fn name_by_contents(plan: &mut Plan) {
    let mut identity = identity(&plan.definition, Scope::OneMachine);
    identity["schedule"]["pairs"].take();
    let engines = plan.definition.engines.iter().take(2);
    let names: Vec<String> = engines.map(|engine| engine.name.chars().take(24).collect()).collect();
    let stem = format!("{}-", names.join("-vs-"));
    let name = format!("{stem}{}", short_hash(&identity.to_string(), 6));
    // The hash covers every option, so it changes when a bot gains one or a default changes.
    let earlier = if default_folder(&name).exists() { None } else { earlier_name(plan, &stem) };
    plan.definition.name = earlier.unwrap_or(name);
}

fn earlier_name(plan: &Plan, stem: &str) -> Option<String> {
    let prefix = safe_name(stem);
    let entries = std::fs::read_dir(defaults::RUNS_FOLDER).ok()?.flatten();
    let folders = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(&prefix));
    let names = folders.filter_map(|entry| {
        let stored = Store::open(&entry.path()).ok()?.definition;
        (default_folder(&stored.name) == entry.path() && is_run_of(plan, &stored))
            .then_some(stored.name)
    });
    names.min()
}

fn is_run_of(plan: &Plan, stored: &Definition) -> bool {
    let (own, old) = (&plan.definition.openings, &stored.openings);
    if !own.indexed || old.indexed || own.file != old.file {
        return plan.is_described_like(stored);
    }
    // Reading so large a book takes long, so all else is compared first.
    let mut whole = plan.clone();
    whole.definition.openings = old.clone();
    let is_alike = whole.is_described_like(stored);
    whole.definition.openings = own.clone();
    is_alike && whole.read_book_whole().is_ok() && whole.is_described_like(stored)
}
