//! The entrants that a contest ranks the others without.

use super::{Standing, Totals};
use crate::competition::Withdrawal;
use crate::error::Result;
use crate::job::PairResult;
use crate::store::Store;

pub(super) struct Withdrawn {
    /// Each with its games until then.
    entrants: Vec<(Withdrawal, Totals)>,
}

impl Withdrawn {
    pub(super) fn of(store: &Store) -> Result<Self> {
        let withdrawals = store.withdrawals()?.into_iter();
        Ok(Self {
            entrants: withdrawals.map(|withdrawal| (withdrawal, Totals::default())).collect(),
        })
    }

    pub(super) fn has(&self, engine: &str) -> bool {
        self.entrants.iter().any(|(withdrawal, _)| withdrawal.engine == engine)
    }

    /// Takes a pair if it is of a withdrawn entrant, and says whether it is.
    pub(super) fn take(&mut self, pair: &PairResult) -> bool {
        let own = self.entrants.iter_mut().filter(|(own, _)| pair.names.contains(&own.engine));
        let own: Vec<_> = own.collect();
        let is_taken = !own.is_empty();
        if own.iter().all(|(withdrawal, _)| pair.number <= withdrawal.pair) {
            own.into_iter().for_each(|(_, totals)| _ = totals.add(pair.clone()));
        }
        is_taken
    }

    /// Their lines, and those of the entrants that could not start, in a group after the others.
    pub(super) fn standings(self, store: &Store, group: usize) -> Result<Vec<Standing>> {
        let definition = &store.definition;
        let Some(contest) = &definition.contest else { return Ok(Vec::new()) };
        let mut standings = Vec::new();
        for (Withdrawal { engine, pair, game }, totals) in self.entrants {
            let mut last = String::new();
            store.each_game(pair..pair + 1, |stored| {
                if stored.game == game {
                    last = stored.record.reason;
                }
                Ok(())
            })?;
            let reason =
                format!("forfeited {} games in a row; the last: {last}", contest.max_failures);
            let retired = definition.retired.iter().any(|retired| retired.name == engine);
            standings.push(Standing {
                withdrawn: Some(reason),
                retired,
                ..totals.unrated(&engine, group)
            });
        }
        for (name, reason) in &contest.unstarted {
            // An earlier version that did start keeps its name.
            let versions = (2..).map(|number| format!("{name}#{number}"));
            let mut names = std::iter::once(name.clone()).chain(versions);
            let free =
                names.find(|name| definition.all_engines().all(|engine| engine.name != *name));
            let standing = Totals::default().unrated(&free.unwrap_or_default(), group);
            standings.push(Standing { withdrawn: Some(reason.clone()), ..standing });
        }
        Ok(standings)
    }
}
