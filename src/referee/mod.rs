//! Plays jobs, one game at a time, on the calling thread.

mod adjudicator;
mod clock;
mod collapse;
mod details;
mod game;
mod pool;
mod rules_program;
mod variations;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use joust_core::{Briefing, Opening, Seed, Termination};

use self::clock::Timer;
use self::game::RefereedGame;
pub(crate) use self::pool::MOST_IDLE;
use self::pool::{Pool, PooledPlayer};
pub(crate) use self::rules_program::{RulesRunner, rules_error};
use crate::error::{Error, Result};
use crate::job::{Job, PlayedGame, PlayedPair};
use crate::plan::{Plan, RulesProgram};
use crate::player::watch::Watch;
use crate::player::{Fault, Player};
use crate::system::panic::catch_panic;

pub(crate) struct Referee<'a> {
    plan: &'a Plan,

    pool: Pool,
    rules: RulesRunner,
}

impl<'a> Referee<'a> {
    pub(crate) fn new(plan: &'a Plan, stop: Arc<AtomicBool>) -> Self {
        let rules = RulesRunner::new(Arc::clone(&stop));
        Self { plan, pool: Pool::new(stop), rules }
    }

    /// Makes it one of several that play at once, whose built-in bots are timed through `watch`.
    pub(crate) fn in_slot(mut self, slot: usize, watch: &Arc<Watch>) -> Self {
        (self.pool.slot, self.pool.watch) = (slot, Arc::clone(watch));
        self
    }

    /// Whether it can play this engine without starting it.
    pub(crate) fn has_idle(&self, engine: &str) -> bool {
        self.pool.has_idle(engine)
    }

    /// Has the next game start everything anew.
    pub(crate) fn end_processes(&mut self) {
        self.pool.clear();
        self.rules.reset();
    }

    pub(crate) fn play(&mut self, job: Job) -> Result<PlayedPair> {
        let _span = tracing::info_span!("pair", number = job.number).entered();
        let mut pair =
            PlayedPair { job, games: Vec::new(), warnings: Vec::new(), worker: None, scale: None };
        let games = catch_panic(|| -> Result<()> {
            let opening = self.plan.book.opening(&*self.plan.rules, pair.job.matchup.opening);
            let opening = opening.map_err(|error| Error::Stopped { reason: error.to_string() })?;
            for (index, &swapped) in pair.job.matchup.seats.swaps().iter().enumerate() {
                let _span = tracing::info_span!("game", number = index).entered();
                let seed = pair.job.seed.numbered(index as u64);
                let by_side = [usize::from(swapped), usize::from(!swapped)];
                let game = self.play_game(&mut pair, &opening, by_side, seed)?;
                let (record, [first, second]) = (&game.record, &game.record.players);
                tracing::info!(
                    "{first} {} against {second}: {}",
                    record.score.unwrap_or(0.5),
                    record.reason
                );
                pair.games.push(game);
            }
            Ok(())
        });
        if !matches!(games, Ok(Ok(()))) {
            self.rules.reset();
        }
        games.map_err(|panic| Error::Rules {
            game: self.plan.definition.game.clone(),
            source: panic.into(),
        })??;
        Ok(pair)
    }

