//! `--repair`.

use joust_core::{GameRecord, Invalid};

use crate::error::Result;
use crate::executor::{Event, Observer, cluster};
use crate::plan::Plan;
use crate::standings::Figures;
use crate::store::{FolderLock, Store};
use crate::system::panic::catch_panic;

const MOST_LISTED: usize = 20;

/// What a run does about damage to its store.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OnDamage {
    Refuse,
    Repair,
}

/// Takes whatever is damaged out of the folder's store, so that resuming plays it again.
pub(super) fn repair(lock: &FolderLock, plan: &Plan, observer: &mut Observer) -> Result<()> {
    let check_game = |record: &GameRecord| -> Result<(), Invalid> {
        catch_panic(|| cluster::replay(record, plan))?
    };
    let check_report = |store: &Store| Figures::of_run(store, Some(&*plan.rules)).map(drop);
    let repaired =
        Store::find(lock.folder())?.map(|store| store.repair(lock, check_game, check_report));
    let note = match repaired.transpose()?.flatten() {
        None => "nothing is damaged".to_owned(),
        Some(pairs) if pairs.is_empty() => "the store is repaired, and has lost no pair".to_owned(),
        Some(pairs) => {
            let mut listed: Vec<String> =
                pairs.iter().take(MOST_LISTED).map(u64::to_string).collect();
            listed.extend(
                (pairs.len() > MOST_LISTED)
                    .then(|| format!("and {} more", pairs.len() - MOST_LISTED)),
            );
            let noun = if pairs.len() == 1 { "pair" } else { "pairs" };
            format!("to be played again: {noun} {}", listed.join(", "))
        }
    };
    observer(Event::Note(&note));
    Ok(())
}
