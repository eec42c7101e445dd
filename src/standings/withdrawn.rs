//! The entrants that a contest ranks the others without.

use super::{Standing, Totals};
use crate::error::Result;
use crate::history::Withdrawal;
use crate::job::{Cause, PairResult};
use crate::plan::NotStarted;
use crate::store::Store;
use crate::system::words::counted;

#[derive(Default)]
pub(super) struct Withdrawn {
    /// Each withdrawal, with the entrant's games until then.
    entrants: Vec<(Withdrawal, Totals)>,
}

impl Withdrawn {
    pub(super) fn of(store: &Store) -> Self {
        let withdrawals = store.history.withdrawals.iter();
        Self { entrants: withdrawals.map(|it| (it.clone(), Totals::default())).collect() }
    }

    /// Takes a pair that a withdrawn entrant played before it was withdrawn.
    pub(super) fn see(&mut self, store: &Store, pair: &PairResult) {
        for (withdrawal, totals) in &mut self.entrants {
            if pair.number <= withdrawal.pair
                && pair.entrants.iter().any(|entrant| entrant.name == withdrawal.engine)
                && !store.history.is_walkover(pair.number, &pair.entrants)
            {
                totals.add(pair);
            }
        }
    }

    /// Their lines, and those of the entrants that could not start, in a group after the others.
    pub(super) fn standings(&self, store: &Store, group: usize) -> Result<Vec<Standing>> {
        let Some(contest) = &store.definition.contest else { return Ok(Vec::new()) };
        let mut standings = Vec::new();
        for (withdrawal @ Withdrawal { engine, pair, game, .. }, totals) in &self.entrants {
            let limit = withdrawal.limit(contest);
            let mut reason = format!("forfeited {} in a row", counted(limit, "game"));
            let mut brief_reason = reason.clone();
            for stored in store.games_of(*pair)? {
                // A repair may have played that game again, with another end.
                if stored.game == *game
                    && let Some(exit @ Cause::Forfeit(forfeit)) = stored.exit_of(engine)
                {
                    let last = brief(&forfeit.message, forfeit.stderr.last());
                    brief_reason += &format!("; the last: {engine} {last}");
                    reason += &format!("; the last: {}", exit.of_exit_by(engine));
                }
            }
            standings.push(Standing {
                withdrawn: Some(reason),
                brief_reason: Some(brief_reason),
                retired: store.history.is_retired(engine),
                ..totals.unrated(engine, group)
            });
        }
        for NotStarted { name, reason, last_words } in &contest.unstarted {
            // An earlier version that did start keeps its name.
            let versions = (2..).map(|number| format!("{name}#{number}"));
            let mut names = std::iter::once(name.clone()).chain(versions);
            let free = names.find(|name| store.engines().all(|engine| engine.name != *name));
            let standing = Totals::default().unrated(&free.unwrap_or_default(), group);
            standings.push(Standing {
                withdrawn: Some(reason.clone()),
                brief_reason: Some(brief(reason, last_words.as_ref())),
                ..standing
            });
        }
        Ok(standings)
    }
}

/// The first line of a failure's message, and the last that the entrant wrote to standard error.
fn brief(message: &str, last_words: Option<&String>) -> String {
    let first_line = message.lines().next().unwrap_or_default();
    match last_words {
        Some(words) => format!("{first_line}: {words}"),
        None => first_line.to_owned(),
    }
}
