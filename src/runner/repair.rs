//! `--repair`.

use std::sync::Arc;

use joust_core::Invalid;

use crate::error::Result;
use crate::executor::{Note, Observer};
use crate::plan::Plan;
use crate::referee::open_table;
use crate::standings::Figures;
use crate::store::{FolderLock, Store, StoredGame};
use crate::system::panic::catch_panic;

/// What a run does about damage to its store.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OnDamage {
    Refuse,
    Repair,
}

/// Takes whatever is damaged out of the folder's store, so that resuming plays it again.
pub(super) fn repair(lock: &FolderLock, plan: &Plan, observer: &mut Observer) -> Result<()> {
    let table = open_table(plan, Arc::default());
    let check_game = |game: &StoredGame| -> Result<(), Invalid> {
        catch_panic(|| table.check(plan, &game.record, &game.cause))?
    };
    let check_report = |store: &Store| Figures::of_run(store, Some(&*plan.rules)).map(drop);
    let repaired =
        Store::find(lock.folder())?.map(|store| store.repair(lock, check_game, check_report));
    observer.note(match repaired.transpose()?.flatten() {
        None => Note::Undamaged,
        Some(pairs) => Note::Repaired { pairs },
    });
    Ok(())
}
