//! Finding a plan's stored run, and making it ready to go on.

use std::sync::Arc;

use joust_core::Invalid;
use joust_core::text::unknown;

use crate::competition::Scheduler;
use crate::error::{Error, Result};
use crate::executor::{Note, Observer};
use crate::history::{Adoption, Continuation, KeptOption, reconcile};
use crate::job::PlayedGame;
use crate::plan::{Definition, Plan};
use crate::referee::open_table;
use crate::standings::Figures;
use crate::store::{FolderLock, Store};
use crate::system::panic::catch_panic;

/// What a run does about damage to its store.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OnDamage {
    Refuse,
    Repair,
}

/// A run that is ready for its next job.
pub(super) struct Resumed {
    /// The plan with what it has taken over from the stored run.
    pub(super) plan: Plan,
    pub(super) adoption: Adoption,
    pub(super) scheduler: Scheduler,
}

/// Goes on with the folder's run, or begins one. A plan that differs from that run is refused, and
/// so is damage, before the store is changed.
pub(super) fn resume(
    plan: Plan,
    lock: &FolderLock,
    on_damage: OnDamage,
    observer: &mut Observer,
) -> Result<Resumed> {
    let mut store = Store::find(lock.folder())?;
    let mut next = continuation(&plan, store.as_ref())?;
    if let Some(store) = store.as_ref().filter(|store| !store.stored_run().is_empty()) {
        announce_changes(&store.definition, &next, observer);
        for note in super::files::not_compared(&store.definition, &next.definition) {
            observer.note(note);
        }
    }
    if on_damage == OnDamage::Repair {
        let removed = store.map(|store| repair(store, lock, &plan, &next)).transpose()?.flatten();
        store = Store::find(lock.folder())?;
        next = continuation(&plan, store.as_ref())?;
        observer.note(removed.map_or(Note::Undamaged, |removed| {
            let (pairs, lost) = removed.iter().partition(|&&pair| !next.history.stays_empty(pair));
            Note::Repaired { pairs, lost }
        }));
    }
    let Continuation { definition, history, adoption } = next;
    let max_failures = plan.execution.max_failures;
    let scheduler = match store {
        Some(store) => {
            let scheduler = store.resume(&definition, &history, max_failures)?;
            store.upgrade(lock, plan.rules.info())?;
            scheduler
        }
        None => Scheduler::new(&definition, history, max_failures)?,
    };
    Ok(Resumed { plan: plan.adopting(definition), adoption, scheduler })
}

fn continuation(plan: &Plan, store: Option<&Store>) -> Result<Continuation> {
    let next = match store.map(|store| (store, store.stored_run())) {
        Some((store, stored)) if !stored.is_empty() => {
            reconcile(&plan.definition, &stored, plan.rules.info()).map_err(|changes| {
                Error::RunDiffers { folder: store.folder().to_owned(), changes }
            })?
        }
        _ => Continuation::fresh(&plan.definition),
    };
    // An anchor may be a version that only the stored run knows.
    let names = || next.history.all_engines(&next.definition).map(|engine| &*engine.name);
    for (anchor, _) in next.definition.given_ratings() {
        if names().all(|name| name != anchor) {
            return Err(unknown("engine", &anchor, names()).into());
        }
    }
    Ok(next)
}

fn announce_changes(stored: &Definition, next: &Continuation, observer: &mut Observer) {
    for engine in next.definition.engine_names().filter(|name| stored.find_engine(name).is_none()) {
        observer.note(Note::Enters { engine: engine.to_owned() });
    }
    for engine in stored.engine_names().filter(|name| next.history.is_retired(name)) {
        observer.note(Note::Retires { engine: engine.to_owned() });
    }
    for KeptOption { engine, option, value } in next.adoption.kept_options.clone() {
        observer.note(Note::KeptOption { engine, option, value: value.to_string() });
    }
}

/// Takes whatever is damaged out of the store, and gives those pairs, or `None` if it is sound.
fn repair(
    store: Store,
    lock: &FolderLock,
    plan: &Plan,
    next: &Continuation,
) -> Result<Option<Vec<u64>>> {
    let table = open_table(plan, Arc::default());
    let check_game =
        |game: &PlayedGame| -> Result<(), Invalid> { catch_panic(|| table.check(plan, game))? };
    let check_report = |store: &Store| Figures::of_run(store, Some(&*plan.rules)).map(drop);
    store.repair(lock, next, plan.rules.info(), check_game, check_report)
}