    /// `by_side` holds the index of the entrant that has each side.
    fn play_game(
        &mut self,
        pair: &mut PlayedPair,
        opening: &Opening,
        by_side: [usize; 2],
        seed: Seed,
    ) -> Result<PlayedGame> {
        let Job { matchup, memories, seed: pair_seed, .. } = &mut pair.job;
        let (plan, seats) = (self.plan, self.plan.rules.info().seats);

        let entrants = by_side.map(|entrant| &matchup.entrants[entrant]);
        let engines = entrants.map(|entrant| plan.definition.engine(&entrant.engine));
        let names = entrants.map(|entrant| entrant.name.clone());
        let timers = engines.map(|engine| Timer::new(engine.limit, engine.overtime));
        let session = self.rules.new_game(plan, *pair_seed, opening.start.as_deref());
        let session = session.map_err(|fault| rules_error(plan, fault))?;
        let mut game = RefereedGame::new(
            &*plan.rules,
            session,
            &plan.definition.referee,
            opening,
            names,
            timers,
        )
        .map_err(|error| Error::Rules { game: plan.definition.game.clone(), source: error.into() })?
        .with_aids(plan);

        let mut pooled: Vec<PooledPlayer> = Vec::new();
        let seated = seats.iter().enumerate().try_for_each(|(seat, side)| {
            let memory = memories[by_side[side.index()]].as_ref();
            let mut seed = seed.numbered(seat as u64);
            if plan.definition.rules_program.is_some() {
                seed = RulesProgram::bot_seed(seed);
            }
            let briefing = Briefing::new(seed, seat, memory);
            pooled.push(
                self.pool
                    .acquire(plan, entrants[side.index()], &briefing)
                    .map_err(|fault| (seat, fault))?,
            );
            Ok(())
        });
        let mut players: Vec<&mut dyn Player> =
            pooled.iter_mut().map(|own| &mut *own.player as _).collect();
        let culprit = match seated.and_then(|()| game.play(&mut players)) {
            Ok(()) => None,
            Err((seat, Fault::Forfeit(forfeit))) => {
                game.forfeit(seat, forfeit);
                Some(seat)
            }
            Err((seat, fault @ Fault::Machine(_))) => {
                let engine = entrants[seats[seat].index()].name.clone();
                return Err(Error::Engine { engine, source: fault.into() });
            }
            Err((_, fault @ Fault::Rules(_))) => return Err(rules_error(plan, fault)),
            Err((_, Fault::Stopped)) => return Err(Error::Interrupted),
        };

        for (pooled, side) in pooled.iter_mut().zip(seats) {
            let (name, warnings) = (&entrants[side.index()].name, pooled.player.take_warnings());
            game.warnings.extend(warnings.iter().map(|warning| format!("{name} {warning}")));
        }

        // The culprit is dropped with whatever it was about to say, which must not reach a later game.
        for (seat, mut pooled) in
            pooled.into_iter().enumerate().filter(|&(seat, _)| Some(seat) != culprit)
        {
            let side = seats[seat];
            let learns = engines[side.index()].learns() && !seats[..seat].contains(&side);
            let player = &mut pooled.player;
            let counted = player.own_margin(&game.situation());
            if let Ok(Some(margin)) = counted {
                game.compare_count(side, margin);
            }
            let situation = game.situation();
            let told = counted.and_then(|_| player.game_over(&situation, side));
            match told.and_then(|()| if learns { player.learn(&situation) } else { Ok(None) }) {
                Ok(memory) => {
                    let known = &mut memories[by_side[side.index()]];
                    *known = memory.or(known.take());
                    self.pool.release(pooled);
                }
                Err(Fault::Stopped) => return Err(Error::Interrupted),
                // Otherwise an entrant could hold up every game, and never be withdrawn.
                Err(Fault::Forfeit(forfeit))
                    if forfeit.cause.termination() == Termination::Time
                        && plan.definition.contest.is_some() =>
                {
                    game.record.margin = None;
                    game.forfeit(seat, forfeit);
                }
                Err(fault) => game
                    .warnings
                    .push(format!("after a game, {} {fault}", entrants[side.index()].name)),
            }
        }
        Ok(game.finish(&mut pair.warnings))
    }
}

#[cfg(test)]
mod tests {
    use joust_core::{Bot, BotSpec, Decision, Game, Request, Termination};

    use super::*;
    use crate::Registry;
    use crate::job::{Entrant, Matchup};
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
        let matchup = Matchup {
            entrants: ["panics", "random"].map(Entrant::plain),
            seats: Seating::Swap,
            round: 0,
            opening: 0,
        };
        let played =
            Referee::new(&plan, Arc::default()).play(Job::new(0, matchup, Seed(1))).unwrap();
        let results: Vec<_> =
            played.games.iter().map(|game| (game.record.score, game.record.termination)).collect();
        assert_eq!(results, [(Some(0.0), Termination::Crash), (Some(1.0), Termination::Crash)]);
        assert!(played.games[0].record.reason.contains("out of ideas"));
    }
}
