//! Plays jobs, one game at a time, on the calling thread.

mod adjudicator;
mod clock;
mod collapse;
mod deals;
mod details;
mod game;
mod opening;
mod pool;
mod sitting;
mod table;
mod teaching;
mod variations;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub(crate) use self::clock::Timer;
pub(crate) use self::opening::JobOpening;
use self::pool::Pool;
pub(crate) use self::pool::most_idle;
use self::sitting::Sitting;
pub(crate) use self::table::{RulesTrial, Table, open_table};
use crate::error::{Error, Result};
use crate::job::{Job, PlayedPair, PlayedSeat};
use crate::plan::Plan;
use crate::player::Fault;
use crate::player::watch::Watch;
use crate::system::panic::catch_panic;

/// Plays jobs at one table, and keeps their players from game to game.
pub(crate) struct Referee<'a> {
    plan: &'a Plan,
    pool: Pool,
    table: Box<dyn Table>,
    stop: Arc<AtomicBool>,
}

impl<'a> Referee<'a> {
    pub(crate) fn new(plan: &'a Plan, stop: Arc<AtomicBool>) -> Self {
        let table = open_table(plan, Arc::clone(&stop));
        Self { plan, pool: Pool::new(Arc::clone(&stop)), table, stop }
    }

    /// Makes it one of several that play at once, whose built-in bots are timed through `watch`.
    pub(crate) fn in_slot(mut self, slot: usize, watch: &Arc<Watch>) -> Self {
        self.pool.slot = slot;
        self.pool.watch = Arc::clone(watch);
        self
    }

    /// Whether it can play this engine without starting it.
    pub(crate) fn has_idle(&self, engine: &str) -> bool {
        self.pool.has_idle(engine)
    }

    /// Has the next game start everything anew.
    pub(crate) fn end_processes(&mut self) {
        self.pool.clear();
        self.renew_table();
    }

    fn renew_table(&mut self) {
        self.table = open_table(self.plan, Arc::clone(&self.stop));
    }

    /// Plays a game for each of the job's lineups.
    pub(crate) fn play(&mut self, job: Job) -> Result<PlayedPair> {
        let _span = tracing::info_span!("pair", number = job.number).entered();
        let played = catch_panic(|| self.play_lineups(job))
            .unwrap_or_else(|panic| Err(rules_error(self.plan, Fault::Rules(panic.to_string()))));
        if played.is_err() {
            self.renew_table();
        }
        played
    }

    fn play_lineups(&mut self, mut job: Job) -> Result<PlayedPair> {
        let JobOpening { opening, is_short } = JobOpening::of(&job, self.plan, &mut *self.table)?;
        let mut games = Vec::new();
        let mut warnings = Vec::new();
        if is_short {
            let wanted = self.plan.definition.openings.random_moves;
            warnings.push(format!(
                "an opening got fewer than {wanted} random moves, since more would end its game"
            ));
        }
        for (index, lineup) in job.matchup.lineups.clone().iter().enumerate() {
            let _span = tracing::info_span!("game", number = index).entered();
            let game = self.table.play(Sitting {
                plan: self.plan,
                seed: job.game_seed(index),
                job: &mut job,
                lineup,
                opening: &opening,
                pool: &mut self.pool,
                warnings: &mut warnings,
            })?;
            match &game.seats[..] {
                [PlayedSeat { name, score, .. }, other] => {
                    tracing::info!("{name} {score} against {}: {}", other.name, game.record.reason);
                }
                seats => {
                    let points = PlayedSeat::listed(seats).join(" against ");
                    tracing::info!("{points}: {}", game.record.reason);
                }
            }
            games.push(game);
        }
        Ok(PlayedPair { job, games, warnings, worker: None, scale: None })
    }
}

/// The error with which a failure of the rules stops a run.
fn rules_error(plan: &Plan, fault: Fault) -> Error {
    match fault {
        Fault::Stopped => Error::Interrupted,
        fault => Error::Rules { game: plan.definition.game.clone(), source: fault.into() },
    }
}

#[cfg(test)]
mod tests {
    use joust_core::{Bot, BotSpec, Decision, Game, Request, Seed, Termination};

    use super::*;
    use crate::Registry;
    use crate::plan::Seating;

    struct Panics;

    impl<G: Game> Bot<G> for Panics {
        fn choose(&mut self, _: &G::View, _: &Request) -> Decision<G::Move> {
            panic!("out of ideas")
        }
    }

    #[test]
    fn a_bot_that_panics_forfeits_that_game_and_the_next_is_played() {
        let registry = Registry::builtin().with(joust_othello::package().bot(BotSpec::new(
            "panics",
            "",
            |_, _| Ok(Panics),
        )));
        let text = "game.kind = 'othello'\nengine = [{ bot = 'panics' }, { bot = 'random' }]";
        let plan = Plan::from_text(&registry, text.to_owned(), &[]).unwrap();
        let played = Referee::new(&plan, Arc::default())
            .play(Job::trial(["panics", "random"], Seating::Swap, Seed(1)))
            .unwrap();
        let results: Vec<_> =
            played.games.iter().map(|game| (game.record.score, game.record.termination)).collect();
        assert_eq!(results, [(Some(0.0), Termination::Crash), (Some(1.0), Termination::Crash)]);
        assert!(played.games[0].record.reason.contains("out of ideas"));
    }
}
